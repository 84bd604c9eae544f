package enginetest

import (
	"context"
	"slices"

	"plumb.dev/plumb/internal/engine"
)

// The kinds.
const (
	// Project can only be imported. It is the scope of the resources that name it.
	Project = "Project"
	Network = "Network"
	Subnet  = "Subnet"
	// Router has routes, which are removed before it is deleted.
	Router = "Router"
	// Group has rules, which may name other groups. The cloud deletes a rule with the group that it names.
	Group = "Group"
	// Port comes after the subnets, and can be created in bulk.
	Port = "Port"
	// Address points at a port. A port can have only one.
	Address = "Address"
	Volume  = "Volume"
	// Key has a unique name and a mark that cannot change.
	Key = "Key"
	// Server attaches ports and volumes, and takes time to build, resize and delete. It fails to build in the zone "broken".
	Server = "Server"
)

type kind = engine.Kind[Spec, Spec, State]

// Drivers returns a driver for each kind.
func (c *Cloud) Drivers() []*engine.Driver {
	project := kind{Traits: engine.Traits{Name: Project}, Match: match, List: c.list(Project), Get: c.get(Project)}
	network := c.kind(engine.Traits{Name: Network}, "name", "project", "size", "zone", "tags")
	subnet := c.kind(engine.Traits{Name: Subnet, Uses: []string{Network}, DeleteAfter: []string{Router}}, "name", "network", "servers")
	router := c.kind(engine.Traits{Name: Router, Uses: []string{Network}}, "name", "network", "routes")
	key := c.kind(engine.Traits{Name: Key, ImmutableMark: true, UniqueNames: true}, "name", "zone")

	group := c.kind(engine.Traits{Name: Group}, "name", "zone", "rules")
	group.DeleteImpacts = groupDeleteImpacts

	port := c.kind(engine.Traits{Name: Port, Uses: []string{Network, Group}, DeleteAfter: []string{Address}}, "name", "network", "size", "zone", "groups", "tags")
	port.Resembles = func(want, have State) bool { return want.Network == have.Network }
	port.Batch = engine.Batch[State]{Accepts: func(State) bool { return true }, Create: c.createAll(Port)}
	port.DeleteImpacts = portDeleteImpacts

	address := c.kind(engine.Traits{Name: Address}, "name", "port")
	address.Preflight.Plan = addressObstacle

	volume := c.kind(engine.Traits{Name: Volume, HoldsData: true}, "name", "size", "zone")
	volume.DeleteImpacts = losesData
	volume.Resembles = func(want, have State) bool { return want.Size == have.Size }

	server := c.kind(engine.Traits{Name: Server, Uses: []string{Key, Volume}, HoldsData: true, RunsWorkload: true, SlowDelete: true, DeleteWhileBusy: true},
		"name", "flavor", "resizing", "zone", "secret", "key", "ports", "volumes")
	server.DeleteImpacts = losesData
	server.Attachments = func(s State) map[string][]engine.Ref {
		return map[string][]engine.Ref{"ports": s.Ports, "volumes": s.Volumes}
	}
	server.Elsewhere = func(want, have State) bool { return have.Zone == "elsewhere" && want.Zone != have.Zone }
	server.Preflight.Replace = func(_ context.Context, want State) error { return refuseZone(want, "closed") }
	server.Preflight.Preview = func(_ context.Context, want State, _ *engine.Edit[State]) error { return refuseZone(want, "unknown") }

	var drivers []*engine.Driver
	for _, k := range []kind{project, network, subnet, router, key, group, port, address, volume, server} {
		drivers = append(drivers, k.Driver())
	}
	return drivers
}

func (c *Cloud) kind(traits engine.Traits, fieldNames ...string) kind {
	k := kind{
		Traits:   traits,
		Desired:  func(spec Spec, r *engine.Resolver) State { return desired(traits.Name, spec, r) },
		Identify: func(s State) []string { return []string{s.Name} },
		Match:    match, List: c.list(traits.Name), Get: c.get(traits.Name), Delete: c.delete(traits.Name),
		Create: func(ctx context.Context, s State, stamp engine.Stamp) (engine.Resource[State], error) {
			created, err := c.createAll(traits.Name)(ctx, []State{s}, []engine.Stamp{stamp})
			if len(created) == 0 {
				return engine.Resource[State]{}, err
			}
			return created[0], err
		},
	}
	all, names := fields(), []string{}
	for _, name := range fieldNames {
		k.Fields, names = append(k.Fields, all[name]), append(names, all[name].Name)
	}
	k.Update = c.update(traits.Name, names)
	return k
}

