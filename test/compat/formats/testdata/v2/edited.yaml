apiVersion: openstack.plumb.dev/v1alpha1
kind: Network
metadata: {name: public, namespace: formats-v2}
spec: {managementPolicy: unmanaged, import: {filter: {name: public}}}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Flavor
metadata: {name: small, namespace: formats-v2}
spec: {managementPolicy: unmanaged, import: {filter: {name: small}}}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Image
metadata: {name: base, namespace: formats-v2}
spec: {managementPolicy: unmanaged, import: {filter: {name: lab-image}}}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Network
metadata: {name: shop, namespace: formats-v2}
spec:
  resource: {description: The shop, tags: [a, b]}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Subnet
metadata: {name: shop, namespace: formats-v2}
spec:
  resource: {networkRef: shop, ipVersion: 4, cidr: 192.168.10.0/24}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Router
metadata: {name: edge, namespace: formats-v2}
spec:
  resource: {externalGateways: [{networkRef: public}], routes: [{destination: 10.244.0.0/24, nextHop: 192.168.10.9}]}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: RouterInterface
metadata: {name: edge-shop, namespace: formats-v2}
spec: {type: Subnet, routerRef: edge, subnetRef: shop}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: SecurityGroup
metadata: {name: web, namespace: formats-v2}
spec:
  resource: {rules: [{ethertype: IPv4, protocol: tcp, portRange: {min: 443, max: 443}, description: TLS}]}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Port
metadata: {name: web, namespace: formats-v2}
spec:
  resource: {networkRef: shop, securityGroupRefs: [], allowedAddressPairs: [{ip: 10.0.0.0/8}], tags: [t0, t1, t2, t3, t4, t5, t6, t7, t8, t9, t10, t11, t12, t13, t14, t15, t16, t17, t18, t19, t20, t21, t22, t23, t24]}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Port
metadata: {name: a-subport-whose-name-is-too-long-for-a-mark, namespace: formats-v2}
spec:
  resource: {networkRef: shop}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Trunk
metadata: {name: uplink, namespace: formats-v2}
spec:
  resource: {portRef: web, subports: [{portRef: a-subport-whose-name-is-too-long-for-a-mark, segmentationType: vlan, segmentationID: 10}]}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: FloatingIP
metadata: {name: web, namespace: formats-v2}
spec:
  resource: {floatingNetworkRef: public, portRef: web}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: KeyPair
metadata: {name: ops, namespace: formats-v2}
spec:
  resource: {publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: ServerGroup
metadata: {name: spread, namespace: formats-v2}
spec:
  resource: {policy: soft-anti-affinity}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Image
metadata: {name: own, namespace: formats-v2}
spec:
  resource: {tags: [a], content: {diskFormat: raw, download: {url: 'https://images.example/disk.raw'}}}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Volume
metadata: {name: data, namespace: formats-v2}
spec:
  managedOptions: {onDelete: detach}
  resource: {size: 2, metadata: [{name: a, value: b}]}
---
apiVersion: v1
kind: Secret
metadata: {name: boot, namespace: formats-v2}
stringData: {value: '#cloud-config'}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Server
metadata: {name: web, namespace: formats-v2}
spec:
  resource: {flavorRef: small, imageRef: base, ports: [{portRef: web}], volumes: [{volumeRef: data}], keypairRef: ops,
    userData: {secretRef: boot}, schedulerHints: {serverGroupRef: spread}}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: LoadBalancer
metadata: {name: web, namespace: formats-v2}
spec:
  resource: {subnetRef: shop, listeners: [{protocol: TCP, port: 80, pool: {memberPort: 8080, memberSubnetRef: shop, members: [{address: 192.168.10.5}]}}]}
---
apiVersion: plumb.dev/v1alpha1
kind: InstanceGroup
metadata: {name: workers, namespace: formats-v2}
spec: {minSize: 1, machineType: small, image: lab-image, subnetRefs: [shop], securityGroupRefs: []}
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereMachine
metadata: {name: edge, namespace: formats-v2}
spec:
  template: lab-template
  dataDisks: [{name: etcd, sizeGiB: 1}]
  customVMXKeys: {a: b}
  network: {devices: [{networkName: cluster-net, dhcp4: true}]}
