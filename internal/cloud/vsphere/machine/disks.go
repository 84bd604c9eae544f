package machine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	api "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

const gib = 1 << 30

// disk is a data disk, or under the name of its file, a disk that someone else attached.
type disk struct {
	name    string
	sizeGiB int32
	mode    api.ProvisioningMode

	device *types.VirtualDisk
}

func (d disk) entry() engine.Entry {
	return engine.Entry{Key: d.name, Value: strings.TrimSpace(fmt.Sprint(d.sizeGiB, " GiB ", d.mode))}
}

// ownDisk records a disk that is deleted with the VM: one of the template's, or with a Name, a data disk. The request that
// creates a disk can only name its Slot. The next write adds its UUID, so that no other disk in that slot passes for it.
type ownDisk struct {
	Name string `json:"name,omitempty"`
	// Mode is as it was asked for. Some datastores have only one, whatever is asked.
	Mode api.ProvisioningMode `json:"mode,omitempty"`
	Slot string               `json:"slot"`
	UUID string               `json:"uuid,omitempty"`

	// device is nil if the disk is no longer attached.
	device *types.VirtualDisk
}

func encodeDisks(own []ownDisk) string {
	text, _ := json.Marshal(own) // Strings always marshal.
	return string(text)
}

// disksOf returns the disks in the order in which a guest finds them.
func disksOf(devices object.VirtualDeviceList) (disks []*types.VirtualDisk) {
	for _, device := range devices {
		if d, ok := device.(*types.VirtualDisk); ok {
			disks = append(disks, d)
		}
	}
	slices.SortFunc(disks, func(a, b *types.VirtualDisk) int {
		return cmp.Or(cmp.Compare(a.ControllerKey, b.ControllerKey), cmp.Compare(unitOf(a), unitOf(b)))
	})
	return disks
}

func unitOf(d *types.VirtualDisk) int32 { return *cmp.Or(d.UnitNumber, new(int32)) }

func slotOf(d *types.VirtualDisk) string { return fmt.Sprint(d.ControllerKey, ":", unitOf(d)) }

func uuidOf(d *types.VirtualDisk) string {
	switch backing := d.Backing.(type) {
	case *types.VirtualDiskFlatVer2BackingInfo:
		return backing.Uuid
	case *types.VirtualDiskSeSparseBackingInfo:
		return backing.Uuid
	case *types.VirtualDiskSparseVer2BackingInfo:
		return backing.Uuid
	default:
		return ""
	}
}

func fileOf(d *types.VirtualDisk) types.VirtualDeviceFileBackingInfo {
	if backing, ok := d.Backing.(types.BaseVirtualDeviceFileBackingInfo); ok {
		return *backing.GetVirtualDeviceFileBackingInfo()
	}
	return types.VirtualDeviceFileBackingInfo{FileName: "the disk at " + slotOf(d)}
}

// sizeOf rounds down. A disk that is gone has no size.
func sizeOf(d *types.VirtualDisk) int32 {
	if d == nil {
		return 0
	}
	return int32(max(d.CapacityInBytes, d.CapacityInKB<<10) / gib)
}

func ownDiskOf(d *types.VirtualDisk) ownDisk {
	return ownDisk{Slot: slotOf(d), UUID: uuidOf(d), device: d}
}

// isVolume reports whether vCenter manages the disk apart from any VM, as it does the CSI driver's.
func isVolume(d *types.VirtualDisk) bool { return d.VDiskId != nil }

// mayOwn says whether a disk that is not known by its UUID can be taken for the VM's own, and so be deleted with it.
func (m *machine) mayOwn(d *types.VirtualDisk) bool {
	var home, file object.DatastorePath
	return !isVolume(d) && home.FromString(m.vm.Config.Files.VmPathName) && file.FromString(fileOf(d).FileName) &&
		file.Datastore == home.Datastore && path.Dir(file.Path) == path.Dir(home.Path)
}

// hasParent reports whether the disk holds only the changes to another: its template's, or a snapshot's.
func hasParent(d *types.VirtualDisk) bool { return len(chainOf(d)) > 1 }

