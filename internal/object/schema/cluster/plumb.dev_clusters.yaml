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
                      checksums pins the SHA-256 of kubeadm, kubelet, kubectl, containerd,
                      plumb-controller, calico, flannel and cilium-cli. Without one, a download is
                      checked against the checksum that is published beside it, if there is one.
                    type: object
                  containerProxy:
                    description: |-
                      containerProxy has the same images under their paths in registry.k8s.io, as
                      a pull-through cache does. There, CoreDNS is coredns/coredns.
                    type: string
                  containerRegistry:
                    description: |-
                      containerRegistry has the images of Kubernetes, etcd and CoreDNS, all
                      directly under it.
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
              certificateValidity:
                description: |-
                  certificateValidity is how long the certificates of the control plane and
                  of the kubelets last, at least 5m. They are renewed by themselves. Omitted,
                  it is 8760h, which is a year.
                format: duration
                type: string
              cloudConfig:
                description: cloudConfig has the settings that only OpenStack has.
                properties:
                  manageStorageClasses:
                    description: 'manageStorageClasses: false creates no StorageClass.
                      Omitted, it is true.'
                    type: boolean
                  openstack:
                    description: openstack has OpenStack's.
                    properties:
                      blockStorage:
                        description: blockStorage has the settings of the Cinder CSI
                          driver.
                        properties:
                          createStorageClass:
                            description: 'createStorageClass: false creates no StorageClass.
                              Omitted, it is true.'
                            type: boolean
                          csiPluginImage:
                            description: csiPluginImage is used in place of upstream's
                              image of the driver.
                            type: string
                          csiTopologySupport:
                            description: |-
                              csiTopologySupport: true creates each volume in the zone of its first pod's
                              Node, and keeps its pods there. Cinder must have zones of the same names as
                              Nova's. Omitted, Cinder chooses the zone.
                            type: boolean
                          enabled:
                            description: |-
                              enabled installs the driver. It is filled in as true when a cluster is
                              created.
                            type: boolean
                          ignore-volume-az:
                            description: |-
                              ignore-volume-az lets a pod use a volume that is in another zone than its
                              Node.
                            type: boolean
                          ignore-volume-microversion:
                            description: ignore-volume-microversion is for a Cinder
                              that is older than API 3.34.
                            type: boolean
                          override-volume-az:
                            description: override-volume-az is Cinder's zone for the
                              volumes of the StorageClass.
                            type: string
                        type: object
                      cloudConf:
                        additionalProperties:
                          type: string
                        description: |-
                          cloudConf has further keys for the cloud controller manager's cloud.conf,
                          which override the other fields. Each is named like LoadBalancer.internal-lb
                          or LoadBalancerClass.NAME.subnet-id.
                        type: object
                      loadbalancer:
                        description: |-
                          loadbalancer asks for the API's load balancer, as api.loadBalancer does.
                          Services' load balancers share its provider, method and floating network.
                        properties:
                          enableIngressHostname:
                            description: |-
                              enableIngressHostname publishes a host name in place of the address of a
                              Service that uses the PROXY protocol.
                            type: boolean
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
                          ingressHostnameSuffix:
                            description: ingressHostnameSuffix ends that name. Omitted,
                              it is nip.io.
                            type: string
                          manageSecurityGroups:
                            description: |-
                              manageSecurityGroups: false leaves it to you to open the node ports of
                              Services. Omitted, it is true.
                            type: boolean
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
                      monitor:
                        description: monitor tunes the health monitors of Services'
                          load balancers.
                        properties:
                          delay:
                            description: delay is the time between checks. Omitted,
                              it is 5s.
                            format: duration
                            type: string
                          maxRetries:
                            description: maxRetries is how many good checks bring
                              a Node back. Omitted, it is 1.
                            maximum: 10
                            minimum: 1
                            type: integer
                          timeout:
                            description: timeout is the limit for one check. Omitted,
                              it is 3s.
                            format: duration
                            type: string
                        type: object
                      network:
                        description: network configures a network that Plumb creates,
                          and Nodes' addresses.
                        properties:
                          addressSortOrder:
                            description: |-
                              addressSortOrder lists ranges, with commas between them. Addresses in an
                              earlier one come first.
                            type: string
                          availabilityZoneHints:
                            description: availabilityZoneHints are the zones in which
                              it may be scheduled.
                            items:
                              type: string
                            type: array
                          internalNetworkNames:
                            description: internalNetworkNames are the only networks
                              whose addresses are InternalIP.
                            items:
                              type: string
                            type: array
                          ipv6SupportDisabled:
                            description: ipv6SupportDisabled leaves IPv6 addresses
                              out of Nodes.
                            type: boolean
                          publicNetworkNames:
                            description: publicNetworkNames are the networks whose
                              addresses are ExternalIP.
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
                      services:
                        description: services has settings that are only for Services'
                          load balancers.
                        properties:
                          provider:
                            description: |-
                              provider is amphora, ovn or another that the cloud has. Omitted, it is that
                              of loadbalancer, or else the cloud's default.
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
                    description: |-
                      extraArgs are further flags, without their dashes. They override the other
                      fields.
                    type: object
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  image:
                    description: |-
                      image has plumb-controller as its entry point. Omitted, the manager runs
                      the program that Plumb delivers to the control plane.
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
                        format: duration
                        type: string
                      leaderElectRenewDeadlineDuration:
                        description: leaderElectRenewDeadlineDuration is how long
                          the leader tries to renew it.
                        format: duration
                        type: string
                      leaderElectRetryPeriod:
                        description: leaderElectRetryPeriod is the time between tries.
                        format: duration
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
              containerd:
                description: containerd has the container runtime's settings.
                properties:
                  logLevel:
                    description: logLevel is the verbosity.
                    enum:
                    - trace
                    - debug
                    - info
                    - warn
                    - error
                    - fatal
                    - panic
                    type: string
                  registryMirrors:
                    additionalProperties:
                      items:
                        type: string
                      type: array
                    description: |-
                      registryMirrors lists, for a registry's host or for "*", the URLs that are
                      tried first.
                    type: object
                  selinuxEnabled:
                    description: selinuxEnabled gives containers SELinux labels.
                    type: boolean
                  skipInstall:
                    description: |-
                      skipInstall: true uses the containerd that the image has. Plumb still
                      writes its configuration.
                    type: boolean
                  version:
                    description: |-
                      version is a release, such as 2.3.9. It is filled in when a cluster is
                      created.
                    pattern: ^v?[0-9]+\.[0-9]+\.[0-9]+$
                    type: string
                type: object
              egressProxy:
                description: egressProxy is an HTTP proxy for what is outside the
                  cluster.
                properties:
                  excludes:
                    description: |-
                      excludes are further hosts, domains and ranges that are reached directly,
                      with commas between them. The cluster's own always are.
                    type: string
                  httpProxy:
                    description: httpProxy serves both HTTP and HTTPS.
                    properties:
                      host:
                        description: host is a name or an address.
                        type: string
                      port:
                        description: port is its TCP port. Omitted, it is 80.
                        maximum: 65535
                        minimum: 1
                        type: integer
                    required:
                    - host
                    type: object
                required:
                - httpProxy
                type: object
              encryptionConfig:
                description: |-
                  encryptionConfig: true encrypts Secrets in etcd. It is filled in as true
                  when a cluster is created.
                type: boolean
              etcdClusters:
                description: etcdClusters give the control plane its volumes.
                items:
                  description: EtcdCluster is one set of etcd volumes.
                  properties:
                    backups:
                      description: backups says where and how often snapshots of etcd
                        are stored.
                      properties:
                        backupStore:
                          description: |-
                            backupStore is swift://CONTAINER[/PREFIX] or s3://BUCKET[/PREFIX]. Omitted,
                            each backup is a hidden, private image in Glance.
                          type: string
                        enabled:
                          description: |-
                            enabled: false takes none, except with plumb backup cluster. Omitted, it is
                            true.
                          type: boolean
                        interval:
                          description: interval is the time between backups, at least
                            1m. Omitted, it is 5m.
                          format: duration
                          type: string
                        retentionDays:
                          description: retentionDays is for how many days a daily
                            backup is kept. Omitted, it is 30.
                          maximum: 3650
                          minimum: 1
                          type: integer
                      type: object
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
                      format: duration
                      type: string
                    leaderElectionTimeout:
                      description: leaderElectionTimeout is how long the others wait
                        for it.
                      format: duration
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
                  admissionControl:
                    items:
                      type: string
                    type: array
                  admissionControlConfigFile:
                    type: string
                  anonymousAuth:
                    description: |-
                      anonymousAuth: true lets callers without credentials reach whatever RBAC
                      allows them. Otherwise they reach only /livez, /readyz and /healthz.
                    type: boolean
                  apiAudiences:
                    items:
                      type: string
                    type: array
                  appendAdmissionPlugins:
                    items:
                      type: string
                    type: array
                  auditLogFormat:
                    enum:
                    - json
                    - legacy
                    type: string
                  auditLogMaxAge:
                    format: int32
                    type: integer
                  auditLogMaxBackups:
                    format: int32
                    type: integer
                  auditLogMaxSize:
                    format: int32
                    type: integer
                  auditLogPath:
                    type: string
                  auditPolicyFile:
                    type: string
                  auditWebhookBatchBufferSize:
                    format: int32
                    type: integer
                  auditWebhookBatchMaxSize:
                    format: int32
                    type: integer
                  auditWebhookBatchMaxWait:
                    format: duration
                    type: string
                  auditWebhookBatchThrottleBurst:
                    format: int32
                    type: integer
                  auditWebhookBatchThrottleEnable:
                    type: boolean
                  auditWebhookBatchThrottleQps:
                    anyOf:
                    - type: integer
                    - type: string
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  auditWebhookConfigFile:
                    type: string
                  auditWebhookInitialBackoff:
                    format: duration
                    type: string
                  auditWebhookMode:
                    enum:
                    - batch
                    - blocking
                    - blocking-strict
                    type: string
                  authenticationConfigFile:
                    type: string
                  authenticationTokenWebhookCacheTtl:
                    format: duration
                    type: string
                  authenticationTokenWebhookConfigFile:
                    type: string
                  authorizationMode:
                    description: authorizationMode must include Node and RBAC.
                    type: string
                  authorizationWebhookCacheAuthorizedTtl:
                    format: duration
                    type: string
                  authorizationWebhookCacheUnauthorizedTtl:
                    format: duration
                    type: string
                  authorizationWebhookConfigFile:
                    type: string
                  compactionInterval:
                    format: duration
                    type: string
                  corsAllowedOrigins:
                    items:
                      type: string
                    type: array
                  defaultNotReadyTolerationSeconds:
                    format: int64
                    type: integer
                  defaultUnreachableTolerationSeconds:
                    format: int64
                    type: integer
                  deleteCollectionWorkers:
                    format: int32
                    type: integer
                  disableAdmissionPlugins:
                    items:
                      type: string
                    type: array
                  enableAdmissionPlugins:
                    description: enableAdmissionPlugins are turned on beside NodeRestriction
                      and the defaults.
                    items:
                      type: string
                    type: array
                  enableAggregatorRouting:
                    type: boolean
                  enableBootstrapTokenAuth:
                    type: boolean
                  enableContentionProfiling:
                    type: boolean
                  enableProfiling:
                    type: boolean
                  encryptionProviderConfig:
                    description: encryptionProviderConfig takes the place of what
                      encryptionConfig sets up.
                    type: string
                  eventTTL:
                    format: duration
                    type: string
                  experimentalEncryptionProviderConfig:
                    type: string
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: |-
                      extraArgs are further flags, without their dashes. They override the other
                      fields.
                    type: object
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  goawayChance:
                    type: string
                  http2MaxStreamsPerConnection:
                    format: int32
                    type: integer
                  kubeletPreferredAddressTypes:
                    items:
                      type: string
                    type: array
                  logFormat:
                    enum:
                    - text
                    - json
                    type: string
                  logLevel:
                    description: logLevel is the verbosity.
                    minimum: 0
                    type: integer
                  maxMutatingRequestsInflight:
                    format: int32
                    type: integer
                  maxRequestsInflight:
                    format: int32
                    type: integer
                  minRequestTimeout:
                    format: int32
                    type: integer
                  oidcCAFile:
                    type: string
                  oidcClientID:
                    type: string
                  oidcGroupsClaim:
                    type: string
                  oidcGroupsPrefix:
                    type: string
                  oidcIssuerURL:
                    description: oidcIssuerURL turns on logins by OpenID Connect.
                    type: string
                  oidcRequiredClaim:
                    items:
                      type: string
                    type: array
                  oidcUsernameClaim:
                    type: string
                  oidcUsernamePrefix:
                    type: string
                  requestTimeout:
                    format: duration
                    type: string
                  requestheaderAllowedNames:
                    items:
                      type: string
                    type: array
                  requestheaderExtraHeaderPrefixes:
                    items:
                      type: string
                    type: array
                  requestheaderGroupHeaders:
                    items:
                      type: string
                    type: array
                  requestheaderUsernameHeaders:
                    items:
                      type: string
                    type: array
                  runtimeConfig:
                    additionalProperties:
                      type: string
                    type: object
                  serviceAccountIssuer:
                    type: string
                  serviceAccountJWKSURI:
                    type: string
                  serviceNodePortRange:
                    description: |-
                      serviceNodePortRange is what nodePortAccess opens. Omitted, it is
                      30000-32767.
                    type: string
                  storageInitializationTimeout:
                    format: duration
                    type: string
                  strictTransportSecurityDirectives:
                    items:
                      type: string
                    type: array
                  tlsCipherSuites:
                    items:
                      type: string
                    type: array
                  tlsMinVersion:
                    enum:
                    - VersionTLS10
                    - VersionTLS11
                    - VersionTLS12
                    - VersionTLS13
                    type: string
                  tokenAuthFile:
                    type: string
                  watchCache:
                    type: boolean
                  watchCacheSizes:
                    items:
                      type: string
                    type: array
                type: object
              kubeControllerManager:
                description: kubeControllerManager has the controller manager's settings.
                properties:
                  ClusterSigningDuration:
                    format: duration
                    type: string
                  allocateNodeCIDRs:
                    type: boolean
                  attachDetachReconcileSyncPeriod:
                    format: duration
                    type: string
                  authorizationAlwaysAllowPaths:
                    items:
                      type: string
                    type: array
                  clusterName:
                    type: string
                  concurrentDeploymentSyncs:
                    format: int32
                    type: integer
                  concurrentEndpointSyncs:
                    format: int32
                    type: integer
                  concurrentHorizontalPodAustoscalerSyncs:
                    format: int32
                    type: integer
                  concurrentJobSyncs:
                    format: int32
                    type: integer
                  concurrentNamespaceSyncs:
                    format: int32
                    type: integer
                  concurrentRcSyncs:
                    format: int32
                    type: integer
                  concurrentReplicasetSyncs:
                    format: int32
                    type: integer
                  concurrentResourceQuotaSyncs:
                    format: int32
                    type: integer
                  concurrentServiceaccountTokenSyncs:
                    format: int32
                    type: integer
                  controllers:
                    items:
                      type: string
                    type: array
                  disableAttachDetachReconcileSync:
                    type: boolean
                  enableContentionProfiling:
                    type: boolean
                  enableProfiling:
                    type: boolean
                  endpointSliceUpdatesBatchPeriod:
                    format: duration
                    type: string
                  endpointUpdatesBatchPeriod:
                    format: duration
                    type: string
                  experimentalClusterSigningDuration:
                    format: duration
                    type: string
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: |-
                      extraArgs are further flags, without their dashes. They override the other
                      fields.
                    type: object
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  horizontalPodAutoscalerCpuInitializationPeriod:
                    format: duration
                    type: string
                  horizontalPodAutoscalerDownscaleStabilization:
                    format: duration
                    type: string
                  horizontalPodAutoscalerInitialReadinessDelay:
                    format: duration
                    type: string
                  horizontalPodAutoscalerSyncPeriod:
                    format: duration
                    type: string
                  horizontalPodAutoscalerTolerance:
                    anyOf:
                    - type: integer
                    - type: string
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  kubeAPIBurst:
                    format: int32
                    type: integer
                  kubeAPIQPS:
                    anyOf:
                    - type: integer
                    - type: string
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  leaderElection:
                    description: leaderElection tunes that Lease.
                    properties:
                      leaderElect:
                        description: 'leaderElect: false does without it.'
                        type: boolean
                      leaderElectLeaseDuration:
                        description: leaderElectLeaseDuration is how long others wait
                          before they take over.
                        format: duration
                        type: string
                      leaderElectRenewDeadlineDuration:
                        description: leaderElectRenewDeadlineDuration is how long
                          the leader tries to renew it.
                        format: duration
                        type: string
                      leaderElectRetryPeriod:
                        description: leaderElectRetryPeriod is the time between tries.
                        format: duration
                        type: string
                    type: object
                  logFormat:
                    enum:
                    - text
                    - json
                    type: string
                  logLevel:
                    description: logLevel is the verbosity.
                    minimum: 0
                    type: integer
                  minResyncPeriod:
                    format: duration
                    type: string
                  nodeCIDRMaskSize:
                    format: int32
                    type: integer
                  nodeMonitorGracePeriod:
                    description: nodeMonitorGracePeriod is how long a silent Node
                      still counts as ready.
                    format: duration
                    type: string
                  nodeMonitorPeriod:
                    format: duration
                    type: string
                  terminatedPodGCThreshold:
                    format: int32
                    type: integer
                  tlsCertFile:
                    type: string
                  tlsCipherSuites:
                    items:
                      type: string
                    type: array
                  tlsMinVersion:
                    enum:
                    - VersionTLS10
                    - VersionTLS11
                    - VersionTLS12
                    - VersionTLS13
                    type: string
                  tlsPrivateKeyFile:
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
                  bindAddress:
                    type: string
                  clusterCIDR:
                    type: string
                  conntrackMaxPerCore:
                    format: int32
                    type: integer
                  conntrackMin:
                    format: int32
                    type: integer
                  enabled:
                    description: 'enabled: false leaves it out. That takes the network
                      cilium or cni.'
                    type: boolean
                  featureGates:
                    additionalProperties:
                      type: string
                    type: object
                  ipvsExcludeCidrs:
                    items:
                      type: string
                    type: array
                  ipvsMinSyncPeriod:
                    format: duration
                    type: string
                  ipvsScheduler:
                    type: string
                  ipvsSyncPeriod:
                    format: duration
                    type: string
                  logLevel:
                    format: int32
                    type: integer
                  metricsBindAddress:
                    type: string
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
                  authorizationAlwaysAllowPaths:
                    items:
                      type: string
                    type: array
                  burst:
                    format: int32
                    type: integer
                  enableContentionProfiling:
                    type: boolean
                  enableProfiling:
                    type: boolean
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: |-
                      extraArgs are further flags, without their dashes. They override the other
                      fields.
                    type: object
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  kubeAPIBurst:
                    format: int32
                    type: integer
                  kubeAPIQPS:
                    anyOf:
                    - type: integer
                    - type: string
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  leaderElection:
                    description: leaderElection tunes that Lease.
                    properties:
                      leaderElect:
                        description: 'leaderElect: false does without it.'
                        type: boolean
                      leaderElectLeaseDuration:
                        description: leaderElectLeaseDuration is how long others wait
                          before they take over.
                        format: duration
                        type: string
                      leaderElectRenewDeadlineDuration:
                        description: leaderElectRenewDeadlineDuration is how long
                          the leader tries to renew it.
                        format: duration
                        type: string
                      leaderElectRetryPeriod:
                        description: leaderElectRetryPeriod is the time between tries.
                        format: duration
                        type: string
                    type: object
                  logFormat:
                    enum:
                    - text
                    - json
                    type: string
                  logLevel:
                    description: logLevel is the verbosity.
                    minimum: 0
                    type: integer
                  qps:
                    anyOf:
                    - type: integer
                    - type: string
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  tlsCertFile:
                    type: string
                  tlsPrivateKeyFile:
                    type: string
                type: object
              kubelet:
                description: kubelet has the settings of every kubelet.
                properties:
                  allowedUnsafeSysctls:
                    items:
                      type: string
                    type: array
                  anonymousAuth:
                    description: anonymousAuth lets callers without credentials in.
                      Omitted, it is false.
                    type: boolean
                  authenticationTokenWebhook:
                    type: boolean
                  authenticationTokenWebhookCacheTtl:
                    format: duration
                    type: string
                  authorizationMode:
                    enum:
                    - Webhook
                    - AlwaysAllow
                    type: string
                  cgroupRoot:
                    type: string
                  clusterDNS:
                    type: string
                  clusterDomain:
                    type: string
                  containerLogMaxFiles:
                    format: int32
                    type: integer
                  containerLogMaxSize:
                    type: string
                  cpuCFSQuota:
                    type: boolean
                  cpuCFSQuotaPeriod:
                    format: duration
                    type: string
                  cpuManagerPolicy:
                    description: cpuManagerPolicy says whether pods get processors
                      of their own.
                    enum:
                    - none
                    - static
                    type: string
                  crashLoopBackOffMaxContainerRestartPeriod:
                    format: duration
                    type: string
                  enableDebuggingHandlers:
                    type: boolean
                  enforceNodeAllocatable:
                    type: string
                  eventBurst:
                    format: int32
                    type: integer
                  eventQPS:
                    format: int32
                    type: integer
                  eventRecordQPS:
                    format: int32
                    type: integer
                  evictionHard:
                    description: evictionHard is written like memory.available<100Mi,nodefs.available<10%.
                    type: string
                  evictionMaxPodGracePeriod:
                    format: int32
                    type: integer
                  evictionMinimumReclaim:
                    type: string
                  evictionPressureTransitionPeriod:
                    format: duration
                    type: string
                  evictionSoft:
                    type: string
                  evictionSoftGracePeriod:
                    type: string
                  experimentalAllocatableIgnoreEviction:
                    type: boolean
                  experimentalAllowedUnsafeSysctls:
                    items:
                      type: string
                    type: array
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: |-
                      extraArgs are further flags, without their dashes. They override the other
                      fields.
                    type: object
                  failSwapOn:
                    type: boolean
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  hairpinMode:
                    enum:
                    - promiscuous-bridge
                    - hairpin-veth
                    - none
                    type: string
                  housekeepingInterval:
                    format: duration
                    type: string
                  imageGCHighThresholdPercent:
                    format: int32
                    type: integer
                  imageGCLowThresholdPercent:
                    format: int32
                    type: integer
                  imageMaximumGCAge:
                    format: duration
                    type: string
                  imageMinimumGCAge:
                    format: duration
                    type: string
                  kernelMemcgNotification:
                    type: boolean
                  kubeAPIQPS:
                    format: int32
                    type: integer
                  kubeReserved:
                    additionalProperties:
                      type: string
                    description: kubeReserved is kept from pods for Kubernetes, by
                      resource.
                    type: object
                  kubeReservedCgroup:
                    type: string
                  kubeletCgroups:
                    type: string
                  logFormat:
                    enum:
                    - text
                    - json
                    type: string
                  logLevel:
                    description: logLevel is the verbosity.
                    minimum: 0
                    type: integer
                  maxParallelImagePulls:
                    format: int32
                    type: integer
                  maxPods:
                    description: maxPods is the most pods on a Node.
                    format: int32
                    minimum: 1
                    type: integer
                  memorySwapBehavior:
                    enum:
                    - NoSwap
                    - LimitedSwap
                    type: string
                  nodeLabels:
                    additionalProperties:
                      type: string
                    description: nodeLabels are given to each Node, under those of
                      its group.
                    type: object
                  nodeLeaseDurationSeconds:
                    format: int32
                    type: integer
                  nodeStatusReportFrequency:
                    format: duration
                    type: string
                  nodeStatusUpdateFrequency:
                    format: duration
                    type: string
                  podCIDR:
                    type: string
                  podPidsLimit:
                    format: int64
                    type: integer
                  protectKernelDefaults:
                    description: |-
                      protectKernelDefaults: true also sets the kernel parameters that the
                      kubelet then insists on.
                    type: boolean
                  readOnlyPort:
                    format: int32
                    type: integer
                  registryBurst:
                    format: int32
                    type: integer
                  registryPullQPS:
                    format: int32
                    type: integer
                  resolvConf:
                    type: string
                  rootDir:
                    type: string
                  rotateCertificates:
                    type: boolean
                  runtimeCgroups:
                    type: string
                  runtimeRequestTimeout:
                    format: duration
                    type: string
                  seccompDefault:
                    type: boolean
                  serializeImagePulls:
                    type: boolean
                  shutdownGracePeriod:
                    format: duration
                    type: string
                  shutdownGracePeriodCriticalPods:
                    format: duration
                    type: string
                  streamingConnectionIdleTimeout:
                    format: duration
                    type: string
                  systemCgroups:
                    type: string
                  systemReserved:
                    additionalProperties:
                      type: string
                    description: systemReserved is kept from pods for the system,
                      by resource.
                    type: object
                  systemReservedCgroup:
                    type: string
                  taints:
                    description: taints are given to each Node, beside those of its
                      group.
                    items:
                      type: string
                    type: array
                  tlsCertFile:
                    type: string
                  tlsCipherSuites:
                    items:
                      type: string
                    type: array
                  tlsMinVersion:
                    enum:
                    - VersionTLS10
                    - VersionTLS11
                    - VersionTLS12
                    - VersionTLS13
                    type: string
                  tlsPrivateKeyFile:
                    type: string
                  topologyManagerPolicy:
                    enum:
                    - none
                    - best-effort
                    - restricted
                    - single-numa-node
                    type: string
                  volumePluginDirectory:
                    type: string
                  volumeStatsAggPeriod:
                    format: duration
                    type: string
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
                description: |-
                  kubernetesVersion is a release, 1.31 or later. It is filled in when a
                  cluster is created. A stored cluster without one has 1.34.3.
                type: string
              masterKubelet:
                description: masterKubelet is laid over kubelet on the control plane.
                properties:
                  allowedUnsafeSysctls:
                    items:
                      type: string
                    type: array
                  anonymousAuth:
                    description: anonymousAuth lets callers without credentials in.
                      Omitted, it is false.
                    type: boolean
                  authenticationTokenWebhook:
                    type: boolean
                  authenticationTokenWebhookCacheTtl:
                    format: duration
                    type: string
                  authorizationMode:
                    enum:
                    - Webhook
                    - AlwaysAllow
                    type: string
                  cgroupRoot:
                    type: string
                  clusterDNS:
                    type: string
                  clusterDomain:
                    type: string
                  containerLogMaxFiles:
                    format: int32
                    type: integer
                  containerLogMaxSize:
                    type: string
                  cpuCFSQuota:
                    type: boolean
                  cpuCFSQuotaPeriod:
                    format: duration
                    type: string
                  cpuManagerPolicy:
                    description: cpuManagerPolicy says whether pods get processors
                      of their own.
                    enum:
                    - none
                    - static
                    type: string
                  crashLoopBackOffMaxContainerRestartPeriod:
                    format: duration
                    type: string
                  enableDebuggingHandlers:
                    type: boolean
                  enforceNodeAllocatable:
                    type: string
                  eventBurst:
                    format: int32
                    type: integer
                  eventQPS:
                    format: int32
                    type: integer
                  eventRecordQPS:
                    format: int32
                    type: integer
                  evictionHard:
                    description: evictionHard is written like memory.available<100Mi,nodefs.available<10%.
                    type: string
                  evictionMaxPodGracePeriod:
                    format: int32
                    type: integer
                  evictionMinimumReclaim:
                    type: string
                  evictionPressureTransitionPeriod:
                    format: duration
                    type: string
                  evictionSoft:
                    type: string
                  evictionSoftGracePeriod:
                    type: string
                  experimentalAllocatableIgnoreEviction:
                    type: boolean
                  experimentalAllowedUnsafeSysctls:
                    items:
                      type: string
                    type: array
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: |-
                      extraArgs are further flags, without their dashes. They override the other
                      fields.
                    type: object
                  failSwapOn:
                    type: boolean
                  featureGates:
                    additionalProperties:
                      type: string
                    description: featureGates holds "true" or "false" for each gate.
                    type: object
                  hairpinMode:
                    enum:
                    - promiscuous-bridge
                    - hairpin-veth
                    - none
                    type: string
                  housekeepingInterval:
                    format: duration
                    type: string
                  imageGCHighThresholdPercent:
                    format: int32
                    type: integer
                  imageGCLowThresholdPercent:
                    format: int32
                    type: integer
                  imageMaximumGCAge:
                    format: duration
                    type: string
                  imageMinimumGCAge:
                    format: duration
                    type: string
                  kernelMemcgNotification:
                    type: boolean
                  kubeAPIQPS:
                    format: int32
                    type: integer
                  kubeReserved:
                    additionalProperties:
                      type: string
                    description: kubeReserved is kept from pods for Kubernetes, by
                      resource.
                    type: object
                  kubeReservedCgroup:
                    type: string
                  kubeletCgroups:
                    type: string
                  logFormat:
                    enum:
                    - text
                    - json
                    type: string
                  logLevel:
                    description: logLevel is the verbosity.
                    minimum: 0
                    type: integer
                  maxParallelImagePulls:
                    format: int32
                    type: integer
                  maxPods:
                    description: maxPods is the most pods on a Node.
                    format: int32
                    minimum: 1
                    type: integer
                  memorySwapBehavior:
                    enum:
                    - NoSwap
                    - LimitedSwap
                    type: string
                  nodeLabels:
                    additionalProperties:
                      type: string
                    description: nodeLabels are given to each Node, under those of
                      its group.
                    type: object
                  nodeLeaseDurationSeconds:
                    format: int32
                    type: integer
                  nodeStatusReportFrequency:
                    format: duration
                    type: string
                  nodeStatusUpdateFrequency:
                    format: duration
                    type: string
                  podCIDR:
                    type: string
                  podPidsLimit:
                    format: int64
                    type: integer
                  protectKernelDefaults:
                    description: |-
                      protectKernelDefaults: true also sets the kernel parameters that the
                      kubelet then insists on.
                    type: boolean
                  readOnlyPort:
                    format: int32
                    type: integer
                  registryBurst:
                    format: int32
                    type: integer
                  registryPullQPS:
                    format: int32
                    type: integer
                  resolvConf:
                    type: string
                  rootDir:
                    type: string
                  rotateCertificates:
                    type: boolean
                  runtimeCgroups:
                    type: string
                  runtimeRequestTimeout:
                    format: duration
                    type: string
                  seccompDefault:
                    type: boolean
                  serializeImagePulls:
                    type: boolean
                  shutdownGracePeriod:
                    format: duration
                    type: string
                  shutdownGracePeriodCriticalPods:
                    format: duration
                    type: string
                  streamingConnectionIdleTimeout:
                    format: duration
                    type: string
                  systemCgroups:
                    type: string
                  systemReserved:
                    additionalProperties:
                      type: string
                    description: systemReserved is kept from pods for the system,
                      by resource.
                    type: object
                  systemReservedCgroup:
                    type: string
                  taints:
                    description: taints are given to each Node, beside those of its
                      group.
                    items:
                      type: string
                    type: array
                  tlsCertFile:
                    type: string
                  tlsCipherSuites:
                    items:
                      type: string
                    type: array
                  tlsMinVersion:
                    enum:
                    - VersionTLS10
                    - VersionTLS11
                    - VersionTLS12
                    - VersionTLS13
                    type: string
                  tlsPrivateKeyFile:
                    type: string
                  topologyManagerPolicy:
                    enum:
                    - none
                    - best-effort
                    - restricted
                    - single-numa-node
                    type: string
                  volumePluginDirectory:
                    type: string
                  volumeStatsAggPeriod:
                    format: duration
                    type: string
                type: object
              masterPublicName:
                description: |-
                  masterPublicName names the API's load balancer. Omitted, it is the
                  cluster's name after "api.".
                type: string
              metricsServer:
                description: metricsServer serves the metrics for kubectl top and
                  for autoscalers.
                properties:
                  enabled:
                    description: enabled installs it.
                    type: boolean
                  image:
                    description: image is used in place of upstream's.
                    type: string
                  insecure:
                    description: |-
                      insecure: true does not verify the kubelets' certificates. Omitted, they are
                      verified.
                    type: boolean
                type: object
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
                    description: Calico has Calico's settings.
                    properties:
                      version:
                        description: |-
                          version is the release to install. It is filled in when the network is
                          chosen.
                        pattern: ^v?[0-9]+\.[0-9]+\.[0-9]+$
                        type: string
                    type: object
                  cilium:
                    description: Cilium has Cilium's settings.
                    properties:
                      hubble:
                        description: hubble is Cilium's observer.
                        properties:
                          enabled:
                            description: enabled opens its port.
                            type: boolean
                        type: object
                      version:
                        description: |-
                          version is the release to install. It is filled in when the network is
                          chosen.
                        pattern: ^v?[0-9]+\.[0-9]+\.[0-9]+$
                        type: string
                    type: object
                  cni:
                    description: cni is for a network that you install, and open ports
                      for, yourself.
                    type: object
                  flannel:
                    description: Flannel has Flannel's settings.
                    properties:
                      backend:
                        description: backend is vxlan. Only a cluster that already
                          has udp may keep it.
                        enum:
                        - vxlan
                        - udp
                        type: string
                      version:
                        description: |-
                          version is the release to install. It is filled in when the network is
                          chosen.
                        pattern: ^v?[0-9]+\.[0-9]+\.[0-9]+$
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
              sysctlParameters:
                description: |-
                  sysctlParameters are kernel parameters for every Node, each written like
                  fs.file-max=1000000.
                items:
                  type: string
                type: array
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
