package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
)

// VSphereCluster is the infrastructure of a Cluster API cluster: what its
// machines have in common. By itself it creates nothing.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:resource:categories=plumb;vsphere;cluster-api
// +kubebuilder:printcolumn:name=Server,type=string,JSONPath=`.spec.server`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type VSphereCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec VSphereClusterSpec `json:"spec"`

	// status says whether machines can be created. It is ignored in a manifest.
	Status VSphereClusterStatus `json:"status,omitempty,omitzero"`
}

// VSphereClusterSpec is what the machines of a cluster have in common.
type VSphereClusterSpec struct {
	// server is the vCenter's host name or address, with a port unless that is
	// 443. Omitted, it is the only vCenter that the operator was started with.
	Server Server `json:"server,omitempty"`

	// thumbprint pins the vCenter's certificate, as a VSphereMachine's does.
	Thumbprint Thumbprint `json:"thumbprint,omitempty"`

	// identityRef says where the credentials are. It needs server. Omitted,
	// those that the operator was started with are used.
	IdentityRef *IdentityRef `json:"identityRef,omitempty"`

	// controlPlaneEndpoint is copied to the Cluster. Something else, such as
	// kube-vip, has to answer there.
	ControlPlaneEndpoint Endpoint `json:"controlPlaneEndpoint,omitempty,omitzero"`

	// failureDomainSelector chooses, among the VSphereDeploymentZones of the
	// same server, those to offer as failure domains. Omitted, there are none;
	// {} chooses all.
	FailureDomainSelector *metav1.LabelSelector `json:"failureDomainSelector,omitempty"`

	// disableClusterModule turns anti-affinity off. Omitted, the machines of the
	// control plane, and those of each MachineDeployment, are kept apart.
	DisableClusterModule bool `json:"disableClusterModule,omitempty"`

	// addressRules decide the type of each address of every machine that has no
	// rules of its own. They never change a VM. Omitted, every address is an
	// ExternalIP.
	AddressRules *AddressRules `json:"addressRules,omitempty"`
}

// Endpoint is where a cluster's API server is reached.
type Endpoint struct {
	// host is a name or an address.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	Host string `json:"host,omitempty"`

	// port is a TCP port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`
}

// VSphereClusterStatus says whether a cluster's machines can be created.
type VSphereClusterStatus struct {
	// initialization is for Cluster API.
	Initialization Initialization `json:"initialization,omitempty,omitzero"`

	// failureDomains are the zones that spec.failureDomainSelector chooses.
	// +listType=map
	// +listMapKey=name
	FailureDomains []FailureDomain `json:"failureDomains,omitempty"`

	// vCenterVersion is the version that the vCenter gave at the latest login.
	VCenterVersion string `json:"vCenterVersion,omitempty"`

	openstack.SyncStatus `json:",inline"`
}

// Initialization tells Cluster API how far an object has progressed.
type Initialization struct {
	// provisioned becomes true when the object is first usable, and stays so.
	// What happens later is in the conditions.
	Provisioned bool `json:"provisioned,omitempty"`
}

// FailureDomain is a VSphereDeploymentZone as Cluster API is told of it.
type FailureDomain struct {
	// name is the zone's name, which is what a Machine's failureDomain holds.
	// +required
	Name string `json:"name"`

	// controlPlane says whether control plane machines may be placed there.
	// +optional
	ControlPlane bool `json:"controlPlane"`

	// attributes holds the names of the region and the zone, each under its tag category.
	Attributes map[string]string `json:"attributes,omitempty"`
}

// VSphereClusterTemplate describes the VSphereClusters of a ClusterClass.
// +kubebuilder:object:root=true
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:resource:categories=plumb;vsphere;cluster-api
// +kubebuilder:printcolumn:name=Server,type=string,JSONPath=`.spec.template.spec.server`
type VSphereClusterTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec VSphereClusterTemplateSpec `json:"spec"`
}

// VSphereClusterTemplateSpec wraps the description of a cluster.
type VSphereClusterTemplateSpec struct {
	// template is what each VSphereCluster is created from.
	// +required
	Template ClusterTemplate `json:"template"`
}

// ClusterTemplate is a VSphereCluster without a name.
type ClusterTemplate struct {
	// metadata is for the objects that Cluster API creates from the template.
	Metadata TemplateMetadata `json:"metadata,omitempty,omitzero"`

	// spec is each cluster's spec, with the fields of a VSphereCluster's.
	// +required
	Spec VSphereClusterSpec `json:"spec"`
}
