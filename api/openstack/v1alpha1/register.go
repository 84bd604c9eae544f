// Package v1alpha1 holds the kinds that each stand for one OpenStack resource.
// Their fields are a superset of those of ORC, the OpenStack Resource
// Controller. The schemas set no defaults, so an object reads the same from a
// file as from an API server; each field's comment says what omitting it means.
//
// +kubebuilder:object:generate=true
// +groupName=openstack.plumb.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the apiVersion of the kinds in this package.
var GroupVersion = schema.GroupVersion{Group: "openstack.plumb.dev", Version: "v1alpha1"}

var builder = runtime.NewSchemeBuilder(addKnownTypes)

// AddToScheme registers the kinds in this package.
var AddToScheme = builder.AddToScheme

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&AddressScope{}, &AddressScopeList{},
		&Flavor{}, &FlavorList{},
		&FloatingIP{}, &FloatingIPList{},
		&Image{}, &ImageList{},
		&KeyPair{}, &KeyPairList{},
		&LoadBalancer{}, &LoadBalancerList{},
		&Network{}, &NetworkList{},
		&Port{}, &PortList{},
		&Project{}, &ProjectList{},
		&Router{}, &RouterList{},
		&RouterInterface{}, &RouterInterfaceList{},
		&SecurityGroup{}, &SecurityGroupList{},
		&Server{}, &ServerList{},
		&ServerGroup{}, &ServerGroupList{},
		&Subnet{}, &SubnetList{},
		&Trunk{}, &TrunkList{},
		&Volume{}, &VolumeList{},
		&VolumeType{}, &VolumeTypeList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
