package octavia

import (
	"maps"
	"net/netip"
	"slices"
	"strconv"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// listener is one as a reply has it, or as it is wanted.
type listener struct {
	part
	Protocol string `json:"protocol"`
	Port     int    `json:"protocol_port"`
	limits
	CIDRs   []string          `json:"allowed_cidrs"`
	Headers map[string]string `json:"insert_headers"`
	TLSRef  string            `json:"default_tls_container_ref"`
	PoolID  string            `json:"default_pool_id"`
	// Policies are L7 policies, which Plumb never creates.
	Policies []link `json:"l7policies"`

	pool *pool
	// unusedPools are the pools that Plumb created for this listener, and that it does not use.
	unusedPools []*pool
	// serial, and the keys of the listeners in the same spec, are stored in each wanted listener, because a claim can only set list entries.
	serial   bool
	siblings []string
	// value is the listener's Entry.Value, once that is known.
	value string
}

type limits struct {
	Connections   *int `json:"connection_limit,omitempty"`
	ClientData    *int `json:"timeout_client_data,omitempty"`
	MemberData    *int `json:"timeout_member_data,omitempty"`
	MemberConnect *int `json:"timeout_member_connect,omitempty"`
	TCPInspect    *int `json:"timeout_tcp_inspect,omitempty"`
}

// ListenerKey names a listener within its load balancer, by what no two can share: the transport and the port.
func ListenerKey(protocol string, port int) string {
	return transport(protocol) + " " + strconv.Itoa(port)
}

func transport(protocol string) string {
	if protocol == "UDP" || protocol == "SCTP" {
		return protocol
	}
	return "TCP"
}

func (l listener) key() string { return ListenerKey(l.Protocol, l.Port) }

func (l listener) sameKey(other listener) bool {
	return l.Port == other.Port && transport(l.Protocol) == transport(other.Protocol)
}

func desireListener(spec api.Listener, r *engine.Resolver, field string) listener {
	l := listener{
		part: part{Name: spec.Name, Tags: spec.Tags}, Protocol: spec.Protocol, Port: spec.Port,
		limits: limits{spec.ConnectionLimit, spec.TimeoutClientData, spec.TimeoutMemberData, spec.TimeoutMemberConnect, spec.TimeoutTCPInspect},
		CIDRs:  spec.AllowedCIDRs, Headers: spec.InsertHeaders, TLSRef: spec.DefaultTLSContainerRef,
	}
	if spec.Pool != nil {
		l.pool = desirePool(spec.Pool, l, r, field+".pool")
	}
	return l
}

// restriction formats allowed ranges as Octavia stores them. Allowing every address is no restriction.
func restriction(cidrs []string) []string {
	open := true
	masked := kind.Map(cidrs, func(cidr string) string {
		prefix, err := netip.ParsePrefix(cidr)
		open = open && prefix.Bits() == 0
		if err != nil {
			return cidr
		}
		return prefix.Masked().String()
	})
	if open {
		return nil
	}
	return masked
}

type listenerBody struct {
	partBody
	limits
	CIDRs   *[]string              `json:"allowed_cidrs,omitempty"`
	Headers *map[string]string     `json:"insert_headers,omitempty"`
	TLSRef  *string                `json:"default_tls_container_ref,omitempty"`
	PoolID  *kind.Nullable[string] `json:"default_pool_id,omitempty"`

	// The rest is for a create.
	Protocol string    `json:"protocol,omitempty"`
	Port     int       `json:"protocol_port,omitempty"`
	ParentID string    `json:"loadbalancer_id,omitempty"`
	Pool     *poolBody `json:"default_pool,omitempty"`
}

func (p *patch) listener(have, want listener) listenerBody {
	body := listenerBody{
		partBody: p.part(have.part, want.part),
		limits: limits{
			number(p, "connectionLimit", have.Connections, want.Connections),
			number(p, "timeoutClientData", have.ClientData, want.ClientData),
			number(p, "timeoutMemberData", have.MemberData, want.MemberData),
			number(p, "timeoutMemberConnect", have.MemberConnect, want.MemberConnect),
			number(p, "timeoutTCPInspect", have.TCPInspect, want.TCPInspect),
		},
		CIDRs:  set(p, "allowedCIDRs", restriction(have.CIDRs), restriction(want.CIDRs)),
		TLSRef: exact(p, "defaultTLSContainerRef", have.TLSRef, want.TLSRef),
	}
	body.Tags = set(p, "tags", have.Tags, want.Tags)
	if set(p, "insertHeaders", pairs(have.Headers), pairs(want.Headers)) != nil {
		body.Headers = &map[string]string{}
		maps.Copy(*body.Headers, want.Headers)
	}
	return body
}

func pairs(headers map[string]string) []string {
	return kind.Map(slices.Collect(maps.Keys(headers)), func(name string) string { return name + "=" + headers[name] })
}

// request creates the listener, without its pool.
func (l listener) request() listenerBody {
	body := new(patch).listener(listener{}, l)
	body.Protocol, body.Port = l.Protocol, l.Port
	return body
}

func (l listener) status() api.ListenerStatus {
	return api.ListenerStatus{
		ID: l.ID, Name: l.Name, Protocol: l.Protocol, Port: l.Port, Tags: kind.SortedText(l.Tags), AllowedCIDRs: kind.SortedText(l.CIDRs),
		ProvisioningStatus: l.Status, OperatingStatus: l.Health, Pool: l.pool.status(),
	}
}
