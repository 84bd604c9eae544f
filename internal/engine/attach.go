package engine

import (
	"maps"
	"slices"
)

// guardAttachments blocks a step that would plug in something which another resource has and is not giving up.
// The cloud would refuse that, and for a replacement only after the old resource was deleted.
func (p *planner) guardAttachments(n *node) {
	if n.step == nil || n.desired == nil || n.kind.attachments == nil {
		return
	}
	wanted := n.kind.attachments(n.desired)
	for _, field := range slices.Sorted(maps.Keys(wanted)) {
		for _, ref := range wanted[field] {
			if other := p.keptBy(ref, n); other != nil {
				n.stand(Blocked, nounFor(ref.Kind)+" "+p.nameOf(ref)+" is attached to "+nounFor(other.kind)+" "+other.Label()+"; detach it first")
			}
		}
	}
}

// keptBy returns the resource, other than n's own, that ref is attached to and that this plan leaves it attached to.
func (p *planner) keptBy(ref Ref, n *node) *resource {
	attached := p.kindView(ref.Kind).resources[ref.ID]
	hasIt := n.seen != nil && n.seen.uses(ref)
	if attached == nil || attached.Shareable || hasIt {
		return nil
	}
	for _, user := range p.users[ref] {
		changing := user.dirty() || user.Phase == Busy || user.Phase == Leaving
		if user.kind != n.kind.Name || changing {
			continue
		}
		holder := p.holders[user.ref()]
		if holder == nil || !holder.mayLetGo(ref) {
			return user
		}
	}
	return nil
}

func (n *node) mayLetGo(ref Ref) bool {
	if n.step == nil {
		return n.unresolved || n.Standing.Progressing()
	}
	return n.deletes() || n.replacing || slices.Contains(n.step.draft.dropped(), ref)
}
