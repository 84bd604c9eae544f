package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
)

// Path is a name or a path in vCenter's inventory.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=2048
type Path = string

// Server is a vCenter's host name or address, with a port unless that is 443.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=255
// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9_.:\[\]-]*$`
type Server = string

// Thumbprint is the SHA-256 or SHA-1 sum of a certificate.
// +kubebuilder:validation:Pattern=`^[0-9a-fA-F]{2}((:[0-9a-fA-F]{2}){19}|(:[0-9a-fA-F]{2}){31})$`
type Thumbprint = string

// ProviderIDPrefix and a VM's BIOS UUID make its provider id.
const ProviderIDPrefix = "vsphere://"

// HostAffinity keeps a VM on some of its cluster's hosts, through DRS groups
// and a rule that someone else has created.
type HostAffinity struct {
	// vmGroupName names the VM group, which the VM joins before it first starts.
	// +required
	VMGroupName Path `json:"vmGroupName"`

	// hostGroupName names the host group. A VM does not join unless a rule ties
	// the two groups.
	// +required
	HostGroupName Path `json:"hostGroupName"`
}

// UserData points to a machine's user data.
type UserData struct {
	// secretRef names a Secret that holds the user data under the key value. Its
	// key format is cloud-config, which is assumed, or ignition.
	// +required
	SecretRef openstack.Ref `json:"secretRef"`
}

// CloneMode says whether a clone shares its template's disks.
// +kubebuilder:validation:Enum=fullClone;linkedClone
type CloneMode string

// The values of CloneMode.
const (
	FullClone   CloneMode = "fullClone"
	LinkedClone CloneMode = "linkedClone"
)

// OS is the family of a guest's operating system.
// +kubebuilder:validation:Enum=Linux;Windows
type OS string

// The values of OS.
const (
	Linux   OS = "Linux"
	Windows OS = "Windows"
)

// PowerOffMode says how a VM is stopped.
// +kubebuilder:validation:Enum=hard;soft;trySoft
type PowerOffMode string

// The values of PowerOffMode.
const (
	PowerOffHard    PowerOffMode = "hard"
	PowerOffSoft    PowerOffMode = "soft"
	PowerOffTrySoft PowerOffMode = "trySoft"
)

// Resources reserves and limits a VM's share of its host.
type Resources struct {
	// requests are reserved for the VM.
	Requests ResourceAmounts `json:"requests,omitempty,omitzero"`

	// limits are the most that the VM may use.
	Limits ResourceAmounts `json:"limits,omitempty,omitzero"`

	// shares weigh the VM against others when the host runs short.
	Shares ResourceShares `json:"shares,omitempty,omitzero"`
}

// The pattern of a Quantity admits text that does not decode, such as 1e1.5, and
// one such object would keep the operator from listing any. These have their own.

// ResourceAmounts are amounts of processor time and memory.
type ResourceAmounts struct {
	// cpu is in hertz, such as 2G or 500M. Omitted, it is as in the template.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^[0-9]{1,18}(\.[0-9]{1,9})?([KMGT]i|[kMGT])?$`
	CPU *resource.Quantity `json:"cpu,omitempty"`

	// memory is in bytes, such as 4Gi. Omitted, it is as in the template.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^[0-9]{1,18}(\.[0-9]{1,9})?([KMGT]i|[kMGT])?$`
	Memory *resource.Quantity `json:"memory,omitempty"`
}

// ResourceShares are relative weights.
type ResourceShares struct {
	// cpu is the weight for processor time. Omitted, it is as in the template.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	CPU int32 `json:"cpu,omitempty"`

	// memory is the weight for memory. Omitted, it is as in the template.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	Memory int32 `json:"memory,omitempty"`
}

// DataDisk is a disk that is created for the VM, and deleted with it.
type DataDisk struct {
	// name distinguishes the disk from the machine's others.
	// +required
	Name openstack.Text `json:"name"`

	// sizeGiB is the disk's size, which can only grow.
	// +required
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65536
	SizeGiB int32 `json:"sizeGiB"`

	// provisioningMode says when the disk's space is allocated and zeroed.
	// Omitted, the datastore or the storage policy decides.
	ProvisioningMode ProvisioningMode `json:"provisioningMode,omitempty"`
}

// ProvisioningMode says when a disk's space is allocated and zeroed.
// +kubebuilder:validation:Enum=Thin;Thick;EagerlyZeroed
type ProvisioningMode string

// The values of ProvisioningMode.
const (
	ProvisioningThin          ProvisioningMode = "Thin"
	ProvisioningThick         ProvisioningMode = "Thick"
	ProvisioningEagerlyZeroed ProvisioningMode = "EagerlyZeroed"
)

// PCIDevice is a device of the host, or a share of one of its GPUs.
// +kubebuilder:validation:XValidation:rule="has(self.deviceId) == has(self.vendorId) && has(self.deviceId) != has(self.vGPUProfile)",message="set either deviceId with vendorId, or vGPUProfile"
type PCIDevice struct {
	// deviceId is the device's PCI id, in decimal. It needs vendorId.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65535
	DeviceID *int32 `json:"deviceId,omitempty"`

	// vendorId is the vendor's PCI id, in decimal. It needs deviceId.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65535
	VendorID *int32 `json:"vendorId,omitempty"`

	// vGPUProfile names a virtual GPU's profile. Set this or the two ids.
	VGPUProfile openstack.Text `json:"vGPUProfile,omitempty"`

	// customLabel is the hardware label that the host's device must have.
	// Omitted, any device with the two ids will do.
	CustomLabel openstack.Text `json:"customLabel,omitempty"`
}

// Naming derives a VM's name from its object's.
type Naming struct {
	// template is a Go template that is given .machine.name, and the functions
	// trimSuffix and trunc. The result is cut to 63 characters. Omitted, it is
	// the object's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Template string `json:"template,omitempty"`
}

// MachineForeign is spec.foreign for a VSphereMachine.
type MachineForeign struct {
	// keep lists patterns, such as backup-*, for entries that always stay,
	// whatever their list's policy. They match an entry's name, with * for any
	// text, ? for one character and [a-z] for one of a set.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Keep []openstack.Glob `json:"keep,omitempty"`

	// disks is the policy for disks that someone else attached. Remove detaches
	// them, and never deletes their files. Omitted, it is Keep.
	Disks openstack.ForeignPolicy `json:"disks,omitempty"`

	// tags is the policy for tags that someone else attached. Omitted, it is
	// Keep.
	Tags openstack.ForeignPolicy `json:"tags,omitempty"`

	// customVMXKeys is the policy for advanced settings that someone else
	// added. Only Keep is supported, since vSphere keeps its own settings there
	// too.
	CustomVMXKeys openstack.ForeignPolicy `json:"customVMXKeys,omitempty"`
}
