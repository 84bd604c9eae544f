package vcenter

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/vmware/govmomi/object"
	pbm "github.com/vmware/govmomi/pbm/simulator"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/sts"
	tokens "github.com/vmware/govmomi/sts/simulator"
	modules "github.com/vmware/govmomi/vapi/cluster/simulator"
	vapi "github.com/vmware/govmomi/vapi/simulator"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// What a new vCenter holds, beside the datacenter DC0 and its cluster DC0_C0.
const (
	Template   = "lab-template"
	Datastore  = "LocalDS_0"
	ClusterNet = "cluster-net"
	PublicNet  = "public-net"
)

// lab is the simulator and the parts of its inventory that are always there.
type lab struct {
	service  *simulator.Service
	registry *simulator.Registry
	rest     http.Handler

	datacenter *simulator.Datacenter
	cluster    *simulator.ClusterComputeResource
	datastore  *simulator.Datastore
	template   *simulator.VirtualMachine
}

// context is for calls that come from no client.
func (l *lab) context() *simulator.Context { return new(*l.service.Context) }

func (s *Server) build() error {
	model := simulator.VPX()
	model.Host, model.Portgroup, model.Datastore, model.Machine = 0, 0, 0, 0
	if err := model.Create(); err != nil {
		return err
	}
	model.Remove() // its temporary directory, which holds nothing
	s.service, s.registry = model.Service, model.Map()
	s.changes = watchChanges(s.registry)
	s.registry.Handler = s.route
	s.registry.Get(vim25.ServiceInstance).(*simulator.ServiceInstance).Content.About.InstanceUuid = s.store.identity.InstanceUUID
	s.datacenter = s.registry.Any("Datacenter").(*simulator.Datacenter)
	s.cluster = s.registry.Any("ClusterComputeResource").(*simulator.ClusterComputeResource)

	s.addServices()
	if err := s.equipHosts(); err != nil {
		return err
	}
	return s.addTemplate()
}

func (s *Server) addServices() {
	s.service.Listen = &url.URL{Host: loopback + ":0", User: url.UserPassword(user, password)}
	s.registry.SessionManager().ValidLogin = func(login *types.Login) bool {
		return (login.UserName == user || login.UserName == AdminUser) && login.Password == password
	}
	s.service.RegisterSDK(s.registry, vim25.Path+"/vimService")
	s.service.RegisterSDK(pbm.New())
	_, tokenService := tokens.New(s.service.Listen, s.registry.OptionManager().Setting)
	s.service.Handle(sts.Path, tokenService)
	var paths []string
	paths, s.rest = vapi.New(s.service.Listen, s.registry)
	for _, path := range paths {
		s.service.Handle(path, s.rest)
	}
	modules.New(s.registry, s.service.Listen).Register(s.service, s.registry)
	// Only this completes the routes, but its own listener would bypass the turns.
	s.service.NewServer().Close()
}

func (s *Server) equipHosts() error {
	ctx := s.context()
	for _, ref := range s.cluster.Host {
		host := s.registry.Get(ref).(*simulator.HostSystem)
		storage := s.registry.Get(*host.ConfigManager.DatastoreSystem).(*simulator.HostDatastoreSystem)
		if storage.CreateLocalDatastore(ctx, &types.CreateLocalDatastore{Name: Datastore, Path: s.store.datastore()}).Fault() != nil {
			return fmt.Errorf("%s cannot serve as a datastore", s.store.datastore())
		}
	}
	s.datastore = s.registry.Any("Datastore").(*simulator.Datastore)

	first := s.registry.Get(s.cluster.Host[0]).(*simulator.HostSystem)
	networking := s.registry.Get(*first.ConfigManager.NetworkSystem).(*simulator.HostNetworkSystem)
	for _, name := range []string{ClusterNet, PublicNet} {
		group := types.HostPortGroupSpec{Name: name, VswitchName: "vSwitch0"}
		if networking.AddPortGroup(ctx, &types.AddPortGroup{Portgrp: group}).Fault() != nil {
			return errors.New("the simulator refuses the network " + name)
		}
		network := s.network(name).Reference()
		s.cluster.Network = append(s.cluster.Network, network)
		for _, ref := range s.cluster.Host {
			host := s.registry.Get(ref).(*simulator.HostSystem)
			host.Network = append(host.Network[:len(host.Network):len(host.Network)], network)
		}
	}
	return nil
}

func (l *lab) network(name string) mo.Entity {
	return l.registry.FindByName(name, l.datacenter.Network)
}

// addTemplate creates the template afresh at each start, under the same file names.
func (s *Server) addTemplate() error {
	if err := os.RemoveAll(filepath.Join(s.store.datastore(), Template)); err != nil {
		return err
	}
	const controllerKey, diskKey, gib = 1000, 2000, 1 << 30
	controller := &types.ParaVirtualSCSIController{}
	controller.Key, controller.SharedBus, controller.ScsiCtlrUnitNumber = controllerKey, types.VirtualSCSISharingNoSharing, 7
	controller.Device = []int32{diskKey}
	disk := &types.VirtualDisk{CapacityInBytes: 10 * gib}
	disk.Key, disk.ControllerKey, disk.UnitNumber = diskKey, controllerKey, new(int32(0))
	disk.Backing = &types.VirtualDiskFlatVer2BackingInfo{DiskMode: string(types.VirtualDiskModePersistent), ThinProvisioned: new(true)}

	vm, fault := s.create(s.datacenter.VmFolder, *s.cluster.ResourcePool, s.cluster.Host[0], types.VirtualMachineConfigSpec{
		Name:     Template,
		GuestId:  string(types.VirtualMachineGuestOsIdentifierUbuntu64Guest),
		Version:  "vmx-15",
		NumCPUs:  2,
		MemoryMB: 2048,
		Files:    &types.VirtualMachineFileInfo{VmPathName: "[" + Datastore + "]"},
	}, object.VirtualDeviceList{controller, disk, s.newNIC(ClusterNet)})
	if fault == nil {
		_, fault = s.await(vm.CreateSnapshotTask(s.context(), &types.CreateSnapshot_Task{This: vm.Self, Name: "base"}))
	}
	if fault != nil {
		return fmt.Errorf("the simulator refuses the template: %T", fault)
	}
	vm.MarkAsTemplate(&types.MarkAsTemplate{This: vm.Self})
	s.template = vm
	return nil
}

func (s *Server) newNIC(network string) types.BaseVirtualDevice {
	nic := &types.VirtualVmxnet3{}
	nic.Key, nic.MacAddress = firstNICKey, s.newMAC()
	nic.AddressType = string(types.VirtualEthernetCardMacTypeAssigned)
	nic.Connectable = &types.VirtualDeviceConnectInfo{StartConnected: true}
	nic.Backing = &types.VirtualEthernetCardNetworkBackingInfo{
		VirtualDeviceDeviceBackingInfo: types.VirtualDeviceDeviceBackingInfo{DeviceName: network},
		Network:                        new(s.network(network).Reference()),
	}
	return nic
}
