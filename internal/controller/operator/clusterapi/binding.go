package clusterapi

import (
	"cmp"
	"fmt"
	"reflect"

	core "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipam "sigs.k8s.io/cluster-api/api/ipam/v1beta2"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// Binding is what one of Plumb's objects gets from Cluster API's objects. The zero value changes nothing, and is that of an
// object which is not Cluster API's.
type Binding struct {
	// Member says that the object is Cluster API's, and External that something else looks after it.
	Member, External bool
	// Unresolved says why the object's vCenter is not known, so that nothing can be done.
	Unresolved error
	// Paused says why nothing may be written or deleted.
	Paused string
	// Waiting names an input that is missing. A VM is still read, and can be deleted.
	Waiting string

	// Cluster and Zone name a machine's VSphereCluster and VSphereDeploymentZone, and Domain the zone's VSphereFailureDomain.
	Cluster, Zone, Domain string
	// Claims are to be created, or if they have a resource version, taken over.
	Claims []*ipam.IPAddressClaim

	spec          *vsphere.VSphereMachineSpec
	role          machine.Role
	ignoreChanges []string

	domains []vsphere.FailureDomain
	// unusable says why a zone that a cluster chooses is not among its domains.
	unusable string
}

// Bind says what an object is to be.
func (v *View) Bind(obj object.Object) (b Binding) {
	switch obj := obj.(type) {
	case *vsphere.VSphereMachine:
		b.Unresolved = b.bindMachine(v, obj)
	case *vsphere.VSphereCluster:
		b.Unresolved = b.bindCluster(v, obj)
	}
	return b
}

// Bound returns the object with all that it inherits written into its spec. The two share their other parts.
func (b *Binding) Bound(obj object.Object) object.Object {
	if b.spec == nil {
		return obj
	}
	bound := *obj.(*vsphere.VSphereMachine)
	bound.Spec = *b.spec
	return &bound
}

// SameSpec reports whether two bindings of one object declare the same of its VM.
func (b *Binding) SameSpec(other *Binding) bool { return reflect.DeepEqual(b.spec, other.spec) }

// ExtendRoot adds to a bound machine's root what no spec can say.
func (b *Binding) ExtendRoot(root *engine.Root) {
	if b.spec == nil {
		return
	}
	want := &root.Wants[0]
	spec := want.Spec.(machine.Spec)
	spec.Role = b.role
	if want.MissingInput != "" {
		want.MissingInput = fmt.Sprintf("waiting for its bootstrap data: the Secret %q does not exist, or has no key value", b.spec.UserData.SecretRef)
	}
	want.Spec, want.Lifecycle.IgnoreChanges, want.MissingInput = spec, b.ignoreChanges, cmp.Or(b.Waiting, want.MissingInput)
}

// movedAway is put on an object by clusterctl once its copy is in another management cluster.
const movedAway = "clusterctl.cluster.x-k8s.io/delete-for-move"

// whyPaused allows for a cluster that is nil.
func whyPaused(obj object.Object, cluster *core.Cluster) string {
	_, annotated := obj.GetAnnotations()[core.PausedAnnotation]
	_, moved := obj.GetAnnotations()[movedAway]
	switch {
	case cluster != nil && isTrue(cluster.Spec.Paused):
		return fmt.Sprintf("the Cluster %q is paused", cluster.Name)
	case annotated:
		return "paused by the annotation " + core.PausedAnnotation
	case moved && obj.GetDeletionTimestamp() != nil:
		return "it has moved to another management cluster, says the annotation " + movedAway
	default:
		return ""
	}
}

// whyUnreferenced pauses an object whose owner has another provider's in its place, as before a handover.
func whyUnreferenced(obj, owner object.Object, ref core.ContractVersionedObjectReference) string {
	if refers(ref, obj) && ref.Name == obj.GetName() {
		return ""
	}
	return fmt.Sprintf("the infrastructureRef of the %s %q does not name it", object.KeyOf(owner).Kind, owner.GetName())
}

// Watched reports whether an object passes --watch-filter.
func Watched(obj object.Object, filter string) bool {
	return filter == "" || obj.GetLabels()[core.WatchLabel] == filter
}

func isTrue(b *bool) bool { return b != nil && *b }
