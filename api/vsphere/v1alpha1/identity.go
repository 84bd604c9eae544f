package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
)

// IdentityRef points to a vCenter account.
type IdentityRef struct {
	// kind says what name is the name of.
	// +required
	// +kubebuilder:validation:Enum=Secret;VSphereClusterIdentity
	Kind string `json:"kind"`

	// name names a Secret in the same namespace, with the keys server, username
	// and password; or a VSphereClusterIdentity that allows this namespace.
	// +required
	Name openstack.Ref `json:"name"`
}

// KindIdentity is the kind of an IdentityRef that is not to a Secret.
const KindIdentity = "VSphereClusterIdentity"

// VSphereClusterIdentity shares a vCenter account with some namespaces, whose
// users cannot read its password.
// +kubebuilder:object:root=true
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move-hierarchy="
// +kubebuilder:resource:scope=Cluster,categories=cluster-api
// +kubebuilder:printcolumn:name=Secret,type=string,JSONPath=`.spec.secretName`
type VSphereClusterIdentity struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec VSphereClusterIdentitySpec `json:"spec"`
}

// VSphereClusterIdentitySpec says which account is shared, and with whom.
type VSphereClusterIdentitySpec struct {
	// secretName names a Secret in the operator's own namespace, with the keys
	// server, username and password.
	// +required
	SecretName openstack.Ref `json:"secretName"`

	// allowedNamespaces says who may use the account. Omitted, nobody may.
	AllowedNamespaces *AllowedNamespaces `json:"allowedNamespaces,omitempty"`
}

// AllowedNamespaces chooses namespaces.
type AllowedNamespaces struct {
	// selector matches the labels of a namespace. Omitted or empty, it matches all.
	Selector metav1.LabelSelector `json:"selector,omitempty,omitzero"`
}
