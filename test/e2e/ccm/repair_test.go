package ccm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// served is what a Service's clients depend on, without the ids, which a repair may change.
type served struct {
	Status   string
	Backends map[string][]string
	Monitors map[string]string
	// Reachable says that the Service publishes the floating IP that is on its load balancer.
	Reachable bool
	// Rules are those of all the groups on the machine's port.
	Rules []string
}

func servedBy(c *ccmtest.Cluster, service string, machine ccmtest.Machine) served {
	c.T.Helper()
	b := c.Balancer(service)
	s := served{Status: b.Text("provisioning_status"), Backends: b.Backends(), Monitors: map[string]string{}}
	s.Reachable = b.FloatingIP.JSON != nil && b.FloatingIP.Text("floating_ip_address") == c.Get("Service/"+service).Ingress()
	for key, listener := range b.Listeners {
		s.Monitors[key] = listener.Monitor.Text("type") + " every " + listener.Monitor.Text("delay")
	}
	for _, id := range c.Cloud.Read(machine.Port).Texts("security_groups") {
		s.Rules = append(s.Rules, c.Rules(cloudtest.Resource{JSON: cloudtest.JSON{"id": id}})...)
	}
	slices.Sort(s.Rules)
	return s
}

func repairsOf(c *ccmtest.Cluster, service string) (count int32) {
	c.T.Helper()
	for _, event := range c.Events("Service/"+service, "Repaired") {
		count += event.Count
	}
	return count
}

func TestWhatIsRemovedByHandComesBackWithAnEvent(t *testing.T) {
	c := ccmtest.New(t)
	n1, n2 := c.AddNode("n1"), c.AddNode("n2")
	configureBalancers(c, withMonitors, withGroups)
	c.Start()
	web := c.Expose("web", 80)
	c.AwaitServing("web", n1, n2)
	group := awaitOwnGroup(c, web)
	c.AwaitEvent("Service/web", "EnsuredLoadBalancer")
	c.Settle()
	whole := servedBy(c, "web", n1)
	equal(t, "the Events of repair before any damage", repairsOf(c, "web"), 0)

	const key = "TCP 80"
	for _, damage := range []struct {
		what       string
		do         func(ccmtest.Balancer)
		newAddress bool
	}{
		{what: "a member is deleted", do: func(b ccmtest.Balancer) { c.Cloud.Delete(b.Listeners[key].Members[0]) }},
		{what: "a monitor is deleted", do: func(b ccmtest.Balancer) { c.Cloud.Delete(b.Listeners[key].Monitor) }},
		{what: "a monitor is changed", do: func(b ccmtest.Balancer) { c.Cloud.Update(b.Listeners[key].Monitor, "{delay: 60}") }},
		{what: "a pool is deleted", do: func(b ccmtest.Balancer) { c.Cloud.Delete(b.Listeners[key].Pool) }},
		{what: "a listener is deleted", do: func(b ccmtest.Balancer) { c.Cloud.Delete(b.Listeners[key].Resource) }},
		{what: "a rule is deleted", do: func(ccmtest.Balancer) {
			c.Cloud.Delete(c.Cloud.Query(cloudtest.Rule, "security_group_id="+group.ID())...)
		}},
		{what: "the group is taken off a port", do: func(ccmtest.Balancer) { c.Cloud.Update(n1.Port, "{security_groups: []}") }},
		{what: "the floating IP is unbound", do: func(b ccmtest.Balancer) { c.Cloud.Update(b.FloatingIP, "{port_id: null}") }},
		{what: "the load balancer is deleted", do: func(b ccmtest.Balancer) { c.Cloud.Delete(b.Resource) }},
		{what: "the floating IP is deleted", do: func(b ccmtest.Balancer) { c.Cloud.Delete(b.FloatingIP) }, newAddress: true},
	} {
		before, repairs := c.Balancer("web"), repairsOf(c, "web")
		damage.do(before)
		ccmtest.Becomes(c, "the repair after "+damage.what, func() served { return servedBy(c, "web", n1) }, whole)
		c.Eventually("an Event tells of the repair after "+damage.what, func() bool { return repairsOf(c, "web") > repairs })
		c.Settle()

		web = c.Get("Service/web")
		equal(t, "the address annotation after "+damage.what, web.Annotation(ccmtest.Prefix+"load-balancer-address"), web.Ingress())
		if !damage.newAddress {
			equal(t, "the address after "+damage.what, web.Ingress(), before.FloatingIP.Text("floating_ip_address"))
		}
		for _, kind := range []cloudtest.Kind{cloudtest.LoadBalancer, cloudtest.Pool, cloudtest.Monitor, cloudtest.FloatingIP} {
			equal(t, fmt.Sprintf("the number of %ss after %s", kind.Name, damage.what), len(c.Cloud.List(kind)), 1)
		}
	}
}

