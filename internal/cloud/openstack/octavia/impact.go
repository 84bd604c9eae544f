package octavia

import (
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/neutron"
	"plumb.dev/plumb/internal/engine"
)

func deleteImpacts(observed engine.Resource[balancer], cloud engine.Inventory) []engine.Impact {
	b := observed.State
	impacts := []engine.Impact{{
		Type: engine.Interrupts, Description: "stops serving the address " + b.Address, NeedsApproval: true,
	}}
	for _, l := range b.Listeners {
		impacts = append(impacts, listenerLost(l)...)
	}
	impacts = append(impacts, kind.Map(b.pools, poolLost)...)
	// Octavia deletes the port that it created for the address, and leaves one that it was given.
	if neutron.CreatedByOctavia(b.Port, cloud) {
		impacts = append(impacts, engine.Impact{Type: engine.Destroys, Part: b.Address, Description: "releases the address " + b.Address})
		impacts = append(impacts, neutron.FloatingIPImpacts(b.Port, cloud)...)
	}
	return impacts
}

func listenerLost(l listener) []engine.Impact {
	return append([]engine.Impact{{Type: engine.Destroys, Part: l.key(), Description: "deletes listener " + l.key()}}, policiesLost(l)...)
}

func poolLost(p *pool) engine.Impact {
	return engine.Impact{Type: engine.Destroys, Part: p.ID, Description: "deletes pool " + p.Describe(nil) + ", with " + p.summary()}
}

func policiesLost(l listener) []engine.Impact {
	return kind.Map(l.Policies, func(policy link) engine.Impact {
		return engine.Impact{
			Type: engine.Destroys, Part: policy.ID, NeedsApproval: true,
			Description: "deletes the L7 policy " + policy.ID + " of listener " + l.key(),
		}
	})
}

func downImpacts(have engine.Resource[balancer], want balancer, _ engine.Inventory) []engine.Impact {
	if want.Up {
		return nil
	}
	return []engine.Impact{{
		Type: engine.Interrupts, Description: "stops serving the address " + have.State.Address, NeedsApproval: len(have.State.Listeners) > 0,
	}}
}

func listenerImpacts(_ engine.Resource[balancer], have listener, want *listener, _ engine.Inventory) []engine.Impact {
	switch {
	case want == nil && have.pool != nil && !have.pool.shared:
		return append(listenerLost(have), poolLost(have.pool))
	case want == nil:
		return listenerLost(have)
	}
	impacts := append(openedSources(have, *want), removedMembers(have, *want)...)
	if have.Protocol != want.Protocol {
		impacts = append(impacts, policiesLost(have)...)
	}
	return impacts
}

// openedSources needs approval where the manifest does not name the wider access, but only omits the restriction.
func openedSources(have, want listener) []engine.Impact {
	allowed, next := restriction(have.CIDRs), restriction(want.CIDRs)
	added := slices.DeleteFunc(slices.Clone(next), func(cidr string) bool { return slices.Contains(allowed, cidr) })
	impact := engine.Impact{Type: engine.Opens, Part: fmt.Sprint(have.key(), allowed), Description: "opens listener " + have.key() + " to "}
	switch {
	case len(allowed) == 0:
		return nil
	case len(next) == 0:
		impact.Description += "every address, not only " + strings.Join(allowed, ", ")
		impact.NeedsApproval = len(want.CIDRs) == 0
	case len(added) > 0:
		impact.Description += strings.Join(added, ", ")
	default:
		return nil
	}
	return []engine.Impact{impact}
}

func removedMembers(have, want listener) []engine.Impact {
	if have.pool == nil {
		return nil
	}
	removed := have.pool.members.all
	if want.pool != nil {
		removed = kind.Map(compareMembers(have.pool, want.pool.wanted).remove, func(i int) member { return have.pool.members.all[i] })
	}
	return kind.Map(removed, func(m member) engine.Impact {
		return engine.Impact{
			Type: engine.Detaches, Part: have.key() + " " + m.String(), Description: "removes member " + m.String() + " from listener " + have.key(),
		}
	})
}
