package v1alpha1

import openstack "plumb.dev/plumb/api/openstack/v1alpha1"

// VSphereMachineStatus is what was last seen of a virtual machine.
type VSphereMachineStatus struct {
	// id is the VM's BIOS UUID. It stays when the VM vanishes.
	ID string `json:"id,omitempty"`

	// addresses are those that the guest reports for its virtual NICs, typed by
	// spec.addressRules, and then the VM's name.
	// +listType=atomic
	Addresses []MachineAddress `json:"addresses,omitempty"`

	// initialization is for Cluster API, as is failureDomain.
	Initialization Initialization `json:"initialization,omitempty,omitzero"`

	// failureDomain is the VSphereDeploymentZone that the VM is in.
	FailureDomain string `json:"failureDomain,omitempty"`

	VirtualMachineStatus `json:",inline"`

	openstack.SyncStatus `json:",inline"`
}

// VirtualMachineStatus is a VM as vCenter shows it.
type VirtualMachineStatus struct {
	// name is the VM's name.
	Name string `json:"name,omitempty"`

	// providerID is vsphere:// and the BIOS UUID, as on the machine's Node.
	ProviderID string `json:"providerID,omitempty"`

	// network lists the virtual NICs, in hardware order.
	// +listType=atomic
	Network []NetworkStatus `json:"network,omitempty"`

	// powerState is poweredOn, poweredOff or suspended.
	PowerState string `json:"powerState,omitempty"`

	// host is the name of the ESXi host that the VM is on.
	Host string `json:"host,omitempty"`

	// numCPUs is the number of virtual processors.
	NumCPUs int32 `json:"numCPUs,omitempty"`

	// memoryMiB is the size of the memory.
	MemoryMiB int64 `json:"memoryMiB,omitempty"`

	// hardwareVersion is the version of the virtual hardware.
	HardwareVersion string `json:"hardwareVersion,omitempty"`
}

// NetworkStatus is a virtual NIC as vCenter shows it.
type NetworkStatus struct {
	// macAddr is the NIC's Ethernet address.
	MACAddr string `json:"macAddr,omitempty"`

	// networkName is the name of its network or port group.
	NetworkName string `json:"networkName,omitempty"`

	// connected says whether its link is up.
	// +optional
	Connected bool `json:"connected"`

	// ipAddrs are the addresses that the guest reports for it.
	// +listType=atomic
	IPAddrs []string `json:"ipAddrs,omitempty"`
}
