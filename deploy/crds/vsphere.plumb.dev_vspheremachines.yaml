---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
  name: vspheremachines.vsphere.plumb.dev
spec:
  group: vsphere.plumb.dev
  names:
    categories:
    - plumb
    - vsphere
    - cluster-api
    kind: VSphereMachine
    listKind: VSphereMachineList
    plural: vspheremachines
    singular: vspheremachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.id
      name: ID
      type: string
    - jsonPath: .status.powerState
      name: Power
      type: string
    - jsonPath: .status.addresses[?(@.type=="InternalIP")].address
      name: Internal-IP
      type: string
    - jsonPath: .status.addresses[?(@.type=="ExternalIP")].address
      name: External-IP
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
          VSphereMachine is a virtual machine, cloned from a template. It stands
          alone, or is the infrastructure of a Cluster API Machine.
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
              additionalDisksGiB:
                description: additionalDisksGiB grows the template's further disks,
                  in their order.
                items:
                  format: int32
                  maximum: 65536
                  minimum: 1
                  type: integer
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              addressRules:
                description: |-
                  addressRules decide the type of each address in the status, and never
                  change the VM. Omitted, they are the VSphereCluster's; with none at all,
                  every address is an ExternalIP.
                properties:
                  excludeCIDRs:
                    description: |-
                      excludeCIDRs are the ranges whose addresses are left out, such as a control
                      plane's floating address.
                    items:
                      description: CIDR is an IPv4 or IPv6 address with a prefix length.
                      format: cidr
                      maxLength: 49
                      type: string
                      x-kubernetes-validations:
                      - message: must be a CIDR
                        rule: isCIDR(self)
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: set
                  externalCIDRs:
                    description: externalCIDRs are the ranges whose addresses are
                      ExternalIP.
                    items:
                      description: CIDR is an IPv4 or IPv6 address with a prefix length.
                      format: cidr
                      maxLength: 49
                      type: string
                      x-kubernetes-validations:
                      - message: must be a CIDR
                        rule: isCIDR(self)
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: set
                  externalNetworks:
                    description: |-
                      externalNetworks name the VM networks whose addresses are ExternalIP,
                      unless a CIDR decides.
                    items:
                      description: Text is a short string that isn't empty.
                      maxLength: 255
                      minLength: 1
                      type: string
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: set
                  internalCIDRs:
                    description: |-
                      internalCIDRs are the ranges, public ones too, whose addresses are
                      InternalIP.
                    items:
                      description: CIDR is an IPv4 or IPv6 address with a prefix length.
                      format: cidr
                      maxLength: 49
                      type: string
                      x-kubernetes-validations:
                      - message: must be a CIDR
                        rule: isCIDR(self)
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: set
                  internalNetworks:
                    description: |-
                      internalNetworks name the VM networks whose addresses are InternalIP,
                      unless a CIDR decides.
                    items:
                      description: Text is a short string that isn't empty.
                      maxLength: 255
                      minLength: 1
                      type: string
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: set
                  keepExternal:
                    description: |-
                      keepExternal publishes each InternalIP as an ExternalIP too, for whatever
                      still selects on that type. Omitted, it is false.
                    type: boolean
                  unmatched:
                    description: |-
                      unmatched says what happens to an address that no rule matches. Omitted,
                      it is External.
                    enum:
                    - External
                    - Internal
                    - Omit
                    type: string
                type: object
              antiAffinityGroup:
                description: |-
                  antiAffinityGroup keeps the machines of one owner and namespace that name
                  the same group on different hosts, as far as there are hosts. Omitted, the
                  group is the Machine's control plane or deployment, or else there is none.
                maxLength: 253
                minLength: 1
                type: string
              cloneMode:
                description: |-
                  cloneMode is linkedClone to share the disks of one of the template's
                  snapshots, or fullClone to copy them. Omitted, it is linkedClone if the
                  template has a snapshot and none of its disks is to grow.
                enum:
                - fullClone
                - linkedClone
                type: string
              cryptoKeyID:
                description: cryptoKeyID is the id of the key that encrypts the VM.
                maxLength: 255
                minLength: 1
                type: string
              cryptoProfile:
                description: cryptoProfile names the storage policy that encrypts
                  the VM.
                maxLength: 255
                minLength: 1
                type: string
              customVMXKeys:
                additionalProperties:
                  type: string
                description: customVMXKeys are advanced settings of the VM.
                maxProperties: 256
                type: object
              dataDisks:
                description: dataDisks are new, empty disks on the first disk's controller.
                items:
                  description: DataDisk is a disk that is created for the VM, and
                    deleted with it.
                  properties:
                    name:
                      description: name distinguishes the disk from the machine's
                        others.
                      maxLength: 255
                      minLength: 1
                      type: string
                    provisioningMode:
                      description: |-
                        provisioningMode says when the disk's space is allocated and zeroed.
                        Omitted, the datastore or the storage policy decides.
                      enum:
                      - Thin
                      - Thick
                      - EagerlyZeroed
                      type: string
                    sizeGiB:
                      description: sizeGiB is the disk's size, which can only grow.
                      format: int32
                      maximum: 65536
                      minimum: 1
                      type: integer
                  required:
                  - name
                  - sizeGiB
                  type: object
                maxItems: 29
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              datacenter:
                description: |-
                  datacenter is the name or path of the VM's datacenter. Omitted, it is the
                  only one.
                maxLength: 2048
                minLength: 1
                type: string
              datastore:
                description: |-
                  datastore is the name or path of the datastore for the VM's files.
                  Omitted, it is one that suits storagePolicyName, or else the only one.
                maxLength: 2048
                minLength: 1
                type: string
              diskGiB:
                description: |-
                  diskGiB grows the template's first disk, which can't shrink. Omitted, the
                  disk keeps its size.
                format: int32
                maximum: 65536
                minimum: 1
                type: integer
              folder:
                description: |-
                  folder is the name or path of the VM's folder. Omitted, it is the
                  datacenter's own folder for VMs.
                maxLength: 2048
                minLength: 1
                type: string
              foreign:
                description: foreign says what happens to what others add to the VM.
                properties:
                  customVMXKeys:
                    description: |-
                      customVMXKeys is the policy for advanced settings that someone else
                      added. Only Keep is supported, since vSphere keeps its own settings there
                      too.
                    enum:
                    - Keep
                    - Remove
                    type: string
                  disks:
                    description: |-
                      disks is the policy for disks that someone else attached. Remove detaches
                      them, and never deletes their files. Omitted, it is Keep.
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
                  tags:
                    description: |-
                      tags is the policy for tags that someone else attached. Omitted, it is
                      Keep.
                    enum:
                    - Keep
                    - Remove
                    type: string
                type: object
              ftEncryptionMode:
                description: |-
                  ftEncryptionMode says whether Fault Tolerance's traffic is encrypted.
                  Omitted, it is as in the template.
                enum:
                - ftEncryptionDisabled
                - ftEncryptionOpportunistic
                - ftEncryptionRequired
                type: string
              guestSoftPowerOffTimeoutSeconds:
                description: |-
                  guestSoftPowerOffTimeoutSeconds is how long trySoft waits for the guest.
                  Omitted, it is 300.
                format: int32
                maximum: 86400
                minimum: 1
                type: integer
              hardwareVersion:
                description: |-
                  hardwareVersion, such as vmx-19, is what the virtual hardware is upgraded
                  to. Omitted, it is the template's.
                pattern: ^vmx-[0-9]{1,3}$
                type: string
              hostAffinity:
                description: hostAffinity keeps the VM on some hosts. Omitted, any
                  host will do.
                properties:
                  hostGroupName:
                    description: |-
                      hostGroupName names the host group. A VM does not join unless a rule ties
                      the two groups.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  vmGroupName:
                    description: vmGroupName names the VM group, which the VM joins
                      before it first starts.
                    maxLength: 2048
                    minLength: 1
                    type: string
                required:
                - hostGroupName
                - vmGroupName
                type: object
              identityRef:
                description: |-
                  identityRef says where the operator finds this object's credentials. It
                  needs server. Omitted, they are the VSphereCluster's, or else those that
                  Plumb was started with.
                properties:
                  kind:
                    description: kind says what name is the name of.
                    enum:
                    - Secret
                    - VSphereClusterIdentity
                    type: string
                  name:
                    description: |-
                      name names a Secret in the same namespace, with the keys server, username
                      and password; or a VSphereClusterIdentity that allows this namespace.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              managedOptions:
                description: managedOptions tunes how the VM is treated.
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
              memoryMiB:
                description: memoryMiB is the size of the memory. Omitted, it is the
                  template's.
                format: int64
                minimum: 4
                type: integer
              migrateEncryption:
                description: |-
                  migrateEncryption says whether vMotion's traffic is encrypted. Omitted, it
                  is as in the template.
                enum:
                - disabled
                - opportunistic
                - required
                type: string
              naming:
                description: naming derives the VM's name. Omitted, it is the object's
                  name.
                properties:
                  template:
                    description: |-
                      template is a Go template that is given .machine.name, and the functions
                      trimSuffix and trunc. The result is cut to 63 characters. Omitted, it is
                      the object's name.
                    maxLength: 1024
                    minLength: 1
                    type: string
                type: object
              nestedHV:
                description: nestedHV lets the guest run a hypervisor. Omitted, it
                  is as in the template.
                type: boolean
              network:
                description: network declares the VM's interfaces, which replace the
                  template's.
                properties:
                  devices:
                    description: devices are the virtual NICs, in hardware order.
                    items:
                      description: NetworkDevice is a virtual NIC.
                      properties:
                        addressesFromPools:
                          description: |-
                            addressesFromPools each give the device a static address, through an
                            IPAddressClaim. They serve only a machine of Cluster API's.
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
                        deviceName:
                          description: |-
                            deviceName is the interface's name in the guest. Omitted, it is eth and
                            the device's position, from 0.
                          pattern: ^[a-zA-Z0-9_.-]{1,15}$
                          type: string
                        dhcp4:
                          description: dhcp4 has the guest lease an IPv4 address.
                            Omitted, it is false.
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
                          description: |-
                            dhcp6 has the guest lease an IPv6 address, and accept router
                            advertisements. Omitted, it is false.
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
                        gateway4:
                          description: gateway4 is the default gateway for IPv4.
                          maxLength: 45
                          type: string
                          x-kubernetes-validations:
                          - message: must be an IPv4 address
                            rule: isIP(self) && !self.contains(':')
                        gateway6:
                          description: gateway6 is the default gateway for IPv6.
                          maxLength: 45
                          type: string
                          x-kubernetes-validations:
                          - message: must be an IPv6 address
                            rule: isIP(self) && self.contains(':')
                        ipAddrs:
                          description: ipAddrs are static addresses, each with its
                            prefix length.
                          items:
                            description: CIDR is an IPv4 or IPv6 address with a prefix
                              length.
                            format: cidr
                            maxLength: 49
                            type: string
                            x-kubernetes-validations:
                            - message: must be a CIDR
                              rule: isCIDR(self)
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: set
                        macAddr:
                          description: macAddr is the NIC's Ethernet address. Omitted,
                            vCenter chooses.
                          format: mac
                          pattern: ^([0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}$
                          type: string
                        mtu:
                          description: mtu is the size of the largest packet. Omitted,
                            the guest chooses.
                          format: int64
                          maximum: 65535
                          minimum: 68
                          type: integer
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
                        routes:
                          description: routes are static routes through this device.
                          items:
                            description: Route sends the traffic for a range of addresses
                              through a neighbour.
                            properties:
                              metric:
                                description: metric ranks routes to one range, lowest
                                  first. Omitted, the guest chooses.
                                format: int32
                                maximum: 2147483647
                                minimum: 0
                                type: integer
                              to:
                                description: to is the range of addresses that the
                                  route is for, or default.
                                maxLength: 49
                                type: string
                                x-kubernetes-validations:
                                - message: must be an IP address, a CIDR or default
                                  rule: self == 'default' || isIP(self) || isCIDR(self)
                              via:
                                description: via is the address that their traffic
                                  is sent to.
                                maxLength: 45
                                type: string
                                x-kubernetes-validations:
                                - message: must be an IP address
                                  rule: isIP(self)
                            required:
                            - to
                            - via
                            type: object
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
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
                        skipIPAllocation:
                          description: |-
                            skipIPAllocation says that the device is meant to have no address.
                            Omitted, it is false.
                          type: boolean
                      required:
                      - networkName
                      type: object
                    maxItems: 10
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                  routes:
                    description: routes are added to every device.
                    items:
                      description: Route sends the traffic for a range of addresses
                        through a neighbour.
                      properties:
                        metric:
                          description: metric ranks routes to one range, lowest first.
                            Omitted, the guest chooses.
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        to:
                          description: to is the range of addresses that the route
                            is for, or default.
                          maxLength: 49
                          type: string
                          x-kubernetes-validations:
                          - message: must be an IP address, a CIDR or default
                            rule: self == 'default' || isIP(self) || isCIDR(self)
                        via:
                          description: via is the address that their traffic is sent
                            to.
                          maxLength: 45
                          type: string
                          x-kubernetes-validations:
                          - message: must be an IP address
                            rule: isIP(self)
                      required:
                      - to
                      - via
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - devices
                type: object
              numCPUs:
                description: numCPUs is the number of virtual processors. Omitted,
                  it is the template's.
                format: int32
                maximum: 4096
                minimum: 1
                type: integer
              numCoresPerSocket:
                description: |-
                  numCoresPerSocket is how many of those processors share a socket. Omitted,
                  it is the template's.
                format: int32
                maximum: 4096
                minimum: 0
                type: integer
              os:
                description: |-
                  os is Linux or Windows, whose names are cut to 15 characters. Omitted, it
                  is Linux.
                enum:
                - Linux
                - Windows
                type: string
              pciDevices:
                description: |-
                  pciDevices are passed through from the host. With any, all of the VM's
                  memory is reserved.
                items:
                  description: PCIDevice is a device of the host, or a share of one
                    of its GPUs.
                  properties:
                    customLabel:
                      description: |-
                        customLabel is the hardware label that the host's device must have.
                        Omitted, any device with the two ids will do.
                      maxLength: 255
                      minLength: 1
                      type: string
                    deviceId:
                      description: deviceId is the device's PCI id, in decimal. It
                        needs vendorId.
                      format: int32
                      maximum: 65535
                      minimum: 0
                      type: integer
                    vGPUProfile:
                      description: vGPUProfile names a virtual GPU's profile. Set
                        this or the two ids.
                      maxLength: 255
                      minLength: 1
                      type: string
                    vendorId:
                      description: vendorId is the vendor's PCI id, in decimal. It
                        needs deviceId.
                      format: int32
                      maximum: 65535
                      minimum: 0
                      type: integer
                  type: object
                  x-kubernetes-validations:
                  - message: set either deviceId with vendorId, or vGPUProfile
                    rule: has(self.deviceId) == has(self.vendorId) && has(self.deviceId)
                      != has(self.vGPUProfile)
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              powerOffMode:
                description: |-
                  powerOffMode says how the VM is stopped: hard cuts the power, soft waits
                  for the guest to shut down, and trySoft waits only for the timeout.
                  Omitted, it is trySoft for a restart and hard for a delete.
                enum:
                - hard
                - soft
                - trySoft
                type: string
              providerID:
                description: |-
                  providerID is vsphere:// and a BIOS UUID. It binds the machine to that
                  VM, which is taken over if it has no mark, and is never recreated or
                  replaced. Under Cluster API, the operator writes it.
                pattern: ^vsphere://[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
                type: string
              resourcePool:
                description: |-
                  resourcePool is the name or path of the VM's resource pool. Omitted, it is
                  the top one of the datacenter's only cluster or host.
                maxLength: 2048
                minLength: 1
                type: string
              resources:
                description: resources reserves and limits the VM's share of its host.
                properties:
                  limits:
                    description: limits are the most that the VM may use.
                    properties:
                      cpu:
                        description: cpu is in hertz, such as 2G or 500M. Omitted,
                          it is as in the template.
                        pattern: ^[0-9]{1,18}(\.[0-9]{1,9})?([KMGT]i|[kMGT])?$
                        x-kubernetes-int-or-string: true
                      memory:
                        description: memory is in bytes, such as 4Gi. Omitted, it
                          is as in the template.
                        pattern: ^[0-9]{1,18}(\.[0-9]{1,9})?([KMGT]i|[kMGT])?$
                        x-kubernetes-int-or-string: true
                    type: object
                  requests:
                    description: requests are reserved for the VM.
                    properties:
                      cpu:
                        description: cpu is in hertz, such as 2G or 500M. Omitted,
                          it is as in the template.
                        pattern: ^[0-9]{1,18}(\.[0-9]{1,9})?([KMGT]i|[kMGT])?$
                        x-kubernetes-int-or-string: true
                      memory:
                        description: memory is in bytes, such as 4Gi. Omitted, it
                          is as in the template.
                        pattern: ^[0-9]{1,18}(\.[0-9]{1,9})?([KMGT]i|[kMGT])?$
                        x-kubernetes-int-or-string: true
                    type: object
                  shares:
                    description: shares weigh the VM against others when the host
                      runs short.
                    properties:
                      cpu:
                        description: cpu is the weight for processor time. Omitted,
                          it is as in the template.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      memory:
                        description: memory is the weight for memory. Omitted, it
                          is as in the template.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                type: object
              server:
                description: |-
                  server is the vCenter's host name or address, with a port unless that is
                  443. Omitted, it is the VSphereCluster's, or else the only vCenter that
                  Plumb was started with.
                maxLength: 255
                minLength: 1
                pattern: ^[a-zA-Z0-9_.:\[\]-]*$
                type: string
              snapshot:
                description: |-
                  snapshot names the snapshot that a linked clone starts from. Omitted, it
                  is the template's current one.
                maxLength: 2048
                minLength: 1
                type: string
              storagePolicyName:
                description: |-
                  storagePolicyName names the storage policy of the VM and its disks.
                  Omitted, none is asked for.
                maxLength: 2048
                minLength: 1
                type: string
              tagIDs:
                description: tagIDs are the URNs of the tags to attach to the VM.
                items:
                  description: Text is a short string that isn't empty.
                  maxLength: 255
                  minLength: 1
                  type: string
                maxItems: 128
                type: array
                x-kubernetes-list-type: set
              template:
                description: |-
                  template is the name, inventory path or instance UUID of the VM or
                  template to clone.
                maxLength: 2048
                minLength: 1
                type: string
              thumbprint:
                description: |-
                  thumbprint pins the vCenter's certificate by its SHA-256 or SHA-1 sum, in
                  pairs of hex digits with colons between them. Omitted, the certificate is
                  verified as Plumb's configuration says, or by the system's authorities.
                pattern: ^[0-9a-fA-F]{2}((:[0-9a-fA-F]{2}){19}|(:[0-9a-fA-F]{2}){31})$
                type: string
              userData:
                description: |-
                  userData is what cloud-init or Ignition is given at first boot. Omitted,
                  there is none. A Machine's bootstrap data takes its place.
                properties:
                  secretRef:
                    description: |-
                      secretRef names a Secret that holds the user data under the key value. Its
                      key format is cloud-config, which is assumed, or ignition.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - secretRef
                type: object
            required:
            - network
            - template
            type: object
            x-kubernetes-validations:
            - message: identityRef needs server, which says where its credentials
                are sent
              rule: '!has(self.identityRef) || has(self.server)'
          status:
            description: status is what was last seen in vCenter. It is ignored in
              a manifest.
            properties:
              addresses:
                description: |-
                  addresses are those that the guest reports for its virtual NICs, typed by
                  spec.addressRules, and then the VM's name.
                items:
                  description: MachineAddress is an address by which a machine is
                    reached.
                  properties:
                    address:
                      description: address is the IP address or the name.
                      type: string
                    type:
                      description: type is InternalIP, ExternalIP or InternalDNS.
                      type: string
                  required:
                  - address
                  - type
                  type: object
                type: array
                x-kubernetes-list-type: atomic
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
              failureDomain:
                description: failureDomain is the VSphereDeploymentZone that the VM
                  is in.
                type: string
              hardwareVersion:
                description: hardwareVersion is the version of the virtual hardware.
                type: string
              host:
                description: host is the name of the ESXi host that the VM is on.
                type: string
              id:
                description: id is the VM's BIOS UUID. It stays when the VM vanishes.
                type: string
              initialization:
                description: initialization is for Cluster API, as is failureDomain.
                properties:
                  provisioned:
                    description: |-
                      provisioned becomes true when the object is first usable, and stays so.
                      What happens later is in the conditions.
                    type: boolean
                type: object
              lastSyncTime:
                description: lastSyncTime is when the rest of this status last changed.
                format: date-time
                type: string
              memoryMiB:
                description: memoryMiB is the size of the memory.
                format: int64
                type: integer
              name:
                description: name is the VM's name.
                type: string
              network:
                description: network lists the virtual NICs, in hardware order.
                items:
                  description: NetworkStatus is a virtual NIC as vCenter shows it.
                  properties:
                    connected:
                      description: connected says whether its link is up.
                      type: boolean
                    ipAddrs:
                      description: ipAddrs are the addresses that the guest reports
                        for it.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    macAddr:
                      description: macAddr is the NIC's Ethernet address.
                      type: string
                    networkName:
                      description: networkName is the name of its network or port
                        group.
                      type: string
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              numCPUs:
                description: numCPUs is the number of virtual processors.
                format: int32
                type: integer
              observedGeneration:
                description: observedGeneration is the generation that this status
                  is about.
                format: int64
                type: integer
              powerState:
                description: powerState is poweredOn, poweredOff or suspended.
                type: string
              providerID:
                description: providerID is vsphere:// and the BIOS UUID, as on the
                  machine's Node.
                type: string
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
