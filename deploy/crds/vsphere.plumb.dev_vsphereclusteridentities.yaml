---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io/move-hierarchy: ""
  name: vsphereclusteridentities.vsphere.plumb.dev
spec:
  group: vsphere.plumb.dev
  names:
    categories:
    - cluster-api
    kind: VSphereClusterIdentity
    listKind: VSphereClusterIdentityList
    plural: vsphereclusteridentities
    singular: vsphereclusteridentity
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.secretName
      name: Secret
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          VSphereClusterIdentity shares a vCenter account with some namespaces, whose
          users cannot read its password.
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
              allowedNamespaces:
                description: allowedNamespaces says who may use the account. Omitted,
                  nobody may.
                properties:
                  selector:
                    description: selector matches the labels of a namespace. Omitted
                      or empty, it matches all.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
              secretName:
                description: |-
                  secretName names a Secret in the operator's own namespace, with the keys
                  server, username and password.
                maxLength: 253
                minLength: 1
                type: string
            required:
            - secretName
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
