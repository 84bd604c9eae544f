package octavia

import (
	"cmp"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

// pool is one as a reply has it, or as it is wanted.
type pool struct {
	part
	Description string      `json:"description"`
	Protocol    string      `json:"protocol"`
	Method      string      `json:"lb_algorithm"`
	Persistence persistence `json:"session_persistence"`
	MonitorID   string      `json:"healthmonitor_id"`
	MemberIDs   idSum       `json:"members"`
	// Users are the listeners that have it as their pool, or in an L7 policy.
	Users []link `json:"listeners"`

	// listenerKey is the key of the listener that Plumb creates it for. A pool outlasts its listener, and is known again by this.
	listenerKey string
	monitor     *monitor
	wanted      wantedMembers
	members     *memberSet
	// vipSubnet is where those of its members are reached that name no subnet.
	vipSubnet string
	// shared says that someone has made it the pool of several listeners.
	shared bool
}

type persistence struct {
	Type string `json:"type"`
}

// Describe implements engine.Describer.
func (p *pool) Describe(engine.Names) string { return cmp.Or(p.Name, p.ID) }

const listenerNote = "listener"

func poolDescription(key string) string {
	return mark.AppendWords("", []string{mark.Format, listenerNote + "=" + strings.ReplaceAll(key, " ", ":")})
}

func listenerKeyIn(description string) string {
	_, words := mark.CutWords(description)
	return strings.ReplaceAll(mark.ParseStamp(words).Notes[listenerNote], ":", " ")
}

func desirePool(spec *api.Pool, l listener, r *engine.Resolver, field string) *pool {
	return &pool{
		part:     part{Name: spec.Name, Tags: spec.Tags},
		Protocol: cmp.Or(spec.Protocol, strings.Replace(l.Protocol, "TERMINATED_HTTPS", "HTTP", 1)),
		Method:   spec.Method, Persistence: persistence{spec.SessionPersistence},
		listenerKey: l.key(), monitor: desireMonitor(spec.Monitor), wanted: desireMembers(spec, r, field),
	}
}

func (p *pool) defaultMethod(provider string) {
	switch {
	case p == nil || p.Method != "":
	case provider == ovn:
		p.Method = "SOURCE_IP_PORT"
	default:
		p.Method = "ROUND_ROBIN"
	}
}

type poolBody struct {
	partBody
	Method      *string                     `json:"lb_algorithm,omitempty"`
	Persistence *kind.Nullable[persistence] `json:"session_persistence,omitempty"`

	// The rest is for a create, and the last two only for that of a whole load balancer.
	Description string       `json:"description,omitempty"`
	Protocol    string       `json:"protocol,omitempty"`
	ParentID    string       `json:"loadbalancer_id,omitempty"`
	ListenerID  string       `json:"listener_id,omitempty"`
	Members     []memberBody `json:"members,omitempty"`
	Monitor     *monitorBody `json:"healthmonitor,omitempty"`
}

func (p *patch) pool(have, want *pool) poolBody {
	p.prefix = "pool."
	body := poolBody{partBody: p.part(have.part, want.part), Method: exact(p, "method", have.Method, want.Method)}
	body.Tags = set(p, "tags", have.Tags, want.Tags)
	if exact(p, "sessionPersistence", have.Persistence.Type, want.Persistence.Type) != nil {
		body.Persistence = &kind.Nullable[persistence]{Value: want.Persistence}
	}
	return body
}

// request creates the pool, empty.
func (p *pool) request() poolBody {
	body := new(patch).pool(&pool{}, p)
	body.Name = new(cmp.Or(p.Name, strings.ToLower(strings.ReplaceAll(p.listenerKey, " ", "-"))))
	body.Protocol, body.Description = p.Protocol, poolDescription(p.listenerKey)
	return body
}

func (p *pool) status() *api.PoolStatus {
	if p == nil {
		return nil
	}
	return &api.PoolStatus{
		ID: p.ID, Name: p.Name, Protocol: p.Protocol, Method: p.Method, Tags: kind.SortedText(p.Tags),
		ProvisioningStatus: p.Status, OperatingStatus: p.Health, Monitor: p.monitor.status(),
		MemberCount: len(p.members.all), MemberSubnetIDs: p.members.subnetIDs, InactiveMembers: p.members.inactive,
	}
}
