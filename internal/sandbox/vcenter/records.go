package vcenter

import (
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vim25/xml"
)

const clusterFile = "cluster.xml"

// reserved keeps the references of the VMs that users create clear of those that each start hands out.
var reserved = types.ManagedObjectReference{Type: "Folder", Value: "group-1000"}

// record is what lasts of a VM. Its tasks and snapshots do not.
type record struct {
	Self, Folder, Host types.ManagedObjectReference
	Pool               *types.ManagedObjectReference
	PowerState         types.VirtualMachinePowerState
	Config             types.VirtualMachineConfigInfo
	Guest              types.GuestInfo
	Leases             []lease
}

type lease struct {
	NIC     leaseKey
	Address netip.Addr
}

func (s *Server) save(changed map[types.ManagedObjectReference]bool) (err error) {
	if s.store.isTemporary() {
		return nil
	}
	for ref := range changed {
		switch {
		case ref == s.cluster.Self:
			err = errors.Join(err, saveXML(s.store, clusterFile, s.cluster.ConfigurationEx.(*types.ClusterConfigInfoEx)))
		case ref.Type == "VirtualMachine" && ref != s.template.Self:
			err = errors.Join(err, s.saveVM(ref))
		}
	}
	return err
}

func (s *Server) saveVM(ref types.ManagedObjectReference) error {
	name := filepath.Join(vmsDir, ref.Value+".xml")
	vm, ok := s.registry.Get(ref).(*simulator.VirtualMachine)
	if !ok {
		if err := os.Remove(filepath.Join(s.store.dir, name)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	r := &record{
		Self: ref, Folder: *vm.Parent, Host: *vm.Runtime.Host, Pool: vm.ResourcePool,
		PowerState: vm.Runtime.PowerState, Config: *vm.Config, Guest: *vm.Guest,
	}
	r.Config.Name = vm.Name
	for _, nic := range nicsOf(vm.Config.Hardware.Device) {
		for key, address := range s.leases {
			if key.MAC == nic.MacAddress {
				r.Leases = append(r.Leases, lease{key, address})
			}
		}
	}
	return saveXML(s.store, name, r)
}

func saveXML[T any](store *store, name string, value *T) error {
	text, err := xml.Marshal(value)
	if err != nil {
		return err
	}
	return store.write(name, text)
}

func loadXML[T any](store *store, name string, into *T) error {
	text, err := store.read(name)
	if text != nil {
		var loaded T
		err = decode(text, &loaded)
		*into = loaded
	}
	return store.unreadable(name, err)
}

func (s *Server) load() error {
	if s.store.isTemporary() {
		return nil
	}
	files, err := os.ReadDir(filepath.Join(s.store.dir, vmsDir))
	if err != nil {
		return err
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".xml" {
			continue
		}
		var r record
		if err := loadXML(s.store, filepath.Join(vmsDir, file.Name()), &r); err != nil {
			return err
		}
		if vm := s.install(r); isOn(vm) && r.Guest.ToolsRunningStatus != toolsRunning {
			s.boot(vm) // the last run was killed before it got that far
		}
	}
	marker := &mo.Folder{}
	marker.Self = reserved
	s.registry.Put(marker)
	err = s.registry.AlignCounter()
	s.registry.Remove(s.context(), reserved)
	return errors.Join(err, loadXML(s.store, clusterFile, s.cluster.ConfigurationEx.(*types.ClusterConfigInfoEx)), s.loadTags())
}

// install puts a VM into the inventory. A folder, pool or host that is no longer there gives way to the default one.
func (s *Server) install(r record) *simulator.VirtualMachine {
	folder, ok := s.registry.Get(r.Folder).(*simulator.Folder)
	if !ok {
		folder = s.registry.Get(s.datacenter.VmFolder).(*simulator.Folder)
	}
	host, ok := s.registry.Get(r.Host).(*simulator.HostSystem)
	if !ok {
		host = s.registry.Get(*s.emptiestHost()).(*simulator.HostSystem)
	}

	vm := new(*s.template) // for the private fields, which nothing else can set
	vm.DataSets = map[string]*simulator.DataSet{}
	vm.VirtualMachine = mo.VirtualMachine{
		Config: &r.Config, Guest: &r.Guest, EnvironmentBrowser: s.template.EnvironmentBrowser,
		Datastore: []types.ManagedObjectReference{s.datastore.Self},
		Layout:    &types.VirtualMachineFileLayout{}, LayoutEx: &types.VirtualMachineFileLayoutEx{}, Storage: &types.VirtualMachineStorageInfo{},
		Runtime: types.VirtualMachineRuntimeInfo{Host: new(host.Self), PowerState: r.PowerState, ConnectionState: types.VirtualMachineConnectionStateConnected},
	}
	vm.Self, vm.Name, vm.Parent = r.Self, r.Config.Name, new(folder.Self)
	vm.Summary = types.VirtualMachineSummary{
		Vm: &vm.Self, Runtime: vm.Runtime, Storage: &types.VirtualMachineStorageSummary{},
		Config: types.VirtualMachineConfigSummary{
			Name: vm.Name, Template: r.Config.Template, VmPathName: r.Config.Files.VmPathName, GuestId: r.Config.GuestId,
			Uuid: r.Config.Uuid, InstanceUuid: r.Config.InstanceUuid, NumCpu: r.Config.Hardware.NumCPU, MemorySizeMB: r.Config.Hardware.MemoryMB,
		},
	}
	if vm.Self.Value == "" {
		s.registry.NewEntity(vm)
	}
	folder.ChildEntity = append(folder.ChildEntity, vm.Self)
	host.Vm = append(host.Vm, vm.Self)
	s.datastore.Vm = append(s.datastore.Vm, vm.Self)
	if r.Pool != nil {
		pool := s.registry.Get(*s.cluster.ResourcePool).(*simulator.ResourcePool)
		pool.Vm, vm.ResourcePool = append(pool.Vm, vm.Self), new(pool.Self)
	}
	for _, nic := range nicsOf(r.Config.Hardware.Device) {
		s.macs[nic.MacAddress] = true
		if backing, ok := nic.Backing.(*types.VirtualEthernetCardNetworkBackingInfo); ok && s.network(backing.DeviceName) != nil {
			backing.Network = new(s.network(backing.DeviceName).Reference())
			vm.Network = append(vm.Network, *backing.Network)
		}
	}
	for _, lease := range r.Leases {
		s.leases[lease.NIC] = lease.Address
	}
	s.registry.Put(vm)
	s.report(vm, r.Guest.HostName, r.Guest.Net)
	return vm
}
