package vcenter

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/google/uuid"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vim25/xml"
)

// clone differs from the simulator's in what vCenter does: the copy has UUIDs and MAC addresses of its own, inherits
// the source's settings, and takes the whole of the request's.
func (s *Server) clone(source *simulator.VirtualMachine, folder *simulator.Folder, name string, spec types.VirtualMachineCloneSpec) (types.AnyType, types.BaseMethodFault) {
	if existing := s.registry.FindByName(name, folder.ChildEntity); existing != nil {
		return nil, &types.DuplicateName{Name: name, Object: existing.Reference()}
	}
	pool := spec.Location.Pool
	if pool == nil && !source.Config.Template {
		pool = source.ResourcePool
	}
	linked := spec.Location.DiskMoveType == string(types.VirtualMachineRelocateDiskMoveOptionsCreateNewChildDiskBacking)
	switch {
	case pool == nil:
		return nil, &types.InvalidArgument{InvalidProperty: "spec.location.pool"}
	case linked && spec.Snapshot == nil:
		return nil, &types.InvalidArgument{InvalidProperty: "spec.snapshot"}
	}
	for _, ref := range []*types.ManagedObjectReference{pool, spec.Location.Host, spec.Location.Datastore, spec.Snapshot} {
		if ref != nil && s.registry.Get(*ref) == nil {
			return nil, &types.ManagedObjectNotFound{Obj: *ref}
		}
	}
	datastore := s.datastore
	if ref := spec.Location.Datastore; ref != nil {
		datastore, _ = s.registry.Get(*ref).(*simulator.Datastore)
		if datastore == nil {
			return nil, &types.InvalidArgument{InvalidProperty: "spec.location.datastore"}
		}
	}

	config := copyOf(source.Config)
	vm, fault := s.create(folder.Self, *pool, *cmp.Or(spec.Location.Host, s.emptiestHost()), types.VirtualMachineConfigSpec{
		Name: name, Uuid: uuid.NewString(), InstanceUuid: uuid.NewString(),
		Files:   &types.VirtualMachineFileInfo{VmPathName: "[" + datastore.Name + "]"},
		GuestId: config.GuestId, Version: config.Version, Annotation: config.Annotation, Flags: &config.Flags,
		NumCPUs: config.Hardware.NumCPU, NumCoresPerSocket: config.Hardware.NumCoresPerSocket, MemoryMB: int64(config.Hardware.MemoryMB),
		CpuHotAddEnabled: config.CpuHotAddEnabled, CpuHotRemoveEnabled: config.CpuHotRemoveEnabled, MemoryHotAddEnabled: config.MemoryHotAddEnabled,
		NestedHVEnabled: config.NestedHVEnabled, ExtraConfig: config.ExtraConfig,
	}, s.withoutIdentity(config.Hardware.Device))
	if fault != nil {
		return nil, fault
	}
	if linked {
		linkDisks(vm, source)
	}
	if fault := s.reconfigure(vm, forCopy(vm, spec)); fault != nil {
		s.destroy(vm)
		return nil, fault
	}
	if spec.Template {
		vm.MarkAsTemplate(&types.MarkAsTemplate{This: vm.Self})
	} else if spec.PowerOn {
		fault = s.powerOn(vm)
	}
	return vm.Self, fault
}

func (s *Server) create(folder, pool, host types.ManagedObjectReference, spec types.VirtualMachineConfigSpec, devices object.VirtualDeviceList) (*simulator.VirtualMachine, types.BaseMethodFault) {
	for _, device := range devices {
		change := &types.VirtualDeviceConfigSpec{Operation: types.VirtualDeviceConfigSpecOperationAdd, Device: device}
		if _, ok := device.(*types.VirtualDisk); ok {
			change.FileOperation = types.VirtualDeviceConfigSpecFileOperationCreate
		}
		spec.DeviceChange = append(spec.DeviceChange, change)
	}
	request := &types.CreateVM_Task{This: folder, Config: spec, Pool: pool, Host: &host}
	result, fault := s.await(s.registry.Get(folder).(*simulator.Folder).CreateVMTask(s.context(), request))
	if fault != nil {
		return nil, fault
	}
	vm := s.registry.Get(result.(types.ManagedObjectReference)).(*simulator.VirtualMachine)
	s.report(vm, "", nil)
	return vm, nil
}

