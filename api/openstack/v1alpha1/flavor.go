package v1alpha1

// Flavor is a size of server that the cloud offers. It belongs to no project,
// and managing one takes an administrator.
// +plumb:kind=Flavor

// FlavorResource is the desired state of a flavor.
type FlavorResource struct {
	// name is the flavor's name, which is unique in the cloud. Omitted, it is the
	// object's name.
	Name Name `json:"name,omitempty"`

	// id is the flavor's id. Omitted, the cloud chooses one.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9._-]([a-zA-Z0-9. _-]*[a-zA-Z0-9._-])?$`
	ID string `json:"id,omitempty"`

	// description is free text, to which the ownership mark is appended.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=65535
	Description string `json:"description,omitempty"`

	// ram is the memory in MiB.
	// +required
	// +kubebuilder:validation:Minimum=1
	RAM int `json:"ram"`

	// vcpus is the number of virtual CPUs.
	// +required
	// +kubebuilder:validation:Minimum=1
	VCPUs int `json:"vcpus"`

	// disk is the root disk's size in GiB. With 0, servers should boot from a
	// volume.
	// +required
	// +kubebuilder:validation:Minimum=0
	Disk int `json:"disk"`

	// ephemeral is the scratch disk's size in GiB. Omitted, there is none.
	// +kubebuilder:validation:Minimum=0
	Ephemeral int `json:"ephemeral,omitempty"`

	// swap is the swap disk's size in MiB. Omitted, there is none.
	// +kubebuilder:validation:Minimum=0
	Swap int `json:"swap,omitempty"`

	// isPublic lets every project use the flavor. Omitted, it is true.
	IsPublic *bool `json:"isPublic,omitempty"`

	// extraSpecs are all of its settings for the scheduler and the hypervisor:
	// any other is removed.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=128
	ExtraSpecs []ExtraSpec `json:"extraSpecs,omitempty"`
}

// FlavorImport finds an existing flavor by exactly one of id and filter.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type FlavorImport struct {
	// id is the flavor's id in the cloud, which need not be a UUID.
	ID Text `json:"id,omitempty"`

	// filter describes the flavor. Exactly one must match all that is set here.
	Filter *FlavorFilter `json:"filter,omitempty"`
}

// FlavorFilter selects one flavor by its attributes.
// +kubebuilder:validation:MinProperties=1
type FlavorFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// ram matches the memory in MiB.
	// +kubebuilder:validation:Minimum=1
	RAM int `json:"ram,omitempty"`

	// vcpus matches the number of virtual CPUs.
	// +kubebuilder:validation:Minimum=1
	VCPUs int `json:"vcpus,omitempty"`

	// disk matches the root disk's size in GiB.
	// +kubebuilder:validation:Minimum=0
	Disk *int `json:"disk,omitempty"`
}

// FlavorResourceStatus is the observed state of a flavor.
type FlavorResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// description is its description.
	Description string `json:"description,omitempty"`

	// ram is the memory in MiB.
	RAM int `json:"ram,omitempty"`

	// vcpus is the number of virtual CPUs.
	VCPUs int `json:"vcpus,omitempty"`

	// disk is the root disk's size in GiB.
	Disk int `json:"disk,omitempty"`

	// swap is the swap disk's size in MiB.
	Swap int `json:"swap,omitempty"`

	// isPublic says whether every project may use it.
	IsPublic *bool `json:"isPublic,omitempty"`

	// ephemeral is the scratch disk's size in GiB.
	Ephemeral int `json:"ephemeral,omitempty"`

	// extraSpecs are its settings for the scheduler and the hypervisor.
	// +listType=atomic
	ExtraSpecs []NameValue `json:"extraSpecs,omitempty"`
}
