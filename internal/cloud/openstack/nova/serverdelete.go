package nova

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/neutron"
	"plumb.dev/plumb/internal/engine"
)

// canClearDeleteOnTermination is only meaningful after a call to Nova, which settles the API version.
func (s servers) canClearDeleteOnTermination() bool { return s.Compute.Offers(2, 85) }

// delete deletes a server and nothing else: it first keeps Nova from deleting any volume or port along with it.
// The server is read again for that, because there is no revision with which to guard the delete.
func (s servers) delete(ctx context.Context, planned engine.Resource[server]) error {
	now, err := s.get(ctx, planned.ID)
	if err != nil {
		return err
	}
	if now.Phase == engine.Deleting {
		return nil
	}
	if now.Protection != "" || !subset(now.Attached, planned.Attached) {
		return &engine.Error{Class: engine.Stale, Message: "the server has changed since it was read"}
	}
	if s.canClearDeleteOnTermination() {
		if err := s.keepVolumes(ctx, now); err != nil {
			return err
		}
	} else if !subset(now.State.volumesAtRisk, planned.State.volumesAtRisk) {
		return &engine.Error{Class: engine.Stale, Message: "the server's volumes have changed since it was read"}
	}
	if len(now.State.portsAtRisk) > 0 {
		return s.deleteKeepingPorts(ctx, now)
	}
	// A group's next server needs the port and the volumes. Forcing the delete afterwards would be too late:
	// Nova ignores that while it is soft-deleting, and no longer lists the server once it has finished.
	if mark := now.Stamp.Mark; mark != nil && mark.Root.Kind == "InstanceGroup" {
		return s.forceDelete(ctx, now.ID)
	}
	return s.Compute.Delete(ctx, client.Path("servers", now.ID))
}

// IsSoftDeleted reports whether a server is known to be deleted, but kept with its ports and volumes so that it can be restored.
func IsSoftDeleted(ctx context.Context, s *client.Session, id string) bool {
	wire, err := client.Get[serverWire](ctx, s.Compute, client.Path("servers", id), "server")
	return err == nil && wire.Status == "SOFT_DELETED"
}

func subset(some, all []engine.Ref) bool {
	return !slices.ContainsFunc(some, func(ref engine.Ref) bool { return !slices.Contains(all, ref) })
}

func (s servers) keepVolumes(ctx context.Context, observed engine.Resource[server]) error {
	type attachment struct {
		VolumeID            string `json:"volumeId"`
		DeleteOnTermination bool   `json:"delete_on_termination"`
	}
	for _, volume := range observed.State.volumesAtRisk {
		path := client.Path("servers", observed.ID, "os-volume_attachments", volume.ID)
		if err := client.Put(ctx, s.Compute, path, "volumeAttachment", attachment{VolumeID: volume.ID}); err != nil {
			return notDeleted("clear delete_on_termination of the volume "+volume.ID, err)
		}
	}
	return nil
}

// deleteKeepingPorts relies on Nova looking up the ports to delete by their device id.
func (s servers) deleteKeepingPorts(ctx context.Context, observed engine.Resource[server]) error {
	var unlinked []engine.Ref
	var err error
	for _, port := range observed.State.portsAtRisk {
		unlinked = append(unlinked, port)
		if err = kind.IgnoreNotFound(neutron.SetDevice(ctx, s.Session, port.ID, "")); err != nil {
			err = notDeleted("protect the port "+port.ID, err)
			break
		}
	}
	if err == nil {
		err = s.forceDelete(ctx, observed.ID)
		if class := engine.ClassOf(err); err == nil || class == engine.Unclear || class == engine.NotFound {
			return err
		}
	}
	// The server stays, so its ports have to name it again.
	for _, port := range unlinked {
		err = errors.Join(err, kind.IgnoreNotFound(neutron.SetDevice(ctx, s.Session, port.ID, observed.ID)))
	}
	return err
}

// forceDelete skips the cloud's soft delete, at whose end Nova would unbind the ports from whichever server has them by then.
func (s servers) forceDelete(ctx context.Context, id string) error {
	path := client.Path("servers", id)
	err := client.Post(ctx, s.Compute, path+"/action", "forceDelete", (*struct{})(nil))
	if engine.ClassOf(err) == engine.Refused {
		return s.Compute.Delete(ctx, path)
	}
	return err
}

// notDeleted keeps the failure of a preparatory write from being taken for the server's own absence or deletion.
func notDeleted(task string, err error) error {
	class := engine.ClassOf(err)
	if class == engine.NotFound || class == engine.Unclear {
		class = engine.Stale
	}
	return &engine.Error{Class: class, Message: fmt.Sprintf("the server is kept, because Plumb could not %s: %v", task, err)}
}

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
