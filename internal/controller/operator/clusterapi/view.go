// Package clusterapi is Cluster API's infrastructure contract for vSphere. It is pure: given Cluster API's objects, it
// says what a VSphereMachine or a VSphereCluster is to be, what it waits for, and what to report to its owner.
package clusterapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	core "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipam "sigs.k8s.io/cluster-api/api/ipam/v1beta2"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/object"
)

// AddToScheme registers those of Cluster API's kinds that the contract reads.
func AddToScheme(scheme *runtime.Scheme) error {
	return errors.Join(core.AddToScheme(scheme), ipam.AddToScheme(scheme))
}

// Objects are all of one kind. They must not be changed.
type Objects = map[types.NamespacedName]object.Object

// ErrUnread is in the error for a kind whose objects are not known. That is never taken to mean that there are none.
var ErrUnread = errors.New("the operator cannot read the kind")

// View is Kubernetes at one moment.
type View struct {
	// All returns the objects of the same kind as its argument. A kind that is not installed has none.
	All func(like object.Object) (Objects, error)

	// machines holds each Machine under the name of its VSphereMachine, once that has been asked for.
	machines map[types.NamespacedName]*core.Machine
}

type pointer[T any] interface {
	*T
	object.Object
}

// get returns nil if there is no such object.
func get[T any, P pointer[T]](v *View, namespace, name string) (P, error) {
	all, err := v.All(P(new(T)))
	found, _ := all[types.NamespacedName{Namespace: namespace, Name: name}].(P)
	return found, err
}

// need is get for an object that has to be there.
func need[T any, P pointer[T]](v *View, namespace, name string) (P, error) {
	found, err := get[T, P](v, namespace, name)
	if found == nil && err == nil {
		err = fmt.Errorf("waiting for the %s %q, which does not exist", object.KeyOf(P(new(T))).Kind, name)
	}
	return found, err
}

// list returns the objects of a kind by name.
func list[T any, P pointer[T]](v *View) (found []P, err error) {
	all, err := v.All(P(new(T)))
	for _, obj := range all {
		found = append(found, obj.(P))
	}
	slices.SortFunc(found, func(a, b P) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return found, err
}

// machineNaming finds a Machine before Cluster API has marked its VSphereMachine, which until then looks like one
// that stands alone. If Machines cannot be read, it finds none.
func (v *View) machineNaming(m *vsphere.VSphereMachine) *core.Machine {
	if v.machines == nil {
		v.machines = map[types.NamespacedName]*core.Machine{}
		all, _ := list[core.Machine](v)
		for _, machine := range all {
			if ref := machine.Spec.InfrastructureRef; refers(ref, m) {
				v.machines[types.NamespacedName{Namespace: machine.Namespace, Name: ref.Name}] = machine
			}
		}
	}
	return v.machines[types.NamespacedName{Namespace: m.Namespace, Name: m.Name}]
}

// refers reports whether a reference is to an object of the same kind as like.
func refers(ref core.ContractVersionedObjectReference, like object.Object) bool {
	return ref.APIGroup == vsphere.GroupVersion.Group && ref.Kind == object.KeyOf(like).Kind
}

// ownerOf returns the name of an object's owner of one of Cluster API's kinds, or "".
func ownerOf(obj object.Object, kind string) string {
	for _, ref := range obj.GetOwnerReferences() {
		if groupOf(ref) == core.GroupVersion.Group && ref.Kind == kind {
			return ref.Name
		}
	}
	return ""
}

func groupOf(ref metav1.OwnerReference) string {
	return schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).Group
}

// OwnerReference points to one of Plumb's objects. It never holds up the owner's deletion.
func OwnerReference(owner object.Object) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: vsphere.GroupVersion.String(), Kind: object.KeyOf(owner).Kind, Name: owner.GetName(), UID: owner.GetUID()}
}

// Trim drops the bulk of what the contract never reads.
func Trim(obj object.Object) {
	switch obj := obj.(type) {
	case *core.Machine:
		obj.Status = core.MachineStatus{}
	case *core.Cluster:
		obj.Spec.Topology, obj.Status = core.Topology{}, core.ClusterStatus{Initialization: obj.Status.Initialization}
	}
}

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
