package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/text/spelling"
)

// Findings are what a Cluster and its groups get wrong beyond their schemas. The Root of each is the object at fault.
type Findings struct {
	Problems, Warnings []engine.Problem
	// Settings are problems in what runs on the servers. No server can be created with them, but the cluster can be observed.
	Settings []engine.Problem
	// Gaps are groups that have yet to be created. A cluster can be stored with them, but not built.
	Gaps []engine.Problem
}

type checker struct {
	Cluster
	Findings
	object engine.Key
}

func (k *checker) note(list *[]engine.Problem, path, format string, args ...any) {
	*list = append(*list, engine.Problem{Root: k.object, Path: path, Message: fmt.Sprintf(format, args...)})
}

func (k *checker) refuse(path, format string, args ...any) {
	k.note(&k.Problems, path, format, args...)
}
func (k *checker) warn(path, format string, args ...any) { k.note(&k.Warnings, path, format, args...) }

// Check needs no cloud.
func (c Cluster) Check() Findings {
	k := &checker{Cluster: c, object: engine.Key{Kind: stored.KindCluster, Name: c.Name}}
	k.checkNetwork()
	k.checkAPI()
	k.checkEtcd()
	k.checkRoutes()
	k.Warnings = append(k.Warnings, c.Hazards()...)
	k.checkKubernetes()
	k.checkLabels(c.Spec.CloudLabels)
	if _, _, ok := portRange(c.nodePorts()); !ok {
		k.refuse("spec.kubeAPIServer.serviceNodePortRange", "%q is not a range of ports; write it like %s", c.nodePorts(), defaultNodePorts)
	}
	if !c.has(stored.RoleControlPlane) {
		k.note(&k.Gaps, "", "no instance group has the role ControlPlane; create one")
	}
	for _, g := range c.Groups {
		k.object = engine.Key{Kind: stored.KindInstanceGroup, Name: g.Name}
		k.checkGroup(g)
		k.checkAnnotations(g)
		k.checkNodes(g)
		k.checkLabels(g.Spec.CloudLabels)
	}
	return k.Findings
}

