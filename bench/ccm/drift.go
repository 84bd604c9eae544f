package main

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/rig"
)

// A drift removes something behind the controller's back, and says how to tell that it is back.
type drift struct {
	what string
	// list is the last of the controller's lists that could show it.
	list   string
	remove func(c *cluster, balancer cloudtest.Resource) (restored func() bool)
}

const groupList = "/security-groups"

var drifts = []drift{
	{"a floating IP's binding", "/floatingips", (*cluster).unbindFloatingIP},
	{"a member", "/healthmonitors", (*cluster).removeMember},
	{"a listener", "/healthmonitors", (*cluster).removeListener},
	{"a NodePort's access", groupList, (*cluster).removeAccess},
}

// timeRepair causes the drift when the controller is idle and has just read, which is the worst moment.
func (d drift) timeRepair(ctx context.Context, c *cluster, period time.Duration) (time.Duration, error) {
	name := "kube_service_kubernetes_default_" + serviceName(c.services-1)
	balancer := c.user.Named(cloudtest.LoadBalancer, name)
	if _, err := c.WatchIdle(ctx, period, 0); err != nil {
		return 0, err
	}
	list := d.list
	if c.groupPerService && list == groupList {
		list = "/ports"
	}
	err := rig.Await(ctx, func() bool {
		return slices.ContainsFunc(c.Cloud.Requests(), func(r sandbox.Request) bool { return r.Status != 0 && strings.HasSuffix(r.Path, list) })
	})
	if err != nil {
		return 0, err
	}
	restored := d.remove(c, balancer)
	start := time.Now()
	err = rig.Await(ctx, restored)
	return time.Since(start), err
}

func (c *cluster) unbindFloatingIP(balancer cloudtest.Resource) func() bool {
	port := balancer.Text("vip_port_id")
	ip := c.user.Query(cloudtest.FloatingIP, "port_id="+port)[0]
	c.user.Update(ip, "{port_id: null}")
	return func() bool { return c.user.Read(ip).Text("port_id") == port }
}

// removeMember can rely on the count, since the pool is PENDING until the member is deleted.
func (c *cluster) removeMember(balancer cloudtest.Resource) func() bool {
	pool := c.user.Query(cloudtest.Pool, "loadbalancer_id="+balancer.ID())[0]
	c.user.Call(http.MethodDelete, c.user.Members(pool)[0].URL, "")
	return func() bool { return c.hasAllMembers(pool) }
}

func (c *cluster) removeListener(balancer cloudtest.Resource) func() bool {
	query := "provisioning_status=ACTIVE&loadbalancer_id=" + balancer.ID()
	c.user.Call(http.MethodDelete, c.user.Query(cloudtest.Listener, query)[0].URL, "")
	return func() bool {
		serving := slices.DeleteFunc(c.user.Query(cloudtest.Listener, query), func(l cloudtest.Resource) bool { return l.Text("default_pool_id") == "" })
		return len(serving) == len(servicePorts)
	}
}

// removeAccess deletes a rule of the Nodes' group, or takes the Services' groups off a Node's port.
func (c *cluster) removeAccess(cloudtest.Resource) func() bool {
	if c.groupPerService {
		c.user.Update(c.ports[0], "{security_groups: [%q]}", c.group.ID())
		return func() bool { return c.hasAllGroups(c.ports[0]) }
	}
	rule := c.ingressRules("")[0]
	c.user.Delete(rule)
	return func() bool { return len(c.ingressRules("&port_range_min="+rule.Text("port_range_min"))) > 0 }
}
