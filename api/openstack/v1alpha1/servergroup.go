package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ServerGroup keeps its servers on one host, or on different ones.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:printcolumn:name=ID,type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name=Available,type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].message`
type ServerGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec ServerGroupSpec `json:"spec"`

	// status is what was last seen in the cloud. It is ignored in a manifest.
	Status ServerGroupStatus `json:"status,omitempty,omitzero"`
}

// ServerGroupList is a list of ServerGroup objects.
// +kubebuilder:object:root=true
type ServerGroupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ServerGroup `json:"items"`
}

// ServerGroupSpec declares a managed or an imported server group.
// +kubebuilder:validation:XValidation:rule="has(self.resource) != has(self.__import__)",message="set exactly one of resource and import"
type ServerGroupSpec struct {
	CommonSpec `json:",inline"`

	// resource is the server group to create and keep as declared. It is
	// required unless the object is imported.
	Resource *ServerGroupResource `json:"resource,omitempty"`

	// import finds an existing server group, which is never changed or deleted.
	// It needs managementPolicy: unmanaged.
	Import *ServerGroupImport `json:"import,omitempty"`
}

// ServerGroupResource is the desired state of a server group.
// +kubebuilder:validation:XValidation:rule="self.policy == 'anti-affinity' || !has(self.rules) || !has(self.rules.maxServerPerHost) || self.rules.maxServerPerHost == 0",message="maxServerPerHost needs policy: anti-affinity"
type ServerGroupResource struct {
	// name is the server group's name in the cloud, to which the ownership mark
	// is appended. Omitted, it is the object's name.
	Name Name `json:"name,omitempty"`

	// policy is affinity to keep members on one host, or anti-affinity to keep
	// them apart. A server that can't be placed so fails, unless the policy is
	// a soft one.
	// +required
	Policy ServerGroupPolicy `json:"policy"`

	// rules refine the policy anti-affinity.
	Rules *ServerGroupRules `json:"rules,omitempty"`
}

// ServerGroupPolicy is how a group's members are placed on hosts.
// +kubebuilder:validation:Enum=affinity;"anti-affinity";"soft-affinity";"soft-anti-affinity"
type ServerGroupPolicy string

// The values of ServerGroupPolicy.
const (
	Affinity         ServerGroupPolicy = "affinity"
	AntiAffinity     ServerGroupPolicy = "anti-affinity"
	SoftAffinity     ServerGroupPolicy = "soft-affinity"
	SoftAntiAffinity ServerGroupPolicy = "soft-anti-affinity"
)

// ServerGroupRules refine the policy anti-affinity.
type ServerGroupRules struct {
	// maxServerPerHost is how many members may share a host. Omitted or 0, it
	// is one.
	// +kubebuilder:validation:Minimum=0
	MaxServerPerHost int `json:"maxServerPerHost,omitempty"`
}

// ServerGroupImport finds an existing server group by exactly one of id and
// filter.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type ServerGroupImport struct {
	// id is the server group's id in the cloud.
	// +kubebuilder:validation:Format=uuid
	// +kubebuilder:validation:MaxLength=36
	ID string `json:"id,omitempty"`

	// filter describes the server group. Exactly one must match all that is set
	// here.
	Filter *ServerGroupFilter `json:"filter,omitempty"`
}

// ServerGroupFilter selects one server group by its attributes.
// +kubebuilder:validation:MinProperties=1
type ServerGroupFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`
}

// ServerGroupStatus reports on a server group.
type ServerGroupStatus struct {
	CommonStatus `json:",inline"`

	// resource is the server group as the cloud last showed it.
	Resource *ServerGroupResourceStatus `json:"resource,omitempty"`
}

// ServerGroupResourceStatus is the observed state of a server group.
type ServerGroupResourceStatus struct {
	// name is the name in the cloud, without the ownership mark.
	Name string `json:"name,omitempty"`

	// policy is how its members are placed.
	Policy string `json:"policy,omitempty"`

	// projectID is the id of the project that it belongs to.
	ProjectID string `json:"projectID,omitempty"`

	// userID is the id of the user who created it.
	UserID string `json:"userID,omitempty"`

	// rules refine its policy.
	Rules *ServerGroupRules `json:"rules,omitempty"`
}

// Common implements Object.
func (s *ServerGroup) Common() Common {
	return Common{Spec: s.Spec.CommonSpec, Status: &s.Status.CommonStatus}
}

// Desired implements Manageable.
func (s *ServerGroup) Desired() *ServerGroupResource { return s.Spec.Resource }

// Imported implements Importable.
func (s *ServerGroup) Imported() (string, *ServerGroupFilter) {
	return (*selector[ServerGroupFilter])(s.Spec.Import).split()
}

// SetObserved implements Importable.
func (s *ServerGroup) SetObserved(seen *ServerGroupResourceStatus) { s.Status.Resource = seen }
