package v1alpha1

// CloudConfig has the settings of one cloud.
type CloudConfig struct {
	// openstack has OpenStack's.
	OpenStack OpenStack `json:"openstack,omitempty,omitzero"`

	// manageStorageClasses: false creates no StorageClass. Omitted, it is true.
	ManageStorageClasses *bool `json:"manageStorageClasses,omitempty"`
}

// OpenStack has the settings that only OpenStack has.
type OpenStack struct {
	// router joins the subnets to the outside.
	Router Router `json:"router,omitempty,omitzero"`

	// network configures a network that Plumb creates, and Nodes' addresses.
	Network Network `json:"network,omitempty,omitzero"`

	// loadbalancer asks for the API's load balancer, as api.loadBalancer does.
	// Services' load balancers share its provider, method and floating network.
	LoadBalancer *LoadBalancer `json:"loadbalancer,omitempty"`

	// services has settings that are only for Services' load balancers.
	Services Services `json:"services,omitempty,omitzero"`

	// monitor tunes the health monitors of Services' load balancers.
	Monitor Monitor `json:"monitor,omitempty,omitzero"`

	// cloudConf has further keys for the cloud controller manager's cloud.conf,
	// which override the other fields. Each is named like LoadBalancer.internal-lb
	// or LoadBalancerClass.NAME.subnet-id.
	CloudConf map[string]string `json:"cloudConf,omitempty"`

	// blockStorage has the settings of the Cinder CSI driver.
	BlockStorage BlockStorage `json:"blockStorage,omitempty,omitzero"`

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

// Network configures a network that Plumb creates, and Nodes' addresses.
type Network struct {
	// availabilityZoneHints are the zones in which it may be scheduled.
	AvailabilityZoneHints []string `json:"availabilityZoneHints,omitempty"`

	// ipv6SupportDisabled leaves IPv6 addresses out of Nodes.
	IPv6SupportDisabled *bool `json:"ipv6SupportDisabled,omitempty"`

	// publicNetworkNames are the networks whose addresses are ExternalIP.
	PublicNetworkNames []string `json:"publicNetworkNames,omitempty"`

	// internalNetworkNames are the only networks whose addresses are InternalIP.
	InternalNetworkNames []string `json:"internalNetworkNames,omitempty"`

	// addressSortOrder lists ranges, with commas between them. Addresses in an
	// earlier one come first.
	AddressSortOrder string `json:"addressSortOrder,omitempty"`
}

// Services has settings that are only for Services' load balancers.
type Services struct {
	// provider is amphora, ovn or another that the cloud has. Omitted, it is that
	// of loadbalancer, or else the cloud's default.
	Provider string `json:"provider,omitempty"`
}

// Monitor tunes the health monitors of Services' load balancers.
type Monitor struct {
	// delay is the time between checks. Omitted, it is 5s.
	Delay *Duration `json:"delay,omitempty"`

	// timeout is the limit for one check. Omitted, it is 3s.
	Timeout *Duration `json:"timeout,omitempty"`

	// maxRetries is how many good checks bring a Node back. Omitted, it is 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10
	MaxRetries int `json:"maxRetries,omitempty"`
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

	// manageSecurityGroups: false leaves it to you to open the node ports of
	// Services. Omitted, it is true.
	ManageSecurityGroups *bool `json:"manageSecurityGroups,omitempty"`

	// enableIngressHostname publishes a host name in place of the address of a
	// Service that uses the PROXY protocol.
	EnableIngressHostname *bool `json:"enableIngressHostname,omitempty"`

	// ingressHostnameSuffix ends that name. Omitted, it is nip.io.
	IngressHostnameSuffix string `json:"ingressHostnameSuffix,omitempty"`
}

// BlockStorage has the settings of the Cinder CSI driver.
type BlockStorage struct {
	// enabled installs the driver. It is filled in as true when a cluster is
	// created.
	Enabled *bool `json:"enabled,omitempty"`

	// createStorageClass: false creates no StorageClass. Omitted, it is true.
	CreateStorageClass *bool `json:"createStorageClass,omitempty"`

	// csiPluginImage is used in place of upstream's image of the driver.
	CSIPluginImage string `json:"csiPluginImage,omitempty"`

	// csiTopologySupport: true creates each volume in the zone of its first pod's
	// Node, and keeps its pods there. Cinder must have zones of the same names as
	// Nova's. Omitted, Cinder chooses the zone.
	CSITopologySupport bool `json:"csiTopologySupport,omitempty"`

	// ignore-volume-az lets a pod use a volume that is in another zone than its
	// Node.
	IgnoreVolumeAZ bool `json:"ignore-volume-az,omitempty"`

	// override-volume-az is Cinder's zone for the volumes of the StorageClass.
	OverrideVolumeAZ string `json:"override-volume-az,omitempty"`

	// ignore-volume-microversion is for a Cinder that is older than API 3.34.
	IgnoreVolumeMicroversion bool `json:"ignore-volume-microversion,omitempty"`
}

// Metadata says how guests get theirs.
type Metadata struct {
	// configDrive offers it on a small disk. Omitted, the cloud chooses.
	ConfigDrive bool `json:"configDrive,omitempty"`
}
