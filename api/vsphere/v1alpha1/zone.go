package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
)

// VSphereDeploymentZone is a place for machines. Its name is what a Machine's
// failureDomain holds.
// +kubebuilder:object:root=true
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move-hierarchy="
// +kubebuilder:resource:scope=Cluster,categories=cluster-api
// +kubebuilder:printcolumn:name=Server,type=string,JSONPath=`.spec.server`
// +kubebuilder:printcolumn:name=Failure-Domain,type=string,JSONPath=`.spec.failureDomain`
type VSphereDeploymentZone struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec VSphereDeploymentZoneSpec `json:"spec"`
}

// VSphereDeploymentZoneSpec says where in a failure domain machines are placed.
type VSphereDeploymentZoneSpec struct {
	// server is the zone's vCenter. The zone serves only the VSphereClusters with
	// the same server.
	Server Server `json:"server,omitempty"`

	// failureDomain names a VSphereFailureDomain.
	// +required
	FailureDomain openstack.Ref `json:"failureDomain"`

	// controlPlane says whether control plane machines may be placed there.
	// Omitted, they may.
	ControlPlane *bool `json:"controlPlane,omitempty"`

	// placementConstraint overrides the fields of the same names in each machine.
	PlacementConstraint PlacementConstraint `json:"placementConstraint,omitempty,omitzero"`
}

// PlacementConstraint is a zone's part of vCenter's inventory.
type PlacementConstraint struct {
	// resourcePool is the name or path of the VMs' resource pool.
	ResourcePool Path `json:"resourcePool,omitempty"`

	// folder is the name or path of the VMs' folder.
	Folder Path `json:"folder,omitempty"`
}

// VSphereFailureDomain is a part of a vCenter that may fail by itself.
// +kubebuilder:object:root=true
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move-hierarchy="
// +kubebuilder:resource:scope=Cluster,categories=cluster-api
// +kubebuilder:printcolumn:name=Region,type=string,JSONPath=`.spec.region.name`
// +kubebuilder:printcolumn:name=Zone,type=string,JSONPath=`.spec.zone.name`
type VSphereFailureDomain struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec VSphereFailureDomainSpec `json:"spec"`
}

// VSphereFailureDomainSpec names a failure domain, and says what it is made of.
type VSphereFailureDomainSpec struct {
	// region is published among the failure domain's attributes. Plumb neither
	// creates nor checks its tag.
	// +required
	Region Area `json:"region"`

	// zone is published likewise.
	// +required
	Zone Area `json:"zone"`

	// topology places each machine in this failure domain.
	// +required
	Topology Topology `json:"topology"`
}

// Area is a region or a zone, as vCenter's tags name it.
type Area struct {
	// name is the tag's name.
	// +required
	Name openstack.Text `json:"name"`

	// tagCategory is the tag's category.
	// +required
	TagCategory openstack.Text `json:"tagCategory"`

	// type is what has the tag. ComputeCluster needs topology.computeCluster, and
	// HostGroup needs topology.hosts.
	// +required
	// +kubebuilder:validation:Enum=Datacenter;ComputeCluster;HostGroup
	Type string `json:"type"`
}

// Topology is what a failure domain overrides in each of its machines.
type Topology struct {
	// datacenter is the name or path of the VMs' datacenter.
	// +required
	Datacenter Path `json:"datacenter"`

	// computeCluster is the name or path of the cluster that a new VM's resource
	// pool has to be in. Its top pool serves a machine that is given no other.
	ComputeCluster Path `json:"computeCluster,omitempty"`

	// hosts is each machine's hostAffinity.
	Hosts *HostAffinity `json:"hosts,omitempty"`

	// datastore is the name or path of the VMs' datastore.
	Datastore Path `json:"datastore,omitempty"`

	// template is the VM or template to clone.
	Template Path `json:"template,omitempty"`

	// networks replace the networks of a machine's devices, by position. Those
	// left over add devices that have no address.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Networks []Path `json:"networks,omitempty"`

	// networkConfigurations are used instead of networks, and can set more of
	// each device.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	NetworkConfigurations []NetworkConfiguration `json:"networkConfigurations,omitempty"`
}

// NetworkConfiguration overrides a machine's device. What is omitted stays as the machine has it.
type NetworkConfiguration struct {
	// networkName is the name or path of the network or port group.
	// +required
	NetworkName Path `json:"networkName"`

	// dhcp4 says whether the guest leases an IPv4 address.
	DHCP4 *bool `json:"dhcp4,omitempty"`

	// dhcp6 says whether the guest leases an IPv6 address.
	DHCP6 *bool `json:"dhcp6,omitempty"`

	// dhcp4Overrides tunes what the guest takes from an IPv4 lease.
	DHCP4Overrides *DHCPOverrides `json:"dhcp4Overrides,omitempty"`

	// dhcp6Overrides tunes what the guest takes from an IPv6 lease.
	DHCP6Overrides *DHCPOverrides `json:"dhcp6Overrides,omitempty"`

	// nameservers are the addresses of DNS servers, in order.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Nameservers []openstack.IP `json:"nameservers,omitempty"`

	// searchDomains are tried, in order, for names without a domain.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	SearchDomains []openstack.Text `json:"searchDomains,omitempty"`

	// addressesFromPools each give the device an address.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	AddressesFromPools []PoolRef `json:"addressesFromPools,omitempty"`
}
