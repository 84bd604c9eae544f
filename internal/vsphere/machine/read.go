package machine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/vsphere/client"
)

// byID is every machine of the vCenter, whoever's it is.
type byID = map[string]engine.Seen[machine]

func (ms *machines) list(ctx context.Context, _ engine.Query) ([]engine.Seen[machine], error) {
	all, err := ms.read(ctx)
	return slices.Collect(maps.Values(all)), err
}

func (ms *machines) get(ctx context.Context, id string) (engine.Seen[machine], error) {
	all, err := ms.read(ctx)
	seen, found := all[id]
	if err == nil && !found {
		err = &engine.Error{Class: engine.NotFound, Message: "vCenter has no VM with the BIOS UUID " + id}
	}
	return seen, err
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
			if mark := seen.Stamp.Mark; mark != nil && mark.Owner == engine.RoundOf(ctx).Owner {
				owned = append(owned, id)
			}
		}
		if err := ms.addTags(ctx, all, owned); err != nil {
			return nil, err
		}
		if err := ms.addRules(ctx, inv, all, owned); err != nil {
			return nil, err
		}
		ms.addOwnTasks(all, open)
		for _, seen := range ms.strangeClones(ctx, inv) {
			all[seen.ID] = seen
		}
		return all, nil
	})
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
			all[self.Value] = veil(self, vm.Name, phase, reason)
		case !vm.Config.Template:
			seen := observe(inv, vm)
			if info, busy := running[self]; busy {
				seen.Phase, seen.Reason = engine.Busy, "running "+info.DescriptionId
				if strings.HasSuffix(info.DescriptionId, ".destroy") {
					seen.Phase = engine.Leaving
				}
			}
			addDistinct(all, seen)
		}
	}
	return all
}

// addDistinct allows for copies that have kept a VM's BIOS UUID, as replicas do. It stays the marked VM's id.
func addDistinct(all byID, seen engine.Seen[machine]) {
	if rival, taken := all[seen.ID]; taken {
		if cmp.Or(cmp.Compare(seen.State.notes[markNote], rival.State.notes[markNote]), cmp.Compare(rival.State.vm.Self.Value, seen.State.vm.Self.Value)) > 0 {
			all[seen.ID], seen = seen, rival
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
		case s.fault != nil:
			seen.Fault = s.fault
		case seen.Phase != engine.Leaving:
			seen.Phase, seen.Reason = engine.Busy, s.doing
		}
		all[id] = seen
	}
}
