package neutron

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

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
	for _, r := range rules {
		if err := kind.IgnoreNotFound(w.session.Network.Delete(ctx, client.Path("security-group-rules", r.id))); err != nil {
			return err
		}
	}
	return nil
}