// plainName is what a mark can carry.
var plainName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9._-]{0,62}$`)

func (k *checker) checkName(path, name string) {
	if !plainName.MatchString(name) {
		k.refuse(path, "%q cannot be such a name; use at most 63 letters, digits and the signs . _ -", name)
	}
}

func (k *checker) checkNetwork() {
	network, _ := netip.ParsePrefix(k.Spec.NetworkCIDR)
	for i, s := range k.Spec.Subnets {
		path := fmt.Sprintf("spec.subnets[%d]", i)
		k.checkName(path+".name", s.Name)
		cidr, _ := netip.ParsePrefix(s.CIDR)
		clash := slices.IndexFunc(k.Spec.Subnets[:i], func(other stored.Subnet) bool {
			theirs, _ := netip.ParsePrefix(other.CIDR)
			return cidr.Overlaps(theirs)
		})
		switch {
		case s.ID != "" && k.Spec.NetworkID == "":
			k.refuse(path+".id", "a subnet that exists is on a network that exists; set spec.networkID too")
		case s.ID != "":
		case s.CIDR == "":
			k.refuse(path, "it has no range, and networkCIDR has none to spare; give it a cidr, or the id of a subnet to use")
		case !cidr.Addr().Is4():
			k.refuse(path+".cidr", "the subnets are IPv4; give such a range")
		case cidr != cidr.Masked():
			k.refuse(path+".cidr", "%s has host bits set; write %s", cidr, cidr.Masked())
		case network.IsValid() && (!network.Contains(cidr.Addr()) || cidr.Bits() < network.Bits()):
			k.refuse(path+".cidr", "%s is outside networkCIDR, %s; change one of them", cidr, network)
		case clash >= 0:
			k.refuse(path+".cidr", "%s overlaps the subnet %s; change one of them", cidr, k.Spec.Subnets[clash].Name)
		}
		if s.ID == "" && !k.hasRouter() && k.openStack().Router.ExternalNetwork != "" {
			k.warn(path, "no router is made beside a subnet that has an id, so this one is joined to none; join it to yours")
		}
		if s.Type == stored.SubnetPublic && k.openStack().Router.ExternalNetwork == "" {
			k.refuse(path+".type", "a Public subnet needs an external network; name one in %s, or make the subnet Private", externalPath)
		}
	}
	for _, resolver := range k.resolvers() {
		if _, err := netip.ParseAddr(resolver); err != nil {
			k.refuse(openStackPath+".router.dnsServers", "%q is not an IP address; write them like 192.0.2.1,192.0.2.2", resolver)
		}
	}
	if !k.hasRouter() && len(k.openStack().Router.AvailabilityZoneHints) > 0 {
		k.warn(openStackPath+".router.availabilityZoneHints", "it has no effect, since no router is made")
	}
	if k.Spec.NetworkID != "" && len(k.openStack().Network.AvailabilityZoneHints) > 0 {
		k.warn(openStackPath+".network.availabilityZoneHints", "it has no effect, since no network is made")
	}
	if len(k.resolvers()) > 0 && slices.ContainsFunc(k.Spec.Subnets, func(s stored.Subnet) bool { return s.ID != "" }) {
		k.warn(openStackPath+".router.dnsServers", "it has no effect on a subnet that has an id")
	}
}

func (k *checker) checkAPI() {
	if cmp.Or(k.Spec.Topology.DNS.Type, "None") != "None" {
		k.warn("spec.topology.dns.type", "Plumb makes no DNS record; the API is reached by its address")
	}
	if len(k.apiAccessOverIPv4()) == 0 {
		k.warn("spec.kubernetesApiAccess", "it has no IPv4 range, so the API is closed to all but the cluster's own network; to open it to all, add 0.0.0.0/0")
	}
	if !k.HasLoadBalancer() {
		if servers := len(k.APIEndpoints()); servers > 1 {
			k.warn("spec.api", "the control plane has %d servers and no load balancer, so a kubeconfig names only the first, and fails while that is down; "+
				"add one with --api-loadbalancer-type public, or with spec.api.loadBalancer and %s", servers, balancerPath)
		}
		return
	}
	config := k.balancer()
	if k.Spec.API.LoadBalancer == nil {
		k.warn(balancerPath, "by itself, this block asks for a Public load balancer; remove it, or set spec.api.loadBalancer.type")
	}
	if len(k.ownRanges()) == 0 {
		k.refuse("spec.networkCIDR", "the control plane has to let the load balancer in, from a range that is not known; set it to that of the network")
	}
	if !k.apiIsInternal() && config.FloatingNetworkID+config.FloatingNetwork+k.openStack().Router.ExternalNetwork == "" {
		k.refuse("spec.api.loadBalancer", "a Public load balancer needs an external network; name one in %s, or set the type Internal", externalPath)
	}
	if k.apiIsInternal() && config.FloatingSubnet != "" {
		k.warn("spec.api.loadBalancer.type", "an Internal load balancer gets no floating IP, so floatingSubnet has no effect")
	}
	if config.UseOctavia != nil && !*config.UseOctavia {
		k.warn(balancerPath+".useOctavia", "false has no effect: Octavia is the only load balancer there is")
	}
	if k.provider() == ovn && cmp.Or(config.Method, "SOURCE_IP_PORT") != "SOURCE_IP_PORT" {
		k.warn(balancerPath+".method", "it has no effect: the ovn provider has only SOURCE_IP_PORT")
	}
}

// checkRoutes only warns, because no API shows a cloud's max_routes.
func (k *checker) checkRoutes() {
	const defaultMaxRoutes = 30
	if nodes := k.peakNodes(); nodes > defaultMaxRoutes && k.routesPods() && k.hasRouter() {
		k.warn("spec.networking", "each Node needs a route, which makes %d during a rolling update, and by default Neutron allows a router %d; "+
			"have the cloud's operator raise max_routes, or use an overlay such as cilium", nodes, defaultMaxRoutes)
	}
}

func (k *checker) checkEtcd() {
	for i, etcd := range k.Spec.EtcdClusters {
		path := fmt.Sprintf("spec.etcdClusters[%d]", i)
		k.checkName(path+".name", etcd.Name)
		if len(etcd.Members)%2 == 0 {
			k.refuse(path+".etcdMembers", "%d members have no better quorum than one fewer; have 1, 3 or 5", len(etcd.Members))
		}
		for j, member := range etcd.Members {
			at := fmt.Sprintf("%s.etcdMembers[%d]", path, j)
			k.checkName(at+".name", member.Name)
			switch g := k.Group(member.InstanceGroup); {
			case g == nil:
				k.note(&k.Gaps, at+".instanceGroup", "the cluster has no instance group %q; create it, or name another", member.InstanceGroup)
			case g.Role() != stored.RoleControlPlane:
				k.refuse(at+".instanceGroup", "%s has the role %s; name a group of the control plane", g.Name, g.Role())
			case isEmpty(g):
				k.refuse(at+".instanceGroup", "%s would have no server for this member; give it minSize 1, or drop the member first", g.Name)
			case slices.ContainsFunc(etcd.Members[:j], func(m stored.EtcdMember) bool { return m.InstanceGroup == g.Name }):
				k.refuse(at+".instanceGroup", "%s has a member already; give each member a group of its own", g.Name)
			}
		}
	}
}

func isEmpty(g *stored.InstanceGroup) bool {
	minSize, _ := g.Sizes()
	return minSize == 0
}

func (k *checker) checkLabels(labels map[string]string) {
	const room = 255
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		switch {
		case strings.HasPrefix(strings.ToLower(key), mark.Format):
			k.refuse("spec.cloudLabels."+key, "the prefix %s is reserved for ownership marks; choose another", mark.Format)
		case key == "" || len(key) > room || len(labels[key]) > room:
			k.refuse("spec.cloudLabels."+key, "a key takes 1 to %d characters, and a value at most as many; shorten it", room)
		}
	}
}

func (k *checker) checkGroup(g *stored.InstanceGroup) {
	if g.Spec.MachineType == "" {
		k.refuse("spec", "machineType is missing; add the name of a flavor")
	}
	if g.Spec.Image == "" {
		k.refuse("spec", "image is missing; add the name of an image")
	}
	switch minSize, maxSize := g.Sizes(); {
	case minSize > maxSize:
		k.refuse("spec.maxSize", "%d is below minSize, %d; raise it too", maxSize, minSize)
	case maxSize > 1 && g.Role() == stored.RoleControlPlane:
		k.refuse("spec.maxSize", "a group of the control plane has one server, which has its etcd volumes; add groups instead")
	}
	var names []string
	for _, s := range k.Spec.Subnets {
		names = append(names, s.Name)
	}
	if len(g.Spec.Subnets) == 0 {
		k.refuse("spec", "subnets is missing; add some of %s", strings.Join(names, ", "))
	}
	for i, name := range g.Spec.Subnets {
		if !slices.Contains(names, name) {
			k.refuse(fmt.Sprintf("spec.subnets[%d]", i), "the cluster has no subnet %q; use one of %s", name, strings.Join(names, ", "))
		}
	}
	if asked := g.Spec.AssociatePublicIP; asked != nil && *asked && !k.GetsFloatingIPs(g) {
		k.warn("spec.associatePublicIp", "true has no effect on Private subnets, or without an external network")
	}
}

var policies = []string{string(api.Affinity), string(api.AntiAffinity), string(api.SoftAffinity), string(api.SoftAntiAffinity), stored.NoServerGroup}

func (k *checker) checkAnnotations(g *stored.InstanceGroup) {
	known := []string{stored.AnnotationVolumeBoot, stored.AnnotationVolumeSize, stored.AnnotationAffinity, stored.AnnotationServerGroup}
	for _, key := range slices.Sorted(maps.Keys(g.Annotations)) {
		path, value := "metadata.annotations."+key, g.Annotations[key]
		switch size, _ := strconv.Atoi(value); {
		case key == stored.AnnotationVolumeBoot && !asksForRootVolume(g) && value != "false" && value != "disabled":
			k.refuse(path, `%q says neither; write "true" or "false"`, value)
		case key == stored.AnnotationVolumeSize && size < 1:
			k.refuse(path, `%q is not a size; write a number of GiB, such as "20"`, value)
		case key == stored.AnnotationAffinity && !slices.Contains(policies, value):
			k.refuse(path, "%q is not a policy; use one of %s", value, strings.Join(policies, ", "))
		case key == stored.AnnotationServerGroup:
			k.checkName(path, value)
			if first := k.firstToShare(g); sharedServerGroup(g) != "" && policyOf(first) != policyOf(g) {
				k.refuse(path, "%s shares this server group, with the policy %s; give both the same", first.Name, policyOf(first))
			}
		case strings.HasPrefix(key, stored.AnnotationAddressPair):
			if !isPair(addressPair(value)) {
				k.refuse(path, "%q is not an address pair; write an address or a range, and perhaps a comma and a MAC", value)
			}
		case !strings.HasPrefix(key, stored.AnnotationPrefix), slices.Contains(known, key):
		default:
			if likely := spelling.Suggest(key, known); likely != "" {
				k.warn(path, "Plumb does not act on it; did you mean %q?", likely)
			} else {
				k.warn(path, "Plumb does not act on it")
			}
		}
	}
}

func isPair(pair api.AllowedAddressPair) bool {
	_, notAddress := netip.ParseAddr(pair.IP)
	_, notRange := netip.ParsePrefix(pair.IP)
	_, notMAC := net.ParseMAC(pair.MAC)
	return (notAddress == nil || notRange == nil) && (pair.MAC == "" || notMAC == nil)
}
