# One object of each kind, with most fields set. A kind that is not here is tested with only its required fields.
apiVersion: openstack.plumb.dev/v1alpha1
kind: Network
metadata:
  name: shop
  namespace: store
  labels: {tier: back}
spec:
  cloudCredentialsRef: {secretName: cloud, cloudName: openstack}
  managementPolicy: managed
  managedOptions: {onDelete: detach}
  resyncPeriod: 1h30m0s
  foreign: {tags: Remove, keep: ["backup-*", "[a-c]?"]}
  resource:
    name: Shop café
    description: "The shop: all of it"
    tags: [shop, "2026"]
    adminStateUp: false
    mtu: 1400
    projectRef: mine
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Subnet
metadata: {name: shop, namespace: store}
spec:
  resource:
    networkRef: shop
    ipVersion: 4
    cidr: 192.168.10.0/24
    gateway: {type: IP, ip: 192.168.10.1}
    allocationPools:
      - {start: 192.168.10.10, end: 192.168.10.99}
      - {start: 192.168.10.100, end: 192.168.10.100}
    dnsNameservers: [192.0.2.53, "2001:db8::53"]
    hostRoutes:
      - destination: 10.0.0.0/8
        nextHop: 192.168.10.2
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Router
metadata: {name: edge, namespace: store}
spec:
  resource:
    externalGateways: [{networkRef: public}]
    routes:
      - destination: ::/0
        nextHop: 2001:db8::1
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: RouterInterface
metadata: {name: edge-shop, namespace: store}
spec: {type: Subnet, routerRef: edge, subnetRef: shop}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: SecurityGroup
metadata: {name: nodes, namespace: store}
spec:
  foreign: {rules: Keep}
  resource:
    rules:
      - {direction: egress, ethertype: IPv4}
      - {ethertype: IPv4, protocol: "112", remoteGroupRef: nodes}
      - {ethertype: IPv4, protocol: icmp, portRange: {min: 8, max: 0}}
      - {ethertype: IPv6, protocol: tcp, portRange: {min: 1, max: 65535}, remoteIPPrefix: "::/0"}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Port
metadata: {name: web, namespace: store}
spec:
  resource:
    networkRef: shop
    addresses: [{subnetRef: shop, ip: 192.168.10.5}]
    allowedAddressPairs:
      - ip: 10.244.0.0/16
      - ip: 192.168.10.6
        mac: FA:16:3E:00:00:01
    securityGroupRefs: [nodes]
    macAddress: 52:54:00:12:34:56
    hostID: {serverRef: web}
    valueSpecs: [{key: dns_name, value: ""}]
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: FloatingIP
metadata: {name: web, namespace: store}
spec:
  resource: {floatingNetworkRef: public, portRef: web}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Server
metadata: {name: web, namespace: store}
spec:
  resource:
    flavorRef: small
    bootVolume: {volumeRef: root}
    ports: [{portRef: web}]
    userData: {secretRef: boot}
    tags: [web]
    metadata: [{key: "role:main", value: "no"}]
    schedulerHints:
      serverGroupRef: apart
      additionalProperties: {rack: "7"}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: ServerGroup
metadata: {name: apart, namespace: store}
spec:
  resource: {policy: anti-affinity, rules: {maxServerPerHost: 2}}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: KeyPair
metadata: {name: admin, namespace: store}
spec:
  resource:
    publicKey: |
      ssh-ed25519 AAAA admin@example.com
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Volume
metadata: {name: root, namespace: store}
spec:
  resource: {size: 20, imageRef: debian, volumeTypeRef: fast, metadata: [{name: a/b, value: c}]}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: AddressScope
metadata: {name: inside, namespace: store}
spec: {resource: {ipVersion: 6, shared: true}}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Flavor
metadata: {name: small, namespace: store}
spec: {managementPolicy: unmanaged, import: {filter: {disk: 0}}}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Image
metadata: {name: debian, namespace: store}
spec: {managementPolicy: unmanaged, import: {id: 6f1c2a9e-0b7d-4c55-9a31-2d8e5f40c7b6}}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Trunk
metadata: {name: uplink, namespace: store}
spec:
  resource:
    portRef: parent
    subports: [{portRef: sub, segmentationType: vlan, segmentationID: 10}]
  foreign: {subports: Remove}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: LoadBalancer
metadata: {name: front, namespace: store}
spec:
  resource:
    portRef: parent
    listeners: [{protocol: TCP, port: 80, pool: {members: [{portRef: sub, port: 8080}]}}]
  foreign: {listeners: Keep}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: VolumeType
metadata: {name: fast, namespace: store}
spec: {managementPolicy: unmanaged, import: {filter: {name: ssd}}}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Project
metadata: {name: mine, namespace: store}
spec: {managementPolicy: unmanaged, import: {id: 6f1c2a9e0b7d4c559a312d8e5f40c7b6}}
---
apiVersion: plumb.dev/v1alpha1
kind: InstanceGroup
metadata: {name: workers, namespace: store}
spec:
  minSize: 0
  machineType: small
  image: debian
  subnetRefs: [shop]
  associatePublicIp: true
  floatingNetworkRef: public
  bootFromVolume: true
  rootVolumeSize: 20
  cloudLabels: {team: shop}
  foreign: {securityGroups: Keep}
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereMachine
metadata: {name: edge, namespace: default}
spec:
  template: lab-template
  numCoresPerSocket: 0
  resources: {requests: {cpu: 2G, memory: 512Mi}, shares: {cpu: 1000}}
  pciDevices: [{deviceId: 0, vendorId: 4318}]
  customVMXKeys: {disk.EnableUUID: "TRUE"}
  addressRules: {internalCIDRs: [192.168.20.0/24], unmatched: Omit}
  network:
    devices:
      - {networkName: cluster-net, dhcp4: true, dhcp4Overrides: {useDNS: false, useRoutes: "false"}}
    routes: [{to: default, via: 192.168.20.1, metric: 0}]
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereMachineTemplate
metadata: {name: workers, namespace: default}
spec:
  template:
    metadata: {labels: {role: worker}}
    spec: {template: lab-template, network: {devices: [{networkName: cluster-net, dhcp4: true}]}}
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereCluster
metadata: {name: shop, namespace: default}
spec:
  server: vcenter.example
  identityRef: {kind: VSphereClusterIdentity, name: shared}
  controlPlaneEndpoint: {host: 192.0.2.1, port: 6443}
  failureDomainSelector: {}
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereClusterTemplate
metadata: {name: shop, namespace: default}
spec:
  template: {spec: {disableClusterModule: true}}
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereClusterIdentity
metadata: {name: shared, namespace: default}
spec:
  secretName: shared
  allowedNamespaces: {selector: {matchExpressions: [{key: team, operator: In, values: [shop]}]}}
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereDeploymentZone
metadata: {name: east, namespace: default}
spec: {failureDomain: east, controlPlane: false, placementConstraint: {folder: east}}
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereFailureDomain
metadata: {name: east, namespace: default}
spec:
  region: {name: north, tagCategory: region, type: Datacenter}
  zone: {name: east, tagCategory: zone, type: ComputeCluster}
  topology: {datacenter: dc, computeCluster: east, networkConfigurations: [{networkName: a, dhcp4: false}]}
