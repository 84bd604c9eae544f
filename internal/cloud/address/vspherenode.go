package address

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Family has the values of ip-family in vsphere.conf.
type Family string

// The two families.
const (
	IPv4 Family = "ipv4"
	IPv6 Family = "ipv6"
)

func familyOf(ip netip.Addr) Family {
	if ip.Is4() {
		return IPv4
	}
	return IPv6
}

// Guest is what is known of the inside of a Node's VM.
type Guest struct {
	HostName string
	// NICs are in the order in which VMware Tools reports them.
	NICs []NIC
	// Static has the addresses that guestinfo.metadata asks for, without a prefix length, in each device's order.
	Static []string
	// NodeIPs is the kubelet's --node-ip.
	NodeIPs []netip.Addr
}

// NodeRules is ip-family and the section [Nodes] of vsphere.conf.
type NodeRules struct {
	// Families are in order of priority. None means IPv4.
	Families                                   []Family
	InternalCIDRs, ExternalCIDRs               []netip.Prefix
	InternalNetwork, ExternalNetwork           string
	ExcludeInternalCIDRs, ExcludeExternalCIDRs []netip.Prefix
}

// OfVSphereNode classifies a Node's addresses: its host name, then at most one internal and one external
// address for each family. The answer is the vSphere cloud provider's. Where that one's is random, the Node keeps
// what it has at present; where it misses the kubelet's --node-ip, which blocks the Node, that address is preferred.
func OfVSphereNode(guest Guest, rules NodeRules, present []Address) ([]Decision, error) {
	if err := rules.check(guest); err != nil {
		return nil, err
	}
	reported := guest.staticFirst()
	chosen, err := rules.choose(reported, guest.NodeIPs, present)
	if err != nil {
		return nil, err
	}

	// The settings say which address wins, not what each one is. So each winner becomes a rule for itself alone.
	candidates := []Candidate{{Decision: Decision{Address{Hostname, guest.HostName}, "the guest's host name"}, Rank: -1}}
	for i, r := range reported {
		rank := slices.IndexFunc(chosen, func(rule Rule) bool { return rule.CIDR.Contains(r.ip) })
		if rank < 0 {
			rank = len(chosen) + i
		}
		candidates = append(candidates, Candidate{Decision: Decision{Address{Omitted, r.value}, rules.whyNot(r.ip)}, Rank: rank})
	}
	return Classify(candidates, Rules{Types: chosen}, nil), nil
}

func (n NodeRules) check(guest Guest) error {
	onEither := func(nic NIC) bool {
		return strings.EqualFold(nic.Network, n.InternalNetwork) || strings.EqualFold(nic.Network, n.ExternalNetwork)
	}
	switch {
	case guest.HostName == "":
		return errors.New("VMware Tools reports no host name")
	case len(guest.NICs) == 0:
		return errors.New("VMware Tools reports no virtual NIC")
	case n.InternalNetwork != "" && n.ExternalNetwork != "" && !slices.ContainsFunc(guest.NICs, onEither):
		return fmt.Errorf("no NIC is on internal-vm-network-name %q or external-vm-network-name %q", n.InternalNetwork, n.ExternalNetwork)
	}
	return nil
}

// A guestAddress is one routable address of a guest.
type guestAddress struct {
	ip             netip.Addr
	value, network string
	nic            int
	// static is its index in Guest.Static, or -1.
	static int
}

func (g Guest) staticFirst() []guestAddress {
	var all []guestAddress
	for i, nic := range g.NICs {
		for _, value := range nic.routable() {
			all = append(all, guestAddress{netip.MustParseAddr(value), value, nic.Network, i, slices.Index(g.Static, value)})
		}
	}
	slices.SortStableFunc(all, func(a, b guestAddress) int { return cmp.Compare(place(a.static), place(b.static)) })
	return all
}

func (a guestAddress) as(t Type, why string) Rule {
	return Rule{CIDR: netip.PrefixFrom(a.ip, a.ip.BitLen()), Type: t, Setting: why}
}

func (n NodeRules) families() []Family {
	if len(n.Families) == 0 {
		return []Family{IPv4}
	}
	return n.Families
}

// choose returns the winners in the order in which the Node lists them.
func (n NodeRules) choose(reported []guestAddress, nodeIPs []netip.Addr, present []Address) ([]Rule, error) {
	var all []Rule
	for _, family := range n.families() {
		pool := keep(reported, func(a guestAddress) bool { return familyOf(a.ip) == family })
		first := func(t Type, matches []guestAddress) guestAddress { return firstOf(matches, t, present) }
		chosen := n.chooseAmong(pool, first)
		if len(chosen) == 0 {
			return nil, fmt.Errorf("VMware Tools reports no %s address that the Node may have", family)
		}
		if i := slices.IndexFunc(pool, func(a guestAddress) bool { return slices.Contains(nodeIPs, a.ip) }); i >= 0 && !has(chosen, pool[i].ip) {
			chosen = n.chooseWith(pool[i], pool, first)
		}
		all = append(all, chosen...)
	}
	return all, nil
}

