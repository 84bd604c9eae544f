---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: images.openstack.plumb.dev
spec:
  group: openstack.plumb.dev
  names:
    categories:
    - plumb
    kind: Image
    listKind: ImageList
    plural: images
    singular: image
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
        description: Image is a disk image in Glance.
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
                  foreign says what happens to entries that others add to the image's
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
                  import finds an existing image, which is never changed or deleted. It
                  needs managementPolicy: unmanaged.
                maxProperties: 1
                minProperties: 1
                properties:
                  filter:
                    description: filter describes the image. Exactly one must match
                      all that is set here.
                    minProperties: 1
                    properties:
                      name:
                        description: name matches the whole name.
                        maxLength: 255
                        minLength: 1
                        type: string
                      tags:
                        description: tags must all be on the image.
                        items:
                          description: Text is a short string that isn't empty.
                          maxLength: 255
                          minLength: 1
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                      visibility:
                        description: visibility matches who may see the image.
                        enum:
                        - public
                        - private
                        - shared
                        - community
                        type: string
                    type: object
                  id:
                    description: id is the image's id in the cloud.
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
                  resource is the image to create and keep as declared. It is required
                  unless the object is imported.
                properties:
                  content:
                    description: content is the image's data.
                    properties:
                      containerFormat:
                        description: containerFormat is what the disk is wrapped in.
                          Omitted, it is bare.
                        enum:
                        - ami
                        - ari
                        - aki
                        - bare
                        - ovf
                        - ova
                        - docker
                        - compressed
                        type: string
                      diskFormat:
                        description: diskFormat is the format of the disk, once it
                          is decompressed.
                        enum:
                        - ami
                        - ari
                        - aki
                        - vhd
                        - vhdx
                        - vmdk
                        - raw
                        - qcow2
                        - vdi
                        - ploop
                        - iso
                        type: string
                      download:
                        description: |-
                          download says where the data comes from. Glance fetches it if it can,
                          unless there is a hash, decompress or a password; otherwise it passes
                          through Plumb.
                        properties:
                          decompress:
                            description: |-
                              decompress is the compression to undo on the way. Omitted, the file is
                              stored as it is.
                            enum:
                            - xz
                            - gz
                            - bz2
                            type: string
                          hash:
                            description: |-
                              hash is the digest of the file as it is served, before decompress. An
                              image whose file has another never becomes active.
                            properties:
                              algorithm:
                                description: algorithm is the hash function.
                                enum:
                                - md5
                                - sha1
                                - sha256
                                - sha512
                                type: string
                              value:
                                description: value is the digest in hexadecimal.
                                maxLength: 128
                                type: string
                            required:
                            - algorithm
                            - value
                            type: object
                            x-kubernetes-validations:
                            - message: value is not a digest of that algorithm
                              rule: 'self.value.matches(''^[0-9a-fA-F]*$'') && size(self.value)
                                == (self.algorithm == ''md5'' ? 32 : self.algorithm
                                == ''sha1'' ? 40 : self.algorithm == ''sha256'' ?
                                64 : 128)'
                          url:
                            description: |-
                              url is an http or https address that is not link-local. Plans and status
                              never show its credentials or its query. New credentials do not replace
                              the image; any other change does.
                            maxLength: 2048
                            type: string
                            x-kubernetes-validations:
                            - message: must begin with http:// or https://
                              rule: self.startsWith('http://') || self.startsWith('https://')
                        required:
                        - url
                        type: object
                    required:
                    - diskFormat
                    - download
                    type: object
                  name:
                    description: name is the image's name in the cloud. Omitted, it
                      is the object's name.
                    maxLength: 255
                    minLength: 1
                    pattern: ^[^,]*$
                    type: string
                  properties:
                    description: |-
                      properties tell Nova how to run the image. One that is omitted is removed
                      from the image; those that have no field here are left alone.
                    properties:
                      architecture:
                        description: architecture is the kind of CPU that it needs.
                        enum:
                        - aarch64
                        - alpha
                        - armv7l
                        - cris
                        - i686
                        - ia64
                        - lm32
                        - m68k
                        - microblaze
                        - microblazeel
                        - mips
                        - mipsel
                        - mips64
                        - mips64el
                        - openrisc
                        - parisc
                        - parisc64
                        - ppc
                        - ppc64
                        - ppcemb
                        - s390
                        - s390x
                        - sh4
                        - sh4eb
                        - sparc
                        - sparc64
                        - unicore32
                        - x86_64
                        - xtensa
                        - xtensaeb
                        type: string
                      hardware:
                        description: hardware shapes the servers that boot from it.
                        properties:
                          cdromBus:
                            description: cdromBus is the controller for CD-ROM drives.
                            enum:
                            - scsi
                            - virtio
                            - uml
                            - xen
                            - ide
                            - usb
                            - lxc
                            type: string
                          cpuCores:
                            description: cpuCores is the preferred number of cores
                              in a socket.
                            minimum: 1
                            type: integer
                          cpuPolicy:
                            description: cpuPolicy says whether virtual CPUs are pinned
                              to the host's.
                            enum:
                            - shared
                            - dedicated
                            type: string
                          cpuSockets:
                            description: cpuSockets is the preferred number of sockets.
                            minimum: 1
                            type: integer
                          cpuThreadPolicy:
                            description: cpuThreadPolicy says how pinned CPUs use
                              the host's sibling threads.
                            enum:
                            - prefer
                            - isolate
                            - require
                            type: string
                          cpuThreads:
                            description: cpuThreads is the preferred number of threads
                              in a core.
                            minimum: 1
                            type: integer
                          diskBus:
                            description: diskBus is the controller for disks.
                            enum:
                            - scsi
                            - virtio
                            - uml
                            - xen
                            - ide
                            - usb
                            - lxc
                            type: string
                          qemuGuestAgent:
                            description: |-
                              qemuGuestAgent says whether servers get a channel to the QEMU guest
                              agent.
                            type: boolean
                          rngModel:
                            description: rngModel is the model of the random number
                              generator.
                            maxLength: 255
                            minLength: 1
                            type: string
                          scsiModel:
                            description: scsiModel is the model of the SCSI controller.
                            enum:
                            - virtio-scsi
                            type: string
                          vifModel:
                            description: vifModel is the model of the network cards.
                            enum:
                            - e1000
                            - e1000e
                            - ne2k_pci
                            - pcnet
                            - rtl8139
                            - virtio
                            - vmxnet3
                            type: string
                        type: object
                      hypervisorType:
                        description: hypervisorType is the hypervisor that it needs.
                        enum:
                        - hyperv
                        - ironic
                        - lxc
                        - qemu
                        - uml
                        - vmware
                        - xen
                        type: string
                      minDiskGB:
                        description: minDiskGB is the smallest root disk that it boots
                          from.
                        minimum: 1
                        type: integer
                      minMemoryMB:
                        description: minMemoryMB is the least memory that it boots
                          with.
                        minimum: 1
                        type: integer
                      operatingSystem:
                        description: operatingSystem says what is installed on it.
                        properties:
                          distro:
                            description: distro is the distribution.
                            enum:
                            - arch
                            - centos
                            - debian
                            - fedora
                            - freebsd
                            - gentoo
                            - mandrake
                            - mandriva
                            - mes
                            - msdos
                            - netbsd
                            - netware
                            - openbsd
                            - opensolaris
                            - opensuse
                            - rocky
                            - rhel
                            - sled
                            - ubuntu
                            - windows
                            type: string
                          version:
                            description: version is the distribution's version.
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                    type: object
                  protected:
                    description: |-
                      protected guards the image against deletion and replacement, Plumb's own
                      included. Omitted, it is not protected.
                    type: boolean
                  tags:
                    description: tags are labels on the image.
                    items:
                      description: Text is a short string that isn't empty.
                      maxLength: 255
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  visibility:
                    description: |-
                      visibility says who may see the image; public usually takes an
                      administrator. Omitted, the cloud chooses.
                    enum:
                    - public
                    - private
                    - shared
                    - community
                    type: string
                required:
                - content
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
              downloadAttempts:
                description: |-
                  downloadAttempts counts the tries to get its data into Glance, the
                  present or successful one included.
                type: integer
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
                description: resource is the image as the cloud last showed it.
                properties:
                  hash:
                    description: hash is the digest of its data.
                    properties:
                      algorithm:
                        description: algorithm is the hash function, such as sha512.
                        type: string
                      value:
                        description: value is the digest in hexadecimal.
                        type: string
                    type: object
                  name:
                    description: name is the name in the cloud.
                    type: string
                  protected:
                    description: protected says whether it is guarded against deletion.
                    type: boolean
                  sizeB:
                    description: sizeB is the size of its data in bytes.
                    format: int64
                    type: integer
                  status:
                    description: status is the state that the cloud reports, such
                      as active or queued.
                    type: string
                  tags:
                    description: tags are its tags.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  virtualSizeB:
                    description: virtualSizeB is the size of the disk that it holds,
                      in bytes.
                    format: int64
                    type: integer
                  visibility:
                    description: visibility says who may see it.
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
