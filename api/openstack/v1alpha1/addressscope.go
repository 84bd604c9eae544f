package v1alpha1

// AddressScope is a space of addresses in which subnet pools never overlap.
// +plumb:kind=AddressScope

// AddressScopeResource is the desired state of an address scope.
type AddressScopeResource struct {
	// name is the address scope's name in the cloud, to which the ownership mark
	// is appended. Omitted, it is the object's name.
	Name Name `json:"name,omitempty"`

	// ipVersion is the version of the addresses.
	// +required
	// +kubebuilder:validation:Enum=4;6
	IPVersion int `json:"ipVersion"`

	// shared lets every project use the address scope, which usually takes an
	// administrator. Omitted, it is false.
	Shared *bool `json:"shared,omitempty"`

	// projectRef names the Project that holds the address scope. Omitted, it is
	// that of the credentials.
	ProjectRef Ref `json:"projectRef,omitempty"`
}

// AddressScopeFilter selects one address scope by its attributes.
// +kubebuilder:validation:MinProperties=1
type AddressScopeFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// ipVersion matches the version of the addresses.
	// +kubebuilder:validation:Enum=4;6
	IPVersion int `json:"ipVersion,omitempty"`

	// shared matches only shared address scopes, or only the others.
	Shared *bool `json:"shared,omitempty"`

	// projectRef names the Project to look in.
	ProjectRef Ref `json:"projectRef,omitempty"`
}

// AddressScopeResourceStatus is the observed state of an address scope.
type AddressScopeResourceStatus struct {
	// name is the name in the cloud, without the ownership mark.
	Name string `json:"name,omitempty"`

	// projectID is the id of the project that it belongs to.
	ProjectID string `json:"projectID,omitempty"`

	// ipVersion is the version of its addresses.
	IPVersion int `json:"ipVersion,omitempty"`

	// shared says whether every project may use it.
	Shared *bool `json:"shared,omitempty"`
}
