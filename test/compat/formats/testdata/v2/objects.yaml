apiVersion: v1
items:
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Flavor
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Flavor","metadata":{"annotations":{},"name":"small","namespace":"formats-v2"},"spec":{"import":{"filter":{"name":"small"}},"managementPolicy":"unmanaged"}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: small
    namespace: formats-v2
    resourceVersion: "403"
    uid: 291ff93b-6755-4fc3-beb4-6f1bc964db36
  spec:
    import:
      filter:
        name: small
    managementPolicy: unmanaged
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    filterHash: d3ec3848b5829e57
    id: small
    lastSyncTime: "2027-01-04T15:39:11Z"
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
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"FloatingIP","metadata":{"annotations":{},"name":"web","namespace":"formats-v2"},"spec":{"resource":{"floatingNetworkRef":"public","portRef":"web"}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: web
    namespace: formats-v2
    resourceVersion: "414"
    uid: bc13d898-10ab-4762-bb92-36c236480ce3
  spec:
    resource:
      floatingNetworkRef: public
      portRef: web
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 07236dc3-6818-4f78-9f2e-9e9868a8dcff
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      createdAt: "2027-01-04T15:38:44Z"
      fixedIP: 192.168.10.130
      floatingIP: 203.0.113.130
      floatingNetworkID: 1789542f-4093-4c01-8744-fdf0ad7fb926
      portID: bc0a38cc-ce70-42d4-9ac7-54f15abc586f
      projectID: de000000000000000000000000000001
      revisionNumber: 2
      routerID: ae3ad440-3a7a-40c2-8a8f-98115f7a4c3b
      status: ACTIVE
      tenantID: de000000000000000000000000000001
      updatedAt: "2027-01-04T15:38:45Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Image
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Image","metadata":{"annotations":{},"name":"base","namespace":"formats-v2"},"spec":{"import":{"filter":{"name":"lab-image"}},"managementPolicy":"unmanaged"}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: base
    namespace: formats-v2
    resourceVersion: "396"
    uid: 887d1ed9-1c70-47af-9cbd-71c281ba33f1
  spec:
    import:
      filter:
        name: lab-image
    managementPolicy: unmanaged
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    filterHash: b304ef22578b8532
    id: bd1ff3a7-bc6e-4c13-8376-3d3e02448555
    lastSyncTime: "2027-01-04T15:39:11Z"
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
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Image","metadata":{"annotations":{},"name":"own","namespace":"formats-v2"},"spec":{"resource":{"content":{"diskFormat":"raw","download":{"url":"https://images.example/disk.raw"}},"tags":["a"]}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: own
    namespace: formats-v2
    resourceVersion: "397"
    uid: ea6c35ec-a630-4ca7-a2f4-b9fe17ceca4e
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
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: its data has arrived
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Downloading
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    downloadAttempts: 1
    id: 19d9df55-7060-4d80-8ff7-0fb97611313f
    lastSyncTime: "2027-01-04T15:39:11Z"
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
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"KeyPair","metadata":{"annotations":{},"name":"ops","namespace":"formats-v2"},"spec":{"resource":{"publicKey":"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB"}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: ops
    namespace: formats-v2
    resourceVersion: "402"
    uid: 86eb8629-874d-47f7-901c-58406239cebd
  spec:
    resource:
      publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: ops
    lastSyncTime: "2027-01-04T15:39:11Z"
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
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"LoadBalancer","metadata":{"annotations":{},"name":"web","namespace":"formats-v2"},"spec":{"resource":{"listeners":[{"pool":{"memberPort":8080,"memberSubnetRef":"shop","members":[{"address":"192.168.10.5"}]},"port":80,"protocol":"TCP"}],"subnetRef":"shop"}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: web
    namespace: formats-v2
    resourceVersion: "407"
    uid: d5b8aadc-a7dc-4680-a2ae-f80b6616b991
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
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 842bce8c-5282-40f7-a49b-7ac612137e40
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      createdAt: "2027-01-04T15:38:44Z"
      listeners:
      - id: 976f8fcb-287a-4df8-8ec9-fe9dfbca86d3
        operatingStatus: OFFLINE
        pool:
          id: a8c9c463-8615-4256-a8ca-438768413b53
          memberCount: 1
          memberSubnetIDs:
          - db066c26-988c-4b70-865f-90c5743b8a05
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
      vipNetworkID: 87d11007-8be5-4f16-ba9e-18ef829c927d
      vipPortID: 73eb1cd4-1b20-43f2-809f-85bf34fa3a1f
      vipSubnetID: db066c26-988c-4b70-865f-90c5743b8a05
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Network
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Network","metadata":{"annotations":{},"name":"public","namespace":"formats-v2"},"spec":{"import":{"filter":{"name":"public"}},"managementPolicy":"unmanaged"}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: public
    namespace: formats-v2
    resourceVersion: "398"
    uid: 6daf0e78-c8a9-48e4-8fb4-166df8058150
  spec:
    import:
      filter:
        name: public
    managementPolicy: unmanaged
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    filterHash: d5d5663b5599445f
    id: 1789542f-4093-4c01-8744-fdf0ad7fb926
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      createdAt: "2027-01-04T15:38:43Z"
      external: true
      mtu: 1500
      name: public
      portSecurityEnabled: true
      projectID: ad000000000000000000000000000001
      revisionNumber: 2
      shared: false
      status: ACTIVE
      subnets:
      - bc3c238d-7722-4d12-9d58-0b814ad39250
      updatedAt: "2027-01-04T15:38:43Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Network
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Network","metadata":{"annotations":{},"name":"shop","namespace":"formats-v2"},"spec":{"resource":{"description":"The shop","tags":["a","b"]}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: shop
    namespace: formats-v2
    resourceVersion: "406"
    uid: 92d44ae8-dfa7-436a-a52c-8297f13774e1
  spec:
    resource:
      description: The shop
      tags:
      - a
      - b
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 87d11007-8be5-4f16-ba9e-18ef829c927d
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      createdAt: "2027-01-04T15:38:44Z"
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
      - db066c26-988c-4b70-865f-90c5743b8a05
      tags:
      - a
      - b
      updatedAt: "2027-01-04T15:38:44Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Port
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Port","metadata":{"annotations":{},"name":"a-subport-whose-name-is-too-long-for-a-mark","namespace":"formats-v2"},"spec":{"resource":{"networkRef":"shop"}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: a-subport-whose-name-is-too-long-for-a-mark
    namespace: formats-v2
    resourceVersion: "405"
    uid: 1ae0ebea-562a-4b51-9381-6bae878c771e
  spec:
    resource:
      networkRef: shop
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: ac96e6ba-c470-4750-8848-e2fee4194c59
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      createdAt: "2027-01-04T15:38:44Z"
      deviceOwner: trunk:subport
      fixedIPs:
      - ip: 192.168.10.129
        subnetID: db066c26-988c-4b70-865f-90c5743b8a05
      macAddress: fa:16:3e:fa:89:85
      name: a-subport-whose-name-is-too-long-for-a-mark
      networkID: 87d11007-8be5-4f16-ba9e-18ef829c927d
      portSecurityEnabled: true
      projectID: de000000000000000000000000000001
      revisionNumber: 3
      status: DOWN
      updatedAt: "2027-01-04T15:38:44Z"
      vnicType: normal
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Port
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Port","metadata":{"annotations":{},"name":"web","namespace":"formats-v2"},"spec":{"resource":{"allowedAddressPairs":[{"ip":"10.0.0.0/8"}],"networkRef":"shop","securityGroupRefs":["web"],"tags":["t0","t1","t2","t3","t4","t5","t6","t7","t8","t9","t10","t11","t12","t13","t14","t15","t16","t17","t18","t19","t20","t21","t22","t23","t24"]}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: web
    namespace: formats-v2
    resourceVersion: "412"
    uid: 5958255a-061a-46ee-b495-fef67912a53f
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
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: bc0a38cc-ce70-42d4-9ac7-54f15abc586f
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      allowedAddressPairs:
      - ip: 10.0.0.0/8
        mac: fa:16:3e:d1:e1:a0
      createdAt: "2027-01-04T15:38:44Z"
      deviceID: 8f659b8c-8bb6-4b03-aacf-0efe89b9e09b
      deviceOwner: compute:az2
      fixedIPs:
      - ip: 192.168.10.130
        subnetID: db066c26-988c-4b70-865f-90c5743b8a05
      macAddress: fa:16:3e:d1:e1:a0
      name: web
      networkID: 87d11007-8be5-4f16-ba9e-18ef829c927d
      portSecurityEnabled: true
      projectID: de000000000000000000000000000001
      revisionNumber: 29
      securityGroups:
      - 509f61a1-894f-44db-9412-9f8002824959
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
      updatedAt: "2027-01-04T15:38:45Z"
      vnicType: normal
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: RouterInterface
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"RouterInterface","metadata":{"annotations":{},"name":"edge-shop","namespace":"formats-v2"},"spec":{"routerRef":"edge","subnetRef":"shop","type":"Subnet"}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: edge-shop
    namespace: formats-v2
    resourceVersion: "411"
    uid: b3e05476-9e02-454b-89a0-de2345d1e8f9
  spec:
    routerRef: edge
    subnetRef: shop
    type: Subnet
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: c3330d56-18fc-4599-9a97-a1a36d19a4f0
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Router
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Router","metadata":{"annotations":{},"name":"edge","namespace":"formats-v2"},"spec":{"resource":{"externalGateways":[{"networkRef":"public"}],"routes":[{"destination":"10.244.0.0/24","nextHop":"192.168.10.9"}]}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: edge
    namespace: formats-v2
    resourceVersion: "410"
    uid: 003d22c2-f4b8-4ddf-96e8-abfc0554dcd2
  spec:
    resource:
      externalGateways:
      - networkRef: public
      routes:
      - destination: 10.244.0.0/24
        nextHop: 192.168.10.9
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: ae3ad440-3a7a-40c2-8a8f-98115f7a4c3b
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      externalGateways:
      - networkID: 1789542f-4093-4c01-8744-fdf0ad7fb926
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
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"SecurityGroup","metadata":{"annotations":{},"name":"web","namespace":"formats-v2"},"spec":{"resource":{"rules":[{"description":"TLS","ethertype":"IPv4","portRange":{"max":443,"min":443},"protocol":"tcp"}]}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: web
    namespace: formats-v2
    resourceVersion: "413"
    uid: eef72180-3c39-4122-b6a6-ebc52dbd16bb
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
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 509f61a1-894f-44db-9412-9f8002824959
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      createdAt: "2027-01-04T15:38:44Z"
      name: web
      projectID: de000000000000000000000000000001
      revisionNumber: 5
      rules:
      - description: TLS
        direction: ingress
        ethertype: IPv4
        id: 4a3ff6c2-e669-4a56-b669-41df26adf515
        portRange:
          max: 443
          min: 443
        protocol: tcp
      stateful: true
      updatedAt: "2027-01-04T15:38:44Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: ServerGroup
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"ServerGroup","metadata":{"annotations":{},"name":"spread","namespace":"formats-v2"},"spec":{"resource":{"policy":"soft-anti-affinity"}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: spread
    namespace: formats-v2
    resourceVersion: "404"
    uid: 289830ba-73b1-4380-8fe3-04d3109bd669
  spec:
    resource:
      policy: soft-anti-affinity
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: ab8ede01-ff72-4a9d-a47f-9c376a3d6122
    lastSyncTime: "2027-01-04T15:39:11Z"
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
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Server","metadata":{"annotations":{},"name":"web","namespace":"formats-v2"},"spec":{"resource":{"flavorRef":"small","imageRef":"own","keypairRef":"ops","ports":[{"portRef":"web"}],"schedulerHints":{"serverGroupRef":"spread"},"userData":{"secretRef":"boot"},"volumes":[{"volumeRef":"data"}]}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: web
    namespace: formats-v2
    resourceVersion: "417"
    uid: 2f4044d8-dd5e-461d-979b-028286c5ba77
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
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 8f659b8c-8bb6-4b03-aacf-0efe89b9e09b
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      availabilityZone: az2
      flavor: small
      hostID: a450d89778ab6454dced9feae62860155874d83c651beef26d127a7c
      imageID: 19d9df55-7060-4d80-8ff7-0fb97611313f
      interfaces:
      - fixedIPs:
        - ipAddress: 192.168.10.130
          subnetID: db066c26-988c-4b70-865f-90c5743b8a05
        macAddr: fa:16:3e:d1:e1:a0
        netID: 87d11007-8be5-4f16-ba9e-18ef829c927d
        portID: bc0a38cc-ce70-42d4-9ac7-54f15abc586f
        portState: ACTIVE
      name: web
      serverGroups:
      - ab8ede01-ff72-4a9d-a47f-9c376a3d6122
      status: ACTIVE
      volumes:
      - id: 534c9030-cb26-4768-8614-198444223a79
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Subnet
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Subnet","metadata":{"annotations":{},"name":"shop","namespace":"formats-v2"},"spec":{"resource":{"cidr":"192.168.10.0/24","ipVersion":4,"networkRef":"shop"}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: shop
    namespace: formats-v2
    resourceVersion: "408"
    uid: 7f4dc47d-0464-44fb-9ab2-75d85c8936f4
  spec:
    resource:
      cidr: 192.168.10.0/24
      ipVersion: 4
      networkRef: shop
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: db066c26-988c-4b70-865f-90c5743b8a05
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      allocationPools:
      - end: 192.168.10.254
        start: 192.168.10.2
      cidr: 192.168.10.0/24
      createdAt: "2027-01-04T15:38:44Z"
      dnsPublishFixedIP: false
      enableDHCP: true
      gatewayIP: 192.168.10.1
      ipVersion: 4
      name: shop
      networkID: 87d11007-8be5-4f16-ba9e-18ef829c927d
      projectID: de000000000000000000000000000001
      revisionNumber: 1
      updatedAt: "2027-01-04T15:38:44Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Trunk
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Trunk","metadata":{"annotations":{},"name":"uplink","namespace":"formats-v2"},"spec":{"resource":{"portRef":"web","subports":[{"portRef":"a-subport-whose-name-is-too-long-for-a-mark","segmentationID":10,"segmentationType":"vlan"}]}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: uplink
    namespace: formats-v2
    resourceVersion: "416"
    uid: a017b687-9d9e-4f79-8aa6-a78722d1d08c
  spec:
    resource:
      portRef: web
      subports:
      - portRef: a-subport-whose-name-is-too-long-for-a-mark
        segmentationID: 10
        segmentationType: vlan
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: d592a25b-e6bf-4d6a-92af-5d31470b4c5c
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      adminStateUp: true
      createdAt: "2027-01-04T15:38:44Z"
      name: uplink
      portID: bc0a38cc-ce70-42d4-9ac7-54f15abc586f
      projectID: de000000000000000000000000000001
      revisionNumber: 2
      status: ACTIVE
      subports:
      - portID: ac96e6ba-c470-4750-8848-e2fee4194c59
        segmentationID: 10
        segmentationType: vlan
      tenantID: de000000000000000000000000000001
      updatedAt: "2027-01-04T15:38:44Z"
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Volume
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Volume","metadata":{"annotations":{},"name":"data","namespace":"formats-v2"},"spec":{"managedOptions":{"onDelete":"detach"},"resource":{"metadata":[{"name":"a","value":"b"}],"size":1}}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: data
    namespace: formats-v2
    resourceVersion: "418"
    uid: cca57bcf-476f-4ec2-a5fb-cbd7e1c1e7c2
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
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    id: 534c9030-cb26-4768-8614-198444223a79
    lastSyncTime: "2027-01-04T15:39:11Z"
    observedGeneration: 1
    resource:
      attachments:
      - attachedAt: "2027-01-04T15:38:45Z"
        attachmentID: b8a1e704-8064-4654-9e85-6135b202b36d
        device: /dev/sdb
        serverID: 8f659b8c-8bb6-4b03-aacf-0efe89b9e09b
      availabilityZone: az1
      bootable: false
      createdAt: "2027-01-04T15:38:44Z"
      encrypted: false
      metadata:
      - name: a
        value: b
      multiattach: false
      name: data
      size: 1
      status: in-use
      tenantID: de000000000000000000000000000001
      updatedAt: "2027-01-04T15:38:45Z"
      userID: de000000000000000000000000000002
      volumeType: __DEFAULT__
    scope: RegionOne/de000000000000000000000000000001
    settledGeneration: 1
- apiVersion: plumb.dev/v1alpha1
  kind: InstanceGroup
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"plumb.dev/v1alpha1","kind":"InstanceGroup","metadata":{"annotations":{},"name":"workers","namespace":"formats-v2"},"spec":{"image":"lab-image","machineType":"small","minSize":1,"securityGroupRefs":["web"],"subnetRefs":["shop"]}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: workers
    namespace: formats-v2
    resourceVersion: "415"
    uid: b602e943-8cb0-4637-ac40-f362bd9ba036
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
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    lastSyncTime: "2027-01-04T15:39:11Z"
    members:
    - addresses:
      - 192.168.10.131
      name: workers-1
      serverID: 26f164c7-1684-4ff8-95d6-7ea7265cb053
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
        {"apiVersion":"vsphere.plumb.dev/v1alpha1","kind":"VSphereMachine","metadata":{"annotations":{},"name":"edge","namespace":"formats-v2"},"spec":{"customVMXKeys":{"a":"b"},"dataDisks":[{"name":"etcd","sizeGiB":1}],"network":{"devices":[{"dhcp4":true,"networkName":"cluster-net"}]},"template":"lab-template"}}
    creationTimestamp: "2027-01-04T15:39:11Z"
    finalizers:
    - plumb.dev/cleanup
    generation: 1
    name: edge
    namespace: formats-v2
    resourceVersion: "419"
    uid: 2231df83-dfeb-476e-986c-711fce0bedbf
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
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "False"
      type: Progressing
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is available
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T15:39:11Z"
      message: it is as declared
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Ready
    hardwareVersion: vmx-15
    host: DC0_C0_H1
    id: 525aaaad-2907-45c6-a7f0-f539d387ae61
    lastSyncTime: "2027-01-04T15:39:11Z"
    memoryMiB: 2048
    name: edge
    network:
    - connected: true
      ipAddrs:
      - 192.168.20.100
      macAddr: 00:50:56:9b:16:bd
      networkName: cluster-net
    numCPUs: 2
    observedGeneration: 1
    powerState: poweredOn
    providerID: vsphere://525aaaad-2907-45c6-a7f0-f539d387ae61
    scope: cd70b8e8-4970-4f69-9147-474cccf8d117
    settledGeneration: 1
kind: List
metadata:
  resourceVersion: ""
