---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io/move-hierarchy: ""
  name: vspherefailuredomains.vsphere.plumb.dev
spec:
  group: vsphere.plumb.dev
  names:
    categories:
    - cluster-api
    kind: VSphereFailureDomain
    listKind: VSphereFailureDomainList
    plural: vspherefailuredomains
    singular: vspherefailuredomain
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.region.name
      name: Region
      type: string
    - jsonPath: .spec.zone.name
      name: Zone
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: VSphereFailureDomain is a part of a vCenter that may fail by
          itself.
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
              region:
                description: |-
                  region is published among the failure domain's attributes. Plumb neither
                  creates nor checks its tag.
                properties:
                  name:
                    description: name is the tag's name.
                    maxLength: 255
                    minLength: 1
                    type: string
                  tagCategory:
                    description: tagCategory is the tag's category.
                    maxLength: 255
                    minLength: 1
                    type: string
                  type:
                    description: |-
                      type is what has the tag. ComputeCluster needs topology.computeCluster, and
                      HostGroup needs topology.hosts.
                    enum:
                    - Datacenter
                    - ComputeCluster
                    - HostGroup
                    type: string
                required:
                - name
                - tagCategory
                - type
                type: object
              topology:
                description: topology places each machine in this failure domain.
                properties:
                  computeCluster:
                    description: |-
                      computeCluster is the name or path of the cluster that a new VM's resource
                      pool has to be in. Its top pool serves a machine that is given no other.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  datacenter:
                    description: datacenter is the name or path of the VMs' datacenter.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  datastore:
                    description: datastore is the name or path of the VMs' datastore.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  hosts:
                    description: hosts is each machine's hostAffinity.
                    properties:
                      hostGroupName:
                        description: |-
                          hostGroupName names the host group. A VM does not join unless a rule ties
                          the two groups.
                        maxLength: 2048
                        minLength: 1
                        type: string
                      vmGroupName:
                        description: vmGroupName names the VM group, which the VM
                          joins before it first starts.
                        maxLength: 2048
                        minLength: 1
                        type: string
                    required:
                    - hostGroupName
                    - vmGroupName
                    type: object
                  networkConfigurations:
                    description: |-
                      networkConfigurations are used instead of networks, and can set more of
                      each device.
                    items:
                      description: NetworkConfiguration overrides a machine's device.
                        What is omitted stays as the machine has it.
                      properties:
                        addressesFromPools:
                          description: addressesFromPools each give the device an
                            address.
                          items:
                            description: PoolRef points to a pool of addresses of
                              Cluster API's IPAM.
                            properties:
                              apiGroup:
                                description: apiGroup is the group of the pool's kind.
                                maxLength: 255
                                minLength: 1
                                type: string
                              kind:
                                description: kind is the pool's kind.
                                maxLength: 255
                                minLength: 1
                                type: string
                              name:
                                description: name is the pool's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - apiGroup
                            - kind
                            - name
                            type: object
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                        dhcp4:
                          description: dhcp4 says whether the guest leases an IPv4
                            address.
                          type: boolean
                        dhcp4Overrides:
                          description: dhcp4Overrides tunes what the guest takes from
                            an IPv4 lease.
                          properties:
                            hostname:
                              description: hostname is sent to the DHCP server instead
                                of the machine's name.
                              maxLength: 255
                              minLength: 1
                              type: string
                            routeMetric:
                              description: routeMetric is the metric of the routes
                                in the lease.
                              format: int32
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                            sendHostname:
                              description: sendHostname says whether the DHCP server
                                is told the host name.
                              type: boolean
                            useDNS:
                              description: useDNS says whether the lease's DNS servers
                                are used.
                              type: boolean
                            useDomains:
                              description: |-
                                useDomains is "true" to search the lease's domain, "route" only to send
                                queries for it to this link's servers, or "false".
                              enum:
                              - "true"
                              - "false"
                              - route
                              type: string
                            useHostname:
                              description: useHostname says whether the lease's host
                                name is used.
                              type: boolean
                            useMTU:
                              description: useMTU says whether the lease's MTU is
                                used.
                              type: boolean
                            useNTP:
                              description: useNTP says whether the lease's time servers
                                are used.
                              type: boolean
                            useRoutes:
                              description: useRoutes is "true" or "false", for whether
                                the lease's routes are used.
                              enum:
                              - "true"
                              - "false"
                              type: string
                          type: object
                        dhcp6:
                          description: dhcp6 says whether the guest leases an IPv6
                            address.
                          type: boolean
                        dhcp6Overrides:
                          description: dhcp6Overrides tunes what the guest takes from
                            an IPv6 lease.
                          properties:
                            hostname:
                              description: hostname is sent to the DHCP server instead
                                of the machine's name.
                              maxLength: 255
                              minLength: 1
                              type: string
                            routeMetric:
                              description: routeMetric is the metric of the routes
                                in the lease.
                              format: int32
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                            sendHostname:
                              description: sendHostname says whether the DHCP server
                                is told the host name.
                              type: boolean
                            useDNS:
                              description: useDNS says whether the lease's DNS servers
                                are used.
                              type: boolean
                            useDomains:
                              description: |-
                                useDomains is "true" to search the lease's domain, "route" only to send
                                queries for it to this link's servers, or "false".
                              enum:
                              - "true"
                              - "false"
                              - route
                              type: string
                            useHostname:
                              description: useHostname says whether the lease's host
                                name is used.
                              type: boolean
                            useMTU:
                              description: useMTU says whether the lease's MTU is
                                used.
                              type: boolean
                            useNTP:
                              description: useNTP says whether the lease's time servers
                                are used.
                              type: boolean
                            useRoutes:
                              description: useRoutes is "true" or "false", for whether
                                the lease's routes are used.
                              enum:
                              - "true"
                              - "false"
                              type: string
                          type: object
                        nameservers:
                          description: nameservers are the addresses of DNS servers,
                            in order.
                          items:
                            description: IP is an IPv4 or IPv6 address.
                            maxLength: 45
                            type: string
                            x-kubernetes-validations:
                            - message: must be an IP address
                              rule: isIP(self)
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                        networkName:
                          description: networkName is the name or path of the network
                            or port group.
                          maxLength: 2048
                          minLength: 1
                          type: string
                        searchDomains:
                          description: searchDomains are tried, in order, for names
                            without a domain.
                          items:
                            description: Text is a short string that isn't empty.
                            maxLength: 255
                            minLength: 1
                            type: string
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - networkName
                      type: object
                    maxItems: 10
                    type: array
                    x-kubernetes-list-type: atomic
                  networks:
                    description: |-
                      networks replace the networks of a machine's devices, by position. Those
                      left over add devices that have no address.
                    items:
                      description: Path is a name or a path in vCenter's inventory.
                      maxLength: 2048
                      minLength: 1
                      type: string
                    maxItems: 10
                    type: array
                    x-kubernetes-list-type: atomic
                  template:
                    description: template is the VM or template to clone.
                    maxLength: 2048
                    minLength: 1
                    type: string
                required:
                - datacenter
                type: object
              zone:
                description: zone is published likewise.
                properties:
                  name:
                    description: name is the tag's name.
                    maxLength: 255
                    minLength: 1
                    type: string
                  tagCategory:
                    description: tagCategory is the tag's category.
                    maxLength: 255
                    minLength: 1
                    type: string
                  type:
                    description: |-
                      type is what has the tag. ComputeCluster needs topology.computeCluster, and
                      HostGroup needs topology.hosts.
                    enum:
                    - Datacenter
                    - ComputeCluster
                    - HostGroup
                    type: string
                required:
                - name
                - tagCategory
                - type
                type: object
            required:
            - region
            - topology
            - zone
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
