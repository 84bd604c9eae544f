package machine

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/google/uuid"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	api "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/cloud/vsphere/guestinfo"
	"plumb.dev/plumb/internal/engine"
)

// clone is a request for a machine, with all that its spec names looked up.
type clone struct {
	source *mo.VirtualMachine
	folder ref
	spec   types.VirtualMachineCloneSpec
	config *request
	// doing says which sort of clone it is.
	doing string
}

func (ms *machines) checkCreate(ctx context.Context, want machine) error {
	_, err := ms.prepare(ctx, &want)
	return err
}

func (ms *machines) preflight(ctx context.Context, want machine, e *edit) error {
	if e == nil {
		return ms.checkCreate(ctx, want)
	}
	_, _, err := ms.prepareEdit(ctx, e)
	return err
}

// create starts a clone that stays off. Its metadata needs the MAC addresses, so that is left to the first update,
// with all else that an update can do.
func (ms *machines) create(ctx context.Context, want machine, stamp engine.Stamp) (engine.Resource[machine], error) {
	c, err := ms.prepare(ctx, &want)
	if err != nil {
		return engine.Resource[machine]{}, err
	}
	// Choosing the BIOS UUID gives the machine its id from the start.
	id, instance := uuid.NewString(), uuid.NewString()
	c.config.Uuid, c.config.InstanceUuid, c.config.notes[instanceNote] = id, instance, instance
	c.config.notes.setStamp(stamp)
	// A request always states its values, since a snapshot's may differ from the template's.
	inherited := client.ExtraConfig(c.source.Config)
	maps.DeleteFunc(inherited, func(key, _ string) bool { return c.config.notes[key] != "" })
	c.config.ExtraConfig = c.config.notes.diffFrom(inherited)
	c.spec.Config = &c.config.VirtualMachineConfigSpec

	task, err := object.NewVirtualMachine(ms.Vim, c.source.Self).Clone(ctx, object.NewFolder(ms.Vim, c.folder), want.Name, c.spec)
	if err = failedTo(c.doing, err); err != nil {
		if engine.ClassOf(err) == engine.Unclear {
			ms.tasks.recordUnclearClone()
		}
		return engine.Resource[machine]{}, err
	}
	s := started{task: task.Reference(), doing: c.doing, clone: &pendingClone{want.Name, instance, stamp}}
	ms.tags.set(id, nil)
	ms.tasks.set(id, s)
	return s.observeClone(id), nil
}

func (ms *machines) prepare(ctx context.Context, want *machine) (*clone, error) {
	inv, err := ms.Inventory(ctx)
	if err != nil {
		return nil, err
	}
	p, c := &finder{Session: ms.Session, inv: inv}, &clone{config: newRequest()}
	if err := p.findDatacenter(want.Datacenter); err != nil {
		return nil, err
	}
	if c.source, err = p.findTemplate(want.template); err != nil {
		return nil, err
	}
	devices, err := c.chooseOrigin(ctx, p, want)
	if err != nil {
		return nil, err
	}
	if err := c.locate(ctx, p, want, disksOf(devices)); err != nil {
		return nil, err
	}
	if err := p.changeNICs(ctx, c.config, cardsOf(devices), nil, want.NICs, false); err != nil {
		return nil, err
	}
	if want.CryptoKey != "" {
		key, err := p.findKey(ctx, want.CryptoKey)
		if err != nil {
			return nil, err
		}
		c.config.encrypt(key, c.source.Config.KeyId != nil)
	}
	if err := p.checkName(want, c.folder); err != nil {
		return nil, err
	}
	if err := ms.checkTags(ctx, want.Tags); err != nil {
		return nil, err
	}
	c.configure(want, disksOf(devices))
	c.config.notes[templatePathNote] = inv.Path(c.source.Self)
	return c, nil
}

