package v1alpha1

// FloatingIP is an address on an external network that forwards to a port.
// +plumb:kind=FloatingIP
// +plumb:sharedList=tags,Keep
// +plumb:statusColumn

// FloatingIPResource is the desired state of a floating IP.
// +kubebuilder:validation:XValidation:rule="has(self.floatingNetworkRef) != has(self.floatingSubnetRef)",message="set exactly one of floatingNetworkRef and floatingSubnetRef"
// +kubebuilder:validation:XValidation:rule="!has(self.portRef) || !has(self.loadBalancerRef)",message="set at most one of portRef and loadBalancerRef"
type FloatingIPResource struct {
	// description is free text about the floating IP. The ownership mark is
	// stored after it, and takes part of the 255 characters.
	// +kubebuilder:validation:MaxLength=255
	Description string `json:"description,omitempty"`

	// tags are labels on the floating IP. They may not hold a comma, start with
	// plumb1, or differ only by case.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.lowerAscii() == b.lowerAscii()))",message="tags may not differ only by case"
	Tags []NeutronTag `json:"tags,omitempty"`

	// floatingNetworkRef names the external Network object that the address
	// comes from. Set this or floatingSubnetRef.
	FloatingNetworkRef Ref `json:"floatingNetworkRef,omitempty"`

	// floatingSubnetRef names the external Subnet object that the address comes
	// from. Set this or floatingNetworkRef.
	FloatingSubnetRef Ref `json:"floatingSubnetRef,omitempty"`

	// floatingIP asks for this very address, which usually takes an
	// administrator. Omitted, the cloud chooses.
	FloatingIP IP `json:"floatingIP,omitempty"`

	// portRef names the Port object that traffic is forwarded to. Without it
	// or loadBalancerRef, the address is held but leads nowhere.
	PortRef Ref `json:"portRef,omitempty"`

	// loadBalancerRef names the LoadBalancer object that traffic is forwarded
	// to.
	LoadBalancerRef Ref `json:"loadBalancerRef,omitempty"`

	// fixedIP says which of the port's addresses traffic is forwarded to.
	// Omitted, the cloud chooses.
	FixedIP IP `json:"fixedIP,omitempty"`

	// projectRef names the Project object that the floating IP belongs to,
	// which usually takes an administrator. Omitted, it is the project of the
	// credentials.
	ProjectRef Ref `json:"projectRef,omitempty"`
}

// FloatingIPFilter selects one floating IP by its attributes.
// +kubebuilder:validation:MinProperties=1
type FloatingIPFilter struct {
	// floatingIP matches the external address.
	FloatingIP IP `json:"floatingIP,omitempty"`

	// description matches the whole description.
	Description Text `json:"description,omitempty"`

	// floatingNetworkRef names the Network object that it must come from.
	FloatingNetworkRef Ref `json:"floatingNetworkRef,omitempty"`

	// portRef names the Port object that it must forward to.
	PortRef Ref `json:"portRef,omitempty"`

	// projectRef names the Project object that it must belong to.
	ProjectRef Ref `json:"projectRef,omitempty"`

	// status matches the state, such as ACTIVE or DOWN.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Status string `json:"status,omitempty"`

	TagFilter `json:",inline"`
}

// FloatingIPResourceStatus is the observed state of a floating IP.
type FloatingIPResourceStatus struct {
	// description is the description, without the ownership mark.
	Description string `json:"description,omitempty"`

	// floatingNetworkID is the id of its external network.
	FloatingNetworkID string `json:"floatingNetworkID,omitempty"`

	// floatingIP is the external address.
	FloatingIP string `json:"floatingIP,omitempty"`

	// portID is the id of the port that it forwards to.
	PortID string `json:"portID,omitempty"`

	// fixedIP is the address that it forwards to.
	FixedIP string `json:"fixedIP,omitempty"`

	// tenantID is the older name for projectID.
	TenantID string `json:"tenantID,omitempty"`

	// projectID is the id of the project that it belongs to.
	ProjectID string `json:"projectID,omitempty"`

	// status is the state that the cloud reports, such as ACTIVE or DOWN.
	Status string `json:"status,omitempty"`

	// routerID is the id of the router that forwards it.
	RouterID string `json:"routerID,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`

	NeutronTimes `json:",inline"`
}
