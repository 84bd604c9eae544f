package v1alpha1

// Network is a layer 2 network in Neutron.
// +plumb:kind=Network
// +plumb:sharedList=tags,Keep

// NetworkResource is the desired state of a network.
type NetworkResource struct {
	// name is the network's name in the cloud. Omitted, it is the object's
	// name.
	Name Name `json:"name,omitempty"`

	// description is free text about the network. The ownership mark is stored
	// after it, and takes part of the 255 characters.
	// +kubebuilder:validation:MaxLength=255
	Description string `json:"description,omitempty"`

	// tags are labels on the network. They may not hold a comma, start with
	// plumb1, or differ only by case.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.lowerAscii() == b.lowerAscii()))",message="tags may not differ only by case"
	Tags []NeutronTag `json:"tags,omitempty"`

	// adminStateUp says whether the network carries traffic. Omitted, it does.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// shared lets every project use the network, which usually takes an
	// administrator. Omitted, it is not shared.
	Shared *bool `json:"shared,omitempty"`

	// external lets the network serve router gateways and floating IPs, which
	// usually takes an administrator. Omitted, the cloud chooses.
	External *bool `json:"external,omitempty"`

	// portSecurityEnabled is whether new ports on the network filter their
	// traffic, unless they say otherwise. Omitted, the cloud chooses.
	PortSecurityEnabled *bool `json:"portSecurityEnabled,omitempty"`

	// mtu is the largest packet that the network carries, in bytes. Omitted,
	// the cloud chooses.
	// +kubebuilder:validation:Minimum=68
	// +kubebuilder:validation:Maximum=9216
	MTU int `json:"mtu,omitempty"`

	// dnsDomain is the domain under which the ports' DNS names are published.
	// It ends with a dot. Omitted, there is none.
	DNSDomain Text `json:"dnsDomain,omitempty"`

	// availabilityZoneHints are the zones in which the network may be
	// scheduled. Omitted, the cloud chooses.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	AvailabilityZoneHints []Text `json:"availabilityZoneHints,omitempty"`

	// projectRef names the Project object that the network belongs to, which
	// usually takes an administrator. Omitted, it is the project of the
	// credentials.
	ProjectRef Ref `json:"projectRef,omitempty"`
}

// NetworkFilter selects one network by its attributes.
// +kubebuilder:validation:MinProperties=1
type NetworkFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// description matches the whole description.
	Description Text `json:"description,omitempty"`

	// external matches only external networks, or only the others.
	External *bool `json:"external,omitempty"`

	// projectRef names the Project object that it must belong to.
	ProjectRef Ref `json:"projectRef,omitempty"`

	TagFilter `json:",inline"`
}

// NetworkResourceStatus is the observed state of a network.
type NetworkResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// description is the description, without the ownership mark.
	Description string `json:"description,omitempty"`

	// projectID is the id of the project that it belongs to.
	ProjectID string `json:"projectID,omitempty"`

	// status is the state that the cloud reports, such as ACTIVE or DOWN.
	Status string `json:"status,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`

	// adminStateUp says whether it is allowed to carry traffic.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// availabilityZoneHints are the zones in which it may be scheduled.
	// +listType=atomic
	AvailabilityZoneHints []string `json:"availabilityZoneHints,omitempty"`

	// dnsDomain is the domain of its ports' DNS names.
	DNSDomain string `json:"dnsDomain,omitempty"`

	// mtu is the largest packet that it carries, in bytes.
	MTU int `json:"mtu,omitempty"`

	// portSecurityEnabled is whether its new ports filter their traffic.
	PortSecurityEnabled *bool `json:"portSecurityEnabled,omitempty"`

	// external says whether it serves router gateways and floating IPs.
	External *bool `json:"external,omitempty"`

	// shared says whether every project may use it.
	Shared *bool `json:"shared,omitempty"`

	// subnets are the ids of its subnets.
	// +listType=atomic
	Subnets []string `json:"subnets,omitempty"`

	// provider describes how it is carried physically. Usually only an
	// administrator sees this.
	Provider *ProviderStatus `json:"provider,omitempty"`

	NeutronTimes `json:",inline"`
}

// ProviderStatus describes how a network is carried physically.
type ProviderStatus struct {
	// networkType is the technology, such as vlan or geneve.
	NetworkType string `json:"networkType,omitempty"`

	// physicalNetwork is the name of the physical network underneath.
	PhysicalNetwork string `json:"physicalNetwork,omitempty"`

	// segmentationID is the VLAN id or the tunnel key.
	SegmentationID int `json:"segmentationID,omitempty"`
}
