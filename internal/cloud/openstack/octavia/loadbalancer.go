// Package octavia has the one kind of OpenStack's load balancing service. Listeners, pools, members and monitors
// are parts of it, because Octavia locks the whole load balancer for a write to any of them.
package octavia

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type balancer struct {
	Name, Description               string
	Tags                            []string
	Subnet, Network, Port           engine.Ref
	Address, Provider, Flavor, Zone string
	Up, Serial                      bool
	PartByPart                      partByPart
	Listeners                       []listener
	// OrphanedPools are the pools that Plumb created for listeners which someone has since deleted.
	OrphanedPools []*pool

	stored kind.Layout
	// pools are all that it has, and unusedPools those that no listener uses.
	pools, unusedPools []*pool
}

// partByPart is the opposite of cascadeDelete, so that the default is its zero and stays out of plans.
type partByPart bool

func (p partByPart) String() string { return strconv.FormatBool(!bool(p)) }

// LoadBalancer returns the driver of that kind.
func LoadBalancer(s *client.Session) *engine.Driver {
	cloud := &cloud{session: s, members: memberCache{byPool: map[string]cachedMembers{}}, latest: map[string]contents{}}
	const moves = "its address is lost, unless vipAddress or portRef names it"
	fixed := func(name string, at func(*balancer) *string) engine.Field[balancer] {
		return engine.Scalar(name, engine.Replacement, at).Computed().WithNote(moves)
	}
	place := func(name string, at func(*balancer) *engine.Ref) engine.Field[balancer] {
		return engine.Scalar(name, engine.Replacement, at).Computed()
	}
	listeners := engine.Shared("listeners", "listeners", engine.Remove, func(b *balancer) *[]listener { return &b.Listeners }, listener.entry)
	return engine.Kind[api.LoadBalancerResource, api.LoadBalancerFilter, balancer]{
		Traits: engine.Traits{Name: kind.LoadBalancer, Uses: []string{kind.Network, kind.Subnet, kind.Port}, SlowDelete: true},
		Fields: []engine.Field[balancer]{
			engine.Scalar("name", engine.InPlace, func(b *balancer) *string { return &b.Name }),
			engine.Scalar("description", engine.InPlace, func(b *balancer) *string { return &b.Description }),
			engine.Shared("tags", "tags", engine.Keep, func(b *balancer) *[]string { return &b.Tags }, engine.TextEntry),
			place("subnetRef", func(b *balancer) *engine.Ref { return &b.Subnet }),
			place("networkRef", func(b *balancer) *engine.Ref { return &b.Network }),
			place("portRef", func(b *balancer) *engine.Ref { return &b.Port }),
			engine.Scalar("vipAddress", engine.Replacement, func(b *balancer) *string { return &b.Address }).Computed(),
			fixed("provider", func(b *balancer) *string { return &b.Provider }),
			fixed("flavorID", func(b *balancer) *string { return &b.Flavor }),
			fixed("availabilityZone", func(b *balancer) *string { return &b.Zone }),
			engine.OnByDefault("adminStateUp", engine.InPlace, func(b *balancer) *bool { return &b.Up }).WithImpacts(downImpacts),
			engine.Scalar("cascadeDelete", engine.InPlace, func(b *balancer) *partByPart { return &b.PartByPart }),
			engine.WithEntryImpacts(engine.WithEntryDiff(listeners, describeChange), listenerImpacts).Of(engine.Children).Covering("serialAPICalls").
				WithNote("a listener or a pool is rebuilt to change its protocol, which drops its connections"),
			engine.Set("leftoverPools", engine.InPlace, func(b *balancer) *[]*pool { return &b.OrphanedPools }).FollowUp(),
		},
		Desired: desireBalancer, LateInitialize: lateInitBalancer, Match: matchBalancer,
		Identify: func(b balancer) []string { return []string{b.Name} },
		List:     cloud.list, Get: cloud.get, Create: cloud.create, Update: cloud.update, Delete: cloud.delete,
		Preflight:     engine.Preflight[balancer]{Replace: cloud.checkReplacement, Preview: cloud.previewCreate},
		DeleteImpacts: deleteImpacts,
	}.Driver()
}

