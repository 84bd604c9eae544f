package ccmtest

import (
	"cmp"
	"fmt"
	"slices"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// Balancer is a load balancer with all its parts, as the cloud has them. The JSON of one that is missing is nil.
type Balancer struct {
	cloudtest.Resource
	FloatingIP cloudtest.Resource
	// Listeners are keyed by protocol and port, such as "TCP 80".
	Listeners map[string]Listener
}

// Listener is a listener with what is behind it.
type Listener struct {
	cloudtest.Resource
	Pool, Monitor cloudtest.Resource
	Members       []cloudtest.Resource
}

// Balancer returns the load balancer that a Service's annotation names, as it is now.
func (c *Cluster) Balancer(service string) Balancer {
	c.T.Helper()
	return c.BalancerByID(c.Get("Service/" + service).Annotation(Prefix + "load-balancer-id"))
}

// BalancerByID returns a load balancer as it is now.
func (c *Cluster) BalancerByID(id string) Balancer {
	c.T.Helper()
	b := Balancer{Resource: find(c.Cloud.List(cloudtest.LoadBalancer), "id", id), Listeners: map[string]Listener{}}
	if b.JSON == nil {
		return b
	}
	b.FloatingIP = find(c.Cloud.List(cloudtest.FloatingIP), "port_id", b.Text("vip_port_id"))
	pools, monitors := c.Cloud.List(cloudtest.Pool), c.Cloud.List(cloudtest.Monitor)
	for _, r := range c.Cloud.PartsOf(b.Resource, cloudtest.Listener) {
		l := Listener{Resource: r, Pool: find(pools, "id", r.Text("default_pool_id"))}
		if l.Pool.JSON != nil {
			l.Monitor, l.Members = find(monitors, "id", l.Pool.Text("healthmonitor_id")), c.Cloud.Members(l.Pool)
		}
		b.Listeners[r.Text("protocol")+" "+r.Text("protocol_port")] = l
	}
	return b
}

func find(among []cloudtest.Resource, path, value string) cloudtest.Resource {
	for _, r := range among {
		if value != "" && r.Text(path) == value {
			return r
		}
	}
	return cloudtest.Resource{}
}

// Backends returns each listener's members, as sorted addresses with their ports.
func (b Balancer) Backends() map[string][]string {
	backends := map[string][]string{}
	for key, l := range b.Listeners {
		backends[key] = nil
		for _, m := range l.Members {
			backends[key] = append(backends[key], m.Text("address")+":"+m.Text("protocol_port"))
		}
		slices.Sort(backends[key])
	}
	return backends
}

// AwaitServing waits until a Service is published, and its load balancer is ACTIVE and sends each of the Service's
// ports, and no other, to its NodePort on just these machines. It returns the load balancer as it is then.
func (c *Cluster) AwaitServing(service string, machines ...Machine) (b Balancer) {
	c.T.Helper()
	type outline struct {
		Status   string
		Backends map[string][]string
	}
	want := outline{"ACTIVE", map[string][]string{}}
	for _, port := range c.Await("Service/"+service, Published).Objects("spec.ports") {
		var backends []string
		for _, m := range machines {
			backends = append(backends, m.Address+":"+port.Text("nodePort"))
		}
		slices.Sort(backends)
		want.Backends[port.Text("protocol")+" "+port.Text("port")] = backends
	}
	Becomes(c, "the load balancer of "+service, func() outline {
		b = c.Balancer(service)
		return outline{b.Text("provisioning_status"), b.Backends()}
	}, want)
	return b
}

// Rules returns a security group's rules, sorted, each in words such as "ingress IPv4 tcp 80 0.0.0.0/0".
func (c *Cluster) Rules(group cloudtest.Resource) (rules []string) {
	c.T.Helper()
	for _, r := range c.Cloud.Query(cloudtest.Rule, "security_group_id="+group.ID()) {
		ports := cmp.Or(r.Text("port_range_min"), "any")
		if r.Text("port_range_max") != r.Text("port_range_min") {
			ports += "-" + r.Text("port_range_max")
		}
		remote := cmp.Or(r.Text("remote_ip_prefix"), r.Text("remote_group_id"), "any")
		rules = append(rules, fmt.Sprint(r.Text("direction"), " ", r.Text("ethertype"), " ", cmp.Or(r.Text("protocol"), "any"), " ", ports, " ", remote))
	}
	slices.Sort(rules)
	return rules
}

// GroupsOn returns the sorted names of the security groups that a machine's port has now.
func (c *Cluster) GroupsOn(m Machine) (names []string) {
	c.T.Helper()
	ids := c.Cloud.Read(m.Port).Texts("security_groups")
	groups := c.Cloud.Query(cloudtest.SecurityGroup, "project_id="+c.Cloud.ProjectID)
	for _, id := range ids {
		names = append(names, cmp.Or(find(groups, "id", id).Text("name"), id))
	}
	slices.Sort(names)
	return names
}
