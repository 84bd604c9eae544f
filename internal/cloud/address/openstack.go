package address

import (
	"maps"
	"net/netip"
	"slices"
)

// Server is what OpenStack reports of a server's addresses.
type Server struct {
	// OnActivePorts comes from Neutron, which knows of a change before Nova does.
	OnActivePorts []string
	Access        []string
	// Hostname is the value of the metadata key "hostname".
	Hostname string
	// Fixed and Floating are Nova's addresses by network name. Fixed has those of trunks' subports too.
	Fixed, Floating map[string][]string
}

// Networking is the section of that name in cloud.conf.
type Networking struct {
	IPv6Disabled                     bool
	PublicNetworks, InternalNetworks []string
	SortOrder                        []netip.Prefix
}

// OfServer classifies a server's addresses. The answer is the OpenStack cloud provider's, in a stable order.
func OfServer(s Server, n Networking, present []Address) []Decision {
	return Classify(s.candidates(n), n.rules(), present)
}

func (n Networking) rules() Rules {
	rules := Rules{Order: n.SortOrder}
	add := func(r Rule) { rules.Types = append(rules.Types, r) }
	if n.IPv6Disabled {
		add(Rule{CIDR: netip.PrefixFrom(netip.IPv6Unspecified(), 0), Type: Omitted, Setting: "ipv6-support-disabled"})
	}
	for _, name := range n.PublicNetworks {
		if name != "" {
			add(Rule{Network: name, Type: External, Setting: "public-network-name=" + name})
		}
	}
	for _, name := range n.InternalNetworks {
		if name != "" && !slices.Contains(n.PublicNetworks, name) {
			add(Rule{Network: name, Type: Internal, Setting: "internal-network-name=" + name})
		}
	}
	if len(n.InternalNetworks) > 0 {
		add(Rule{Type: Omitted, Setting: "no internal-network-name names its network"})
	}
	return rules
}

func (s Server) candidates(n Networking) []Candidate {
	const (
		portRank = iota
		accessRank
		hostnameRank
		networkRank
	)
	var all []Candidate
	add := func(t Type, value, why, network string, rank int) {
		all = append(all, Candidate{Decision{Address{t, value}, why}, network, t != Internal, rank})
	}

	networks := slices.AppendSeq(slices.Collect(maps.Keys(s.Fixed)), maps.Keys(s.Floating))
	slices.Sort(networks)
	networkOf := map[string]string{}
	for i, network := range slices.Compact(networks) {
		for _, ip := range s.Fixed[network] {
			networkOf[ip] = network
			add(Internal, ip, "a fixed address", network, networkRank+2*i)
		}
		for _, ip := range s.Floating[network] {
			add(External, ip, "a floating IP", "", networkRank+2*i+1)
		}
	}
	// An address on a public network is listed with its network, and not ahead of the others.
	ahead := func(t Type, ips []string, why string, rank int) {
		for _, ip := range ips {
			if network, known := networkOf[ip]; !known || !slices.Contains(n.PublicNetworks, network) {
				add(t, ip, why, network, rank)
			}
		}
	}
	ahead(Internal, s.OnActivePorts, "a fixed address", portRank)
	ahead(External, s.Access, "the server's access address", accessRank)
	if s.Hostname != "" {
		add(Hostname, s.Hostname, "the server's metadata", "", hostnameRank)
	}
	return all
}
