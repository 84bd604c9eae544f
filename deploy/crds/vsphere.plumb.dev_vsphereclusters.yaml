---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
  name: vsphereclusters.vsphere.plumb.dev
spec:
  group: vsphere.plumb.dev
  names:
    categories:
    - plumb
    - vsphere
    - cluster-api
    kind: VSphereCluster
    listKind: VSphereClusterList
    plural: vsphereclusters
    singular: vspherecluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.server
      name: Server
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          VSphereCluster is the infrastructure of a Cluster API cluster: what its
          machines have in common. By itself it creates nothing.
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
              addressRules:
                description: |-
                  addressRules decide the type of each address of every machine that has no
                  rules of its own. They never change a VM. Omitted, every address is an
                  ExternalIP.
                properties:
                  excludeCIDRs:
                    description: |-
                      excludeCIDRs are the ranges whose addresses are left out, such as a control
                      plane's floating address.
                    items:
                      description: CIDR is an IPv4 or IPv6 address with a prefix length.
                      format: cidr
                      maxLength: 49
                      type: string
                      x-kubernetes-validations:
                      - message: must be a CIDR
                        rule: isCIDR(self)
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: set
                  externalCIDRs:
                    description: externalCIDRs are the ranges whose addresses are
                      ExternalIP.
                    items:
                      description: CIDR is an IPv4 or IPv6 address with a prefix length.
                      format: cidr
                      maxLength: 49
                      type: string
                      x-kubernetes-validations:
                      - message: must be a CIDR
                        rule: isCIDR(self)
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: set
                  externalNetworks:
                    description: |-
                      externalNetworks name the VM networks whose addresses are ExternalIP,
                      unless a CIDR decides.
                    items:
                      description: Text is a short string that isn't empty.
                      maxLength: 255
                      minLength: 1
                      type: string
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: set
                  internalCIDRs:
                    description: |-
                      internalCIDRs are the ranges, public ones too, whose addresses are
                      InternalIP.
                    items:
                      description: CIDR is an IPv4 or IPv6 address with a prefix length.
                      format: cidr
                      maxLength: 49
                      type: string
                      x-kubernetes-validations:
                      - message: must be a CIDR
                        rule: isCIDR(self)
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: set
                  internalNetworks:
                    description: |-
                      internalNetworks name the VM networks whose addresses are InternalIP,
                      unless a CIDR decides.
                    items:
                      description: Text is a short string that isn't empty.
                      maxLength: 255
                      minLength: 1
                      type: string
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: set
                  keepExternal:
                    description: |-
                      keepExternal publishes each InternalIP as an ExternalIP too, for whatever
                      still selects on that type. Omitted, it is false.
                    type: boolean
                  unmatched:
                    description: |-
                      unmatched says what happens to an address that no rule matches. Omitted,
                      it is External.
                    enum:
                    - External
                    - Internal
                    - Omit
                    type: string
                type: object
              controlPlaneEndpoint:
                description: |-
                  controlPlaneEndpoint is copied to the Cluster. Something else, such as
                  kube-vip, has to answer there.
                properties:
                  host:
                    description: host is a name or an address.
                    maxLength: 512
                    minLength: 1
                    type: string
                  port:
                    description: port is a TCP port.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                type: object
              disableClusterModule:
                description: |-
                  disableClusterModule turns anti-affinity off. Omitted, the machines of the
                  control plane, and those of each MachineDeployment, are kept apart.
                type: boolean
              failureDomainSelector:
                description: |-
                  failureDomainSelector chooses, among the VSphereDeploymentZones of the
                  same server, those to offer as failure domains. Omitted, there are none;
                  {} chooses all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              identityRef:
                description: |-
                  identityRef says where the credentials are. It needs server. Omitted,
                  those that the operator was started with are used.
                properties:
                  kind:
                    description: kind says what name is the name of.
                    enum:
                    - Secret
                    - VSphereClusterIdentity
                    type: string
                  name:
                    description: |-
                      name names a Secret in the same namespace, with the keys server, username
                      and password; or a VSphereClusterIdentity that allows this namespace.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              server:
                description: |-
                  server is the vCenter's host name or address, with a port unless that is
                  443. Omitted, it is the only vCenter that the operator was started with.
                maxLength: 255
                minLength: 1
                pattern: ^[a-zA-Z0-9_.:\[\]-]*$
                type: string
              thumbprint:
                description: thumbprint pins the vCenter's certificate, as a VSphereMachine's
                  does.
                pattern: ^[0-9a-fA-F]{2}((:[0-9a-fA-F]{2}){19}|(:[0-9a-fA-F]{2}){31})$
                type: string
            type: object
          status:
            description: status says whether machines can be created. It is ignored
              in a manifest.
            properties:
              conditions:
                description: |-
                  conditions say whether it can be used (Available), whether work on it
                  continues (Progressing), and whether it is usable and as declared
                  (Ready).
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failureDomains:
                description: failureDomains are the zones that spec.failureDomainSelector
                  chooses.
                items:
                  description: FailureDomain is a VSphereDeploymentZone as Cluster
                    API is told of it.
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: attributes holds the names of the region and the
                        zone, each under its tag category.
                      type: object
                    controlPlane:
                      description: controlPlane says whether control plane machines
                        may be placed there.
                      type: boolean
                    name:
                      description: name is the zone's name, which is what a Machine's
                        failureDomain holds.
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              initialization:
                description: initialization is for Cluster API.
                properties:
                  provisioned:
                    description: |-
                      provisioned becomes true when the object is first usable, and stays so.
                      What happens later is in the conditions.
                    type: boolean
                type: object
              lastSyncTime:
                description: lastSyncTime is when the rest of this status last changed.
                format: date-time
                type: string
              observedGeneration:
                description: observedGeneration is the generation that this status
                  is about.
                format: int64
                type: integer
              scope:
                description: |-
                  scope is where the operator works for this object: a region and a project's
                  id, or a vCenter's instance UUID. Credentials for any other are refused.
                type: string
              settledGeneration:
                description: |-
                  settledGeneration is the latest generation that the cloud has been equal
                  to. While it is the current one, any difference is drift.
                format: int64
                type: integer
              vCenterVersion:
                description: vCenterVersion is the version that the vCenter gave at
                  the latest login.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
