package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AddressScope is a space of addresses in which subnet pools never overlap.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:printcolumn:name=ID,type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name=Available,type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].message`
type AddressScope struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec AddressScopeSpec `json:"spec"`

	// status is what was last seen in the cloud. It is ignored in a manifest.
	Status AddressScopeStatus `json:"status,omitempty,omitzero"`
}

// AddressScopeList is a list of AddressScope objects.
// +kubebuilder:object:root=true
type AddressScopeList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AddressScope `json:"items"`
}

// AddressScopeSpec declares a managed or an imported address scope.
// +kubebuilder:validation:XValidation:rule="has(self.resource) != has(self.__import__)",message="set exactly one of resource and import"
type AddressScopeSpec struct {
	CommonSpec `json:",inline"`

	// resource is the address scope to create and keep as declared. It is
	// required unless the object is imported.
	Resource *AddressScopeResource `json:"resource,omitempty"`

	// import finds an existing address scope, which is never changed or deleted.
	// It needs managementPolicy: unmanaged.
	Import *AddressScopeImport `json:"import,omitempty"`
}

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

// AddressScopeImport finds an existing address scope by exactly one of id and
// filter.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type AddressScopeImport struct {
	// id is the address scope's id in the cloud.
	// +kubebuilder:validation:Format=uuid
	// +kubebuilder:validation:MaxLength=36
	ID string `json:"id,omitempty"`

	// filter describes the address scope. Exactly one must match all that is set
	// here.
	Filter *AddressScopeFilter `json:"filter,omitempty"`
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

// AddressScopeStatus reports on an address scope.
type AddressScopeStatus struct {
	CommonStatus `json:",inline"`

	// resource is the address scope as the cloud last showed it.
	Resource *AddressScopeResourceStatus `json:"resource,omitempty"`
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

// Common implements Object.
func (s *AddressScope) Common() Common {
	return Common{Spec: s.Spec.CommonSpec, Status: &s.Status.CommonStatus}
}

// Desired implements Manageable.
func (s *AddressScope) Desired() *AddressScopeResource { return s.Spec.Resource }

// Imported implements Importable.
func (s *AddressScope) Imported() (string, *AddressScopeFilter) {
	return (*selector[AddressScopeFilter])(s.Spec.Import).split()
}

// SetObserved implements Importable.
func (s *AddressScope) SetObserved(seen *AddressScopeResourceStatus) { s.Status.Resource = seen }
