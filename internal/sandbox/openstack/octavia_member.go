package openstack

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

const maxWeight = 256

type member struct {
	part
	Address        netip.Addr  `json:"address"`
	Port           int         `json:"protocol_port"`
	SubnetID       nullString  `json:"subnet_id"`
	Weight         int         `json:"weight"`
	Backup         bool        `json:"backup"`
	MonitorAddress *netip.Addr `json:"monitor_address"`
	MonitorPort    *int        `json:"monitor_port"`
}

func (m member) endpoint() netip.AddrPort { return netip.AddrPortFrom(m.Address, uint16(m.Port)) }

type memberSettings struct {
	partInput
	Weight         number                `json:"weight"`
	Backup         optional[bool]        `json:"backup"`
	MonitorAddress optional[*netip.Addr] `json:"monitor_address"`
	MonitorPort    number                `json:"monitor_port"`
}

type memberInput struct {
	memberSettings
	ownerInput
	Address  netip.Addr `json:"address"`
	Port     number     `json:"protocol_port"`
	SubnetID uuidText   `json:"subnet_id"`
}

var memberRoutes = routes{
	"GET /pools/{id}/members": on((*call).poolOfMembers, func(c *call, p memberPool) (reply, error) {
		return listParts(c, "members", p.Members, memberFilters, c.viewMember)
	}),
	"GET /pools/{id}/members/{member}": func(c *call) (reply, error) {
		_, m, err := c.member()
		return showPart(c, http.StatusOK, "member", c.viewMember(orZero(m)), err)
	},
	"POST /pools/{id}/members":            writePart("member", (*call).poolOfMembers, (*call).postMember),
	"PUT /pools/{id}/members":             writePart("members", (*call).poolOfMembers, (*call).putMembers),
	"PUT /pools/{id}/members/{member}":    (*call).putMember,
	"DELETE /pools/{id}/members/{member}": (*call).deleteMember,
}

var memberFilters = byAttributes[member]("address", "protocol_port", "subnet_id", "weight")

// poolOfMembers finds the pool in the path. A missing one is a wrong path, so its 404 has no faultcode.
func (c *call) poolOfMembers(id string) (memberPool, error) {
	if _, ok := c.pools.get(id); !ok {
		return memberPool{}, fail(http.StatusNotFound, errNoSuchPath.kind, "Pool %s not found.", id)
	}
	return c.pool(id)
}

// member returns a copy of the pool in the path, and the member in that copy.
func (c *call) member() (memberPool, *member, error) {
	p, err := c.poolOfMembers(c.param("id"))
	if err != nil {
		return p, nil, err
	}
	at := slices.IndexFunc(p.Members, func(m member) bool { return m.ID == c.param("member") })
	if at < 0 {
		return p, nil, notFound("Member %s not found.", c.param("member"))
	}
	p.Members = cloned(p.Members)
	return p, &p.Members[at], nil
}

func (c *call) viewMember(m member) member {
	m.part = m.shown(c)
	return m
}

func (s *state) memberStatus(poolID string) string {
	if s.monitorsByPool.has(poolID) {
		return statusOffline
	}
	return statusNoMonitor
}

func (in memberSettings) applyTo(m *member) error {
	in.Backup.assign(&m.Backup)
	in.MonitorAddress.assign(&m.MonitorAddress)
	in.MonitorPort.assign(&m.MonitorPort)
	return cmp.Or(
		in.partInput.applyTo(&m.part),
		in.Weight.assignWithin(&m.Weight, "weight", 0, maxWeight, 1),
		in.MonitorPort.assignWithin(new(int), "monitor_port", 1, maxPort, 0),
	)
}

