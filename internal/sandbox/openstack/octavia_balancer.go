package openstack

import (
	"cmp"
	"net/http"
	"net/netip"
	"strconv"
)

type balancer struct {
	part
	Description  string     `json:"description"`
	Provider     string     `json:"provider"`
	FlavorID     nullString `json:"flavor_id"`
	Zone         nullString `json:"availability_zone"`
	VIPAddress   netip.Addr `json:"vip_address"`
	VIPPortID    string     `json:"vip_port_id"`
	VIPSubnetID  string     `json:"vip_subnet_id"`
	VIPNetworkID string     `json:"vip_network_id"`
}

type balancerInput struct {
	describedInput
	ownerInput
	Provider     optional[string] `json:"provider"`
	FlavorID     uuidText         `json:"flavor_id"`
	Zone         optional[string] `json:"availability_zone"`
	VIPAddress   *netip.Addr      `json:"vip_address"`
	VIPPortID    uuidText         `json:"vip_port_id"`
	VIPSubnetID  uuidText         `json:"vip_subnet_id"`
	VIPNetworkID uuidText         `json:"vip_network_id"`
	Listeners    []listenerInput  `json:"listeners"`
	Pools        []poolInput      `json:"pools"`
}

type balancerView struct {
	balancer
	Listeners      []idOnly   `json:"listeners"`
	Pools          []idOnly   `json:"pools"`
	AdditionalVIPs []idOnly   `json:"additional_vips"`
	QoSPolicyID    nullString `json:"vip_qos_policy_id"`
}

// populatedView is the reply to a create, the only one that shows the parts whole.
type populatedView struct {
	balancerView
	Listeners []listenerView      `json:"listeners"`
	Pools     []populatedPoolView `json:"pools"`
}

var balancerRoutes = routes{
	"GET /loadbalancers": func(c *call) (reply, error) {
		return listParts(c, "loadbalancers", c.balancers.all(), balancerFilters, c.viewBalancer)
	},
	"GET /loadbalancers/{id}":          getPart("loadbalancer", (*call).balancer, (*call).viewBalancer),
	"POST /loadbalancers":              withBody(decodeOctavia, "loadbalancer", (*call).postBalancer),
	"PUT /loadbalancers/{id}":          writePart("loadbalancer", (*call).balancer, (*call).putBalancer),
	"DELETE /loadbalancers/{id}":       on((*call).balancer, (*call).deleteBalancer),
	"PUT /loadbalancers/{id}/failover": on((*call).balancer, (*call).failOver),
}

var balancerFilters = byAttributes[balancer](
	"description", "provider", "flavor_id", "availability_zone", "vip_address", "vip_port_id", "vip_subnet_id", "vip_network_id",
)

func (c *call) balancer(id string) (balancer, error) {
	return findPart(c, c.balancers, "Load Balancer", id)
}

func (c *call) viewBalancer(b balancer) balancerView {
	b.part = b.shown(c)
	return balancerView{
		balancer: b, AdditionalVIPs: []idOnly{},
		Listeners: idsOnly(c, c.listenersByBalancer.ids(b.ID)...), Pools: idsOnly(c, c.poolsByBalancer.ids(b.ID)...),
	}
}

func (c *call) postBalancer(in balancerInput) (reply, error) {
	b := balancer{part: c.newPart(cmp.Or(in.ProjectID, in.TenantID, c.token.ProjectID))}
	if !c.owns(b.ProjectID) {
		return reply{}, errOctaviaPolicy
	}
	if err := cmp.Or(in.applyTo(&b.part, &b.Description), c.locateVIP(&b, in), c.chooseOffers(&b, in),
		checkOctaviaQuota(c, "load_balancer", "Load Balancer", b.ProjectID, 1, c.balancers, one)); err != nil {
		return reply{}, err
	}
	if err := c.plugVIP(&b); err != nil {
		return reply{}, err
	}
	if b.Provider == providerOVN {
		c.commit() // its bug: the port stays, even if the rest is refused
	}
	c.balancers.put(b)
	c.later(settleBalancer, b.ID)
	if err := c.populate(b, in); err != nil {
		return reply{}, err
	}
	return enveloped(http.StatusCreated, "loadbalancer", populatedView{
		balancerView: c.viewBalancer(b),
		Listeners:    unordered(c, mapSlice(c.listenersByBalancer.find(b.ID), c.viewListener)),
		Pools:        unordered(c, mapSlice(c.poolsByBalancer.find(b.ID), c.viewPopulatedPool)),
	})
}

// populate creates the parts that came with a load balancer. Listeners name their pools.
func (c *call) populate(b balancer, in balancerInput) error {
	pools := in.Pools
	for _, l := range in.Listeners {
		switch {
		case l.Pool == nil:
		case l.Pool.Name.value == "":
			return validationFailure("Pools must be named when creating a fully populated loadbalancer.")
		case l.Pool.Protocol != "" || l.Pool.Algorithm.set:
			pools = append(pools, *l.Pool)
		}
	}
	poolIDs := map[string]uuidText{}
	for _, wanted := range pools {
		if poolIDs[wanted.Name.value] != "" {
			return validationFailure("Pool names must be unique when creating a fully populated loadbalancer.")
		}
		p, err := c.addPopulatedPool(b, wanted)
		if err != nil {
			return err
		}
		poolIDs[p.Name] = uuidText(p.ID)
	}
	for _, l := range in.Listeners {
		if l.Pool != nil {
			l.PoolID = given(poolIDs[l.Pool.Name.value])
			if l.PoolID.value == "" {
				return validationFailure("Pool '%s' was referenced but no full definition was found.", l.Pool.Name.value)
			}
		}
		if _, err := c.addListener(b, l); err != nil {
			return err
		}
	}
	return nil
}

func invalidState(b balancer) error {
	return conflict("Invalid state %s of loadbalancer resource %s", b.Provisioning, b.ID)
}

func (c *call) putBalancer(b balancer, in describedInput) (reply, error) {
	if err := in.applyTo(&b.part, &b.Description); err != nil {
		return reply{}, err
	}
	if b.Provisioning != statusActive {
		return reply{}, invalidState(b)
	}
	c.makePending(&b, pendingUpdate)
	return enveloped(http.StatusOK, "loadbalancer", c.viewBalancer(b))
}

func (c *call) failOver(b balancer) (reply, error) {
	switch {
	case !c.isAdmin():
		return reply{}, errOctaviaPolicy
	case b.isPending():
		return reply{}, invalidState(b)
	case b.Provider == providerOVN:
		return reply{}, b.unsupported("OVN provider does not support loadbalancer failover")
	}
	c.makePending(&b, pendingUpdate)
	return bodiless(http.StatusAccepted)
}

func (c *call) deleteBalancer(b balancer) (reply, error) {
	cascade, _ := strconv.ParseBool(c.query.Get("cascade")) // anything else means false
	switch {
	case !cascade && (c.listenersByBalancer.has(b.ID) || c.poolsByBalancer.has(b.ID)):
		return reply{}, validationFailure("Cannot delete Load Balancer %s - it has children", b.ID)
	case b.isPending():
		return reply{}, invalidState(b)
	}
	c.makePending(&b, pendingDelete)
	return bodiless(http.StatusNoContent)
}

func (s *state) removeBalancer(b balancer) {
	for _, id := range s.listenersByBalancer.ids(b.ID) {
		s.removeListener(id)
	}
	for _, id := range s.poolsByBalancer.ids(b.ID) {
		s.removePool(id)
	}
	s.unplugVIP(b)
	s.balancers.remove(b.ID)
}
