package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// VolumeType is a class of storage that the cloud offers. It can only be
// imported.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb;openstack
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

// VolumeTypeSpec declares an imported volume type.
// +kubebuilder:validation:XValidation:rule="has(self.__import__)",message="only import is supported for this kind; set import and managementPolicy: unmanaged"
type VolumeTypeSpec struct {
	CommonSpec `json:",inline"`

	// import finds an existing volume type, which is never changed or deleted.
	// It needs managementPolicy: unmanaged.
	Import *VolumeTypeImport `json:"import,omitempty"`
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

// Imported implements Importable.
func (v *VolumeType) Imported() (string, *VolumeTypeFilter) {
	return (*selector[VolumeTypeFilter])(v.Spec.Import).split()
}

// SetObserved implements Importable.
func (v *VolumeType) SetObserved(seen *VolumeTypeResourceStatus) { v.Status.Resource = seen }
