package neutron

import (
	"net/netip"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
)

// canonical formats an address or a prefix as Neutron does. Host bits stay.
func canonical(text string) string {
	if addr, err := netip.ParseAddr(text); err == nil {
		return addr.String()
	}
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.String()
	}
	return text
}

// route is a static route of a router or a subnet.
type route struct {
	Destination string `json:"destination"`
	NextHop     string `json:"nexthop"`
}

func (r route) String() string { return r.Destination + " via " + r.NextHop }

func (r route) canonical() route { return route{canonical(r.Destination), canonical(r.NextHop)} }

func desireRoutes(routes []api.Route) []route {
	return kind.Map(routes, func(r api.Route) route { return route(r).canonical() })
}

func routeStatus(routes []route) []api.RouteStatus {
	return kind.Map(kind.Sorted(routes, route.String), func(r route) api.RouteStatus { return api.RouteStatus(r) })
}
