// Package v1alpha1 holds the kinds for vSphere. Their fields are a superset of
// those of CAPV, Cluster API's provider for vSphere. The schemas set no
// defaults, so an object reads the same from a file as from an API server; each
// field's comment says what omitting it means.
//
// +kubebuilder:object:generate=true
// +groupName=vsphere.plumb.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the apiVersion of the kinds in this package.
var GroupVersion = schema.GroupVersion{Group: "vsphere.plumb.dev", Version: "v1alpha1"}

var builder = runtime.NewSchemeBuilder(addKnownTypes)

// AddToScheme registers the kinds in this package.
var AddToScheme = builder.AddToScheme

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&VSphereMachine{}, &VSphereMachineList{},
		&VSphereMachineTemplate{}, &VSphereMachineTemplateList{},
		&VSphereCluster{}, &VSphereClusterList{},
		&VSphereClusterTemplate{}, &VSphereClusterTemplateList{},
		&VSphereClusterIdentity{}, &VSphereClusterIdentityList{},
		&VSphereDeploymentZone{}, &VSphereDeploymentZoneList{},
		&VSphereFailureDomain{}, &VSphereFailureDomainList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
