package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack/loadbalancer/v2/listeners"
	"github.com/gophercloud/gophercloud/v2/openstack/loadbalancer/v2/loadbalancers"
	"github.com/gophercloud/gophercloud/v2/openstack/loadbalancer/v2/pools"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/rules"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/rig"
)

type condition func() (bool, error)

// A drift removes something behind the controller's back, and says how to tell that it is back.
type drift struct {
	what string
	// list is the last of the controller's lists that could show it.
	list   string
	remove func(*cluster, context.Context, loadbalancers.LoadBalancer) (restored condition, err error)
}

const groupList = "/security-groups"

var drifts = []drift{
	{"a floating IP's binding", "/floatingips", (*cluster).unbindFloatingIP},
	{"a member", "/healthmonitors", (*cluster).removeMember},
	{"a listener", "/healthmonitors", (*cluster).removeListener},
	{"a NodePort's access", groupList, (*cluster).removeAccess},
}

// timeRepair strikes when the controller is at rest and has just read, which is the worst moment.
func (d drift) timeRepair(ctx context.Context, c *cluster, period time.Duration) (time.Duration, error) {
	name := "kube_service_kubernetes_default_" + serviceName(c.services-1)
	lb, err := first(ctx, loadbalancers.List(c.octavia, loadbalancers.ListOpts{Name: name}), loadbalancers.ExtractLoadBalancers)
	if err != nil {
		return 0, err
	}
	if _, err := c.WatchIdle(ctx, period, 0); err != nil {
		return 0, err
	}
	list := d.list
	if c.groupPerService && list == groupList {
		list = "/ports"
	}
	err = rig.Until(ctx, func() (bool, error) {
		return slices.ContainsFunc(c.Cloud.Requests(), func(r sandbox.Request) bool { return r.Status != 0 && strings.HasSuffix(r.Path, list) }), nil
	})
	if err != nil {
		return 0, err
	}
	restored, err := d.remove(c, ctx, lb)
	if err != nil {
		return 0, err
	}
	start := time.Now()
	err = rig.Until(ctx, restored)
	return time.Since(start), err
}

func (c *cluster) unbindFloatingIP(ctx context.Context, lb loadbalancers.LoadBalancer) (condition, error) {
	ip, err := first(ctx, floatingips.List(c.neutron, floatingips.ListOpts{PortID: lb.VipPortID}), floatingips.ExtractFloatingIPs)
	if err != nil {
		return nil, err
	}
	return func() (bool, error) {
		now, err := floatingips.Get(ctx, c.neutron, ip.ID).Extract()
		return err == nil && now.PortID == lb.VipPortID, err
	}, floatingips.Update(ctx, c.neutron, ip.ID, floatingips.UpdateOpts{PortID: new("")}).Err
}

// removeMember can go by the count, since the pool is PENDING until the member has gone.
func (c *cluster) removeMember(ctx context.Context, lb loadbalancers.LoadBalancer) (condition, error) {
	pool, err := pools.Get(ctx, c.octavia, lb.Pools[0].ID).Extract()
	if err != nil {
		return nil, err
	}
	return func() (bool, error) { return c.isFull(ctx, pool.ID) }, pools.DeleteMember(ctx, c.octavia, pool.ID, pool.Members[0].ID).Err
}

func (c *cluster) removeListener(ctx context.Context, lb loadbalancers.LoadBalancer) (condition, error) {
	return func() (bool, error) {
		its := listeners.List(c.octavia, listeners.ListOpts{LoadbalancerID: lb.ID})
		now, err := all(ctx, its, listeners.ExtractListeners)
		serving := 0
		for _, l := range now {
			if l.ProvisioningStatus == "ACTIVE" && l.DefaultPoolID != "" {
				serving++
			}
		}
		return serving == len(servicePorts), err
	}, listeners.Delete(ctx, c.octavia, lb.Listeners[0].ID).Err
}

// removeAccess deletes a rule of the nodes' group, or takes the Services' groups off a Node's port.
func (c *cluster) removeAccess(ctx context.Context, _ loadbalancers.LoadBalancer) (condition, error) {
	if c.groupPerService {
		return func() (bool, error) { return c.hasAllGroups(ctx, c.portIDs[0]) },
			ports.Update(ctx, c.neutron, c.portIDs[0], ports.UpdateOpts{SecurityGroups: &[]string{c.groupID}}).Err
	}
	rule, err := first(ctx, rules.List(c.neutron, rules.ListOpts{SecGroupID: c.groupID, Direction: "ingress"}), rules.ExtractRules)
	if err != nil {
		return nil, err
	}
	return func() (bool, error) {
		now, err := all(ctx, rules.List(c.neutron, rules.ListOpts{SecGroupID: c.groupID, PortRangeMin: rule.PortRangeMin}), rules.ExtractRules)
		return len(now) > 0, err
	}, rules.Delete(ctx, c.neutron, rule.ID).Err
}
