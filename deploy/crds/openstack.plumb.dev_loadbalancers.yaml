---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: loadbalancers.openstack.plumb.dev
spec:
  group: openstack.plumb.dev
  names:
    categories:
    - plumb
    kind: LoadBalancer
    listKind: LoadBalancerList
    plural: loadbalancers
    singular: loadbalancer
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
          LoadBalancer spreads the traffic for one address over several machines. It
          holds its listeners, and each of those its pool, members and monitor.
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
                  foreign says what happens to entries that others add to the load
                  balancer's shared lists.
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
                  listeners:
                    description: |-
                      listeners is the policy for listeners that someone else added. Omitted,
                      it is Remove, since they grant access.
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
                  import finds an existing load balancer, which is never changed or
                  deleted. It needs managementPolicy: unmanaged.
                maxProperties: 1
                minProperties: 1
                properties:
                  filter:
                    description: |-
                      filter describes the load balancer. Exactly one must match all that is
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
                      networkRef:
                        description: networkRef names the Network object that its
                          address must be on.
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
                      provider:
                        description: provider matches the cloud's implementation,
                          such as amphora or ovn.
                        maxLength: 255
                        minLength: 1
                        type: string
                      subnetRef:
                        description: subnetRef names the Subnet object that its address
                          must be on.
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
                      vipAddress:
                        description: vipAddress matches the address that clients connect
                          to.
                        maxLength: 45
                        type: string
                        x-kubernetes-validations:
                        - message: must be an IP address
                          rule: isIP(self)
                    type: object
                  id:
                    description: id is the load balancer's id in the cloud.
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
                  resource is the load balancer to create and keep as declared. It is
                  required unless the object is imported.
                properties:
                  adminStateUp:
                    description: |-
                      adminStateUp says whether the load balancer carries traffic. Omitted, it
                      does.
                    type: boolean
                  availabilityZone:
                    description: availabilityZone is the Octavia zone to run in. Omitted,
                      the cloud chooses.
                    maxLength: 255
                    minLength: 1
                    type: string
                  cascadeDelete:
                    description: |-
                      cascadeDelete deletes the load balancer and all in it with one request.
                      When it is false, its pools and listeners are deleted first, one by one.
                      Omitted, it is true.
                    type: boolean
                  description:
                    description: |-
                      description is free text about the load balancer. The ownership mark is
                      stored after it, and takes part of the 255 characters.
                    maxLength: 255
                    type: string
                  flavorID:
                    description: flavorID is the id of an Octavia flavor. Omitted,
                      the cloud chooses.
                    format: uuid
                    maxLength: 36
                    type: string
                  listeners:
                    description: |-
                      listeners are the ports that the load balancer serves. No two can have the
                      same port, unless they differ in being over TCP, UDP or SCTP.
                    items:
                      description: Listener is one port that a load balancer serves.
                      properties:
                        allowedCIDRs:
                          description: |-
                            allowedCIDRs are the only ranges that clients may come from. Omitted, all
                            may. The ovn provider does not have this.
                          items:
                            description: CIDR is an IPv4 or IPv6 address with a prefix
                              length.
                            format: cidr
                            maxLength: 49
                            type: string
                            x-kubernetes-validations:
                            - message: must be a CIDR
                              rule: isCIDR(self)
                          maxItems: 256
                          type: array
                          x-kubernetes-list-type: set
                        connectionLimit:
                          description: |-
                            connectionLimit is the most connections at one time, or -1 for no limit.
                            Omitted, the cloud chooses.
                          maximum: 2147483647
                          minimum: -1
                          type: integer
                        defaultTLSContainerRef:
                          description: |-
                            defaultTLSContainerRef is the URL of the certificate and key in the cloud's
                            key manager, for TERMINATED_HTTPS.
                          maxLength: 255
                          minLength: 1
                          type: string
                        insertHeaders:
                          additionalProperties:
                            type: string
                          description: |-
                            insertHeaders switches on headers that the load balancer adds to HTTP
                            requests, such as X-Forwarded-For: "true".
                          maxProperties: 32
                          type: object
                        name:
                          description: name is the listener's name in the cloud. Omitted,
                            any name will do.
                          maxLength: 255
                          minLength: 1
                          type: string
                        pool:
                          description: pool is where the listener's traffic goes.
                            Omitted, it has none.
                          properties:
                            memberPort:
                              description: memberPort is the port of every member
                                that names none.
                              maximum: 65535
                              minimum: 1
                              type: integer
                            memberSubnetRef:
                              description: |-
                                memberSubnetRef names the Subnet object of every member that names none.
                                Omitted, members are reached from the load balancer's own subnet.
                              maxLength: 253
                              minLength: 1
                              type: string
                            members:
                              description: members are all the machines in the pool.
                                Any other is removed.
                              items:
                                description: Member is one machine in a pool.
                                properties:
                                  address:
                                    description: address is the member's address.
                                    maxLength: 45
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be an IP address
                                      rule: isIP(self)
                                  name:
                                    description: name is the name that the member
                                      is created with. It is not kept so.
                                    maxLength: 255
                                    minLength: 1
                                    type: string
                                  port:
                                    description: |-
                                      port is the port that the member serves on. Omitted, it is the pool's
                                      memberPort.
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  portRef:
                                    description: |-
                                      portRef names the Port object whose address the member has: the one on the
                                      member's subnet, or else the port's first.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  subnetRef:
                                    description: |-
                                      subnetRef names the Subnet object that the member is reached on. Omitted,
                                      it is the pool's memberSubnetRef.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  weight:
                                    description: |-
                                      weight is the member's share of new connections, and 0 drains it. Omitted,
                                      the cloud chooses.
                                    maximum: 256
                                    minimum: 0
                                    type: integer
                                type: object
                                x-kubernetes-validations:
                                - message: set exactly one of address and portRef
                                  rule: has(self.address) != has(self.portRef)
                              maxItems: 1024
                              type: array
                              x-kubernetes-list-type: atomic
                            method:
                              description: |-
                                method is how a member is picked for a connection. Omitted, it is
                                ROUND_ROBIN, or with the ovn provider SOURCE_IP_PORT, the only one that it
                                has.
                              enum:
                              - ROUND_ROBIN
                              - LEAST_CONNECTIONS
                              - SOURCE_IP
                              - SOURCE_IP_PORT
                              type: string
                            monitor:
                              description: |-
                                monitor checks the members, so that only those that answer get traffic.
                                Omitted, they are not checked.
                              properties:
                                delay:
                                  description: delay is the number of seconds between
                                    two checks.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                expectedCodes:
                                  description: |-
                                    expectedCodes are the answers that pass an HTTP check: one, a list such as
                                    "200,202", or a range such as "200-204". Omitted, it is "200".
                                  maxLength: 64
                                  pattern: ^[0-9]{3}(-[0-9]{3}|(, ?[0-9]{3})*)$
                                  type: string
                                httpMethod:
                                  description: httpMethod is the method of an HTTP
                                    check. Omitted, it is GET.
                                  enum:
                                  - GET
                                  - HEAD
                                  - POST
                                  - PUT
                                  - DELETE
                                  - TRACE
                                  - OPTIONS
                                  - PATCH
                                  - CONNECT
                                  type: string
                                maxRetries:
                                  description: maxRetries is how many checks in a
                                    row a member must pass to get traffic.
                                  maximum: 10
                                  minimum: 1
                                  type: integer
                                maxRetriesDown:
                                  description: |-
                                    maxRetriesDown is how many checks in a row a member must fail to lose it.
                                    Omitted, the cloud chooses.
                                  maximum: 10
                                  minimum: 1
                                  type: integer
                                name:
                                  description: name is the monitor's name in the cloud.
                                    Omitted, any name will do.
                                  maxLength: 255
                                  minLength: 1
                                  type: string
                                timeout:
                                  description: timeout is how many seconds a check
                                    may take.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                type:
                                  description: type is the kind of check. The ovn
                                    provider has only TCP and UDP-CONNECT.
                                  enum:
                                  - TCP
                                  - UDP-CONNECT
                                  - SCTP
                                  - HTTP
                                  - HTTPS
                                  - TLS-HELLO
                                  - PING
                                  type: string
                                urlPath:
                                  description: urlPath is the path of an HTTP check.
                                    Omitted, it is /.
                                  maxLength: 255
                                  pattern: ^/[^ ]*$
                                  type: string
                              required:
                              - delay
                              - maxRetries
                              - timeout
                              - type
                              type: object
                              x-kubernetes-validations:
                              - message: httpMethod, urlPath and expectedCodes need
                                  the type HTTP or HTTPS
                                rule: self.type in ['HTTP', 'HTTPS'] || !(has(self.httpMethod)
                                  || has(self.urlPath) || has(self.expectedCodes))
                            monitorPort:
                              description: |-
                                monitorPort is the port on which the monitor checks members. Omitted, it is
                                the one that they serve on.
                              maximum: 65535
                              minimum: 1
                              type: integer
                            name:
                              description: name is the pool's name in the cloud. Omitted,
                                any name will do.
                              maxLength: 255
                              minLength: 1
                              type: string
                            protocol:
                              description: |-
                                protocol is what the load balancer speaks to the members. Changing it
                                rebuilds the pool, which drops its connections. Omitted, it is the
                                listener's, or HTTP behind TERMINATED_HTTPS.
                              enum:
                              - TCP
                              - UDP
                              - SCTP
                              - HTTP
                              - HTTPS
                              - PROXY
                              - PROXYV2
                              type: string
                            sessionPersistence:
                              description: |-
                                sessionPersistence keeps a client with one member, by its address or by a
                                cookie. Omitted, nothing does.
                              enum:
                              - SOURCE_IP
                              - HTTP_COOKIE
                              type: string
                            tags:
                              description: tags are all the labels on the pool.
                              items:
                                description: Name is the name of a resource in the
                                  cloud.
                                maxLength: 255
                                minLength: 1
                                pattern: ^[^,]*$
                                type: string
                              maxItems: 64
                              type: array
                              x-kubernetes-list-type: set
                          type: object
                          x-kubernetes-validations:
                          - message: set memberPort, or a port on every member
                            rule: has(self.memberPort) || !has(self.members) || self.members.all(m,
                              has(m.port))
                        port:
                          description: port is the port that clients connect to.
                          maximum: 65535
                          minimum: 1
                          type: integer
                        protocol:
                          description: |-
                            protocol is what clients speak. HTTPS passes TLS through, and
                            TERMINATED_HTTPS ends it. Changing it rebuilds the listener, which drops
                            its connections.
                          enum:
                          - TCP
                          - UDP
                          - SCTP
                          - HTTP
                          - HTTPS
                          - TERMINATED_HTTPS
                          type: string
                        tags:
                          description: tags are all the labels on the listener.
                          items:
                            description: Name is the name of a resource in the cloud.
                            maxLength: 255
                            minLength: 1
                            pattern: ^[^,]*$
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                        timeoutClientData:
                          description: |-
                            timeoutClientData is how many milliseconds a client may stay silent.
                            Omitted, the cloud chooses.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        timeoutMemberConnect:
                          description: |-
                            timeoutMemberConnect is how many milliseconds connecting to a member may
                            take. Omitted, the cloud chooses.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        timeoutMemberData:
                          description: |-
                            timeoutMemberData is how many milliseconds a member may stay silent.
                            Omitted, the cloud chooses.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        timeoutTCPInspect:
                          description: |-
                            timeoutTCPInspect is how many milliseconds to wait for more packets to
                            inspect. Omitted, the cloud chooses.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                      required:
                      - port
                      - protocol
                      type: object
                      x-kubernetes-validations:
                      - message: 'defaultTLSContainerRef and protocol: TERMINATED_HTTPS
                          go together; set both or neither'
                        rule: has(self.defaultTLSContainerRef) == (self.protocol ==
                          'TERMINATED_HTTPS')
                      - message: insertHeaders needs the protocol HTTP or TERMINATED_HTTPS
                        rule: '!has(self.insertHeaders) || size(self.insertHeaders)
                          == 0 || self.protocol in [''HTTP'', ''TERMINATED_HTTPS'']'
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: two listeners may share a port only if they differ
                        in being over TCP, UDP or SCTP
                      rule: self.all(a, self.exists_one(b, a.port == b.port && (a.protocol
                        == 'UDP') == (b.protocol == 'UDP') && (a.protocol == 'SCTP')
                        == (b.protocol == 'SCTP')))
                  name:
                    description: |-
                      name is the load balancer's name in the cloud. Omitted, it is the object's
                      name.
                    maxLength: 255
                    minLength: 1
                    pattern: ^[^,]*$
                    type: string
                  networkRef:
                    description: |-
                      networkRef names the Network object that the load balancer's address is
                      on. Omitted, it is that of the subnet or the port.
                    maxLength: 253
                    minLength: 1
                    type: string
                  portRef:
                    description: |-
                      portRef names a Port object that holds the load balancer's address.
                      Omitted, the cloud creates a port, which is deleted with the load
                      balancer.
                    maxLength: 253
                    minLength: 1
                    type: string
                  provider:
                    description: |-
                      provider is the cloud's implementation, such as amphora or ovn. Omitted,
                      the cloud chooses.
                    maxLength: 255
                    minLength: 1
                    type: string
                  serialAPICalls:
                    description: |-
                      serialAPICalls creates each listener, pool, member and monitor with a
                      request of its own, for a provider that cannot take several at once.
                    type: boolean
                  subnetRef:
                    description: |-
                      subnetRef names the Subnet object that the load balancer's address is on.
                      Omitted, the cloud takes a subnet of the network or the port.
                    maxLength: 253
                    minLength: 1
                    type: string
                  tags:
                    description: |-
                      tags are labels on the load balancer. They may not hold a comma, start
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
                  vipAddress:
                    description: |-
                      vipAddress is the address that clients connect to. Omitted, the cloud
                      chooses.
                    maxLength: 45
                    type: string
                    x-kubernetes-validations:
                    - message: must be an IP address
                      rule: isIP(self)
                type: object
                x-kubernetes-validations:
                - message: set at least one of subnetRef, networkRef and portRef
                  rule: has(self.subnetRef) || has(self.networkRef) || has(self.portRef)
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
                description: resource is the load balancer as the cloud last showed
                  it.
                properties:
                  adminStateUp:
                    description: adminStateUp says whether it is allowed to carry
                      traffic.
                    type: boolean
                  availabilityZone:
                    description: availabilityZone is the Octavia zone that it runs
                      in.
                    type: string
                  createdAt:
                    description: createdAt is when it was created.
                    format: date-time
                    type: string
                  description:
                    description: description is the description, without the ownership
                      mark.
                    type: string
                  flavorID:
                    description: flavorID is the id of its Octavia flavor.
                    type: string
                  listeners:
                    description: listeners are its listeners, by port.
                    items:
                      description: ListenerStatus is a listener as the cloud shows
                        it.
                      properties:
                        allowedCIDRs:
                          description: allowedCIDRs are the only ranges that clients
                            may come from.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        id:
                          description: id is the listener's id.
                          type: string
                        name:
                          description: name is its name.
                          type: string
                        operatingStatus:
                          description: operatingStatus says how well it works.
                          type: string
                        pool:
                          description: pool is where its traffic goes.
                          properties:
                            id:
                              description: id is the pool's id.
                              type: string
                            inactiveMembers:
                              description: inactiveMembers are the members whose provisioning
                                status is not ACTIVE.
                              items:
                                description: MemberStatus is a member as the cloud
                                  shows it.
                                properties:
                                  address:
                                    description: address is the member's address.
                                    type: string
                                  port:
                                    description: port is the port that it serves on.
                                    type: integer
                                  provisioningStatus:
                                    description: provisioningStatus says how far the
                                      cloud is with it.
                                    type: string
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            memberCount:
                              description: memberCount is the number of its members.
                              type: integer
                            memberSubnetIDs:
                              description: memberSubnetIDs are the ids of the subnets
                                that its members are reached on.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            method:
                              description: method is how a member is picked for a
                                connection.
                              type: string
                            monitor:
                              description: monitor is what checks its members.
                              properties:
                                id:
                                  description: id is the monitor's id.
                                  type: string
                                name:
                                  description: name is its name.
                                  type: string
                                provisioningStatus:
                                  description: provisioningStatus says how far the
                                    cloud is with it.
                                  type: string
                                type:
                                  description: type is the kind of check.
                                  type: string
                              type: object
                            name:
                              description: name is its name.
                              type: string
                            operatingStatus:
                              description: |-
                                operatingStatus says how well it works. DEGRADED means that some members
                                fail their checks.
                              type: string
                            protocol:
                              description: protocol is what the load balancer speaks
                                to its members.
                              type: string
                            provisioningStatus:
                              description: provisioningStatus says how far the cloud
                                is with it.
                              type: string
                            tags:
                              description: tags are its tags.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        port:
                          description: port is the port that clients connect to.
                          type: integer
                        protocol:
                          description: protocol is what clients speak.
                          type: string
                        provisioningStatus:
                          description: provisioningStatus says how far the cloud is
                            with it.
                          type: string
                        tags:
                          description: tags are its tags.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  name:
                    description: name is the name in the cloud.
                    type: string
                  operatingStatus:
                    description: operatingStatus says how well it works, such as ONLINE
                      or DEGRADED.
                    type: string
                  projectID:
                    description: projectID is the id of the project that it belongs
                      to.
                    type: string
                  provider:
                    description: provider is the cloud's implementation.
                    type: string
                  provisioningStatus:
                    description: |-
                      provisioningStatus says how far the cloud is with it, such as ACTIVE,
                      PENDING_UPDATE or ERROR.
                    type: string
                  tags:
                    description: tags are its tags.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  vipAddress:
                    description: vipAddress is the address that clients connect to.
                    type: string
                  vipNetworkID:
                    description: vipNetworkID is the id of the network that the address
                      is on.
                    type: string
                  vipPortID:
                    description: vipPortID is the id of the port that holds that address.
                    type: string
                  vipSubnetID:
                    description: vipSubnetID is the id of the subnet that the address
                      is on.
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
