package object

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/api/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/cinder"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/nova"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/engine"
)

// Inputs give the objects that others name, and that have no resource of their own.
type Inputs struct {
	Secrets   func(namespace, name string) (map[string][]byte, bool)
	Templates func(namespace, name string) (*vsphere.VSphereMachineTemplate, bool)
}

// Expansion is a declared object as the engine takes it.
type Expansion struct {
	Root engine.Root
	// Parts are the objects that it expands into besides itself.
	Parts              []Object
	Problems, Warnings []engine.Problem

	in Inputs
}

// Expand is pure. An object that is not valid expands as far as it can, so that all its faults are found at once.
func Expand(obj Object, in Inputs) Expansion {
	e := Expansion{Root: engine.Root{Key: KeyOf(obj), ResyncPeriod: SettingsOf(obj).Period}, in: in}
	switch obj := obj.(type) {
	case *v1alpha1.InstanceGroup:
		if obj.Spec.MachineTemplateRef != "" {
			e.addMachines(obj)
		} else {
			e.Root.Kinds, e.Root.Disruption.Scalable, e.Root.Disruption.ApprovedByEdit = cluster.Kinds, true, []string{kind.FloatingIP}
			e.addRecipe(cluster.Expand(obj))
		}
	case *vsphere.VSphereCluster:
		// It wants nothing, but is not Ready while machines cannot be read.
		e.Root.Kinds = []string{machine.Kind}
	case *vsphere.VSphereMachine:
		e.addMachine(obj, func(field string) string { return strings.TrimSuffix("spec."+field, ".") })
	case api.Object:
		e.add(obj, "", declaredAt(obj))
		if subnet, ok := obj.(*api.Subnet); ok {
			e.Root.Kinds = []string{kind.RouterInterface}
			e.addInterface(subnet, "spec.resource.routerRef")
		}
	}
	e.adopt(obj.GetAnnotations()[api.AnnotationAdopt])
	e.setLastIDs(obj)
	return e
}

// adopt lets the object's own resource be found by an id, and those of its parts by their names.
func (e *Expansion) adopt(annotation string) {
	for i := range e.Root.Wants {
		switch want := &e.Root.Wants[i]; {
		case want.Mode != engine.Manage || want.Locator.Type == engine.Pinned || annotation == "" || annotation == "false":
		case want.Key == e.Root.Key && annotation != "true":
			want.Locator = engine.Locate(engine.Listed, annotation)
		default:
			want.Adopt = true
		}
	}
}

// setLastIDs tells the wants which resources the object's status has seen. A manifest has no status.
func (e *Expansion) setLastIDs(obj Object) {
	ids := map[engine.Key]string{}
	switch obj := obj.(type) {
	case *v1alpha1.InstanceGroup:
		for _, member := range obj.Status.Members {
			for _, machineKind := range []string{kind.Server, machine.Kind} {
				ids[engine.Key{Kind: machineKind, Namespace: e.Root.Key.Namespace, Name: member.Name}] = member.ServerID
			}
		}
	case *vsphere.VSphereMachine:
		ids[e.Root.Key] = obj.Status.ID
	case api.Object:
		ids[e.Root.Key] = obj.Common().Status.ID
		if imports(obj) {
			ids[e.Root.Key] = PinnedID(obj)
		}
	}
	for i := range e.Root.Wants {
		e.Root.Wants[i].LastID = ids[e.Root.Wants[i].Key]
	}
}

// declaredAt says where in its own manifest an object's fields are.
func declaredAt(obj api.Object) func(field string) string {
	base := "spec.resource"
	if _, flat := obj.(*api.RouterInterface); flat {
		base = "spec"
	}
	return func(field string) string {
		switch {
		case !imports(obj):
			return strings.TrimSuffix(base+"."+field, ".")
		case field == "" || field == "id":
			return strings.TrimSuffix("spec.import."+field, ".")
		default:
			return "spec.import.filter." + field
		}
	}
}

func imports(obj api.Object) bool {
	return obj.Common().Spec.Unmanaged() || bindings[KeyOf(obj).Kind].desired == nil
}

// add appends the want for a plain object. zone is that of the machine which it belongs to.
func (e *Expansion) add(obj api.Object, zone string, source func(string) string) *engine.Want {
	common, key := obj.Common(), KeyOf(obj)
	want := engine.Want{Key: key, Source: source}
	if imports(obj) {
		want.Mode = engine.Import
		id, filter := bindings[key.Kind].imported(obj)
		want.Locator, want.Spec = engine.Locate(engine.Listed, id), filter
	} else {
		want.Spec, want.Retain = bindings[key.Kind].desired(obj), common.Spec.Detaches()
		want.Lists = listPolicy(common.Foreign)
	}
	switch spec := want.Spec.(type) {
	case api.ServerResource:
		data, missing := e.userData(spec.UserData, source)
		want.Spec, want.MissingInput = nova.ServerSpec{ServerResource: spec, UserData: data}, missing
		for i, volume := range spec.Volumes {
			if volume.Device != "" {
				e.Warnings = append(e.Warnings, engine.Problem{
					Root: e.Root.Key, Path: source(fmt.Sprintf("volumes[%d].device", i)), Message: "device has no effect: the guest names its own disks",
				})
			}
		}
	case api.VolumeResource:
		want.Spec = cinder.VolumeSpec{VolumeResource: spec, NearZone: zone}
	}
	e.Root.Wants = append(e.Root.Wants, want)
	return &e.Root.Wants[len(e.Root.Wants)-1]
}

