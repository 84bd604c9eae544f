package cli

import (
	"net/netip"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestGroupsMayNameEachOtherAndThemselves(t *testing.T) {
	u := newUser(t)
	u.declare(`
SecurityGroup/nodes:
  resource:
    rules:
      - {direction: ingress, ethertype: IPv4, remoteGroupRef: nodes}
      - {direction: ingress, ethertype: IPv4, remoteGroupRef: control}
SecurityGroup/control:
  resource:
    rules:
      - {direction: ingress, ethertype: IPv4, remoteGroupRef: nodes}`)
	joined := func() (control cloudtest.Resource) {
		t.Helper()
		nodes, control := u.cloud.Named(cloudtest.SecurityGroup, "nodes"), u.cloud.Named(cloudtest.SecurityGroup, "control")
		equal(t, "who may reach nodes", nodes.Texts("security_group_rules.remote_group_id"), ids(nodes, control))
		equal(t, "who may reach control", control.Texts("security_group_rules.remote_group_id"), ids(nodes))
		return control
	}
	u.apply()
	control := joined()

	t.Log("Deleting a group takes with it the rules that name it. Both come back.")
	u.cloud.Delete(control)
	u.apply()
	joined()
	u.deleteLeavesOnly()
}

// interfacesOf returns the addresses by which a router is joined to subnets.
func (u *user) interfacesOf(router string) []string {
	u.t.Helper()
	ports := u.cloud.Query(cloudtest.Port, "device_owner=network:router_interface&device_id="+u.cloud.Named(cloudtest.Router, router).ID())
	return sorted(ports, func(port cloudtest.Resource) string { return port.Text("fixed_ips.ip_address") })
}

func TestASubnetFollowsItsRouterRef(t *testing.T) {
	u := newUser(t)
	u.declare(shopNetwork + `
Router/left: {resource: {}}
Router/right: {resource: {}}`)
	gateway := []string{"192.168.10.1"}

	u.set("Subnet/shop", "resource.routerRef", "left")
	u.apply()
	subnet := u.cloud.Named(cloudtest.Subnet, "shop")
	equal(t, "left", u.interfacesOf("left"), gateway)

	u.set("Subnet/shop", "resource.routerRef", "right")
	u.apply("--allow-disruption")
	equal(t, "left", u.interfacesOf("left"), nil)
	equal(t, "right", u.interfacesOf("right"), gateway)

	u.set("Subnet/shop", "resource.routerRef", "")
	u.apply()
	equal(t, "right", u.interfacesOf("right"), nil)
	equal(t, "subnets", ids(u.cloud.List(cloudtest.Subnet)...), ids(subnet))
}

func TestASLAACSubnetWithARouterAndAPortSettles(t *testing.T) {
	u := newUser(t)
	// Neutron gives the port an address on the SLAAC subnet, whether it asks for one or not.
	u.declare(shopNetwork + webPort + `
Router/edge: {resource: {}}
Subnet/six: {resource: {networkRef: shop, ipVersion: 6, cidr: "2001:db8:1::/64", ipv6: {addressMode: slaac, raMode: slaac}, routerRef: edge}}
Port/dual: {resource: {networkRef: shop, addresses: [{subnetRef: shop}, {subnetRef: six}]}}`)
	u.apply()

	prefix := netip.MustParsePrefix("2001:db8:1::/64")
	inPrefix := func(address string) bool { return prefix.Contains(netip.MustParseAddr(address)) }
	equal(t, "the router's addresses", u.interfacesOf("edge"), []string{u.cloud.Named(cloudtest.Subnet, "six").Text("gateway_ip")})
	addresses := u.cloud.Named(cloudtest.Port, "dual").Texts("fixed_ips.ip_address")
	if len(addresses) != 2 || len(where(addresses, inPrefix)) != 1 {
		t.Errorf("want one address of each version, got %v", addresses)
	}
	u.deleteLeavesOnly()
}

func TestASubnetIsReplacedUnderRunningServers(t *testing.T) {
	u := newUser(t)
	named := labOrSandbox([]string{"workers-1"}, []string{"workers-1", "workers-2", "workers-3"})
	u.declare(routedNetwork+`
InstanceGroup/workers: {minSize: %d, machineType: small, image: lab-image, subnetRefs: [shop], associatePublicIp: true, floatingNetworkRef: public}`, len(named))
	u.apply()
	before := u.cloud.Everything()
	floatingIPs := u.cloud.List(cloudtest.FloatingIP)

	u.set("Subnet/shop", "resource.cidr", "192.168.20.0/24")
	u.set("Subnet/shop", "resource.allocationPools", "")
	if held := u.applyLacksConsent().writesNothing(); strings.Contains(held.output, ": replaced") || !strings.Contains(held.output, "no change completed") {
		t.Errorf("%s wrote nothing, yet says that it replaced something", held.command)
	}
	u.apply("--allow-disruption")

	subnet := u.cloud.Named(cloudtest.Subnet, "shop")
	equal(t, "the subnet's range", subnet.Text("cidr"), "192.168.20.0/24")
	equal(t, "the router's addresses", u.interfacesOf("edge"), []string{"192.168.20.1"})
	equal(t, "resources", countByKind(u.cloud.Everything()), countByKind(before))
	equal(t, "floating IPs", ids(u.cloud.List(cloudtest.FloatingIP)...), ids(floatingIPs...))
	for _, m := range u.members(named...) {
		equal(t, "the subnet of "+m.port.String(), m.port.Text("fixed_ips.subnet_id"), subnet.ID())
		equal(t, "the floating IPs of "+m.port.String(), len(m.floatingIPs), 1)
	}
}

func TestAGroupMovesToAnotherNetwork(t *testing.T) {
	u := newUser(t)
	u.load("workers.yaml")
	u.set(workers, "minSize", "1")
	u.declare(`
Network/other: {resource: {}}
Subnet/other: {resource: {networkRef: other, ipVersion: 4, cidr: 192.168.20.0/24}}`)
	u.apply()

	u.set(workers, "subnetRefs", "[other]")
	u.applyLacksConsent().writesNothing()
	u.apply("--allow-disruption")
	port := u.members("workers-1")[0].port
	equal(t, "the port's subnet", port.Text("fixed_ips.subnet_id"), u.cloud.Named(cloudtest.Subnet, "other").ID())
}
