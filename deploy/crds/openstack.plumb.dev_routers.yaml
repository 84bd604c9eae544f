---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: routers.openstack.plumb.dev
spec:
  group: openstack.plumb.dev
  names:
    categories:
    - plumb
    kind: Router
    listKind: RouterList
    plural: routers
    singular: router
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
        description: Router forwards traffic between subnets, and to an external network.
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
              cloudCredentialsRef:
                description: |-
                  cloudCredentialsRef says where the operator finds this object's
                  credentials. Omitted, those that Plumb was started with are used.
                properties:
                  cloudName:
                    description: cloudName is the entry of that clouds.yaml to use.
                    maxLength: 256
                    minLength: 1
                    type: string
                  secretName:
                    description: |-
                      secretName names a Secret in the same namespace, with the key clouds.yaml
                      and, for a private certificate authority, cacert.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - cloudName
                - secretName
                type: object
              foreign:
                description: |-
                  foreign says what happens to entries that others add to the router's
                  shared lists.
                properties:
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
                  routes:
                    description: |-
                      routes is the policy for routes that someone else added. Omitted, it is
                      Keep.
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
                type: object
              import:
                description: |-
                  import finds an existing router, which is never changed or deleted. It
                  needs managementPolicy: unmanaged.
                maxProperties: 1
                minProperties: 1
                properties:
                  filter:
                    description: filter describes the router. Exactly one must match
                      all that is set here.
                    minProperties: 1
                    properties:
                      description:
                        description: description matches the whole description.
                        maxLength: 255
                        minLength: 1
                        type: string
                      name:
                        description: name matches the whole name.
                        maxLength: 255
                        minLength: 1
                        type: string
                      notTags:
                        description: notTags rules out a resource that has all of
                          these tags.
                        items:
                          description: Name is the name of a resource in the cloud.
                          maxLength: 255
                          minLength: 1
                          pattern: ^[^,]*$
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                      notTagsAny:
                        description: notTagsAny rules out a resource that has any
                          of these tags.
                        items:
                          description: Name is the name of a resource in the cloud.
                          maxLength: 255
                          minLength: 1
                          pattern: ^[^,]*$
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                      projectRef:
                        description: projectRef names the Project object that it must
                          belong to.
                        maxLength: 253
                        minLength: 1
                        type: string
                      tags:
                        description: tags must all be on the resource.
                        items:
                          description: Name is the name of a resource in the cloud.
                          maxLength: 255
                          minLength: 1
                          pattern: ^[^,]*$
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                      tagsAny:
                        description: tagsAny lists tags of which the resource must
                          have at least one.
                        items:
                          description: Name is the name of a resource in the cloud.
                          maxLength: 255
                          minLength: 1
                          pattern: ^[^,]*$
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                    type: object
                  id:
                    description: id is the router's id in the cloud.
                    format: uuid
                    maxLength: 36
                    type: string
                type: object
              managedOptions:
                description: managedOptions tunes how a managed resource is treated.
                properties:
                  onDelete:
                    description: |-
                      onDelete says what deleting the object does: delete removes the resource
                      from the cloud, and detach leaves it there. Omitted, it is delete.
                    enum:
                    - delete
                    - detach
                    type: string
                  onDrift:
                    description: |-
                      onDrift says what the operator does when the cloud stops being as
                      declared: Repair puts it back, and Report only says so. An edit of the
                      spec is applied either way, together with any drift there is by then.
                      Omitted, it is Repair.
                    enum:
                    - Repair
                    - Report
                    type: string
                type: object
              managementPolicy:
                description: |-
                  managementPolicy is managed for a resource that Plumb creates and keeps
                  as declared, and unmanaged for an imported one that it only reads.
                  Omitted, it is managed.
                enum:
                - managed
                - unmanaged
                type: string
              resource:
                description: |-
                  resource is the router to create and keep as declared. It is required
                  unless the object is imported.
                properties:
                  adminStateUp:
                    description: adminStateUp says whether the router carries traffic.
                      Omitted, it does.
                    type: boolean
                  availabilityZoneHints:
                    description: |-
                      availabilityZoneHints are the zones in which the router may be scheduled.
                      Omitted, the cloud chooses.
                    items:
                      description: Text is a short string that isn't empty.
                      maxLength: 255
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  description:
                    description: |-
                      description is free text about the router. The ownership mark is stored
                      after it, and takes part of the 255 characters.
                    maxLength: 255
                    type: string
                  distributed:
                    description: |-
                      distributed runs the router on every compute host, which usually takes an
                      administrator. Omitted, the cloud chooses.
                    type: boolean
                  externalGateways:
                    description: |-
                      externalGateways holds the external network through which the router
                      reaches the outside. Omitted, it has none.
                    items:
                      description: ExternalGateway is a router's way to the outside.
                      properties:
                        networkRef:
                          description: networkRef names the Network object of an external
                            network.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - networkRef
                      type: object
                    maxItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                  name:
                    description: name is the router's name in the cloud. Omitted,
                      it is the object's name.
                    maxLength: 255
                    minLength: 1
                    pattern: ^[^,]*$
                    type: string
                  projectRef:
                    description: |-
                      projectRef names the Project object that the router belongs to, which
                      usually takes an administrator. Omitted, it is the project of the
                      credentials.
                    maxLength: 253
                    minLength: 1
                    type: string
                  routes:
                    description: |-
                      routes are static routes. Each next hop must be on a subnet that the
                      router is connected to.
                    items:
                      description: Route sends the traffic for a range of addresses
                        through a neighbour.
                      properties:
                        destination:
                          description: destination is the range of addresses that
                            the route is for.
                          format: cidr
                          maxLength: 49
                          type: string
                          x-kubernetes-validations:
                          - message: must be a CIDR
                            rule: isCIDR(self)
                        nextHop:
                          description: |-
                            nextHop is the address that their traffic is sent to, of the same IP
                            version.
                          maxLength: 45
                          type: string
                          x-kubernetes-validations:
                          - message: must be an IP address
                            rule: isIP(self)
                      required:
                      - destination
                      - nextHop
                      type: object
                      x-kubernetes-validations:
                      - message: destination and nextHop must be of one IP version
                        rule: self.destination.contains(':') == self.nextHop.contains(':')
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  tags:
                    description: |-
                      tags are labels on the router. They may not hold a comma, start with
                      plumb1, or differ only by case.
                    items:
                      description: |-
                        NeutronTag is a tag on a Neutron resource, which can't be searched for if it
                        holds a comma.
                      maxLength: 255
                      minLength: 1
                      pattern: ^[^,]*$
                      type: string
                      x-kubernetes-validations:
                      - message: the prefix plumb1 is reserved for ownership marks;
                          choose another
                        rule: '!self.lowerAscii().startsWith(''plumb1'')'
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                    x-kubernetes-validations:
                    - message: tags may not differ only by case
                      rule: self.all(a, self.exists_one(b, a.lowerAscii() == b.lowerAscii()))
                type: object
              resyncPeriod:
                description: |-
                  resyncPeriod is the longest that the operator waits between two reads of
                  the resource, such as 30s or 10m. Omitted, the operator's own period
                  applies. The command line ignores it.
                format: duration
                pattern: ^(0|([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ns|us|µs|ms|s|m)){1,6})$
                type: string
            type: object
            x-kubernetes-validations:
            - message: set exactly one of resource and import
              rule: has(self.resource) != has(self.__import__)
            - message: 'import and managementPolicy: unmanaged go together; set both
                or neither'
              rule: has(self.__import__) == (has(self.managementPolicy) && self.managementPolicy
                == 'unmanaged')
            - message: managedOptions is only for managed objects; remove it
              rule: '!has(self.managedOptions) || !(has(self.managementPolicy) &&
                self.managementPolicy == ''unmanaged'')'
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
              resource:
                description: resource is the router as the cloud last showed it.
                properties:
                  adminStateUp:
                    description: adminStateUp says whether it is allowed to carry
                      traffic.
                    type: boolean
                  availabilityZoneHints:
                    description: availabilityZoneHints are the zones in which it may
                      be scheduled.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  description:
                    description: description is the description, without the ownership
                      mark.
                    type: string
                  externalGateways:
                    description: externalGateways are its ways to the outside.
                    items:
                      description: ExternalGatewayStatus is a gateway as the cloud
                        shows it.
                      properties:
                        networkID:
                          description: networkID is the id of the external network.
                          type: string
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  name:
                    description: name is the name in the cloud.
                    type: string
                  projectID:
                    description: projectID is the id of the project that it belongs
                      to.
                    type: string
                  routes:
                    description: routes are its static routes.
                    items:
                      description: RouteStatus is a route as the cloud shows it.
                      properties:
                        destination:
                          description: destination is the range of addresses that
                            the route is for.
                          type: string
                        nextHop:
                          description: nextHop is the address that their traffic is
                            sent to.
                          type: string
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  status:
                    description: status is the state that the cloud reports, such
                      as ACTIVE or ERROR.
                    type: string
                  tags:
                    description: tags are its tags.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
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
