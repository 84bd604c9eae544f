package openstack

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

const (
	protocolICMP   = 1
	protocolICMPv6 = 58
)

var (
	protocolNumbers = map[protocol]int{
		"ah": 51, "dccp": 33, "egp": 8, "esp": 50, "gre": 47, "hopopt": 0, "icmp": protocolICMP, "icmpv6": protocolICMPv6,
		"igmp": 2, "ip": 0, "ipip": 4, "ipv6-encap": 41, "ipv6-frag": 44, "ipv6-icmp": protocolICMPv6, "ipv6-nonxt": 59,
		"ipv6-opts": 60, "ipv6-route": 43, "ospf": 89, "pgm": 113, "rsvp": 46, "sctp": 132, "tcp": 6, "udp": 17,
		"udplite": 136, "vrrp": 112,
	}
	protocolsWithPorts = []int{6, 17, 33, 132, 136}
	ipv6OnlyProtocols  = []int{41, 43, 44, 58, 59, 60}
)

// protocol is a name or a number, in lower case; empty means every protocol.
type protocol string

func (p protocol) MarshalJSON() ([]byte, error) { return nullString(p).MarshalJSON() }

func (p *protocol) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*p = protocol(strings.ToLower(strings.Trim(string(data), `"`)))
	}
	return nil
}

// number is -1 for every protocol, and for what is no protocol.
func (p protocol) number() int {
	if n, ok := protocolNumbers[p]; ok {
		return n
	}
	if n, err := strconv.ParseUint(string(p), 10, 8); err == nil {
		return int(n)
	}
	return -1
}

type rule struct {
	standard
	GroupID       string        `json:"security_group_id"`
	Direction     string        `json:"direction"`
	EtherType     string        `json:"ethertype"`
	Protocol      protocol      `json:"protocol"`
	Min           *looseInt     `json:"port_range_min"`
	Max           *looseInt     `json:"port_range_max"`
	RemotePrefix  *netip.Prefix `json:"remote_ip_prefix"`
	RemoteGroupID nullString    `json:"remote_group_id"`
	// Implicit rules come with their group, and have a null description.
	Implicit bool `json:"implicit,omitempty"`
}

type ruleInput struct {
	GroupID       string     `json:"security_group_id"`
	Direction     string     `json:"direction"`
	EtherType     string     `json:"ethertype"`
	Protocol      protocol   `json:"protocol"`
	Min           *looseInt  `json:"port_range_min"`
	Max           *looseInt  `json:"port_range_max"`
	RemotePrefix  string     `json:"remote_ip_prefix"`
	RemoteGroupID nullString `json:"remote_group_id"`
}

type ruleView struct {
	rule
	Description    *string       `json:"description"`
	NormalizedCIDR *netip.Prefix `json:"normalized_cidr"`
	AddressGroupID nullString    `json:"remote_address_group_id"`
}

func (s *state) ruleKind() *neutronKind[rule, ruleInput, ruleView] {
	return &neutronKind[rule, ruleInput, ruleView]{
		name:     "security_group_rule",
		rows:     s.rules,
		untagged: true,
		schema: schema{
			"security_group_id": onCreate | required, "direction": onCreate | required, "ethertype": onCreate,
			"protocol": onCreate, "port_range_min": onCreate, "port_range_max": onCreate,
			"remote_ip_prefix": onCreate, "remote_group_id": onCreate, "normalized_cidr": readOnly,
		},
		filters: byAttributes[rule]("security_group_id", "direction", "ethertype", "protocol", "remote_ip_prefix", "remote_group_id").plus(filters[rule]{
			"port_range_min": func(r rule) []string { return values(portText(r.Min)) },
			"port_range_max": func(r rule) []string { return values(portText(r.Max)) },
		}),
		standard:   func(r *rule) *standard { return &r.standard },
		find:       (*call).rule,
		view:       (*call).viewRule,
		create:     (*call).createRule,
		createBulk: (*call).createRules,
		update:     func(*call, *rule, ruleInput) error { return errNeutronCrashed },
		remove:     (*call).deleteRule,
	}
}

func (c *call) rule(id string) (rule, error) {
	return findVisible(c.rules, id, func(r rule) bool { return c.owns(r.ProjectID) }, "SecurityGroupRuleNotFound", "Security group rule %s does not exist")
}

func (*call) viewRule(r rule) ruleView {
	view := ruleView{rule: r, Description: only(!r.Implicit, r.Description)}
	view.Implicit, view.Tags = false, []string{}
	if r.RemotePrefix != nil {
		view.NormalizedCIDR = new(r.RemotePrefix.Masked())
	}
	return view
}

func portText(port *looseInt) string {
	if port == nil {
		return "None"
	}
	return strconv.Itoa(int(*port))
}

// meaning is the same for two rules that Neutron takes for duplicates.
func (r rule) meaning() string {
	remote := string(r.RemoteGroupID)
	if r.RemotePrefix != nil && (r.RemotePrefix.Bits() > 0 || !r.RemotePrefix.Addr().IsUnspecified()) {
		remote = r.RemotePrefix.String()
	}
	return fmt.Sprintln(r.GroupID, r.Direction, r.EtherType, r.Protocol.number(), portText(r.Min), portText(r.Max), remote)
}