func TestARuleRemovedFromTheNodeGroupComesBack(t *testing.T) {
	c := ccmtest.New(t)
	group := newNodeGroup(c)
	machine := c.AddNode("n1", group.Resource)
	configureBalancers(c, withNodeGroup(group.Resource))
	c.Start()
	port := c.Expose("web", 80).NodePort(80)
	c.AwaitServing("web", machine)
	group.awaitOpen(opening("tcp", port, ccmtest.CIDR))
	c.Settle()

	c.Cloud.Delete(c.Cloud.Query(cloudtest.Rule, "security_group_id="+group.ID()+"&port_range_min="+port)...)
	group.awaitOpen(opening("tcp", port, ccmtest.CIDR))
	c.AwaitEvent("Service/web", "Repaired", port)
}

func TestAPausedServiceIsLeftAloneUntilItResumes(t *testing.T) {
	c := ccmtest.New(t)
	machine := c.AddNode("n1")
	configureBalancers(c, withMonitors, withGroups)
	c.Start()
	web := c.Expose("web", 80)
	balancer := c.AwaitServing("web", machine)
	awaitOwnGroup(c, web)
	c.Settle()
	whole := servedBy(c, "web", machine)

	c.Annotate("Service/web", "plumb.dev/paused", "true")
	c.Settle()
	c.Cloud.Delete(balancer.Listeners["TCP 80"].Monitor)
	c.Cloud.Update(balancer.FloatingIP, "{port_id: null}")
	c.Cloud.Update(machine.Port, "{security_groups: []}")
	equal(t, "the writes while paused", ccmtest.Writes(c.Periods(5)), nil)

	c.Unannotate("Service/web", "plumb.dev/paused")
	ccmtest.Becomes(c, "the repair", func() served { return servedBy(c, "web", machine) }, whole)
}

func TestANodesNewAddressReachesThePools(t *testing.T) {
	c := ccmtest.New(t)
	moves, stays := c.AddNode("moves"), c.AddNode("stays")
	configureBalancers(c)
	c.Start()
	c.Expose("web", 80, 443)
	before := c.AwaitServing("web", moves, stays)

	// The address must be free, and the cloud picks the others at random.
	spare := c.Cloud.Create(cloudtest.Port, "{network_id: %q}", c.Network.ID())
	c.Cloud.Delete(spare)
	moves.Address = spare.Text("fixed_ips.ip_address")
	c.Cloud.Update(moves.Port, "{fixed_ips: [{subnet_id: %q, ip_address: %s}]}", c.Subnet.ID(), moves.Address)

	for key, listener := range c.AwaitServing("web", moves, stays).Listeners {
		equal(t, "the other Node's member of "+key,
			c.Cloud.Pick(listener.Members, "stays").ID(), c.Cloud.Pick(before.Listeners[key].Members, "stays").ID())
	}
}

func TestIdleRequestsDoNotGrowWithServicesOrNodes(t *testing.T) {
	c := ccmtest.New(t)
	configureBalancers(c, withMonitors, withGroups)
	c.Start()
	var machines []ccmtest.Machine
	growTo := func(size int) {
		for i := len(machines); i < size; i++ {
			machines = append(machines, c.AddNode(fmt.Sprint("n", i)))
			c.Expose(fmt.Sprint("s", i), 80)
		}
		for i := range size {
			c.AwaitServing(fmt.Sprint("s", i), machines...)
		}
		c.Settle()
		c.Periods(5) // The last reads of what was written may trail.
	}
	// idle returns the path of each distinct request, having checked that none is made more than once a period.
	idle := func() (paths []string) {
		began, times := time.Now(), map[string]int{}
		c.Cloud.Proxy.Drain()
		for _, r := range c.Periods(8) {
			times[r.Method+" "+r.Path+"?"+r.Query]++
		}
		// A busy machine only makes for fewer.
		most := 2 + int(1.5*float64(time.Since(began))/float64(ccmtest.Period))
		for _, request := range slices.Sorted(maps.Keys(times)) {
			path, _, _ := strings.Cut(request, "?")
			paths = append(paths, path)
			if times[request] > most {
				t.Errorf("with %d Services, %s was made %d times, where the periods allow %d", len(machines), path, times[request], most)
			}
		}
		return paths
	}

	growTo(1)
	few := idle()
	growTo(ccmtest.LabOrSandbox(3, 8))
	equal(t, "the requests of a period with many, against those with one of each", idle(), few)
}
