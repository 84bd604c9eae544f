package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RouterInterface connects a subnet to a router. It is always managed, with the
// Router's credentials.
// +plumb:kind=RouterInterface

// RouterInterfaceSpec declares what is connected to which router.
// +kubebuilder:validation:XValidation:rule="self.type != 'Subnet' || has(self.subnetRef)",message="type: Subnet needs subnetRef; add it"
type RouterInterfaceSpec struct {
	// type is what the router is connected to. Subnet is the only choice.
	// +required
	Type RouterInterfaceType `json:"type"`

	// routerRef names the Router object.
	// +required
	RouterRef Ref `json:"routerRef"`

	// subnetRef names the Subnet object, whose gateway address the router
	// takes. Type Subnet requires it.
	SubnetRef Ref `json:"subnetRef,omitempty"`

	// resyncPeriod is the longest that the operator waits between two reads of
	// the resource, such as 30s or 10m. Omitted, the operator's own period
	// applies. The command line ignores it.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Format=duration
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ns|us|µs|ms|s|m)){1,6})$`
	ResyncPeriod *metav1.Duration `json:"resyncPeriod,omitempty"`
}

// RouterInterfaceType is what a router is connected to.
// +kubebuilder:validation:Enum=Subnet
type RouterInterfaceType string

// The values of RouterInterfaceType.
const (
	RouterInterfaceSubnet RouterInterfaceType = "Subnet"
)

// RouterInterfaceStatus reports on an interface, whose id is that of its port.
type RouterInterfaceStatus struct {
	CommonStatus `json:",inline"`
}

// Common implements Object.
func (r *RouterInterface) Common() Common {
	return Common{Spec: CommonSpec{ResyncPeriod: r.Spec.ResyncPeriod}, Status: &r.Status.CommonStatus}
}
