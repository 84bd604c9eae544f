package openstack

import (
	"cmp"
	"net/http"
)

// An l7Policy is here for what it does to deletes: it keeps its pool from being
// deleted, and is deleted with its listener. It has no rules and cannot be updated.
type l7Policy struct {
	part
	Description string     `json:"description"`
	ListenerID  string     `json:"listener_id"`
	Action      string     `json:"action"`
	PoolID      nullString `json:"redirect_pool_id"`
	URL         nullString `json:"redirect_url"`
}

type l7PolicyInput struct {
	describedInput
	ownerInput
	ListenerID uuidText   `json:"listener_id"`
	Action     string     `json:"action"`
	PoolID     uuidText   `json:"redirect_pool_id"`
	URL        nullString `json:"redirect_url"`
}

type l7PolicyView struct {
	l7Policy
	Rules []idOnly `json:"rules"`
}

var l7PolicyRoutes = routes{
	"GET /l7policies": func(c *call) (reply, error) {
		return listParts(c, "l7policies", c.l7Policies.all(), l7PolicyFilters, c.viewL7Policy)
	},
	"GET /l7policies/{id}":    getPart("l7policy", (*call).l7Policy, (*call).viewL7Policy),
	"POST /l7policies":        (*call).postL7Policy,
	"DELETE /l7policies/{id}": on((*call).l7Policy, (*call).deleteL7Policy),
}

var l7PolicyFilters = byAttributes[l7Policy]("listener_id", "redirect_pool_id")

func (c *call) l7Policy(id string) (l7Policy, error) {
	return findPart(c, c.l7Policies, "L7Policy", id)
}

func (c *call) viewL7Policy(p l7Policy) l7PolicyView {
	p.part = p.shown(c)
	return l7PolicyView{p, []idOnly{}}
}

func (c *call) postL7Policy() (reply, error) {
	in, inErr := decodeOctavia[l7PolicyInput](c, "l7policy")
	l, err := c.listener(string(in.ListenerID))
	if err := cmp.Or(inErr, checkChoice("action", in.Action, "REJECT REDIRECT_TO_POOL REDIRECT_TO_URL"), err); err != nil {
		return reply{}, err
	}
	p := l7Policy{part: c.newPart(l.ProjectID), ListenerID: l.ID, Action: in.Action, PoolID: nullString(in.PoolID), URL: in.URL}
	if in.Action == "REDIRECT_TO_POOL" && c.pools.at(string(in.PoolID)).BalancerID != l.BalancerID {
		return reply{}, notFound("Pool %s not found.", in.PoolID)
	}
	b, busy := c.beginChange(l.BalancerID)
	if err := cmp.Or(in.applyTo(&p.part, &p.Description), busy); err != nil {
		return reply{}, err
	}
	if b.Provider == providerOVN {
		return reply{}, b.unsupported("This provider does not support creating l7policies.")
	}
	c.l7Policies.put(p)
	return enveloped(http.StatusCreated, "l7policy", c.viewL7Policy(p))
}

func (c *call) deleteL7Policy(p l7Policy) (reply, error) {
	c.provision(&p.part, pendingDelete)
	c.l7Policies.put(p)
	_, err := c.beginChange(c.listeners.at(p.ListenerID).BalancerID)
	return reply{status: http.StatusNoContent}, err
}
