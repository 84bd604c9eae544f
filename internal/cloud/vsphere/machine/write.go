package machine

import (
	"cmp"
	"context"
	"slices"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	api "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

type edit = engine.Edit[machine]

func (ms *machines) object(m *machine) *object.VirtualMachine {
	return object.NewVirtualMachine(ms.Vim, m.vm.Self)
}

// update starts the first task that the edit needs. What the VM can run without comes after its power-on, so that a
// failure there does not keep it down.
func (ms *machines) update(ctx context.Context, e *edit) error {
	ms.tasks.forget(e.ID)
	switch {
	case e.State.vm == nil:
		return nil // A clone that failed has left nothing to release.
	case e.State.readErr != nil:
		return e.State.readErr
	case e.After.Mark == nil:
		return ms.release(ctx, e.Resource)
	}
	have := &e.State
	r, to, err := ms.prepareEdit(ctx, e)
	if err != nil {
		return err
	}
	_, reconfigures := r.spec(have)
	moves := e.Changed("folder") || e.Changed("resourcePool") || e.Changed("datastore")
	switch {
	case e.Disruptive:
		return ms.stopForChange(ctx, e)
	case e.Changed("hardwareVersion") && e.Stamp.Mark != nil:
		// The other changes may need the newer hardware.
		return ms.track(e.ID, "upgrading its hardware")(ms.object(have).UpgradeVM(ctx, e.Next.Version))
	case reconfigures:
		return ms.reconfigure(ctx, e.Resource, "reconfiguring it", r)
	case e.Changed("hostAffinity") && !moves:
		return ms.reconcileVMGroup(ctx, e)
	case e.Changed("antiAffinityGroup"):
		return ms.reconcileRules(ctx, e.Resource)
	case e.Changed("power"):
		return ms.start(ctx, e.Resource)
	case moves:
		return ms.track(e.ID, "moving it")(ms.object(have).Relocate(ctx, to, types.VirtualMachineMovePriorityDefaultPriority))
	case e.Changed("tagIDs"):
		return ms.changeTags(ctx, e)
	default:
		return nil
	}
}

// prepareEdit looks up all that an edit names, so that no part of it is written if another would be refused.
func (ms *machines) prepareEdit(ctx context.Context, e *edit) (r *request, to types.VirtualMachineRelocateSpec, err error) {
	inv, err := ms.Inventory(ctx)
	if err != nil {
		return nil, to, err
	}
	p := &finder{ms.Session, inv, inv.DatacenterOf(e.State.vm.Self)}
	if r, err = p.reconfiguration(ctx, e); err != nil {
		return nil, to, err
	}
	if r.refused != nil {
		return nil, to, r.refused
	}
	if to, err = p.relocation(ctx, e); err != nil {
		return nil, to, err
	}
	if e.Changed("hostAffinity") {
		pool := cmp.Or(orNone(to.Pool), orNone(e.State.vm.ResourcePool))
		if err := p.checkHostAffinity(ctx, computeOf(inv, pool), &e.Declared); err != nil {
			return nil, to, err
		}
	}
	var added []string
	for _, tag := range engine.Added[string](e, "tagIDs") {
		added = append(added, tag.Item)
	}
	// An outage of the tag service is no reason to keep a VM down.
	if err := ms.checkTags(ctx, added); engine.ClassOf(err) == engine.Refused {
		return nil, to, err
	}
	return r, to, nil
}

func (ms *machines) reconfigure(ctx context.Context, seen engine.Resource[machine], doing string, r *request) error {
	spec, _ := r.spec(&seen.State)
	return ms.track(seen.ID, doing)(ms.object(&seen.State).Reconfigure(ctx, spec))
}

func (p *finder) relocation(ctx context.Context, e *edit) (to types.VirtualMachineRelocateSpec, err error) {
	if e.Changed("folder") {
		to.Folder = new(ref)
		if *to.Folder, err = p.findFolder(e.Next.Folder); err != nil {
			return to, err
		}
	}
	if e.Changed("resourcePool") {
		to.Pool = new(ref)
		if *to.Pool, err = p.findPool(&e.Declared); err != nil {
			return to, err
		}
	}
	if !e.Changed("datastore") {
		return to, nil
	}
	policies, err := p.findPolicies(ctx, &e.Next)
	if err != nil {
		return to, err
	}
	// Disks that others attached stay where they expect to find them.
	for _, d := range e.State.foreignDisks() {
		if at := fileOf(d).Datastore; at != nil {
			to.Disk = append(to.Disk, types.VirtualMachineRelocateSpecDiskLocator{DiskId: d.Key, Datastore: *at})
		}
	}
	to.Datastore = new(ref)
	*to.Datastore, err = p.findDatastore(ctx, e.Next.Datastore, ref{}, policies.disks)
	return to, err
}

// release leaves only the record of which disks are whose, and that only if the next adoption could not tell.
func (ms *machines) release(ctx context.Context, seen engine.Resource[machine]) error {
	if leaving, err := ms.leaveGroup(ctx, seen); leaving {
		return err
	}
	r := &request{notes: seen.State.notes.erasure()}
	if slices.ContainsFunc(seen.State.own, func(o ownDisk) bool { return o.Name != "" }) {
		delete(r.notes, instanceNote)
		delete(r.notes, disksNote)
	}
	return ms.reconfigure(ctx, seen, "removing its mark", r)
}

// delete takes one step: it stops the VM, detaches the disks of others, leaves its group, and at last destroys it.
func (ms *machines) delete(ctx context.Context, seen engine.Resource[machine]) error {
	ms.tasks.forget(seen.ID)
	m := &seen.State
	if m.vm == nil {
		ms.tags.forget(seen.ID)
		return nil // The clone failed, and vCenter has cleared up after it.
	}
	if err := ms.checkSnapshots(ctx, m); err != nil {
		return err
	}
	if seen.Phase != engine.Failed && !m.isOff() {
		return cmp.Or(ms.powerOff(ctx, seen, m.Stop.or(api.PowerOffHard)), engine.ErrPartDeleted)
	}
	// A destroy cannot be guarded by a version, and a disk may have been attached since the VM was read.
	inv, err := ms.Inventory(ctx)
	if err != nil {
		return err
	}
	if now := inv.VMs[m.vm.Self]; now == nil || now.Config == nil || now.Config.ChangeVersion != m.vm.Config.ChangeVersion {
		return &engine.Error{Class: engine.Stale, Message: "the VM has changed since it was read"}
	}
	if foreign := m.foreignDisks(); len(foreign) > 0 {
		r := newRequest()
		for _, d := range foreign {
			r.change(types.VirtualDeviceConfigSpecOperationRemove, d)
		}
		return cmp.Or(ms.reconfigure(ctx, seen, "detaching the disks that others attached", r), engine.ErrPartDeleted)
	}
	if leaving, err := ms.leaveGroup(ctx, seen); leaving {
		return cmp.Or(err, engine.ErrPartDeleted)
	}
	ms.tags.forget(seen.ID)
	ms.refs.Delete(seen.ID)
	return ms.track(seen.ID, "deleting it")(ms.object(m).Destroy(ctx))
}