// chooseWith lets the kubelet's address win wherever it is among the matches. If it is nowhere, it becomes the
// internal address, unless it is excluded from that.
func (n NodeRules) chooseWith(nodeIP guestAddress, pool []guestAddress, first picker) []Rule {
	const why = "the kubelet's --node-ip"
	chosen := n.chooseAmong(pool, func(t Type, matches []guestAddress) guestAddress {
		if slices.Contains(matches, nodeIP) {
			return nodeIP
		}
		return first(t, matches)
	})
	for i, rule := range chosen {
		if rule.CIDR.Contains(nodeIP.ip) {
			chosen[i].Setting = why
		}
	}
	if has(chosen, nodeIP.ip) || within(n.ExcludeInternalCIDRs, nodeIP.ip) {
		return chosen
	}
	return append([]Rule{nodeIP.as(Internal, why)}, keep(chosen, func(r Rule) bool { return r.Type == External })...)
}

// A picker settles which of several matches, of which there is at least one, gets a type.
type picker func(t Type, matches []guestAddress) guestAddress

// firstOf picks the first match. Static addresses of different NICs have no order, so among those it picks one
// that the Node has.
func firstOf(matches []guestAddress, t Type, present []Address) guestAddress {
	var tied []guestAddress
	for _, m := range matches {
		if m.static >= 0 && !slices.ContainsFunc(tied, func(a guestAddress) bool { return a.nic == m.nic }) {
			tied = append(tied, m)
		}
	}
	for _, as := range []Type{t, Internal, External} {
		if i := slices.IndexFunc(tied, func(a guestAddress) bool { return slices.Contains(present, Address{as, a.value}) }); i >= 0 {
			return tied[i]
		}
	}
	return matches[0]
}

// A role is the half of the settings that chooses the internal address, or the external one.
type role struct {
	Type
	name, network  string
	cidrs, exclude []netip.Prefix
}

func (n NodeRules) chooseAmong(pool []guestAddress, pick picker) []Rule {
	var bySetting, byDefault []Rule
	for _, r := range []role{
		{Internal, "internal", n.InternalNetwork, n.InternalCIDRs, n.ExcludeInternalCIDRs},
		{External, "external", n.ExternalNetwork, n.ExternalCIDRs, n.ExcludeExternalCIDRs},
	} {
		allowed := keep(pool, func(a guestAddress) bool { return !within(r.exclude, a.ip) })
		if matches, setting := r.match(allowed); len(matches) > 0 {
			bySetting = append(bySetting, pick(r.Type, matches).as(r.Type, setting))
		} else if len(allowed) > 0 {
			byDefault = append(byDefault, pick(r.Type, allowed).as(r.Type, "the first address, as no setting chooses one"))
		}
	}
	// One role's match leaves the other without an address.
	if len(bySetting) > 0 {
		return bySetting
	}
	return byDefault
}

func (r role) match(pool []guestAddress) (matches []guestAddress, setting string) {
	for _, cidr := range r.cidrs {
		if matches := keep(pool, func(a guestAddress) bool { return cidr.Contains(a.ip) }); len(matches) > 0 {
			return matches, r.name + "-network-subnet-cidr=" + cidr.String()
		}
	}
	onNetwork := func(a guestAddress) bool { return r.network != "" && strings.EqualFold(a.network, r.network) }
	return keep(pool, onNetwork), r.name + "-vm-network-name=" + r.network
}

func (n NodeRules) whyNot(ip netip.Addr) string {
	internal, external := within(n.ExcludeInternalCIDRs, ip), within(n.ExcludeExternalCIDRs, ip)
	switch {
	case !slices.Contains(n.families(), familyOf(ip)):
		return "ip-family has no " + string(familyOf(ip))
	case internal && external:
		return "exclude-internal-network-subnet-cidr and exclude-external-network-subnet-cidr"
	case internal:
		return "exclude-internal-network-subnet-cidr"
	case external:
		return "exclude-external-network-subnet-cidr"
	default:
		return "another address was chosen"
	}
}

func within(cidrs []netip.Prefix, ip netip.Addr) bool {
	return slices.ContainsFunc(cidrs, func(cidr netip.Prefix) bool { return cidr.Contains(ip) })
}

func has(chosen []Rule, ip netip.Addr) bool {
	return slices.ContainsFunc(chosen, func(r Rule) bool { return r.CIDR.Contains(ip) })
}

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !wanted(v) })
}
