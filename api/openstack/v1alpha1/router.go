package v1alpha1

// Router forwards traffic between subnets, and to an external network.
// +plumb:kind=Router
// +plumb:sharedList=tags,Keep
// +plumb:sharedList=routes,Keep

// RouterResource is the desired state of a router.
type RouterResource struct {
	// name is the router's name in the cloud. Omitted, it is the object's name.
	Name Name `json:"name,omitempty"`

	// description is free text about the router. The ownership mark is stored
	// after it, and takes part of the 255 characters.
	// +kubebuilder:validation:MaxLength=255
	Description string `json:"description,omitempty"`

	// tags are labels on the router. They may not hold a comma, start with
	// plumb1, or differ only by case.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.lowerAscii() == b.lowerAscii()))",message="tags may not differ only by case"
	Tags []NeutronTag `json:"tags,omitempty"`

	// adminStateUp says whether the router carries traffic. Omitted, it does.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// externalGateways holds the external network through which the router
	// reaches the outside. Omitted, it has none.
	// +kubebuilder:validation:MaxItems=1
	// +listType=atomic
	ExternalGateways []ExternalGateway `json:"externalGateways,omitempty"`

	// routes are static routes. Each next hop must be on a subnet that the
	// router is connected to.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	Routes []Route `json:"routes,omitempty"`

	// distributed runs the router on every compute host, which usually takes an
	// administrator. Omitted, the cloud chooses.
	Distributed *bool `json:"distributed,omitempty"`

	// availabilityZoneHints are the zones in which the router may be scheduled.
	// Omitted, the cloud chooses.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	AvailabilityZoneHints []Text `json:"availabilityZoneHints,omitempty"`

	// projectRef names the Project object that the router belongs to, which
	// usually takes an administrator. Omitted, it is the project of the
	// credentials.
	ProjectRef Ref `json:"projectRef,omitempty"`
}

// ExternalGateway is a router's way to the outside.
type ExternalGateway struct {
	// networkRef names the Network object of an external network.
	// +required
	NetworkRef Ref `json:"networkRef"`
}

// RouterFilter selects one router by its attributes.
// +kubebuilder:validation:MinProperties=1
type RouterFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// description matches the whole description.
	Description Text `json:"description,omitempty"`

	// projectRef names the Project object that it must belong to.
	ProjectRef Ref `json:"projectRef,omitempty"`

	TagFilter `json:",inline"`
}

// RouterResourceStatus is the observed state of a router.
type RouterResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// description is the description, without the ownership mark.
	Description string `json:"description,omitempty"`

	// projectID is the id of the project that it belongs to.
	ProjectID string `json:"projectID,omitempty"`

	// status is the state that the cloud reports, such as ACTIVE or ERROR.
	Status string `json:"status,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`

	// adminStateUp says whether it is allowed to carry traffic.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// externalGateways are its ways to the outside.
	// +listType=atomic
	ExternalGateways []ExternalGatewayStatus `json:"externalGateways,omitempty"`

	// routes are its static routes.
	// +listType=atomic
	Routes []RouteStatus `json:"routes,omitempty"`

	// availabilityZoneHints are the zones in which it may be scheduled.
	// +listType=atomic
	AvailabilityZoneHints []string `json:"availabilityZoneHints,omitempty"`
}

// ExternalGatewayStatus is a gateway as the cloud shows it.
type ExternalGatewayStatus struct {
	// networkID is the id of the external network.
	NetworkID string `json:"networkID,omitempty"`
}