// userDataKey is the key of a Secret that holds user data.
const userDataKey = "value"

func (e *Expansion) userData(ref *api.UserData, source func(string) string) (data []byte, missing string) {
	if ref == nil || ref.SecretRef == "" {
		return nil, ""
	}
	secret := engine.Key{Kind: "Secret", Namespace: e.Root.Key.Namespace, Name: ref.SecretRef}
	problem := engine.Problem{Root: e.Root.Key, Path: source("userData.secretRef")}
	values, declared := e.in.Secrets(secret.Namespace, secret.Name)
	if value, found := values[userDataKey]; found {
		return value, ""
	}
	if declared {
		problem.Message = fmt.Sprintf("the Secret %q has no key %q; put the user data under that key", secret.Name, userDataKey)
	} else {
		problem.Message, problem.Missing = fmt.Sprintf("no Secret named %q is declared", secret.Name), secret
	}
	if !slices.Contains(e.Problems, problem) {
		e.Problems = append(e.Problems, problem)
	}
	return nil, problem.Message
}

// addInterface joins a subnet to the router that it names.
func (e *Expansion) addInterface(subnet *api.Subnet, source string) {
	if imports(subnet) || subnet.Spec.Resource == nil || subnet.Spec.Resource.RouterRef == "" {
		return
	}
	part := &api.RouterInterface{
		ObjectMeta: metav1.ObjectMeta{Namespace: subnet.Namespace, Name: subnet.Name + "-subnet"},
		Spec:       api.RouterInterfaceSpec{Type: api.RouterInterfaceSubnet, RouterRef: subnet.Spec.Resource.RouterRef, SubnetRef: subnet.Name},
	}
	e.Parts = append(e.Parts, typed(part))
	e.add(part, "", func(string) string { return source }).Retain = subnet.Spec.Detaches()
}

func (e *Expansion) addRecipe(recipe cluster.Recipe) {
	for _, lookup := range recipe.Lookups {
		e.Root.Wants = append(e.Root.Wants, lookup.Want(e.Root.Key.Namespace))
	}
	for _, part := range recipe.Parts {
		want := e.add(part.Object, part.Zone, func(field string) string { return cmp.Or(part.Source[field], part.Source[""], "metadata.name") })
		want.Member = part.Member
		if server, ok := want.Spec.(nova.ServerSpec); ok {
			server.Boot = part.Boot
			want.Spec = server
		}
		if want.Mode == engine.Manage {
			e.Parts = append(e.Parts, typed(part.Object))
		}
		if subnet, ok := part.Object.(*api.Subnet); ok {
			e.addInterface(subnet, part.Source[""])
		}
	}
}

func listPolicy(foreign api.Foreign) engine.ListPolicy {
	lists := make(map[string]engine.Policy, len(foreign.Remove))
	for list, remove := range foreign.Remove {
		lists[list] = engine.Keep
		if remove {
			lists[list] = engine.Remove
		}
	}
	return engine.ListPolicy{Keep: foreign.Keep, Foreign: lists}
}

// ExpandClusterRoot returns one root of a Cluster. Its keys have no namespace: the cluster's cloud controller manager
// is the same owner, and no Service may share a key with one of the cluster's own resources.
func ExpandClusterRoot(unit cluster.RootRecipe) Expansion {
	e := Expansion{Root: engine.Root{Key: engine.Key{Kind: unit.Kind, Name: unit.Name}}}
	e.addRecipe(unit.Recipe)
	for i := range e.Root.Wants {
		want := &e.Root.Wants[i]
		want.Key.Namespace = ""
		if want.Key.Kind == kind.Port {
			// A running server that lost its address would be cut off, and a floating IP keeps Neutron from changing it.
			want.Lifecycle.ReplaceOnChange = []string{"addresses"}
		}
	}
	e.Root.Kinds, e.Root.Disruption.Losses, e.Root.Disruption.Scalable = unit.Kinds, unit.Losses, unit.Group != nil
	// The spec says explicitly who may reach the API. Losses covers dropping its load balancer or address.
	e.Root.Disruption.ApprovedByEdit = []string{kind.FloatingIP, kind.LoadBalancer}
	if unit.Group != nil && unit.Group.Role() == stored.RoleControlPlane {
		// Two of them down at once would cost etcd its quorum, and so could one too few.
		e.Root.Disruption.Group, e.Root.Disruption.Scalable = string(stored.RoleControlPlane), false
	}
	return e
}
