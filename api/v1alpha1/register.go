// Package v1alpha1 holds the kinds that are recipes: each expands into several
// resources.
//
// +kubebuilder:object:generate=true
// +groupName=plumb.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the apiVersion of the kinds in this package.
var GroupVersion = schema.GroupVersion{Group: "plumb.dev", Version: "v1alpha1"}

var builder = runtime.NewSchemeBuilder(addKnownTypes)

// AddToScheme registers the kinds in this package.
var AddToScheme = builder.AddToScheme

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&InstanceGroup{}, &InstanceGroupList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
