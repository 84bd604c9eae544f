apiVersion: plumb.dev/v1alpha1
kind: Cluster
metadata: {name: guest.example}
spec:
  api: {loadBalancer: {type: Internal}}
  cloudConfig: {openstack: {loadbalancer: {provider: ovn, method: ROUND_ROBIN, subnetID: 33333333-3333-4333-8333-333333333333}}}
  etcdClusters: [{name: main, etcdMembers: [{name: a, instanceGroup: control-plane}]}]
  kubernetesApiAccess: [198.51.100.0/24]
  networkCIDR: 172.20.0.0/16
  networkID: 11111111-1111-4111-8111-111111111111
  networking: {calico: {}}
  sshKeyName: ours
  subnets: [{name: inner, zone: az1, type: Private, id: 22222222-2222-4222-8222-222222222222}]
  topology: {dns: {type: Private}}
---
apiVersion: plumb.dev/v1alpha1
kind: InstanceGroup
metadata: {name: control-plane}
spec: {role: ControlPlane, image: debian, machineType: medium, subnets: [inner]}
