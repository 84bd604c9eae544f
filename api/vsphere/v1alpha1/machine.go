package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
)

// VSphereMachine is a virtual machine, cloned from a template. It stands
// alone, or is the infrastructure of a Cluster API Machine.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:resource:categories=plumb;vsphere;cluster-api
// +kubebuilder:printcolumn:name=ID,type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name=Power,type=string,JSONPath=`.status.powerState`
// +kubebuilder:printcolumn:name=Internal-IP,type=string,JSONPath=`.status.addresses[?(@.type=="InternalIP")].address`
// +kubebuilder:printcolumn:name=External-IP,type=string,JSONPath=`.status.addresses[?(@.type=="ExternalIP")].address`
// +kubebuilder:printcolumn:name=Available,type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].message`
type VSphereMachine struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec VSphereMachineSpec `json:"spec"`

	// status is what was last seen in vCenter. It is ignored in a manifest.
	Status VSphereMachineStatus `json:"status,omitempty,omitzero"`
}

// VSphereMachineSpec is the desired state of a virtual machine.
// +kubebuilder:validation:XValidation:rule="!has(self.identityRef) || has(self.server)",message="identityRef needs server, which says where its credentials are sent"
type VSphereMachineSpec struct {
	// server is the vCenter's host name or address, with a port unless that is
	// 443. Omitted, it is the VSphereCluster's, or else the only vCenter that
	// Plumb was started with.
	Server Server `json:"server,omitempty"`

	// thumbprint pins the vCenter's certificate by its SHA-256 or SHA-1 sum, in
	// pairs of hex digits with colons between them. Omitted, the certificate is
	// verified as Plumb's configuration says, or by the system's authorities.
	Thumbprint Thumbprint `json:"thumbprint,omitempty"`

	// identityRef says where the operator finds this object's credentials. It
	// needs server. Omitted, they are the VSphereCluster's, or else those that
	// Plumb was started with.
	IdentityRef *IdentityRef `json:"identityRef,omitempty"`

	// template is the name, inventory path or instance UUID of the VM or
	// template to clone.
	// +required
	Template Path `json:"template"`

	// cloneMode is linkedClone to share the disks of one of the template's
	// snapshots, or fullClone to copy them. Omitted, it is linkedClone if the
	// template has a snapshot and none of its disks is to grow.
	CloneMode CloneMode `json:"cloneMode,omitempty"`

	// snapshot names the snapshot that a linked clone starts from. Omitted, it
	// is the template's current one.
	Snapshot Path `json:"snapshot,omitempty"`

	// datacenter is the name or path of the VM's datacenter. Omitted, it is the
	// only one.
	Datacenter Path `json:"datacenter,omitempty"`

	// folder is the name or path of the VM's folder. Omitted, it is the
	// datacenter's own folder for VMs.
	Folder Path `json:"folder,omitempty"`

	// resourcePool is the name or path of the VM's resource pool. Omitted, it is
	// the top one of the datacenter's only cluster or host.
	ResourcePool Path `json:"resourcePool,omitempty"`

	// datastore is the name or path of the datastore for the VM's files.
	// Omitted, it is one that suits storagePolicyName, or else the only one.
	Datastore Path `json:"datastore,omitempty"`

	// storagePolicyName names the storage policy of the VM and its disks.
	// Omitted, none is asked for.
	StoragePolicyName Path `json:"storagePolicyName,omitempty"`

	// antiAffinityGroup keeps the machines of one owner and namespace that name
	// the same group on different hosts, as far as there are hosts. Omitted, the
	// group is the Machine's control plane or deployment, or else there is none.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	AntiAffinityGroup string `json:"antiAffinityGroup,omitempty"`

	// hostAffinity keeps the VM on some hosts. Omitted, any host will do.
	HostAffinity *HostAffinity `json:"hostAffinity,omitempty"`

	// numCPUs is the number of virtual processors. Omitted, it is the template's.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=4096
	NumCPUs int32 `json:"numCPUs,omitempty"`

	// numCoresPerSocket is how many of those processors share a socket. Omitted,
	// it is the template's.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=4096
	NumCoresPerSocket *int32 `json:"numCoresPerSocket,omitempty"`

	// memoryMiB is the size of the memory. Omitted, it is the template's.
	// +kubebuilder:validation:Minimum=4
	MemoryMiB int64 `json:"memoryMiB,omitempty"`

	// resources reserves and limits the VM's share of its host.
	Resources Resources `json:"resources,omitempty,omitzero"`

	// diskGiB grows the template's first disk, which can't shrink. Omitted, the
	// disk keeps its size.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65536
	DiskGiB int32 `json:"diskGiB,omitempty"`

	// additionalDisksGiB grows the template's further disks, in their order.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:Minimum=1
	// +kubebuilder:validation:items:Maximum=65536
	AdditionalDisksGiB []int32 `json:"additionalDisksGiB,omitempty"`

	// dataDisks are new, empty disks on the first disk's controller.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=29
	DataDisks []DataDisk `json:"dataDisks,omitempty"`

	// network declares the VM's interfaces, which replace the template's.
	// +required
	Network NetworkSpec `json:"network"`

	// addressRules decide the type of each address in the status, and never
	// change the VM. Omitted, they are the VSphereCluster's; with none at all,
	// every address is an ExternalIP.
	AddressRules *AddressRules `json:"addressRules,omitempty"`

	// userData is what cloud-init or Ignition is given at first boot. Omitted,
	// there is none. A Machine's bootstrap data takes its place.
	UserData *UserData `json:"userData,omitempty"`

	// tagIDs are the URNs of the tags to attach to the VM.
	// +listType=set
	// +kubebuilder:validation:MaxItems=128
	TagIDs []openstack.Text `json:"tagIDs,omitempty"`

	// customVMXKeys are advanced settings of the VM.
	// +kubebuilder:validation:MaxProperties=256
	CustomVMXKeys map[string]string `json:"customVMXKeys,omitempty"`

	// pciDevices are passed through from the host. With any, all of the VM's
	// memory is reserved.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	PCIDevices []PCIDevice `json:"pciDevices,omitempty"`

	// os is Linux or Windows, whose names are cut to 15 characters. Omitted, it
	// is Linux.
	OS OS `json:"os,omitempty"`

	// hardwareVersion, such as vmx-19, is what the virtual hardware is upgraded
	// to. Omitted, it is the template's.
	// +kubebuilder:validation:Pattern=`^vmx-[0-9]{1,3}$`
	HardwareVersion string `json:"hardwareVersion,omitempty"`

	// nestedHV lets the guest run a hypervisor. Omitted, it is as in the template.
	NestedHV *bool `json:"nestedHV,omitempty"`

	// ftEncryptionMode says whether Fault Tolerance's traffic is encrypted.
	// Omitted, it is as in the template.
	// +kubebuilder:validation:Enum=ftEncryptionDisabled;ftEncryptionOpportunistic;ftEncryptionRequired
	FTEncryptionMode string `json:"ftEncryptionMode,omitempty"`

	// migrateEncryption says whether vMotion's traffic is encrypted. Omitted, it
	// is as in the template.
	// +kubebuilder:validation:Enum=disabled;opportunistic;required
	MigrateEncryption string `json:"migrateEncryption,omitempty"`

	// cryptoKeyID is the id of the key that encrypts the VM.
	CryptoKeyID openstack.Text `json:"cryptoKeyID,omitempty"`

	// cryptoProfile names the storage policy that encrypts the VM.
	CryptoProfile openstack.Text `json:"cryptoProfile,omitempty"`

	// powerOffMode says how the VM is stopped: hard cuts the power, soft waits
	// for the guest to shut down, and trySoft waits only for the timeout.
	// Omitted, it is trySoft for a restart and hard for a delete.
	PowerOffMode PowerOffMode `json:"powerOffMode,omitempty"`

	// guestSoftPowerOffTimeoutSeconds is how long trySoft waits for the guest.
	// Omitted, it is 300.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=86400
	GuestSoftPowerOffTimeoutSeconds int32 `json:"guestSoftPowerOffTimeoutSeconds,omitempty"`

	// naming derives the VM's name. Omitted, it is the object's name.
	Naming Naming `json:"naming,omitempty,omitzero"`

	// providerID is vsphere:// and a BIOS UUID. It binds the machine to that
	// VM, which is taken over if it has no mark, and is never recreated or
	// replaced. Under Cluster API, the operator writes it.
	// +kubebuilder:validation:Pattern=`^vsphere://[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`
	ProviderID string `json:"providerID,omitempty"`

	// foreign says what happens to what others add to the VM.
	Foreign MachineForeign `json:"foreign,omitempty,omitzero"`

	// managedOptions tunes how the VM is treated.
	ManagedOptions *openstack.ManagedOptions `json:"managedOptions,omitempty"`
}
