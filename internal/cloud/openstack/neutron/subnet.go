package neutron

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type subnet struct {
	common
	Network   engine.Ref
	IPVersion int
	CIDR      string
	Pools     []pool
	// Gateway is an address, noGateway or automaticGateway.
	Gateway             string
	DHCP                bool
	DNS                 []string
	Routes              []route
	Publish             bool
	AddressMode, RAMode string
}

const noGateway, automaticGateway = "none", "automatic"

type pool struct {
	Start string `json:"start"`
	End   string `json:"end"`
}

func (p pool) String() string { return p.Start + "-" + p.End }

// Subnet returns the driver of that kind. Its routerRef is not here: that expands into a RouterInterface.
func Subnet(s *client.Session) *engine.Driver {
	subnets := subnets(s)
	return engine.Kind[api.SubnetResource, api.SubnetFilter, subnet]{
		Traits: engine.Traits{Name: kind.Subnet, Uses: []string{kind.Network}, DeleteAfter: []string{kind.FloatingIP, kind.Router}},
		Fields: commonFields(subnets.common,
			engine.Scalar("networkRef", engine.Replacement, func(n *subnet) *engine.Ref { return &n.Network }),
			engine.Scalar("ipVersion", engine.Replacement, func(n *subnet) *int { return &n.IPVersion }),
			engine.Scalar("cidr", engine.Replacement, func(n *subnet) *string { return &n.CIDR }),
			engine.Set("allocationPools", engine.InPlace, func(n *subnet) *[]pool { return &n.Pools }).Computed(),
			engine.Scalar("gateway", engine.InPlace, func(n *subnet) *string { return &n.Gateway }).Computed().
				WithNote("the cloud refuses while a router holds the old address"),
			engine.OnByDefault("enableDHCP", engine.InPlace, func(n *subnet) *bool { return &n.DHCP }).WithImpacts(subnetDHCPImpacts),
			engine.Sequence("dnsNameservers", engine.InPlace, func(n *subnet) *[]string { return &n.DNS }),
			engine.Set("hostRoutes", engine.InPlace, func(n *subnet) *[]route { return &n.Routes }),
			engine.Scalar("dnsPublishFixedIP", engine.InPlace, func(n *subnet) *bool { return &n.Publish }),
			engine.Scalar("ipv6.addressMode", engine.Replacement, func(n *subnet) *string { return &n.AddressMode }),
			engine.Scalar("ipv6.raMode", engine.Replacement, func(n *subnet) *string { return &n.RAMode }),
		),
		Desired: desireSubnet, LateInitialize: lateInitSubnet, Identify: identifySubnet, Match: matchSubnet,
		List: func(ctx context.Context, q engine.Query) ([]engine.Resource[subnet], error) {
			return listSubnets(ctx, s, q)
		},
		Get: subnets.get, Create: subnets.create, Update: subnets.update, Delete: subnets.delete,
		Preflight: engine.Preflight[subnet]{Delete: func(ctx context.Context, n engine.Resource[subnet], _ []engine.Impact) error {
			return recheckAutoconfigured(ctx, s, n)
		}},
	}.Driver()
}

func desireSubnet(spec api.SubnetResource, r *engine.Resolver) subnet {
	n := subnet{
		common:  desireCommon(r, spec.Name, spec.Description, spec.Tags, spec.ProjectRef),
		Network: r.Ref("networkRef", kind.Network, spec.NetworkRef), IPVersion: spec.IPVersion, CIDR: canonical(spec.CIDR),
		Pools: kind.Map(spec.AllocationPools, func(p api.AllocationPool) pool { return pool{canonical(p.Start), canonical(p.End)} }),
		DHCP:  kind.OrTrue(spec.EnableDHCP), DNS: kind.Map(spec.DNSNameservers, canonical),
		Routes: desireRoutes(spec.HostRoutes), Publish: orFalse(spec.DNSPublishFixedIP),
	}
	if g := spec.Gateway; g != nil {
		n.Gateway = map[api.GatewayType]string{api.GatewayNone: noGateway, api.GatewayAutomatic: automaticGateway, api.GatewayIP: canonical(g.IP)}[g.Type]
	}
	if v6 := spec.IPv6; v6 != nil {
		n.AddressMode, n.RAMode = string(v6.AddressMode), string(v6.RAMode)
	}
	return n
}

