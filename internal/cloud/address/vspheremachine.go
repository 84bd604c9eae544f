package address

import (
	"net/netip"
	"path"
	"slices"
	"strings"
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
		unmatched, given = rules.withKept(rules.unmatched()), rules.given(nics)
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

func (m *MachineRules) given(nics []NIC) []Rule {
	var rules []Rule
	byCIDR := func(field string, t Type, cidrs []netip.Prefix) {
		for _, cidr := range cidrs {
			rules = append(rules, Rule{CIDR: cidr, Type: t, Setting: field + ": " + cidr.String()})
		}
	}
	byName := func(field string, t Type, names []string) {
		for _, name := range names {
			if name != "" {
				rules = append(rules, Rule{Network: networkNamed(name, nics), Type: t, Setting: field + ": " + name})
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

// networkNamed returns a network's name as the NICs report it. A guest knows only the name, so of a path the last part counts.
func networkNamed(given string, nics []NIC) string {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, name := range []string{given, path.Base(given)} {
			if at := slices.IndexFunc(nics, func(nic NIC) bool { return same(nic.Network, name) }); at >= 0 {
				return nics[at].Network
			}
		}
	}
	return given
}

// Lacking returns a warning if a guest does not report all of its static addresses, and else "".
func Lacking(static, reported []string) string {
	missing := slices.DeleteFunc(slices.Clone(static), func(text string) bool {
		ip, _ := netip.ParseAddr(text)
		return !ip.IsGlobalUnicast() || slices.ContainsFunc(reported, func(other string) bool {
			has, _ := netip.ParseAddr(other)
			return has == ip
		})
	})
	if len(missing) == 0 {
		return ""
	}
	return "the guest does not report the static address " + strings.Join(missing, " or ") + "; set it in the guest, or delete the machine and apply again"
}

func (m *MachineRules) unmatched() Rule {
	names := map[Type]string{Internal: "Internal", External: "External", Omitted: "Omit"}
	return Rule{Type: m.Unmatched, Setting: "unmatched: " + names[m.Unmatched]}
}

// withKept gives each internal rule an external copy, if KeepExternal asks for it. The two tie, so both apply.
func (m *MachineRules) withKept(rules ...Rule) []Rule {
	all := slices.Clone(rules)
	for _, rule := range rules {
		if m.KeepExternal && rule.Type == Internal {
			all = append(all, Rule{CIDR: rule.CIDR, Network: rule.Network, Type: External, Setting: "keepExternal"})
		}
	}
	return all
}
