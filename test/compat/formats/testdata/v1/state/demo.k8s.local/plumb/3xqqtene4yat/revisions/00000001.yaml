format: 1
write: bpbxxsfk3k3z
name: demo.k8s.local
owner: c-e4q2k7yhnplz
home: ""
documents:
  - kind: Cluster
    name: demo.k8s.local
    text: |
      apiVersion: plumb.dev/v1alpha1
      kind: Cluster
      metadata:
        name: demo.k8s.local
      spec:
        cloudConfig:
          openstack:
            router:
              externalNetwork: public
        cloudControllerManager:
          image: registry.example/plumb-controller
        cloudProvider: openstack
        etcdClusters:
        - etcdMembers:
          - instanceGroup: control-plane-az1
            name: az1
          name: main
        kubernetesApiAccess:
        - 0.0.0.0/0
        - ::/0
        kubernetesVersion: 1.34.3
        networkCIDR: 10.0.0.0/16
        networking:
          kubenet: {}
        sshAccess:
        - 0.0.0.0/0
        - ::/0
        subnets:
        - name: az1
          type: Public
          zone: az1
          cidr: 10.0.0.0/20
  - kind: InstanceGroup
    name: control-plane-az1
    text: |
      apiVersion: plumb.dev/v1alpha1
      kind: InstanceGroup
      metadata:
        annotations:
          openstack.kops.io/serverGroupAffinity: soft-anti-affinity
        labels:
          plumb.dev/cluster: demo.k8s.local
        name: control-plane-az1
      spec:
        image: lab-image
        machineType: small
        maxSize: 1
        minSize: 1
        role: ControlPlane
        subnets:
        - az1
  - kind: InstanceGroup
    name: nodes-az1
    text: |
      apiVersion: plumb.dev/v1alpha1
      kind: InstanceGroup
      metadata:
        annotations:
          openstack.kops.io/serverGroupAffinity: soft-anti-affinity
        labels:
          plumb.dev/cluster: demo.k8s.local
        name: nodes-az1
      spec:
        image: lab-image
        machineType: small
        maxSize: 1
        minSize: 1
        role: Node
        subnets:
        - az1