// addMembers stores the pool with more members, which it returns. The quota
// allows for those that are leaving.
func (c *call) addMembers(b balancer, p memberPool, wanted []memberInput, leaving int) ([]member, error) {
	size := func(p memberPool) int { return len(p.Members) }
	if err := checkOctaviaQuota(c, "member", "Member", p.ProjectID, len(wanted)-leaving, c.pools, size); err != nil {
		return nil, err
	}
	added := make([]member, len(wanted))
	base := c.newPart(p.ProjectID)
	base.Operating = c.memberStatus(p.ID)
	for i, in := range wanted {
		m := member{part: base, Address: in.Address, Weight: 1}
		m.ID = newUUID()
		if in.SubnetID != "" {
			sub, err := c.subnet(string(in.SubnetID))
			if err != nil {
				return nil, noSuchSubresource("Subnet", string(in.SubnetID))
			}
			m.SubnetID = nullString(sub.ID)
		}
		if err := cmp.Or(
			mandatory("address", in.Address.IsValid()), mandatory("protocol_port", in.Port.present()),
			in.Port.assignWithin(&m.Port, "protocol_port", 1, maxPort, 0), in.applyTo(&m), c.supportsMember(b, p, m),
		); err != nil {
			return nil, err
		}
		added[i] = m
	}
	p.Members = slices.Concat(p.Members, added)
	if twice, ok := duplicate(mapSlice(p.Members, member.endpoint)); ok {
		return nil, conflict("Another member on this pool is already using ip %s on protocol_port %d", twice.Addr(), twice.Port())
	}
	slices.SortFunc(p.Members, func(a, b member) int { return strings.Compare(a.ID, b.ID) })
	c.pools.put(p)
	return added, nil
}

func (c *call) postMember(p memberPool, in memberInput) (reply, error) {
	b, err := c.beginPoolChange(&p)
	if err != nil {
		return reply{}, err
	}
	added, err := c.addMembers(b, p, []memberInput{in}, 0)
	if err != nil {
		return reply{}, err
	}
	return enveloped(http.StatusCreated, "member", c.viewMember(added[0]))
}

// putMembers replaces the set. A member with the same address and port keeps its id.
func (c *call) putMembers(p memberPool, wanted []memberInput) (reply, error) {
	b, err := c.beginPoolChange(&p)
	if err != nil {
		return reply{}, err
	}
	if len(wanted)+len(p.Members) == 0 {
		c.rollback()
		return bodiless(http.StatusAccepted)
	}
	p.Members = cloned(p.Members)
	unnamed := make(map[netip.AddrPort]*member, len(p.Members))
	for i, m := range p.Members {
		unnamed[m.endpoint()] = &p.Members[i]
	}
	var fresh []memberInput
	for _, in := range wanted {
		endpoint := member{Address: in.Address, Port: orZero(in.Port.value)}.endpoint()
		if m := unnamed[endpoint]; m == nil {
			fresh = append(fresh, in)
		} else if err := c.restateMember(b, p, m, in); err != nil {
			return reply{}, err
		}
		delete(unnamed, endpoint)
	}
	if additive, _ := strconv.ParseBool(c.query.Get("additive_only")); additive {
		clear(unnamed)
	}
	for _, m := range unnamed {
		c.provision(&m.part, pendingDelete)
	}
	_, err = c.addMembers(b, p, fresh, len(unnamed))
	return reply{status: http.StatusAccepted}, err
}

// restateMember resets what a batch leaves out, except for the name, the tags and the subnet.
func (c *call) restateMember(b balancer, p memberPool, m *member, in memberInput) error {
	m.AdminStateUp, m.Weight, m.Backup, m.MonitorAddress, m.MonitorPort = true, 1, false, nil, nil
	m.SubnetID = cmp.Or(nullString(in.SubnetID), m.SubnetID)
	c.provision(&m.part, pendingUpdate)
	return cmp.Or(in.applyTo(m), c.supportsMember(b, p, *m))
}

func (c *call) putMember() (reply, error) {
	in, inErr := decodeOctavia[memberSettings](c, "member")
	p, m, err := c.member()
	if err := cmp.Or(inErr, err); err != nil {
		return reply{}, err
	}
	c.provision(&m.part, pendingUpdate)
	inErr = in.applyTo(m)
	b, busy := c.beginPoolChange(&p)
	return showPart(c, http.StatusOK, "member", c.viewMember(*m), cmp.Or(inErr, busy, c.supportsMember(b, p, *m)))
}

func (c *call) deleteMember() (reply, error) {
	p, m, err := c.member()
	if err != nil {
		return reply{}, err
	}
	c.provision(&m.part, pendingDelete)
	_, err = c.beginPoolChange(&p)
	return reply{status: http.StatusNoContent}, err
}
