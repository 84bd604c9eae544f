package ops

import (
	"context"
	"encoding/binary"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/engine"
)

const routerPath = "spec.cloudConfig.openstack.router"

// networkPort is a port of the cluster's network, whoever created it.
type networkPort struct {
	DeviceID    string `json:"device_id"`
	DeviceOwner string `json:"device_owner"`
	FixedIPs    []struct {
		SubnetID string     `json:"subnet_id"`
		Address  netip.Addr `json:"ip_address"`
	} `json:"fixed_ips"`
}

func (p *preflight) checkNetwork(ctx context.Context) {
	createsSubnets := len(p.creates(kind.Subnet, nil)) > 0
	if !createsSubnets && len(p.creates(kind.Port, nil)) == 0 {
		return
	}
	router := p.spec.Spec.CloudConfig.OpenStack.Router
	switch {
	case !createsSubnets:
	case router.ExternalNetwork == "" && p.index.Network() == nil:
		p.refuse(nil, routerPath+".externalNetwork", "without it the new network has no router, so the servers could download nothing; "+
			"name an external network (--os-ext-net), or use a network that is routed already (--network-id and --subnets)")
	case router.ExternalNetwork == "":
		p.warn(nil, routerPath+".externalNetwork", "without it the new subnets have no router, and their servers can download nothing until you add them to one")
	case router.DNSServers == "":
		p.warn(nil, routerPath+".dnsServers", "none is set, so the servers rely on the cloud's default resolvers; if it has none, they can download nothing, so give --os-dns-servers")
	}

	if createsSubnets {
		p.checkExternalRanges(ctx)
	}
	if p.stored.ProjectDigest == "" {
		p.checkNewCluster()
	}

	var ports []networkPort
	var seesAllPorts bool
	if network := p.index.Network(); network != nil {
		var err error
		ports, err = client.List[networkPort](ctx, p.project.Session.Network, "ports", "ports", url.Values{"network_id": {network.ID}})
		seesAllPorts = err == nil && p.owns(network)
		if p.spec.Spec.NetworkID != "" {
			p.checkGivenNetwork(ctx, network)
		}
	}
	for i, subnet := range p.spec.Spec.Subnets {
		path, newPorts := fmt.Sprintf("spec.subnets[%d]", i), p.newPortsOn(subnet)
		if len(newPorts) == 0 {
			continue
		}
		if subnet.ID != "" {
			p.checkGivenSubnet(path+".id", subnet)
		}
		status := cluster.StatusOf[openstack.SubnetResourceStatus](p.index.Subnet(subnet))
		isOnTheNetwork := status != nil && status.NetworkID == p.spec.Spec.NetworkID
		if subnet.ID != "" && seesAllPorts && isOnTheNetwork {
			p.checkRouter(ctx, path+".id", subnet, ports, newPorts)
		}
		if free := p.freeAddresses(subnet, ports); free < len(newPorts) {
			p.refuse(nil, path, "the subnet %s has %d free addresses, and %d servers are to be added; use a larger range, another subnet, or fewer servers", subnet.Name, free, len(newPorts))
		}
	}
}

// checkNewCluster has what would do no good to tell about a cluster that is running.
func (p *preflight) checkNewCluster() {
	if p.spec.LacksPodRoutes() && len(p.creates(kind.Server, nil)) > 1 {
		p.refuse(nil, "spec.networking", "kubenet, the default, needs routes in the cluster's own router, and this cluster has none, so pods on different nodes could not reach each other; "+
			"choose an overlay, as with --networking cilium")
	}
	hasOutsideAddress := slices.ContainsFunc(p.spec.APIEndpoints(), func(endpoint engine.Key) bool {
		return p.index[engine.Key{Kind: kind.FloatingIP, Name: endpoint.Name}.Marked()] != nil
	})
	if !hasOutsideAddress {
		p.warn(nil, "spec.api", "the API gets no address outside the cluster's network; run plumb and kubectl where its --internal address is reachable, or give it a public load balancer")
	}
}

type subnetRange struct {
	ID   string       `json:"id"`
	CIDR netip.Prefix `json:"cidr"`
}

func (p *preflight) subnetsOf(ctx context.Context, network *engine.Observed) []subnetRange {
	subnets, _ := client.List[subnetRange](ctx, p.project.Session.Network, "subnets", "subnets", url.Values{"network_id": {network.ID}})
	return subnets
}

