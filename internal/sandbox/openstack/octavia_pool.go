package openstack

import (
	"cmp"
	"net/http"
)

// A memberPool is Octavia's pool. It holds its members, which are many, and
// which are only ever read and written through it.
type memberPool struct {
	part
	BalancerID  string       `json:"loadbalancer_id,omitempty"`
	Description string       `json:"description"`
	Protocol    string       `json:"protocol"`
	Algorithm   string       `json:"lb_algorithm"`
	Persistence *persistence `json:"session_persistence"`
	Members     []member     `json:"members"` // in the order of their ids
}

type persistence struct {
	Type        string     `json:"type"`
	CookieName  nullString `json:"cookie_name"`
	Timeout     *int       `json:"persistence_timeout"`
	Granularity nullString `json:"persistence_granularity"`
}

type poolSettings struct {
	describedInput
	Algorithm   optional[string]       `json:"lb_algorithm"`
	Persistence optional[*persistence] `json:"session_persistence"`
}

type poolInput struct {
	poolSettings
	ownerInput
	BalancerID uuidText      `json:"loadbalancer_id"`
	ListenerID uuidText      `json:"listener_id"`
	Protocol   string        `json:"protocol"`
	Members    []memberInput `json:"members"`
	Monitor    *monitorInput `json:"healthmonitor"`
}

type poolView struct {
	memberPool
	Members   []idOnly `json:"members"`
	Balancers []idOnly `json:"loadbalancers"`
	Listeners []idOnly `json:"listeners"`
	MonitorID string   `json:"healthmonitor_id,omitempty"`
}

type populatedPoolView struct {
	poolView
	Members []member `json:"members"`
	// Monitor is null even if there is one, which is Octavia's bug.
	Monitor *monitorView `json:"healthmonitor"`
}

// errNestedCreate is the bug by which only a load balancer can be created with parts inside.
var errNestedCreate = fail(http.StatusInternalServerError, "", "'dict' object has no attribute '_sa_instance_state'")

var poolRoutes = routes{
	"GET /pools": func(c *call) (reply, error) {
		return listParts(c, "pools", c.pools.all(), poolFilters, c.viewPool)
	},
	"GET /pools/{id}":    getPart("pool", (*call).pool, (*call).viewPool),
	"POST /pools":        withBody(decodeOctavia, "pool", (*call).postPool),
	"PUT /pools/{id}":    writePart("pool", (*call).pool, (*call).putPool),
	"DELETE /pools/{id}": on((*call).pool, (*call).deletePool),
}

var poolFilters = byAttributes[memberPool]("description", "loadbalancer_id", "protocol", "lb_algorithm").plus(filters[memberPool]{
	"load_balancer_id": func(p memberPool) []string { return values(p.BalancerID) },
})

func (c *call) pool(id string) (memberPool, error) { return findPart(c, c.pools, "Pool", id) }

func (c *call) viewPool(p memberPool) poolView {
	m, _ := c.monitorsByPool.one(p.ID)
	view := poolView{
		memberPool: p, MonitorID: m.ID, Members: idsOnly(c, mapSlice(p.Members, member.key)...),
		Balancers: idsOnly(c, p.BalancerID), Listeners: idsOnly(c, c.listenersByPool.ids(p.ID)...),
	}
	view.part, view.BalancerID = p.shown(c), ""
	return view
}

func (c *call) viewPopulatedPool(p memberPool) populatedPoolView {
	view := populatedPoolView{poolView: c.viewPool(p), Members: unordered(c, mapSlice(p.Members, c.viewMember))}
	view.MonitorID = ""
	return view
}

