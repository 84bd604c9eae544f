package cluster

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/engine"
)

// This file has the rules about which releases may follow and run beside each other.

// VersionPath is the field that names the release of Kubernetes.
const VersionPath = "spec.kubernetesVersion"

// kubeletLag is by how many minor releases a kubelet may be older than the control plane.
const kubeletLag = 3

// Version returns the release of Kubernetes that new servers get, or nil if the spec's is not one.
func (c Cluster) Version() *version.Version {
	wanted, _ := version.ParseGeneric(cmp.Or(c.Spec.KubernetesVersion, bootstrap.DefaultVersion))
	return wanted
}

// Running has the oldest release of Kubernetes among the servers of each role. Each is nil if there is no such server.
type Running struct{ ControlPlane, Nodes *version.Version }

// CheckControlPlane fails unless the control plane can go to a release. Going back is possible only while one of its
// servers is still on the earlier minor release.
func (r Running) CheckControlPlane(wanted *version.Version) error {
	switch from := r.ControlPlane; {
	case from == nil:
	case wanted.Minor() < from.Minor():
		return fmt.Errorf("the control plane runs Kubernetes %s, and cannot be downgraded to %s; keep 1.%d, or go back to an earlier backup with plumb restore cluster --backup NAME --kubernetes-version %[2]s",
			from, wanted, from.Minor())
	case wanted.Minor() > from.Minor()+1:
		return fmt.Errorf("the control plane runs Kubernetes %s, and cannot skip a minor version to reach %s; upgrade to a release of 1.%d first", from, wanted, from.Minor()+1)
	case r.Nodes != nil && wanted.Minor() > max(from.Minor(), r.Nodes.Minor()+kubeletLag):
		return fmt.Errorf("a node runs Kubernetes %s, which is too old for a control plane of %s; keep %s, and run plumb rolling-update cluster --yes first", r.Nodes, wanted, from)
	}
	return nil
}

// CheckNewNode fails if a node of a release would be newer than the control plane allows.
func (r Running) CheckNewNode(wanted *version.Version) error {
	if r.ControlPlane != nil && wanted.Minor() > r.ControlPlane.Minor() {
		return fmt.Errorf("the control plane still runs Kubernetes %s, so no node of %s may join it; run plumb upgrade cluster --yes first", r.ControlPlane, wanted)
	}
	return nil
}

// CheckVersionEdit refuses a new kubernetesVersion that the control plane cannot go to. running is the release that it was
// last seen with. If that is not known, the earlier spec may be ahead of it, so an edit may go back.
func (c Cluster) CheckVersionEdit(earlier Cluster, running string) []engine.Problem {
	before, wanted := earlier.Version(), c.Version()
	if before == nil || wanted == nil || before.EqualTo(wanted) {
		return nil
	}
	from, unknown := version.ParseGeneric(running)
	if unknown != nil {
		if wanted.LessThan(before) {
			return nil
		}
		from = before
	}
	if err := (Running{ControlPlane: from}).CheckControlPlane(wanted); err != nil {
		return []engine.Problem{{Root: engine.Key{Kind: stored.KindCluster, Name: c.Name}, Path: VersionPath, Message: err.Error()}}
	}
	return nil
}

// LastEtcdBefore36 is the release from which etcd's maintainers say to go to 3.6. Earlier ones can leave a removed member or
// a promoted learner wrong in the data that 3.6 reads.
var LastEtcdBefore36 = version.MustParseGeneric("3.5.26")

// EtcdVersion returns the release of etcd that new servers get. If kubeadm chooses, only its major and minor are known.
func (c Cluster) EtcdVersion() *version.Version {
	return c.EtcdVersionWith(c.Version())
}

// EtcdVersionWith is EtcdVersion for another release of Kubernetes.
func (c Cluster) EtcdVersionWith(kubernetes *version.Version) *version.Version {
	if pinned, err := version.ParseGeneric(c.Spec.EtcdClusters[c.MainEtcd()].Version); err == nil {
		return pinned
	}
	switch minor := kubernetes.Minor(); {
	case minor <= 33:
		return version.MajorMinor(3, 5)
	case minor <= 36:
		return version.MajorMinor(3, 6)
	default:
		return version.MajorMinor(3, 7)
	}
}

// NeedsEtcdPatch reports whether etcd has to go to [LastEtcdBefore36] before it can go to the wanted release.
func NeedsEtcdPatch(running, wanted *version.Version) bool {
	return running.Minor() == 5 && wanted.Minor() == 6 && running.LessThan(LastEtcdBefore36)
}

// CheckEtcdUpgrade fails unless etcd can go from the oldest release that one of its members runs to another.
func CheckEtcdUpgrade(running, wanted *version.Version) error {
	const field = "version in spec.etcdClusters"
	switch {
	case wanted.Minor() < running.Minor():
		return fmt.Errorf("etcd runs %s, and cannot be downgraded to %s; set its %s to %[1]s or later", running, wanted, field)
	case wanted.Minor() > running.Minor()+1:
		return fmt.Errorf("etcd runs %s, and cannot skip a minor version to reach %s; set its %s to a release of 3.%d first", running, wanted, field, running.Minor()+1)
	case NeedsEtcdPatch(running, wanted):
		return fmt.Errorf("etcd runs %s, and has to go to %s or later before 3.6; plumb upgrade cluster --yes does both", running, LastEtcdBefore36)
	default:
		return nil
	}
}
