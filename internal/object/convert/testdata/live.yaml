apiVersion: v1
items:
- apiVersion: openstack.k-orc.cloud/v1alpha1
  kind: Subnet
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"openstack.k-orc.cloud/v1alpha1","kind":"Subnet"}
    creationTimestamp: "2026-06-01T10:00:00Z"
    finalizers:
    - openstack.k-orc.cloud/subnet
    - example.com/audit
    generation: 1
    labels:
      billed: "no"
    name: shop
    namespace: store
    resourceVersion: "41"
    uid: 0b0e6c1e-52a5-4a52-9d55-1a3c1d0a0001
  spec:
    cloudCredentialsRef:
      cloudName: openstack
      secretName: cloud
    managementPolicy: managed
    resource:
      cidr: 10.0.0.0/24 # Ask before changing this.
      ipVersion: 4
      networkRef: shop
      routerRef: edge
  status:
    id: 11111111-1111-4111-8111-111111111111
- apiVersion: openstack.k-orc.cloud/v1alpha1
  kind: RouterInterface
  metadata:
    name: shop-subnet
    namespace: store
    ownerReferences:
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Subnet
      name: shop
  spec:
    routerRef: edge
    subnetRef: shop
    type: Subnet
  status:
    id: 22222222-2222-4222-8222-222222222222
- apiVersion: openstack.k-orc.cloud/v1alpha1
  kind: SecurityGroup
  metadata:
    finalizers:
    - openstack.k-orc.cloud/securitygroup
    name: web
    namespace: store
  spec:
    resource:
      rules:
      - ethertype: IPv4
  status:
    id: 33333333-3333-4333-8333-333333333333
    resource:
      rules:
      - direction: egress
        ethertype: IPv4
- apiVersion: openstack.k-orc.cloud/v1alpha1
  kind: Project
  metadata:
    name: big
    namespace: store
  spec:
    managementPolicy: managed
    resource:
      enabled: true
  status:
    id: 44444444-4444-4444-8444-444444444444
- apiVersion: openstack.k-orc.cloud/v1alpha1
  kind: Network
  metadata:
    name: shop
    namespace: store
  spec:
    import:
      filter:
        name: shop
    managementPolicy: unmanaged
  status:
    id: 55555555-5555-4555-8555-555555555555
kind: List
metadata:
  resourceVersion: ""
