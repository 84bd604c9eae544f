// Package address gives a machine's addresses their types and their order, and says why. It is pure.
//
// A cloud's file turns what that cloud reports into candidates, and its users' settings into rules.
// Classify is the same for all.
package address

import (
	"cmp"
	"net/netip"
	"slices"
)

// Type has the values of Kubernetes' NodeAddressType.
type Type string

// An Omitted address is not published.
const (
	Internal    Type = "InternalIP"
	External    Type = "ExternalIP"
	Hostname    Type = "Hostname"
	InternalDNS Type = "InternalDNS"
	Omitted     Type = ""
)

// Address is an IP address or a name, with its type.
type Address struct {
	Type  Type
	Value string
}

// Decision is an address with the rule, or the fact, that gave it its type.
type Decision struct {
	Address
	Why string
}

// Candidate is an address as the cloud reports it, with the type that it has if no rule matches.
type Candidate struct {
	Decision
	// Network is empty for an address that no rule about networks is to match.
	Network string
	// Firm says that the type comes from the cloud: a rule can omit the address, but not retype it.
	Firm bool
	// Rank orders candidates where nothing else does.
	Rank int
}

// Rule types the addresses in CIDR, or else those on Network, or with neither, those on any network.
type Rule struct {
	CIDR    netip.Prefix
	Network string
	Type    Type
	// Setting is the rule as its user wrote it.
	Setting string
}

// Rules are all that a user has said about addresses.
type Rules struct {
	// Types has no order. An omitted CIDR wins, then the longest CIDR, then a network's name, then any network.
	// Rules that tie all apply.
	Types []Rule
	// Order puts the addresses in earlier CIDRs first, ascending within each.
	Order []netip.Prefix
}

// Classify decides about every candidate. Where the rules leave the order open, the addresses that the machine
// has at present keep theirs and come first. The order of the candidates plays no part.
func Classify(candidates []Candidate, rules Rules, present []Address) []Decision {
	var typed []Candidate
	for _, c := range candidates {
		for _, decision := range rules.decide(c) {
			typed = append(typed, Candidate{Decision: decision, Rank: c.Rank})
		}
	}
	slices.SortFunc(typed, func(a, b Candidate) int {
		return cmp.Or(
			rules.compare(a.ip(), b.ip()),
			cmp.Compare(place(slices.Index(present, a.Address)), place(slices.Index(present, b.Address))),
			cmp.Compare(a.Rank, b.Rank),
			a.ip().Compare(b.ip()),
			cmp.Compare(a.Value, b.Value), cmp.Compare(b.Type, a.Type), cmp.Compare(a.Why, b.Why),
		)
	})
	var decisions []Decision
	for _, c := range typed {
		if !slices.ContainsFunc(decisions, func(d Decision) bool { return d.Address == c.Address }) {
			decisions = append(decisions, c.Decision)
		}
	}
	return decisions
}

// Published returns the addresses that are not omitted.
func Published(decisions []Decision) []Address {
	var addresses []Address
	for _, d := range decisions {
		if d.Type != Omitted {
			addresses = append(addresses, d.Address)
		}
	}
	return addresses
}

// ip is the zero Addr for a name, which no CIDR contains.
func (a Address) ip() netip.Addr {
	if a.Type == Hostname || a.Type == InternalDNS {
		return netip.Addr{}
	}
	ip, _ := netip.ParseAddr(a.Value)
	return ip
}

func (r Rules) decide(c Candidate) []Decision {
	decisions, best := []Decision{c.Decision}, noMatch
	for _, rule := range r.Types {
		strength := rule.strength(c)
		if strength == noMatch || strength < best {
			continue
		}
		if strength > best {
			decisions, best = nil, strength
		}
		if c.Firm && rule.Type != Omitted {
			decisions = append(decisions, c.Decision)
		} else {
			decisions = append(decisions, Decision{Address{rule.Type, c.Value}, rule.Setting})
		}
	}
	return decisions
}

// The strengths of a match. That of a CIDR grows with its length.
const (
	noMatch = iota
	byAnyNetwork
	byNetwork
	byCIDR
	byExclusion = byCIDR + 129
)

func (r Rule) strength(c Candidate) int {
	switch {
	case r.CIDR.Contains(c.ip()) && r.Type == Omitted:
		return byExclusion
	case r.CIDR.Contains(c.ip()):
		return byCIDR + r.CIDR.Bits()
	case r.CIDR.IsValid() || c.Network == "":
		return noMatch
	case r.Network == c.Network:
		return byNetwork
	case r.Network == "":
		return byAnyNetwork
	default:
		return noMatch
	}
}

// compare is zero where Order has nothing to say.
func (r Rules) compare(a, b netip.Addr) int {
	first := func(ip netip.Addr) int {
		return slices.IndexFunc(r.Order, func(cidr netip.Prefix) bool { return cidr.Contains(ip) })
	}
	if i, j := first(a), first(b); i != j || i < 0 {
		return cmp.Compare(place(i), place(j))
	}
	return a.Compare(b)
}

// place turns an index into a key that sorts what was not found last.
func place(index int) uint { return uint(index) }
