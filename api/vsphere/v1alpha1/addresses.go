package v1alpha1

import openstack "plumb.dev/plumb/api/openstack/v1alpha1"

// AddressRules decide the type of each of a machine's addresses. Exclusion
// wins, then the most specific CIDR, then the network's name, then unmatched.
// An equal match on both sides gives both types.
type AddressRules struct {
	// internalCIDRs are the ranges, public ones too, whose addresses are
	// InternalIP.
	// +listType=set
	// +kubebuilder:validation:MaxItems=128
	InternalCIDRs []openstack.CIDR `json:"internalCIDRs,omitempty"`

	// externalCIDRs are the ranges whose addresses are ExternalIP.
	// +listType=set
	// +kubebuilder:validation:MaxItems=128
	ExternalCIDRs []openstack.CIDR `json:"externalCIDRs,omitempty"`

	// internalNetworks name the VM networks whose addresses are InternalIP,
	// unless a CIDR decides.
	// +listType=set
	// +kubebuilder:validation:MaxItems=128
	InternalNetworks []openstack.Text `json:"internalNetworks,omitempty"`

	// externalNetworks name the VM networks whose addresses are ExternalIP,
	// unless a CIDR decides.
	// +listType=set
	// +kubebuilder:validation:MaxItems=128
	ExternalNetworks []openstack.Text `json:"externalNetworks,omitempty"`

	// excludeCIDRs are the ranges whose addresses are left out, such as a control
	// plane's floating address.
	// +listType=set
	// +kubebuilder:validation:MaxItems=128
	ExcludeCIDRs []openstack.CIDR `json:"excludeCIDRs,omitempty"`

	// unmatched says what happens to an address that no rule matches. Omitted,
	// it is External.
	Unmatched Unmatched `json:"unmatched,omitempty"`

	// keepExternal publishes each InternalIP as an ExternalIP too, for whatever
	// still selects on that type. Omitted, it is false.
	KeepExternal bool `json:"keepExternal,omitempty"`
}

// Unmatched says what happens to an address that no rule matches.
// +kubebuilder:validation:Enum=External;Internal;Omit
type Unmatched string

// The values of Unmatched.
const (
	UnmatchedExternal Unmatched = "External"
	UnmatchedInternal Unmatched = "Internal"
	UnmatchedOmit     Unmatched = "Omit"
)

// MachineAddress is an address by which a machine is reached.
type MachineAddress struct {
	// type is InternalIP, ExternalIP or InternalDNS.
	// +required
	Type string `json:"type"`

	// address is the IP address or the name.
	// +required
	Address string `json:"address"`
}
