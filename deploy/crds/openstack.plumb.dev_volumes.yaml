---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: volumes.openstack.plumb.dev
spec:
  group: openstack.plumb.dev
  names:
    categories:
    - plumb
    kind: Volume
    listKind: VolumeList
    plural: volumes
    singular: volume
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
        description: Volume is a disk in Cinder.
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
                  foreign says what happens to entries that others add to the volume's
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
                type: object
              import:
                description: |-
                  import finds an existing volume, which is never changed or deleted. It
                  needs managementPolicy: unmanaged.
                maxProperties: 1
                minProperties: 1
                properties:
                  filter:
                    description: filter describes the volume. Exactly one must match
                      all that is set here.
                    minProperties: 1
                    properties:
                      availabilityZone:
                        description: availabilityZone matches the zone that it is
                          in.
                        maxLength: 255
                        minLength: 1
                        type: string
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
                      size:
                        description: size matches the size in GiB.
                        minimum: 1
                        type: integer
                    type: object
                  id:
                    description: id is the volume's id in the cloud.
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
                  resource is the volume to create and keep as declared. It is required
                  unless the object is imported.
                properties:
                  availabilityZone:
                    description: |-
                      availabilityZone is the zone that the volume is in. Omitted, the cloud
                      chooses.
                    maxLength: 255
                    minLength: 1
                    type: string
                  description:
                    description: description is free text about the volume.
                    maxLength: 255
                    type: string
                  imageRef:
                    description: |-
                      imageRef names the Image object that the volume is filled from, which
                      makes it bootable. Omitted, it starts empty.
                    maxLength: 253
                    minLength: 1
                    type: string
                  metadata:
                    description: metadata are keys and values stored with the volume.
                    items:
                      description: VolumeMetadata is one entry of a volume's metadata.
                      properties:
                        name:
                          description: name is the entry's key. It may not start with
                            plumb1.
                          maxLength: 255
                          minLength: 1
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
                      - name
                      - value
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  name:
                    description: name is the volume's name in the cloud. Omitted,
                      it is the object's name.
                    maxLength: 255
                    minLength: 1
                    pattern: ^[^,]*$
                    type: string
                  size:
                    description: size is the volume's size in GiB.
                    minimum: 1
                    type: integer
                  volumeTypeRef:
                    description: |-
                      volumeTypeRef names the VolumeType object that selects the storage.
                      Omitted, it is the cloud's default type.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - size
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
                description: resource is the volume as the cloud last showed it.
                properties:
                  attachments:
                    description: attachments list which servers have it attached.
                    items:
                      description: VolumeAttachmentStatus is a volume's attachment
                        to one server.
                      properties:
                        attachedAt:
                          description: attachedAt is when it was attached.
                          format: date-time
                          type: string
                        attachmentID:
                          description: attachmentID is the attachment's id.
                          type: string
                        device:
                          description: device is the disk's path as the cloud expects
                            the guest to see it.
                          type: string
                        serverID:
                          description: serverID is the server's id.
                          type: string
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  availabilityZone:
                    description: availabilityZone is the zone that it is in.
                    type: string
                  backupID:
                    description: backupID is the id of the backup that it was restored
                      from, if any.
                    type: string
                  bootable:
                    description: bootable says whether a server can boot from it.
                    type: boolean
                  consistencyGroupID:
                    description: consistencyGroupID is the id of its consistency group,
                      if any.
                    type: string
                  createdAt:
                    description: createdAt is when it was created.
                    format: date-time
                    type: string
                  description:
                    description: description is its description.
                    type: string
                  encrypted:
                    description: encrypted says whether it is encrypted.
                    type: boolean
                  host:
                    description: |-
                      host is the back end that stores it. Usually only an administrator sees
                      this.
                    type: string
                  imageID:
                    description: imageID is the id of the image that it was filled
                      from, if any.
                    type: string
                  metadata:
                    description: metadata are its keys and values.
                    items:
                      description: NameValue is one entry of a map that the cloud
                        shows.
                      properties:
                        name:
                          description: name is the entry's key.
                          type: string
                        value:
                          description: value is the entry's value.
                          type: string
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  multiattach:
                    description: multiattach says whether several servers may attach
                      it at once.
                    type: boolean
                  name:
                    description: name is the name in the cloud.
                    type: string
                  replicationStatus:
                    description: replicationStatus is the state of its replication.
                    type: string
                  size:
                    description: size is its size in GiB.
                    type: integer
                  snapshotID:
                    description: snapshotID is the id of the snapshot that it was
                      created from, if any.
                    type: string
                  sourceVolID:
                    description: sourceVolID is the id of the volume that it was cloned
                      from, if any.
                    type: string
                  status:
                    description: status is the state that the cloud reports, such
                      as available or in-use.
                    type: string
                  tenantID:
                    description: tenantID is the id of the project that it belongs
                      to.
                    type: string
                  updatedAt:
                    description: updatedAt is when it last changed.
                    format: date-time
                    type: string
                  userID:
                    description: userID is the id of the user who created it.
                    type: string
                  volumeType:
                    description: volumeType is the name of its type.
                    type: string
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
