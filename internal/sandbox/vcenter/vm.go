package vcenter

import (
	"maps"
	"net/netip"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

const firstNICKey = 4000

func isOn(vm *simulator.VirtualMachine) bool {
	return vm.Runtime.PowerState == types.VirtualMachinePowerStatePoweredOn
}

func isTrue(b *bool) bool { return b != nil && *b }

func wrongPowerState(vm *simulator.VirtualMachine) types.BaseMethodFault {
	return &types.InvalidPowerState{ExistingState: vm.Runtime.PowerState}
}

func (s *Server) reconfigure(vm *simulator.VirtualMachine, spec types.VirtualMachineConfigSpec) types.BaseMethodFault {
	if spec.ChangeVersion != "" && spec.ChangeVersion != vm.Config.ChangeVersion {
		return &types.ConcurrentAccess{}
	}
	if fault := checkHotPlug(vm, spec); fault != nil {
		return fault
	}
	if fault := s.prepareDevices(vm, spec.DeviceChange); fault != nil {
		return fault
	}
	settings := extraConfig(vm)
	for _, option := range spec.ExtraConfig {
		if option.GetOptionValue().Key == simulator.ContainerBackingOptionKey { // the simulator would run a container
			return &types.InvalidArgument{InvalidProperty: simulator.ContainerBackingOptionKey}
		}
	}
	// An empty value removes a key. If there is none, the simulator would add it.
	spec.ExtraConfig = slices.DeleteFunc(spec.ExtraConfig, func(option types.BaseOptionValue) bool {
		key, value := option.GetOptionValue().Key, option.GetOptionValue().Value
		_, present := settings[key]
		return !present && !strings.HasPrefix(key, "SET.") && (value == "" || value == nil)
	})

	reported := slices.Clone(vm.Guest.Net)
	_, fault := s.await(vm.ReconfigVMTask(s.context(), &types.ReconfigVM_Task{This: vm.Self, Spec: spec}))
	if len(spec.DeviceChange) > 0 {
		// The simulator has rewritten the guest's report, of which only the part about a removed NIC should be dropped.
		devices := object.VirtualDeviceList(vm.Config.Hardware.Device)
		vm.Guest.Net = slices.DeleteFunc(reported, func(nic types.GuestNicInfo) bool {
			return nic.DeviceConfigId > 0 && devices.FindByKey(nic.DeviceConfigId) == nil
		})
	}
	return fault
}

// checkHotPlug refuses what a running VM cannot take.
func checkHotPlug(vm *simulator.VirtualMachine, spec types.VirtualMachineConfigSpec) types.BaseMethodFault {
	config, has := vm.Config, vm.Config.Hardware
	switch {
	case !isOn(vm):
	case spec.NumCPUs > has.NumCPU && !isTrue(config.CpuHotAddEnabled),
		spec.NumCPUs != 0 && spec.NumCPUs < has.NumCPU && !isTrue(config.CpuHotRemoveEnabled):
		return &types.CpuHotPlugNotSupported{}
	case spec.MemoryMB > int64(has.MemoryMB) && !isTrue(config.MemoryHotAddEnabled),
		spec.MemoryMB != 0 && spec.MemoryMB < int64(has.MemoryMB):
		return &types.MemoryHotPlugNotSupported{}
	case spec.NumCoresPerSocket != nil && has.NumCoresPerSocket != nil && *spec.NumCoresPerSocket != *has.NumCoresPerSocket,
		spec.NestedHVEnabled != nil && *spec.NestedHVEnabled != isTrue(config.NestedHVEnabled):
		return wrongPowerState(vm)
	}
	return nil
}

// prepareDevices numbers new NICs as vCenter does, and refuses what the simulator would crash on.
func (s *Server) prepareDevices(vm *simulator.VirtualMachine, changes []types.BaseVirtualDeviceConfigSpec) types.BaseMethodFault {
	devices := object.VirtualDeviceList(vm.Config.Hardware.Device)
	taken := map[int32]bool{}
	for _, device := range devices {
		taken[device.GetVirtualDevice().Key] = true
	}
	for i, change := range changes {
		change, invalid := change.GetVirtualDeviceConfigSpec(), &types.InvalidDeviceSpec{DeviceIndex: int32(i)}
		if change.Device == nil {
			return invalid
		}
		key := change.Device.GetVirtualDevice().Key
		if change.Operation == types.VirtualDeviceConfigSpecOperationRemove {
			change.Device = devices.FindByKey(key)
			if change.Device == nil {
				return invalid
			}
			delete(taken, key)
			continue
		}
		if disk, ok := change.Device.(*types.VirtualDisk); ok && change.Operation == types.VirtualDeviceConfigSpecOperationEdit {
			was, _ := devices.FindByKey(key).(*types.VirtualDisk)
			if was != nil && diskBacking(was) != nil && diskBacking(was).Parent != nil && disk.CapacityInBytes > was.CapacityInBytes {
				return invalid // a linked clone's disk cannot grow
			}
		}
		for _, nic := range nicsOf([]types.BaseVirtualDevice{change.Device}) {
			if backing, ok := nic.Backing.(*types.VirtualEthernetCardNetworkBackingInfo); ok && s.network(backing.DeviceName) == nil {
				return invalid
			}
			if nic.MacAddress == "" {
				nic.MacAddress, nic.AddressType = s.newMAC(), string(types.VirtualEthernetCardMacTypeAssigned)
			}
			if change.Operation == types.VirtualDeviceConfigSpecOperationAdd {
				for nic.Key = firstNICKey; taken[nic.Key]; {
					nic.Key++
				}
				taken[nic.Key] = true
			}
		}
	}
	return nil
}

func extraConfig(vm *simulator.VirtualMachine) map[string]string {
	settings := map[string]string{}
	for _, option := range vm.Config.ExtraConfig {
		settings[option.GetOptionValue().Key], _ = option.GetOptionValue().Value.(string)
	}
	return settings
}

func (s *Server) powerOn(vm *simulator.VirtualMachine) types.BaseMethodFault {
	_, fault := s.await(vm.PowerOnVMTask(s.context(), &types.PowerOnVM_Task{This: vm.Self}))
	if fault == nil {
		s.later("Boot", func() {
			if isOn(vm) {
				s.boot(vm)
			}
		})
	}
	return fault
}

func (s *Server) powerOff(vm *simulator.VirtualMachine) types.BaseMethodFault {
	_, fault := s.await(vm.PowerOffVMTask(s.context(), &types.PowerOffVM_Task{This: vm.Self}))
	if fault == nil {
		s.report(vm, "", nil)
	}
	return fault
}

// destroy takes the files of the attached disks, wherever they are. Unlike the simulator's, it leaves a detached disk
// in the VM's directory alone.
func (s *Server) destroy(vm *simulator.VirtualMachine) types.BaseMethodFault {
	if refusal := vm.UnregisterVM(s.context(), &types.UnregisterVM{This: vm.Self}).Fault(); refusal != nil {
		return wrongPowerState(vm)
	}
	for _, device := range vm.Config.Hardware.Device {
		if backing := diskBacking(device); backing != nil {
			s.removeFile(backing.FileName)
			s.removeFile(strings.TrimSuffix(backing.FileName, ".vmdk") + "-flat.vmdk")
		}
	}
	vmx := vm.Config.Files.VmPathName
	for _, name := range []string{vmx, strings.TrimSuffix(vmx, ".vmx") + ".nvram", path.Dir(vmx) + "/vmware.log", path.Dir(vmx)} {
		s.removeFile(name)
	}
	for _, nic := range nicsOf(vm.Config.Hardware.Device) {
		maps.DeleteFunc(s.leases, func(key leaseKey, _ netip.Addr) bool { return key.MAC == nic.MacAddress })
	}
	return nil
}

func (s *Server) removeFile(name string) {
	if file, ok := s.LocalFile(name); ok {
		_ = os.Remove(file) // a directory that still holds something stays
	}
}

// LocalFile returns where a file such as "[LocalDS_0] web/web.vmdk" is kept.
func (s *Server) LocalFile(name string) (file string, ok bool) {
	var parsed object.DatastorePath
	if !parsed.FromString(name) || parsed.Datastore != Datastore || !filepath.IsLocal(parsed.Path) {
		return "", false
	}
	return filepath.Join(s.store.datastore(), parsed.Path), true
}
