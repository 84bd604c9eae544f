package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// VSphereMachineTemplate describes the machines of an InstanceGroup. By itself
// it makes nothing.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=plumb;vsphere
// +kubebuilder:printcolumn:name=Template,type=string,JSONPath=`.spec.template.spec.template`
type VSphereMachineTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec VSphereMachineTemplateSpec `json:"spec"`
}

// VSphereMachineTemplateList is a list of VSphereMachineTemplate objects.
// +kubebuilder:object:root=true
type VSphereMachineTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []VSphereMachineTemplate `json:"items"`
}

// VSphereMachineTemplateSpec wraps the description of a machine.
type VSphereMachineTemplateSpec struct {
	// template is what each machine is made from.
	// +required
	Template MachineTemplate `json:"template"`
}

// MachineTemplate is a VSphereMachine without a name.
type MachineTemplate struct {
	// metadata is for the objects that Cluster API makes from a template. An
	// InstanceGroup makes none, so there it has no effect.
	Metadata TemplateMetadata `json:"metadata,omitempty,omitzero"`

	// spec is each machine's spec, with the fields of a VSphereMachine's.
	// +required
	Spec VSphereMachineSpec `json:"spec"`
}

// TemplateMetadata is the metadata of the objects made from a template.
type TemplateMetadata struct {
	// labels are each object's labels.
	Labels map[string]string `json:"labels,omitempty"`

	// annotations are each object's annotations.
	Annotations map[string]string `json:"annotations,omitempty"`
}
