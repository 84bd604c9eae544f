package v1alpha1

// Project is a project in Keystone, for other objects to name in projectRef. It
// can only be imported.
// +plumb:kind=Project

// ProjectFilter selects one project by its attributes.
// +kubebuilder:validation:MinProperties=1
type ProjectFilter struct {
	// name matches the whole name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	Name string `json:"name,omitempty"`

	TagFilter `json:",inline"`
}

// ProjectResourceStatus is the observed state of a project.
type ProjectResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// description is its description.
	Description string `json:"description,omitempty"`

	// domainID is the id of its domain.
	DomainID string `json:"domainID,omitempty"`

	// enabled says whether it may be used.
	Enabled *bool `json:"enabled,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`
}