// checkName refuses a name that is taken in the folder. One of the owner's VMs may be about to be deleted.
func (p *finder) checkName(want *machine, folder ref) error {
	for r, vm := range p.inv.VMs {
		if vm.Name != want.Name || orNone(vm.Parent) != folder || vm.Config == nil || r == want.predecessor {
			continue
		}
		switch mark := notesOf(vm.Config).stamp().Mark; {
		case mark == nil:
			return refusal("the VM %s exists, and a folder holds only one of a name; choose another name or folder", p.inv.Path(r))
		case mark.Owner != want.owner:
			return refusal("the VM %s belongs to the owner %q, and a folder holds only one of a name; choose another name or folder", p.inv.Path(r), mark.Owner)
		default:
			return &engine.Error{Class: engine.Conflict, Message: fmt.Sprintf("the VM %s is that of %s, and a folder holds only one of a name", p.inv.Path(r), mark.Key)}
		}
	}
	return nil
}

// findTemplate prefers what is in the machine's own datacenter.
func (p *finder) findTemplate(given string) (*mo.VirtualMachine, error) {
	var templates, named, near []ref
	for r, vm := range p.inv.VMs {
		switch {
		case vm.Config == nil:
		case strings.EqualFold(vm.Config.InstanceUuid, given):
			return vm, nil
		case client.Names(given, p.inv.Path(r)):
			named = append(named, r)
			if p.inv.DatacenterOf(r) == p.datacenter {
				near = append(near, r)
			}
		case vm.Config.Template:
			templates = append(templates, r)
		}
	}
	for _, better := range [][]ref{named, near} {
		if len(better) > 0 {
			templates = better
		}
	}
	found, err := p.find("template", "template", given, templates)
	return p.inv.VMs[found], err
}

// chooseOrigin settles whether the clone is full or linked, and returns the devices that it starts with.
func (c *clone) chooseOrigin(ctx context.Context, p *finder, want *machine) (object.VirtualDeviceList, error) {
	source, devices := c.source, c.source.Config.Hardware.Device
	if want.Version != "" && downgrades(&machine{Version: source.Config.Version}, want) {
		return nil, refusal("hardwareVersion: the template has %s, and that can only go up; remove the field, or use an older template", source.Config.Version)
	}
	snapshot, err := findSnapshot(source, want)
	if err != nil {
		return nil, err
	}
	if snapshot != nil {
		var then mo.VirtualMachineSnapshot
		if err := property.DefaultCollector(p.Vim).RetrieveOne(ctx, *snapshot, []string{"config.hardware.device"}, &then); err != nil {
			return nil, failedTo("reading the template's snapshot", err)
		}
		grown, err := growth(want, disksOf(then.Config.Hardware.Device))
		switch insists := want.cloneMode == api.LinkedClone || want.snapshot != ""; {
		case insists && err != nil:
			return nil, err
		case insists && grown != "":
			return nil, refusal("%s: the disks of a linked clone cannot grow; remove the field, or set cloneMode to fullClone", grown)
		case err == nil && grown == "":
			c.spec.Snapshot, c.doing = snapshot, "making a linked clone of "+source.Name
			c.spec.Location.DiskMoveType = string(types.VirtualMachineRelocateDiskMoveOptionsCreateNewChildDiskBacking)
			return then.Config.Hardware.Device, nil
		}
	}
	c.doing = "making a full clone of " + source.Name
	if snapshot == nil && want.cloneMode == "" {
		c.doing += ", which has no snapshot"
	}
	c.spec.Location.DiskMoveType = string(types.VirtualMachineRelocateDiskMoveOptionsMoveAllDiskBackingsAndDisallowSharing)
	_, err = growth(want, disksOf(devices))
	return devices, err
}

// findSnapshot returns nil for a full clone.
func findSnapshot(source *mo.VirtualMachine, want *machine) (*ref, error) {
	var current *ref
	if source.Snapshot != nil {
		current = source.Snapshot.CurrentSnapshot
	}
	trees := snapshotsOf(source)
	switch {
	case want.cloneMode == api.FullClone:
		return nil, nil
	case want.snapshot == "" && (current != nil || want.cloneMode == ""):
		return current, nil
	case len(trees) == 0 || want.snapshot == "":
		return nil, refusal("snapshot: the template %s has none, and a linked clone needs one; take one, or set cloneMode to fullClone", source.Name)
	}
	var all []string
	var found []*ref
	for _, tree := range trees {
		all = append(all, tree.Name)
		if tree.Name == want.snapshot {
			found = append(found, new(tree.Snapshot))
		}
	}
	if len(found) != 1 {
		return nil, refusal("snapshot: %q names %d of the snapshots of %s, which are %s", want.snapshot, len(found), source.Name, someOf(all))
	}
	return found[0], nil
}

