// Package v1alpha1 holds the kinds that each represent one OpenStack resource.
// Their fields are a superset of those of ORC, the OpenStack Resource
// Controller. The schemas set no defaults, so an object reads the same from a
// file as from an API server; each field's comment says what omitting it means.
//
// +kubebuilder:object:generate=true
// +groupName=openstack.plumb.dev
package v1alpha1

import "k8s.io/apimachinery/pkg/runtime/schema"

// GroupVersion is the apiVersion of the kinds in this package.
var GroupVersion = schema.GroupVersion{Group: "openstack.plumb.dev", Version: "v1alpha1"}
