package engine

import (
	"cmp"
	"slices"
)

// guardCascades keeps n's step from destroying, as a side effect, anything that the plan does not delete.
// It runs after guard, when it is known which other deletes can go ahead.
func (p *planner) guardCascades(n *node) {
	if n.step == nil || n.seen == nil || n.seen.dirty() {
		return
	}
	for _, impact := range n.approved {
		if impact.Type == Destroys && impact.Resource != n.seen.ref() {
			p.guardCascade(n, impact)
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
	case deleted && victim.deletes() && victim.Standing == "":
		// The victim is about to be deleted anyway, but must serve its other users until they are gone.
		for _, w := range victim.waits {
			if w.user && w.on != n {
				n.waits = append(n.waits, w)
			}
		}
	case deleted, victim.unresolved, victim.Standing.Progressing():
		n.waits = append(n.waits, wait{on: victim})
	case victim.removesEntry(impact.Part):
		n.waits = append(n.waits, wait{on: victim})
	default:
		n.blockedBy(impact)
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

// ProtectingOthers says that the entries of a shared list serve traffic on their own, so the resource is neither
// deleted nor replaced while it has one that another object has claimed or that spec.foreign keeps.
func (f Field[S]) ProtectingOthers() Field[S] {
	f.list.protectsOthers = true
	return f
}

// guardKeptEntries applies [Field.ProtectingOthers] to a resource that is to be deleted.
// policy is that of the resource's declaration, and zero if it no longer has one.
func (p *planner) guardKeptEntries(n *node, policy ForeignPolicy) {
	for i := range n.kind.fields {
		f := &n.kind.fields[i]
		if f.list == nil || !f.list.protectsOthers {
			continue
		}
		for _, e := range f.list.entries(n.seen.state) {
			if why := p.whyKept(n, f, e, policy); why != "" {
				n.stand(Blocked, "deleting it would destroy "+e.name(p.nameOf)+" in "+f.Name+", which "+why+"; remove that first")
			}
		}
	}
}

// whyKept is empty for an entry that may be deleted with its resource.
func (p *planner) whyKept(n *node, f *field, e Entry, policy ForeignPolicy) string {
	recorded, entry := false, f.recordOf(e)
	for _, record := range n.seen.Stamp.Records {
		if record.Entry != entry {
			continue
		}
		recorded = true
		claimant := p.claimants[record.By]
		leaving := claimant != nil && (claimant == n.root || claimant.Fate != Wanted)
		if record.By != "" && !leaving {
			return "another object has claimed"
		}
	}
	_, matched := policy.keeping(e.name(p.nameOf), e.Value, e.Ref.ID)
	if kept := matched || cmp.Or(policy.Lists[f.List], f.Foreign) == Keep; kept && !recorded {
		return "Plumb did not add and was told to keep"
	}
	return ""
}
