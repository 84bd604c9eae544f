package address

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var localIPs = []string{"fe80::1", "169.254.0.9", "127.0.0.1", "::", "nonsense"}

func drawNICs(t *rapid.T) []NIC {
	nics := make([]NIC, rapid.IntRange(1, 3).Draw(t, "NICs"))
	for i := range nics {
		nics[i].Network = rapid.SampledFrom([]string{"a", "A", "b", "c", ""}).Draw(t, "network")
	}
	for _, ip := range shuffled(t, slices.Concat(someIPs, localIPs)) {
		if i := rapid.IntRange(0, len(nics)).Draw(t, ip); i < len(nics) {
			nics[i].IPs = append(nics[i].IPs, ip)
		}
	}
	return nics
}

func lines(decisions []Decision) (all []string) {
	for _, d := range decisions {
		all = append(all, strings.TrimSpace(string(d.Type)+" "+d.Value+": "+d.Why))
	}
	return all
}

func TestWithoutRulesAMachineHasWhatClusterAPIsProviderGives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nics := drawNICs(t)
		var want []Address
		for _, nic := range nics {
			for _, ip := range nic.IPs {
				if !slices.Contains(localIPs, ip) {
					want = append(want, Address{External, ip})
				}
			}
		}
		decisions, warnings := OfMachine("10.0.0.9", nics, nil)
		same(t, Published(decisions), append(want, Address{InternalDNS, "10.0.0.9"}))
		same(t, warnings, nil)
	})
}

func drawMachineRules(t *rapid.T) MachineRules {
	return MachineRules{
		InternalCIDRs: some(t, "internal", someCIDRs), ExternalCIDRs: some(t, "external", someCIDRs), ExcludeCIDRs: some(t, "exclude", someCIDRs[2:]),
		InternalNetworks: some(t, "inside", someNetworks), ExternalNetworks: some(t, "outside", someNetworks),
		Unmatched: rapid.SampledFrom([]Type{Internal, External, Omitted}).Draw(t, "unmatched"), KeepExternal: rapid.Bool().Draw(t, "keep"),
	}
}

func TestTheOrderOfAMachinesRulesPlaysNoPart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nics, r := drawNICs(t), drawMachineRules(t)
		want, _ := OfMachine("vm", nics, &r)
		got, _ := OfMachine("vm", nics, &MachineRules{
			shuffled(t, r.InternalCIDRs), shuffled(t, r.ExternalCIDRs), shuffled(t, r.ExcludeCIDRs),
			shuffled(t, r.InternalNetworks), shuffled(t, r.ExternalNetworks), r.Unmatched, r.KeepExternal,
		})
		same(t, got, want)
	})
}

func TestKeepExternalLosesNoExternalIPThatIsNotLeftOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nics, r := drawNICs(t), drawMachineRules(t)
		r.ExcludeCIDRs, r.KeepExternal = nil, true
		r.Unmatched = rapid.SampledFrom([]Type{Internal, External}).Draw(t, "unmatched")
		before, _ := OfMachine("vm", nics, nil)
		after, _ := OfMachine("vm", nics, &r)
		same(t, keep(Published(after), func(a Address) bool { return a.Type != Internal }), Published(before))
	})
}

