---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: ports.openstack.plumb.dev
spec:
  group: openstack.plumb.dev
  names:
    categories:
    - plumb
    kind: Port
    listKind: PortList
    plural: ports
    singular: port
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
        description: Port is a network interface, which a server or a router can be
          attached to.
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
                  foreign says what happens to entries that others add to the port's shared
                  lists.
                properties:
                  allowedAddressPairs:
                    description: |-
                      allowedAddressPairs is the policy for allowed address pairs that someone
                      else added. Omitted, it is Keep.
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
                type: object
              import:
                description: |-
                  import finds an existing port, which is never changed or deleted. It
                  needs managementPolicy: unmanaged.
                maxProperties: 1
                minProperties: 1
                properties:
                  filter:
                    description: filter describes the port. Exactly one must match
                      all that is set here.
                    minProperties: 1
                    properties:
                      adminStateUp:
                        description: adminStateUp matches only enabled ports, or only
                          disabled ones.
                        type: boolean
                      description:
                        description: description matches the whole description.
                        maxLength: 255
                        minLength: 1
                        type: string
                      macAddress:
                        description: macAddress matches the Ethernet address.
                        format: mac
                        pattern: ^([0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}$
                        type: string
                      name:
                        description: name matches the whole name.
                        maxLength: 255
                        minLength: 1
                        type: string
                      networkRef:
                        description: networkRef names the Network object that it must
                          be on.
                        maxLength: 253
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
                    description: id is the port's id in the cloud.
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
                  resource is the port to create and keep as declared. It is required
                  unless the object is imported.
                properties:
                  addresses:
                    description: |-
                      addresses are the port's own addresses. Omitted, the cloud chooses them
                      from the network's subnets.
                    items:
                      description: Address is one of a port's own addresses.
                      properties:
                        ip:
                          description: ip is the address. Omitted, the cloud chooses
                            a free one.
                          maxLength: 45
                          type: string
                          x-kubernetes-validations:
                          - message: must be an IP address
                            rule: isIP(self)
                        subnetRef:
                          description: subnetRef names the Subnet object that the
                            address comes from.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - subnetRef
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                  adminStateUp:
                    description: adminStateUp says whether the port carries traffic.
                      Omitted, it does.
                    type: boolean
                  allowedAddressPairs:
                    description: |-
                      allowedAddressPairs are further source addresses that the port may send
                      from, such as a virtual IP or a range of pods.
                    items:
                      description: AllowedAddressPair is a further source that a port
                        may send from.
                      properties:
                        ip:
                          description: ip is an address, or a range in CIDR form.
                          maxLength: 49
                          type: string
                          x-kubernetes-validations:
                          - message: must be an IP address or a CIDR
                            rule: isIP(self) || isCIDR(self)
                        mac:
                          description: mac is the Ethernet address that goes with
                            it. Omitted, it is the port's.
                          format: mac
                          pattern: ^([0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}$
                          type: string
                      required:
                      - ip
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                  description:
                    description: |-
                      description is free text about the port. The ownership mark is stored
                      after it, and takes part of the 255 characters.
                    maxLength: 255
                    type: string
                  hostID:
                    description: |-
                      hostID binds the port to a host, which usually takes an administrator.
                      Omitted, it is bound when it is attached.
                    maxProperties: 1
                    minProperties: 1
                    properties:
                      id:
                        description: id is the host as Neutron knows it.
                        maxLength: 36
                        minLength: 1
                        type: string
                      serverRef:
                        description: serverRef names a Server object, whose host is
                          meant.
                        maxLength: 253
                        minLength: 1
                        type: string
                    type: object
                  macAddress:
                    description: macAddress is the port's Ethernet address. Omitted,
                      the cloud chooses.
                    format: mac
                    pattern: ^([0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}$
                    type: string
                  name:
                    description: name is the port's name in the cloud. Omitted, it
                      is the object's name.
                    maxLength: 255
                    minLength: 1
                    pattern: ^[^,]*$
                    type: string
                  networkRef:
                    description: networkRef names the Network object that the port
                      is on.
                    maxLength: 253
                    minLength: 1
                    type: string
                  portSecurity:
                    description: |-
                      portSecurity says whether the port's traffic is filtered. Disabled
                      excludes securityGroupRefs and allowedAddressPairs. Omitted, it is
                      Inherit, which takes the network's setting.
                    enum:
                    - Enabled
                    - Disabled
                    - Inherit
                    type: string
                  projectRef:
                    description: |-
                      projectRef names the Project object that the port belongs to, which
                      usually takes an administrator. Omitted, it is the project of the
                      credentials.
                    maxLength: 253
                    minLength: 1
                    type: string
                  propagateUplinkStatus:
                    description: |-
                      propagateUplinkStatus makes an SR-IOV interface follow the state of its
                      physical link. Omitted, the cloud chooses.
                    type: boolean
                  securityGroupRefs:
                    description: |-
                      securityGroupRefs name the SecurityGroup objects that apply to the port.
                      Omitted, none does, not even the project's default group.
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
                  tags:
                    description: |-
                      tags are labels on the port. They may not hold a comma, start with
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
                  trustedVIF:
                    description: |-
                      trustedVIF lets an SR-IOV guest change its MAC address and listen
                      promiscuously, which usually takes an administrator. Omitted, the cloud
                      chooses.
                    type: boolean
                  valueSpecs:
                    description: |-
                      valueSpecs are further attributes for the create request, for extensions
                      that have no field here.
                    items:
                      description: ValueSpec is a further attribute of a create request.
                      properties:
                        key:
                          description: key is the attribute's name.
                          maxLength: 255
                          minLength: 1
                          type: string
                        value:
                          description: value is the attribute's value.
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
                  vnicType:
                    description: |-
                      vnicType is the kind of interface, such as normal or direct. Omitted, the
                      cloud chooses.
                    maxLength: 64
                    minLength: 1
                    type: string
                required:
                - networkRef
                type: object
                x-kubernetes-validations:
                - message: 'portSecurity: Disabled excludes securityGroupRefs; remove
                    one of them'
                  rule: '!has(self.portSecurity) || self.portSecurity != ''Disabled''
                    || !has(self.securityGroupRefs) || size(self.securityGroupRefs)
                    == 0'
                - message: 'portSecurity: Disabled excludes allowedAddressPairs; remove
                    one of them'
                  rule: '!has(self.portSecurity) || self.portSecurity != ''Disabled''
                    || !has(self.allowedAddressPairs) || size(self.allowedAddressPairs)
                    == 0'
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
                description: resource is the port as the cloud last showed it.
                properties:
                  adminStateUp:
                    description: adminStateUp says whether it is allowed to carry
                      traffic.
                    type: boolean
                  allowedAddressPairs:
                    description: allowedAddressPairs are the further addresses that
                      it may send from.
                    items:
                      description: AllowedAddressPairStatus is an address pair as
                        the cloud shows it.
                      properties:
                        ip:
                          description: ip is the address or the range.
                          type: string
                        mac:
                          description: mac is the Ethernet address that goes with
                            it.
                          type: string
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  createdAt:
                    description: createdAt is when the resource was created.
                    format: date-time
                    type: string
                  description:
                    description: description is the description, without the ownership
                      mark.
                    type: string
                  deviceID:
                    description: deviceID is the id of the server or router that it
                      is attached to.
                    type: string
                  deviceOwner:
                    description: deviceOwner is what uses it, such as compute:nova.
                    type: string
                  fixedIPs:
                    description: fixedIPs are its own addresses.
                    items:
                      description: FixedIPStatus is one of a port's addresses as the
                        cloud shows it.
                      properties:
                        ip:
                          description: ip is the address.
                          type: string
                        subnetID:
                          description: subnetID is the id of its subnet.
                          type: string
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  hostID:
                    description: |-
                      hostID is the host that it is bound to. Usually only an administrator
                      sees this.
                    type: string
                  macAddress:
                    description: macAddress is its Ethernet address.
                    type: string
                  name:
                    description: name is the name in the cloud.
                    type: string
                  networkID:
                    description: networkID is the id of its network.
                    type: string
                  portSecurityEnabled:
                    description: portSecurityEnabled says whether its traffic is filtered.
                    type: boolean
                  projectID:
                    description: projectID is the id of the project that it belongs
                      to.
                    type: string
                  propagateUplinkStatus:
                    description: |-
                      propagateUplinkStatus says whether it follows the state of its physical
                      link.
                    type: boolean
                  revisionNumber:
                    description: revisionNumber rises with every write to the resource.
                    type: integer
                  securityGroups:
                    description: securityGroups are the ids of its security groups.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  status:
                    description: status is the state that the cloud reports, such
                      as ACTIVE or DOWN.
                    type: string
                  tags:
                    description: tags are its tags.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  trustedVIF:
                    description: trustedVIF says whether its guest is trusted with
                      the interface.
                    type: boolean
                  updatedAt:
                    description: updatedAt is when the resource last changed.
                    format: date-time
                    type: string
                  vnicType:
                    description: vnicType is the kind of interface.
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
