package ccm

import (
	"maps"
	"slices"
	"testing"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func join(c *ccmtest.Cluster, name, id string, port int) {
	c.T.Helper()
	c.Create("Service/"+name, "{metadata: {annotations: {%sload-balancer-id: %q}}, spec: {type: LoadBalancer, ports: [{port: %d}]}}", ccmtest.Prefix, id, port)
}

func awaitListeners(c *ccmtest.Cluster, id string, want ...string) {
	c.T.Helper()
	ccmtest.Becomes(c, "the listeners", func() []string { return slices.Sorted(maps.Keys(c.BalancerByID(id).Listeners)) }, want)
}

func leftBehind(c *ccmtest.Cluster) []cloudtest.Resource {
	return slices.Concat(c.Cloud.List(cloudtest.LoadBalancer), c.Cloud.List(cloudtest.FloatingIP))
}

func TestASharedBalancerOutlivesItsCreatorAndIsDeletedWithItsLastService(t *testing.T) {
	c := ccmtest.New(t)
	machine := c.AddNode("n1")
	configureBalancers(c, withGroups)
	c.Start()
	c.Expose("web", 80)
	b := c.AwaitServing("web", machine)
	address := b.FloatingIP.Text("floating_ip_address")

	join(c, "api", b.ID(), 80)
	// It names the Service, or if both were created within a second, that Service's listener.
	c.AwaitWarning("Service/api", "TCP 80", "is taken by the", "web")
	join(c, "younger", b.ID(), 81)
	c.Await("Service/younger", ccmtest.Published) // A Service that is refused holds no place.
	c.Remove("Service/younger")
	c.Patch("Service/api", "{spec: {ports: [{port: 8080}]}}")
	equal(t, "the address of api", c.Await("Service/api", ccmtest.Published).Ingress(), address)
	join(c, "third", b.ID(), 9090)
	c.AwaitWarning("Service/third", "max-shared-lb")
	c.Remove("Service/third")
	awaitListeners(c, b.ID(), "TCP 80", "TCP 8080")

	c.Remove("Service/web")
	awaitListeners(c, b.ID(), "TCP 8080")
	c.Settle()
	equal(t, "the floating IP", c.BalancerByID(b.ID()).FloatingIP.ID(), b.FloatingIP.ID())
	c.Cloud.Update(b.FloatingIP, "{port_id: null}")
	c.Cloud.Await(b.FloatingIP, "port_id", b.Text("vip_port_id"))
	equal(t, "the address of api", c.Get("Service/api").Ingress(), address)

	c.Remove("Service/api")
	equal(t, "what is left", leftBehind(c), nil)
	equal(t, "the Node's groups", c.GroupsOn(machine), nil)
}

func TestASharedBalancerIsRecreatedForAllAndIsDeletedWhenAllAre(t *testing.T) {
	c := ccmtest.New(t)
	machine := c.AddNode("n1")
	c.Start()
	c.Expose("web", 80)
	old := c.AwaitServing("web", machine)
	join(c, "api", old.ID(), 8080)
	c.Await("Service/api", ccmtest.Published)
	c.Settle()

	c.Cloud.Delete(old.Resource)
	id := func(service string) string {
		return c.Get("Service/" + service).Annotation(ccmtest.Prefix + "load-balancer-id")
	}
	c.Eventually("both Services name the same new load balancer", func() bool { return id("web") != old.ID() && id("web") == id("api") })
	awaitListeners(c, id("web"), "TCP 80", "TCP 8080")
	c.Cloud.Await(old.FloatingIP, "port_id", c.Balancer("web").Text("vip_port_id"))

	c.Remove("Service/web", "Service/api")
	equal(t, "what is left", leftBehind(c), nil)
}

func TestAManuallyCreatedBalancerIsJoinedAndLeftAsItWas(t *testing.T) {
	c := ccmtest.New(t)
	c.AddNode("n1")
	mine := c.Cloud.Create(cloudtest.LoadBalancer, "{name: mine, description: by hand, tags: [ours], vip_subnet_id: %q}", c.Subnet.ID())
	c.Cloud.Create(cloudtest.Listener, "{loadbalancer_id: %q, protocol: TCP, protocol_port: 22}", mine.ID())
	c.Start()
	join(c, "web", mine.ID(), 80)
	equal(t, "the address", c.Await("Service/web", ccmtest.Published).Ingress(), mine.Text("vip_address"))
	c.AwaitEvent("Service/web", "LoadBalancerFloatingIPSkipped")
	awaitListeners(c, mine.ID(), "TCP 22", "TCP 80")
	join(c, "typo", "00000000-0000-4000-8000-000000000000", 80)
	c.AwaitWarning("Service/typo", "no load balancer with the id")

	c.Remove("Service/web", "Service/typo")
	awaitListeners(c, mine.ID(), "TCP 22")
	after := c.Cloud.Read(mine)
	equal(t, "the load balancer", []string{after.Text("description"), after.Text("tags")}, []string{"by hand", "ours"})
	equal(t, "the pools", c.Cloud.List(cloudtest.Pool), nil)
}

func TestANewClusterNameRenamesTheBalancerAndItsParts(t *testing.T) {
	c := ccmtest.New(t)
	machine := c.AddNode("n1")
	first := c.Start()
	c.Expose("web", 80)
	b := c.AwaitServing("web", machine)
	first.Stop()

	c.Start("--cluster-name=prod")
	const name = "kube_service_prod_default_web"
	ccmtest.Becomes(c, "the names", func() []string {
		now := c.BalancerByID(b.ID())
		l := now.Listeners["TCP 80"]
		tags := slices.DeleteFunc(now.Texts("tags"), func(tag string) bool { return tag[0] == 'p' })
		return append(tags, now.Name(), l.ID(), l.Name(), l.Text("tags"), l.Pool.Name())
	}, []string{name, name, b.Listeners["TCP 80"].ID(), "listener_0_" + name, name, "pool_0_" + name})
	c.AwaitEvent("Service/web", "LoadBalancerRename")
}

func TestAFloatingIPThatWasBroughtOrKeptIsOnlyUnbound(t *testing.T) {
	c := ccmtest.New(t)
	machine := c.AddNode("n1")
	brought := c.Cloud.Create(cloudtest.FloatingIP, "{floating_network_id: %q, description: in DNS}", c.Public.ID())
	c.Start()
	c.Create("Service/web", "{spec: {type: LoadBalancer, loadBalancerIP: %s, ports: [{port: 80}]}}", brought.Text("floating_ip_address"))
	equal(t, "the floating IP", c.AwaitServing("web", machine).FloatingIP.ID(), brought.ID())
	c.Create("Service/competitor", "{spec: {type: LoadBalancer, loadBalancerIP: %s, ports: [{port: 80}]}}", brought.Text("floating_ip_address"))
	c.AwaitWarning("Service/competitor", "is in use")
	c.Remove("Service/competitor")
	c.Patch("Service/web", "{spec: {loadBalancerIP: 203.0.113.250}}")
	c.AwaitWarning("Service/web", "spec.loadBalancerIP asks for another address")

	c.Patch("Service/web", `{metadata: {annotations: {%s: "true"}}, spec: {loadBalancerIP: null}}`, internal)
	ccmtest.Becomes(c, "the user's floating IP", func() []string {
		now := c.Cloud.Read(brought)
		return []string{now.Text("port_id"), now.Text("description"), now.Text("tags")}
	}, []string{"", "in DNS", ""})

	c.Patch("Service/web", `{metadata: {annotations: {%s: null, %skeep-floatingip: "true"}}}`, internal, ccmtest.Prefix)
	c.Eventually("the Service has a new floating IP", func() bool { return reachedThrough(lookAt(c, "web")) == "a floating IP" })
	kept := c.Balancer("web").FloatingIP

	// Another type is as good as a delete, and leaves nothing that would mislead on the way back.
	c.Patch("Service/web", "{spec: {type: NodePort}}")
	after := c.Await("Service/web", ccmtest.Has("metadata.finalizers", ""))
	equal(t, "the id annotation", after.Annotation(ccmtest.Prefix+"load-balancer-id"), "")
	equal(t, "the load balancers", c.Cloud.List(cloudtest.LoadBalancer), nil)
	equal(t, "the kept floating IP", c.Cloud.Read(kept).Text("description"), "Floating IP for Kubernetes external service default/web from cluster kubernetes")
	equal(t, "the number of floating IPs", len(c.Cloud.List(cloudtest.FloatingIP)), 2)
}

func TestAServiceThatVanishesWithoutADeleteKeepsWhatItHad(t *testing.T) {
	c := ccmtest.New(t)
	machine := c.AddNode("n1")
	first := c.Start()
	c.Expose("web", 80)
	b := c.AwaitServing("web", machine)
	first.Stop()
	c.Patch("Service/web", "{metadata: {finalizers: null}}")
	c.Remove("Service/web")

	c.Start()
	c.Cloud.Proxy.Drain()
	equal(t, "the writes", ccmtest.Writes(c.Periods(3)), nil)
	c.Expose("web", 80)
	again := c.AwaitServing("web", machine)
	equal(t, "the load balancer and its address", []string{again.ID(), again.FloatingIP.ID()}, []string{b.ID(), b.FloatingIP.ID()})
}
