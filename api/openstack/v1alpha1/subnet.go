package v1alpha1

// Subnet is a range of addresses on a network.
// +plumb:kind=Subnet
// +plumb:sharedList=tags,Keep

// SubnetResource is the desired state of a subnet.
// +kubebuilder:validation:XValidation:rule="!isCIDR(self.cidr) || cidr(self.cidr) == cidr(self.cidr).masked()",message="cidr has host bits set"
// +kubebuilder:validation:XValidation:rule="self.cidr.contains(':') == (self.ipVersion == 6)",message="cidr and ipVersion disagree"
// +kubebuilder:validation:XValidation:rule="!has(self.ipv6) || self.ipVersion == 6",message="ipv6 is only for ipVersion 6; remove it"
// +kubebuilder:validation:XValidation:rule="!has(self.gateway) || !has(self.gateway.ip) || cidr(self.cidr).containsIP(self.gateway.ip)",message="the gateway is outside cidr"
// +kubebuilder:validation:XValidation:rule="!has(self.allocationPools) || self.allocationPools.all(p, cidr(self.cidr).containsIP(p.start) && cidr(self.cidr).containsIP(p.end))",message="an allocation pool is outside cidr"
// +kubebuilder:validation:XValidation:rule="!has(self.hostRoutes) || self.hostRoutes.all(r, r.destination.contains(':') == (self.ipVersion == 6))",message="a host route and ipVersion disagree"
type SubnetResource struct {
	// name is the subnet's name in the cloud. Omitted, it is the object's name.
	Name Name `json:"name,omitempty"`

	// description is free text about the subnet. The ownership mark is stored
	// after it, and takes part of the 255 characters.
	// +kubebuilder:validation:MaxLength=255
	Description string `json:"description,omitempty"`

	// tags are labels on the subnet. They may not hold a comma, start with
	// plumb1, or differ only by case.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.lowerAscii() == b.lowerAscii()))",message="tags may not differ only by case"
	Tags []NeutronTag `json:"tags,omitempty"`

	// networkRef names the Network object that the subnet is on.
	// +required
	NetworkRef Ref `json:"networkRef"`

	// ipVersion is 4 or 6, and must agree with cidr.
	// +required
	// +kubebuilder:validation:Enum=4;6
	IPVersion int `json:"ipVersion"`

	// cidr is the subnet's range, such as 192.168.10.0/24, with no host bits
	// set.
	// +required
	CIDR CIDR `json:"cidr"`

	// allocationPools are the parts of cidr from which ports get addresses.
	// Omitted, the cloud chooses: at first, all but the gateway.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	AllocationPools []AllocationPool `json:"allocationPools,omitempty"`

	// gateway is the default route that the subnet's hosts are given. Omitted,
	// the cloud chooses an address at the start of cidr.
	Gateway *SubnetGateway `json:"gateway,omitempty"`

	// enableDHCP says whether hosts get their addresses by DHCP. Omitted, they
	// do.
	EnableDHCP *bool `json:"enableDHCP,omitempty"`

	// dnsNameservers are the resolvers that hosts are given, in order of
	// preference. Omitted, the subnet names none.
	// +listType=set
	// +kubebuilder:validation:MaxItems=16
	DNSNameservers []IP `json:"dnsNameservers,omitempty"`

	// hostRoutes are further routes that hosts are given by DHCP.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	HostRoutes []Route `json:"hostRoutes,omitempty"`

	// dnsPublishFixedIP publishes the addresses of the subnet's ports in the
	// cloud's DNS service. Omitted, they are not published.
	DNSPublishFixedIP *bool `json:"dnsPublishFixedIP,omitempty"`

	// ipv6 says how hosts of an IPv6 subnet configure themselves. Omitted, the
	// cloud sends no router advertisements.
	IPv6 *IPv6Options `json:"ipv6,omitempty"`

	// routerRef names a Router object to connect the subnet to, through a
	// RouterInterface named after this object with the suffix -subnet. Omitted,
	// none is implied.
	RouterRef Ref `json:"routerRef,omitempty"`

	// projectRef names the Project object that the subnet belongs to, which
	// usually takes an administrator. Omitted, it is the project of the
	// credentials.
	ProjectRef Ref `json:"projectRef,omitempty"`
}

// AllocationPool is a range of addresses that ports may be given.
type AllocationPool struct {
	// start is the first address of the range.
	// +required
	Start IP `json:"start"`

	// end is the last address of the range.
	// +required
	End IP `json:"end"`
}

