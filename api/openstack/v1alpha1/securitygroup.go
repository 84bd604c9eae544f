package v1alpha1

// SecurityGroup is a set of rules for the traffic that ports may send and
// receive.
// +plumb:kind=SecurityGroup
// +plumb:sharedList=tags,Keep
// +plumb:sharedList=rules,Remove

// SecurityGroupResource is the desired state of a security group.
type SecurityGroupResource struct {
	// name is the security group's name in the cloud. Omitted, it is the
	// object's name.
	Name Name `json:"name,omitempty"`

	// description is free text about the security group. The ownership mark is
	// stored after it, and takes part of the 255 characters.
	// +kubebuilder:validation:MaxLength=255
	Description string `json:"description,omitempty"`

	// tags are labels on the security group. They may not hold a comma, start
	// with plumb1, or differ only by case.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.lowerAscii() == b.lowerAscii()))",message="tags may not differ only by case"
	Tags []NeutronTag `json:"tags,omitempty"`

	// stateful lets the replies to allowed traffic through without a rule of
	// their own. Omitted, the cloud chooses, and it usually does.
	Stateful *bool `json:"stateful,omitempty"`

	// rules are the traffic that the group allows. Nothing is implied, not even
	// the egress rules that Neutron gives a new group.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	Rules []SecurityGroupRule `json:"rules,omitempty"`

	// projectRef names the Project object that the security group belongs to,
	// which usually takes an administrator. Omitted, it is the project of the
	// credentials.
	ProjectRef Ref `json:"projectRef,omitempty"`
}

// SecurityGroupRule allows one class of traffic.
// +kubebuilder:validation:XValidation:rule="!has(self.remoteIPPrefix) || !has(self.remoteGroupRef)",message="remoteIPPrefix and remoteGroupRef exclude each other; write a rule for each"
// +kubebuilder:validation:XValidation:rule="!has(self.remoteIPPrefix) || self.remoteIPPrefix.contains(':') == (self.ethertype == 'IPv6')",message="remoteIPPrefix and ethertype disagree"
// +kubebuilder:validation:XValidation:rule="!has(self.protocol) || self.ethertype == 'IPv6' || !(self.protocol == 'icmpv6' || self.protocol.startsWith('ipv6-'))",message="this protocol needs ethertype: IPv6"
// +kubebuilder:validation:XValidation:rule="!has(self.portRange) || has(self.protocol)",message="portRange needs a protocol; add one, such as tcp"
// +kubebuilder:validation:XValidation:rule="!has(self.portRange) || !has(self.protocol) || !(self.protocol in ['tcp', 'udp', 'dccp', 'sctp', 'udplite', '6', '17', '33', '132', '136']) || self.portRange.min <= self.portRange.max",message="portRange.min is above portRange.max; swap them"
// +kubebuilder:validation:XValidation:rule="!has(self.portRange) || !has(self.protocol) || !(self.protocol in ['tcp', 'udp', 'dccp', 'sctp', 'udplite', '6', '17', '33', '132', '136']) || self.portRange.min > 0",message="ports start at 1; omit portRange to allow all ports"
// +kubebuilder:validation:XValidation:rule="!has(self.portRange) || !has(self.protocol) || !(self.protocol in ['icmp', 'icmpv6', 'ipv6-icmp', '1', '58']) || (self.portRange.min <= 255 && self.portRange.max <= 255)",message="for ICMP, min is the type and max the code; each is at most 255"
type SecurityGroupRule struct {
	// description is free text about the rule. The ownership mark is stored
	// after it, and takes part of the 255 characters.
	// +kubebuilder:validation:MaxLength=255
	Description string `json:"description,omitempty"`

	// direction is ingress for traffic to a port, and egress for traffic from
	// it. Omitted, it is ingress.
	Direction RuleDirection `json:"direction,omitempty"`

	// ethertype is the IP version of the traffic.
	// +required
	Ethertype Ethertype `json:"ethertype"`

	// protocol is the IP protocol: a number from "0" to "255" in quotes, or one
	// of ah, dccp, egp, esp, gre, icmp, icmpv6, igmp, ipip, ipv6-encap,
	// ipv6-frag, ipv6-icmp, ipv6-nonxt, ipv6-opts, ipv6-route, ospf, pgm, rsvp,
	// sctp, tcp, udp, udplite and vrrp. Omitted, it is any.
	Protocol Protocol `json:"protocol,omitempty"`

	// portRange is the range of destination ports, or for ICMP the type and
	// code. It needs a protocol. Omitted, it is all of them.
	PortRange *PortRange `json:"portRange,omitempty"`

	// remoteIPPrefix is the range of addresses at the other end. With neither
	// this nor remoteGroupRef, the other end may be anywhere.
	RemoteIPPrefix CIDR `json:"remoteIPPrefix,omitempty"`

	// remoteGroupRef names the SecurityGroup object, possibly this one, whose
	// ports are at the other end. It excludes remoteIPPrefix.
	RemoteGroupRef Ref `json:"remoteGroupRef,omitempty"`
}

