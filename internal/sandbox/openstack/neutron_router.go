package openstack

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

const maxRoutes = 30

type router struct {
	standard
	Name          string   `json:"name"`
	AdminStateUp  bool     `json:"admin_state_up"`
	Routes        []route  `json:"routes"`
	ZoneHints     []string `json:"availability_zone_hints"`
	GatewayPortID string   `json:"gateway_port_id,omitempty"`
	NoSNAT        bool     `json:"no_snat,omitempty"`
}

type routerInput struct {
	Name         optional[string]       `json:"name"`
	AdminStateUp optional[bool]         `json:"admin_state_up"`
	Routes       optional[[]route]      `json:"routes"`
	ZoneHints    []string               `json:"availability_zone_hints"`
	Gateway      optional[gatewayInput] `json:"external_gateway_info"`
}

type gatewayInput struct {
	NetworkID string              `json:"network_id"`
	SNAT      optional[bool]      `json:"enable_snat"`
	FixedIPs  optional[[]fixedIP] `json:"external_fixed_ips"`
}

type routerView struct {
	router
	Status  string       `json:"status"`
	Zones   []string     `json:"availability_zones"`
	Gateway *gatewayView `json:"external_gateway_info"`
}

type gatewayView struct {
	NetworkID string    `json:"network_id"`
	SNAT      bool      `json:"enable_snat"`
	FixedIPs  []fixedIP `json:"external_fixed_ips"`
}

func (s *state) routerKind() *neutronKind[router, routerInput, routerView] {
	return &neutronKind[router, routerInput, routerView]{
		name: "router",
		rows: s.routers,
		schema: schema{
			"name": mutable, "admin_state_up": mutable, "external_gateway_info": mutable,
			"routes": onUpdate, "availability_zone_hints": onCreate, "status": readOnly, "availability_zones": readOnly,
		},
		filters: byAttributes[router]("name", "admin_state_up").plus(filters[router]{
			"status": func(router) []string { return values(statusActive) },
		}),
		standard: func(r *router) *standard { return &r.standard },
		find:     (*call).router,
		view:     (*call).viewRouter,
		create:   (*call).createRouter,
		update:   (*call).updateRouter,
		remove:   (*call).deleteRouter,
	}
}

func (c *call) router(id string) (router, error) {
	return findVisible(c.routers, id, func(r router) bool { return c.owns(r.ProjectID) }, "RouterNotFound", "Router %s could not be found")
}

func (c *call) viewRouter(r router) routerView {
	view := routerView{router: r, Status: statusActive, Zones: unordered(c, r.ZoneHints)}
	view.Routes, view.ZoneHints = unordered(c, r.Routes), unordered(c, r.ZoneHints)
	view.GatewayPortID, view.NoSNAT = "", false
	if p, ok := c.ports.get(r.GatewayPortID); ok {
		view.Gateway = &gatewayView{p.NetworkID, !r.NoSNAT, unordered(c, p.FixedIPs)}
	}
	return view
}

func (c *call) createRouter(base standard, in routerInput) (router, error) {
	r := router{standard: base, Name: in.Name.value, AdminStateUp: in.AdminStateUp.or(true), ZoneHints: in.ZoneHints}
	if err := cmp.Or(checkZoneHints(in.ZoneHints), c.setGateway("create_router", &r, in.Gateway.value)); err != nil {
		return r, err
	}
	r.Revision = 1
	if r.GatewayPortID != "" {
		r.Revision++
	}
	c.routers.put(r)
	return r, nil
}

func (c *call) updateRouter(r *router, in routerInput) error {
	routes := sortedByText(in.Routes.or(r.Routes))
	if revision, guarded := c.revisionGuard(); guarded && (in.Gateway.set || slices.Equal(routes, r.Routes)) {
		// A bug: Neutron raises the revision, then trips over its own change.
		c.touchRouter(r.ID)
		c.commit()
		if in.Gateway.set {
			return revisionMismatch(revision, revision+1)
		}
		return errNeutronCrashed
	}
	in.Name.assign(&r.Name)
	in.AdminStateUp.assign(&r.AdminStateUp)
	r.Routes = routes
	if in.Routes.set {
		if err := c.checkRoutes(*r); err != nil {
			return err
		}
	}
	if in.Gateway.set {
		return c.setGateway("update_router", r, in.Gateway.value)
	}
	return nil
}

