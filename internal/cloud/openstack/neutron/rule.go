package neutron

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

// rule is a security group rule, normalised so that two are equal whenever Neutron would call them duplicates.
type rule struct {
	Direction, Ethertype, Protocol string
	// Min and Max are ports, or ICMP's type and code.
	Min, Max             *int
	Prefix, AddressGroup string
	Group                engine.Ref
	Description          string

	id      string
	manager *string
}

// managerNote names the manager in a rule's mark. Without it, the rule belongs to whoever holds its group.
const managerNote = "by"

var protocolNames = map[string]string{
	"1": "icmp", "2": "igmp", "4": "ipip", "6": "tcp", "8": "egp", "17": "udp", "33": "dccp", "41": "ipv6-encap",
	"43": "ipv6-route", "44": "ipv6-frag", "46": "rsvp", "47": "gre", "50": "esp", "51": "ah", "58": "ipv6-icmp",
	"59": "ipv6-nonxt", "60": "ipv6-opts", "89": "ospf", "112": "vrrp", "113": "pgm", "132": "sctp", "136": "udplite",
	"icmpv6": "ipv6-icmp",
}

func (r rule) normalised() rule {
	r.Protocol = strings.ToLower(r.Protocol)
	r.Protocol = cmp.Or(protocolNames[r.Protocol], r.Protocol)
	if r.Protocol == "icmp" && r.Ethertype == string(api.IPv6) {
		r.Protocol = "ipv6-icmp"
	}
	if r.Min != nil && r.Max != nil && *r.Min == 1 && *r.Max == 65535 {
		r.Min, r.Max = nil, nil
	}
	r.Prefix = canonical(r.Prefix)
	if r.Prefix == "0.0.0.0/0" || r.Prefix == "::/0" {
		r.Prefix = ""
	}
	return r
}

func (r rule) entry() engine.Entry {
	words := []string{r.Direction, r.Ethertype, cmp.Or(r.Protocol, "any")}
	switch {
	case r.Min == nil:
	case strings.HasSuffix(r.Protocol, "icmp") && r.Max != nil:
		words = append(words, fmt.Sprintf("type %d code %d", *r.Min, *r.Max))
	case strings.HasSuffix(r.Protocol, "icmp"):
		words = append(words, fmt.Sprintf("type %d", *r.Min))
	case r.Max == nil || *r.Max == *r.Min:
		words = append(words, strconv.Itoa(*r.Min))
	default:
		words = append(words, fmt.Sprintf("%d-%d", *r.Min, *r.Max))
	}
	side := "from"
	if r.Direction == string(api.Egress) {
		side = "to"
	}
	switch {
	case !r.Group.IsZero():
		words = append(words, side, "group")
	case r.AddressGroup != "":
		words = append(words, side, "address group", r.AddressGroup)
	default:
		words = append(words, side, cmp.Or(r.Prefix, "anywhere"))
	}
	return engine.Entry{Key: strings.Join(words, " "), Ref: r.Group, Value: r.Description, Manager: r.manager}
}

func desireRule(spec api.SecurityGroupRule, r *engine.Resolver, field string) rule {
	kind.CheckDescription(r, field+".description", spec.Description, kind.TextRoom-len(" "+mark.AppendWords("", ruleMark("sixsix"))))
	want := rule{
		Direction: string(cmp.Or(spec.Direction, api.Ingress)), Ethertype: string(spec.Ethertype), Protocol: spec.Protocol,
		Prefix: spec.RemoteIPPrefix, Group: r.Deferred().Ref(field+".remoteGroupRef", kind.SecurityGroup, spec.RemoteGroupRef),
		Description: spec.Description,
	}
	if ports := spec.PortRange; ports != nil {
		want.Min, want.Max = &ports.Min, &ports.Max
	}
	return want.normalised()
}

func ruleMark(manager string) []string {
	if manager == "" {
		return []string{mark.Format}
	}
	return []string{mark.Format, managerNote + "=" + manager}
}

type ruleWire struct {
	ID           string  `json:"id,omitempty"`
	GroupID      string  `json:"security_group_id"`
	ProjectID    string  `json:"project_id,omitempty"`
	Direction    string  `json:"direction"`
	Ethertype    string  `json:"ethertype"`
	Protocol     string  `json:"protocol,omitempty"`
	Min          *int    `json:"port_range_min,omitempty"`
	Max          *int    `json:"port_range_max,omitempty"`
	Prefix       string  `json:"remote_ip_prefix,omitempty"`
	RemoteGroup  string  `json:"remote_group_id,omitempty"`
	AddressGroup string  `json:"remote_address_group_id,omitempty"`
	Description  *string `json:"description"`
}

