package cluster

import (
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// LacksEtcd reports whether a plan has found none of etcd's volumes.
func (c Cluster) LacksEtcd(changes []*engine.Change) bool {
	return !slices.ContainsFunc(changes, func(change *engine.Change) bool {
		return change.Key.Kind == kind.Volume && change.Observed != nil && c.HoldsEtcd(change.Key.Name)
	})
}

// SplitsControlPlane reports whether some of the control plane's groups are skipped, and some are not.
func (c Cluster) SplitsControlPlane(skipped []string) bool {
	sides := map[bool]bool{}
	for _, g := range c.Groups {
		if g.Role() == api.RoleControlPlane {
			sides[slices.Contains(skipped, g.Name)] = true
		}
	}
	return len(sides) > 1
}

// StrandsAPI reports whether a plan, less what lacks approval, would leave the old load balancer in front of the rules
// that are meant for its successor, and which may shut its clients out.
func StrandsAPI(changes []*engine.Change, approval engine.Approval) bool {
	var held, rules bool
	for _, change := range changes {
		held = held || change.Key.Kind == kind.LoadBalancer && change.Risk != "" && !approval.Covers(change)
		rules = rules || change.Key.Kind == kind.SecurityGroup && change.Key.Name == ControlPlaneGroup && change.Action == engine.Update
	}
	return held && rules
}

// WouldMove follows the name of a member of the control plane whose port would be replaced.
const WouldMove = " would get another address, by which neither etcd nor the nodes know it; undo the edit, or add a group to the control plane and delete this one"

// EtcdHazards finds the replacement of an etcd volume, or of a port by which etcd's members know each other.
func (c Cluster) EtcdHazards(changes []*engine.Change) (problems []engine.Problem) {
	for _, change := range changes {
		switch root := change.Root; {
		case change.Action != engine.Replace:
		case root.Kind == api.KindCluster && change.Key.Kind == kind.Volume && change.Risk != "":
			problems = append(problems, engine.Problem{
				Root: root, Path: "spec.etcdClusters", Message: change.Key.String() + " can shrink only by losing etcd's data; make its volumeSize what the volume has",
			})
		case change.Key.Kind == kind.Port && c.HasEtcdPeers(root.Name):
			problems = append(problems, engine.Problem{Root: root, Message: change.Key.Name + WouldMove})
		}
	}
	return problems
}