func (c *call) postPool(in poolInput) (reply, error) {
	if in.BalancerID == "" && in.ListenerID == "" {
		return reply{}, validationFailure("Must provide at least one of: loadbalancer_id, listener_id")
	}
	var l listener
	if in.ListenerID != "" {
		var err error
		l, err = c.listener(string(in.ListenerID))
		if err != nil {
			return reply{}, err
		}
	}
	b, err := c.balancer(cmp.Or(string(in.BalancerID), l.BalancerID))
	switch {
	case err != nil:
		return reply{}, err
	case l.PoolID != "":
		return reply{}, conflict("This listener already has a default pool")
	case len(in.Members) > 0 || in.Monitor != nil:
		return reply{}, errNestedCreate
	}
	if _, err := c.beginChange(b.ID); err != nil {
		return reply{}, err
	}
	p, err := c.addPool(b, in)
	if err == nil && l.ID != "" {
		l.PoolID = nullString(p.ID)
		c.provision(&l.part, pendingUpdate)
		c.listeners.put(l)
		err = c.checkDefaultPool(l)
	}
	return showPart(c, http.StatusCreated, "pool", c.viewPool(p), err)
}

func (c *call) addPool(b balancer, in poolInput) (memberPool, error) {
	p := memberPool{part: c.newPart(b.ProjectID), BalancerID: b.ID, Protocol: in.Protocol}
	err := cmp.Or(
		checkChoice("protocol", in.Protocol, "TCP UDP SCTP HTTP HTTPS PROXY PROXYV2"),
		checkOctaviaQuota(c, "pool", "Pool", b.ProjectID, 1, c.pools, one),
		c.savePool(b, &p, in.poolSettings),
	)
	return p, err
}

func (c *call) addPopulatedPool(b balancer, in poolInput) (memberPool, error) {
	p, err := c.addPool(b, in)
	if err != nil {
		return p, err
	}
	if in.Monitor != nil {
		m, err := c.addMonitor(p, *in.Monitor)
		if err != nil {
			return p, err
		}
		// The bug of ovn: it overlooks a monitor that comes with the load balancer.
		if b.Provider == providerOVN {
			c.holds.put(hold{m.ID})
		}
	}
	_, err = c.addMembers(b, p, in.Members, 0)
	return p, err
}

func (c *call) putPool(p memberPool, in poolSettings) (reply, error) {
	b, busy := c.beginPoolChange(&p)
	err := cmp.Or(busy, c.savePool(b, &p, in))
	return showPart(c, http.StatusOK, "pool", c.viewPool(p), err)
}

func (c *call) savePool(b balancer, p *memberPool, in poolSettings) error {
	in.Algorithm.assign(&p.Algorithm)
	in.Persistence.assign(&p.Persistence)
	err := cmp.Or(
		in.applyTo(&p.part, &p.Description),
		checkChoice("lb_algorithm", p.Algorithm, "ROUND_ROBIN LEAST_CONNECTIONS SOURCE_IP SOURCE_IP_PORT"),
		p.checkPersistence(), b.supportsPool(*p),
	)
	c.pools.put(*p)
	return err
}

func (p memberPool) checkPersistence() error {
	switch {
	case p.Persistence == nil:
		return nil
	case isDatagram(p.Protocol) && p.Persistence.Type != "SOURCE_IP":
		return validationFailure("Session persistence of type %s is not supported for UDP/SCTP protocol pools.", p.Persistence.Type)
	case (p.Persistence.Type == "APP_COOKIE") != (p.Persistence.CookieName != ""):
		return validationFailure(`Field "cookie_name" can only be, and must be, specified with session persistence of type "APP_COOKIE".`)
	}
	return checkChoice("type", p.Persistence.Type, "SOURCE_IP HTTP_COOKIE APP_COOKIE")
}

func (c *call) deletePool(p memberPool) (reply, error) {
	if policy, ok := c.l7PoliciesByPool.one(p.ID); ok {
		return reply{}, conflict("Pool %s is in use by L7 policy %s", p.ID, policy.ID)
	}
	_, err := c.beginPoolChange(&p)
	p.Provisioning = pendingDelete
	c.pools.put(p)
	return reply{status: http.StatusNoContent}, err
}

// removePool takes its monitor along, and leaves its listeners without a pool.
func (s *state) removePool(id string) {
	for _, l := range s.listenersByPool.find(id) {
		l.PoolID = ""
		s.listeners.put(l)
	}
	if m, ok := s.monitorsByPool.one(id); ok {
		s.monitors.remove(m.ID)
	}
	s.pools.remove(id)
}
