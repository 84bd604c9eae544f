package cluster

import (
	"cmp"
	"fmt"
	"slices"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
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