func (l *lab) emptiestHost() *types.ManagedObjectReference {
	load := func(ref types.ManagedObjectReference) int { return len(l.registry.Get(ref).(*simulator.HostSystem).Vm) }
	return new(slices.MinFunc(l.cluster.Host, func(a, b types.ManagedObjectReference) int { return load(a) - load(b) }))
}

func (s *Server) withoutIdentity(devices object.VirtualDeviceList) object.VirtualDeviceList {
	for _, nic := range nicsOf(devices) {
		nic.MacAddress, nic.AddressType = s.newMAC(), string(types.VirtualEthernetCardMacTypeAssigned)
	}
	for _, device := range devices {
		if backing := diskBacking(device); backing != nil {
			backing.FileName, backing.Uuid, backing.Parent = "", "", nil
		}
	}
	return devices
}

func linkDisks(vm, source *simulator.VirtualMachine) {
	originals := object.VirtualDeviceList(copyOf(source.Config).Hardware.Device)
	for _, device := range vm.Config.Hardware.Device {
		if backing := diskBacking(device); backing != nil {
			backing.Parent = diskBacking(originals.FindByKey(device.GetVirtualDevice().Key))
		}
	}
}

// forCopy returns a clone request's changes. They describe the source's devices, but mean the copy's.
func forCopy(vm *simulator.VirtualMachine, spec types.VirtualMachineCloneSpec) types.VirtualMachineConfigSpec {
	changes := *cmp.Or(spec.Config, &types.VirtualMachineConfigSpec{})
	changes.DeviceChange = slices.Concat(spec.Location.DeviceChange, changes.DeviceChange)
	for _, change := range changes.DeviceChange {
		change := change.GetVirtualDeviceConfigSpec()
		if disk, ok := change.Device.(*types.VirtualDisk); ok && change.Operation != types.VirtualDeviceConfigSpecOperationAdd {
			if own := object.VirtualDeviceList(vm.Config.Hardware.Device).FindByKey(disk.Key); own != nil {
				disk.Backing = own.GetVirtualDevice().Backing
			}
		}
	}
	return changes
}

// diskBacking returns nil for what is not a plain disk.
func diskBacking(device types.BaseVirtualDevice) *types.VirtualDiskFlatVer2BackingInfo {
	if device == nil {
		return nil
	}
	backing, _ := device.GetVirtualDevice().Backing.(*types.VirtualDiskFlatVer2BackingInfo)
	return backing
}

func nicsOf(devices []types.BaseVirtualDevice) (nics []*types.VirtualEthernetCard) {
	for _, device := range devices {
		if nic, ok := device.(types.BaseVirtualEthernetCard); ok {
			nics = append(nics, nic.GetVirtualEthernetCard())
		}
	}
	slices.SortFunc(nics, func(a, b *types.VirtualEthernetCard) int { return cmp.Compare(a.Key, b.Key) })
	return nics
}

// newMAC picks from the range that vCenter assigns.
func (s *Server) newMAC() string {
	for {
		mac := fmt.Sprintf("00:50:56:%02x:%02x:%02x", 0x80+rand.N(0x40), rand.N(0x100), rand.N(0x100))
		if !s.macs[mac] {
			s.macs[mac] = true
			return mac
		}
	}
}

// copyOf makes a deep copy of one of the API's types, all of which survive encoding.
func copyOf[T any](original *T) *T {
	text, err := xml.Marshal(original)
	duplicate := new(T)
	if err == nil {
		err = decode(text, duplicate)
	}
	if err != nil {
		panic(err)
	}
	return duplicate
}

func decode[T any](text []byte, into *T) error {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.TypeFunc = types.TypeFunc()
	return decoder.Decode(into)
}
