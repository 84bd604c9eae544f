package object

import (
	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/engine"
)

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
