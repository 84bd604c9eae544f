package machine

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	api "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/cloud/vsphere/guestinfo"
	"plumb.dev/plumb/internal/engine"
)

func observe(inv *client.Inventory, vm *mo.VirtualMachine) engine.Resource[machine] {
	m, config := observeState(inv, vm), vm.Config
	status := &api.VirtualMachineStatus{
		Name: vm.Name, ProviderID: api.ProviderIDPrefix + strings.ToLower(config.Uuid), Network: networkStatus(inv, &m),
		PowerState: string(vm.Runtime.PowerState), Host: inv.Entities[orNone(vm.Runtime.Host)].Name,
		NumCPUs: m.CPUs, MemoryMiB: m.MemoryMiB, HardwareVersion: m.Version,
	}
	var addresses []string
	for _, n := range status.Network {
		addresses = append(addresses, n.IPAddrs...)
	}
	o := engine.Observed{
		ID: strings.ToLower(config.Uuid), Name: vm.Name, Path: inv.Path(vm.Self), Stamp: m.notes.stamp(), CloudStatus: status.PowerState,
		Revision: int(crc32.ChecksumIEEE([]byte(config.ChangeVersion+status.PowerState+m.notes[shutdownNote]+m.notes[groupNote]+m.notes[vmGroupNote])) >> 1),
		Stopped:  !m.isOn() && m.notes[startNote] == "", Transitional: m.isOn() && len(addresses) == 0,
		Detail: strings.Join(addresses, ", "), Status: status, Warning: m.missingAddresses(addresses),
	}
	o.StampNeedsRepair = o.Stamp.Mark != nil && m.notes[disksNote] != encodeDisks(m.own)
	if config.CreateDate != nil {
		o.Created = *config.CreateDate
	}
	if len(snapshotsOf(vm)) > 0 && len(m.foreignDisks()) > 0 {
		o.Protection = "it has snapshots, through which a disk that someone else attached could be deleted with it; delete the snapshots first"
	}
	if state := vm.Runtime.ConnectionState; state != "" && state != types.VirtualMachineConnectionStateConnected {
		o.Phase, o.CloudStatus, o.Reason = engine.Failed, string(state), "vCenter shows the VM as "+string(state)
	} else if m.awaitsShutdown() {
		o.Phase, o.Reason = engine.Busy, "waiting for the guest to shut down"
	}
	return engine.Resource[machine]{Observed: o, State: m}
}

func observeState(inv *client.Inventory, vm *mo.VirtualMachine) machine {
	config, n := vm.Config, notesOf(vm.Config)
	m := machine{
		Name: vm.Name, Datacenter: inv.Path(inv.DatacenterOf(vm.Self)), Folder: inv.Path(orNone(vm.Parent)),
		Pool: inv.Path(orNone(vm.ResourcePool)), Datastore: inv.Path(homeOf(inv, vm)),
		StoragePolicy: n[storagePolicyNote], CryptoProfile: n[cryptoProfileNote], Group: group{name: n.group()}, VMGroup: group{name: n[vmGroupNote]},
		CPUs: config.Hardware.NumCPU, Cores: cores.amount(0), MemoryMiB: int64(config.Hardware.MemoryMB),
		CPU: observeAllocation(config.CpuAllocation, megahertz), Memory: observeAllocation(config.MemoryAllocation, mebibytes),
		Guest: metadata(n[guestinfo.MetadataKey]), WatchTags: n[tagsNote] != "", PCI: observePCI(config.Hardware.Device),
		Version: config.Version, NestedHV: config.NestedHVEnabled, FTEncryption: config.FtEncryptionMode, MoveEncryption: config.MigrateEncryption,
		Stop: parseStop(n[stopNote]), vm: vm, notes: n, template: n[templateNote], cloneMode: api.CloneMode(n[cloneModeNote]),
	}
	if perSocket := config.Hardware.NumCoresPerSocket; perSocket != nil && !isTrue(config.Hardware.AutoCoresPerSocket) {
		m.Cores.value = int64(*perSocket)
	}
	if config.KeyId != nil {
		m.CryptoKey = config.KeyId.KeyId
	}
	// vSphere keeps dozens of keys of its own there, and other programs keep secrets, so only Plumb's are looked at.
	for key := range strings.FieldsSeq(n[keysNote]) {
		if value := n[strings.ToLower(key)]; value != "" {
			m.Keys = append(m.Keys, option{key: key, value: value})
		}
	}
	for _, card := range cardsOf(config.Hardware.Device) {
		m.NICs = append(m.NICs, observeNIC(inv, card, m.isOn()))
	}
	m.observeDisks()
	m.Power = m.observePower()
	return m
}

// homeOf returns the datastore of the VM's own files. Its disks may be on others.
func homeOf(inv *client.Inventory, vm *mo.VirtualMachine) ref {
	if len(vm.Datastore) == 0 {
		return ref{}
	}
	var home object.DatastorePath
	home.FromString(vm.Config.Files.VmPathName)
	return vm.Datastore[max(0, slices.IndexFunc(vm.Datastore, func(store ref) bool { return inv.Entities[store].Name == home.Datastore }))]
}

func orNone(r *ref) ref { return *cmp.Or(r, &ref{}) }