func (m *machine) observeDisks() {
	free := disksOf(m.vm.Config.Hardware.Device)
	if err := json.Unmarshal([]byte(m.notes[disksNote]), &m.own); err != nil {
		// If Plumb did not create the VM, only the first disk can be identified as its own. If not, its place stays empty.
		m.own = []ownDisk{{}}
		if at := slices.IndexFunc(free, func(d *types.VirtualDisk) bool { return !isVolume(d) }); at >= 0 && m.mayOwn(free[at]) {
			m.own[0] = ownDiskOf(free[at])
		}
	}
	var sizes []int32
	for i := range m.own {
		o := &m.own[i]
		inSlot := func(d *types.VirtualDisk) bool { return slotOf(d) == o.Slot }
		is := func(d *types.VirtualDisk) bool {
			if o.UUID == "" {
				return m.mayOwn(d)
			}
			return uuidOf(d) == o.UUID && !isVolume(d)
		}
		at := slices.IndexFunc(free, func(d *types.VirtualDisk) bool { return is(d) && inSlot(d) })
		if at < 0 && o.UUID != "" {
			at = slices.IndexFunc(free, is)
		}
		if at >= 0 {
			o.device, o.Slot, o.UUID = free[at], slotOf(free[at]), uuidOf(free[at])
			free = slices.Delete(free, at, at+1)
		}
		if o.Name == "" {
			sizes = append(sizes, sizeOf(o.device))
		} else if o.device != nil {
			m.Disks = append(m.Disks, disk{o.Name, sizeOf(o.device), o.Mode, o.device})
		}
	}
	m.own = slices.DeleteFunc(m.own, func(o ownDisk) bool { return o.Name != "" && o.device == nil })
	if len(sizes) > 0 {
		m.DiskGiB, m.MoreDisksGiB = sizes[0], sizes[1:]
	}
	for _, d := range free {
		m.Disks = append(m.Disks, disk{name: fileOf(d).FileName, sizeGiB: sizeOf(d), device: d})
	}
}

func (m *machine) foreignDisks() (foreign []*types.VirtualDisk) {
	for _, d := range m.Disks {
		if !slices.ContainsFunc(m.own, func(o ownDisk) bool { return o.device == d.device }) {
			foreign = append(foreign, d.device)
		}
	}
	return foreign
}

// ownAfter returns the VM's own disks. At adoption, the spec says which others there are beside the first. They are
// recorded with the mark, even if the rest of the change still waits for approval.
func ownAfter(e *edit) []ownDisk {
	own := slices.Clone(e.State.own)
	for _, d := range e.State.foreignDisks() {
		if e.State.notes[disksNote] == "" && e.State.mayOwn(d) && len(own) <= len(e.Declared.MoreDisksGiB) {
			own = append(own, ownDiskOf(d))
		}
	}
	if e.Declared.inherited && e.Stamp.Mark == nil {
		for _, d := range e.Declared.Disks {
			if !hasNamed(own, d.name) {
				own = inherit(e, d, own)
			}
		}
	}
	return own
}

func hasNamed(own []ownDisk, name string) bool {
	return slices.ContainsFunc(own, func(o ownDisk) bool { return o.Name == name })
}

// inherit adds to own the first disk that could be the one which the VM's creator added for d.
func inherit(e *edit, d disk, own []ownDisk) []ownDisk {
	for _, found := range e.State.foreignDisks() {
		taken := slices.ContainsFunc(own, func(o ownDisk) bool { return o.device == found })
		removed := slices.ContainsFunc(engine.Removed[disk](e, "dataDisks"), func(gone disk) bool { return gone.device == found })
		if !taken && !removed && e.State.mayOwn(found) && sizeOf(found) == d.sizeGiB {
			o := ownDiskOf(found)
			o.Name, o.Mode = d.name, d.mode
			return append(own, o)
		}
	}
	return own
}

func sizeField(i int) string {
	if i == 0 {
		return "diskGiB"
	}
	return fmt.Sprintf("additionalDisksGiB[%d]", i-1)
}

