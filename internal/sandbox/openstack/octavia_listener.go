package openstack

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

const (
	terminatedHTTPS = "TERMINATED_HTTPS"

	maxTimeout            = 24 * 24 * 60 * 60 * 1000
	defaultDataTimeout    = 50000
	defaultConnectTimeout = 5000
)

type listener struct {
	part
	BalancerID      string         `json:"loadbalancer_id,omitempty"`
	Description     string         `json:"description"`
	Protocol        string         `json:"protocol"`
	Port            int            `json:"protocol_port"`
	PoolID          nullString     `json:"default_pool_id"`
	ConnectionLimit int            `json:"connection_limit"`
	ClientData      int            `json:"timeout_client_data"`
	MemberConnect   int            `json:"timeout_member_connect"`
	MemberData      int            `json:"timeout_member_data"`
	TCPInspect      int            `json:"timeout_tcp_inspect"`
	AllowedCIDRs    []netip.Prefix `json:"allowed_cidrs"` // null if there are none
	Headers         metadata       `json:"insert_headers"`
	Certificate     nullString     `json:"default_tls_container_ref"`
	SNICertificates []string       `json:"sni_container_refs"`
}

type listenerSettings struct {
	describedInput
	PoolID          optional[uuidText]       `json:"default_pool_id"`
	ConnectionLimit number                   `json:"connection_limit"`
	ClientData      number                   `json:"timeout_client_data"`
	MemberConnect   number                   `json:"timeout_member_connect"`
	MemberData      number                   `json:"timeout_member_data"`
	TCPInspect      number                   `json:"timeout_tcp_inspect"`
	AllowedCIDRs    optional[[]netip.Prefix] `json:"allowed_cidrs"`
	Headers         optional[metadata]       `json:"insert_headers"`
	Certificate     optional[nullString]     `json:"default_tls_container_ref"`
	SNICertificates optional[[]string]       `json:"sni_container_refs"`
}

type listenerInput struct {
	listenerSettings
	ownerInput
	BalancerID uuidText   `json:"loadbalancer_id"`
	Protocol   string     `json:"protocol"`
	Port       number     `json:"protocol_port"`
	Pool       *poolInput `json:"default_pool"`
	// Policies takes the empty list that clients send.
	Policies []json.RawMessage `json:"l7policies"`
}

type listenerView struct {
	listener
	Balancers []idOnly `json:"loadbalancers"`
	Policies  []idOnly `json:"l7policies"`
}

var listenerRoutes = routes{
	"GET /listeners": func(c *call) (reply, error) {
		return listParts(c, "listeners", c.listeners.all(), listenerFilters, c.viewListener)
	},
	"GET /listeners/{id}":    getPart("listener", (*call).listener, (*call).viewListener),
	"POST /listeners":        (*call).postListener,
	"PUT /listeners/{id}":    writePart("listener", (*call).listener, (*call).putListener),
	"DELETE /listeners/{id}": on((*call).listener, (*call).deleteListener),
}

var listenerFilters = byAttributes[listener]("description", "loadbalancer_id", "protocol", "protocol_port", "default_pool_id").plus(filters[listener]{
	"load_balancer_id": func(l listener) []string { return values(l.BalancerID) },
})

func (c *call) listener(id string) (listener, error) { return findPart(c, c.listeners, "Listener", id) }

func (c *call) viewListener(l listener) listenerView {
	balancers := idsOnly(c, l.BalancerID)
	l.part, l.BalancerID, l.SNICertificates = l.shown(c), "", unordered(c, l.SNICertificates)
	if l.AllowedCIDRs != nil {
		l.AllowedCIDRs = unordered(c, l.AllowedCIDRs)
	}
	l.Headers = l.Headers.merged(nil)
	return listenerView{l, balancers, idsOnly(c, c.l7PoliciesByListener.ids(l.ID)...)}
}

func (c *call) postListener() (reply, error) {
	in, err := decodeOctavia[listenerInput](c, "listener")
	b, findErr := c.balancer(string(in.BalancerID))
	if err := cmp.Or(err, mandatory("loadbalancer_id", in.BalancerID != ""), findErr); err != nil {
		return reply{}, err
	}
	if in.Pool != nil {
		return reply{}, errNestedCreate
	}
	if _, err := c.beginChange(b.ID); err != nil {
		return reply{}, err
	}
	l, err := c.addListener(b, in)
	return showPart(c, http.StatusCreated, "listener", c.viewListener(l), err)
}

func (c *call) addListener(b balancer, in listenerInput) (listener, error) {
	l := listener{
		part: c.newPart(b.ProjectID), BalancerID: b.ID, Protocol: in.Protocol, ConnectionLimit: -1,
		ClientData: defaultDataTimeout, MemberData: defaultDataTimeout, MemberConnect: defaultConnectTimeout,
	}
	if err := cmp.Or(
		checkChoice("protocol", in.Protocol, "TCP UDP SCTP HTTP HTTPS TERMINATED_HTTPS"),
		mandatory("protocol_port", in.Port.present()), in.Port.assignWithin(&l.Port, "protocol_port", 1, maxPort, 0),
		checkOctaviaQuota(c, "listener", "Listener", b.ProjectID, 1, c.listeners, one),
	); err != nil {
		return l, err
	}
	if len(in.Policies) > 0 {
		return l, b.unsupported("The sandbox creates an L7 policy only by a request of its own.")
	}
	err := c.saveListener(b, &l, in.listenerSettings)
	return l, err
}

