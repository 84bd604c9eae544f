# As kops get -o yaml prints a private cluster with three control-plane servers.
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  creationTimestamp: "2025-03-01T09:00:00Z"
  generation: 4
  name: shop.example.com
spec:
  api:
    loadBalancer: {type: Public}
  authorization: {rbac: {}}
  channel: stable
  cloudConfig:
    openstack:
      blockStorage: {bs-version: v3, ignore-volume-az: false}
      loadbalancer: {floatingNetwork: public, floatingSubnet: blue, method: LEAST_CONNECTIONS, provider: octavia, useOctavia: true, flavorID: big}
      metadata: {configDrive: true}
      monitor: {delay: 15s, maxRetries: 3, timeout: 10s}
      network: {availabilityZoneHints: [az1]}
      router: {externalNetwork: public, dnsServers: "192.0.2.53,192.0.2.54", availabilityZoneHints: [az2]}
  cloudLabels: {Team/Name: shop}
  cloudProvider: openstack
  configBase: swift://kops/shop.example.com
  etcdClusters:
  - cpuRequest: 200m
    etcdMembers:
    - {instanceGroup: master-az1-1, name: "1", volumeType: fast, volumeSize: 30}
    - {instanceGroup: master-az2-1, name: "2"}
    - {instanceGroup: master-az1-2, name: "3"}
    name: main
  iam: {legacy: false}
  kubeAPIServer: {serviceNodePortRange: 31000-31999, auditLogMaxAge: 10}
  kubelet: {anonymousAuth: false}
  kubernetesApiAccess: [198.51.100.0/24, "2001:db8::/32"]
  kubernetesVersion: 1.34.3
  masterPublicName: k8s.shop.example.com
  networkCIDR: 10.8.0.0/16
  networking:
    cilium: {enableNodePort: true, hubble: {enabled: true}}
  nodePortAccess: [192.0.2.0/24]
  nonMasqueradeCIDR: 100.64.0.0/10
  sshAccess: [198.51.100.7/32]
  subnets:
  - {cidr: 10.8.0.0/22, name: utility-az1, type: Utility}
  - {cidr: 10.8.32.0/19, name: az1, type: Private, zone: az1}
  - {cidr: 10.8.64.0/19, name: az2, type: Private, zone: az2}
  topology:
    bastion: {bastionPublicName: bastion.shop.example.com}
    dns: {type: None}

---

apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  labels: {kops.k8s.io/cluster: shop.example.com}
  name: bastions
spec: {image: debian, machineType: tiny, role: Bastion, subnets: [utility-az1]}

---

apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  annotations: {openstack.kops.io/serverGroupName: masters}
  labels: {kops.k8s.io/cluster: shop.example.com}
  name: master-az1-1
spec: {image: debian, machineType: medium, maxSize: 1, minSize: 1, role: Master, subnets: [az1]}

---

apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  annotations: {openstack.kops.io/serverGroupName: masters}
  labels: {kops.k8s.io/cluster: shop.example.com}
  name: master-az2-1
spec: {image: debian, machineType: medium, maxSize: 1, minSize: 1, role: Master, subnets: [az2]}

---

apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  annotations: {openstack.kops.io/serverGroupName: masters}
  labels: {kops.k8s.io/cluster: shop.example.com}
  name: master-az1-2
spec: {image: debian, machineType: medium, maxSize: 1, minSize: 1, role: Master, subnets: [az1]}

---

apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  annotations:
    openstack.kops.io/allowedAddressPair/vip: 10.8.32.5,fa:16:3e:00:00:01
    openstack.kops.io/osVolumeBoot: enabled
    openstack.kops.io/osVolumeSize: "40"
    openstack.kops.io/serverGroupAffinity: soft-anti-affinity
  labels: {kops.k8s.io/cluster: shop.example.com}
  name: nodes
spec:
  additionalSecurityGroups: [monitoring]
  cloudLabels: {pool: general}
  image: debian
  machineType: small
  maxSize: 4
  minSize: 1
  nodeLabels: {kops.k8s.io/instancegroup: nodes}
  role: Node
  rootVolumeSize: 128
  subnets: [az1, az2]
  taints: ["dedicated=shop:NoSchedule"]

---

apiVersion: kops.k8s.io/v1alpha2
kind: SSHCredential
metadata:
  labels: {kops.k8s.io/cluster: shop.example.com}
spec:
  publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMT84xoSgOrMR3JTr/JF/QmGpcKHq+4nRl8Okx60hUM1 shop
