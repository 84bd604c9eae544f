format: 2
write: zsp7g6bzt42a
name: demo.k8s.local
owner: c-ytssoc3kjkr4
home: 377ef8ee5b2043ef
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
            metadata:
              configDrive: true
            router:
              externalNetwork: public
            blockStorage:
              enabled: true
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
        subnets:
        - name: az1
          type: Public
          zone: az1
          cidr: 10.0.0.0/20
        containerd:
          version: 2.0.15
        encryptionConfig: true
  - kind: InstanceGroup
    name: control-plane-az1
    text: |
      apiVersion: plumb.dev/v1alpha1
      kind: InstanceGroup
      metadata:
        annotations:
          openstack.kops.io/serverGroupAffinity: soft-anti-affinity
          openstack.kops.io/serverGroupName: control-plane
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
        associatePublicIp: false
        image: lab-image
        machineType: small
        maxSize: 1
        minSize: 1
        role: Node
        subnets:
        - az1
