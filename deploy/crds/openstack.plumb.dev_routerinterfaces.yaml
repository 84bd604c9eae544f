---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: routerinterfaces.openstack.plumb.dev
spec:
  group: openstack.plumb.dev
  names:
    categories:
    - plumb
    kind: RouterInterface
    listKind: RouterInterfaceList
    plural: routerinterfaces
    singular: routerinterface
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.id
      name: ID
      type: string
    - jsonPath: .status.conditions[?(@.type=="Available")].status
      name: Available
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Progressing")].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RouterInterface connects a subnet to a router. It is always managed, with the
          Router's credentials.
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
              resyncPeriod:
                description: |-
                  resyncPeriod is the longest that the operator waits between two reads of
                  the resource, such as 30s or 10m. Omitted, the operator's own period
                  applies. The command line ignores it.
                format: duration
                pattern: ^(0|([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ns|us|µs|ms|s|m)){1,6})$
                type: string
              routerRef:
                description: routerRef names the Router object.
                maxLength: 253
                minLength: 1
                type: string
              subnetRef:
                description: |-
                  subnetRef names the Subnet object, whose gateway address the router
                  takes. Type Subnet requires it.
                maxLength: 253
                minLength: 1
                type: string
              type:
                description: type is what the router is connected to. Subnet is the
                  only choice.
                enum:
                - Subnet
                type: string
            required:
            - routerRef
            - type
            type: object
            x-kubernetes-validations:
            - message: 'type: Subnet needs subnetRef; add it'
              rule: self.type != 'Subnet' || has(self.subnetRef)
          status:
            description: status is what was last seen in the cloud. It is ignored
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
              filterHash:
                description: |-
                  filterHash identifies the import filter that matched id. The operator
                  keeps to that resource until the filter is edited.
                type: string
              id:
                description: |-
                  id is the resource's id in the cloud; for a key pair, its name. It stays
                  when a managed resource, or one that a filter has matched, vanishes.
                type: string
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