func (s *state) checkRoutes(r router) error {
	if len(r.Routes) > maxRoutes {
		return fail(http.StatusBadRequest, "RoutesExhausted", "Unable to complete operation for %s. The number of routes exceeds the maximum %d.", r.ID, maxRoutes)
	}
	if twice, ok := duplicate(r.Routes); ok {
		return invalidAttribute("routes", "Duplicate hostroute '%s'", twice)
	}
	own := s.routerAddresses(r.ID)
	for _, rt := range r.Routes {
		var reason string
		switch {
		case !rt.Destination.IsValid() || rt.Destination != rt.Destination.Masked():
			return invalidAttribute("routes", "'%s' is not a recognized CIDR", rt.Destination)
		case !slices.ContainsFunc(own, func(ip fixedIP) bool { return s.subnets.at(ip.SubnetID).CIDR.Contains(rt.NextHop) }):
			reason = "the nexthop is not connected with router"
		case slices.ContainsFunc(own, func(ip fixedIP) bool { return ip.Address == rt.NextHop }):
			reason = "the nexthop is used by router"
		default:
			continue
		}
		return fail(http.StatusBadRequest, "InvalidRoutes", "Invalid format for routes: [%s], %s", strings.Join(values(r.Routes...), ", "), reason)
	}
	return nil
}

// routerAddresses are those of the router's interfaces and its gateway.
func (s *state) routerAddresses(routerID string) []fixedIP {
	var all []fixedIP
	for _, p := range filtered(s.portsByDevice.find(routerID), port.isRouterPort) {
		all = append(all, p.FixedIPs...)
	}
	return all
}

// setGateway connects the router to an external network, or to none.
func (c *call) setGateway(action string, r *router, in gatewayInput) error {
	if !c.isAdmin() && (in.SNAT.set || in.FixedIPs.set) {
		attribute := "external_fixed_ips"
		if in.SNAT.set {
			attribute = "enable_snat"
		}
		return disallowed("(rule:" + action + " and rule:" + action + ":external_gateway_info:" + attribute + ")")
	}
	r.NoSNAT = !in.SNAT.or(true)

	p, connected := c.ports.get(r.GatewayPortID)
	if connected && p.NetworkID != in.NetworkID {
		if c.floatingIPsByRouter.has(r.ID) {
			return fail(http.StatusConflict, "RouterExternalGatewayInUseByFloatingIp",
				"Gateway cannot be updated for router %s, since a gateway to external network %s is required by one or more floating IPs.", r.ID, p.NetworkID)
		}
		c.removePort(p.ID)
		r.GatewayPortID, connected = "", false
		if err := c.checkRoutes(*r); err != nil {
			return err
		}
	}
	if in.NetworkID == "" || connected && !in.FixedIPs.set {
		return nil
	}
	if !connected {
		n, err := c.network(in.NetworkID)
		if err != nil {
			return err
		}
		if !n.External {
			return badRequestFor("router", "Network %s is not an external network", n.ID)
		}
		p = c.newServicePort("", n.ID, ownerRouterGateway, r.ID)
	}
	if err := c.assignAddresses(&p, in.FixedIPs); err != nil {
		return err
	}
	c.savePort(p)
	c.later(settlePort, p.ID)
	r.GatewayPortID = p.ID
	return nil
}

func (c *call) deleteRouter(r router) error {
	if attached := c.routerInterfaces(r.ID); len(attached) > 0 {
		return fail(http.StatusConflict, "RouterInUse", "Router %s has ports still attached: %s", r.ID, strings.Join(mapSlice(attached, port.key), ", "))
	}
	if r.GatewayPortID != "" {
		c.removePort(r.GatewayPortID)
	}
	c.routers.remove(r.ID)
	return nil
}

func (s *state) touchRouter(id string) {
	r := s.routers.at(id)
	s.touch(&r.standard)
	s.routers.put(r)
}
