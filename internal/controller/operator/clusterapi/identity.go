package clusterapi

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
)

// Identity returns a VSphereClusterIdentity if a namespace may use it.
func (v *View) Identity(name, namespace string) (*vsphere.VSphereClusterIdentity, error) {
	identity, err := need[vsphere.VSphereClusterIdentity](v, "", name)
	if err != nil {
		return nil, err
	}
	if identity.Spec.AllowedNamespaces == nil {
		return nil, fmt.Errorf("the VSphereClusterIdentity %q allows no namespace; set its spec.allowedNamespaces", name)
	}
	selector, err := metav1.LabelSelectorAsSelector(&identity.Spec.AllowedNamespaces.Selector)
	if err != nil {
		return nil, fmt.Errorf("the selector of the VSphereClusterIdentity %q is not valid: %w", name, err)
	}
	user, err := need[corev1.Namespace](v, "", namespace)
	if err != nil {
		return nil, err
	}
	if !selector.Matches(labels.Set(user.Labels)) {
		return nil, fmt.Errorf("the VSphereClusterIdentity %q does not allow the namespace %q, only those with %s", name, namespace, selector)
	}
	return identity, nil
}
