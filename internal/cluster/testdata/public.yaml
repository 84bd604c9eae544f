apiVersion: plumb.dev/v1alpha1
kind: Cluster
metadata: {name: demo.k8s.local}
spec:
  cloudConfig: {openstack: {router: {externalNetwork: public}}}
  etcdClusters: [{name: main, etcdMembers: [{name: az1, instanceGroup: control-plane}]}]
  kubernetesApiAccess: [0.0.0.0/0, "::/0"]
  sshAccess: [198.51.100.0/24]
  subnets: [{name: az1, type: Public, cidr: 10.0.0.0/20}]
---
apiVersion: plumb.dev/v1alpha1
kind: InstanceGroup
metadata: {name: control-plane}
spec: {role: ControlPlane, image: debian, machineType: medium, subnets: [az1]}
---
apiVersion: plumb.dev/v1alpha1
kind: InstanceGroup
metadata: {name: hidden}
spec: {role: Node, image: debian, machineType: small, subnets: [az1], zones: [az2, az3], associatePublicIp: false, foreign: {keep: ["audit-*"]}}