func fields() map[string]engine.Field[State] {
	attachments := func(name string, at func(*State) *[]engine.Ref) engine.Field[State] {
		return engine.WithEntryImpacts(engine.Shared(name, name, engine.Keep, at, engine.RefEntry).Of(engine.Attachments), detaches)
	}
	return map[string]engine.Field[State]{
		"name":     engine.Scalar("name", engine.InPlace, func(s *State) *string { return &s.Name }),
		"size":     engine.Scalar("size", engine.InPlace, func(s *State) *string { return &s.Size }).Computed(),
		"flavor":   engine.Scalar("size", engine.Disruptive, func(s *State) *string { return &s.Size }).WithNote("the server restarts"),
		"resizing": engine.Scalar("resizing", engine.InPlace, func(s *State) *bool { return &s.Resizing }).FollowUp(),
		"zone":     engine.Scalar("zone", engine.Replacement, func(s *State) *string { return &s.Zone }),
		"secret":   engine.WriteOnly("secret", func(s *State) string { return s.Secret }),
		"project":  engine.Scalar("project", engine.Replacement, func(s *State) *engine.Ref { return &s.Project }),
		"network":  engine.Scalar("network", engine.Replacement, func(s *State) *engine.Ref { return &s.Network }),
		"key":      engine.Scalar("key", engine.Replacement, func(s *State) *engine.Ref { return &s.Key }),
		"port":     engine.Scalar("port", engine.InPlace, func(s *State) *engine.Ref { return &s.Port }).WithImpacts(movesAddress),
		"servers":  engine.Set("servers", engine.InPlace, func(s *State) *[]string { return &s.Servers }),
		"tags":     engine.Shared("tags", "tags", engine.Keep, func(s *State) *[]string { return &s.Tags }, engine.TextEntry),
		"routes":   engine.Shared("routes", "routes", engine.Keep, func(s *State) *[]string { return &s.Routes }, engine.TextEntry).Of(engine.Links),
		"groups":   engine.Shared("groups", "groups", engine.Remove, func(s *State) *[]engine.Ref { return &s.Groups }, engine.RefEntry),
		"rules": engine.Shared("rules", "rules", engine.Remove, func(s *State) *[]Rule { return &s.Rules }, Rule.entry).
			SelfMarked().Of(engine.Children).WithNote("the rule is absent for a moment"),
		"ports":   attachments("ports", func(s *State) *[]engine.Ref { return &s.Ports }),
		"volumes": attachments("volumes", func(s *State) *[]engine.Ref { return &s.Volumes }),
	}
}

// desired refuses the size "invalid", and panics at the size "panic".
func desired(kind string, spec Spec, r *engine.Resolver) State {
	var s State
	s.set(spec, func(field, kind, name string) engine.Ref {
		switch field {
		case "rules":
			return r.Deferred().Ref(field, kind, name)
		case "project":
			return r.Scope(field, kind, name)
		default:
			return r.Ref(field, kind, name)
		}
	})
	s.Name = r.Name(s.Name)
	switch kind {
	case Port:
		r.After(Subnet)
	case Router:
		r.Deferred().After(Subnet)
	case Address:
		engine.PlannedStateOf[*State](r, s.Port, "size")
	}
	switch s.Size {
	case "invalid":
		r.Refuse("size", "the size is invalid")
	case "panic":
		panic("the size is panic")
	}
	return s
}

func match(filter Spec, r *engine.Resolver) func(engine.Resource[State]) bool {
	network := r.Ref("network", Network, filter["network"])
	return func(have engine.Resource[State]) bool {
		return have.Name == filter["name"] && (network.IsZero() || have.State.Network == network)
	}
}

func refuseZone(want State, zone string) error {
	if want.Zone == zone {
		return &engine.Error{Class: engine.Refused, Message: "zone: it is " + zone}
	}
	return nil
}

func losesData(have engine.Resource[State], _ engine.Inventory) []engine.Impact {
	if have.NeverHeldData {
		return nil
	}
	return []engine.Impact{{Type: engine.Destroys, Description: "deletes the data of " + have.Label(), NeedsApproval: true}}
}

func detaches(_ engine.Resource[State], ref engine.Ref, _ *engine.Ref, cloud engine.Inventory) []engine.Impact {
	return []engine.Impact{{Type: engine.Detaches, Resource: ref, Description: "detaches " + cloud.Describe(ref), NeedsApproval: true}}
}

func movesAddress(have engine.Resource[State], _ State, cloud engine.Inventory) []engine.Impact {
	port, exists := engine.Find[State](cloud, have.State.Port)
	if !exists {
		return nil
	}
	return []engine.Impact{{Type: engine.Interrupts, Description: "takes the address from " + port.Label(), NeedsApproval: true}}
}

func portDeleteImpacts(have engine.Resource[State], cloud engine.Inventory) (impacts []engine.Impact) {
	port := engine.RefTo(Port, have.ID)
	for _, address := range cloud.Referrers(Address, port) {
		ref := engine.RefTo(Address, address.ID)
		impacts = append(impacts, engine.Impact{
			Type: engine.Detaches, Resource: ref, Description: "disassociates " + cloud.Describe(ref), NeedsApproval: !cloud.LetsGo(ref, port),
		})
	}
	return impacts
}

func groupDeleteImpacts(have engine.Resource[State], cloud engine.Inventory) (impacts []engine.Impact) {
	group := engine.RefTo(Group, have.ID)
	for _, referrer := range cloud.Referrers(Group, group) {
		ref := engine.RefTo(Group, referrer.ID)
		other, _ := engine.Find[State](cloud, ref)
		for _, rule := range other.State.Rules {
			if rule.Remote == group && ref != group {
				impacts = append(impacts, engine.Impact{
					Type: engine.Destroys, Resource: ref, Part: rule.entry().Identity(), NeedsApproval: !cloud.Owns(ref),
					Description: "deletes the rule " + rule.Name + " of " + cloud.Name(ref), Remedy: "remove that rule first",
				})
			}
		}
	}
	return impacts
}

func addressObstacle(want State, id string, cloud engine.Inventory) string {
	taken := slices.ContainsFunc(cloud.Referrers(Address, want.Port), func(other *engine.Observed) bool {
		return other.ID != id && !cloud.LetsGo(engine.RefTo(Address, other.ID), want.Port)
	})
	if taken {
		return "the port has another address"
	}
	return ""
}
