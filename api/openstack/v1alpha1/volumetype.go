package v1alpha1

// VolumeType is a class of storage that the cloud offers. It belongs to no
// project, and managing one takes an administrator.
// +plumb:kind=VolumeType

// VolumeTypeResource is the desired state of a volume type.
type VolumeTypeResource struct {
	// name is the volume type's name, which is unique in the cloud. Omitted, it
	// is the object's name.
	Name Name `json:"name,omitempty"`

	// description is free text, to which the ownership mark is appended.
	Description Text `json:"description,omitempty"`

	// isPublic lets every project use the type. Omitted, it is true.
	IsPublic *bool `json:"isPublic,omitempty"`

	// extraSpecs are all of its settings for the storage back end: any other is
	// removed. Cinder shows most of them only to an administrator.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	ExtraSpecs []ExtraSpec `json:"extraSpecs,omitempty"`
}

// VolumeTypeFilter selects one volume type by its attributes.
// +kubebuilder:validation:MinProperties=1
type VolumeTypeFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// description matches the whole description.
	Description Text `json:"description,omitempty"`

	// isPublic matches only public types, or only private ones.
	IsPublic *bool `json:"isPublic,omitempty"`
}

// VolumeTypeResourceStatus is the observed state of a volume type.
type VolumeTypeResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// description is its description.
	Description string `json:"description,omitempty"`

	// isPublic says whether every project may use it.
	IsPublic *bool `json:"isPublic,omitempty"`

	// extraSpecs are its settings for the storage back end.
	// +listType=atomic
	ExtraSpecs []NameValue `json:"extraSpecs,omitempty"`
}
