package v1alpha1

// Port is a network interface, which a server or a router can be attached to.
// +plumb:kind=Port
// +plumb:sharedList=tags,Keep
// +plumb:sharedList=securityGroups,Remove
// +plumb:sharedList=allowedAddressPairs,Keep
// +plumb:statusColumn

// PortResource is the desired state of a port.
// +kubebuilder:validation:XValidation:rule="!has(self.portSecurity) || self.portSecurity != 'Disabled' || !has(self.securityGroupRefs) || size(self.securityGroupRefs) == 0",message="portSecurity: Disabled excludes securityGroupRefs; remove one of them"
// +kubebuilder:validation:XValidation:rule="!has(self.portSecurity) || self.portSecurity != 'Disabled' || !has(self.allowedAddressPairs) || size(self.allowedAddressPairs) == 0",message="portSecurity: Disabled excludes allowedAddressPairs; remove one of them"
type PortResource struct {
	// name is the port's name in the cloud. Omitted, it is the object's name.
	Name Name `json:"name,omitempty"`

	// description is free text about the port. The ownership mark is stored
	// after it, and takes part of the 255 characters.
	// +kubebuilder:validation:MaxLength=255
	Description string `json:"description,omitempty"`

	// tags are labels on the port. They may not hold a comma, start with
	// plumb1, or differ only by case.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.lowerAscii() == b.lowerAscii()))",message="tags may not differ only by case"
	Tags []NeutronTag `json:"tags,omitempty"`

	// networkRef names the Network object that the port is on.
	// +required
	NetworkRef Ref `json:"networkRef"`

	// addresses are the port's own addresses. Omitted, the cloud chooses them
	// from the network's subnets.
	// +kubebuilder:validation:MaxItems=128
	// +listType=atomic
	Addresses []Address `json:"addresses,omitempty"`

	// allowedAddressPairs are further source addresses that the port may send
	// from, such as a virtual IP or a range of pods.
	// +kubebuilder:validation:MaxItems=128
	// +listType=atomic
	AllowedAddressPairs []AllowedAddressPair `json:"allowedAddressPairs,omitempty"`

	// securityGroupRefs name the SecurityGroup objects that apply to the port.
	// Omitted, none does, not even the project's default group.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	SecurityGroupRefs []Ref `json:"securityGroupRefs,omitempty"`

	// portSecurity says whether the port's traffic is filtered. Disabled
	// excludes securityGroupRefs and allowedAddressPairs. Omitted, it is
	// Inherit, which takes the network's setting.
	PortSecurity PortSecurity `json:"portSecurity,omitempty"`

	// adminStateUp says whether the port carries traffic. Omitted, it does.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// vnicType is the kind of interface, such as normal or direct. Omitted, the
	// cloud chooses.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	VNICType string `json:"vnicType,omitempty"`

	// trustedVIF lets an SR-IOV guest change its MAC address and listen
	// promiscuously, which usually takes an administrator. Omitted, the cloud
	// chooses.
	TrustedVIF *bool `json:"trustedVIF,omitempty"`

	// macAddress is the port's Ethernet address. Omitted, the cloud chooses.
	MACAddress MAC `json:"macAddress,omitempty"`

	// hostID binds the port to a host, which usually takes an administrator.
	// Omitted, it is bound when it is attached.
	HostID *HostID `json:"hostID,omitempty"`

	// propagateUplinkStatus makes an SR-IOV interface follow the state of its
	// physical link. Omitted, the cloud chooses.
	PropagateUplinkStatus *bool `json:"propagateUplinkStatus,omitempty"`

	// valueSpecs are further attributes for the create request, for extensions
	// that have no field here.
	// +listType=map
	// +listMapKey=key
	// +kubebuilder:validation:MaxItems=128
	ValueSpecs []ValueSpec `json:"valueSpecs,omitempty"`

	// projectRef names the Project object that the port belongs to, which
	// usually takes an administrator. Omitted, it is the project of the
	// credentials.
	ProjectRef Ref `json:"projectRef,omitempty"`
}

// Address is one of a port's own addresses.
type Address struct {
	// subnetRef names the Subnet object that the address comes from.
	// +required
	SubnetRef Ref `json:"subnetRef"`

	// ip is the address. Omitted, the cloud chooses a free one.
	IP IP `json:"ip,omitempty"`
}

