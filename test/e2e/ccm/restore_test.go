package ccm

import (
	"net/http"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestARestoredClusterChangesNothingOfTheOriginals(t *testing.T) {
	c := ccmtest.New(t)
	flags := []string{"--owner=prod", "--cluster-cidr=10.244.0.0/16"}
	first := c.AddNode("first")
	routesAllocate(c, "first", "10.244.1.0/24")
	configureBalancers(c, withQuickProvider, withGroups, "[Route]\nrouter-id="+c.Router.ID())
	original := c.Start(flags...)
	c.Expose("deleted", 80)
	c.Expose("changed", 80)
	c.AwaitServing("deleted", first)
	c.AwaitServing("changed", first)
	restored := c.Restore()

	t.Log("The original gains a Node that the snapshot lacks.")
	second := c.AddNode("second")
	routesAllocate(c, "second", "10.244.2.0/24")
	routes := []string{"10.244.1.0/24 via " + first.Address, "10.244.2.0/24 via " + second.Address}
	routesBecome(c, routes...)
	deleted := c.AwaitServing("deleted", first, second)
	c.AwaitServing("changed", first, second)
	c.Settle()
	original.Stop()

	t.Log("The copy's Leases are still fresh when its controller starts.")
	must(t, restored.Kube.RenewNodeLease(t.Context(), "first", time.Hour))
	own := c.Boot("own")
	restored.Delete("Service/deleted")
	restored.Patch("Service/changed", "{metadata: {annotations: {%s: 'true'}}, spec: {ports: %s}}", internal, ccmtest.Ports(443))
	restored.Expose("added", 80)
	c.Cloud.Proxy.Drain()
	restored.Start(flags...)
	restored.AwaitWarning("Service/deleted", deleted.ID(), "none of them reports")
	restored.AwaitWarning("Service/changed", "none of them reports")
	restored.AwaitWarning("Service/added", "none of their kubelets reports")
	restored.AwaitEvent("Node/first", "RoutesHeld")
	equal(t, "the writes", ccmtest.Writes(restored.Periods(2)), nil)

	t.Log("A Node of the copy's own serves its new Service, and unlocks nothing else.")
	groups := c.GroupsOn(first)
	restored.Register(own.Name)
	routesAllocate(restored, own.Name, "10.244.3.0/24")
	restored.AwaitServing("added", own)
	restored.Settle()
	equal(t, "the floating IP", c.AwaitServing("deleted", first, second).FloatingIP.ID(), deleted.FloatingIP.ID())
	c.AwaitServing("changed", first, second)
	equal(t, "the groups on the original's Node", c.GroupsOn(first), groups)
	routesBecome(c, routes...)
	routesPairsBecome(c, second, "10.244.2.0/24")

	t.Log("Once a kubelet reports to the copy, it is in charge.")
	restored.Unsilence("first")
	restored.Await("Service/deleted", ccmtest.Gone)
	equal(t, "whether the load balancer exists", c.Cloud.Exists(deleted.Resource), false)
	routesBecome(c, routes[0], "10.244.3.0/24 via "+own.Address)
}

func TestServicesFollowWhenEveryNodeIsReplacedOrStoppedDuringADowntime(t *testing.T) {
	c := ccmtest.New(t)
	stopped, deleted := c.AddNode("stopped"), c.AddNode("deleted")
	configureBalancers(c, withQuickProvider)
	controller := c.Start()
	c.Expose("kept", 80)
	c.Expose("dropped", 80)
	c.AwaitServing("kept", stopped, deleted)
	dropped := c.AwaitServing("dropped", stopped, deleted)
	controller.Stop()

	c.Cloud.Call(http.MethodPost, stopped.Server.URL+"/action", "{os-stop: null}")
	c.Cloud.Await(stopped.Server, "status", "SHUTOFF")
	c.Cloud.Delete(deleted.Server)
	c.Remove("Node/stopped", "Node/deleted")
	c.Start()
	c.Remove("Service/dropped")
	equal(t, "whether the load balancer exists", c.Cloud.Exists(dropped.Resource), false)
	c.AwaitServing("kept", c.AddNode("new"))
	equal(t, "the number of load balancers", len(c.Cloud.List(cloudtest.LoadBalancer)), 1)
}