// RuleDirection is the direction of traffic, as a port sees it.
// +kubebuilder:validation:Enum=ingress;egress
type RuleDirection string

// The values of RuleDirection.
const (
	Ingress RuleDirection = "ingress"
	Egress  RuleDirection = "egress"
)

// Ethertype is an IP version.
// +kubebuilder:validation:Enum=IPv4;IPv6
type Ethertype string

// The values of Ethertype.
const (
	IPv4 Ethertype = "IPv4"
	IPv6 Ethertype = "IPv6"
)

// Protocol is the name or the number of an IP protocol.
// +kubebuilder:validation:MaxLength=16
// +kubebuilder:validation:Pattern=`^(ah|dccp|egp|esp|gre|icmp|icmpv6|igmp|ipip|ipv6-encap|ipv6-frag|ipv6-icmp|ipv6-nonxt|ipv6-opts|ipv6-route|ospf|pgm|rsvp|sctp|tcp|udp|udplite|vrrp|[1-9]?[0-9]|1[0-9][0-9]|2[0-4][0-9]|25[0-5])$`
type Protocol = string

// PortRange is a range of ports, or an ICMP type and code.
type PortRange struct {
	// min is the first port, or the ICMP type.
	// +required
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65535
	Min int `json:"min"`

	// max is the last port, or the ICMP code.
	// +required
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65535
	Max int `json:"max"`
}

// SecurityGroupFilter selects one security group by its attributes.
// +kubebuilder:validation:MinProperties=1
type SecurityGroupFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// description matches the whole description.
	Description Text `json:"description,omitempty"`

	// projectRef names the Project object that it must belong to.
	ProjectRef Ref `json:"projectRef,omitempty"`

	TagFilter `json:",inline"`
}

// SecurityGroupResourceStatus is the observed state of a security group.
type SecurityGroupResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// description is the description, without the ownership mark.
	Description string `json:"description,omitempty"`

	// projectID is the id of the project that it belongs to.
	ProjectID string `json:"projectID,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`

	// stateful says whether replies pass without a rule of their own.
	Stateful *bool `json:"stateful,omitempty"`

	// rules are all its rules, whoever created them.
	// +listType=atomic
	Rules []SecurityGroupRuleStatus `json:"rules,omitempty"`

	NeutronTimes `json:",inline"`
}

// SecurityGroupRuleStatus is a rule as the cloud shows it.
type SecurityGroupRuleStatus struct {
	// id is the rule's id.
	ID string `json:"id,omitempty"`

	// description is the description, without the ownership mark.
	Description string `json:"description,omitempty"`

	// direction is ingress or egress.
	Direction string `json:"direction,omitempty"`

	// remoteGroupID is the id of the group at the other end, if any.
	RemoteGroupID string `json:"remoteGroupID,omitempty"`

	// remoteIPPrefix is the range of addresses at the other end, if any.
	RemoteIPPrefix string `json:"remoteIPPrefix,omitempty"`

	// protocol is the IP protocol, or empty for any.
	Protocol string `json:"protocol,omitempty"`

	// ethertype is IPv4 or IPv6.
	Ethertype string `json:"ethertype,omitempty"`

	// portRange is the range of ports, or the ICMP type and code.
	PortRange *PortRange `json:"portRange,omitempty"`
}
