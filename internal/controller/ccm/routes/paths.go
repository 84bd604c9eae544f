package routes

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
	"plumb.dev/plumb/internal/engine"
)

// path is the way to one of a Node's pod ranges, and how much of it the cloud shows.
type path struct {
	node              *v1.Node
	router, cidr, hop string
	// port is empty if no address pair is needed.
	port           string
	routed, paired bool
	// The router's other next hops for the range are conflictingHops if a port has them, and else staleHops.
	conflictingHops, staleHops []string
	// formerRouters names the routers that still have the route from when router-id named them.
	formerRouters []string
	// portless says that no port of the Node's has the next hop.
	portless bool
	// problem says why there can be no route, and unknown that it is too soon to say anything.
	problem string
	unknown bool
	// held, if set, says why no route is written.
	held string
}

func (p path) route() string { return p.cidr + " via " + p.hop }

// cloud is the router and the ports, indexed.
type cloud struct {
	routerID       string
	routers, ports *engine.Listing
	// hops has the router's next hops by destination, and holders the ports by address.
	hops    map[string][]string
	holders map[string][]*engine.Observed
	// networks are those on which the router has a port.
	networks map[string]bool
	// virtual has the addresses in pairs, and formerRouters the controller's other routers by route.
	virtual       map[string]bool
	formerRouters map[string][]string
}

func (c *cloud) update(routerID string, routers, ports *engine.Listing, claimed func(*engine.Observed) bool) {
	if c.routerID == routerID && c.routers == routers && c.ports == ports {
		return
	}
	*c = cloud{
		routerID: routerID, routers: routers, ports: ports, hops: map[string][]string{}, holders: map[string][]*engine.Observed{},
		networks: map[string]bool{}, virtual: map[string]bool{}, formerRouters: map[string][]string{},
	}
	for _, router := range routers.Resources {
		for _, r := range router.Status.(*api.RouterResourceStatus).Routes {
			switch p := (path{cidr: canonical(r.Destination), hop: canonical(r.NextHop)}); {
			case router.ID == routerID:
				c.hops[p.cidr] = append(c.hops[p.cidr], p.hop)
			case claimed(router):
				c.formerRouters[p.route()] = append(c.formerRouters[p.route()], router.ID)
			}
		}
	}
	for _, port := range ports.Resources {
		status := portStatus(port)
		if status.DeviceID == routerID {
			c.networks[status.NetworkID] = true
		}
		for _, pair := range status.AllowedAddressPairs {
			c.virtual[canonical(strings.TrimSuffix(strings.TrimSuffix(pair.IP, "/32"), "/128"))] = true
		}
		for _, fixed := range status.FixedIPs {
			c.holders[canonical(fixed.IP)] = append(c.holders[canonical(fixed.IP)], port)
		}
	}
}

func portStatus(port *engine.Observed) *api.PortResourceStatus {
	return port.Status.(*api.PortResourceStatus)
}

func canonical(text string) string {
	if ip, err := netip.ParseAddr(text); err == nil {
		return ip.String()
	}
	if cidr, err := netip.ParsePrefix(text); err == nil {
		return cidr.String()
	}
	return text
}

// pathsTo returns the paths of all Nodes, in the order of their names.
func (c *cloud) pathsTo(all []*v1.Node) []path {
	slices.SortFunc(all, func(a, b *v1.Node) int { return cmp.Compare(a.Name, b.Name) })
	var paths []path
	for _, node := range all {
		for _, text := range node.Spec.PodCIDRs {
			// The API server has checked the form.
			if cidr, err := netip.ParsePrefix(text); err == nil {
				paths = append(paths, c.pathTo(node, cidr.Masked()))
			}
		}
	}
	return paths
}

func (c *cloud) pathTo(node *v1.Node, cidr netip.Prefix) path {
	p := path{node: node, router: c.routerID, cidr: cidr.String(), hop: nextHop(node, cidr)}
	if p.hop == "" {
		p.problem, p.unknown = fmt.Sprintf("the Node has no InternalIP of the same family as %s", cidr), nodes.Uninitialized(node)
		return p
	}
	p.routed = slices.Contains(c.hops[p.cidr], p.hop)
	if !p.routed {
		p.formerRouters = c.formerRouters[p.route()]
	}
	for _, hop := range c.hops[p.cidr] {
		switch {
		case hop == p.hop:
		case len(c.holders[hop]) == 0 && !c.virtual[hop] && c.ports.Err == nil:
			p.staleHops = append(p.staleHops, hop)
		default:
			p.conflictingHops = append(p.conflictingHops, hop)
		}
	}

	port := c.portOf(node, p.hop)
	p.portless = port == nil
	if p.portless {
		return p
	}
	// Without port security nothing is filtered, and Neutron refuses pairs. A cloud that has none shows no list.
	if status := portStatus(port); status.PortSecurityEnabled != nil && *status.PortSecurityEnabled && status.AllowedAddressPairs != nil {
		p.port = port.ID
		p.paired = slices.ContainsFunc(status.AllowedAddressPairs, func(pair api.AllowedAddressPairStatus) bool {
			return canonical(pair.IP) == p.cidr
		})
	}
	return p
}

func nextHop(node *v1.Node, cidr netip.Prefix) string {
	for _, a := range node.Status.Addresses {
		if ip, err := netip.ParseAddr(a.Address); err == nil && a.Type == v1.NodeInternalIP && ip.Is4() == cidr.Addr().Is4() {
			return ip.String()
		}
	}
	return ""
}

// portOf returns the port that has the next hop. Networks can overlap, so an address alone does not name one.
func (c *cloud) portOf(node *v1.Node, hop string) *engine.Observed {
	server, named := nodes.ServerID(node.Spec.ProviderID)
	var onRouter *engine.Observed
	for _, port := range c.holders[hop] {
		switch status := portStatus(port); {
		case named && status.DeviceID == server:
			return port
		case c.networks[status.NetworkID] && (!named || status.DeviceOwner == "trunk:subport"):
			onRouter = port
		}
	}
	return onRouter
}
