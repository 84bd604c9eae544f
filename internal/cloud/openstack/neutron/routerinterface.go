package neutron

import (
	"context"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// routerInterface is a port. Neutron would create that itself, but without a mark; so Plumb creates it and then adds it.
type routerInterface struct {
	common
	// Router is zero between those two steps.
	Router, Subnet engine.Ref
	// parent is the subnet's state, which only a create needs.
	parent subnet
}

var interfaceOwners = []string{"network:router_interface", "network:router_interface_distributed", "network:ha_router_replicated_interface"}

// RouterInterface returns the driver of that kind.
func RouterInterface(s *client.Session) *engine.Driver {
	interfaces := routerInterfaces(s)
	change := func(ctx context.Context, router engine.Ref, action, portID string) error {
		return client.Put(ctx, s.Network, client.Path("routers", router.ID, action), "port_id", portID)
	}
	return engine.Kind[api.RouterInterfaceSpec, struct{}, routerInterface]{
		Traits: engine.Traits{Name: kind.RouterInterface, Uses: []string{kind.Router, kind.Subnet}, DeleteAfter: []string{kind.FloatingIP, kind.Router, kind.Server, kind.Port}},
		Fields: []engine.Field[routerInterface]{
			engine.Scalar("routerRef", engine.Replacement, func(i *routerInterface) *engine.Ref { return &i.Router }).
				Unless(func(have, _ *routerInterface) bool { return have.Router.IsZero() }, engine.InPlace),
			engine.Scalar("subnetRef", engine.Replacement, func(i *routerInterface) *engine.Ref { return &i.Subnet }).Covering("type"),
		},
		Desired:  desireRouterInterface,
		Identify: func(i routerInterface) []string { return []string{i.Router.String() + " to " + i.Subnet.String()} },
		List: func(ctx context.Context, q engine.Query) ([]engine.Resource[routerInterface], error) {
			wires, err := interfaces.fetch(ctx, interfaces.inProjects(q))
			var all []engine.Resource[routerInterface]
			for _, w := range wires { // Most ports are plainly none, and not worth a closer look.
				if !w.onServer() && (w.DeviceOwner != "" || strings.Contains(w.Description+strings.Join(w.Tags, ""), kind.RouterInterface)) {
					all = append(all, interfaces.observe(w))
				}
			}
			return slices.DeleteFunc(all, func(i engine.Resource[routerInterface]) bool {
				return i.State.Router.IsZero() && !markedAsInterface(i.Stamp)
			}), err
		},
		Get: interfaces.get, Create: interfaces.create, DeleteImpacts: routerInterfaceDeleteImpacts,
		Update: func(ctx context.Context, e *engine.Edit[routerInterface]) error {
			if err := interfaces.update(ctx, e); err != nil || !e.Changed("routerRef") {
				return err
			}
			return change(ctx, e.Next.Router, "add_router_interface", e.ID)
		},
		Delete: func(ctx context.Context, i engine.Resource[routerInterface]) error {
			if i.State.Router.IsZero() {
				return interfaces.delete(ctx, i)
			}
			return change(ctx, i.State.Router, "remove_router_interface", i.ID)
		},
	}.Driver()
}

func markedAsInterface(stamp engine.Stamp) bool {
	return stamp.Mark != nil && stamp.Mark.Key.Kind == kind.RouterInterface
}

func desireRouterInterface(spec api.RouterInterfaceSpec, r *engine.Resolver) routerInterface {
	i := routerInterface{Router: r.Ref("routerRef", kind.Router, spec.RouterRef), Subnet: r.Ref("subnetRef", kind.Subnet, spec.SubnetRef)}
	if parent, known := engine.StateOf[*subnet](r, i.Subnet); known {
		i.parent = *parent
	}
	i.common = common{Name: r.Name("")}
	if owner, known := engine.StateOf[*router](r, i.Router); known {
		i.Project = owner.Project
		r.Within(i.Project)
	}
	return i
}

func routerInterfaces(s *client.Session) collection[portWire, routerInterface, portBody] {
	return collection[portWire, routerInterface, portBody]{
		session: s, path: "ports", key: "port",
		common:  func(i *routerInterface) *common { return &i.common },
		observe: func(w portWire) engine.Resource[routerInterface] { return observeRouterInterface(s, w) },
		body: func(i routerInterface, w request) portBody {
			body := portBody{commonBody: w.commonBody}
			if w.creating() {
				body.NetworkID, body.Groups = &i.parent.Network.ID, &[]string{}
				body.Addresses = &[]fixedIP{{i.Subnet.ID, i.parent.gatewayIP()}}
				// Only a router's port may choose its address on a subnet that configures hosts by itself.
				body.DeviceOwner = interfaceOwners[0]
			}
			return body
		},
	}
}

func observeRouterInterface(s *client.Session, w portWire) engine.Resource[routerInterface] {
	o, c := w.observe(s)
	i := routerInterface{common: c}
	if slices.Contains(interfaceOwners, w.DeviceOwner) && w.DeviceID != "" {
		i.Router = engine.RefTo(kind.Router, w.DeviceID)
		o.Uses = append(o.Uses, i.Router)
	}
	// Neutron puts all of a network's IPv6 subnets on one port when it adds them itself.
	for _, address := range slices.Backward(kind.Sorted(w.Addresses, fixedIP.String)) {
		i.Subnet, o.Detail = engine.RefTo(kind.Subnet, address.SubnetID), address.IP
		o.Uses = append(o.Uses, i.Subnet)
	}
	return engine.Resource[routerInterface]{Observed: o, State: i}
}
