// Package guest turns what vCenter knows of the inside of a VM into the classifier's input.
package guest

import (
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/cloud/vsphere/guestinfo"
)

// noDevice is the device of an interface that the guest created for itself, such as a bridge or a tunnel.
const noDevice = -1

// Of returns what VMware Tools reports of a VM's virtual NICs, and the static addresses of its metadata.
func Of(inventory *client.Inventory, vm *mo.VirtualMachine) address.Guest {
	if vm.Guest == nil || vm.Config == nil {
		return address.Guest{}
	}
	guest := address.Guest{HostName: vm.Guest.HostName, Static: guestinfo.StaticAddresses(client.ExtraConfig(vm.Config))}
	for _, nic := range vm.Guest.Net {
		if nic.DeviceConfigId != noDevice {
			guest.NICs = append(guest.NICs, address.NIC{Network: networkOf(inventory, vm, nic), IPs: nic.IpAddress})
		}
	}
	return guest
}

// networkOf uses the guest's report, as the vSphere cloud provider does. Only a distributed port group that the
// report leaves unnamed is looked up.
func networkOf(inventory *client.Inventory, vm *mo.VirtualMachine, nic types.GuestNicInfo) string {
	if nic.Network != "" {
		return nic.Network
	}
	for _, device := range vm.Config.Hardware.Device {
		d := device.GetVirtualDevice()
		if _, distributed := d.Backing.(*types.VirtualEthernetCardDistributedVirtualPortBackingInfo); distributed && d.Key == nic.DeviceConfigId {
			return inventory.NetworkName(device)
		}
	}
	return ""
}