// changeDisks never deletes a file. profile is for the disks that are added, and if reapply is set, for all.
func (r *request) changeDisks(e *edit, profile []types.BaseVirtualMachineProfileSpec, reapply bool) {
	own, sizes := ownAfter(e), map[*types.VirtualDisk]int32{}
	resize := func(field string, d *types.VirtualDisk, sizeGiB int32) {
		switch {
		case sizeGiB == sizeOf(d):
		case d == nil:
			r.refuse("%s: the VM has no such disk of its own", field)
		case sizeGiB < sizeOf(d):
			r.refuse("%s: the disk has %d GiB, and cannot shrink; declare that size, or delete the machine", field, sizeOf(d))
		case hasParent(d):
			r.refuse("%s: the disk of a linked clone, or of a VM with snapshots, cannot grow; declare its %d GiB, "+
				"delete the snapshots, or have the machine replaced with cloneMode: fullClone", field, sizeOf(d))
		default:
			sizes[d] = sizeGiB
		}
	}
	fromTemplate := slices.DeleteFunc(slices.Clone(own), func(o ownDisk) bool { return o.Name != "" })
	for i, sizeGiB := range append([]int32{e.Next.DiskGiB}, e.Next.MoreDisksGiB...) {
		var d *types.VirtualDisk
		if i < len(fromTemplate) {
			d = fromTemplate[i].device
		}
		resize(sizeField(i), d, sizeGiB)
	}
	for _, d := range engine.Removed[disk](e, "dataDisks") {
		r.change(types.VirtualDeviceConfigSpecOperationRemove, d.device)
		own = slices.DeleteFunc(own, func(o ownDisk) bool { return o.device == d.device })
	}

	devices := object.VirtualDeviceList(slices.Clone(e.State.vm.Config.Hardware.Device))
	for _, added := range engine.Added[disk](e, "dataDisks") {
		switch d, was := added.Item, added.Replaces; {
		case was != nil && was.mode != d.mode:
			r.refuse("dataDisks: the provisioningMode of %q cannot change; undo that, or declare a disk of another name", d.name)
		case was != nil:
			resize("dataDisks: "+d.name, was.device, d.sizeGiB)
		case hasNamed(own, d.name): // It was inherited.
		default:
			if device := r.addDisk(devices, d, profile); device != nil {
				devices, own = append(devices, device), append(own, ownDisk{Name: d.name, Mode: d.mode, Slot: slotOf(device)})
			}
		}
	}
	for _, o := range own {
		if sizeGiB, grows := sizes[o.device]; grows || reapply && o.device != nil {
			next := *o.device
			if grows {
				next.CapacityInBytes, next.CapacityInKB = int64(sizeGiB)*gib, int64(sizeGiB)*gib>>10
			}
			if change := r.change(types.VirtualDeviceConfigSpecOperationEdit, &next); reapply {
				change.Profile = profile
			}
		}
	}
	r.notes[disksNote] = encodeDisks(own)
}

func (r *request) addDisk(devices object.VirtualDeviceList, d disk, profile []types.BaseVirtualMachineProfileSpec) *types.VirtualDisk {
	var controller types.BaseVirtualController
	if disks := disksOf(devices); len(disks) > 0 {
		controller, _ = devices.FindByKey(disks[0].ControllerKey).(types.BaseVirtualController)
	}
	unit, free := freeUnit(devices, controller)
	if !free {
		r.refuse("dataDisks: the controller of the VM's first disk has no room for %q", d.name)
		return nil
	}
	backing := &types.VirtualDiskFlatVer2BackingInfo{DiskMode: string(types.VirtualDiskModePersistent)}
	if d.mode != "" {
		backing.ThinProvisioned, backing.EagerlyScrub = new(d.mode == api.ProvisioningThin), new(d.mode == api.ProvisioningEagerlyZeroed)
	}
	device := &types.VirtualDisk{CapacityInBytes: int64(d.sizeGiB) * gib, CapacityInKB: int64(d.sizeGiB) * gib >> 10}
	device.Key, device.ControllerKey, device.UnitNumber, device.Backing = r.newKey(), controller.GetVirtualController().Key, &unit, backing
	change := r.change(types.VirtualDeviceConfigSpecOperationAdd, device)
	change.FileOperation, change.Profile = types.VirtualDeviceConfigSpecFileOperationCreate, profile
	return device
}

// freeUnit leaves it to vCenter to say whether the controller has that many.
func freeUnit(devices object.VirtualDeviceList, controller types.BaseVirtualController) (unit int32, free bool) {
	if controller == nil {
		return 0, false
	}
	taken := map[int32]bool{}
	if scsi, ok := controller.(types.BaseVirtualSCSIController); ok {
		taken[cmp.Or(scsi.GetVirtualSCSIController().ScsiCtlrUnitNumber, 7)] = true
	}
	for _, device := range devices {
		if d := device.GetVirtualDevice(); d.ControllerKey == controller.GetVirtualController().Key && d.UnitNumber != nil {
			taken[*d.UnitNumber] = true
		}
	}
	for taken[unit] {
		unit++
	}
	return unit, unit < 64
}
