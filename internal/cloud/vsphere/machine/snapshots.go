package machine

import (
	"context"
	"slices"

	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/engine"
)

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
