package machine

import (
	"path"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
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
