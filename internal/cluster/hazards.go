package cluster

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/engine"
)

// Hazards returns the mistakes that may not be added to a spec, but that a running cluster may have.
// Such a cluster still has to open, and some cannot be undone, so [Cluster.Check] reports them as warnings.
func (c Cluster) Hazards() []engine.Problem {
	k := &checker{Cluster: c, object: engine.Key{Kind: stored.KindCluster, Name: c.Name}}
	k.checkAccess("spec.kubernetesApiAccess", c.Spec.KubernetesAPIAccess)
	k.checkAccess("spec.sshAccess", c.Spec.SSHAccess)
	k.checkAccess("spec.nodePortAccess", c.Spec.NodePortAccess)
	k.checkOverlaps()
	k.checkPodRangeSize()
	return k.Problems
}

// IsEveryAddress reports whether a range is 0.0.0.0/0 or ::/0.
func IsEveryAddress(cidr string) bool { return strings.HasSuffix(cidr, "/0") }

func (k *checker) checkAccess(path string, ranges []string) {
	for _, cidr := range ranges {
		if prefix, err := netip.ParsePrefix(cidr); err == nil && prefix != prefix.Masked() {
			k.refuse(path, "%s lets in all of %s; write that, or %s for the one address", cidr, prefix.Masked(), netip.PrefixFrom(prefix.Addr(), prefix.Addr().BitLen()))
		}
	}
	open := slices.IndexFunc(ranges, IsEveryAddress)
	if open < 0 {
		return
	}
	for _, cidr := range ranges {
		if !IsEveryAddress(cidr) {
			k.refuse(path, "%s is listed beside %s, which lets everyone in; keep only one of them, as in plumb edit cluster --unset %[3]s --set %[3]s=%[1]s", cidr, ranges[open], path)
		}
	}
}

// KubernetesRange is a range that Kubernetes gives out, and the field that sets it.
type KubernetesRange struct {
	Path   string
	Prefix netip.Prefix
}

// KubernetesRanges returns the range of the pods, and that of the Services.
func (c Cluster) KubernetesRanges() (pods, services KubernetesRange) {
	pods.Path, services.Path = "spec.podCIDR", "spec.serviceClusterIPRange"
	// The schema has refused what is not a range.
	pods.Prefix, _ = netip.ParsePrefix(cmp.Or(c.Spec.PodCIDR, bootstrap.DefaultPodCIDR))
	services.Prefix, _ = netip.ParsePrefix(cmp.Or(c.Spec.ServiceClusterIPRange, bootstrap.DefaultServiceCIDR))
	return pods, services
}

func (k *checker) checkOverlaps() {
	pods, services := k.KubernetesRanges()
	if pods.Prefix.Overlaps(services.Prefix) {
		k.refuse(pods.Path, "%s overlaps the Services' range, %s; change this or %s", pods.Prefix, services.Prefix, services.Path)
	}
	network := []string{k.Spec.NetworkCIDR}
	for _, s := range k.Spec.Subnets {
		network = append(network, s.CIDR)
	}
	for _, r := range []KubernetesRange{pods, services} {
		if i := slices.IndexFunc(network, func(cidr string) bool {
			prefix, _ := netip.ParsePrefix(cidr)
			return prefix.Overlaps(r.Prefix)
		}); i >= 0 {
			k.refuse(r.Path, "%s overlaps the servers' network, %s; choose a range outside it, or another network", r.Prefix, network[i])
		}
	}
}

// nodePrefixLength is the size of each Node's part of the pod range.
func (c Cluster) nodePrefixLength() int {
	return int(*cmp.Or(c.Spec.KubeControllerManager.NodeCIDRMaskSize, new(int32(24))))
}

func (k *checker) checkPodRangeSize() {
	// kube-controller-manager does not start with more than 2^16 parts to give out.
	const mostBits = 16
	pods, _ := k.KubernetesRanges()
	switch bits := k.nodePrefixLength() - pods.Prefix.Bits(); {
	case !pods.Prefix.Addr().Is4():
		k.refuse(pods.Path, "the cluster is IPv4; give such a range")
	case bits > mostBits:
		k.refuse(pods.Path, "%s is more than Kubernetes can divide among Nodes; use a /%d or a smaller range", pods.Prefix, k.nodePrefixLength()-mostBits)
	case bits < 0 || 1<<bits < k.peakNodes():
		k.refuse(pods.Path, "each Node takes a /%d, so %s has room for %d, which is too few for the groups and a rolling update's surge; use a larger range, or fewer servers",
			k.nodePrefixLength(), pods.Prefix, (1<<max(bits+1, 0))/2)
	}
}

// peakNodes is the number of Nodes during a rolling update, which surges one group at a time.
func (c Cluster) peakNodes() int {
	var total, largestSurge int
	for _, g := range c.Groups {
		if g.Role() != stored.RoleBastion {
			size, _ := g.Sizes()
			total, largestSurge = total+size, max(largestSurge, c.Surge(g))
		}
	}
	return total + largestSurge
}

// Surge is how many servers a rolling update adds to a group at once.
func (c Cluster) Surge(g *stored.InstanceGroup) int {
	if !c.AllowsRollingUpdate(g) {
		return 0
	}
	size, _ := g.Sizes()
	surge, _ := c.RolloutLimits(g)
	return min(surge, size)
}
