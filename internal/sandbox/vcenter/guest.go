package vcenter

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/google/uuid"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
	"go.yaml.in/yaml/v4"
)

const toolsRunning = string(types.VirtualMachineToolsRunningStatusGuestToolsRunning)

// firstLease is where each network's DHCP range begins.
var firstLease = map[string]string{ClusterNet: "192.168.20.100", PublicNet: "203.0.113.100"}

const firstLeaseElsewhere = "172.16.0.100"

type leaseKey struct{ MAC, Network string }

// metadata is the part of guestinfo.metadata that shows in what Tools reports.
type metadata struct {
	HostName string `yaml:"local-hostname"`
	Network  struct {
		Ethernets map[string]ethernet `yaml:"ethernets"`
	} `yaml:"network"`
}

type ethernet struct {
	Match struct {
		MAC string `yaml:"macaddress"`
	} `yaml:"match"`
	Addresses []string `yaml:"addresses"`
	DHCP4     bool     `yaml:"dhcp4"`
	DHCP6     bool     `yaml:"dhcp6"`
}

// metadataOf treats what it cannot read as absent, as a guest does.
func metadataOf(vm *simulator.VirtualMachine) (m metadata) {
	settings := extraConfig(vm)
	text := []byte(settings["guestinfo.metadata"])
	if encoding := settings["guestinfo.metadata.encoding"]; encoding == "base64" || encoding == "b64" {
		text, _ = base64.StdEncoding.DecodeString(string(text))
	}
	if len(text) == 0 || yaml.Unmarshal(text, &m) != nil {
		return metadata{}
	}
	return m
}

// ethernetFor returns a NIC's settings. With no network settings at all, every NIC asks for a lease.
func (m metadata) ethernetFor(mac string) ethernet {
	for _, settings := range m.Network.Ethernets {
		if strings.EqualFold(settings.Match.MAC, mac) {
			return settings
		}
	}
	return ethernet{DHCP4: len(m.Network.Ethernets) == 0}
}

// boot plays cloud-init and Tools.
func (s *Server) boot(vm *simulator.VirtualMachine) {
	m := metadataOf(vm)
	var nics []types.GuestNicInfo
	for _, nic := range nicsOf(vm.Config.Hardware.Device) {
		info := types.GuestNicInfo{MacAddress: nic.MacAddress, Connected: true, DeviceConfigId: nic.Key, IpConfig: &types.NetIpConfigInfo{}}
		switch backing := nic.Backing.(type) {
		case *types.VirtualEthernetCardNetworkBackingInfo:
			info.Network = backing.DeviceName
		case *types.VirtualEthernetCardDistributedVirtualPortBackingInfo:
			ref := types.ManagedObjectReference{Type: "DistributedVirtualPortgroup", Value: backing.Port.PortgroupKey}
			if group, ok := s.registry.Get(ref).(*simulator.DistributedVirtualPortgroup); ok {
				info.Network = group.Name
			}
		}
		for _, address := range s.addresses(leaseKey{nic.MacAddress, info.Network}, m.ethernetFor(nic.MacAddress)) {
			info.IpAddress = append(info.IpAddress, address.Addr().String())
			info.IpConfig.IpAddress = append(info.IpConfig.IpAddress,
				types.NetIpConfigInfoIpAddress{IpAddress: address.Addr().String(), PrefixLength: int32(address.Bits())})
		}
		nics = append(nics, info)
	}
	s.report(vm, cmp.Or(m.HostName, vm.Name), nics)
}

func (s *Server) addresses(nic leaseKey, settings ethernet) (addresses []netip.Prefix) {
	for _, text := range settings.Addresses {
		if address, err := netip.ParsePrefix(text); err == nil {
			addresses = append(addresses, address)
		}
	}
	if settings.DHCP4 {
		addresses = append(addresses, netip.PrefixFrom(s.lease(nic), 24))
	}
	if settings.DHCP6 {
		b := s.lease(nic).As4()
		addresses = append(addresses, netip.MustParsePrefix(fmt.Sprintf("fd00:%d::%d:%d/64", b[0], b[2], b[3])))
	}
	if mac, err := net.ParseMAC(nic.MAC); err == nil {
		linkLocal := [16]byte{0xfe, 0x80, 8: mac[0] ^ 2, mac[1], mac[2], 0xff, 0xfe, mac[3], mac[4], mac[5]}
		addresses = append(addresses, netip.PrefixFrom(netip.AddrFrom16(linkLocal), 64))
	}
	return addresses
}

