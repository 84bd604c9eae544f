package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// VolumeType is a class of storage that the cloud offers. It belongs to no
// project, and managing one takes an administrator.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:printcolumn:name=ID,type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name=Available,type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].message`
type VolumeType struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec VolumeTypeSpec `json:"spec"`

	// status is what was last seen in the cloud. It is ignored in a manifest.
	Status VolumeTypeStatus `json:"status,omitempty,omitzero"`
}

// VolumeTypeList is a list of VolumeType objects.
// +kubebuilder:object:root=true
type VolumeTypeList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []VolumeType `json:"items"`
}

// VolumeTypeSpec declares a managed or an imported volume type.
// +kubebuilder:validation:XValidation:rule="has(self.resource) != has(self.__import__)",message="set exactly one of resource and import"
type VolumeTypeSpec struct {
	CommonSpec `json:",inline"`

	// resource is the volume type to create and keep as declared. It is required
	// unless the object is imported.
	Resource *VolumeTypeResource `json:"resource,omitempty"`

	// import finds an existing volume type, which is never changed or deleted.
	// It needs managementPolicy: unmanaged.
	Import *VolumeTypeImport `json:"import,omitempty"`
}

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

// VolumeTypeImport finds an existing volume type by exactly one of id and
// filter.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type VolumeTypeImport struct {
	// id is the volume type's id in the cloud.
	// +kubebuilder:validation:Format=uuid
	// +kubebuilder:validation:MaxLength=36
	ID string `json:"id,omitempty"`

	// filter describes the volume type. Exactly one must match all that is set
	// here.
	Filter *VolumeTypeFilter `json:"filter,omitempty"`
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

// VolumeTypeStatus reports on a volume type.
type VolumeTypeStatus struct {
	CommonStatus `json:",inline"`

	// resource is the volume type as the cloud last showed it.
	Resource *VolumeTypeResourceStatus `json:"resource,omitempty"`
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

// Common implements Object.
func (v *VolumeType) Common() Common {
	return Common{Spec: v.Spec.CommonSpec, Status: &v.Status.CommonStatus}
}

// Desired implements Manageable.
func (v *VolumeType) Desired() *VolumeTypeResource { return v.Spec.Resource }

// Imported implements Importable.
func (v *VolumeType) Imported() (string, *VolumeTypeFilter) {
	return (*selector[VolumeTypeFilter])(v.Spec.Import).split()
}

// SetObserved implements Importable.
func (v *VolumeType) SetObserved(seen *VolumeTypeResourceStatus) { v.Status.Resource = seen }
