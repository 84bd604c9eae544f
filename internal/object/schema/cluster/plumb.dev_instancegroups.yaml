---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: instancegroups.plumb.dev
spec:
  group: plumb.dev
  names:
    kind: InstanceGroup
    listKind: InstanceGroupList
    plural: instancegroups
    singular: instancegroup
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          InstanceGroup is a number of identical servers in a Cluster, which gives it
          the subnets, security groups and key pair that a group on its own has to
          name.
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
              additionalSecurityGroups:
                description: |-
                  additionalSecurityGroups are the names or ids of groups that the cloud has,
                  which every member's port gets beside its role's.
                items:
                  description: Text is a short string that isn't empty.
                  maxLength: 255
                  minLength: 1
                  type: string
                type: array
              additionalUserData:
                description: |-
                  additionalUserData are further parts for cloud-init. Its scripts run before
                  Kubernetes is installed.
                items:
                  description: UserDataPart is a further part of a server's user data.
                  properties:
                    content:
                      description: content is the part's.
                      type: string
                    name:
                      description: name is the part's file name.
                      type: string
                    type:
                      description: type is a MIME type that cloud-init knows, such
                        as text/x-shellscript.
                      type: string
                  required:
                  - content
                  - name
                  - type
                  type: object
                type: array
              associatePublicIp:
                description: |-
                  associatePublicIp: false withholds the floating IP that a bastion gets, and
                  a server on a Public or Utility subnet. A new group of nodes that omits it
                  is stored with false.
                type: boolean
              cloudLabels:
                additionalProperties:
                  type: string
                description: cloudLabels become every member's metadata, on top of
                  the Cluster's.
                type: object
              containerd:
                description: containerd is laid over the Cluster's.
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
              fileAssets:
                description: fileAssets are written beside the Cluster's.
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
              foreign:
                description: |-
                  foreign says what happens to entries that others add to the members'
                  servers and ports.
                properties:
                  allowedAddressPairs:
                    description: |-
                      allowedAddressPairs is the policy for address pairs that someone else
                      added. Omitted, it is Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                  keep:
                    description: |-
                      keep lists patterns, such as backup-*, for entries that always stay,
                      whatever their list's policy. They match an entry's name, with * for any
                      text, ? for one character and [a-z] for one of a set.
                    items:
                      description: Glob is a pattern in the syntax of path.Match.
                      maxLength: 255
                      minLength: 1
                      pattern: ^([^\[\\]|\\.|\[(\^([^\]\\-]|\\.)|[^\^\]\\-]|\\.)(-([^\]\\-]|\\.))?(([^\]\\-]|\\.)(-([^\]\\-]|\\.))?)*\])*$
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  metadata:
                    description: |-
                      metadata is the policy for metadata keys that someone else added.
                      Omitted, it is Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                  ports:
                    description: |-
                      ports is the policy for attached ports that someone else added. Omitted,
                      it is Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                  securityGroups:
                    description: |-
                      securityGroups is the policy for security groups that someone else added.
                      Omitted, it is Remove, since they grant access.
                    enum:
                    - Keep
                    - Remove
                    type: string
                  tags:
                    description: tags is the policy for tags that someone else added.
                      Omitted, it is Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                  volumes:
                    description: |-
                      volumes is the policy for attached volumes that someone else added.
                      Omitted, it is Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                type: object
              image:
                description: image is the name or id of the image.
                type: string
              kubelet:
                description: kubelet is laid over the Cluster's.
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
              machineType:
                description: machineType is the name or id of the flavor.
                type: string
              maxSize:
                description: |-
                  maxSize is the number above which servers are deleted. Omitted, it is
                  minSize.
                maximum: 1000
                minimum: 0
                type: integer
              minSize:
                description: |-
                  minSize is how many servers are created. Omitted, it is 2 for nodes, else
                  1.
                maximum: 1000
                minimum: 0
                type: integer
              nodeLabels:
                additionalProperties:
                  type: string
                description: nodeLabels are given to each Node as it registers.
                type: object
              role:
                description: role is ControlPlane, Node or Bastion.
                enum:
                - ControlPlane
                - Master
                - Node
                - Bastion
                type: string
              rollingUpdate:
                description: rollingUpdate overrides the Cluster's, field by field.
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
              rootVolumeSize:
                description: |-
                  rootVolumeSize is the size in GiB of the volume that each server boots from,
                  if the flavor has no disk or the annotation osVolumeBoot asks for one.
                  Omitted, a new volume has 30, or the image's minimum if that is more.
                minimum: 0
                type: integer
              rootVolumeType:
                description: |-
                  rootVolumeType is the name or id of that volume's type. Omitted, the cloud
                  chooses.
                type: string
              subnets:
                description: subnets name those of the Cluster that members are placed
                  on, in turn.
                items:
                  description: Text is a short string that isn't empty.
                  maxLength: 255
                  minLength: 1
                  type: string
                type: array
              sysctlParameters:
                description: sysctlParameters are set after the Cluster's.
                items:
                  type: string
                type: array
              taints:
                description: taints are too. Each is written like key=value:NoSchedule.
                items:
                  type: string
                type: array
              zones:
                description: |-
                  zones are those that members run in, in turn. Omitted, each runs in the
                  zone of its subnet.
                items:
                  description: Text is a short string that isn't empty.
                  maxLength: 255
                  minLength: 1
                  type: string
                type: array
            required:
            - role
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