func (c *call) putListener(l listener, in listenerSettings) (reply, error) {
	c.provision(&l.part, pendingUpdate)
	b, busy := c.beginChange(l.BalancerID)
	err := cmp.Or(c.saveListener(b, &l, in), busy)
	return showPart(c, http.StatusOK, "listener", c.viewListener(l), err)
}

func (c *call) saveListener(b balancer, l *listener, in listenerSettings) error {
	l.PoolID = nullString(in.PoolID.or(uuidText(l.PoolID)))
	in.Headers.assign(&l.Headers)
	in.Certificate.assign(&l.Certificate)
	in.SNICertificates.assign(&l.SNICertificates)
	if in.AllowedCIDRs.set {
		l.AllowedCIDRs = slices.Compact(sortedByText(mapSlice(in.AllowedCIDRs.value, netip.Prefix.Masked)))
		if len(l.AllowedCIDRs) == 0 {
			l.AllowedCIDRs = nil
		}
	}
	err := cmp.Or(
		in.applyTo(&l.part, &l.Description),
		in.ConnectionLimit.assignWithin(&l.ConnectionLimit, "connection_limit", -1, math.MaxInt32, -1),
		in.ClientData.assignWithin(&l.ClientData, "timeout_client_data", 0, maxTimeout, defaultDataTimeout),
		in.MemberData.assignWithin(&l.MemberData, "timeout_member_data", 0, maxTimeout, defaultDataTimeout),
		in.MemberConnect.assignWithin(&l.MemberConnect, "timeout_member_connect", 0, maxTimeout, defaultConnectTimeout),
		in.TCPInspect.assignWithin(&l.TCPInspect, "timeout_tcp_inspect", 0, maxTimeout, 0),
		c.checkDefaultPool(*l), l.checkHeaders(), c.checkCertificates(*l), c.checkPortIsFree(*l),
		l.checkCIDRs(b.VIPAddress), b.supportsListener(*l),
	)
	c.listeners.put(*l)
	return err
}

// deleteListener leaves its pool.
func (c *call) deleteListener(l listener) (reply, error) {
	c.provision(&l.part, pendingDelete)
	c.listeners.put(l)
	_, err := c.beginChange(l.BalancerID)
	return reply{status: http.StatusNoContent}, err
}

// removeListener also deletes its L7 policies.
func (s *state) removeListener(id string) {
	for _, policyID := range s.l7PoliciesByListener.ids(id) {
		s.l7Policies.remove(policyID)
	}
	s.listeners.remove(id)
}

// poolProtocols are those that a listener of each protocol can forward to.
var poolProtocols = map[string][]string{
	"TCP":           {"TCP", "HTTP", "HTTPS", "PROXY", "PROXYV2"},
	"HTTP":          {"HTTP", "PROXY", "PROXYV2"},
	"HTTPS":         {"TCP", "HTTPS", "PROXY", "PROXYV2"},
	terminatedHTTPS: {"HTTP", "PROXY", "PROXYV2"},
	"UDP":           {"UDP"},
	"SCTP":          {"SCTP"},
}

func (c *call) checkDefaultPool(l listener) error {
	if l.PoolID == "" {
		return nil
	}
	p := c.pools.at(string(l.PoolID))
	if p.BalancerID != l.BalancerID {
		return notFound("Pool %s not found.", l.PoolID)
	}
	if !slices.Contains(poolProtocols[l.Protocol], p.Protocol) {
		return validationFailure("The pool protocol '%s' is invalid while the listener protocol is '%s'.", p.Protocol, l.Protocol)
	}
	return nil
}

func (l listener) checkHeaders() error {
	for name := range l.Headers {
		switch {
		case l.Protocol != "HTTP" && l.Protocol != terminatedHTTPS:
			return invalidOption("insert-headers", "a "+l.Protocol+" protocol listener.")
		case slices.Contains([]string{"X-Forwarded-For", "X-Forwarded-Port", "X-Forwarded-Proto"}, name):
		case l.Protocol != terminatedHTTPS || !strings.HasPrefix(name, "X-SSL-"):
			return invalidOption("['"+name+"']", "insert_headers")
		}
	}
	return nil
}

func (c *call) checkCertificates(l listener) error {
	refs := without(append(cloned(l.SNICertificates), string(l.Certificate)), "")
	switch {
	case l.Protocol != terminatedHTTPS && len(refs) > 0:
		return validationFailure("Certificate container references are not allowed on %s protocol listeners.", l.Protocol)
	case l.Protocol == terminatedHTTPS && len(refs) == 0:
		return validationFailure("An SNI or default certificate container reference must be provided for %s protocol listeners.", l.Protocol)
	}
	if lost := filtered(refs, func(ref string) bool { return c.lostCertificates[ref] }); len(lost) > 0 {
		return badRequest("Could not retrieve certificate: ['%s']", strings.Join(lost, "', '"))
	}
	return nil
}

func (l listener) checkCIDRs(vip netip.Addr) error {
	for _, cidr := range l.AllowedCIDRs {
		if cidr.Addr().Is4() != vip.Is4() {
			return validationFailure("CIDR %s IP version incompatible with VIP %s IP version.", cidr, vip)
		}
	}
	return nil
}

func (c *call) checkPortIsFree(l listener) error {
	for _, other := range c.listenersByBalancer.find(l.BalancerID) {
		sameTransport := other.Protocol == l.Protocol || !isDatagram(other.Protocol) && !isDatagram(l.Protocol)
		if other.ID != l.ID && other.Port == l.Port && sameTransport {
			return conflict("Another Listener on this Load Balancer is already using protocol %s and protocol_port %d", other.Protocol, l.Port)
		}
	}
	return nil
}