// SubnetGateway chooses a subnet's gateway.
// +kubebuilder:validation:XValidation:rule="has(self.ip) == (self.type == 'IP')",message="ip and type: IP go together; set both or neither"
type SubnetGateway struct {
	// type is None for no gateway, Automatic to let the cloud choose its
	// address, or IP for the one in ip.
	// +required
	Type GatewayType `json:"type"`

	// ip is the gateway's address, inside cidr. It is only valid with type IP.
	IP IP `json:"ip,omitempty"`
}

// GatewayType is the way in which a subnet's gateway is chosen.
// +kubebuilder:validation:Enum=None;Automatic;IP
type GatewayType string

// The values of GatewayType.
const (
	GatewayNone      GatewayType = "None"
	GatewayAutomatic GatewayType = "Automatic"
	GatewayIP        GatewayType = "IP"
)

// IPv6Options says how hosts of an IPv6 subnet configure themselves.
// +kubebuilder:validation:MinProperties=1
type IPv6Options struct {
	// addressMode is how hosts get their addresses.
	AddressMode IPv6Mode `json:"addressMode,omitempty"`

	// raMode is what the cloud's router announces in its advertisements.
	RAMode IPv6Mode `json:"raMode,omitempty"`
}

// IPv6Mode is a way to configure IPv6 hosts.
// +kubebuilder:validation:Enum=slaac;"dhcpv6-stateful";"dhcpv6-stateless"
type IPv6Mode string

// The values of IPv6Mode.
const (
	IPv6SLAAC         IPv6Mode = "slaac"
	IPv6DHCPStateful  IPv6Mode = "dhcpv6-stateful"
	IPv6DHCPStateless IPv6Mode = "dhcpv6-stateless"
)

// SubnetFilter selects one subnet by its attributes.
// +kubebuilder:validation:MinProperties=1
type SubnetFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// description matches the whole description.
	Description Text `json:"description,omitempty"`

	// ipVersion matches the IP version, 4 or 6.
	// +kubebuilder:validation:Enum=4;6
	IPVersion int `json:"ipVersion,omitempty"`

	// gatewayIP matches the gateway's address.
	GatewayIP IP `json:"gatewayIP,omitempty"`

	// cidr matches the range exactly.
	CIDR CIDR `json:"cidr,omitempty"`

	// ipv6 matches the IPv6 modes that are set here.
	IPv6 *IPv6Options `json:"ipv6,omitempty"`

	// networkRef names the Network object that it must be on.
	NetworkRef Ref `json:"networkRef,omitempty"`

	// projectRef names the Project object that it must belong to.
	ProjectRef Ref `json:"projectRef,omitempty"`

	TagFilter `json:",inline"`
}

// SubnetResourceStatus is the observed state of a subnet.
type SubnetResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// description is the description, without the ownership mark.
	Description string `json:"description,omitempty"`

	// ipVersion is 4 or 6.
	IPVersion int `json:"ipVersion,omitempty"`

	// cidr is its range of addresses.
	CIDR string `json:"cidr,omitempty"`

	// gatewayIP is its gateway's address, if it has one.
	GatewayIP string `json:"gatewayIP,omitempty"`

	// dnsNameservers are the resolvers that hosts are given.
	// +listType=atomic
	DNSNameservers []string `json:"dnsNameservers,omitempty"`

	// dnsPublishFixedIP says whether its addresses are published in DNS.
	DNSPublishFixedIP *bool `json:"dnsPublishFixedIP,omitempty"`

	// allocationPools are the ranges from which ports get addresses.
	// +listType=atomic
	AllocationPools []AllocationPoolStatus `json:"allocationPools,omitempty"`

	// hostRoutes are the routes that hosts are given.
	// +listType=atomic
	HostRoutes []RouteStatus `json:"hostRoutes,omitempty"`

	// enableDHCP says whether it serves DHCP.
	EnableDHCP *bool `json:"enableDHCP,omitempty"`

	// networkID is the id of its network.
	NetworkID string `json:"networkID,omitempty"`

	// projectID is the id of the project that it belongs to.
	ProjectID string `json:"projectID,omitempty"`

	// ipv6AddressMode is how its hosts get IPv6 addresses.
	IPv6AddressMode string `json:"ipv6AddressMode,omitempty"`

	// ipv6RAMode is what its router advertisements announce.
	IPv6RAMode string `json:"ipv6RAMode,omitempty"`

	// subnetPoolID is the id of the pool that its range came from, if any.
	SubnetPoolID string `json:"subnetPoolID,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`

	NeutronTimes `json:",inline"`
}

// AllocationPoolStatus is an allocation pool as the cloud shows it.
type AllocationPoolStatus struct {
	// start is the first address of the range.
	Start string `json:"start,omitempty"`

	// end is the last address of the range.
	End string `json:"end,omitempty"`
}