func TestAMachinesRulesAreNamedAndWarnedOf(t *testing.T) {
	nics := []NIC{
		{"cluster", []string{"fe80::1", "10.0.0.5", "10.0.0.100", "fd00::5", "10.9.0.1"}},
		{"public", []string{"203.0.113.5", "10.1.0.5"}},
	}
	decisions, warnings := OfMachine("vm", nics, &MachineRules{
		InternalCIDRs: cidrs("10.0.0.0/15", "10.0.0.100/32", "10.9.0.0/16"), ExternalCIDRs: cidrs("10.1.0.0/16", "10.9.0.0/16"),
		ExcludeCIDRs: cidrs("10.0.0.96/28"), InternalNetworks: []string{"cluster", "clutser"}, Unmatched: External,
	})
	same(t, lines(decisions), []string{
		"InternalIP 10.0.0.5: internalCIDRs: 10.0.0.0/15",
		"10.0.0.100: excludeCIDRs: 10.0.0.96/28",
		"InternalIP fd00::5: internalNetworks: cluster",
		"InternalIP 10.9.0.1: internalCIDRs: 10.9.0.0/16",
		"ExternalIP 10.9.0.1: externalCIDRs: 10.9.0.0/16",
		"ExternalIP 203.0.113.5: unmatched: External",
		"ExternalIP 10.1.0.5: externalCIDRs: 10.1.0.0/16",
		"InternalDNS vm: the VM's name",
	})
	same(t, warnings, []string{"the rule internalNetworks: clutser matches no address"})

	_, warnings = OfMachine("vm", nics, &MachineRules{Unmatched: External})
	same(t, warnings, []string{"the address rules leave the machine with no InternalIP"})
	_, warnings = OfMachine("vm", []NIC{{Network: "cluster"}}, &MachineRules{InternalCIDRs: cidrs("10.0.0.0/8")})
	same(t, warnings, nil)
}

// drawGuest also returns the static addresses of each NIC.
func drawGuest(t *rapid.T) (g Guest, static [][]string) {
	g = Guest{HostName: "host", NICs: drawNICs(t)}
	for _, nic := range g.NICs {
		ips := shuffled(t, nic.IPs)
		static = append(static, ips[:rapid.IntRange(0, len(ips)).Draw(t, "static")])
	}
	g.Static = slices.Concat(static...)
	return g, static
}

func drawNodeRules(t *rapid.T) NodeRules {
	name := rapid.SampledFrom([]string{"", "", "a", "B"})
	return NodeRules{
		Families:      rapid.SampledFrom([][]Family{{IPv4}, {IPv6}, {IPv4, IPv6}, {IPv6, IPv4}}).Draw(t, "families"),
		InternalCIDRs: some(t, "internal", someCIDRs), ExternalCIDRs: some(t, "external", someCIDRs),
		InternalNetwork: name.Draw(t, "inside"), ExternalNetwork: name.Draw(t, "outside"),
		ExcludeInternalCIDRs: some(t, "not internal", someCIDRs[2:5]), ExcludeExternalCIDRs: some(t, "not external", someCIDRs[2:5]),
	}
}

// providersChoice follows the vSphere cloud provider one step at a time. It returns nil where that one fails.
func providersChoice(g Guest, static []string, n NodeRules) []Address {
	networkOf, named := map[string]string{}, false
	var reported []string
	for _, nic := range g.NICs {
		named = named || strings.EqualFold(nic.Network, n.InternalNetwork) || strings.EqualFold(nic.Network, n.ExternalNetwork)
		for _, ip := range nic.IPs {
			reported, networkOf[ip] = append(reported, ip), nic.Network
		}
	}
	if n.InternalNetwork != "" && n.ExternalNetwork != "" && !named {
		return nil
	}
	candidates := slices.Concat(static, reported)
	first := func(family Family, excluded []netip.Prefix, matches func(string) bool) string {
		for _, ip := range candidates {
			if !slices.Contains(localIPs, ip) && strings.Contains(ip, ":") == (family == IPv6) && !within(excluded, netip.MustParseAddr(ip)) && matches(ip) {
				return ip
			}
		}
		return ""
	}
	bySettings := func(family Family, excluded, subnets []netip.Prefix, network string) string {
		for _, subnet := range subnets {
			if ip := first(family, excluded, func(ip string) bool { return subnet.Contains(netip.MustParseAddr(ip)) }); ip != "" {
				return ip
			}
		}
		return first(family, excluded, func(ip string) bool { return network != "" && strings.EqualFold(networkOf[ip], network) })
	}

	list := []Address{{Hostname, g.HostName}}
	for _, family := range n.Families {
		internal := bySettings(family, n.ExcludeInternalCIDRs, n.InternalCIDRs, n.InternalNetwork)
		external := bySettings(family, n.ExcludeExternalCIDRs, n.ExternalCIDRs, n.ExternalNetwork)
		if internal+external == "" {
			internal = first(family, n.ExcludeInternalCIDRs, func(string) bool { return true })
			external = first(family, n.ExcludeExternalCIDRs, func(string) bool { return true })
		}
		if internal+external == "" {
			return nil
		}
		list = append(list, Address{Internal, internal}, Address{External, external})
	}
	return keep(list, func(a Address) bool { return a.Value != "" })
}

