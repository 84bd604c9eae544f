package v1alpha1

// ServerGroup keeps its servers on one host, or on different ones.
// +plumb:kind=ServerGroup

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

// ServerGroupFilter selects one server group by its attributes.
// +kubebuilder:validation:MinProperties=1
type ServerGroupFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`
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
