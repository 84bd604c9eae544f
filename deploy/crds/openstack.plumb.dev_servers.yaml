---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: servers.openstack.plumb.dev
spec:
  group: openstack.plumb.dev
  names:
    categories:
    - plumb
    kind: Server
    listKind: ServerList
    plural: servers
    singular: server
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.id
      name: ID
      type: string
    - jsonPath: .status.resource.status
      name: Status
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
        description: Server is a machine in Nova.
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
                  foreign says what happens to entries that others add to the server's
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
                  metadata:
                    description: |-
                      metadata is the policy for metadata that someone else added. Omitted, it
                      is Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                  ports:
                    description: |-
                      ports is the policy for ports that someone else added. Omitted, it is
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
                  volumes:
                    description: |-
                      volumes is the policy for volumes that someone else added. Omitted, it is
                      Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                type: object
              import:
                description: |-
                  import finds an existing server, which is never changed or deleted. It
                  needs managementPolicy: unmanaged.
                maxProperties: 1
                minProperties: 1
                properties:
                  filter:
                    description: filter describes the server. Exactly one must match
                      all that is set here.
                    minProperties: 1
                    properties:
                      availabilityZone:
                        description: availabilityZone matches the zone that it runs
                          in.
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
                    description: id is the server's id in the cloud.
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
                  resource is the server to create and keep as declared. It is required
                  unless the object is imported.
                properties:
                  availabilityZone:
                    description: |-
                      availabilityZone is the zone that the server runs in. Omitted, the cloud
                      chooses.
                    maxLength: 255
                    minLength: 1
                    type: string
                  bootVolume:
                    description: bootVolume is the volume to boot from. Set this or
                      imageRef.
                    properties:
                      tag:
                        description: |-
                          tag labels the disk in the metadata that the guest can read. Omitted, it
                          has no label.
                        maxLength: 255
                        type: string
                      volumeRef:
                        description: volumeRef names a Volume object that was created
                          from an image.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - volumeRef
                    type: object
                  configDrive:
                    description: |-
                      configDrive offers metadata and user data on a small disk, for guests
                      that can't reach the metadata service. Omitted, the cloud chooses.
                    type: boolean
                  flavorRef:
                    description: flavorRef names the Flavor object that gives the
                      server its size.
                    maxLength: 253
                    minLength: 1
                    type: string
                  imageRef:
                    description: imageRef names the Image object to boot from. Set
                      this or bootVolume.
                    maxLength: 253
                    minLength: 1
                    type: string
                  keypairRef:
                    description: |-
                      keypairRef names the KeyPair object whose public key the server is given.
                      Omitted, it gets none.
                    maxLength: 253
                    minLength: 1
                    type: string
                  metadata:
                    description: |-
                      metadata are keys and values that the guest can read. Ownership marks
                      count towards Nova's limit of 128.
                    items:
                      description: ServerMetadata is one entry of a server's metadata.
                      properties:
                        key:
                          description: |-
                            key is made of letters, digits, spaces and the signs - _ : and the dot.
                            It may not start with plumb1.
                          maxLength: 255
                          minLength: 1
                          pattern: ^[a-zA-Z0-9_:. -]*$
                          type: string
                          x-kubernetes-validations:
                          - message: the prefix plumb1 is reserved for ownership marks;
                              choose another
                            rule: '!self.lowerAscii().startsWith(''plumb1'')'
                        value:
                          description: value is the text stored under the key.
                          maxLength: 255
                          type: string
                      required:
                      - key
                      - value
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-map-keys:
                    - key
                    x-kubernetes-list-type: map
                  name:
                    description: name is the server's name in the cloud. Omitted,
                      it is the object's name.
                    maxLength: 255
                    minLength: 1
                    pattern: ^[^,]*$
                    type: string
                  ports:
                    description: |-
                      ports are the server's network interfaces, in the order in which a new
                      server gets them.
                    items:
                      description: ServerPort is a network interface of a server.
                      properties:
                        portRef:
                          description: portRef names the Port object to attach.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - portRef
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - portRef
                    x-kubernetes-list-type: map
                  schedulerHints:
                    description: schedulerHints guide the choice of a host. Omitted,
                      any host will do.
                    properties:
                      additionalProperties:
                        additionalProperties:
                          type: string
                        description: |-
                          additionalProperties are further hints, passed to the scheduler as they
                          are.
                        type: object
                      buildNearHostIP:
                        description: buildNearHostIP is the range that the host's
                          own address must be in.
                        format: cidr
                        maxLength: 49
                        type: string
                        x-kubernetes-validations:
                        - message: must be a CIDR
                          rule: isCIDR(self)
                      differentCell:
                        description: differentCell lists cells that the server must
                          avoid.
                        items:
                          maxLength: 1024
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                      differentHostServerRefs:
                        description: |-
                          differentHostServerRefs name Server objects whose hosts the server must
                          avoid.
                        items:
                          description: |-
                            Ref is the name of another object in the same namespace, never a name or an
                            id in the cloud.
                          maxLength: 253
                          minLength: 1
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                      query:
                        description: |-
                          query is a condition that the host must meet, in the JSON of Nova's
                          JsonFilter.
                        maxLength: 1024
                        type: string
                      sameHostServerRefs:
                        description: sameHostServerRefs name Server objects whose
                          host the server must share.
                        items:
                          description: |-
                            Ref is the name of another object in the same namespace, never a name or an
                            id in the cloud.
                          maxLength: 253
                          minLength: 1
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                      serverGroupRef:
                        description: |-
                          serverGroupRef names the ServerGroup object that the server is a member
                          of.
                        maxLength: 253
                        minLength: 1
                        type: string
                      targetCell:
                        description: targetCell is the cell that the server must be
                          in.
                        maxLength: 255
                        type: string
                    type: object
                  tags:
                    description: |-
                      tags are labels on the server. They may not hold a comma or a slash, or
                      start with plumb1. Ownership marks count towards Nova's limit of 50.
                    items:
                      description: ServerTag is a tag on a server.
                      maxLength: 60
                      minLength: 1
                      pattern: ^[^,/]*$
                      type: string
                      x-kubernetes-validations:
                      - message: the prefix plumb1 is reserved for ownership marks;
                          choose another
                        rule: '!self.lowerAscii().startsWith(''plumb1'')'
                    maxItems: 50
                    type: array
                    x-kubernetes-list-type: set
                  userData:
                    description: |-
                      userData is what cloud-init, or its like, is given at first boot.
                      Omitted, there is none.
                    properties:
                      secretRef:
                        description: secretRef names a Secret that holds the user
                          data under the key value.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - secretRef
                    type: object
                  volumes:
                    description: volumes are the volumes to attach, besides the boot
                      volume.
                    items:
                      description: ServerVolume is a volume attached to a server.
                      properties:
                        device:
                          description: |-
                            device is accepted for compatibility and has no effect: the guest names
                            its own disks.
                          maxLength: 255
                          type: string
                        volumeRef:
                          description: volumeRef names the Volume object to attach.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - volumeRef
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - volumeRef
                    x-kubernetes-list-type: map
                required:
                - flavorRef
                - ports
                type: object
                x-kubernetes-validations:
                - message: set exactly one of imageRef and bootVolume
                  rule: has(self.imageRef) != has(self.bootVolume)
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
                description: resource is the server as the cloud last showed it.
                properties:
                  availabilityZone:
                    description: availabilityZone is the zone that it runs in.
                    type: string
                  configDrive:
                    description: configDrive says whether it has a config drive.
                    type: boolean
                  fault:
                    description: fault is the cloud's reason for the state ERROR.
                    type: string
                  flavor:
                    description: flavor is the name of its flavor.
                    type: string
                  hostID:
                    description: |-
                      hostID identifies its host: within a project, servers on one host have
                      the same.
                    type: string
                  imageID:
                    description: imageID is the id of its image, or empty if it boots
                      from a volume.
                    type: string
                  interfaces:
                    description: interfaces are its network interfaces.
                    items:
                      description: ServerInterfaceStatus is a network interface as
                        Nova shows it.
                      properties:
                        fixedIPs:
                          description: fixedIPs are its addresses.
                          items:
                            description: ServerFixedIPStatus is an address of a network
                              interface.
                            properties:
                              ipAddress:
                                description: ipAddress is the address.
                                type: string
                              subnetID:
                                description: subnetID is the id of its subnet.
                                type: string
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        macAddr:
                          description: macAddr is its Ethernet address.
                          type: string
                        netID:
                          description: netID is the id of its network.
                          type: string
                        portID:
                          description: portID is the id of its port.
                          type: string
                        portState:
                          description: portState is the state of its port, such as
                            ACTIVE or DOWN.
                          type: string
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  metadata:
                    description: metadata are its keys and values.
                    items:
                      description: |-
                        ServerMetadataStatus is an entry of a server's metadata as the cloud shows
                        it.
                      properties:
                        key:
                          description: key is the entry's key.
                          type: string
                        value:
                          description: value is the entry's value.
                          type: string
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  name:
                    description: name is the name in the cloud.
                    type: string
                  serverGroups:
                    description: serverGroups are the ids of the server groups that
                      it is in.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  status:
                    description: |-
                      status is the state that the cloud reports, such as BUILD, ACTIVE or
                      ERROR.
                    type: string
                  tags:
                    description: tags are its tags.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  volumes:
                    description: volumes are the volumes attached to it.
                    items:
                      description: ServerVolumeStatus is a volume attached to a server.
                      properties:
                        id:
                          description: id is the volume's id.
                          type: string
                      type: object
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