// checkExternalRanges finds a subnet that the cluster's router could not take. Many clouds hide the external network's subnets.
func (p *preflight) checkExternalRanges(ctx context.Context) {
	external := p.index.ExternalNetwork()
	if external == nil {
		return
	}
	for _, other := range p.subnetsOf(ctx, external) {
		for i, subnet := range p.spec.Spec.Subnets {
			if cidr, _ := netip.ParsePrefix(subnet.CIDR); cidr.Overlaps(other.CIDR) && p.index.Subnet(subnet) == nil {
				p.refuse(nil, fmt.Sprintf("spec.subnets[%d].cidr", i), "%s overlaps %s of the external network; choose another range (--network-cidr)", cidr, other.CIDR)
			}
		}
	}
}

func (p *preflight) owns(resource *engine.Observed) bool {
	return p.project.Session.Admin || resource.Scope == p.project.Session.ProjectID
}

// newPortsOn returns the members whose ports the plan creates on a subnet.
func (p *preflight) newPortsOn(subnet api.Subnet) (members []string) {
	for _, change := range p.creates(kind.Port, nil) {
		port, known := p.parts[change.Key].(*openstack.Port)
		if known && strings.EqualFold(port.Spec.Resource.Addresses[0].SubnetRef, subnet.Name) {
			members = append(members, change.Key.Name)
		}
	}
	return members
}

func isFalse(value *bool) bool { return value != nil && !*value }

func (p *preflight) checkGivenNetwork(ctx context.Context, network *engine.Observed) {
	const path = "spec.networkID"
	status := cluster.StatusOf[openstack.NetworkResourceStatus](network)
	if isFalse(status.PortSecurityEnabled) {
		p.refuse(nil, path, "the network %s has port security off, so Neutron would refuse the servers' security groups; run openstack network set --enable-port-security %s, or use another network", network.Label(), network.ID)
	}
	if isFalse(status.AdminStateUp) {
		p.refuse(nil, path, "the network %s is disabled; run openstack network set --enable %s, or use another network", network.Label(), network.ID)
	}
	if !p.owns(network) && isFalse(status.Shared) {
		p.refuse(nil, path, "the network %s is another project's and is not shared, so servers cannot be placed on it; use another, or name it as the external network", network.Label())
	}
	created := p.creates(kind.Subnet, nil)
	if len(created) == 0 {
		return
	}
	if !p.owns(network) {
		p.refuse(nil, path, "the network %s is another project's, so no subnet can be added to it; give the ids of its subnets (--subnets)", network.Label())
		return
	}
	// The plan may delete a subnet to make way for the new one.
	existing := slices.DeleteFunc(p.subnetsOf(ctx, network), func(other subnetRange) bool {
		return slices.ContainsFunc(p.changes, func(change *engine.Change) bool {
			isRemoved := change.Action == engine.Delete || change.Action == engine.Replace
			return isRemoved && change.Observed != nil && change.Observed.ID == other.ID
		})
	})
	for i, subnet := range p.spec.Spec.Subnets {
		cidr, _ := netip.ParsePrefix(subnet.CIDR)
		clash := slices.IndexFunc(existing, func(other subnetRange) bool { return other.CIDR.Overlaps(cidr) })
		if clash >= 0 && p.index.Subnet(subnet) == nil {
			p.refuse(nil, fmt.Sprintf("spec.subnets[%d].cidr", i), "%s overlaps %s, which the network has already; choose a free range, or use that subnet by its id (--subnets %s)",
				cidr, existing[clash].CIDR, existing[clash].ID)
		}
	}
}

