// Package object joins the API's objects to the engine: it expands an object into wants,
// and writes what the engine reports into its status. Every way of running Plumb shares it.
package object

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/api/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack"
	vms "plumb.dev/plumb/internal/cloud/vsphere"
	"plumb.dev/plumb/internal/engine"
)

// Object is a pointer to one of the API's kinds.
type Object interface {
	metav1.Object
	runtime.Object
}

// KeyOf names an object. It uses the Go type, because an API client leaves TypeMeta empty.
func KeyOf(obj Object) engine.Key {
	return engine.Key{Kind: reflect.TypeOf(obj).Elem().Name(), Namespace: cmp.Or(obj.GetNamespace(), engine.DefaultNamespace), Name: obj.GetName()}
}

// Kinds returns an empty object of every kind that has a status.
func Kinds() []Object {
	all := []Object{&v1alpha1.InstanceGroup{}, &vsphere.VSphereMachine{}, &vsphere.VSphereCluster{}}
	for _, name := range slices.Sorted(maps.Keys(bindings)) {
		all = append(all, bindings[name].empty.DeepCopyObject().(Object))
	}
	return all
}

// Drivers returns every kind of every cloud without a session, for checking specs and describing fields.
func Drivers() []*engine.Driver { return append(openstack.Drivers(nil), vms.Drivers(nil)...) }

// Settings are what an object says to the operator, beside what it declares of the cloud.
type Settings struct {
	Credentials          *api.CloudCredentialsRef
	Period               time.Duration
	ReportsDrift, Paused bool
	// Approved is the digest of a plan that may disrupt.
	Approved string
}

// SettingsOf reads an object's settings from its spec and its annotations.
func SettingsOf(obj Object) Settings {
	paused, annotated := obj.GetAnnotations()[api.AnnotationPaused]
	s := Settings{Paused: annotated && paused != "false", Approved: obj.GetAnnotations()[api.AnnotationAllowDisruption]}
	switch obj := obj.(type) {
	case *v1alpha1.InstanceGroup:
		s.Credentials = obj.Spec.CloudCredentialsRef
		s.ReportsDrift = obj.Spec.ManagedOptions != nil && obj.Spec.ManagedOptions.OnDrift == api.OnDriftReport
	case *vsphere.VSphereMachine:
		s.ReportsDrift = obj.Spec.ManagedOptions != nil && obj.Spec.ManagedOptions.OnDrift == api.OnDriftReport
	case api.Object:
		spec := obj.Common().Spec
		s.Credentials, s.Period = spec.CloudCredentialsRef, cmp.Or(spec.ResyncPeriod, &metav1.Duration{}).Duration
		s.ReportsDrift = spec.ManagedOptions != nil && spec.ManagedOptions.OnDrift == api.OnDriftReport
	}
	return s
}

// binding reaches the parts of an object whose types depend on its kind.
type binding struct {
	empty api.Object
	// desired and imported return what a want's Spec holds: nil, or a value of the kind's spec or filter type.
	desired  func(api.Object) any
	imported func(api.Object) (id string, filter any)
	observe  func(obj api.Object, status any)
}

// bindRouterInterface is for the one kind whose spec is the resource itself. It cannot be imported.
func bindRouterInterface() binding {
	return binding{
		empty:   &api.RouterInterface{},
		desired: func(obj api.Object) any { return obj.(*api.RouterInterface).Spec },
		observe: func(api.Object, any) {},
	}
}

func importable[F, S any](empty api.Importable[F, S]) binding {
	return binding{
		empty: empty,
		imported: func(obj api.Object) (string, any) {
			id, filter := obj.(api.Importable[F, S]).Imported()
			if id != "" {
				return id, nil
			}
			return "", *cmp.Or(filter, new(F))
		},
		observe: func(obj api.Object, status any) {
			observed, _ := status.(*S)
			obj.(api.Importable[F, S]).SetObserved(observed)
		},
	}
}

func manageable[R, F, S any](empty api.Manageable[R, F, S]) binding {
	b := importable[F, S](empty)
	b.desired = func(obj api.Object) any { return *cmp.Or(obj.(api.Manageable[R, F, S]).Desired(), new(R)) }
	return b
}

func typed(obj Object) Object {
	version := api.GroupVersion
	if _, ok := obj.(*vsphere.VSphereMachine); ok {
		version = vsphere.GroupVersion
	}
	obj.GetObjectKind().SetGroupVersionKind(version.WithKind(KeyOf(obj).Kind))
	return obj
}
