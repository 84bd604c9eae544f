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
    kind: InstanceGroup
    listKind: InstanceGroupList
    plural: instancegroups
    singular: instancegroup
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          InstanceGroup is a number of like servers in a Cluster, which gives it the
          subnets, security groups and key pair that a group on its own has to name.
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
                  additionalSecurityGroups are the names or ids of groups that the cloud has,
                  which every member's port gets beside its role's.
                items:
                  description: Text is a short string that isn't empty.
                  maxLength: 255
                  minLength: 1
                  type: string
                type: array
              associatePublicIp:
                description: |-
                  associatePublicIp: false withholds the floating IP that a bastion gets, and
                  a server on a Public or Utility subnet.
                type: boolean
              cloudLabels:
                additionalProperties:
                  type: string
                description: cloudLabels become every member's metadata, on top of
                  the Cluster's.
                type: object
              foreign:
                description: |-
                  foreign decides about entries that others add to the members' servers and
                  ports.
                properties:
                  allowedAddressPairs:
                    description: |-
                      allowedAddressPairs decides about address pairs that someone else added.
                      Omitted, it is Keep.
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
                      metadata decides about metadata keys that someone else added. Omitted, it
                      is Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                  ports:
                    description: |-
                      ports decides about attached ports that someone else added. Omitted, it
                      is Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                  securityGroups:
                    description: |-
                      securityGroups decides about security groups that someone else added.
                      Omitted, it is Remove, since they grant access.
                    enum:
                    - Keep
                    - Remove
                    type: string
                  tags:
                    description: tags decides about tags that someone else added.
                      Omitted, it is Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                  volumes:
                    description: |-
                      volumes decides about attached volumes that someone else added. Omitted,
                      it is Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                type: object
              image:
                description: image is the name or id of the image.
                type: string
              machineType:
                description: machineType is the name or id of the flavor.
                type: string
              maxSize:
                description: |-
                  maxSize is the number above which servers are deleted. Omitted, it is
                  minSize.
                maximum: 1000
                minimum: 0
                type: integer
              minSize:
                description: minSize is how many servers are made. Omitted, it is
                  2 for nodes, else 1.
                maximum: 1000
                minimum: 0
                type: integer
              role:
                description: role is ControlPlane, Node or Bastion.
                enum:
                - ControlPlane
                - Master
                - Node
                - Bastion
                type: string
              subnets:
                description: subnets name those of the Cluster that members are placed
                  on, in turn.
                items:
                  description: Text is a short string that isn't empty.
                  maxLength: 255
                  minLength: 1
                  type: string
                type: array
              zones:
                description: |-
                  zones are those that members run in, in turn. Omitted, each runs in the
                  zone of its subnet.
                items:
                  description: Text is a short string that isn't empty.
                  maxLength: 255
                  minLength: 1
                  type: string
                type: array
            required:
            - role
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