// growth returns a field that asks for more than the template's disk has, if there is one.
func growth(want *machine, disks []*types.VirtualDisk) (grown string, err error) {
	for i, sizeGiB := range append([]int32{want.DiskGiB}, want.MoreDisksGiB...) {
		switch {
		case sizeGiB == 0:
		case i >= len(disks):
			return "", refusal("%s: the template has no such disk; new ones go under dataDisks", sizeField(i))
		case sizeGiB < sizeOf(disks[i]):
			return "", refusal("%s: the template's disk has %d GiB, and cannot shrink", sizeField(i), sizeOf(disks[i]))
		case sizeGiB > sizeOf(disks[i]):
			grown = sizeField(i)
		}
	}
	return grown, nil
}

func (c *clone) locate(ctx context.Context, p *finder, want *machine, disks []*types.VirtualDisk) (err error) {
	if c.folder, err = p.findFolder(want.Folder); err != nil {
		return err
	}
	pool, err := p.findPool(want)
	if err != nil {
		return err
	}
	if want.Group.name != "" && !want.role.ImpliesGroup && computeOf(p.inv, pool).Type != clusterType {
		return refusal("antiAffinityGroup: %s is not in a cluster, so there is no other host; name another resourcePool", p.inv.Path(pool))
	}
	if err := p.checkHostAffinity(ctx, computeOf(p.inv, pool), want); err != nil {
		return err
	}
	policies, err := p.findPolicies(ctx, want)
	if err != nil {
		return err
	}
	datastore, err := p.findDatastore(ctx, want.Datastore, pool, policies.disks)
	if err != nil {
		return err
	}
	to := &c.spec.Location
	to.Folder, to.Pool, to.Datastore, to.Profile = &c.folder, &pool, &datastore, profileOf(policies.home)
	for _, d := range disks {
		to.Disk = append(to.Disk, types.VirtualMachineRelocateSpecDiskLocator{
			DiskId: d.Key, Datastore: datastore, DiskMoveType: to.DiskMoveType, Profile: profileOf(policies.disks),
		})
	}
	return nil
}

func (c *clone) configure(want *machine, disks []*types.VirtualDisk) {
	r, inherited := c.config, notes(client.ExtraConfig(c.source.Config))
	r.NumCPUs, r.MemoryMB = want.CPUs, want.MemoryMiB
	if want.Cores.given() {
		r.NumCoresPerSocket = new(int32(want.Cores.value))
	}
	// cloud-init would prefer vApp settings to guestinfo, and storage drivers find disks by their UUIDs.
	r.VAppConfigRemoved, r.Flags = new(true), &types.VirtualMachineFlagInfo{DiskUuidEnabled: new(true)}

	// If the source is a machine itself, its notes and its secrets are not the clone's.
	r.notes = inherited.erasure()
	for _, key := range []string{guestinfo.MetadataKey, guestinfo.UserDataKey, guestinfo.IgnitionKey} {
		if inherited[instanceNote] != "" {
			r.notes[key], r.notes[key+guestinfo.EncodingSuffix] = "", ""
		}
	}
	own := make([]ownDisk, len(disks))
	for i, d := range disks {
		own[i].Slot = slotOf(d)
	}
	maps.Copy(r.notes, want.userData)
	maps.Copy(r.notes, notes{
		startNote: yes, disksNote: encodeDisks(own), stopNote: want.Stop.note(), groupNote: want.Group.name, vmGroupNote: want.VMGroup.name,
		storagePolicyNote: want.StoragePolicy, cryptoProfileNote: want.CryptoProfile,
		templateNote: want.template, cloneModeNote: string(want.cloneMode),
	})
	if len(want.PCI) > 0 {
		r.notes[pciNote] = yes
	}
}
