package openstack

import (
	"cmp"
	"math"
	"net/http"
	"regexp"
	"strings"
)

const (
	maxRetries         = 10
	defaultRetriesDown = 3
	minUDPDelay        = 3
)

type monitor struct {
	part
	PoolID        string     `json:"pool_id,omitempty"`
	Type          string     `json:"type"`
	Delay         int        `json:"delay"`
	Timeout       int        `json:"timeout"`
	Retries       int        `json:"max_retries"`
	RetriesDown   int        `json:"max_retries_down"`
	Method        nullString `json:"http_method"`
	Path          nullString `json:"url_path"`
	ExpectedCodes nullString `json:"expected_codes"`
	HTTPVersion   *float64   `json:"http_version"`
	DomainName    nullString `json:"domain_name"`
}

type monitorSettings struct {
	partInput
	Delay         number               `json:"delay"`
	Timeout       number               `json:"timeout"`
	Retries       number               `json:"max_retries"`
	RetriesDown   number               `json:"max_retries_down"`
	Method        optional[nullString] `json:"http_method"`
	Path          optional[nullString] `json:"url_path"`
	ExpectedCodes optional[nullString] `json:"expected_codes"`
	HTTPVersion   optional[*float64]   `json:"http_version"`
	DomainName    optional[nullString] `json:"domain_name"`
}

type monitorInput struct {
	monitorSettings
	ownerInput
	PoolID uuidText `json:"pool_id"`
	Type   string   `json:"type"`
}

type monitorView struct {
	monitor
	Pools []idOnly `json:"pools"`
}

var monitorRoutes = routes{
	"GET /healthmonitors": func(c *call) (reply, error) {
		return listParts(c, "healthmonitors", c.monitors.all(), monitorFilters, c.viewMonitor)
	},
	"GET /healthmonitors/{id}":    getPart("healthmonitor", (*call).monitor, (*call).viewMonitor),
	"POST /healthmonitors":        (*call).postMonitor,
	"PUT /healthmonitors/{id}":    writePart("healthmonitor", (*call).monitor, (*call).putMonitor),
	"DELETE /healthmonitors/{id}": on((*call).monitor, (*call).deleteMonitor),
}

var monitorFilters = byAttributes[monitor]("pool_id", "type")

func (c *call) monitor(id string) (monitor, error) {
	return findPart(c, c.monitors, "Health Monitor", id)
}

func (c *call) viewMonitor(m monitor) monitorView {
	pools := idsOnly(c, m.PoolID)
	m.part, m.PoolID = m.shown(c), ""
	return monitorView{m, pools}
}

func (c *call) postMonitor() (reply, error) {
	in, inErr := decodeOctavia[monitorInput](c, "healthmonitor")
	p, err := c.pool(string(in.PoolID))
	if err := cmp.Or(inErr, mandatory("pool_id", in.PoolID != ""), err); err != nil {
		return reply{}, err
	}
	b, err := c.beginPoolChange(&p)
	if err != nil {
		return reply{}, err
	}
	m, err := c.addMonitor(p, in)
	return showPart(c, http.StatusCreated, "healthmonitor", c.viewMonitor(m), cmp.Or(err, b.supportsMonitor(m)))
}

func (c *call) addMonitor(p memberPool, in monitorInput) (monitor, error) {
	m := monitor{part: c.newPart(p.ProjectID), PoolID: p.ID, Type: in.Type, RetriesDown: defaultRetriesDown}
	if err := cmp.Or(
		checkChoice("type", in.Type, "HTTP HTTPS PING TCP TLS-HELLO UDP-CONNECT SCTP"),
		mandatory("delay", in.Delay.present()), mandatory("timeout", in.Timeout.present()), mandatory("max_retries", in.Retries.present()),
		in.applyTo(&m), m.suits(p),
		checkOctaviaQuota(c, "health_monitor", "Health Monitor", p.ProjectID, 1, c.monitors, one),
	); err != nil {
		return m, err
	}
	if c.monitorsByPool.has(p.ID) {
		return m, conflict("This pool already has a health monitor")
	}
	c.monitors.put(m)
	return m, nil
}

