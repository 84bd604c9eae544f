package ccm

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func routesStart(c *ccmtest.Cluster) *ccmtest.Controller {
	c.Configure("[Route]\nrouter-id=%s", c.Router.ID())
	return c.Start("--cluster-cidr=10.244.0.0/16,fd00:244::/48")
}

// routesAllocate gives a Node its pod ranges, as kube-controller-manager does.
func routesAllocate(c *ccmtest.Cluster, name string, cidrs ...string) {
	c.Patch("Node/"+name, `{spec: {podCIDR: %q, podCIDRs: ["%s"]}}`, cidrs[0], strings.Join(cidrs, `", "`))
}

func routesByHand(c *ccmtest.Cluster, routes ...string) {
	var items []string
	for _, route := range routes {
		destination, hop, _ := strings.Cut(route, " via ")
		items = append(items, fmt.Sprintf("{destination: %q, nexthop: %q}", destination, hop))
	}
	c.Cloud.Update(c.Router, "{routes: [%s]}", strings.Join(items, ", "))
}

func routesBecome(c *ccmtest.Cluster, want ...string) {
	c.T.Helper()
	ccmtest.Becomes(c, "the routes", func() (routes []string) {
		for _, route := range c.Cloud.Read(c.Router).Objects("routes") {
			routes = append(routes, route.Text("destination")+" via "+route.Text("nexthop"))
		}
		return slices.Sorted(slices.Values(routes))
	}, slices.Sorted(slices.Values(want)))
}

func routesPairsBecome(c *ccmtest.Cluster, m ccmtest.Machine, want ...string) {
	c.T.Helper()
	ccmtest.Becomes(c, "the pairs of "+m.Name, func() []string { return c.Cloud.Read(m.Port).Texts("allowed_address_pairs.ip_address") }, want)
}

func routesAwaitCondition(c *ccmtest.Cluster, name, status, reason string) {
	c.T.Helper()
	c.Await("Node/"+name, ccmtest.State{Words: "NetworkUnavailable=" + status, Holds: func(o ccmtest.Object) bool {
		return slices.ContainsFunc(o.Objects("status.conditions"), func(condition cloudtest.JSON) bool {
			return condition.Text("type") == "NetworkUnavailable" && condition.Text("status") == status && condition.Text("reason") == reason
		})
	}})
}

func TestOnlyANodesOwnRouteAndPairComeAndGo(t *testing.T) {
	c := ccmtest.New(t)
	other := c.Neighbour()
	theirs, ours := other.AddNode("theirs"), c.Boot("ours")
	const byHand = "10.244.200.0/24 via 10.40.0.250"
	routesByHand(c, byHand)
	c.Cloud.Update(ours.Port, "{allowed_address_pairs: [{ip_address: 10.40.0.249}]}")
	routesAllocate(other, "theirs", "10.244.100.0/24")
	routesStart(other)
	routesStart(c)
	foreign := []string{byHand, "10.244.100.0/24 via " + theirs.Address}
	routesBecome(c, foreign...)

	c.Register("ours")
	routesAllocate(c, "ours", "10.244.1.0/24")
	routesAwaitCondition(c, "ours", "False", "RouteCreated")
	routesBecome(c, append(foreign, "10.244.1.0/24 via "+ours.Address)...)
	routesPairsBecome(c, ours, "10.244.1.0/24", "10.40.0.249")

	c.AwaitHeartbeat("ours")
	c.Remove("Node/ours")
	routesPairsBecome(c, ours, "10.40.0.249")
	c.Settle()
	routesBecome(c, foreign...)
	routesPairsBecome(c, theirs, "10.244.100.0/24")
	equal(t, "the warnings", c.Warnings(""), nil)
}

func TestRoutesAreTakenOverRepairedAndRemovedAfterADowntime(t *testing.T) {
	c := ccmtest.New(t)
	kept, leaving := c.AddNode("kept"), c.AddNode("leaving")
	routesAllocate(c, "kept", "10.244.1.0/24")
	routesAllocate(c, "leaving", "10.244.2.0/24")
	keptRoute, leavingRoute := "10.244.1.0/24 via "+kept.Address, "10.244.2.0/24 via "+leaving.Address
	routesByHand(c, keptRoute, leavingRoute)
	c.Cloud.Update(leaving.Port, "{allowed_address_pairs: [{ip_address: 10.244.2.0/24}]}")
	controller := routesStart(c)
	routesAwaitCondition(c, "kept", "False", "RouteCreated")
	c.Settle()

	routesByHand(c, leavingRoute)
	c.Cloud.Update(kept.Port, "{allowed_address_pairs: []}")
	c.AwaitEvent("Node/kept", "RouteRepaired", "The route to "+keptRoute)
	c.AwaitEvent("Node/kept", "RouteRepaired", "The address pair 10.244.1.0/24")
	routesBecome(c, keptRoute, leavingRoute)
	routesPairsBecome(c, kept, "10.244.1.0/24")

	controller.Stop()
	c.Remove("Node/leaving")
	stale := "10.244.1.0/24 via " + leaving.Address
	routesByHand(c, keptRoute, leavingRoute, stale, "10.244.1.0/24 via 10.40.0.250")
	routesStart(c)
	c.AwaitWarning("Node/kept", "also sends 10.244.1.0/24 to "+leaving.Address)
	routesPairsBecome(c, leaving)
	routesBecome(c, keptRoute, stale)

	c.Cloud.Update(kept.Port, "{fixed_ips: [{subnet_id: %q, ip_address: 10.40.0.251}]}", c.Subnet.ID())
	routesBecome(c, "10.244.1.0/24 via 10.40.0.251", stale)
}

