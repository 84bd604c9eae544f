package v1alpha1

// Trunk carries the traffic of several ports over one, each in a VLAN.
// +plumb:kind=Trunk
// +plumb:sharedList=tags,Keep
// +plumb:sharedList=subports,Keep

// TrunkResource is the desired state of a trunk.
type TrunkResource struct {
	// name is the trunk's name in the cloud. Omitted, it is the object's
	// name.
	Name Name `json:"name,omitempty"`

	// description is free text about the trunk. The ownership mark is stored
	// after it, and takes part of the 255 characters.
	// +kubebuilder:validation:MaxLength=255
	Description string `json:"description,omitempty"`

	// tags are labels on the trunk. They may not hold a comma, start with
	// plumb1, or differ only by case.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.lowerAscii() == b.lowerAscii()))",message="tags may not differ only by case"
	Tags []NeutronTag `json:"tags,omitempty"`

	// portRef names the Port object that is the trunk's parent, and the one to
	// give to a server. Some clouds refuse to create or delete a trunk while a
	// server has that port.
	// +required
	PortRef Ref `json:"portRef"`

	// adminStateUp says whether the trunk may be changed. When it is false,
	// Plumb lifts the lock for just as long as its own changes take. Omitted, it
	// is true.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// subports are the ports whose traffic the parent carries.
	// +listType=map
	// +listMapKey=portRef
	// +kubebuilder:validation:MaxItems=1024
	Subports []Subport `json:"subports,omitempty"`

	// projectRef names the Project object that the trunk belongs to, which
	// usually takes an administrator. Omitted, it is the project of the
	// credentials.
	ProjectRef Ref `json:"projectRef,omitempty"`
}

// SegmentationType says how a subport's traffic is told from the rest.
// +kubebuilder:validation:Enum=inherit;vlan
type SegmentationType string

// The values of SegmentationType.
const (
	SegmentationInherit SegmentationType = "inherit"
	SegmentationVLAN    SegmentationType = "vlan"
)

// Subport is a port that a trunk carries.
type Subport struct {
	// portRef names the Port object.
	// +required
	PortRef Ref `json:"portRef"`

	// segmentationID is the VLAN id that the server sees. No two subports of a
	// trunk can have the same.
	// +required
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=4094
	SegmentationID int `json:"segmentationID"`

	// segmentationType is vlan, or inherit to let the cloud take both type and
	// id from the port's network when the subport is added.
	// +required
	SegmentationType SegmentationType `json:"segmentationType"`
}

// TrunkFilter selects one trunk by its attributes.
// +kubebuilder:validation:MinProperties=1
type TrunkFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// description matches the whole description.
	Description Text `json:"description,omitempty"`

	// portRef names the Port object that must be its parent.
	PortRef Ref `json:"portRef,omitempty"`

	// adminStateUp matches only trunks that may be changed, or only the others.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// projectRef names the Project object that it must belong to.
	ProjectRef Ref `json:"projectRef,omitempty"`

	TagFilter `json:",inline"`
}

// TrunkResourceStatus is the observed state of a trunk.
type TrunkResourceStatus struct {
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

	// tenantID is projectID under its older name.
	TenantID string `json:"tenantID,omitempty"`

	// portID is the id of its parent port.
	PortID string `json:"portID,omitempty"`

	// adminStateUp says whether it may be changed.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// subports are the ports that it carries.
	// +listType=atomic
	Subports []SubportStatus `json:"subports,omitempty"`

	NeutronTimes `json:",inline"`
}

// SubportStatus is a port that a trunk was seen to carry.
type SubportStatus struct {
	// portID is the port's id.
	PortID string `json:"portID,omitempty"`

	// segmentationID is the VLAN id that the server sees.
	SegmentationID int `json:"segmentationID,omitempty"`

	// segmentationType is the technology, such as vlan.
	SegmentationType string `json:"segmentationType,omitempty"`
}
