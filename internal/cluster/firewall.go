package cluster

import (
	"cmp"
	"strconv"
	"strings"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cluster/bootstrap"
)

// The security groups, by the names that kOps gives them before the cluster's.
const (
	masters = "masters"
	nodes   = "nodes"
	bastion = "bastion"
)

// ControlPlaneGroup names the part that has the rules for the API.
const ControlPlaneGroup = masters

var roleGroups = map[stored.Role]string{stored.RoleControlPlane: masters, stored.RoleNode: nodes, stored.RoleBastion: bastion}

const (
	apiPort          = bootstrap.APIPort
	defaultNodePorts = "30000-32767"
)

// traffic is a protocol, or "" for all, and its ports if it has any.
type traffic struct {
	protocol string
	ports    *api.PortRange
}

func tcp(first, last int) traffic { return traffic{"tcp", &api.PortRange{Min: first, Max: last}} }
func udp(first, last int) traffic { return traffic{"udp", &api.PortRange{Min: first, Max: last}} }

// firewall holds the rules of each security group.
type firewall map[string][]api.SecurityGroupRule

// allow opens groups to sources, each of which is a group or a range.
func (f firewall) allow(groups, sources []string, all ...traffic) {
	for _, group := range groups {
		for _, source := range sources {
			for _, t := range all {
				rule := api.SecurityGroupRule{Ethertype: api.IPv4, Protocol: t.protocol, PortRange: t.ports}
				switch {
				case isIPv6(source):
					rule.Ethertype, rule.RemoteIPPrefix = api.IPv6, source
				case strings.Contains(source, "/"):
					rule.RemoteIPPrefix = source
				default:
					rule.RemoteGroupRef = source
				}
				f[group] = append(f[group], rule)
			}
		}
	}
}

func isIPv6(cidr string) bool { return strings.Contains(cidr, ":") }

func (c Cluster) firewall() firewall {
	f := firewall{}
	control, workers, cluster := []string{masters}, []string{nodes}, []string{masters, nodes}
	ssh, https, dns := tcp(22, 22), tcp(apiPort, apiPort), []traffic{tcp(53, 53), udp(53, 53)}

	if c.has(stored.RoleBastion) {
		f.allow([]string{bastion}, c.Spec.SSHAccess, ssh)
		f.allow(cluster, []string{bastion}, ssh)
	} else {
		f.allow(cluster, c.Spec.SSHAccess, ssh)
	}

	f.allow(control, cluster, append(dns, https)...)
	f.allow(workers, control, dns...)
	f.allow(cluster, cluster, tcp(10250, 10250))                  // the kubelet
	f.allow(cluster, workers, tcp(9100, 9100))                    // the node exporter
	f.allow(control, workers, tcp(3988, 3988), tcp(10257, 10259)) // joining, and the controllers' metrics
	f.allow(control, control, tcp(2379, 2381), tcp(4001, 4002))   // etcd
	f.allow(control, control, tcp(3994, 3997), tcp(4005, 4006))   // its manager
	if first, last, ok := portRange(c.nodePorts()); ok {
		f.allow(workers, c.Spec.NodePortAccess, tcp(first, last), udp(first, last))
	}

	// A proxy's connections come from the cluster's network, as do ovn's health checks. ovn keeps the client's address.
	if c.HasLoadBalancer() {
		f.allow(control, c.ownRanges(), https)
	}
	if !c.HasLoadBalancer() || c.provider() == ovn {
		f.allow(control, c.Spec.KubernetesAPIAccess, https)
	}

	const ipInIP = "4"
	switch network := c.Spec.Networking; {
	case network.Cilium != nil:
		f.allow(cluster, cluster, udp(8472, 8472), tcp(4240, 4240))
		if network.Cilium.Hubble.Enabled {
			f.allow(cluster, cluster, tcp(4244, 4244))
		}
	case network.Flannel != nil && network.Flannel.Backend == "udp":
		f.allow(cluster, cluster, udp(8285, 8285))
	case network.Flannel != nil:
		f.allow(cluster, cluster, udp(8472, 8472))
	case network.Calico != nil, network.KubeRouter != nil:
		f.allow(cluster, cluster, tcp(179, 179))
		f.allow(cluster, cluster, traffic{protocol: ipInIP})
	case network.CNI == nil:
		// Routed pods are reached on any port, and send from their own addresses.
		f.allow(cluster, append(cluster, cmp.Or(c.Spec.PodCIDR, bootstrap.DefaultPodCIDR)), traffic{})
	}
	return f
}

func (c Cluster) addSecurityGroups(r *Recipe) {
	f := c.firewall()
	for _, name := range []string{masters, nodes, bastion} {
		if name == bastion && !c.has(stored.RoleBastion) {
			continue
		}
		egress := []api.SecurityGroupRule{{Direction: api.Egress, Ethertype: api.IPv4}, {Direction: api.Egress, Ethertype: api.IPv6}}
		r.add(&api.SecurityGroup{ObjectMeta: r.meta(name), Spec: api.SecurityGroupSpec{
			Resource: &api.SecurityGroupResource{Name: name + "." + c.Name, Rules: append(egress, f[name]...)},
		}}, from("metadata.name"))
	}
}

func (c Cluster) nodePorts() string {
	return cmp.Or(c.Spec.KubeAPIServer.ServiceNodePortRange, defaultNodePorts)
}

func portRange(text string) (first, last int, ok bool) {
	low, high, _ := strings.Cut(text, "-")
	first, _ = strconv.Atoi(low)
	last, _ = strconv.Atoi(high)
	return first, last, 0 < first && first <= last && last <= 65535
}