func (m monitor) suits(p memberPool) error {
	forDatagrams := m.Type == "UDP-CONNECT" || m.Type == "SCTP"
	switch {
	case forDatagrams && !isDatagram(p.Protocol):
		return validationFailure("The %s type is only supported for pools of type UDP/SCTP.", m.Type)
	case isDatagram(p.Protocol) && !forDatagrams && m.Type != "TCP" && m.Type != "HTTP":
		return validationFailure("The associated pool protocol is %s, so only a UDP-CONNECT/SCTP/TCP/HTTP health monitor is supported.", p.Protocol)
	case m.Type == "UDP-CONNECT" && m.Delay < minUDPDelay:
		return validationFailure("The request delay value %d should be larger than %d for UDP-CONNECT health monitor type.", m.Delay, minUDPDelay)
	}
	return nil
}

// applyTo takes a timeout that is longer than the delay, as Octavia does.
func (in monitorSettings) applyTo(m *monitor) error {
	return cmp.Or(
		in.partInput.applyTo(&m.part),
		in.Delay.assignWithin(&m.Delay, "delay", 0, math.MaxInt32, m.Delay),
		in.Timeout.assignWithin(&m.Timeout, "timeout", 0, math.MaxInt32, m.Timeout),
		in.Retries.assignWithin(&m.Retries, "max_retries", 1, maxRetries, m.Retries),
		in.RetriesDown.assignWithin(&m.RetriesDown, "max_retries_down", 1, maxRetries, defaultRetriesDown),
		in.applyHTTP(m),
	)
}

var expectedCodesPattern = regexp.MustCompile(`^(\d{3}(\s*,\s*\d{3})*|\d{3}-\d{3})$`)

func (in monitorSettings) applyHTTP(m *monitor) error {
	if !strings.HasPrefix(m.Type, "HTTP") {
		for name, sent := range map[string]bool{"http_method": in.Method.set, "url_path": in.Path.set, "expected_codes": in.ExpectedCodes.set} {
			if sent {
				return invalidOption(name, "health monitors of type "+m.Type)
			}
		}
		return nil
	}
	in.HTTPVersion.assign(&m.HTTPVersion)
	in.DomainName.assign(&m.DomainName)
	m.Method = cmp.Or(in.Method.or(m.Method), http.MethodGet)
	m.Path = cmp.Or(in.Path.or(m.Path), "/")
	m.ExpectedCodes = cmp.Or(in.ExpectedCodes.or(m.ExpectedCodes), "200")
	switch {
	case m.Path[0] != '/':
		return invalidField("url_path", m.Path, "Value must be a valid URL Path string")
	case !expectedCodesPattern.MatchString(string(m.ExpectedCodes)):
		return invalidField("expected_codes", m.ExpectedCodes, "Value should match the pattern "+expectedCodesPattern.String())
	}
	return checkChoice("http_method", string(m.Method), "GET HEAD POST PUT DELETE TRACE OPTIONS CONNECT PATCH")
}

func (c *call) putMonitor(m monitor, in monitorSettings) (reply, error) {
	p := c.pools.at(m.PoolID)
	b, busy := c.beginPoolChange(&p)
	// The bug of ovn: it never answers for a monitor that it overlooked.
	if b.Provider == providerOVN && c.isHeld(m.ID) {
		c.holds.put(hold{b.ID})
	}
	c.provision(&m.part, pendingUpdate)
	err := cmp.Or(in.applyTo(&m), m.suits(p), busy)
	c.monitors.put(m)
	return showPart(c, http.StatusOK, "healthmonitor", c.viewMonitor(m), err)
}

func (c *call) deleteMonitor(m monitor) (reply, error) {
	p := c.pools.at(m.PoolID)
	c.provision(&m.part, pendingDelete)
	c.monitors.put(m)
	_, err := c.beginPoolChange(&p)
	return reply{status: http.StatusNoContent}, err
}