// lease returns the address that a NIC keeps for as long as its VM exists.
func (s *Server) lease(nic leaseKey) netip.Addr {
	if address, ok := s.leases[nic]; ok {
		return address
	}
	taken := make(map[netip.Addr]bool, len(s.leases))
	for _, address := range s.leases {
		taken[address] = true
	}
	address := netip.MustParseAddr(cmp.Or(firstLease[nic.Network], firstLeaseElsewhere))
	for taken[address] || address.As4()[3] < 100 || address.As4()[3] == 255 {
		address = address.Next()
	}
	s.leases[nic] = address
	return address
}

// report sets what Tools says. Without a host name or NICs, it is not running.
func (s *Server) report(vm *simulator.VirtualMachine, hostName string, nics []types.GuestNicInfo) {
	guest := vm.Guest
	guest.HostName, guest.Net, guest.IpAddress = hostName, nics, ""
	guest.GuestState, guest.ToolsStatus, guest.ToolsRunningStatus = "running", types.VirtualMachineToolsStatusToolsOk, toolsRunning
	if hostName == "" && len(nics) == 0 {
		guest.GuestState, guest.ToolsStatus = "notRunning", types.VirtualMachineToolsStatusToolsNotRunning
		guest.ToolsRunningStatus = string(types.VirtualMachineToolsRunningStatusGuestToolsNotRunning)
	}
	if len(nics) > 0 && len(nics[0].IpAddress) > 0 {
		guest.IpAddress = nics[0].IpAddress[0]
	}
	vm.Summary.Guest = &types.VirtualMachineGuestSummary{
		GuestId: vm.Config.GuestId, HostName: hostName, IpAddress: guest.IpAddress,
		ToolsStatus: guest.ToolsStatus, ToolsRunningStatus: guest.ToolsRunningStatus,
	}
	s.changes.note(vm.Self)
}

// SetGuest has a VM's Tools report this until the VM is powered off. With no host name and no NICs, Tools stops.
func (s *Server) SetGuest(vm types.ManagedObjectReference, hostName string, nics []types.GuestNicInfo) {
	s.do(func() {
		if vm, ok := s.registry.Get(vm).(*simulator.VirtualMachine); ok {
			s.report(vm, hostName, copyOf(&types.ArrayOfGuestNicInfo{GuestNicInfo: nics}).GuestNicInfo)
		}
	})
}

// AddVMs creates running VMs cheaply: each has a NIC on ClusterNet, and no other device.
func (s *Server) AddVMs(names ...string) {
	s.do(func() {
		for _, name := range names {
			resources := types.DefaultResourceConfigSpec()
			s.boot(s.install(record{
				Folder: s.datacenter.VmFolder, Pool: s.cluster.ResourcePool, Host: *s.emptiestHost(),
				PowerState: types.VirtualMachinePowerStatePoweredOn,
				Config: types.VirtualMachineConfigInfo{
					Name: name, Uuid: uuid.NewString(), InstanceUuid: uuid.NewString(), ChangeVersion: "1",
					GuestId: s.template.Config.GuestId, Version: s.template.Config.Version,
					Files:         types.VirtualMachineFileInfo{VmPathName: fmt.Sprintf("[%s] %s/%[2]s.vmx", Datastore, name)},
					CpuAllocation: &resources.CpuAllocation, MemoryAllocation: &resources.MemoryAllocation,
					Hardware: types.VirtualHardware{NumCPU: 2, MemoryMB: 2048, Device: []types.BaseVirtualDevice{s.newNIC(ClusterNet)}},
				},
			}))
		}
	})
}
