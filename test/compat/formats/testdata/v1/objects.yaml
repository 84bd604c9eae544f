apiVersion: v1
items:
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Flavor
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Flavor","metadata":{"annotations":{},"name":"small","namespace":"formats-v1"},"spec":{"import":{"filter":{"name":"small"}},"managementPolicy":"unmanaged"}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: small
    namespace: formats-v1
    resourceVersion: "327"
    uid: bfec96b6-f920-4cce-91bb-027a26aeb590
  spec:
    import:
      filter:
        name: small
    managementPolicy: unmanaged
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: small
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      disk: 10
      isPublic: true
      name: small
      ram: 1024
      vcpus: 1
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: FloatingIP
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"FloatingIP","metadata":{"annotations":{},"name":"web","namespace":"formats-v1"},"spec":{"resource":{"floatingNetworkRef":"public","portRef":"web"}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: web
    namespace: formats-v1
    resourceVersion: "346"
    uid: 0277580b-d4bf-4589-804b-5776960d0325
  spec:
    resource:
      floatingNetworkRef: public
      portRef: web
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: ba059bb8-9728-4d31-a753-ae88b24c4723
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      createdAt: "2026-12-29T20:59:43Z"
      fixedIP: 192.168.10.130
      floatingIP: 203.0.113.130
      floatingNetworkID: 5a1e609b-2f4a-42f1-97c0-8b4dc35f0150
      portID: c32e7bc1-28a2-4748-92c7-e09ccb88ce82
      projectID: de000000000000000000000000000001
      revisionNumber: 2
      routerID: c67155af-c157-4fdf-a36e-5f0019af200e
      status: ACTIVE
      tenantID: de000000000000000000000000000001
      updatedAt: "2026-12-29T20:59:43Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Image
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Image","metadata":{"annotations":{},"name":"base","namespace":"formats-v1"},"spec":{"import":{"filter":{"name":"lab-image"}},"managementPolicy":"unmanaged"}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: base
    namespace: formats-v1
    resourceVersion: "331"
    uid: 73bbcaaa-2148-413a-a9ee-a6460c02d698
  spec:
    import:
      filter:
        name: lab-image
    managementPolicy: unmanaged
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: e6d79d1b-a1f7-4824-8cc7-78d3df0dee80
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      hash:
        algorithm: sha512
        value: 8efb4f73c5655351c444eb109230c556d39e2c7624e9c11abc9e3fb4b9b9254218cc5085b454a9698d085cfa92198491f07a723be4574adc70617b73eb0b6461
      name: lab-image
      sizeB: 1024
      status: active
      virtualSizeB: 1024
      visibility: public
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Image
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Image","metadata":{"annotations":{},"name":"own","namespace":"formats-v1"},"spec":{"resource":{"content":{"diskFormat":"raw","download":{"url":"https://images.example/disk.raw"}},"tags":["a"]}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: own
    namespace: formats-v1
    resourceVersion: "330"
    uid: 4131bbeb-30e3-4d3f-8c43-baa32f741804
  spec:
    resource:
      content:
        diskFormat: raw
        download:
          url: https://images.example/disk.raw
      tags:
      - a
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: its data has arrived
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Downloading
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    downloadAttempts: 1
    id: 006e3e14-3989-484b-baf1-86f8c6ef0270
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      hash:
        algorithm: sha512
        value: 8efb4f73c5655351c444eb109230c556d39e2c7624e9c11abc9e3fb4b9b9254218cc5085b454a9698d085cfa92198491f07a723be4574adc70617b73eb0b6461
      name: own
      sizeB: 1024
      status: active
      tags:
      - a
      virtualSizeB: 1024
      visibility: shared
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: KeyPair
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"KeyPair","metadata":{"annotations":{},"name":"ops","namespace":"formats-v1"},"spec":{"resource":{"publicKey":"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB"}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: ops
    namespace: formats-v1
    resourceVersion: "329"
    uid: 6d2c2960-bc2f-43e4-8568-cc0093bf4993
  spec:
    resource:
      publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: ops
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      fingerprint: d6:9a:30:45:17:cf:91:c4:27:94:f3:22:92:a3:00:0e
      name: ops
      publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB
      type: ssh
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: LoadBalancer
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"LoadBalancer","metadata":{"annotations":{},"name":"web","namespace":"formats-v1"},"spec":{"resource":{"listeners":[{"pool":{"memberPort":8080,"memberSubnetRef":"shop","members":[{"address":"192.168.10.5"}]},"port":80,"protocol":"TCP"}],"subnetRef":"shop"}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: web
    namespace: formats-v1
    resourceVersion: "342"
    uid: d979cc15-d9b0-4505-b0a9-556720ddb8f6
  spec:
    resource:
      listeners:
      - pool:
          memberPort: 8080
          memberSubnetRef: shop
          members:
          - address: 192.168.10.5
        port: 80
        protocol: TCP
      subnetRef: shop
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: b0d8fdec-aa8f-46fc-930f-b8bd9723e99b
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      createdAt: "2026-12-29T20:59:42Z"
      listeners:
      - id: 5657a286-822e-4d91-a75f-add0cd2ab8f6
        operatingStatus: OFFLINE
        pool:
          id: 69b5250c-8ef3-4cab-8896-4becec10fc1f
          memberCount: 1
          memberSubnetIDs:
          - 1c1c7fc1-df4d-4af3-9462-ba4452958be5
          method: ROUND_ROBIN
          name: tcp-80
          operatingStatus: OFFLINE
          protocol: TCP
          provisioningStatus: ACTIVE
        port: 80
        protocol: TCP
        provisioningStatus: ACTIVE
      name: web
      operatingStatus: OFFLINE
      projectID: de000000000000000000000000000001
      provider: amphora
      provisioningStatus: ACTIVE
      vipAddress: 192.168.10.132
      vipNetworkID: 3f22a504-1ea6-46aa-a430-6b2ef40ded20
      vipPortID: 2ad674d3-b66a-42c9-8a59-d83a6f074356
      vipSubnetID: 1c1c7fc1-df4d-4af3-9462-ba4452958be5
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Network
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Network","metadata":{"annotations":{},"name":"public","namespace":"formats-v1"},"spec":{"import":{"filter":{"name":"public"}},"managementPolicy":"unmanaged"}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: public
    namespace: formats-v1
    resourceVersion: "333"
    uid: e653e73f-5a49-4c01-be0e-98e2655cb48b
  spec:
    import:
      filter:
        name: public
    managementPolicy: unmanaged
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 5a1e609b-2f4a-42f1-97c0-8b4dc35f0150
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      createdAt: "2026-12-29T20:59:42Z"
      external: true
      mtu: 1500
      name: public
      portSecurityEnabled: true
      projectID: ad000000000000000000000000000001
      revisionNumber: 2
      shared: false
      status: ACTIVE
      subnets:
      - f69eefb3-2f65-48d5-a8e4-9e78cb0d7b6e
      updatedAt: "2026-12-29T20:59:42Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Network
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Network","metadata":{"annotations":{},"name":"shop","namespace":"formats-v1"},"spec":{"resource":{"description":"The shop","tags":["a","b"]}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: shop
    namespace: formats-v1
    resourceVersion: "336"
    uid: 56a3ab5f-ad28-4c84-98a5-f8d02c239a00
  spec:
    resource:
      description: The shop
      tags:
      - a
      - b
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 3f22a504-1ea6-46aa-a430-6b2ef40ded20
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      createdAt: "2026-12-29T20:59:42Z"
      description: The shop
      external: false
      mtu: 1442
      name: shop
      portSecurityEnabled: true
      projectID: de000000000000000000000000000001
      revisionNumber: 5
      shared: false
      status: ACTIVE
      subnets:
      - 1c1c7fc1-df4d-4af3-9462-ba4452958be5
      tags:
      - a
      - b
      updatedAt: "2026-12-29T20:59:42Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Port
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Port","metadata":{"annotations":{},"name":"a-subport-whose-name-is-too-long-for-a-mark","namespace":"formats-v1"},"spec":{"resource":{"networkRef":"shop"}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: a-subport-whose-name-is-too-long-for-a-mark
    namespace: formats-v1
    resourceVersion: "337"
    uid: c1fff534-d5c1-48b3-8de7-56794d57547d
  spec:
    resource:
      networkRef: shop
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 11f9bb55-c2eb-48bb-9749-ee1f77122eb8
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      createdAt: "2026-12-29T20:59:42Z"
      deviceOwner: trunk:subport
      fixedIPs:
      - ip: 192.168.10.129
        subnetID: 1c1c7fc1-df4d-4af3-9462-ba4452958be5
      macAddress: fa:16:3e:9c:f5:48
      name: a-subport-whose-name-is-too-long-for-a-mark
      networkID: 3f22a504-1ea6-46aa-a430-6b2ef40ded20
      portSecurityEnabled: true
      projectID: de000000000000000000000000000001
      revisionNumber: 3
      status: DOWN
      updatedAt: "2026-12-29T20:59:42Z"
      vnicType: normal
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Port
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Port","metadata":{"annotations":{},"name":"web","namespace":"formats-v1"},"spec":{"resource":{"allowedAddressPairs":[{"ip":"10.0.0.0/8"}],"networkRef":"shop","securityGroupRefs":["web"],"tags":["t0","t1","t2","t3","t4","t5","t6","t7","t8","t9","t10","t11","t12","t13","t14","t15","t16","t17","t18","t19","t20","t21","t22","t23","t24"]}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: web
    namespace: formats-v1
    resourceVersion: "345"
    uid: 6999c6a9-fd21-44b3-b797-426429f6a6f3
  spec:
    resource:
      allowedAddressPairs:
      - ip: 10.0.0.0/8
      networkRef: shop
      securityGroupRefs:
      - web
      tags:
      - t0
      - t1
      - t2
      - t3
      - t4
      - t5
      - t6
      - t7
      - t8
      - t9
      - t10
      - t11
      - t12
      - t13
      - t14
      - t15
      - t16
      - t17
      - t18
      - t19
      - t20
      - t21
      - t22
      - t23
      - t24
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: c32e7bc1-28a2-4748-92c7-e09ccb88ce82
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      allowedAddressPairs:
      - ip: 10.0.0.0/8
        mac: fa:16:3e:f4:c3:34
      createdAt: "2026-12-29T20:59:42Z"
      deviceID: 6069cfd0-2c1a-412b-9765-dcaedbfe5ae8
      deviceOwner: compute:az2
      fixedIPs:
      - ip: 192.168.10.130
        subnetID: 1c1c7fc1-df4d-4af3-9462-ba4452958be5
      macAddress: fa:16:3e:f4:c3:34
      name: web
      networkID: 3f22a504-1ea6-46aa-a430-6b2ef40ded20
      portSecurityEnabled: true
      projectID: de000000000000000000000000000001
      revisionNumber: 29
      securityGroups:
      - 228b0d4e-cca1-4037-aa9a-6196b96031e0
      status: ACTIVE
      tags:
      - t0
      - t1
      - t10
      - t11
      - t12
      - t13
      - t14
      - t15
      - t16
      - t17
      - t18
      - t19
      - t2
      - t20
      - t21
      - t22
      - t23
      - t24
      - t3
      - t4
      - t5
      - t6
      - t7
      - t8
      - t9
      updatedAt: "2026-12-29T20:59:43Z"
      vnicType: normal
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: RouterInterface
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"RouterInterface","metadata":{"annotations":{},"name":"edge-shop","namespace":"formats-v1"},"spec":{"routerRef":"edge","subnetRef":"shop","type":"Subnet"}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: edge-shop
    namespace: formats-v1
    resourceVersion: "334"
    uid: 3f408cc3-8f15-449c-b5a6-31c8499832a4
  spec:
    routerRef: edge
    subnetRef: shop
    type: Subnet
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 00208197-00c4-4ef2-b71d-8e1c24f2018a
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Router
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Router","metadata":{"annotations":{},"name":"edge","namespace":"formats-v1"},"spec":{"resource":{"externalGateways":[{"networkRef":"public"}],"routes":[{"destination":"10.244.0.0/24","nextHop":"192.168.10.9"}]}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: edge
    namespace: formats-v1
    resourceVersion: "338"
    uid: cfcb2928-c492-4e43-92b0-f13bcbaf2f22
  spec:
    resource:
      externalGateways:
      - networkRef: public
      routes:
      - destination: 10.244.0.0/24
        nextHop: 192.168.10.9
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: c67155af-c157-4fdf-a36e-5f0019af200e
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      externalGateways:
      - networkID: 5a1e609b-2f4a-42f1-97c0-8b4dc35f0150
      name: edge
      projectID: de000000000000000000000000000001
      routes:
      - destination: 10.244.0.0/24
        nextHop: 192.168.10.9
      status: ACTIVE
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: SecurityGroup
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"SecurityGroup","metadata":{"annotations":{},"name":"web","namespace":"formats-v1"},"spec":{"resource":{"rules":[{"description":"TLS","ethertype":"IPv4","portRange":{"max":443,"min":443},"protocol":"tcp"}]}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: web
    namespace: formats-v1
    resourceVersion: "340"
    uid: d541d9bd-e725-4114-8fb8-4b4083371214
  spec:
    resource:
      rules:
      - description: TLS
        ethertype: IPv4
        portRange:
          max: 443
          min: 443
        protocol: tcp
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 228b0d4e-cca1-4037-aa9a-6196b96031e0
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      createdAt: "2026-12-29T20:59:42Z"
      name: web
      projectID: de000000000000000000000000000001
      revisionNumber: 5
      rules:
      - description: TLS
        direction: ingress
        ethertype: IPv4
        id: cbbd6f76-26d2-4ae7-979f-b0b138cba2df
        portRange:
          max: 443
          min: 443
        protocol: tcp
      stateful: true
      updatedAt: "2026-12-29T20:59:42Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: ServerGroup
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"ServerGroup","metadata":{"annotations":{},"name":"spread","namespace":"formats-v1"},"spec":{"resource":{"policy":"soft-anti-affinity"}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: spread
    namespace: formats-v1
    resourceVersion: "344"
    uid: bd6e8002-ed3f-4108-b820-a5d94e16db94
  spec:
    resource:
      policy: soft-anti-affinity
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: b75c7397-7874-47b3-b097-81a259b92502
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      name: spread
      policy: soft-anti-affinity
      projectID: de000000000000000000000000000001
      userID: de000000000000000000000000000002
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Server
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Server","metadata":{"annotations":{},"name":"web","namespace":"formats-v1"},"spec":{"resource":{"flavorRef":"small","imageRef":"own","keypairRef":"ops","ports":[{"portRef":"web"}],"schedulerHints":{"serverGroupRef":"spread"},"userData":{"secretRef":"boot"},"volumes":[{"volumeRef":"data"}]}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: web
    namespace: formats-v1
    resourceVersion: "347"
    uid: d8b76806-7e1b-40f3-80a0-7d14bab35c8c
  spec:
    resource:
      flavorRef: small
      imageRef: own
      keypairRef: ops
      ports:
      - portRef: web
      schedulerHints:
        serverGroupRef: spread
      userData:
        secretRef: boot
      volumes:
      - volumeRef: data
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 6069cfd0-2c1a-412b-9765-dcaedbfe5ae8
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      availabilityZone: az2
      flavor: small
      hostID: a450d89778ab6454dced9feae62860155874d83c651beef26d127a7c
      imageID: 006e3e14-3989-484b-baf1-86f8c6ef0270
      interfaces:
      - fixedIPs:
        - ipAddress: 192.168.10.130
          subnetID: 1c1c7fc1-df4d-4af3-9462-ba4452958be5
        macAddr: fa:16:3e:f4:c3:34
        netID: 3f22a504-1ea6-46aa-a430-6b2ef40ded20
        portID: c32e7bc1-28a2-4748-92c7-e09ccb88ce82
        portState: ACTIVE
      name: web
      serverGroups:
      - b75c7397-7874-47b3-b097-81a259b92502
      status: ACTIVE
      volumes:
      - id: b9c34af2-3e57-4a6c-9bf8-f968e2ba44bd
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Subnet
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Subnet","metadata":{"annotations":{},"name":"shop","namespace":"formats-v1"},"spec":{"resource":{"cidr":"192.168.10.0/24","ipVersion":4,"networkRef":"shop"}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: shop
    namespace: formats-v1
    resourceVersion: "339"
    uid: 2e30a503-aacc-43c4-9a9a-a683924f5afd
  spec:
    resource:
      cidr: 192.168.10.0/24
      ipVersion: 4
      networkRef: shop
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 1c1c7fc1-df4d-4af3-9462-ba4452958be5
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      allocationPools:
      - end: 192.168.10.254
        start: 192.168.10.2
      cidr: 192.168.10.0/24
      createdAt: "2026-12-29T20:59:42Z"
      dnsPublishFixedIP: false
      enableDHCP: true
      gatewayIP: 192.168.10.1
      ipVersion: 4
      name: shop
      networkID: 3f22a504-1ea6-46aa-a430-6b2ef40ded20
      projectID: de000000000000000000000000000001
      revisionNumber: 1
      updatedAt: "2026-12-29T20:59:42Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Trunk
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Trunk","metadata":{"annotations":{},"name":"uplink","namespace":"formats-v1"},"spec":{"resource":{"portRef":"web","subports":[{"portRef":"a-subport-whose-name-is-too-long-for-a-mark","segmentationID":10,"segmentationType":"vlan"}]}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: uplink
    namespace: formats-v1
    resourceVersion: "341"
    uid: 69f8851b-9b7e-415e-bbc7-a9c97a78392c
  spec:
    resource:
      portRef: web
      subports:
      - portRef: a-subport-whose-name-is-too-long-for-a-mark
        segmentationID: 10
        segmentationType: vlan
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 47358ba3-6386-4d88-b0bf-d8c6d30fb1e0
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      createdAt: "2026-12-29T20:59:42Z"
      name: uplink
      portID: c32e7bc1-28a2-4748-92c7-e09ccb88ce82
      projectID: de000000000000000000000000000001
      revisionNumber: 2
      status: ACTIVE
      subports:
      - portID: 11f9bb55-c2eb-48bb-9749-ee1f77122eb8
        segmentationID: 10
        segmentationType: vlan
      tenantID: de000000000000000000000000000001
      updatedAt: "2026-12-29T20:59:42Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Volume
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Volume","metadata":{"annotations":{},"name":"data","namespace":"formats-v1"},"spec":{"managedOptions":{"onDelete":"detach"},"resource":{"metadata":[{"name":"a","value":"b"}],"size":1}}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: data
    namespace: formats-v1
    resourceVersion: "343"
    uid: 9db71c16-9b60-4fc9-af61-7036724de532
  spec:
    managedOptions:
      onDelete: detach
    resource:
      metadata:
      - name: a
        value: b
      size: 1
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: b9c34af2-3e57-4a6c-9bf8-f968e2ba44bd
    lastSyncTime: "2026-12-29T21:00:03Z"
    observedGeneration: 1
    resource:
      attachments:
      - attachedAt: "2026-12-29T20:59:43Z"
        attachmentID: 103fd6b7-4061-4a83-b758-efb4beb8e872
        device: /dev/sdb
        serverID: 6069cfd0-2c1a-412b-9765-dcaedbfe5ae8
      availabilityZone: az1
      bootable: false
      createdAt: "2026-12-29T20:59:42Z"
      encrypted: false
      metadata:
      - name: a
        value: b
      multiattach: false
      name: data
      size: 1
      status: in-use
      tenantID: de000000000000000000000000000001
      updatedAt: "2026-12-29T20:59:43Z"
      userID: de000000000000000000000000000002
      volumeType: __DEFAULT__
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: plumb.dev/v1alpha1
  kind: InstanceGroup
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"plumb.dev/v1alpha1","kind":"InstanceGroup","metadata":{"annotations":{},"name":"workers","namespace":"formats-v1"},"spec":{"image":"lab-image","machineType":"small","minSize":1,"securityGroupRefs":["web"],"subnetRefs":["shop"]}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: workers
    namespace: formats-v1
    resourceVersion: "332"
    uid: 61a338ba-d79a-4184-ac22-ec28bbf44b25
  spec:
    image: lab-image
    machineType: small
    minSize: 1
    securityGroupRefs:
    - web
    subnetRefs:
    - shop
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    lastSyncTime: "2026-12-29T21:00:03Z"
    members:
    - addresses:
      - 192.168.10.131
      name: workers-1
      serverID: d78a169a-82ba-42a3-a859-80f00422e819
      status: ACTIVE
      zone: az1
    observedGeneration: 1
    outdatedReplicas: 0
    readyReplicas: 1
    replicas: 1
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: vsphere.plumb.dev/v1alpha1
  kind: VSphereMachine
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"vsphere.plumb.dev/v1alpha1","kind":"VSphereMachine","metadata":{"annotations":{},"name":"edge","namespace":"formats-v1"},"spec":{"customVMXKeys":{"a":"b"},"dataDisks":[{"name":"etcd","sizeGiB":1}],"network":{"devices":[{"dhcp4":true,"networkName":"cluster-net"}]},"template":"lab-template"}}
    creationTimestamp: "2026-12-29T21:00:01Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: edge
    namespace: formats-v1
    resourceVersion: "348"
    uid: 49bef430-20d2-46c1-a44c-64e922bababc
  spec:
    customVMXKeys:
      a: b
    dataDisks:
    - name: etcd
      sizeGiB: 1
    network:
      devices:
      - dhcp4: true
        networkName: cluster-net
    template: lab-template
  status:
    addresses:
    - address: 192.168.20.100
      type: ExternalIP
    - address: edge
      type: InternalDNS
    conditions:
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T21:00:03Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    hardwareVersion: vmx-15
    host: DC0_C0_H1
    id: 0ee960e1-02bc-4f15-b135-a567cf06f3e1
    lastSyncTime: "2026-12-29T21:00:03Z"
    memoryMiB: 2048
    name: edge
    network:
    - connected: true
      ipAddrs:
      - 192.168.20.100
      macAddr: 00:50:56:98:03:60
      networkName: cluster-net
    numCPUs: 2
    observedGeneration: 1
    powerState: poweredOn
    providerID: vsphere://0ee960e1-02bc-4f15-b135-a567cf06f3e1
    scope: 5ab9e9e3-a259-443d-a207-a82ed693d757
    settledGeneration: 1
kind: List
metadata:
  resourceVersion: ""