// VIPPort is the port that holds the load balancer's address.
func (b balancer) VIPPort() engine.Ref {
	return cmp.Or(b.Port, engine.Ref{Kind: kind.Port, Pending: "the port of " + b.Name})
}

func desireBalancer(spec api.LoadBalancerResource, r *engine.Resolver) balancer {
	kind.CheckDescription(r, "description", spec.Description, kind.DescriptionRoom(r.Mark()))
	b := balancer{
		Name: r.Name(spec.Name), Description: spec.Description, Tags: spec.Tags,
		Subnet:  r.Ref("subnetRef", kind.Subnet, spec.SubnetRef),
		Network: r.Ref("networkRef", kind.Network, spec.NetworkRef),
		Port:    r.Ref("portRef", kind.Port, spec.PortRef),
		Address: canonical(spec.VIPAddress), Provider: spec.Provider, Flavor: spec.FlavorID, Zone: spec.AvailabilityZone,
		Up: kind.OrTrue(spec.AdminStateUp), PartByPart: partByPart(!kind.OrTrue(spec.CascadeDelete)), Serial: spec.SerialAPICalls,
	}
	if spec.NetworkRef != "" && spec.SubnetRef == "" {
		r.After(kind.Subnet)
	}
	keys := kind.Map(spec.Listeners, func(l api.Listener) string { return ListenerKey(l.Protocol, l.Port) })
	for i, declared := range spec.Listeners {
		l := desireListener(declared, r, fmt.Sprintf("listeners[%d]", i))
		l.serial, l.siblings = spec.SerialAPICalls, keys
		b.Listeners = append(b.Listeners, l)
	}
	return b
}

func lateInitBalancer(want *balancer, have balancer) {
	if sameProvider(want.Provider, have.Provider) {
		want.Provider = have.Provider
	}
	for i := range want.Listeners {
		l := &want.Listeners[i]
		l.pool.defaultMethod(cmp.Or(want.Provider, have.Provider))
		if j := slices.IndexFunc(have.Listeners, l.sameKey); j >= 0 && len(differences(have.Listeners[j], *l)) == 0 {
			l.value = have.Listeners[j].value
		} else {
			// While the listener is absent, its unused pools are all that can show a step's effect.
			l.unusedPools = have.unusedPoolsOf(*l)
			l.value = l.describe()
		}
	}
	// A listener that is put back takes its pool again.
	want.OrphanedPools = slices.DeleteFunc(slices.Clone(have.OrphanedPools), func(p *pool) bool { return !want.serves(p.listenerKey) })
}

func (b balancer) serves(key string) bool {
	return slices.ContainsFunc(b.Listeners, func(l listener) bool { return l.key() == key })
}

// isAmphora knows the names that Octavia's own provider has had.
func isAmphora(provider string) bool {
	return provider == "amphora" || provider == "amphorav2" || provider == "octavia"
}

func sameProvider(a, b string) bool { return a == b || (isAmphora(a) && isAmphora(b)) }

func matchBalancer(f api.LoadBalancerFilter, r *engine.Resolver) func(engine.Resource[balancer]) bool {
	subnet, network := r.Ref("subnetRef", kind.Subnet, f.SubnetRef), r.Ref("networkRef", kind.Network, f.NetworkRef)
	return func(observed engine.Resource[balancer]) bool {
		b := observed.State
		return kind.Is(f.Name, b.Name) && kind.Is(f.Description, b.Description) && kind.Tagged(f.TagFilter, b.Tags) &&
			kind.Is(subnet, b.Subnet) && kind.Is(network, b.Network) && kind.Is(canonical(f.VIPAddress), b.Address) &&
			(f.Provider == "" || sameProvider(f.Provider, b.Provider))
	}
}

// canonical normalises an IPv6 address. An IPv4 address has only one form.
func canonical(address string) string {
	if !strings.Contains(address, ":") {
		return address
	}
	if addr, err := netip.ParseAddr(address); err == nil {
		return addr.String()
	}
	return address
}