func observeRule(w ruleWire, ownsDefaults bool) rule {
	r := rule{
		Direction: w.Direction, Ethertype: w.Ethertype, Protocol: w.Protocol, Min: w.Min, Max: w.Max,
		Prefix: w.Prefix, AddressGroup: w.AddressGroup, Group: engine.RefTo(kind.SecurityGroup, w.RemoteGroup), id: w.ID,
	}
	var words []string
	if w.Description != nil {
		r.Description, words = mark.CutWords(*w.Description)
	}
	switch {
	case len(words) > 0:
		r.manager = new(mark.ParseStamp(words).Notes[managerNote])
	// A rule created through the API has a description, if only an empty one. Later releases describe their own.
	case ownsDefaults && (w.Description == nil || strings.HasPrefix(r.Description, "Legacy default SG rule")):
		r.manager = new(engine.CloudManager)
	}
	return r.normalised()
}

func (w ruleWire) status(description string) api.SecurityGroupRuleStatus {
	status := api.SecurityGroupRuleStatus{
		ID: w.ID, Description: description, Direction: w.Direction, RemoteGroupID: w.RemoteGroup,
		RemoteIPPrefix: w.Prefix, Protocol: w.Protocol, Ethertype: w.Ethertype,
	}
	if w.Min != nil {
		status.PortRange = &api.PortRange{Min: *w.Min, Max: *cmp.Or(w.Max, w.Min)}
	}
	return status
}

// updateRules takes each manager's changes by themselves, so that one whose rule is refused holds up no other.
func updateRules(ctx context.Context, s *client.Session, e *engine.Edit[securityGroup]) error {
	edits := map[string]ruleEdit{}
	for _, a := range engine.Added[rule](e, "rules") {
		edit := edits[a.Manager]
		if a.Replaces == nil {
			edit.add = append(edit.add, a.Item)
		} else {
			edit.replaced, edit.replacements = append(edit.replaced, *a.Replaces), append(edit.replacements, a.Item)
		}
		edits[a.Manager] = edit
	}
	for _, r := range engine.Removed[rule](e, "rules") {
		manager := *cmp.Or(r.manager, new(""))
		edit := edits[manager]
		edit.remove = append(edit.remove, r)
		edits[manager] = edit
	}
	var first error
	for _, manager := range slices.Sorted(maps.Keys(edits)) {
		err := edits[manager].apply(ctx, ruleWriter{s, e.Resource, manager})
		first = cmp.Or(first, err)
	}
	return first
}

type ruleEdit struct{ add, replaced, replacements, remove []rule }

// apply adds before it removes, except for a rule that is recreated: Neutron holds only one copy. One bad rule fails a
// whole request, so those are sent apart from the new ones.
func (edit ruleEdit) apply(ctx context.Context, w ruleWriter) error {
	err := w.add(ctx, edit.add)
	if engine.ClassOf(err) == engine.OverQuota && len(edit.remove) > 0 {
		err = w.exchangeInSlices(ctx, edit.add, edit.remove)
		edit.remove = nil
	}
	if err != nil {
		return err
	}
	if err := w.remove(ctx, edit.replaced); err != nil {
		return err
	}
	if err := w.add(ctx, edit.replacements); err != nil {
		return err
	}
	return w.remove(ctx, edit.remove)
}

// ruleWriter writes one manager's rules in one group.
type ruleWriter struct {
	session *client.Session
	group   engine.Resource[securityGroup]
	manager string
}

// sliceSize is the most rules that are removed ahead of their successors when the quota has no room for both.
const sliceSize = 10

// exchangeInSlices adds as many rules as fit, removes some to make room, and repeats. The old rules
// are removed even if the new ones never fit, so that a full quota does not keep revoked access open.
func (w ruleWriter) exchangeInSlices(ctx context.Context, add, remove []rule) error {
	for len(add) > 0 {
		slice := add[:min(len(add), sliceSize)]
		err := w.add(ctx, slice)
		switch {
		case err == nil:
			add = add[len(slice):]
		case engine.ClassOf(err) != engine.OverQuota || len(remove) == 0:
			return err
		default:
			room := min(len(remove), len(slice))
			if err := w.remove(ctx, remove[:room]); err != nil {
				return err
			}
			remove = remove[room:]
		}
	}
	return w.remove(ctx, remove)
}

func (w ruleWriter) add(ctx context.Context, rules []rule) error {
	if len(rules) == 0 {
		return nil
	}
	wires := kind.Map(rules, func(r rule) ruleWire {
		return ruleWire{
			GroupID: w.group.ID, ProjectID: w.group.State.Project.ID, Direction: r.Direction, Ethertype: r.Ethertype,
			Protocol: r.Protocol, Min: r.Min, Max: r.Max, Prefix: r.Prefix, RemoteGroup: r.Group.ID,
			Description: new(mark.AppendWords(r.Description, ruleMark(w.manager))),
		}
	})
	return client.Post(ctx, w.session.Network, "security-group-rules", "security_group_rules", wires)
}

func (w ruleWriter) remove(ctx context.Context, rules []rule) error {
	return kind.DeleteEach(ctx, w.session.Network, "security-group-rules", kind.Map(rules, func(r rule) string { return r.id }))
}
