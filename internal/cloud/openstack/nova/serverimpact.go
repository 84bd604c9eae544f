package nova

import (
	"fmt"
	"slices"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// deleteImpacts lists what is deleted with a server. Its volumes and ports do not, because delete protects them first.
func (s servers) deleteImpacts(observed engine.Resource[server], cloud engine.Inventory) []engine.Impact {
	var impacts []engine.Impact
	have, name := observed.State, "server "+observed.Label()
	if !observed.NeverHeldData {
		impacts = localDiskImpacts(have, name)
	}
	if len(have.portsAtRisk) > 0 {
		impacts = append(impacts, engine.Impact{
			Type: engine.Destroys, Part: "soft delete", Description: "skips soft delete in order to keep its ports, so it cannot be restored",
		})
	}
	for _, ref := range observed.Attached {
		impact := engine.Impact{Type: engine.Detaches, Resource: ref, Description: "detaches " + cloud.Describe(ref) + ", from " + name, Inherent: cloud.Owns(ref)}
		if slices.Contains(have.volumesAtRisk, ref) && !s.canClearDeleteOnTermination() {
			impact.Type, impact.Description = engine.Destroys, "deletes "+cloud.Describe(ref)
			impact.Inherent = false
			impact.Remedy = "it has delete_on_termination, which this cloud's Nova is too old to clear; detach it or copy it first"
		}
		impacts = append(impacts, impact)
	}
	return impacts
}

func localDiskImpacts(have server, name string) []engine.Impact {
	root := engine.Impact{Type: engine.Destroys, Part: "root disk", Description: "deletes the root disk of " + name, NeedsApproval: true}
	switch size := have.Flavor.size.Disk; {
	case have.Image.IsZero():
		root = engine.Impact{Type: engine.Interrupts, Description: "shuts down " + name, NeedsApproval: true}
	case size > 0:
		root.Description += fmt.Sprintf(", %d GiB", size)
	}
	impacts := []engine.Impact{root}
	if size := have.Flavor.size.Ephemeral; size > 0 {
		impacts = append(impacts, engine.Impact{
			Type: engine.Destroys, Part: "ephemeral disk", NeedsApproval: true,
			Description: fmt.Sprintf("deletes the ephemeral disk of %s, %d GiB", name, size),
		})
	}
	return impacts
}

// detachImpacts is for a port or a volume that is taken off a server. Nova deletes a port that it created
// when that is detached, and nothing can prevent it.
func detachImpacts(observed engine.Resource[server], ref engine.Ref, _ *engine.Ref, cloud engine.Inventory) []engine.Impact {
	impact := engine.Impact{Type: engine.Detaches, Resource: ref, Description: "detaches " + cloud.Describe(ref), NeedsApproval: true}
	if slices.Contains(observed.State.portsAtRisk, ref) {
		impact.Type, impact.Description = engine.Destroys, "deletes "+cloud.Describe(ref)
		impact.Remedy = "Nova deletes the ports that it created when they are detached, and Plumb cannot rule out that it created this one; " +
			"keep it on the server, have it deleted too, or detach it with `openstack server remove port`"
	}
	return []engine.Impact{impact}
}

func serverAttachments(s server) map[string][]engine.Ref {
	return map[string][]engine.Ref{"ports": s.Ports, "volumes": s.Volumes, "bootVolume": {s.BootVolume}}
}

func serverGroupDeleteImpacts(group engine.Resource[serverGroup], cloud engine.Inventory) []engine.Impact {
	members := cloud.Referrers(kind.Server, engine.RefTo(kind.ServerGroup, group.ID))
	return kind.Map(members, func(member *engine.Observed) engine.Impact {
		return engine.Impact{
			Type: engine.Detaches, Resource: engine.RefTo(kind.Server, member.ID),
			Description: "takes server " + member.Label() + " out of the group's " + group.State.Policy + " policy",
		}
	})
}
