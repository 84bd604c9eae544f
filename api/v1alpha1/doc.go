// Package v1alpha1 holds the kinds that are recipes: each expands into several
// resources.
//
// +kubebuilder:object:generate=true
// +groupName=plumb.dev
package v1alpha1

import "k8s.io/apimachinery/pkg/runtime/schema"

// GroupVersion is the apiVersion of the kinds in this package.
var GroupVersion = schema.GroupVersion{Group: "plumb.dev", Version: "v1alpha1"}
