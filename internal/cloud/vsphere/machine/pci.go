package machine

import (
	"fmt"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	api "plumb.dev/plumb/api/vsphere/v1alpha1"
)

// pci is a device of the host, or with vGPU a share of one.
type pci struct {
	vendor, device int32
	label, vGPU    string
}

func (p pci) String() string {
	if p.vGPU != "" {
		return "vGPU " + p.vGPU
	}
	return strings.TrimSpace(fmt.Sprintf("%04x:%04x %s", p.vendor, p.device, p.label))
}

func desirePCI(d api.PCIDevice) pci {
	if d.VendorID == nil || d.DeviceID == nil {
		return pci{vGPU: d.VGPUProfile}
	}
	return pci{vendor: *d.VendorID, device: *d.DeviceID, label: d.CustomLabel}
}

var passthroughsOf = devicesOf[*types.VirtualPCIPassthrough]

func observePCI(devices object.VirtualDeviceList) (all []pci) {
	for _, device := range passthroughsOf(devices) {
		p := pci{label: "of one host"}
		switch backing := device.GetVirtualDevice().Backing.(type) {
		case *types.VirtualPCIPassthroughVmiopBackingInfo:
			p = pci{vGPU: backing.Vgpu}
		case *types.VirtualPCIPassthroughDynamicBackingInfo:
			p.label = backing.CustomLabel
			if len(backing.AllowedDevice) > 0 {
				p.vendor, p.device = backing.AllowedDevice[0].VendorId, backing.AllowedDevice[0].DeviceId
			}
		}
		all = append(all, p)
	}
	return all
}

// changePCI replaces all of the devices: they hold no state, and the VM is off.
func (r *request) changePCI(devices object.VirtualDeviceList, want []pci) {
	for _, device := range passthroughsOf(devices) {
		r.change(types.VirtualDeviceConfigSpecOperationRemove, device)
	}
	for _, p := range want {
		device := &types.VirtualPCIPassthrough{}
		device.Key, device.Backing = r.newKey(), &types.VirtualPCIPassthroughVmiopBackingInfo{Vgpu: p.vGPU}
		if p.vGPU == "" {
			device.Backing = &types.VirtualPCIPassthroughDynamicBackingInfo{
				AllowedDevice: []types.VirtualPCIPassthroughAllowedDevice{{VendorId: p.vendor, DeviceId: p.device}}, CustomLabel: p.label,
			}
		}
		r.change(types.VirtualDeviceConfigSpecOperationAdd, device)
	}
	r.MemoryReservationLockedToMax, r.notes[pciNote] = new(len(want) > 0), yes
}
