package machine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
)

// byID is every machine of the vCenter, whoever's it is.
type byID = map[string]engine.Resource[machine]

func (ms *machines) list(ctx context.Context, _ engine.Query) ([]engine.Resource[machine], error) {
	all, err := ms.read(ctx)
	return slices.Collect(maps.Values(all)), err
}

func (ms *machines) get(ctx context.Context, id string) (engine.Resource[machine], error) {
	all, err := ms.read(ctx)
	seen, found := all[id]
	if err == nil && !found {
		err = ms.explainAbsence(ctx, id, all)
	}
	return seen, err
}

// explainAbsence returns NotFound for a VM that was seen before only if vCenter confirms that it is gone.
func (ms *machines) explainAbsence(ctx context.Context, id string, all byID) error {
	if known, ok := ms.refs.Load(id); ok {
		vm := known.(ref)
		if unknown, shown := all[vm.Value]; shown {
			return &engine.Error{Class: engine.Conflict, Message: unknown.Reason}
		}
		const unconfirmed = "the VM has left the inventory, but vCenter does not say that it is gone"
		if gone, err := ms.Gone(ctx, vm); err != nil {
			return failedTo(unconfirmed, err)
		} else if !gone {
			return &engine.Error{Class: engine.Transient, Message: unconfirmed}
		}
		ms.refs.Delete(id)
	}
	return &engine.Error{Class: engine.NotFound, Message: "vCenter has no VM with the BIOS UUID " + id}
}

func (ms *machines) noteRefs(inv *client.Inventory, all byID, owned []string) {
	// A VM that can be read needs no memory, even if it has become a template or got another UUID.
	for id, known := range ms.refs.Range {
		if vm := inv.VMs[known.(ref)]; vm != nil && vm.Config != nil && vm.Config.Uuid != "" {
			ms.refs.Delete(id)
		}
	}
	for _, id := range owned {
		if all[id].Phase != engine.Deleting {
			ms.refs.Store(id, all[id].State.vm.Self)
		}
	}
}

func (ms *machines) read(ctx context.Context) (byID, error) {
	return engine.Once(ctx, Kind, func() (byID, error) {
		inv, open, err := ms.follow(ctx)
		if err != nil {
			return nil, err
		}
		all := observeVMs(inv)
		var owned []string
		for id, seen := range all {
			if mark := seen.Stamp.Mark; mark != nil && mark.Owner == engine.ReadCycleOf(ctx).Owner {
				owned = append(owned, id)
			}
		}
		ms.noteRefs(inv, all, owned)
		ms.noteDefaultDatacenter(inv, all)
		protectSharedDisks(inv, all, owned)
		ms.addTags(ctx, all, owned)
		ms.addRules(ctx, inv, all, owned)
		ms.addOwnTasks(all, open)
		for _, seen := range ms.observeForeignClones(ctx, inv) {
			all[seen.ID] = seen
		}
		return all, nil
	})
}

// periodicRead schedules a read of what the inventory does not show, and that only some machines need.
type periodicRead struct {
	resyncedAt time.Time
	err        error
	failures   int
}

// due is true once per resync, when the caller lacks something, and while a failure may soon pass.
func (r *periodicRead) due(ctx context.Context, lacking bool) bool {
	return !r.resyncedAt.Equal(engine.ReadCycleOf(ctx).ResyncedAt) || !r.persistent() && (lacking || r.err != nil)
}

func (r *periodicRead) persistent() bool {
	const tries = 5
	return r.err != nil && (engine.ClassOf(r.err) == engine.Refused || r.failures >= tries)
}

func (r *periodicRead) done(ctx context.Context, err error) {
	r.resyncedAt, r.err = engine.ReadCycleOf(ctx).ResyncedAt, err
	r.failures++
	if err == nil {
		r.failures = 0
	}
}

// withhold keeps a machine from being compared, changed or deleted for as long as the read fails.
func (r *periodicRead) withhold(seen *engine.Resource[machine]) {
	seen.State.readErr, seen.Partial = r.err, true
	switch {
	case seen.Phase != engine.Ready:
	case r.persistent():
		seen.Phase, seen.Reason = engine.Failed, r.err.Error()
	default:
		seen.Phase, seen.Reason = engine.Busy, r.err.Error()
	}
	if seen.Phase == engine.Failed {
		seen.Protection = r.err.Error()
	}
}

func observeVMs(inv *client.Inventory) byID {
	running := map[ref]types.TaskInfo{}
	for _, info := range inv.Tasks {
		if client.Running(info) && info.Entity != nil {
			running[*info.Entity] = info
		}
	}
	all := make(byID, len(inv.VMs))
	for self, vm := range inv.VMs {
		switch state := vm.Runtime.ConnectionState; {
		case vm.Config == nil || vm.Config.Uuid == "":
			phase, reason := engine.Busy, "waiting for vCenter to finish making a VM of this name"
			if state != "" && state != types.VirtualMachineConnectionStateConnected {
				phase, reason = engine.Failed, "vCenter shows the VM "+inv.Path(self)+" as "+string(state)+", so its mark cannot be read; restore it, or remove it from the inventory"
			}
			all[self.Value] = withUnknownOwner(self, vm.Name, phase, reason)
		case !vm.Config.Template:
			seen := observe(inv, vm)
			if info, busy := running[self]; busy {
				seen.Phase, seen.Reason = engine.Busy, "running "+info.DescriptionId
				if strings.HasSuffix(info.DescriptionId, ".destroy") {
					seen.Phase = engine.Deleting
				}
			}
			addDistinct(all, seen)
		}
	}
	return all
}

// addDistinct allows for copies that have kept a VM's BIOS UUID, as replicas do. It stays the marked VM's id.
func addDistinct(all byID, seen engine.Resource[machine]) {
	if duplicate, taken := all[seen.ID]; taken {
		if cmp.Or(cmp.Compare(seen.State.notes[markNote], duplicate.State.notes[markNote]), cmp.Compare(duplicate.State.vm.Self.Value, seen.State.vm.Self.Value)) > 0 {
			all[seen.ID], seen = seen, duplicate
		}
		seen.ID += "/" + seen.State.vm.Self.Value
	}
	all[seen.ID] = seen
}

func (ms *machines) addOwnTasks(all byID, open map[string]started) {
	instances := map[string]string{}
	for id, seen := range all {
		instances[seen.State.notes[instanceNote]] = id
	}
	for id, s := range open {
		seen, exists := all[id]
		switch {
		case s.clone != nil:
			made, left := instances[s.clone.instance]
			if left && s.fault != nil {
				// The clone failed late enough to leave a VM, which takes its place.
				ms.tasks.forget(id)
				continue
			}
			delete(all, made)
			seen = s.observeClone(id)
		case !exists:
			ms.tasks.end(id, started{task: s.task})
			continue
		case s.fault != nil && seen.State.notes[startNote] != "" && seen.State.isOff():
			seen.WriteError = fmt.Errorf("%w; the VM stays off until this succeeds or the change is undone", s.fault)
		case s.fault != nil:
			seen.WriteError = s.fault
		case seen.Phase != engine.Deleting:
			seen.Phase, seen.Reason = engine.Busy, s.doing
		}
		all[id] = seen
	}
}
