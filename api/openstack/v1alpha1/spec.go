package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CommonSpec holds the fields that all kinds but RouterInterface share.
// +kubebuilder:validation:XValidation:rule="has(self.__import__) == (has(self.managementPolicy) && self.managementPolicy == 'unmanaged')",message="import and managementPolicy: unmanaged go together; set both or neither"
// +kubebuilder:validation:XValidation:rule="!has(self.managedOptions) || !(has(self.managementPolicy) && self.managementPolicy == 'unmanaged')",message="managedOptions is only for managed objects; remove it"
type CommonSpec struct {
	// cloudCredentialsRef says where the operator finds this object's
	// credentials. Omitted, those that Plumb was started with are used.
	CloudCredentialsRef *CloudCredentialsRef `json:"cloudCredentialsRef,omitempty"`

	// managementPolicy is managed for a resource that Plumb creates and keeps
	// as declared, and unmanaged for an imported one that it only reads.
	// Omitted, it is managed.
	ManagementPolicy ManagementPolicy `json:"managementPolicy,omitempty"`

	// managedOptions tunes how a managed resource is treated.
	ManagedOptions *ManagedOptions `json:"managedOptions,omitempty"`

	// resyncPeriod is the longest that the operator waits between two reads of
	// the resource, such as 30s or 10m. Omitted, the operator's own period
	// applies. The command line ignores it.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Format=duration
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ns|us|µs|ms|s|m)){1,6})$`
	ResyncPeriod *metav1.Duration `json:"resyncPeriod,omitempty"`
}

// Unmanaged reports whether the resource is imported, and so only read.
func (s CommonSpec) Unmanaged() bool { return s.ManagementPolicy == ManagementPolicyUnmanaged }

// Detaches reports whether the resource outlives its object.
func (s CommonSpec) Detaches() bool {
	return s.ManagedOptions != nil && s.ManagedOptions.OnDelete == OnDeleteDetach
}

// CloudCredentialsRef points to one cloud of a clouds.yaml kept in a Secret.
type CloudCredentialsRef struct {
	// secretName names a Secret in the same namespace, with the key clouds.yaml
	// and, for a private certificate authority, cacert.
	// +required
	SecretName Ref `json:"secretName"`

	// cloudName is the entry of that clouds.yaml to use.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	CloudName string `json:"cloudName"`
}

// ManagementPolicy says whether Plumb writes to a resource.
// +kubebuilder:validation:Enum=managed;unmanaged
type ManagementPolicy string

// The values of ManagementPolicy.
const (
	ManagementPolicyManaged   ManagementPolicy = "managed"
	ManagementPolicyUnmanaged ManagementPolicy = "unmanaged"
)

// ManagedOptions tunes how a managed resource is treated.
type ManagedOptions struct {
	// onDelete says what deleting the object does: delete removes the resource
	// from the cloud, and detach leaves it there. Omitted, it is delete.
	OnDelete OnDelete `json:"onDelete,omitempty"`

	DriftOptions `json:",inline"`
}

// DriftOptions tunes what the operator does about changes that others make.
type DriftOptions struct {
	// onDrift says what the operator does when the cloud stops being as
	// declared: Repair puts it back, and Report only says so. An edit of the
	// spec is applied either way, together with any drift there is by then.
	// Omitted, it is Repair.
	OnDrift OnDrift `json:"onDrift,omitempty"`
}

// OnDrift is what the operator does about drift.
// +kubebuilder:validation:Enum=Repair;Report
type OnDrift string

// The values of OnDrift.
const (
	OnDriftRepair OnDrift = "Repair"
	OnDriftReport OnDrift = "Report"
)

// OnDelete says what happens to a resource whose object is deleted.
// +kubebuilder:validation:Enum=delete;detach
type OnDelete string

// The values of OnDelete.
const (
	OnDeleteDelete OnDelete = "delete"
	OnDeleteDetach OnDelete = "detach"
)

// TagFilter selects resources by their tags.
type TagFilter struct {
	// tags must all be on the resource.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Tags []Name `json:"tags,omitempty"`

	// tagsAny lists tags of which the resource must have at least one.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	TagsAny []Name `json:"tagsAny,omitempty"`

	// notTags rules out a resource that has all of these tags.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	NotTags []Name `json:"notTags,omitempty"`

	// notTagsAny rules out a resource that has any of these tags.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	NotTagsAny []Name `json:"notTagsAny,omitempty"`
}

// NeutronTimes is Neutron's record of a resource's changes.
type NeutronTimes struct {
	// createdAt is when the resource was created.
	CreatedAt *metav1.Time `json:"createdAt,omitempty"`

	// updatedAt is when the resource last changed.
	UpdatedAt *metav1.Time `json:"updatedAt,omitempty"`

	// revisionNumber rises with every write to the resource.
	RevisionNumber int `json:"revisionNumber,omitempty"`
}

// Route sends the traffic for a range of addresses through a neighbour.
// +kubebuilder:validation:XValidation:rule="self.destination.contains(':') == self.nextHop.contains(':')",message="destination and nextHop must be of one IP version"
type Route struct {
	// destination is the range of addresses that the route is for.
	// +required
	Destination CIDR `json:"destination"`

	// nextHop is the address that their traffic is sent to, of the same IP
	// version.
	// +required
	NextHop IP `json:"nextHop"`
}

// RouteStatus is a route as the cloud shows it.
type RouteStatus struct {
	// destination is the range of addresses that the route is for.
	Destination string `json:"destination,omitempty"`

	// nextHop is the address that their traffic is sent to.
	NextHop string `json:"nextHop,omitempty"`
}

// ExtraSpec is one setting of a flavor or a volume type.
type ExtraSpec struct {
	// name is the setting's key.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9_:. -]*$`
	Name string `json:"name"`

	// value is the setting's value.
	// +required
	// +kubebuilder:validation:MaxLength=255
	Value string `json:"value"`
}

// NameValue is one entry of a map that the cloud shows.
type NameValue struct {
	// name is the entry's key.
	Name string `json:"name,omitempty"`

	// value is the entry's value.
	Value string `json:"value,omitempty"`
}
