package engine

import (
	"cmp"
	"maps"
	"slices"
)

// guardObstacle blocks a step that its kind knows the cloud would refuse.
func (p *planner) guardObstacle(n *node) {
	if n.step == nil || n.desired == nil || n.kind.obstacle == nil {
		return
	}
	if why := n.kind.obstacle(n.desired, n.act(n.Action).ID, Inventory{p, n}); why != "" {
		n.stand(Blocked, why)
	}
}

// guardAttachments blocks a step that would plug in something which another resource has and is not giving up.
// The cloud would refuse that, and for a replacement only after the old resource was deleted.
func (p *planner) guardAttachments(n *node) {
	if n.step == nil || n.desired == nil || n.kind.attachments == nil {
		return
	}
	wanted := n.kind.attachments(n.desired)
	for _, field := range slices.Sorted(maps.Keys(wanted)) {
		for _, ref := range wanted[field] {
			p.guardAttachment(n, ref)
		}
	}
}

func (p *planner) guardAttachment(n *node, ref Ref) {
	attached := p.kindView(ref.Kind).resources[ref.ID]
	hasIt := n.seen != nil && n.seen.uses(ref)
	if attached == nil || attached.Shareable || hasIt {
		return
	}
	for _, user := range p.users[ref] {
		switch holder := p.holders[user.ref()]; {
		case user.kind != n.kind.Name:
		case holder != nil && holder.Action == Delete:
			n.waitFor(wait{on: holder})
		case user.dirty(), user.Phase == Busy, user.Phase == Deleting:
		case holder != nil && holder.mayLetGo(ref):
			// Two that exchange attachments must not wait for each other.
		default:
			n.stand(Blocked, nounFor(ref.Kind)+" "+p.nameOf(ref)+" is attached to "+nounFor(user.kind)+" "+user.Label()+"; detach it first")
		}
	}
}

func (n *node) mayLetGo(ref Ref) bool {
	if n.step == nil {
		return n.unresolved || n.Status.Progressing()
	}
	return n.replacing || slices.Contains(n.step.draft.dropped(), ref)
}

// holdForAttachments keeps the rest of a plan from acting as if an attachment would be made that is held or blocked.
// The resource is not created for it, and no traffic is moved to it.
func (p *planner) holdForAttachments() {
	heldBy := map[Key]*node{}
	for _, n := range p.nodes {
		if n.replacing || !n.refused && n.Status != Blocked {
			continue
		}
		for _, ref := range n.unmadeAttachments() {
			if target := p.wantFor(ref, n); target != nil {
				heldBy[target.Key] = n
				n.waits = slices.DeleteFunc(n.waits, func(w wait) bool { return w.on == target })
			}
		}
	}
	for _, n := range p.nodes {
		if holder := heldBy[n.Key]; holder != nil && n.Action == Create && n.step != nil {
			n.stand(Blocked, "it depends on "+holder.Key.String())
		}
		for _, ref := range n.refs {
			if holder := heldBy[ref.key]; holder != nil && holder.kind != n.kind && n.Action == Update && n.substantial() {
				n.waitFor(wait{on: holder})
			}
		}
	}
}

// unmadeAttachments returns what n's change attaches, and its next step does not.
func (n *node) unmadeAttachments() (refs []Ref) {
	for _, d := range n.Diffs {
		if d.field == nil || d.field.list == nil || !d.field.list.attachments {
			continue
		}
		for _, e := range d.Entries {
			made := n.Status != Blocked && n.step != nil && n.step.draft != nil && slices.Contains(n.step.draft.changes[d.Field], e)
			if e.old == nil && e.new != nil && !made {
				refs = append(refs, e.new.Ref)
			}
		}
	}
	return refs
}

// wantFor returns the object that one of n's references resolved to, or nil.
func (p *planner) wantFor(ref Ref, n *node) *node {
	if ref.Pending != "" {
		return p.wanted[Key{ref.Kind, n.Key.Namespace, ref.Pending}.Marked()]
	}
	return cmp.Or(p.importers[ref], p.holders[ref])
}

// noteDroppedAttachments says which of others' attachments a replacement leaves behind.
func (n *node) noteDroppedAttachments() {
	for _, foreign := range n.Foreign {
		attachment := slices.ContainsFunc(n.kind.fields, func(f field) bool { return f.Name == foreign.Field && f.list.attachments })
		if attachment && foreign.Kept {
			n.Notes = append(n.Notes, foreign.Entry+" is not declared, so it is not attached to the replacement")
		}
	}
}