func lateInitSubnet(want *subnet, have subnet) {
	prefix, err := netip.ParsePrefix(want.CIDR)
	if err != nil || want.CIDR != have.CIDR {
		return
	}
	if want.Gateway == automaticGateway {
		// For IPv6, some releases choose the network's own address.
		want.Gateway = prefix.Addr().Next().String()
		if have.Gateway == prefix.Addr().String() {
			want.Gateway = have.Gateway
		}
	}
	// Pools that were the cloud's choice have to make way for a new gateway.
	if gateway, err := netip.ParseAddr(want.Gateway); err == nil && len(want.Pools) == 0 {
		want.Pools = around(have.Pools, gateway)
	}
}

// around returns the pools less one address.
func around(pools []pool, addr netip.Addr) []pool {
	var rest []pool
	for _, p := range pools {
		start, _ := netip.ParseAddr(p.Start)
		end, _ := netip.ParseAddr(p.End)
		if addr.Less(start) || end.Less(addr) {
			rest = append(rest, p)
			continue
		}
		if start != addr {
			rest = append(rest, pool{p.Start, addr.Prev().String()})
		}
		if end != addr {
			rest = append(rest, pool{addr.Next().String(), p.End})
		}
	}
	return rest
}

// identifySubnet includes the network, since subnets of different networks often share a name.
func identifySubnet(n subnet) []string { return []string{n.Name + " in " + n.Network.String()} }

func matchSubnet(f api.SubnetFilter, r *engine.Resolver) func(engine.Resource[subnet]) bool {
	matches := commonFilter{f.Name, f.Description, f.ProjectRef, f.TagFilter}.resolve(r)
	network, v6 := r.Ref("networkRef", kind.Network, f.NetworkRef), cmp.Or(f.IPv6, &api.IPv6Options{})
	return func(observed engine.Resource[subnet]) bool {
		n := observed.State
		return matches(n.common) && kind.Is(network, n.Network) && kind.Is(f.IPVersion, n.IPVersion) &&
			kind.Is(canonical(f.GatewayIP), n.Gateway) && kind.Is(canonical(f.CIDR), n.CIDR) &&
			kind.Is(string(v6.AddressMode), n.AddressMode) && kind.Is(string(v6.RAMode), n.RAMode)
	}
}

// listSubnets has to ask the networks which subnets are shared: a subnet does not say.
func listSubnets(ctx context.Context, s *client.Session, q engine.Query) ([]engine.Resource[subnet], error) {
	subnets := subnets(s)
	if !q.Public {
		return subnets.list(ctx, q)
	}
	wires, err := subnets.fetch(ctx, url.Values{})
	if err != nil {
		return nil, err
	}
	parents, err := networks(s).listShared(ctx, q)
	public := map[string]bool{}
	for _, parent := range parents {
		public[parent.ID] = parent.Public
	}
	observed := kind.Map(wires, subnets.observe)
	for i := range observed {
		observed[i].Public = public[observed[i].State.Network.ID]
	}
	return subnets.inReach(observed, q), err
}

type subnetWire struct {
	attributes
	NetworkID    string   `json:"network_id"`
	IPVersion    int      `json:"ip_version"`
	CIDR         string   `json:"cidr"`
	Pools        []pool   `json:"allocation_pools"`
	Gateway      string   `json:"gateway_ip"`
	DHCP         bool     `json:"enable_dhcp"`
	DNS          []string `json:"dns_nameservers"`
	Routes       []route  `json:"host_routes"`
	Publish      *bool    `json:"dns_publish_fixed_ip"`
	AddressMode  string   `json:"ipv6_address_mode"`
	RAMode       string   `json:"ipv6_ra_mode"`
	SubnetPoolID string   `json:"subnetpool_id"`
}

