---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusters.plumb.dev
spec:
  group: plumb.dev
  names:
    kind: Cluster
    listKind: ClusterList
    plural: clusters
    singular: cluster
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Cluster is the infrastructure that a Kubernetes cluster's servers
          share.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec is what is declared.
            properties:
              additionalSans:
                description: additionalSans are further names and addresses for the
                  API's certificate.
                items:
                  type: string
                type: array
              api:
                description: api says how the Kubernetes API is reached.
                properties:
                  dns:
                    description: dns means no load balancer.
                    type: object
                  loadBalancer:
                    description: loadBalancer asks for a load balancer.
                    properties:
                      type:
                        description: type is Public for a floating IP, or Internal
                          for none.
                        enum:
                        - Public
                        - Internal
                        type: string
                    type: object
                type: object
              assets:
                description: assets names mirrors.
                properties:
                  checksums:
                    additionalProperties:
                      type: string
                    description: |-
                      checksums pins the SHA-256 of kubeadm, kubelet and kubectl. Without one, a
                      program is checked against the .sha256 file beside it.
                    type: object
                  containerRegistry:
                    description: containerRegistry has the images of Kubernetes, etcd
                      and CoreDNS.
                    type: string
                  controllerURL:
                    description: |-
                      controllerURL is a gzipped copy of plumb-controller, for a cloud that
                      forbids uploads to Glance. Unpacked, it must match
                      checksums.plumb-controller, or else the file beside plumb.
                    type: string
                  fileRepository:
                    description: |-
                      fileRepository is a URL under which each file has its upstream path, such
                      as /release/v1.34.3/bin/linux/amd64/kubelet.
                    type: string
                  packageRepository:
                    description: packageRepository is a mirror for apt.
                    type: string
                type: object
              cloudConfig:
                description: cloudConfig has the settings that only OpenStack has.
                properties:
                  openstack:
                    description: openstack has OpenStack's.
                    properties:
                      loadbalancer:
                        description: loadbalancer asks for the API's load balancer,
                          as api.loadBalancer does.
                        properties:
                          flavorID:
                            description: flavorID is the id of an Octavia flavor.
                            type: string
                          floatingNetwork:
                            description: |-
                              floatingNetwork is the name of the network of its floating IP. Omitted, it
                              is the router's external network.
                            type: string
                          floatingNetworkID:
                            description: floatingNetworkID gives that network by its
                              id, and comes before the name.
                            type: string
                          floatingSubnet:
                            description: floatingSubnet is the name of the subnet
                              of its floating IP.
                            type: string
                          method:
                            description: |-
                              method is how a server is picked for a connection. The ovn provider has
                              only SOURCE_IP_PORT. Omitted, it is ROUND_ROBIN.
                            enum:
                            - ROUND_ROBIN
                            - LEAST_CONNECTIONS
                            - SOURCE_IP
                            - SOURCE_IP_PORT
                            type: string
                          provider:
                            description: |-
                              provider is amphora, ovn or another that the cloud has; octavia stands for
                              amphora. Omitted, the cloud chooses.
                            type: string
                          subnetID:
                            description: |-
                              subnetID is the id of the subnet that its address is on. Omitted, that is
                              the first Private subnet, or else the first.
                            type: string
                          useOctavia:
                            description: useOctavia is true, since there is nothing
                              else.
                            type: boolean
                        type: object
                      metadata:
                        description: metadata says how guests get theirs.
                        properties:
                          configDrive:
                            description: configDrive offers it on a small disk. Omitted,
                              the cloud chooses.
                            type: boolean
                        type: object
                      network:
                        description: network configures a network that Plumb creates.
                        properties:
                          availabilityZoneHints:
                            description: availabilityZoneHints are the zones in which
                              it may be scheduled.
                            items:
                              type: string
                            type: array
                        type: object
                      router:
                        description: router joins the subnets to the outside.
                        properties:
                          availabilityZoneHints:
                            description: availabilityZoneHints are the zones in which
                              the router may be scheduled.
                            items:
                              type: string
                            type: array
                          dnsServers:
                            description: dnsServers are the subnets' resolvers, with
                              commas between them.
                            type: string
                          externalNetwork:
                            description: |-
                              externalNetwork is the name of the network of the gateway and of the
                              servers' floating IPs.
                            type: string
                        type: object
                    type: object
                type: object
              cloudControllerManager:
                description: cloudControllerManager has the settings of Plumb's own.
                properties:
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: extraArgs are further flags, without their dashes.
                    type: object
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  image:
                    description: |-
                      image has plumb-controller as its entry point. Without one, no Node is
                      initialised.
                    type: string
                  leaderElection:
                    description: leaderElection tunes that Lease.
                    properties:
                      leaderElect:
                        description: 'leaderElect: false does without it.'
                        type: boolean
                      leaderElectLeaseDuration:
                        description: leaderElectLeaseDuration is how long others wait
                          before they take over.
                        type: string
                      leaderElectRenewDeadlineDuration:
                        description: leaderElectRenewDeadlineDuration is how long
                          the leader tries to renew it.
                        type: string
                      leaderElectRetryPeriod:
                        description: leaderElectRetryPeriod is the time between tries.
                        type: string
                    type: object
                  logLevel:
                    description: logLevel is the verbosity.
                    minimum: 0
                    type: integer
                type: object
              cloudLabels:
                additionalProperties:
                  type: string
                description: cloudLabels become the metadata of every server and etcd
                  volume.
                type: object
              cloudProvider:
                description: cloudProvider is openstack.
                enum:
                - openstack
                type: string
              clusterDNSDomain:
                description: clusterDNSDomain ends the names of Services. Omitted,
                  it is cluster.local.
                type: string
              etcdClusters:
                description: etcdClusters give the control plane its volumes.
                items:
                  description: EtcdCluster is one set of etcd volumes.
                  properties:
                    etcdMembers:
                      description: etcdMembers are an odd number.
                      items:
                        description: EtcdMember is a volume that outlives its control-plane
                          server.
                        properties:
                          instanceGroup:
                            description: instanceGroup names the control-plane group
                              whose server has the volume.
                            maxLength: 255
                            minLength: 1
                            type: string
                          name:
                            description: name distinguishes it from the other members.
                            maxLength: 255
                            minLength: 1
                            type: string
                          volumeSize:
                            description: volumeSize is in GiB, and can only grow.
                              Omitted, it is 20.
                            minimum: 1
                            type: integer
                          volumeType:
                            description: volumeType is the name or id of a Cinder
                              type. Omitted, the cloud chooses.
                            type: string
                        required:
                        - instanceGroup
                        - name
                        type: object
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    heartbeatInterval:
                      description: heartbeatInterval is how often the leader is heard
                        from.
                      type: string
                    leaderElectionTimeout:
                      description: leaderElectionTimeout is how long the others wait
                        for it.
                      type: string
                    name:
                      description: name distinguishes it from the others, as main
                        and events do.
                      maxLength: 255
                      minLength: 1
                      type: string
                    version:
                      description: version is etcd's, such as 3.6.5. Omitted, kubeadm
                        chooses.
                      type: string
                  required:
                  - etcdMembers
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              fileAssets:
                description: fileAssets are written to the servers before Kubernetes
                  is installed.
                items:
                  description: FileAsset is a file that servers are given.
                  properties:
                    content:
                      description: content is the file's.
                      type: string
                    isBase64:
                      description: isBase64 says that content is encoded.
                      type: boolean
                    mode:
                      description: mode is in octal, as text. Omitted, it is "0440".
                      type: string
                    name:
                      description: name is for people.
                      type: string
                    path:
                      description: path is absolute. Omitted, it is the name under
                        /srv/kubernetes/assets.
                      type: string
                    roles:
                      description: roles are those of the servers that get it. Omitted,
                        all do.
                      items:
                        description: Role is what a group's servers are for.
                        enum:
                        - ControlPlane
                        - Master
                        - Node
                        - Bastion
                        type: string
                      type: array
                  type: object
                type: array
              kubeAPIServer:
                description: kubeAPIServer has the API server's settings.
                properties:
                  disableAdmissionPlugins:
                    description: disableAdmissionPlugins are turned off.
                    items:
                      type: string
                    type: array
                  enableAdmissionPlugins:
                    description: enableAdmissionPlugins are turned on beside NodeRestriction
                      and the defaults.
                    items:
                      type: string
                    type: array
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: extraArgs are further flags, without their dashes.
                    type: object
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  logLevel:
                    description: logLevel is the verbosity.
                    minimum: 0
                    type: integer
                  oidcClientID:
                    description: oidcClientID is the audience of its tokens.
                    type: string
                  oidcGroupsClaim:
                    description: oidcGroupsClaim is the claim that names the user's
                      groups.
                    type: string
                  oidcIssuerURL:
                    description: oidcIssuerURL turns on logins by OpenID Connect.
                    type: string
                  oidcUsernameClaim:
                    description: oidcUsernameClaim is the claim that names the user.
                    type: string
                  serviceNodePortRange:
                    description: |-
                      serviceNodePortRange is what nodePortAccess opens. Omitted, it is
                      30000-32767.
                    type: string
                type: object
              kubeControllerManager:
                description: kubeControllerManager has the controller manager's settings.
                properties:
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: extraArgs are further flags, without their dashes.
                    type: object
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  leaderElection:
                    description: leaderElection tunes that Lease.
                    properties:
                      leaderElect:
                        description: 'leaderElect: false does without it.'
                        type: boolean
                      leaderElectLeaseDuration:
                        description: leaderElectLeaseDuration is how long others wait
                          before they take over.
                        type: string
                      leaderElectRenewDeadlineDuration:
                        description: leaderElectRenewDeadlineDuration is how long
                          the leader tries to renew it.
                        type: string
                      leaderElectRetryPeriod:
                        description: leaderElectRetryPeriod is the time between tries.
                        type: string
                    type: object
                  logLevel:
                    description: logLevel is the verbosity.
                    minimum: 0
                    type: integer
                  nodeMonitorGracePeriod:
                    description: nodeMonitorGracePeriod is how long a silent Node
                      still counts as ready.
                    type: string
                type: object
              kubeDNS:
                description: kubeDNS has CoreDNS's settings.
                properties:
                  enabled:
                    description: 'enabled: false leaves it out of a new cluster.'
                    type: boolean
                type: object
              kubeProxy:
                description: kubeProxy has kube-proxy's settings.
                properties:
                  enabled:
                    description: 'enabled: false leaves it out of a new cluster.'
                    type: boolean
                  proxyMode:
                    description: proxyMode is how it forwards. Omitted, it is iptables.
                    enum:
                    - iptables
                    - ipvs
                    - nftables
                    type: string
                type: object
              kubeScheduler:
                description: kubeScheduler has the scheduler's settings.
                properties:
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: extraArgs are further flags, without their dashes.
                    type: object
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  leaderElection:
                    description: leaderElection tunes that Lease.
                    properties:
                      leaderElect:
                        description: 'leaderElect: false does without it.'
                        type: boolean
                      leaderElectLeaseDuration:
                        description: leaderElectLeaseDuration is how long others wait
                          before they take over.
                        type: string
                      leaderElectRenewDeadlineDuration:
                        description: leaderElectRenewDeadlineDuration is how long
                          the leader tries to renew it.
                        type: string
                      leaderElectRetryPeriod:
                        description: leaderElectRetryPeriod is the time between tries.
                        type: string
                    type: object
                  logLevel:
                    description: logLevel is the verbosity.
                    minimum: 0
                    type: integer
                type: object
              kubelet:
                description: kubelet has the settings of every kubelet.
                properties:
                  anonymousAuth:
                    description: anonymousAuth lets callers without credentials in.
                      Omitted, it is false.
                    type: boolean
                  cpuManagerPolicy:
                    description: cpuManagerPolicy says whether pods get processors
                      of their own.
                    enum:
                    - none
                    - static
                    type: string
                  evictionHard:
                    description: evictionHard is written like memory.available<100Mi,nodefs.available<10%.
                    type: string
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: extraArgs are further flags, without their dashes.
                    type: object
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  kubeReserved:
                    additionalProperties:
                      type: string
                    description: kubeReserved is kept from pods for Kubernetes, by
                      resource.
                    type: object
                  logLevel:
                    description: logLevel is the verbosity.
                    minimum: 0
                    type: integer
                  maxPods:
                    description: maxPods is the most pods on a Node.
                    minimum: 1
                    type: integer
                  systemReserved:
                    additionalProperties:
                      type: string
                    description: systemReserved is kept from pods for the system,
                      by resource.
                    type: object
                type: object
              kubernetesApiAccess:
                description: |-
                  kubernetesApiAccess are the ranges from which the API may be reached.
                  Omitted, only the cluster's own network may.
                items:
                  description: CIDR is an IPv4 or IPv6 address with a prefix length.
                  format: cidr
                  maxLength: 49
                  type: string
                  x-kubernetes-validations:
                  - message: must be a CIDR
                    rule: isCIDR(self)
                type: array
              kubernetesVersion:
                description: kubernetesVersion is a release, 1.31 or later. Omitted,
                  it is 1.34.3.
                type: string
              masterKubelet:
                description: masterKubelet is laid over kubelet on the control plane.
                properties:
                  anonymousAuth:
                    description: anonymousAuth lets callers without credentials in.
                      Omitted, it is false.
                    type: boolean
                  cpuManagerPolicy:
                    description: cpuManagerPolicy says whether pods get processors
                      of their own.
                    enum:
                    - none
                    - static
                    type: string
                  evictionHard:
                    description: evictionHard is written like memory.available<100Mi,nodefs.available<10%.
                    type: string
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: extraArgs are further flags, without their dashes.
                    type: object
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  kubeReserved:
                    additionalProperties:
                      type: string
                    description: kubeReserved is kept from pods for Kubernetes, by
                      resource.
                    type: object
                  logLevel:
                    description: logLevel is the verbosity.
                    minimum: 0
                    type: integer
                  maxPods:
                    description: maxPods is the most pods on a Node.
                    minimum: 1
                    type: integer
                  systemReserved:
                    additionalProperties:
                      type: string
                    description: systemReserved is kept from pods for the system,
                      by resource.
                    type: object
                type: object
              masterPublicName:
                description: |-
                  masterPublicName names the API's load balancer. Omitted, it is the
                  cluster's name after "api.".
                type: string
              networkCIDR:
                description: networkCIDR is the range that holds the subnets.
                format: cidr
                maxLength: 49
                type: string
                x-kubernetes-validations:
                - message: must be a CIDR
                  rule: isCIDR(self)
              networkID:
                description: networkID is the id of a network to use. Omitted, one
                  is created.
                type: string
              networking:
                description: |-
                  networking names the pod network, which is installed and let through.
                  Omitted, it is kubenet.
                maxProperties: 1
                properties:
                  calico:
                    description: Marker is a block that means something by being there.
                    type: object
                  cilium:
                    description: Cilium has the settings of Cilium that need a port.
                    properties:
                      hubble:
                        description: hubble is Cilium's observer.
                        properties:
                          enabled:
                            description: enabled opens its port.
                            type: boolean
                        type: object
                    type: object
                  cni:
                    description: cni is for a network that you install, and open ports
                      for, yourself.
                    type: object
                  flannel:
                    description: Flannel has the settings of Flannel that need a port.
                    properties:
                      backend:
                        description: backend is vxlan or udp. Omitted, it is vxlan.
                        enum:
                        - vxlan
                        - udp
                        type: string
                    type: object
                  kindnet:
                    description: Marker is a block that means something by being there.
                    type: object
                  kubenet:
                    description: Marker is a block that means something by being there.
                    type: object
                  kuberouter:
                    description: Marker is a block that means something by being there.
                    type: object
                type: object
              nodePortAccess:
                description: nodePortAccess are the ranges from which NodePorts may
                  be reached.
                items:
                  description: CIDR is an IPv4 or IPv6 address with a prefix length.
                  format: cidr
                  maxLength: 49
                  type: string
                  x-kubernetes-validations:
                  - message: must be a CIDR
                    rule: isCIDR(self)
                type: array
              podCIDR:
                description: podCIDR is the range of the pods. Omitted, it is 100.96.0.0/11.
                format: cidr
                maxLength: 49
                type: string
                x-kubernetes-validations:
                - message: must be a CIDR
                  rule: isCIDR(self)
              rollingUpdate:
                description: rollingUpdate is for the groups that do not say otherwise.
                properties:
                  drainAndTerminate:
                    description: 'drainAndTerminate: false has a rolling update pass
                      the group over.'
                    type: boolean
                  maxSurge:
                    description: |-
                      maxSurge is how many new nodes join before old ones are removed: a
                      number, or a percentage. Omitted, it is 1.
                    pattern: ^[0-9]{1,4}%?$
                    x-kubernetes-int-or-string: true
                  maxUnavailable:
                    description: |-
                      maxUnavailable is how many are removed before their replacements are
                      created. Omitted, it is 0, or 1 if maxSurge is 0.
                    pattern: ^[0-9]{1,4}%?$
                    x-kubernetes-int-or-string: true
                type: object
              serviceClusterIPRange:
                description: |-
                  serviceClusterIPRange is the range of the Services. Omitted, it is
                  100.64.0.0/13.
                format: cidr
                maxLength: 49
                type: string
                x-kubernetes-validations:
                - message: must be a CIDR
                  rule: isCIDR(self)
              sshAccess:
                description: |-
                  sshAccess are the ranges from which the bastion may be reached, or with no
                  bastion, every server.
                items:
                  description: CIDR is an IPv4 or IPv6 address with a prefix length.
                  format: cidr
                  maxLength: 49
                  type: string
                  x-kubernetes-validations:
                  - message: must be a CIDR
                    rule: isCIDR(self)
                type: array
              sshKeyName:
                description: |-
                  sshKeyName names a key pair that the cloud has, to use in place of the
                  SSHCredential.
                type: string
              subnets:
                description: subnets are what instance groups are placed on.
                items:
                  description: Subnet is a subnet to create or to use.
                  properties:
                    cidr:
                      description: |-
                        cidr is its range. Omitted, a free part of networkCIDR is written here
                        when the cluster is stored.
                      format: cidr
                      maxLength: 49
                      type: string
                      x-kubernetes-validations:
                      - message: must be a CIDR
                        rule: isCIDR(self)
                    id:
                      description: id is that of a subnet to use, on the network that
                        networkID names.
                      type: string
                    name:
                      description: name is what instance groups call it.
                      maxLength: 255
                      minLength: 1
                      type: string
                    type:
                      description: type is Public, Private or Utility.
                      enum:
                      - Public
                      - Private
                      - Utility
                      type: string
                    zone:
                      description: zone is where its servers run. Omitted, it is the
                        name, less "utility-".
                      type: string
                  required:
                  - name
                  - type
                  type: object
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              topology:
                description: topology is read only to warn that no DNS record is created.
                properties:
                  dns:
                    description: dns says where the API's name is published.
                    properties:
                      type:
                        description: type is None. Public and Private produce a warning.
                        enum:
                        - None
                        - Public
                        - Private
                        type: string
                    type: object
                type: object
            required:
            - subnets
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
