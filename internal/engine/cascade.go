package engine

import "slices"

// guardCascades keeps each step from destroying, as a side effect, anything that the plan does not delete.
// It runs after guard. A step that it blocks may be the delete that another's cascade relied on, so it repeats.
func (p *planner) guardCascades() {
	for again := true; again; {
		again = false
		for _, n := range p.nodes {
			if n.step == nil || n.seen == nil || n.seen.dirty() || n.Status != "" {
				continue
			}
			for _, impact := range n.approved {
				if impact.Type == Destroys && impact.Resource != n.seen.ref() {
					p.guardCascade(n, impact)
				}
				// A delete that needs no approval because another resource is moving away waits until it has.
				moving := p.holders[impact.Resource]
				if n.Action == Delete && moving != nil && moving.Action == Update && (Inventory{p, n}).LetsGo(impact.Resource, n.seen.ref()) {
					n.waitFor(wait{on: moving})
				}
			}
			again = again || n.Status != ""
		}
	}
}

func (p *planner) guardCascade(n *node, impact Impact) {
	victim := p.holders[impact.Resource]
	if victim == nil {
		n.blockedBy(impact)
		return
	}
	deleted := victim.Action == Delete || victim.Action == Replace
	switch {
	case deleted && victim.deletes() && victim.Status == "":
		// The victim is about to be deleted anyway, so the cascade waits for whatever that delete does.
		for _, w := range victim.waits {
			if w.on != n && (w.user || victim.Action == Delete) {
				n.waitFor(w)
			}
		}
	case deleted && victim.Status != "" && !victim.Status.Progressing():
		n.stand(Blocked, "it depends on "+victim.Key.String())
	case deleted, victim.unresolved, victim.Status.Progressing(), victim.removesEntry(impact.Part):
		n.waitFor(wait{on: victim})
	default:
		n.blockedBy(impact)
	}
}

func (n *node) waitFor(w wait) {
	if !slices.Contains(n.waits, w) {
		n.waits = append(n.waits, w)
	}
}

func (n *node) blockedBy(impact Impact) {
	n.stand(Blocked, "as a side effect the cloud "+impact.Description+", and this plan does not delete that; "+impact.Remedy)
}

func (n *node) removesEntry(identity string) bool {
	return slices.ContainsFunc(n.Diffs, func(d Diff) bool {
		return slices.ContainsFunc(d.Entries, func(e EntryChange) bool {
			return e.old != nil && e.new == nil && e.old.Identity() == identity
		})
	})
}
