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
    categories:
    - plumb
    kind: InstanceGroup
    listKind: InstanceGroupList
    plural: instancegroups
    singular: instancegroup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.minSize
      name: Size
      type: integer
    - jsonPath: .status.readyReplicas
      name: Running
      type: integer
    - jsonPath: .status.outdatedReplicas
      name: Outdated
      type: integer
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
          InstanceGroup is a number of identical servers, named after the group with
          the suffixes -1, -2 and so on. On OpenStack each has a port of the same name;
          on vSphere each is a VSphereMachine created from a template.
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
                  additionalSecurityGroups are the names or ids of groups that already
                  exist in the cloud, and apply to every member's port as well. A name must
                  match exactly one group.
                items:
                  description: Text is a short string that isn't empty.
                  maxLength: 255
                  minLength: 1
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              allowedAddressPairs:
                description: |-
                  allowedAddressPairs are further source addresses that every member may
                  send from, such as a virtual IP or a range of pods.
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
                      description: mac is the Ethernet address that goes with it.
                        Omitted, it is the port's.
                      format: mac
                      pattern: ^([0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}$
                      type: string
                  required:
                  - ip
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              associatePublicIp:
                description: |-
                  associatePublicIp gives each member a floating IP. Omitted, they have
                  none.
                type: boolean
              bootFromVolume:
                description: |-
                  bootFromVolume gives each member a root volume created from the image.
                  Omitted, members boot from the flavor's own disk.
                type: boolean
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
              cloudLabels:
                additionalProperties:
                  type: string
                description: |-
                  cloudLabels become every member's server metadata. Keys are made of
                  letters, digits, spaces and the signs - _ : and the dot, and may not
                  start with plumb1.
                maxProperties: 128
                type: object
                x-kubernetes-validations:
                - message: 'a key takes 1 to 255 letters, digits, spaces and the signs
                    - _ : .'
                  rule: self.all(k, k.matches('^[a-zA-Z0-9_:. -]+$') && size(k) <=
                    255)
                - message: the prefix plumb1 is reserved for ownership marks; choose
                    another
                  rule: self.all(k, !k.matches('^(?i)plumb1'))
                - message: a value takes at most 255 characters
                  rule: self.all(k, size(self[k]) <= 255)
              floatingNetworkRef:
                description: |-
                  floatingNetworkRef names the external Network object that the floating
                  IPs come from. It needs associatePublicIp. Omitted, it is the cloud's
                  only external network.
                maxLength: 253
                minLength: 1
                type: string
              foreign:
                description: |-
                  foreign says what happens to entries that others add to the shared lists
                  of the members' servers and ports.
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
                description: image is the name or id of the members' image in the
                  cloud.
                maxLength: 255
                minLength: 1
                type: string
              keypairRef:
                description: |-
                  keypairRef names the KeyPair object whose public key members are given.
                  Omitted, they get none.
                maxLength: 253
                minLength: 1
                type: string
              machineTemplateRef:
                description: |-
                  machineTemplateRef names the VSphereMachineTemplate object that members
                  are created from. Omitted, the group is on OpenStack, and needs
                  machineType, image and subnetRefs.
                maxLength: 253
                minLength: 1
                type: string
              machineType:
                description: machineType is the name or id of the members' flavor
                  in the cloud.
                maxLength: 255
                minLength: 1
                type: string
              managedOptions:
                description: managedOptions tunes how the members are treated.
                properties:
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
              minSize:
                description: minSize is the number of members.
                maximum: 1000
                minimum: 0
                type: integer
              rootVolumeSize:
                description: |-
                  rootVolumeSize is the size of each root volume in GiB. It is required
                  with bootFromVolume, and not allowed without.
                minimum: 1
                type: integer
              rootVolumeType:
                description: |-
                  rootVolumeType is the name or id of the root volumes' type. It needs
                  bootFromVolume. Omitted, it is the cloud's default type.
                maxLength: 255
                minLength: 1
                type: string
              securityGroupRefs:
                description: |-
                  securityGroupRefs name SecurityGroup objects that apply to every member's
                  port. With neither these nor additionalSecurityGroups, none does.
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
              serverGroupPolicy:
                description: |-
                  serverGroupPolicy is how members are placed on hosts. Omitted, it is
                  soft-anti-affinity: apart where possible.
                enum:
                - affinity
                - anti-affinity
                - soft-affinity
                - soft-anti-affinity
                type: string
              subnetRefs:
                description: |-
                  subnetRefs name the Subnet objects that members are placed on, in turn.
                  Each member is on one.
                items:
                  description: |-
                    Ref is the name of another object in the same namespace, never a name or an
                    id in the cloud.
                  maxLength: 253
                  minLength: 1
                  type: string
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              userData:
                description: |-
                  userData is what cloud-init, or its like, is given at each member's first
                  boot. Omitted, there is none, or on vSphere, the template's.
                properties:
                  secretRef:
                    description: secretRef names a Secret that holds the user data
                      under the key value.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - secretRef
                type: object
              zones:
                description: |-
                  zones are the availability zones that members are placed in, in turn.
                  Omitted, the cloud chooses.
                items:
                  description: Text is a short string that isn't empty.
                  maxLength: 255
                  minLength: 1
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
            required:
            - minSize
            type: object
            x-kubernetes-validations:
            - message: 'floatingNetworkRef needs associatePublicIp: true'
              rule: '!has(self.floatingNetworkRef) || (has(self.associatePublicIp)
                && self.associatePublicIp)'
            - message: 'rootVolumeSize and bootFromVolume: true go together; set both
                or neither'
              rule: has(self.rootVolumeSize) == (has(self.bootFromVolume) && self.bootFromVolume)
            - message: 'rootVolumeType needs bootFromVolume: true'
              rule: '!has(self.rootVolumeType) || (has(self.bootFromVolume) && self.bootFromVolume)'
            - message: set machineType, image and subnetRefs, or for vSphere, machineTemplateRef
              rule: has(self.machineTemplateRef) || (has(self.machineType) && has(self.image)
                && has(self.subnetRefs))
            - message: with machineTemplateRef, the template describes the members;
                keep only minSize, userData and managedOptions beside it
              rule: '!has(self.machineTemplateRef) || !(has(self.machineType) || has(self.image)
                || has(self.zones) || has(self.subnetRefs) || has(self.securityGroupRefs)
                || has(self.additionalSecurityGroups) || has(self.allowedAddressPairs)
                || has(self.associatePublicIp) || has(self.bootFromVolume) || has(self.keypairRef)
                || has(self.cloudLabels) || has(self.serverGroupPolicy) || has(self.foreign)
                || has(self.cloudCredentialsRef))'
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
              lastSyncTime:
                description: lastSyncTime is when the rest of this status last changed.
                format: date-time
                type: string
              members:
                description: members describe each member.
                items:
                  description: Member is the observed state of one member of a group.
                  properties:
                    addresses:
                      description: addresses are the addresses of its port, or those
                        that its guest reports.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    floatingIP:
                      description: floatingIP is its external address, if it has one.
                      type: string
                    name:
                      description: name is the name of its server and of its port.
                      type: string
                    outdated:
                      description: outdated says that it waits for a disruptive change
                        or a replacement.
                      type: boolean
                    serverID:
                      description: serverID is the id of its server, if it has one.
                      type: string
                    status:
                      description: status is the state of its server, such as BUILD,
                        ACTIVE or poweredOn.
                      type: string
                    zone:
                      description: zone is the availability zone that it runs in.
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              observedGeneration:
                description: observedGeneration is the generation that this status
                  is about.
                format: int64
                type: integer
              outdatedReplicas:
                description: |-
                  outdatedReplicas is the number of members that wait for a disruptive
                  change or a replacement.
                type: integer
              readyReplicas:
                description: readyReplicas is the number of members that can be used.
                type: integer
              replicas:
                description: replicas is the number of members that have a server.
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
      scale:
        specReplicasPath: .spec.minSize
        statusReplicasPath: .status.replicas
      status: {}