type subnetBody struct {
	commonBody
	NetworkID   *string                `json:"network_id,omitempty"`
	IPVersion   *int                   `json:"ip_version,omitempty"`
	CIDR        *string                `json:"cidr,omitempty"`
	Pools       *[]pool                `json:"allocation_pools,omitempty"`
	Gateway     *kind.Nullable[string] `json:"gateway_ip,omitempty"`
	DHCP        *bool                  `json:"enable_dhcp,omitempty"`
	DNS         *[]string              `json:"dns_nameservers,omitempty"`
	Routes      *[]route               `json:"host_routes,omitempty"`
	Publish     *bool                  `json:"dns_publish_fixed_ip,omitempty"`
	AddressMode *string                `json:"ipv6_address_mode,omitempty"`
	RAMode      *string                `json:"ipv6_ra_mode,omitempty"`
}

func subnets(s *client.Session) collection[subnetWire, subnet, subnetBody] {
	return collection[subnetWire, subnet, subnetBody]{
		session: s, path: "subnets", key: "subnet",
		common:  func(n *subnet) *common { return &n.common },
		observe: func(w subnetWire) engine.Resource[subnet] { return observeSubnet(s, w) },
		body: func(n subnet, w request) subnetBody {
			return subnetBody{
				commonBody: w.commonBody, NetworkID: value(w, "networkRef", n.Network.ID),
				IPVersion: value(w, "ipVersion", n.IPVersion), CIDR: value(w, "cidr", n.CIDR),
				Pools:   items(w, "allocationPools", n.Pools),
				Gateway: pointerIf(w.sends("gateway", n.Gateway != "" && n.Gateway != automaticGateway), kind.Nullable[string]{Value: n.gatewayIP()}),
				DHCP:    flag(w, "enableDHCP", n.DHCP), DNS: items(w, "dnsNameservers", n.DNS), Routes: items(w, "hostRoutes", n.Routes),
				Publish:     value(w, "dnsPublishFixedIP", n.Publish),
				AddressMode: value(w, "ipv6.addressMode", n.AddressMode), RAMode: value(w, "ipv6.raMode", n.RAMode),
			}
		},
	}
}

func (n subnet) gatewayIP() string {
	if n.Gateway == noGateway {
		return ""
	}
	return n.Gateway
}

func observeSubnet(s *client.Session, w subnetWire) engine.Resource[subnet] {
	o, c := w.observe(s)
	n := subnet{
		common: c, Network: engine.RefTo(kind.Network, w.NetworkID), IPVersion: w.IPVersion, CIDR: canonical(w.CIDR),
		Pools:   kind.Map(w.Pools, func(p pool) pool { return pool{canonical(p.Start), canonical(p.End)} }),
		Gateway: cmp.Or(canonical(w.Gateway), noGateway), DHCP: w.DHCP, DNS: kind.Map(w.DNS, canonical),
		Routes: kind.Map(w.Routes, route.canonical), Publish: orFalse(w.Publish), AddressMode: w.AddressMode, RAMode: w.RAMode,
	}
	o.Attached, o.Detail = []engine.Ref{n.Network}, w.CIDR
	o.Status = &api.SubnetResourceStatus{
		Name: w.Name, Description: c.Description, IPVersion: w.IPVersion, CIDR: w.CIDR, GatewayIP: w.Gateway,
		DNSNameservers: w.DNS, DNSPublishFixedIP: w.Publish, HostRoutes: routeStatus(w.Routes), EnableDHCP: &w.DHCP,
		AllocationPools: kind.Map(kind.Sorted(w.Pools, pool.String), func(p pool) api.AllocationPoolStatus { return api.AllocationPoolStatus(p) }),
		NetworkID:       w.NetworkID, ProjectID: w.ProjectID, IPv6AddressMode: w.AddressMode, IPv6RAMode: w.RAMode,
		SubnetPoolID: w.SubnetPoolID, Tags: c.Tags, NeutronTimes: w.times(),
	}
	return engine.Resource[subnet]{Observed: o, State: n}
}
