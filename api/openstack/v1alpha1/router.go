package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Router forwards traffic between subnets, and to an external network.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:printcolumn:name=ID,type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name=Available,type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].message`
type Router struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec RouterSpec `json:"spec"`

	// status is what was last seen in the cloud. It is ignored in a manifest.
	Status RouterStatus `json:"status,omitempty,omitzero"`
}

// RouterList is a list of Router objects.
// +kubebuilder:object:root=true
type RouterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Router `json:"items"`
}

// RouterSpec declares a managed or an imported router.
// +kubebuilder:validation:XValidation:rule="has(self.resource) != has(self.__import__)",message="set exactly one of resource and import"
type RouterSpec struct {
	CommonSpec `json:",inline"`

	// resource is the router to create and keep as declared. It is required
	// unless the object is imported.
	Resource *RouterResource `json:"resource,omitempty"`

	// import finds an existing router, which is never changed or deleted. It
	// needs managementPolicy: unmanaged.
	Import *RouterImport `json:"import,omitempty"`

	// foreign decides about entries that others add to the router's shared
	// lists.
	Foreign RouterForeign `json:"foreign,omitempty,omitzero"`
}

// RouterResource is the desired state of a router.
type RouterResource struct {
	// name is the router's name in the cloud. Omitted, it is the object's name.
	Name Name `json:"name,omitempty"`

	// description is free text about the router. The ownership mark is stored
	// after it, and takes part of the 255 characters.
	// +kubebuilder:validation:MaxLength=255
	Description string `json:"description,omitempty"`

	// tags are labels on the router. They may not hold a comma, start with
	// plumb1, or differ only by case.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.lowerAscii() == b.lowerAscii()))",message="tags may not differ only by case"
	Tags []NeutronTag `json:"tags,omitempty"`

	// adminStateUp says whether the router carries traffic. Omitted, it does.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// externalGateways holds the external network through which the router
	// reaches the outside. Omitted, it has none.
	// +kubebuilder:validation:MaxItems=1
	// +listType=atomic
	ExternalGateways []ExternalGateway `json:"externalGateways,omitempty"`

	// routes are static routes. Each next hop must be on a subnet that the
	// router is connected to.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	Routes []Route `json:"routes,omitempty"`

	// distributed runs the router on every compute host, which usually takes an
	// administrator. Omitted, the cloud chooses.
	Distributed *bool `json:"distributed,omitempty"`

	// availabilityZoneHints are the zones in which the router may be scheduled.
	// Omitted, the cloud chooses.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	AvailabilityZoneHints []Text `json:"availabilityZoneHints,omitempty"`

	// projectRef names the Project object that the router belongs to, which
	// usually takes an administrator. Omitted, it is the project of the
	// credentials.
	ProjectRef Ref `json:"projectRef,omitempty"`
}

// ExternalGateway is a router's way to the outside.
type ExternalGateway struct {
	// networkRef names the Network object of an external network.
	// +required
	NetworkRef Ref `json:"networkRef"`
}

// RouterImport finds an existing router by exactly one of id and filter.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type RouterImport struct {
	// id is the router's id in the cloud.
	// +kubebuilder:validation:Format=uuid
	// +kubebuilder:validation:MaxLength=36
	ID string `json:"id,omitempty"`

	// filter describes the router. Exactly one must match all that is set here.
	Filter *RouterFilter `json:"filter,omitempty"`
}

// RouterFilter selects one router by its attributes.
// +kubebuilder:validation:MinProperties=1
type RouterFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// description matches the whole description.
	Description Text `json:"description,omitempty"`

	// projectRef names the Project object that it must belong to.
	ProjectRef Ref `json:"projectRef,omitempty"`

	TagFilter `json:",inline"`
}

// RouterStatus reports on a router.
type RouterStatus struct {
	CommonStatus `json:",inline"`

	// resource is the router as the cloud last showed it.
	Resource *RouterResourceStatus `json:"resource,omitempty"`
}

// RouterResourceStatus is the observed state of a router.
type RouterResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// description is the description, without the ownership mark.
	Description string `json:"description,omitempty"`

	// projectID is the id of the project that it belongs to.
	ProjectID string `json:"projectID,omitempty"`

	// status is the state that the cloud reports, such as ACTIVE or ERROR.
	Status string `json:"status,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`

	// adminStateUp says whether it is allowed to carry traffic.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// externalGateways are its ways to the outside.
	// +listType=atomic
	ExternalGateways []ExternalGatewayStatus `json:"externalGateways,omitempty"`

	// routes are its static routes.
	// +listType=atomic
	Routes []RouteStatus `json:"routes,omitempty"`

	// availabilityZoneHints are the zones in which it may be scheduled.
	// +listType=atomic
	AvailabilityZoneHints []string `json:"availabilityZoneHints,omitempty"`
}

// ExternalGatewayStatus is a gateway as the cloud shows it.
type ExternalGatewayStatus struct {
	// networkID is the id of the external network.
	NetworkID string `json:"networkID,omitempty"`
}

// Common implements Object.
func (r *Router) Common() Common {
	return Common{Spec: r.Spec.CommonSpec, Foreign: r.Spec.Foreign.Resolve(), Status: &r.Status.CommonStatus}
}

// Desired implements Manageable.
func (r *Router) Desired() *RouterResource { return r.Spec.Resource }

// Imported implements Importable.
func (r *Router) Imported() (string, *RouterFilter) {
	return (*selector[RouterFilter])(r.Spec.Import).split()
}

// SetObserved implements Importable.
func (r *Router) SetObserved(seen *RouterResourceStatus) { r.Status.Resource = seen }
