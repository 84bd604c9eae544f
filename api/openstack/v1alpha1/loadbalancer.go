package v1alpha1

// LoadBalancer spreads the traffic for one address over several machines. It
// holds its listeners, and each of those its pool, members and monitor.
// +plumb:kind=LoadBalancer
// +plumb:sharedList=tags,Keep
// +plumb:sharedList=listeners,Remove

// LoadBalancerResource is the desired state of a load balancer.
// +kubebuilder:validation:XValidation:rule="has(self.subnetRef) || has(self.networkRef) || has(self.portRef)",message="set at least one of subnetRef, networkRef and portRef"
type LoadBalancerResource struct {
	// name is the load balancer's name in the cloud. Omitted, it is the object's
	// name.
	Name Name `json:"name,omitempty"`

	// description is free text about the load balancer. The ownership mark is
	// stored after it, and takes part of the 255 characters.
	// +kubebuilder:validation:MaxLength=255
	Description string `json:"description,omitempty"`

	// tags are labels on the load balancer. They may not hold a comma, start
	// with plumb1, or differ only by case.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.lowerAscii() == b.lowerAscii()))",message="tags may not differ only by case"
	Tags []NeutronTag `json:"tags,omitempty"`

	// subnetRef names the Subnet object that the load balancer's address is on.
	// Omitted, the cloud takes a subnet of the network or the port.
	SubnetRef Ref `json:"subnetRef,omitempty"`

	// networkRef names the Network object that the load balancer's address is
	// on. Omitted, it is that of the subnet or the port.
	NetworkRef Ref `json:"networkRef,omitempty"`

	// portRef names a Port object that holds the load balancer's address.
	// Omitted, the cloud creates a port, which is deleted with the load
	// balancer.
	PortRef Ref `json:"portRef,omitempty"`

	// vipAddress is the address that clients connect to. Omitted, the cloud
	// chooses.
	VIPAddress IP `json:"vipAddress,omitempty"`

	// provider is the cloud's implementation, such as amphora or ovn. Omitted,
	// the cloud chooses.
	Provider Text `json:"provider,omitempty"`

	// flavorID is the id of an Octavia flavor. Omitted, the cloud chooses.
	// +kubebuilder:validation:Format=uuid
	// +kubebuilder:validation:MaxLength=36
	FlavorID string `json:"flavorID,omitempty"`

	// availabilityZone is the Octavia zone to run in. Omitted, the cloud chooses.
	AvailabilityZone Text `json:"availabilityZone,omitempty"`

	// adminStateUp says whether the load balancer carries traffic. Omitted, it
	// does.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// serialAPICalls creates each listener, pool, member and monitor with a
	// request of its own, for a provider that cannot take several at once.
	SerialAPICalls bool `json:"serialAPICalls,omitempty"`

	// cascadeDelete deletes the load balancer and all in it with one request.
	// When it is false, its pools and listeners are deleted first, one by one.
	// Omitted, it is true.
	CascadeDelete *bool `json:"cascadeDelete,omitempty"`

	// listeners are the ports that the load balancer serves. No two can have the
	// same port, unless they differ in being over TCP, UDP or SCTP.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.port == b.port && (a.protocol == 'UDP') == (b.protocol == 'UDP') && (a.protocol == 'SCTP') == (b.protocol == 'SCTP')))",message="two listeners may share a port only if they differ in being over TCP, UDP or SCTP"
	Listeners []Listener `json:"listeners,omitempty"`
}

// LoadBalancerFilter selects one load balancer by its attributes.
// +kubebuilder:validation:MinProperties=1
type LoadBalancerFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// description matches the whole description.
	Description Text `json:"description,omitempty"`

	// subnetRef names the Subnet object that its address must be on.
	SubnetRef Ref `json:"subnetRef,omitempty"`

	// networkRef names the Network object that its address must be on.
	NetworkRef Ref `json:"networkRef,omitempty"`

	// vipAddress matches the address that clients connect to.
	VIPAddress IP `json:"vipAddress,omitempty"`

	// provider matches the cloud's implementation, such as amphora or ovn.
	Provider Text `json:"provider,omitempty"`

	TagFilter `json:",inline"`
}
