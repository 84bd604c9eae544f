package v1alpha1

// CloudConfig has the settings of one cloud.
type CloudConfig struct {
	// openstack has OpenStack's.
	OpenStack OpenStack `json:"openstack,omitempty,omitzero"`
}

// OpenStack has the settings that only OpenStack has.
type OpenStack struct {
	// router joins the subnets to the outside.
	Router Router `json:"router,omitempty,omitzero"`

	// network configures a network that Plumb creates.
	Network Network `json:"network,omitempty,omitzero"`

	// loadbalancer asks for the API's load balancer, as api.loadBalancer does.
	LoadBalancer *LoadBalancer `json:"loadbalancer,omitempty"`

	// metadata says how guests get theirs.
	Metadata Metadata `json:"metadata,omitempty,omitzero"`
}

// Router joins the subnets to the outside. None is created without an external
// network, or if a subnet has an id.
type Router struct {
	// externalNetwork is the name of the network of the gateway and of the
	// servers' floating IPs.
	ExternalNetwork string `json:"externalNetwork,omitempty"`

	// dnsServers are the subnets' resolvers, with commas between them.
	DNSServers string `json:"dnsServers,omitempty"`

	// availabilityZoneHints are the zones in which the router may be scheduled.
	AvailabilityZoneHints []string `json:"availabilityZoneHints,omitempty"`
}

// Network configures a network that Plumb creates.
type Network struct {
	// availabilityZoneHints are the zones in which it may be scheduled.
	AvailabilityZoneHints []string `json:"availabilityZoneHints,omitempty"`
}

// LoadBalancer has the settings of the API's load balancer.
type LoadBalancer struct {
	// provider is amphora, ovn or another that the cloud has; octavia stands for
	// amphora. Omitted, the cloud chooses.
	Provider string `json:"provider,omitempty"`

	// useOctavia is true, since there is nothing else.
	UseOctavia *bool `json:"useOctavia,omitempty"`

	// method is how a server is picked for a connection. The ovn provider has
	// only SOURCE_IP_PORT. Omitted, it is ROUND_ROBIN.
	// +kubebuilder:validation:Enum=ROUND_ROBIN;LEAST_CONNECTIONS;SOURCE_IP;SOURCE_IP_PORT
	Method string `json:"method,omitempty"`

	// flavorID is the id of an Octavia flavor.
	FlavorID string `json:"flavorID,omitempty"`

	// subnetID is the id of the subnet that its address is on. Omitted, that is
	// the first Private subnet, or else the first.
	SubnetID string `json:"subnetID,omitempty"`

	// floatingNetwork is the name of the network of its floating IP. Omitted, it
	// is the router's external network.
	FloatingNetwork string `json:"floatingNetwork,omitempty"`

	// floatingNetworkID gives that network by its id, and comes before the name.
	FloatingNetworkID string `json:"floatingNetworkID,omitempty"`

	// floatingSubnet is the name of the subnet of its floating IP.
	FloatingSubnet string `json:"floatingSubnet,omitempty"`
}

// Metadata says how guests get theirs.
type Metadata struct {
	// configDrive offers it on a small disk. Omitted, the cloud chooses.
	ConfigDrive bool `json:"configDrive,omitempty"`
}