// AllowedAddressPair is a further source that a port may send from.
type AllowedAddressPair struct {
	// ip is an address, or a range in CIDR form.
	// +required
	IP IPOrCIDR `json:"ip"`

	// mac is the Ethernet address that goes with it. Omitted, it is the port's.
	MAC MAC `json:"mac,omitempty"`
}

// PortSecurity says whether a port's traffic is filtered.
// +kubebuilder:validation:Enum=Enabled;Disabled;Inherit
type PortSecurity string

// The values of PortSecurity.
const (
	PortSecurityEnabled  PortSecurity = "Enabled"
	PortSecurityDisabled PortSecurity = "Disabled"
	PortSecurityInherit  PortSecurity = "Inherit"
)

// HostID names a host by exactly one of id and serverRef.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type HostID struct {
	// id is the host as Neutron knows it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=36
	ID string `json:"id,omitempty"`

	// serverRef names a Server object, whose host is meant.
	ServerRef Ref `json:"serverRef,omitempty"`
}

// ValueSpec is a further attribute of a create request.
type ValueSpec struct {
	// key is the attribute's name.
	// +required
	Key Text `json:"key"`

	// value is the attribute's value.
	// +required
	// +kubebuilder:validation:MaxLength=255
	Value string `json:"value"`
}

// PortFilter selects one port by its attributes.
// +kubebuilder:validation:MinProperties=1
type PortFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// description matches the whole description.
	Description Text `json:"description,omitempty"`

	// networkRef names the Network object that it must be on.
	NetworkRef Ref `json:"networkRef,omitempty"`

	// projectRef names the Project object that it must belong to.
	ProjectRef Ref `json:"projectRef,omitempty"`

	// adminStateUp matches only enabled ports, or only disabled ones.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// macAddress matches the Ethernet address.
	MACAddress MAC `json:"macAddress,omitempty"`

	TagFilter `json:",inline"`
}

// PortResourceStatus is the observed state of a port.
type PortResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// description is the description, without the ownership mark.
	Description string `json:"description,omitempty"`

	// networkID is the id of its network.
	NetworkID string `json:"networkID,omitempty"`

	// projectID is the id of the project that it belongs to.
	ProjectID string `json:"projectID,omitempty"`

	// status is the state that the cloud reports, such as ACTIVE or DOWN.
	Status string `json:"status,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`

	// adminStateUp says whether it is allowed to carry traffic.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// macAddress is its Ethernet address.
	MACAddress string `json:"macAddress,omitempty"`

	// deviceID is the id of the server or router that it is attached to.
	DeviceID string `json:"deviceID,omitempty"`

	// deviceOwner is what uses it, such as compute:nova.
	DeviceOwner string `json:"deviceOwner,omitempty"`

	// allowedAddressPairs are the further addresses that it may send from.
	// +listType=atomic
	AllowedAddressPairs []AllowedAddressPairStatus `json:"allowedAddressPairs,omitempty"`

	// fixedIPs are its own addresses.
	// +listType=atomic
	FixedIPs []FixedIPStatus `json:"fixedIPs,omitempty"`

	// securityGroups are the ids of its security groups.
	// +listType=atomic
	SecurityGroups []string `json:"securityGroups,omitempty"`

	// propagateUplinkStatus says whether it follows the state of its physical
	// link.
	PropagateUplinkStatus *bool `json:"propagateUplinkStatus,omitempty"`

	// vnicType is the kind of interface.
	VNICType string `json:"vnicType,omitempty"`

	// trustedVIF says whether its guest is trusted with the interface.
	TrustedVIF *bool `json:"trustedVIF,omitempty"`

	// portSecurityEnabled says whether its traffic is filtered.
	PortSecurityEnabled *bool `json:"portSecurityEnabled,omitempty"`

	// hostID is the host that it is bound to. Usually only an administrator
	// sees this.
	HostID string `json:"hostID,omitempty"`

	NeutronTimes `json:",inline"`
}

// AllowedAddressPairStatus is an address pair as the cloud shows it.
type AllowedAddressPairStatus struct {
	// ip is the address or the range.
	IP string `json:"ip,omitempty"`

	// mac is the Ethernet address that goes with it.
	MAC string `json:"mac,omitempty"`
}

// FixedIPStatus is one of a port's addresses as the cloud shows it.
type FixedIPStatus struct {
	// ip is the address.
	IP string `json:"ip,omitempty"`

	// subnetID is the id of its subnet.
	SubnetID string `json:"subnetID,omitempty"`
}