func TestRoutesStayOnTheirRouterUntilAnotherHasThem(t *testing.T) {
	c := ccmtest.New(t)
	route := "10.244.1.0/24 via " + c.AddNode("n1").Address
	routesAllocate(c, "n1", "10.244.1.0/24")
	controller := routesStart(c)
	routesAwaitCondition(c, "n1", "False", "RouteCreated")
	controller.Stop()

	c.Configure("[Route]\nrouter-id=00000000-0000-4000-8000-000000000000")
	c.Start("--cluster-cidr=10.244.0.0/16")
	c.AwaitWarning("Node/n1", "stays on the router "+c.Router.ID(), "there is no Router")
	c.Settle()
	routesBecome(c, route)
	routesAwaitCondition(c, "n1", "False", "RouteCreated")

	next := *c
	next.Router = c.Cloud.Create(cloudtest.Router, "{name: next}")
	c.Cloud.Call(http.MethodPut, next.Router.URL+"/add_router_interface", "{port_id: %q}", c.Cloud.Create(cloudtest.Port, "{network_id: %q}", c.Network.ID()).ID())
	c.Configure("[Route]\nrouter-id=%s", next.Router.ID())
	routesBecome(&next, route)
	routesBecome(c)
}

func TestANodeOutOfTheRoutersReachHoldsUpNoOther(t *testing.T) {
	c := ccmtest.New(t)
	apart := c.Cloud.Create(cloudtest.Network, "{name: apart}")
	subnet := c.Cloud.Create(cloudtest.Subnet, "{network_id: %q, ip_version: 4, cidr: 10.41.0.0/24}", apart.ID())
	far := c.BootOn("far", c.Cloud.Create(cloudtest.Port, "{network_id: %q}", apart.ID()))
	open := c.BootOn("open", c.Cloud.Create(cloudtest.Port, "{network_id: %q, port_security_enabled: false}", c.Network.ID()))
	for i, m := range []ccmtest.Machine{far, open} {
		c.Create("Node/"+m.Name, "{status: {addresses: [{type: InternalIP, address: %s}]}}", m.Address)
		routesAllocate(c, m.Name, fmt.Sprintf("10.244.%d.0/24", i))
	}
	routesStart(c)
	routesAwaitCondition(c, "open", "False", "RouteCreated")
	routesAwaitCondition(c, "far", "True", "NoRouteCreated")
	c.AwaitEvent("Node/far", "FailedToCreateRoute", "not connected with router")
	routesBecome(c, "10.244.1.0/24 via "+open.Address)
	equal(t, "the port security of open", c.Cloud.Read(open.Port).Text("port_security_enabled"), "false")

	c.Cloud.Call(http.MethodPut, c.Router.URL+"/add_router_interface", "{subnet_id: %q}", subnet.ID())
	routesAwaitCondition(c, "far", "False", "RouteCreated")
	routesBecome(c, "10.244.0.0/24 via "+far.Address, "10.244.1.0/24 via "+open.Address)
}

func TestADualStackNodeGetsARouteForEachFamily(t *testing.T) {
	c := ccmtest.New(t)
	six := c.Cloud.Create(cloudtest.Subnet, `{network_id: %q, ip_version: 6, cidr: "fd00:40::/64"}`, c.Network.ID())
	c.Cloud.Call(http.MethodPut, c.Router.URL+"/add_router_interface", "{subnet_id: %q}", six.ID())
	m := c.BootOn("n1", c.Cloud.Create(cloudtest.Port,
		`{network_id: %q, fixed_ips: [{subnet_id: %q, ip_address: "fd00:40::99"}, {subnet_id: %q, ip_address: 10.40.0.99}]}`, c.Network.ID(), six.ID(), c.Subnet.ID()))
	c.Register("n1")
	routesAllocate(c, "n1", "10.244.1.0/24", "fd00:244:0:1::/64")
	routesStart(c)
	routesAwaitCondition(c, "n1", "False", "RouteCreated")
	routesBecome(c, "10.244.1.0/24 via 10.40.0.99", "fd00:244:0:1::/64 via fd00:40::99")
	routesPairsBecome(c, m, "10.244.1.0/24", "fd00:244:0:1::/64")
	equal(t, "the warnings", c.Warnings(""), nil)
}

// Neutron allows a router 30 routes, and its description has room for the records of fewer.
func TestAFullRouterTakesTheNextRouteWhenANodeLeaves(t *testing.T) {
	c := ccmtest.New(t)
	var routes []string
	add := func(i int) {
		c.Create(fmt.Sprint("Node/n", i), `
spec: {podCIDR: 10.244.%d.0/24}
status: {addresses: [{type: InternalIP, address: 10.40.0.1%02[1]d}], conditions: [{type: Ready, status: "True"}]}`, i)
		routes = append(routes, fmt.Sprintf("10.244.%d.0/24 via 10.40.0.1%02[1]d", i))
	}
	for i := range 30 {
		add(i)
	}
	routesStart(c)
	routesBecome(c, routes...)
	c.AwaitEvent("Node/n0", "PortNotFound", "10.40.0.100")
	add(30)
	c.AwaitEvent("Node/n30", "FailedToCreateRoute", "exceeds the maximum")
	c.Remove("Node/n0")
	routesBecome(c, routes[1:]...)
	c.Settle()
}
