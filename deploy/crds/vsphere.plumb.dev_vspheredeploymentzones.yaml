---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io/move-hierarchy: ""
  name: vspheredeploymentzones.vsphere.plumb.dev
spec:
  group: vsphere.plumb.dev
  names:
    categories:
    - cluster-api
    kind: VSphereDeploymentZone
    listKind: VSphereDeploymentZoneList
    plural: vspheredeploymentzones
    singular: vspheredeploymentzone
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.server
      name: Server
      type: string
    - jsonPath: .spec.failureDomain
      name: Failure-Domain
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          VSphereDeploymentZone is a place for machines. Its name is what a Machine's
          failureDomain holds.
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
              controlPlane:
                description: |-
                  controlPlane says whether control plane machines may be placed there.
                  Omitted, they may.
                type: boolean
              failureDomain:
                description: failureDomain names a VSphereFailureDomain.
                maxLength: 253
                minLength: 1
                type: string
              placementConstraint:
                description: placementConstraint overrides the fields of the same
                  names in each machine.
                properties:
                  folder:
                    description: folder is the name or path of the VMs' folder.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  resourcePool:
                    description: resourcePool is the name or path of the VMs' resource
                      pool.
                    maxLength: 2048
                    minLength: 1
                    type: string
                type: object
              server:
                description: |-
                  server is the zone's vCenter. The zone serves only the VSphereClusters with
                  the same server.
                maxLength: 255
                minLength: 1
                pattern: ^[a-zA-Z0-9_.:\[\]-]*$
                type: string
            required:
            - failureDomain
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
