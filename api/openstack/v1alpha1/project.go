package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Project is a project in Keystone, for other objects to name in projectRef. It
// can only be imported.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:printcolumn:name=ID,type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name=Available,type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].message`
type Project struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec ProjectSpec `json:"spec"`

	// status is what was last seen in the cloud. It is ignored in a manifest.
	Status ProjectStatus `json:"status,omitempty,omitzero"`
}

// ProjectList is a list of Project objects.
// +kubebuilder:object:root=true
type ProjectList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Project `json:"items"`
}

// ProjectSpec declares an imported project.
// +kubebuilder:validation:XValidation:rule="has(self.__import__)",message="only import is supported for this kind; set import and managementPolicy: unmanaged"
type ProjectSpec struct {
	CommonSpec `json:",inline"`

	// import finds an existing project, which is never changed or deleted. It
	// needs managementPolicy: unmanaged.
	Import *ProjectImport `json:"import,omitempty"`
}

// ProjectImport finds an existing project by exactly one of id and filter.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type ProjectImport struct {
	// id is the project's id in the cloud.
	// +kubebuilder:validation:Format=uuid
	// +kubebuilder:validation:MaxLength=36
	ID string `json:"id,omitempty"`

	// filter describes the project. Exactly one must match all that is set
	// here.
	Filter *ProjectFilter `json:"filter,omitempty"`
}

// ProjectFilter selects one project by its attributes.
// +kubebuilder:validation:MinProperties=1
type ProjectFilter struct {
	// name matches the whole name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	Name string `json:"name,omitempty"`

	TagFilter `json:",inline"`
}

// ProjectStatus reports on a project.
type ProjectStatus struct {
	CommonStatus `json:",inline"`

	// resource is the project as the cloud last showed it.
	Resource *ProjectResourceStatus `json:"resource,omitempty"`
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

// Common implements Object.
func (p *Project) Common() Common {
	return Common{Spec: p.Spec.CommonSpec, Status: &p.Status.CommonStatus}
}

// Imported implements Importable.
func (p *Project) Imported() (string, *ProjectFilter) {
	return (*selector[ProjectFilter])(p.Spec.Import).split()
}

// SetObserved implements Importable.
func (p *Project) SetObserved(seen *ProjectResourceStatus) { p.Status.Resource = seen }