func (p *preflight) checkGivenSubnet(path string, subnet api.Subnet) {
	status := cluster.StatusOf[openstack.SubnetResourceStatus](p.index.Subnet(subnet))
	if status == nil {
		return
	}
	spec := p.spec.Spec
	cidr, _ := netip.ParsePrefix(status.CIDR)
	if status.NetworkID != spec.NetworkID {
		p.refuse(nil, path, "the subnet %s is on the network %s, not on that of spec.networkID; change one of them", cidr, status.NetworkID)
	}
	if status.IPVersion != 4 {
		p.refuse(nil, path, "the subnet %s is not IPv4; use one that is", cidr)
	}
	if isFalse(status.EnableDHCP) && !spec.CloudConfig.OpenStack.Metadata.ConfigDrive {
		p.refuse(nil, path, "the subnet %s has no DHCP, so the servers would get no address; enable it, or set spec.cloudConfig.openstack.metadata.configDrive", cidr)
	}
	if isFalse(status.EnableDHCP) && len(status.DNSNameservers) == 0 {
		p.warn(nil, path, "the subnet %s has neither DHCP nor resolvers, so the servers have no DNS unless their image sets some", cidr)
	}
	if status.GatewayIP == "" && len(status.HostRoutes) == 0 {
		p.refuse(nil, path, "the subnet %s has no gateway and no routes, so the servers could download nothing; give it a gateway, or use another", cidr)
	}
	pods, services := p.spec.KubernetesRanges()
	for _, r := range []cluster.KubernetesRange{pods, services} {
		// A running cluster cannot change these ranges.
		if r.Prefix.Overlaps(cidr) && p.stored.ProjectDigest == "" {
			p.refuse(nil, r.Path, "%s overlaps the subnet %s, %s; choose a range outside it", r.Prefix, subnet.Name, cidr)
		}
	}
	network, _ := netip.ParsePrefix(spec.NetworkCIDR)
	if p.spec.HasLoadBalancer() && network.IsValid() && !network.Overlaps(cidr) {
		p.refuse(nil, "spec.networkCIDR", "the control plane lets the load balancer in from %s, but the subnet %s is %s; set a range that holds the subnet", network, subnet.Name, cidr)
	}
}

// checkRouter needs all of the network's ports. A subnet without a Neutron router may still have a physical one.
func (p *preflight) checkRouter(ctx context.Context, path string, subnet api.Subnet, ports []networkPort, members []string) {
	type routerWire struct {
		Gateway struct {
			NetworkID string `json:"network_id"`
		} `json:"external_gateway_info"`
	}
	needsFloatingIPs := slices.ContainsFunc(p.creates(kind.FloatingIP, nil), func(change *engine.Change) bool { return slices.Contains(members, change.Key.Name) })
	external, routerID := p.index.ExternalNetwork(), ""
	for _, port := range ports {
		for _, ip := range port.FixedIPs {
			if ip.SubnetID != subnet.ID || !strings.Contains(port.DeviceOwner, "router") {
				continue
			}
			routerID = port.DeviceID
			router, err := client.Get[routerWire](ctx, p.project.Session.Network, client.Path("routers", routerID), "router")
			gateway := router.Gateway.NetworkID
			suits := gateway != "" && (!needsFloatingIPs || external == nil || gateway == external.ID)
			if err != nil || suits {
				return
			}
		}
	}
	switch {
	case routerID == "" && needsFloatingIPs:
		p.refuse(nil, path, "the subnet %s is on no router, so its servers cannot have floating IPs; run openstack router add subnet ROUTER %s, or make the subnet Private (--topology private)", subnet.Name, subnet.ID)
	case routerID == "":
		p.warn(nil, path, "the subnet %s is on no router, so its servers can download nothing unless its gateway is outside OpenStack", subnet.Name)
	case needsFloatingIPs:
		p.refuse(nil, path, "the router of the subnet %s has no gateway to %s, so its servers cannot have floating IPs; run openstack router set --external-gateway %[2]s %s, or name the external network that it has",
			subnet.Name, p.spec.Spec.CloudConfig.OpenStack.Router.ExternalNetwork, routerID)
	default:
		p.warn(nil, path, "the router of the subnet %s has no external gateway, so its servers can download nothing unless it has another route out", subnet.Name)
	}
}

// freeAddresses is an upper bound, since other projects' ports may be hidden.
func (p *preflight) freeAddresses(subnet api.Subnet, ports []networkPort) (free int) {
	observed := p.index.Subnet(subnet)
	status := cluster.StatusOf[openstack.SubnetResourceStatus](observed)
	cidr, _ := netip.ParsePrefix(subnet.CIDR)
	if status == nil || (subnet.ID == "" && status.CIDR != subnet.CIDR) {
		// The first and last addresses, the gateway and the DHCP server.
		const reserved = 4
		return max(1<<(32-cidr.Bits())-reserved, 0)
	}
	for _, pool := range status.AllocationPools {
		first, _ := netip.ParseAddr(pool.Start)
		last, _ := netip.ParseAddr(pool.End)
		if !first.Is4() || !last.Is4() {
			return len(p.changes)
		}
		free += int(binary.BigEndian.Uint32(last.AsSlice())-binary.BigEndian.Uint32(first.AsSlice())) + 1
		for _, port := range ports {
			for _, ip := range port.FixedIPs {
				if ip.SubnetID == observed.ID && !ip.Address.Less(first) && !last.Less(ip.Address) {
					free--
				}
			}
		}
	}
	return free
}
