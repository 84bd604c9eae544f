package address

import (
	"maps"
	"net/netip"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

var (
	someIPs      = []string{"10.0.0.9", "10.0.0.10", "10.0.1.5", "10.1.0.5", "192.168.0.7", "fd00::5", "fd00::a", "2001:db8::1"}
	someNetworks = []string{"a", "b", "c"}
	someCIDRs    = cidrs("10.0.0.0/8", "10.0.0.0/16", "10.0.0.0/24", "192.168.0.0/16", "fd00::/8", "::/0")
)

func cidrs(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

func some[T comparable](t *rapid.T, label string, of []T) []T {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(of), 0, 3, rapid.ID).Draw(t, label)
}

func shuffled[T any](t *rapid.T, items []T) []T { return rapid.Permutation(items).Draw(t, "order") }

func drawServer(t *rapid.T) Server {
	s := Server{Fixed: map[string][]string{}, Floating: map[string][]string{}, Hostname: rapid.SampledFrom([]string{"", "host"}).Draw(t, "hostname")}
	for _, ip := range shuffled(t, someIPs) {
		network := rapid.SampledFrom(someNetworks).Draw(t, "network")
		switch rapid.SampledFrom([]string{"active", "down", "unknown to Nova", "floating", "unused"}).Draw(t, ip) {
		case "active":
			s.Fixed[network], s.OnActivePorts = append(s.Fixed[network], ip), append(s.OnActivePorts, ip)
		case "down":
			s.Fixed[network] = append(s.Fixed[network], ip)
		case "unknown to Nova":
			s.OnActivePorts = append(s.OnActivePorts, ip)
		case "floating":
			s.Floating[network] = append(s.Floating[network], ip)
		}
	}
	s.Access = some(t, "access", someIPs)
	return s
}

func drawNetworking(t *rapid.T) Networking {
	return Networking{rapid.Bool().Draw(t, "no IPv6"), some(t, "public", someNetworks), some(t, "internal", someNetworks), some(t, "sort", someCIDRs)}
}

// stepByStep builds the list by adding and removing, in the order of the replies, as the OpenStack cloud provider does.
func stepByStep(s Server, n Networking) (list []Address) {
	add := func(kind Type, values ...string) {
		for _, value := range values {
			if a := (Address{kind, value}); value != "" && !slices.Contains(list, a) && !(n.IPv6Disabled && a.ip().Is6()) {
				list = append(list, a)
			}
		}
	}
	add(Internal, s.OnActivePorts...)
	add(External, s.Access...)
	add(Hostname, s.Hostname)
	for _, network := range someNetworks {
		for _, ip := range s.Fixed[network] {
			public := slices.Contains(n.PublicNetworks, network)
			if !public && (len(n.InternalNetworks) == 0 || slices.Contains(n.InternalNetworks, network)) {
				add(Internal, ip)
				continue
			}
			list = slices.DeleteFunc(list, func(a Address) bool { return a.Value == ip })
			if public {
				add(External, ip)
			}
		}
		add(External, s.Floating[network]...)
	}
	var sorted []Address
	for _, cidr := range n.SortOrder {
		within := slices.DeleteFunc(slices.Clone(list), func(a Address) bool { return !cidr.Contains(a.ip()) })
		slices.SortStableFunc(within, func(a, b Address) int { return a.ip().Compare(b.ip()) })
		sorted, list = append(sorted, within...), slices.DeleteFunc(list, func(a Address) bool { return cidr.Contains(a.ip()) })
	}
	return append(sorted, list...)
}

func reordered(s Server, order func([]string) []string) Server {
	s.OnActivePorts, s.Access, s.Fixed, s.Floating = order(s.OnActivePorts), order(s.Access), maps.Clone(s.Fixed), maps.Clone(s.Floating)
	for _, network := range someNetworks {
		s.Fixed[network], s.Floating[network] = order(s.Fixed[network]), order(s.Floating[network])
	}
	return s
}

func same[T any](t interface{ Fatalf(string, ...any) }, got, want T) {
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func TestANewNodeGetsWhatTheCloudProviderGivesForSortedReplies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, n := drawServer(t), drawNetworking(t)
		ascending := reordered(s, func(ips []string) []string {
			return slices.SortedFunc(slices.Values(ips), func(a, b string) int { return netip.MustParseAddr(a).Compare(netip.MustParseAddr(b)) })
		})
		same(t, Published(OfServer(s, n, nil)), stepByStep(ascending, n))
	})
}

func TestASwitchFromTheCloudProviderChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, n := drawServer(t), drawNetworking(t)
		present := stepByStep(s, n)
		same(t, Published(OfServer(s, n, present)), present)
	})
}

func TestTheOrderOfRepliesPlaysNoPart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, n := drawServer(t), drawNetworking(t)
		same(t, OfServer(reordered(s, func(ips []string) []string { return shuffled(t, ips) }), n, nil), OfServer(s, n, nil))
	})
}

func TestTheOrderOfRulesAndCandidatesPlaysNoPart(t *testing.T) {
	rule := rapid.Custom(func(t *rapid.T) Rule {
		return Rule{
			CIDR: rapid.SampledFrom(append(make([]netip.Prefix, 4), someCIDRs...)).Draw(t, "cidr"), Network: rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "network"),
			Type: rapid.SampledFrom([]Type{Internal, External, Omitted}).Draw(t, "type"), Setting: rapid.StringMatching("[a-z]").Draw(t, "setting"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		candidates, rules := drawServer(t).candidates(Networking{}), rapid.SliceOfN(rule, 0, 6).Draw(t, "rules")
		same(t, Classify(shuffled(t, candidates), Rules{Types: shuffled(t, rules)}, nil), Classify(candidates, Rules{Types: rules}, nil))
	})
}

func TestTheStrongestRuleDecidesAndIsNamed(t *testing.T) {
	rules := Rules{Types: []Rule{
		{Type: Omitted, Setting: "other networks"},
		{Network: "a", Type: External, Setting: "network"},
		{CIDR: someCIDRs[0], Type: Internal, Setting: "wide"},
		{CIDR: someCIDRs[1], Type: External, Setting: "narrow"},
		{CIDR: someCIDRs[2], Type: Internal, Setting: "inside"},
		{CIDR: someCIDRs[2], Type: External, Setting: "outside"},
		{CIDR: netip.MustParsePrefix("fd00::5/128"), Type: Internal, Setting: "exact"},
		{CIDR: someCIDRs[5], Type: Omitted, Setting: "exclusion"},
	}}
	for _, row := range []struct {
		ip, network string
		want        []string
	}{
		{"192.168.0.7", "", []string{"InternalIP default"}},
		{"192.168.0.7", "b", []string{" other networks"}},
		{"192.168.0.7", "a", []string{"ExternalIP network"}},
		{"10.1.0.5", "a", []string{"InternalIP wide"}},
		{"10.0.1.5", "b", []string{"ExternalIP narrow"}},
		{"10.0.0.9", "a", []string{"InternalIP inside", "ExternalIP outside"}},
		{"fd00::5", "a", []string{" exclusion"}},
	} {
		var got []string
		for _, d := range Classify([]Candidate{{Decision: Decision{Address{Internal, row.ip}, "default"}, Network: row.network}}, rules, nil) {
			got = append(got, string(d.Type)+" "+d.Why)
		}
		same(t, got, row.want)
	}
}

func TestANewAddressDoesNotDisplaceTheFirst(t *testing.T) {
	got := OfServer(Server{OnActivePorts: []string{"10.0.0.9", "10.1.0.5"}}, Networking{}, []Address{{Internal, "10.1.0.5"}})
	same(t, Published(got), []Address{{Internal, "10.1.0.5"}, {Internal, "10.0.0.9"}})
}
