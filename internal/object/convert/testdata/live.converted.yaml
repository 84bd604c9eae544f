apiVersion: v1
items:
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Subnet
  metadata:
    annotations:
      plumb.dev/adopt: 11111111-1111-4111-8111-111111111111
    finalizers:
    - example.com/audit
    labels:
      billed: "no"
    name: shop
    namespace: store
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
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: SecurityGroup
  metadata:
    name: web
    namespace: store
    annotations:
      plumb.dev/adopt: 33333333-3333-4333-8333-333333333333
  spec:
    resource:
      rules:
      - ethertype: IPv4
        direction: egress
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Project
  metadata:
    name: big
    namespace: store
  spec:
    managementPolicy: unmanaged
    import:
      id: 44444444-4444-4444-8444-444444444444
- apiVersion: openstack.plumb.dev/v1alpha1
  kind: Network
  metadata:
    name: shop
    namespace: store
  spec:
    import:
      filter:
        name: shop
    managementPolicy: unmanaged
kind: List
metadata:
  resourceVersion: ""
