package machine

import (
	"context"
	"path"
	"slices"

	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
)

// diskFile identifies a file. A datastore's name is unique only within its datacenter.
type diskFile struct {
	datacenter ref
	name       string
}

// protectSharedDisks keeps a machine from being deleted while another VM depends on one of its disks: as a disk of its
// own, or as the parent of one, which is how a linked clone works.
func protectSharedDisks(inv *client.Inventory, all byID, owned []string) {
	machineOf := map[diskFile]string{}
	for _, id := range owned {
		m := all[id].State
		for _, own := range m.own {
			if own.device == nil {
				continue
			}
			files := chainOf(own.device)
			for _, file := range files {
				// A parent in another directory is the template's, and is not deleted with the VM.
				if path.Dir(file) == path.Dir(files[0]) {
					machineOf[diskFile{inv.DatacenterOf(m.vm.Self), file}] = id
				}
			}
		}
	}
	users := map[string][]string{}
	for self, vm := range inv.VMs {
		if vm.Config == nil {
			continue
		}
		datacenter := inv.DatacenterOf(self)
		for _, d := range disksOf(vm.Config.Hardware.Device) {
			for _, file := range chainOf(d) {
				if id, isOwned := machineOf[diskFile{datacenter, file}]; isOwned && all[id].State.vm.Self != self {
					users[id] = append(users[id], "VM "+inv.Path(self)+" uses its disk "+file)
				}
			}
		}
	}
	for id, uses := range users {
		seen := all[id]
		seen.Protection = slices.Min(uses) + ", which would be deleted with it; detach the disk there, or delete that VM first"
		all[id] = seen
	}
}

// chainOf returns a disk's file, and then those of its parents.
func chainOf(d *types.VirtualDisk) []string {
	files := []string{fileOf(d).FileName}
	switch backing := d.Backing.(type) {
	case *types.VirtualDiskFlatVer2BackingInfo:
		for parent := backing.Parent; parent != nil; parent = parent.Parent {
			files = append(files, parent.FileName)
		}
	case *types.VirtualDiskSeSparseBackingInfo:
		for parent := backing.Parent; parent != nil; parent = parent.Parent {
			files = append(files, parent.FileName)
		}
	case *types.VirtualDiskSparseVer2BackingInfo:
		for parent := backing.Parent; parent != nil; parent = parent.Parent {
			files = append(files, parent.FileName)
		}
	}
	return files
}

// snapshotsOf returns all of a VM's snapshots, parents first.
func snapshotsOf(vm *mo.VirtualMachine) (trees []types.VirtualMachineSnapshotTree) {
	if vm.Snapshot != nil {
		trees = slices.Clone(vm.Snapshot.RootSnapshotList)
	}
	for i := 0; i < len(trees); i++ {
		trees = append(trees, trees[i].ChildSnapshotList...)
	}
	return trees
}

// checkSnapshots refuses the delete of a VM whose snapshots hold a disk that is not its own, attached or not: destroying
// the VM would take that disk too. The inventory does not show what a snapshot holds.
func (ms *machines) checkSnapshots(ctx context.Context, m *machine) error {
	var refs []ref
	for _, tree := range snapshotsOf(m.vm) {
		refs = append(refs, tree.Snapshot)
	}
	if len(refs) == 0 {
		return nil
	}
	var snapshots []mo.VirtualMachineSnapshot
	if err := property.DefaultCollector(ms.Vim).Retrieve(ctx, refs, []string{"config.hardware.device"}, &snapshots); err != nil {
		return failedTo("reading its snapshots", err)
	}
	if len(snapshots) != len(refs) {
		return &engine.Error{Class: engine.Stale, Message: "the VM's snapshots have changed since it was read"}
	}
	for _, snapshot := range snapshots {
		for _, d := range disksOf(snapshot.Config.Hardware.Device) {
			if isVolume(d) || !slices.ContainsFunc(m.own, func(o ownDisk) bool { return o.UUID != "" && o.UUID == uuidOf(d) }) {
				return refusal("a snapshot holds %s, which is not the machine's and could be deleted with it; delete the snapshots first", fileOf(d).FileName)
			}
		}
	}
	return nil
}
