package v1alpha1

import openstack "plumb.dev/plumb/api/openstack/v1alpha1"

// NetworkSpec declares a VM's interfaces, and how its guest configures them.
type NetworkSpec struct {
	// devices are the virtual NICs, in hardware order.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=10
	Devices []NetworkDevice `json:"devices"`

	// routes are added to every device.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	Routes []Route `json:"routes,omitempty"`
}

// NetworkDevice is a virtual NIC.
type NetworkDevice struct {
	// networkName is the name or path of the network or port group.
	// +required
	NetworkName Path `json:"networkName"`

	// deviceName is the interface's name in the guest. Omitted, it is eth and
	// the device's position, from 0.
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9_.-]{1,15}$`
	DeviceName string `json:"deviceName,omitempty"`

	// macAddr is the NIC's Ethernet address. Omitted, vCenter chooses.
	MACAddr openstack.MAC `json:"macAddr,omitempty"`

	// mtu is the size of the largest packet. Omitted, the guest chooses.
	// +kubebuilder:validation:Minimum=68
	// +kubebuilder:validation:Maximum=65535
	MTU *int64 `json:"mtu,omitempty"`

	// dhcp4 has the guest lease an IPv4 address. Omitted, it is false.
	DHCP4 bool `json:"dhcp4,omitempty"`

	// dhcp6 has the guest lease an IPv6 address, and accept router
	// advertisements. Omitted, it is false.
	DHCP6 bool `json:"dhcp6,omitempty"`

	// dhcp4Overrides tunes what the guest takes from an IPv4 lease.
	DHCP4Overrides *DHCPOverrides `json:"dhcp4Overrides,omitempty"`

	// dhcp6Overrides tunes what the guest takes from an IPv6 lease.
	DHCP6Overrides *DHCPOverrides `json:"dhcp6Overrides,omitempty"`

	// ipAddrs are static addresses, each with its prefix length.
	// +listType=set
	// +kubebuilder:validation:MaxItems=128
	IPAddrs []openstack.CIDR `json:"ipAddrs,omitempty"`

	// gateway4 is the default gateway for IPv4.
	// +kubebuilder:validation:MaxLength=45
	// +kubebuilder:validation:XValidation:rule="isIP(self) && !self.contains(':')",message="must be an IPv4 address"
	Gateway4 string `json:"gateway4,omitempty"`

	// gateway6 is the default gateway for IPv6.
	// +kubebuilder:validation:MaxLength=45
	// +kubebuilder:validation:XValidation:rule="isIP(self) && self.contains(':')",message="must be an IPv6 address"
	Gateway6 string `json:"gateway6,omitempty"`

	// nameservers are the addresses of DNS servers, in order.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Nameservers []openstack.IP `json:"nameservers,omitempty"`

	// searchDomains are tried, in order, for names without a domain.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	SearchDomains []openstack.Text `json:"searchDomains,omitempty"`

	// routes are static routes through this device.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	Routes []Route `json:"routes,omitempty"`

	// skipIPAllocation says that the device is meant to have no address.
	// Omitted, it is false.
	SkipIPAllocation bool `json:"skipIPAllocation,omitempty"`

	// addressesFromPools each give the device a static address, through an
	// IPAddressClaim. They serve only a machine of Cluster API's.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	AddressesFromPools []PoolRef `json:"addressesFromPools,omitempty"`
}

// Route sends the traffic for a range of addresses through a neighbour.
type Route struct {
	// to is the range of addresses that the route is for, or default.
	// +required
	// +kubebuilder:validation:MaxLength=49
	// +kubebuilder:validation:XValidation:rule="self == 'default' || isIP(self) || isCIDR(self)",message="must be an IP address, a CIDR or default"
	To string `json:"to"`

	// via is the address that their traffic is sent to.
	// +required
	Via openstack.IP `json:"via"`

	// metric ranks routes to one range, lowest first. Omitted, the guest chooses.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Metric *int32 `json:"metric,omitempty"`
}

// DHCPOverrides tunes what a guest takes from a lease. What is omitted is left
// to the guest.
type DHCPOverrides struct {
	// hostname is sent to the DHCP server instead of the machine's name.
	Hostname openstack.Text `json:"hostname,omitempty"`

	// routeMetric is the metric of the routes in the lease.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	RouteMetric *int32 `json:"routeMetric,omitempty"`

	// sendHostname says whether the DHCP server is told the host name.
	SendHostname *bool `json:"sendHostname,omitempty"`

	// useDNS says whether the lease's DNS servers are used.
	UseDNS *bool `json:"useDNS,omitempty"`

	// useDomains is "true" to search the lease's domain, "route" only to send
	// queries for it to this link's servers, or "false".
	// +kubebuilder:validation:Enum="true";"false";route
	UseDomains string `json:"useDomains,omitempty"`

	// useHostname says whether the lease's host name is used.
	UseHostname *bool `json:"useHostname,omitempty"`

	// useMTU says whether the lease's MTU is used.
	UseMTU *bool `json:"useMTU,omitempty"`

	// useNTP says whether the lease's time servers are used.
	UseNTP *bool `json:"useNTP,omitempty"`

	// useRoutes is "true" or "false", for whether the lease's routes are used.
	// +kubebuilder:validation:Enum="true";"false"
	UseRoutes string `json:"useRoutes,omitempty"`
}

// PoolRef points to a pool of addresses of Cluster API's IPAM.
type PoolRef struct {
	// apiGroup is the group of the pool's kind.
	// +required
	APIGroup openstack.Text `json:"apiGroup"`

	// kind is the pool's kind.
	// +required
	Kind openstack.Text `json:"kind"`

	// name is the pool's name.
	// +required
	Name openstack.Ref `json:"name"`
}