// normalize checks a rule, and returns it as Neutron stores it.
func (in ruleInput) normalize(base standard) (rule, error) {
	r := rule{
		standard: base, GroupID: in.GroupID, Direction: in.Direction, Protocol: in.Protocol, Min: in.Min, Max: in.Max,
		RemoteGroupID: in.RemoteGroupID, EtherType: map[string]string{"": "IPv4", "ipv4": "IPv4", "ipv6": "IPv6"}[strings.ToLower(in.EtherType)],
	}
	number := r.Protocol.number()
	switch {
	case r.Direction != "ingress" && r.Direction != "egress":
		return r, invalidAttribute("direction", "%s is not in valid_values", in.Direction)
	case r.EtherType == "":
		return r, invalidAttribute("ethertype", "%s is not in valid_values", in.EtherType)
	case r.Protocol != "" && number < 0:
		return r, fail(http.StatusBadRequest, "SecurityGroupRuleInvalidProtocol",
			"Security group rule protocol %s not supported. Only protocol names and integer representations [0 to 255] are supported.", r.Protocol)
	case r.EtherType == "IPv4" && slices.Contains(ipv6OnlyProtocols, number):
		return r, fail(http.StatusBadRequest, "SecurityGroupEthertypeConflictWithProtocol", "Invalid ethertype %s for protocol %s.", r.EtherType, r.Protocol)
	}
	if err := cmp.Or(r.checkPorts(), r.setRemotePrefix(in.RemotePrefix)); err != nil {
		return r, err
	}
	if r.EtherType == "IPv6" {
		r.Protocol = cmp.Or(map[protocol]protocol{"icmp": "ipv6-icmp", "icmpv6": "ipv6-icmp", "1": "58"}[r.Protocol], r.Protocol)
	}
	if portText(r.Min) == "1" && portText(r.Max) == "65535" {
		r.Min, r.Max = nil, nil
	}
	return r, nil
}

func (r rule) checkPorts() error {
	number := r.Protocol.number()
	isICMP := number == protocolICMP || number == protocolICMPv6
	ports := without([]*looseInt{r.Min, r.Max}, nil)
	for _, port := range ports {
		switch {
		case *port < 0 || *port > 65535 || *port == 0 && slices.Contains(protocolsWithPorts, number):
			return fail(http.StatusBadRequest, "SecurityGroupInvalidPortValue", "Invalid value for port %d", *port)
		case isICMP && *port > 255:
			return fail(http.StatusBadRequest, "SecurityGroupInvalidIcmpValue", "Invalid value for ICMP type or code %d. It must be 0 to 255.", *port)
		}
	}
	switch {
	case len(ports) == 0:
	case r.Protocol == "":
		return fail(http.StatusBadRequest, "SecurityGroupProtocolRequiredWithPorts", "Must also specify protocol if port range is given.")
	case isICMP && r.Min == nil:
		return fail(http.StatusBadRequest, "SecurityGroupMissingIcmpType", "ICMP code (port-range-max) %d is provided but ICMP type (port-range-min) is missing.", *r.Max)
	case isICMP:
	case !slices.Contains(protocolsWithPorts, number):
		return fail(http.StatusBadRequest, "SecurityGroupInvalidProtocolForPort", "Invalid protocol %s for port range, only supported for TCP, UDP, UDPLITE, SCTP and DCCP.", r.Protocol)
	case len(ports) == 1 || *r.Min > *r.Max:
		return fail(http.StatusBadRequest, "SecurityGroupInvalidPortRange", "For TCP/UDP protocols, port_range_min must be <= port_range_max")
	}
	return nil
}

func (r *rule) setRemotePrefix(text string) error {
	if text == "" {
		return nil
	}
	prefix, ok := parseCIDROrAddress(text)
	switch {
	case !ok:
		return fail(http.StatusBadRequest, "InvalidCIDR", "Invalid CIDR %s given as IP prefix.", text)
	case prefix.Addr().Is4() != (r.EtherType == "IPv4"):
		return fail(http.StatusBadRequest, "SecurityGroupRuleParameterConflict", "Conflicting value ethertype %s for CIDR %s", r.EtherType, prefix)
	case r.RemoteGroupID != "":
		return fail(http.StatusBadRequest, "SecurityGroupMultipleRemoteEntites",
			"Only one of remote_ip_prefix or remote_group_id or remote_address_group_id may be provided.")
	}
	r.RemotePrefix = &prefix
	return nil
}

func (c *call) createRule(base standard, in ruleInput) (rule, error) {
	r, err := in.normalize(base)
	if err != nil {
		return r, err
	}
	g, err := c.securityGroup(r.GroupID)
	if err != nil {
		return r, err
	}
	if !c.owns(g.ProjectID) {
		return r, disallowed("rule:create_security_group_rule")
	}
	if r.RemoteGroupID != "" {
		if _, err := c.securityGroup(string(r.RemoteGroupID)); err != nil {
			return r, err
		}
	}
	if existing, ok := c.rulesByMeaning.one(r.meaning()); ok {
		return r, fail(http.StatusConflict, "SecurityGroupRuleExists", "Security group rule already exists. Rule id is %s.", existing.ID)
	}
	c.rules.put(r)
	c.touchGroup(r.GroupID)
	return r, nil
}

func (c *call) createRules(wanted []creation[ruleInput]) ([]rule, error) {
	var meanings []string
	for _, w := range wanted {
		r, err := w.in.normalize(w.base)
		if err != nil {
			return nil, err
		}
		if r.GroupID != wanted[0].in.GroupID {
			return nil, fail(http.StatusBadRequest, "SecurityGroupNotSingleGroupRules", "Only allowed to update rules for one security profile at a time")
		}
		meanings = append(meanings, r.meaning())
	}
	if _, ok := duplicate(meanings); ok {
		return nil, fail(http.StatusConflict, "DuplicateSecurityGroupRuleInPost", "Duplicate Security Group Rule in POST.")
	}
	return createEach(c, wanted, (*call).createRule)
}

func (c *call) deleteRule(r rule) error {
	c.rules.remove(r.ID)
	c.touchGroup(r.GroupID)
	return nil
}
