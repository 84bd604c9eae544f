package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// VSphereMachineTemplate describes the machines of an InstanceGroup, or of a
// control plane or a MachineDeployment. By itself it creates nothing.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:resource:categories=plumb;vsphere;cluster-api
// +kubebuilder:printcolumn:name=Template,type=string,JSONPath=`.spec.template.spec.template`
type VSphereMachineTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec VSphereMachineTemplateSpec `json:"spec"`

	// status lets an autoscaler scale up from zero. It is ignored in a manifest.
	Status VSphereMachineTemplateStatus `json:"status,omitempty,omitzero"`
}

// VSphereMachineTemplateSpec wraps the description of a machine.
type VSphereMachineTemplateSpec struct {
	// template is what each machine is created from.
	// +required
	Template MachineTemplate `json:"template"`
}

// MachineTemplate is a VSphereMachine without a name.
type MachineTemplate struct {
	// metadata is for the objects that Cluster API creates from a template. An
	// InstanceGroup creates none, so there it has no effect.
	Metadata TemplateMetadata `json:"metadata,omitempty,omitzero"`

	// spec is each machine's spec, with the fields of a VSphereMachine's.
	// +required
	// +kubebuilder:validation:XValidation:rule="!has(self.providerID)",message="providerID names one VM, so a template cannot have it; remove it"
	Spec VSphereMachineSpec `json:"spec"`
}

// TemplateMetadata is the metadata of the objects created from a template.
type TemplateMetadata struct {
	// labels are each object's labels.
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are each object's annotations.
	Annotations map[string]string `json:"annotations,omitempty"`
}

// VSphereMachineTemplateStatus describes the Node that a machine would be.
type VSphereMachineTemplateStatus struct {
	// capacity has cpu if the template sets numCPUs, memory if it sets
	// memoryMiB, and ephemeral-storage if it sets diskGiB.
	Capacity map[string]resource.Quantity `json:"capacity,omitempty"`

	// nodeInfo describes the guest.
	NodeInfo NodeInfo `json:"nodeInfo,omitempty,omitzero"`
}

// NodeInfo describes a guest in terms of a Node's labels.
type NodeInfo struct {
	// architecture is amd64.
	Architecture string `json:"architecture,omitempty"`

	// operatingSystem is linux or windows.
	OperatingSystem string `json:"operatingSystem,omitempty"`
}