func TestANewNodeGetsWhatTheVSphereProviderGives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, _ := drawGuest(t)
		for _, n := range []NodeRules{drawNodeRules(t), {Families: []Family{IPv4}}} {
			want := providersChoice(g, g.Static, n)
			decisions, err := OfVSphereNode(g, n, nil)
			same(t, Published(decisions), want)
			same(t, err != nil, want == nil)
		}
	})
}

func TestASwitchFromTheVSphereProviderChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, static := drawGuest(t)
		n := drawNodeRules(t)
		present := providersChoice(g, slices.Concat(shuffled(t, static)...), n)
		if len(present) > 1 && rapid.Bool().Draw(t, "with --node-ip") {
			g.NodeIPs = []netip.Addr{rapid.SampledFrom(present[1:]).Draw(t, "--node-ip").ip()}
		}
		decisions, _ := OfVSphereNode(g, n, present)
		same(t, Published(decisions), present)
	})
}

func TestTheKubeletsAddressIsChosenWhereItWouldBeMissed(t *testing.T) {
	g := Guest{
		HostName: "n", NodeIPs: []netip.Addr{netip.MustParseAddr("10.0.0.5")},
		NICs: []NIC{{"a", []string{"10.0.0.100", "10.0.0.5"}}, {"b", []string{"203.0.113.5"}}},
	}
	for name, row := range map[string]struct {
		rules NodeRules
		want  []Address
	}{
		"behind a floating address": {NodeRules{}, []Address{{Internal, "10.0.0.5"}, {External, "10.0.0.5"}}},
		"matched by no setting":     {NodeRules{ExternalNetwork: "b"}, []Address{{Internal, "10.0.0.5"}, {External, "203.0.113.5"}}},
		"but not if excluded":       {NodeRules{InternalNetwork: "a", ExcludeInternalCIDRs: cidrs("10.0.0.5/32")}, []Address{{Internal, "10.0.0.100"}}},
	} {
		t.Run(name, func(t *testing.T) {
			decisions, _ := OfVSphereNode(g, row.rules, nil)
			same(t, Published(decisions), append([]Address{{Hostname, "n"}}, row.want...))
		})
	}
}

func TestEachAddressOfANodeHasItsReason(t *testing.T) {
	g := Guest{HostName: "n", NICs: []NIC{{"a", []string{"fe80::1", "10.0.0.100", "10.0.0.5", "10.0.0.6", "fd00::5"}}, {"b", []string{"203.0.113.5"}}}}
	decisions, _ := OfVSphereNode(g, NodeRules{InternalCIDRs: cidrs("10.0.0.0/8"), ExcludeInternalCIDRs: cidrs("10.0.0.100/32"), ExternalNetwork: "B"}, nil)
	same(t, lines(decisions), []string{
		"Hostname n: the guest's host name",
		"InternalIP 10.0.0.5: internal-network-subnet-cidr=10.0.0.0/8",
		"ExternalIP 203.0.113.5: external-vm-network-name=B",
		"10.0.0.100: exclude-internal-network-subnet-cidr",
		"10.0.0.6: another address was chosen",
		"fd00::5: ip-family has no ipv6",
	})
}
