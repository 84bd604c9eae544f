---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: securitygroups.openstack.plumb.dev
spec:
  group: openstack.plumb.dev
  names:
    categories:
    - plumb
    kind: SecurityGroup
    listKind: SecurityGroupList
    plural: securitygroups
    singular: securitygroup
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
          SecurityGroup is a set of rules for the traffic that ports may send and
          receive.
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
                  foreign says what happens to entries that others add to the security
                  group's shared lists.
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
                  rules:
                    description: |-
                      rules is the policy for rules that someone else added. Omitted, it is
                      Remove, since they grant access.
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
                  import finds an existing security group, which is never changed or
                  deleted. It needs managementPolicy: unmanaged.
                maxProperties: 1
                minProperties: 1
                properties:
                  filter:
                    description: |-
                      filter describes the security group. Exactly one must match all that is
                      set here.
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
                    description: id is the security group's id in the cloud.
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
                  resource is the security group to create and keep as declared. It is
                  required unless the object is imported.
                properties:
                  description:
                    description: |-
                      description is free text about the security group. The ownership mark is
                      stored after it, and takes part of the 255 characters.
                    maxLength: 255
                    type: string
                  name:
                    description: |-
                      name is the security group's name in the cloud. Omitted, it is the
                      object's name.
                    maxLength: 255
                    minLength: 1
                    pattern: ^[^,]*$
                    type: string
                  projectRef:
                    description: |-
                      projectRef names the Project object that the security group belongs to,
                      which usually takes an administrator. Omitted, it is the project of the
                      credentials.
                    maxLength: 253
                    minLength: 1
                    type: string
                  rules:
                    description: |-
                      rules are the traffic that the group allows. Nothing is implied, not even
                      the egress rules that Neutron gives a new group.
                    items:
                      description: SecurityGroupRule allows one class of traffic.
                      properties:
                        description:
                          description: |-
                            description is free text about the rule. The ownership mark is stored
                            after it, and takes part of the 255 characters.
                          maxLength: 255
                          type: string
                        direction:
                          description: |-
                            direction is ingress for traffic to a port, and egress for traffic from
                            it. Omitted, it is ingress.
                          enum:
                          - ingress
                          - egress
                          type: string
                        ethertype:
                          description: ethertype is the IP version of the traffic.
                          enum:
                          - IPv4
                          - IPv6
                          type: string
                        portRange:
                          description: |-
                            portRange is the range of destination ports, or for ICMP the type and
                            code. It needs a protocol. Omitted, it is all of them.
                          properties:
                            max:
                              description: max is the last port, or the ICMP code.
                              maximum: 65535
                              minimum: 0
                              type: integer
                            min:
                              description: min is the first port, or the ICMP type.
                              maximum: 65535
                              minimum: 0
                              type: integer
                          required:
                          - max
                          - min
                          type: object
                        protocol:
                          description: |-
                            protocol is the IP protocol: a number from "0" to "255" in quotes, or one
                            of ah, dccp, egp, esp, gre, icmp, icmpv6, igmp, ipip, ipv6-encap,
                            ipv6-frag, ipv6-icmp, ipv6-nonxt, ipv6-opts, ipv6-route, ospf, pgm, rsvp,
                            sctp, tcp, udp, udplite and vrrp. Omitted, it is any.
                          maxLength: 16
                          pattern: ^(ah|dccp|egp|esp|gre|icmp|icmpv6|igmp|ipip|ipv6-encap|ipv6-frag|ipv6-icmp|ipv6-nonxt|ipv6-opts|ipv6-route|ospf|pgm|rsvp|sctp|tcp|udp|udplite|vrrp|[1-9]?[0-9]|1[0-9][0-9]|2[0-4][0-9]|25[0-5])$
                          type: string
                        remoteGroupRef:
                          description: |-
                            remoteGroupRef names the SecurityGroup object, possibly this one, whose
                            ports are at the other end. It excludes remoteIPPrefix.
                          maxLength: 253
                          minLength: 1
                          type: string
                        remoteIPPrefix:
                          description: |-
                            remoteIPPrefix is the range of addresses at the other end. With neither
                            this nor remoteGroupRef, the other end may be anywhere.
                          format: cidr
                          maxLength: 49
                          type: string
                          x-kubernetes-validations:
                          - message: must be a CIDR
                            rule: isCIDR(self)
                      required:
                      - ethertype
                      type: object
                      x-kubernetes-validations:
                      - message: remoteIPPrefix and remoteGroupRef exclude each other;
                          write a rule for each
                        rule: '!has(self.remoteIPPrefix) || !has(self.remoteGroupRef)'
                      - message: remoteIPPrefix and ethertype disagree
                        rule: '!has(self.remoteIPPrefix) || self.remoteIPPrefix.contains('':'')
                          == (self.ethertype == ''IPv6'')'
                      - message: 'this protocol needs ethertype: IPv6'
                        rule: '!has(self.protocol) || self.ethertype == ''IPv6'' ||
                          !(self.protocol == ''icmpv6'' || self.protocol.startsWith(''ipv6-''))'
                      - message: portRange needs a protocol; add one, such as tcp
                        rule: '!has(self.portRange) || has(self.protocol)'
                      - message: portRange.min is above portRange.max; swap them
                        rule: '!has(self.portRange) || !has(self.protocol) || !(self.protocol
                          in [''tcp'', ''udp'', ''dccp'', ''sctp'', ''udplite'', ''6'',
                          ''17'', ''33'', ''132'', ''136'']) || self.portRange.min
                          <= self.portRange.max'
                      - message: ports start at 1; omit portRange to allow all ports
                        rule: '!has(self.portRange) || !has(self.protocol) || !(self.protocol
                          in [''tcp'', ''udp'', ''dccp'', ''sctp'', ''udplite'', ''6'',
                          ''17'', ''33'', ''132'', ''136'']) || self.portRange.min
                          > 0'
                      - message: for ICMP, min is the type and max the code; each
                          is at most 255
                        rule: '!has(self.portRange) || !has(self.protocol) || !(self.protocol
                          in [''icmp'', ''icmpv6'', ''ipv6-icmp'', ''1'', ''58''])
                          || (self.portRange.min <= 255 && self.portRange.max <= 255)'
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  stateful:
                    description: |-
                      stateful lets the replies to allowed traffic through without a rule of
                      their own. Omitted, the cloud chooses, and it usually does.
                    type: boolean
                  tags:
                    description: |-
                      tags are labels on the security group. They may not hold a comma, start
                      with plumb1, or differ only by case.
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
                description: resource is the security group as the cloud last showed
                  it.
                properties:
                  createdAt:
                    description: createdAt is when the resource was created.
                    format: date-time
                    type: string
                  description:
                    description: description is the description, without the ownership
                      mark.
                    type: string
                  name:
                    description: name is the name in the cloud.
                    type: string
                  projectID:
                    description: projectID is the id of the project that it belongs
                      to.
                    type: string
                  revisionNumber:
                    description: revisionNumber rises with every write to the resource.
                    type: integer
                  rules:
                    description: rules are all its rules, whoever created them.
                    items:
                      description: SecurityGroupRuleStatus is a rule as the cloud
                        shows it.
                      properties:
                        description:
                          description: description is the description, without the
                            ownership mark.
                          type: string
                        direction:
                          description: direction is ingress or egress.
                          type: string
                        ethertype:
                          description: ethertype is IPv4 or IPv6.
                          type: string
                        id:
                          description: id is the rule's id.
                          type: string
                        portRange:
                          description: portRange is the range of ports, or the ICMP
                            type and code.
                          properties:
                            max:
                              description: max is the last port, or the ICMP code.
                              maximum: 65535
                              minimum: 0
                              type: integer
                            min:
                              description: min is the first port, or the ICMP type.
                              maximum: 65535
                              minimum: 0
                              type: integer
                          required:
                          - max
                          - min
                          type: object
                        protocol:
                          description: protocol is the IP protocol, or empty for any.
                          type: string
                        remoteGroupID:
                          description: remoteGroupID is the id of the group at the
                            other end, if any.
                          type: string
                        remoteIPPrefix:
                          description: remoteIPPrefix is the range of addresses at
                            the other end, if any.
                          type: string
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  stateful:
                    description: stateful says whether replies pass without a rule
                      of their own.
                    type: boolean
                  tags:
                    description: tags are its tags.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  updatedAt:
                    description: updatedAt is when the resource last changed.
                    format: date-time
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
