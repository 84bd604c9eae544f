package neutron

import (
	"context"
	"slices"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type router struct {
	common
	Up          bool
	Gateway     engine.Ref
	Routes      []route
	Distributed *bool
	Zones       []string
	// These are only observed.
	gatewayIPs []string
	snatOff    bool
}

// Router returns the driver of that kind.
func Router(s *client.Session) *engine.Driver {
	routers := routers(s)
	return engine.Kind[api.RouterResource, api.RouterFilter, router]{
		Traits:    engine.Traits{Name: kind.Router, Uses: []string{kind.Network}},
		Preflight: engine.Preflight[router]{Preview: previewZoneHints(s, func(r router) []string { return r.Zones })},
		Fields: commonFields(routers.common,
			engine.OnByDefault("adminStateUp", engine.InPlace, func(r *router) *bool { return &r.Up }).WithImpacts(routerDownImpacts),
			engine.Scalar("externalGateways", engine.InPlace, func(r *router) *engine.Ref { return &r.Gateway }).WithImpacts(routerGatewayImpacts),
			engine.Shared("routes", "routes", engine.Keep, func(r *router) *[]route { return &r.Routes },
				func(r route) engine.Entry { return engine.TextEntry(r.String()) }).Of(engine.Links),
			engine.Switch("distributed", engine.InPlace, func(r *router) **bool { return &r.Distributed }).
				WithNote("the cloud takes this only while adminStateUp is false"),
			engine.Set("availabilityZoneHints", engine.Replacement, func(r *router) *[]string { return &r.Zones }).Computed(),
		),
		Desired: desireRouter, Identify: router.identify, Match: matchRouter,
		List: routers.list, Get: routers.get, Create: routers.create, Delete: routers.delete, DeleteImpacts: routerDeleteImpacts,
		Update: func(ctx context.Context, e *engine.Edit[router]) error { return updateRouter(ctx, s, e) },
	}.Driver()
}

func desireRouter(spec api.RouterResource, r *engine.Resolver) router {
	want := router{
		common: desireCommon(r, spec.Name, spec.Description, spec.Tags, spec.ProjectRef),
		Up:     kind.OrTrue(spec.AdminStateUp), Routes: desireRoutes(spec.Routes), Distributed: spec.Distributed, Zones: spec.AvailabilityZoneHints,
	}
	for _, gateway := range spec.ExternalGateways {
		want.Gateway = r.Ref("externalGateways[0].networkRef", kind.Network, gateway.NetworkRef)
		// The gateway takes its address from whatever subnet the network has by then.
		r.After(kind.Subnet)
	}
	if len(spec.Routes) > 0 {
		r.Deferred().After(kind.RouterInterface)
	}
	return want
}

func matchRouter(f api.RouterFilter, r *engine.Resolver) func(engine.Resource[router]) bool {
	matches := commonFilter{f.Name, f.Description, f.ProjectRef, f.TagFilter}.resolve(r)
	return func(observed engine.Resource[router]) bool { return matches(observed.State.common) }
}

// updateRouter keeps routes apart from other fields: Neutron honours If-Match with routes, and fails on it otherwise.
func updateRouter(ctx context.Context, s *client.Session, e *engine.Edit[router]) error {
	others := []string{"name", "adminStateUp", "externalGateways", "distributed"}
	if !e.Changed("routes") || !slices.ContainsFunc(others, e.Changed) {
		return routers(s).update(ctx, e)
	}
	w := request{changed: func(field string) bool { return slices.Contains(others, field) && e.Changed(field) }}
	w.Name = value(w, "name", e.Next.Name)
	return client.Put(ctx, s.Network, client.Path("routers", e.ID), "router", routerRequest(e.Next, w))
}

type gatewayInfo struct {
	NetworkID string `json:"network_id,omitempty"`
	SNAT      *bool  `json:"enable_snat,omitempty"`
}

type gatewayWire struct {
	gatewayInfo
	Addresses []fixedIP `json:"external_fixed_ips"`
}

type routerWire struct {
	attributes
	Up          bool        `json:"admin_state_up"`
	Gateway     gatewayWire `json:"external_gateway_info"`
	Routes      []route     `json:"routes"`
	Distributed *bool       `json:"distributed"`
	Zones       []string    `json:"availability_zone_hints"`
}

type routerBody struct {
	commonBody
	Up          *bool        `json:"admin_state_up,omitempty"`
	Gateway     *gatewayInfo `json:"external_gateway_info,omitempty"`
	Routes      *[]route     `json:"routes,omitempty"`
	Distributed *bool        `json:"distributed,omitempty"`
	Zones       *[]string    `json:"availability_zone_hints,omitempty"`
}

func routers(s *client.Session) collection[routerWire, router, routerBody] {
	return collection[routerWire, router, routerBody]{
		session: s, path: "routers", key: "router", extension: "router", optional: true,
		common:    func(r *router) *common { return &r.common },
		observe:   func(w routerWire) engine.Resource[router] { return observeRouter(s, w) },
		body:      routerRequest,
		unguarded: func(e *engine.Edit[router]) bool { return !e.Changed("routes") },
	}
}

func routerRequest(r router, w request) routerBody {
	body := routerBody{
		commonBody: w.commonBody, Up: flag(w, "adminStateUp", r.Up), Gateway: value(w, "externalGateways", gatewayInfo{NetworkID: r.Gateway.ID}),
		Distributed: choice(w, "distributed", r.Distributed), Zones: items(w, "availabilityZoneHints", r.Zones),
	}
	// Neutron turns source NAT back on with any new gateway that does not say otherwise.
	if body.Gateway != nil && r.snatOff && !r.Gateway.IsZero() {
		body.Gateway.SNAT = new(false)
	}
	// A new router has no interface that a next hop could be on.
	if !w.creating() {
		body.Routes = items(w, "routes", r.Routes)
	}
	return body
}

func observeRouter(s *client.Session, w routerWire) engine.Resource[router] {
	o, c := w.observe(s)
	r := router{
		common: c, Up: w.Up, Gateway: engine.RefTo(kind.Network, w.Gateway.NetworkID), Routes: kind.Map(w.Routes, route.canonical),
		Distributed: w.Distributed, Zones: w.Zones, gatewayIPs: kind.SortedText(kind.Map(w.Gateway.Addresses, fixedIP.String)),
		snatOff: !kind.OrTrue(w.Gateway.SNAT),
	}
	status := &api.RouterResourceStatus{
		Name: w.Name, Description: c.Description, ProjectID: w.ProjectID, Status: w.Status, Tags: c.Tags,
		AdminStateUp: &w.Up, Routes: routeStatus(w.Routes), AvailabilityZoneHints: kind.SortedText(w.Zones),
	}
	if !r.Gateway.IsZero() {
		o.Uses, status.ExternalGateways = []engine.Ref{r.Gateway}, []api.ExternalGatewayStatus{{NetworkID: r.Gateway.ID}}
	}
	o.Phase, o.Status = phaseOf(w.Status), status
	return engine.Resource[router]{Observed: o, State: r}
}
