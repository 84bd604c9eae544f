package cluster

import (
	"cmp"
	"fmt"
	"slices"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/engine"
)

// CheckChange finds the edits that a cluster which has been built cannot take, though the new spec is valid.
func (c Cluster) CheckChange(earlier Cluster) []engine.Problem {
	k := &checker{Cluster: c, object: engine.Key{Kind: stored.KindCluster, Name: c.Name}}
	for _, was := range earlier.Spec.EtcdClusters {
		i := slices.IndexFunc(c.Spec.EtcdClusters, func(e stored.EtcdCluster) bool { return e.Name == was.Name })
		if i < 0 || !k.checkMembers(i, was) {
			k.refuse("spec.etcdClusters", "the etcd cluster %s would lose all its volumes; keep its name, and those of its members", was.Name)
		}
	}
	for path, changed := range map[string]bool{
		"spec.podCIDR":               cmp.Or(c.Spec.PodCIDR, bootstrap.DefaultPodCIDR) != cmp.Or(earlier.Spec.PodCIDR, bootstrap.DefaultPodCIDR),
		"spec.serviceClusterIPRange": cmp.Or(c.Spec.ServiceClusterIPRange, bootstrap.DefaultServiceCIDR) != cmp.Or(earlier.Spec.ServiceClusterIPRange, bootstrap.DefaultServiceCIDR),
	} {
		if changed {
			k.refuse(path, "Nodes and Services keep the addresses that they have, so this range cannot change; undo the edit")
		}
	}
	if main := func(c Cluster) string { return c.Spec.EtcdClusters[c.MainEtcd()].Name }; len(k.Problems) == 0 && len(earlier.Spec.EtcdClusters) > 0 && main(c) != main(earlier) {
		k.refuse("spec.etcdClusters", "etcd would move from the volumes of %s to those of %s, which are empty; undo the edit", main(earlier), main(c))
	}
	if earlier.apiIsInternal() && c.HasLoadBalancer() && c.Spec.API.LoadBalancer == nil {
		k.refuse(balancerPath, "by itself, this block would make the internal load balancer public; remove it too, or set spec.api.loadBalancer.type")
	}
	k.checkEncryptionChange(earlier)
	return k.Problems
}

// checkMembers reports whether any member of an etcd cluster stays.
func (k *checker) checkMembers(i int, was stored.EtcdCluster) (anyStays bool) {
	for j, member := range k.Spec.EtcdClusters[i].Members {
		at := slices.IndexFunc(was.Members, func(m stored.EtcdMember) bool { return m.Name == member.Name })
		if at < 0 {
			continue
		}
		anyStays = true
		path, had := fmt.Sprintf("spec.etcdClusters[%d].etcdMembers[%d]", i, j), was.Members[at]
		if size := cmp.Or(had.VolumeSize, defaultEtcdSize); cmp.Or(member.VolumeSize, defaultEtcdSize) < size {
			k.refuse(path+".volumeSize", "a volume cannot shrink and keep its data; give it at least %d", size)
		}
		if member.InstanceGroup != had.InstanceGroup {
			k.refuse(path+".instanceGroup", "a member stays with its server; keep %s, and add a member for another group", had.InstanceGroup)
		}
	}
	return anyStays
}

// AddressOf returns the first address of a port, a floating IP or a load balancer, and otherwise nothing.
func AddressOf(seen *engine.Observed) string {
	switch status := seen.Status.(type) {
	case *openstack.PortResourceStatus:
		if len(status.FixedIPs) > 0 {
			return status.FixedIPs[0].IP
		}
	case *openstack.FloatingIPResourceStatus:
		return status.FloatingIP
	case *openstack.LoadBalancerResourceStatus:
		return status.VIPAddress
	}
	return ""
}

// LostEtcdVolumes returns those of etcd's volumes that a plan has not found, and how many etcd had. known names the
// volumes that have existed. Without it, each member that has a port is taken to have had its volume.
func (c Cluster) LostEtcdVolumes(changes []*engine.Change, known []string) (lost []string, total int) {
	index, etcd := IndexChanges(changes), c.Spec.EtcdClusters[c.MainEtcd()]
	for _, member := range etcd.Members {
		name := etcdVolume(etcd, member)
		hadVolume := slices.Contains(known, name)
		if known == nil {
			hadVolume = name == c.SeedVolume() || index.Observed(kind.Port, MemberName(member.InstanceGroup, 1)) != nil
		}
		if !hadVolume {
			continue
		}
		total++
		if volume := index.Observed(kind.Volume, name); volume == nil || volume.Phase == engine.Deleting {
			lost = append(lost, name)
		}
	}
	return lost, total
}

// SplitsControlPlane reports whether some of the control plane's groups are skipped, and some are not.
func (c Cluster) SplitsControlPlane(skipped []string) bool {
	sides := map[bool]bool{}
	for _, g := range c.Groups {
		if g.Role() == stored.RoleControlPlane {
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
		case root.Kind == stored.KindCluster && change.Key.Kind == kind.Volume && change.Risk != "":
			problems = append(problems, engine.Problem{
				Root: root, Path: "spec.etcdClusters", Message: change.Key.String() + " can shrink only by losing etcd's data; make its volumeSize what the volume has",
			})
		case change.Key.Kind == kind.Port && c.HasEtcdPeers(root.Name):
			problems = append(problems, engine.Problem{Root: root, Message: change.Key.Name + WouldMove})
		}
	}
	return problems
}
