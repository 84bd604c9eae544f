package address

import (
	"net/netip"
	"slices"
)

// NIC is a virtual NIC of a VM, with the addresses that the guest reports on it.
type NIC struct {
	Network string
	IPs     []string
}

// routable returns the addresses at which another machine could reach the NIC.
func (n NIC) routable() []string {
	return slices.DeleteFunc(slices.Clone(n.IPs), func(value string) bool {
		ip, err := netip.ParseAddr(value)
		return err != nil || ip.Zone() != "" || ip.IsUnspecified() || ip.IsLoopback() ||
			ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast()
	})
}

// MachineRules is a VSphereMachine's spec.addressRules.
type MachineRules struct {
	InternalCIDRs, ExternalCIDRs, ExcludeCIDRs []netip.Prefix
	InternalNetworks, ExternalNetworks         []string
	// Unmatched has no default here: its zero value is Omitted.
	Unmatched Type
	// KeepExternal publishes each internal address as an external one too.
	KeepExternal bool
}

// OfMachine classifies a VM's addresses, in the order of its NICs, and ends with its name.
// With nil rules the answer is that of Cluster API's vSphere provider.
// A machine that has no address yet gets no warning, since nothing can be said about its rules.
func OfMachine(name string, nics []NIC, rules *MachineRules) (decisions []Decision, warnings []string) {
	unmatched, given := []Rule{{Type: External, Setting: "no addressRules"}}, []Rule(nil)
	if rules != nil {
		unmatched, given = rules.withKept(rules.unmatched()), rules.given()
	}
	var candidates []Candidate
	for _, nic := range nics {
		for _, ip := range nic.routable() {
			rank := len(candidates)
			for _, rule := range unmatched {
				candidates = append(candidates, Candidate{Decision: Decision{Address{rule.Type, ip}, rule.Setting}, Network: nic.Network, Rank: rank})
			}
		}
	}
	dns := Candidate{Decision: Decision{Address{InternalDNS, name}, "the VM's name"}, Rank: len(candidates)}
	decisions = Classify(append(candidates, dns), Rules{Types: rules.withKept(given...)}, nil)
	if rules == nil || len(candidates) == 0 {
		return decisions, nil
	}

	for _, rule := range given {
		if !slices.ContainsFunc(candidates, func(c Candidate) bool { return rule.strength(c) != noMatch }) {
			warnings = append(warnings, "the rule "+rule.Setting+" matches no address")
		}
	}
	if !slices.ContainsFunc(decisions, func(d Decision) bool { return d.Type == Internal }) {
		warnings = append(warnings, "the address rules leave the machine with no InternalIP")
	}
	return decisions, warnings
}

func (m *MachineRules) given() []Rule {
	var rules []Rule
	byCIDR := func(field string, t Type, cidrs []netip.Prefix) {
		for _, cidr := range cidrs {
			rules = append(rules, Rule{CIDR: cidr, Type: t, Setting: field + ": " + cidr.String()})
		}
	}
	byName := func(field string, t Type, names []string) {
		for _, name := range names {
			if name != "" {
				rules = append(rules, Rule{Network: name, Type: t, Setting: field + ": " + name})
			}
		}
	}
	byCIDR("excludeCIDRs", Omitted, m.ExcludeCIDRs)
	byCIDR("internalCIDRs", Internal, m.InternalCIDRs)
	byCIDR("externalCIDRs", External, m.ExternalCIDRs)
	byName("internalNetworks", Internal, m.InternalNetworks)
	byName("externalNetworks", External, m.ExternalNetworks)
	return rules
}

func (m *MachineRules) unmatched() Rule {
	spelt := map[Type]string{Internal: "Internal", External: "External", Omitted: "Omit"}
	return Rule{Type: m.Unmatched, Setting: "unmatched: " + spelt[m.Unmatched]}
}

// withKept gives each internal rule an external twin, if KeepExternal asks for it. The two tie, so both apply.
func (m *MachineRules) withKept(rules ...Rule) []Rule {
	all := slices.Clone(rules)
	for _, rule := range rules {
		if m.KeepExternal && rule.Type == Internal {
			all = append(all, Rule{CIDR: rule.CIDR, Network: rule.Network, Type: External, Setting: "keepExternal"})
		}
	}
	return all
}
