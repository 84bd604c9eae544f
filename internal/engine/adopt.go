package engine

import (
	"fmt"
	"maps"
	"slices"
)

// adoptionNote is in the stamp of a resource that has been marked, but still has something from before its adoption
// that the manifest would take away. Without the note, the next plan would take that for ordinary drift and remove it.
const adoptionNote = "adopting"

// adopting reports whether n's resource is being taken over, in this plan or since an earlier one.
func (n *node) adopting() bool {
	return n.Adopts || n.want != nil && n.seen.Stamp.Notes[adoptionNote] != ""
}

// Preserving is for a field whose value can be rewritten with no loss of meaning. Adoption then needs no approval for it.
func (f Field[S]) Preserving(preserves func(have, want *S) bool) Field[S] {
	f.preserves = func(have, want any) bool { return preserves(have.(*S), want.(*S)) }
	return f
}

// takesAway reports whether changing the field loses something that the resource has.
func (f *field) takesAway(have, want any) bool {
	return !f.omitted(have) && (f.preserves == nil || !f.preserves(have, want))
}

func (s Stamp) withoutNote(name string) Stamp {
	if _, noted := s.Notes[name]; noted {
		s.Notes = maps.Clone(s.Notes)
		delete(s.Notes, name)
	}
	return s
}

// holdAdoption plans the part of an adoption that needs no approval: the mark, and the entries that other objects claim.
func (n *node) holdAdoption(agreed map[part]bool) {
	n.Adopting = true
	n.ledger.stamp = n.ledger.stamp.WithNote(adoptionNote, "1")
	next := n.draft(func(d *Diff, e *EntryChange) bool { return e != nil && e.root != n.root && agreed[part{d, e}] })
	mayMark := slices.ContainsFunc(slices.Collect(maps.Keys(agreed)), func(pt part) bool { return pt.diff.field == nil })
	if n.Adopts && mayMark || !n.Adopts && len(next.changes) > 0 {
		n.step = &step{Update, next}
	}
}

// attachmentSlot is a place in a declared resource, such as a server's ports, that names another object.
type attachmentSlot struct {
	// holder is the resource that the declared one is bound to, or is about to adopt.
	holder *resource
	field  string
}

// adoptAttached looks for n's resource among those that are attached to the resource which refers to n.
// The ports and volumes that a cloud creates together with a server can be recognised in no other way.
func (p *planner) adoptAttached(n *node, desired any) {
	// A resource that has vanished is not replaced by whatever else is attached.
	if p.remembered(n) != "" {
		return
	}
	var candidates []*resource
	for _, slot := range p.slotsNaming(n) {
		for _, ref := range p.kinds[slot.holder.kind].attachments(slot.holder.state)[slot.field] {
			r := p.kindView(ref.Kind).resources[ref.ID]
			if r == nil || p.holders[ref] != nil || p.isImported(ref) || slices.Contains(candidates, r) {
				continue
			}
			if p.mayAdopt(n, r) && r.in(n.scope, p.Scope) && n.kind.resembles(desired, r.state) {
				candidates = append(candidates, r)
			}
		}
	}
	switch {
	case len(candidates) == 1:
		p.adopt(n, candidates[0])
	case len(candidates) > 1:
		n.refuse("", fmt.Sprintf("%d attached resources match (%s); give the id of the one that is meant in the annotation plumb.dev/adopt", len(candidates), ids(candidates)))
	}
}

// isImported binds the imports of ref's kind first, since they may come later in the plan.
func (p *planner) isImported(ref Ref) bool {
	if !p.importsBound[ref.Kind] {
		p.importsBound[ref.Kind] = true
		for _, n := range p.wanted {
			if n.Mode == Import && n.Key.Kind == ref.Kind {
				p.decide(n)
			}
		}
	}
	return p.importers[ref] != nil
}

// slotsNaming works from the specs alone, because a want that refers to n cannot be bound before n is.
func (p *planner) slotsNaming(n *node) []attachmentSlot {
	var holderKinds []*Driver
	for _, name := range slices.Sorted(maps.Keys(p.managed)) {
		if kind := p.kinds[name]; kind.attachments != nil {
			holderKinds = append(holderKinds, kind)
		}
	}
	for _, kind := range holderKinds {
		if u := p.listed(kind.Name, false, p.memo(n).since); u != nil {
			n.await(u)
			return nil
		}
	}
	if p.slots == nil {
		p.slots = map[Key][]attachmentSlot{}
		for _, kind := range holderKinds {
			for _, holder := range p.managed[kind.Name] {
				p.indexSlots(holder)
			}
		}
	}
	return p.slots[n.Key]
}

func (p *planner) indexSlots(n *node) {
	desired, _ := newResolver(p.Owner, n.Root, n.want).declare(n.kind)
	holder := p.likelyResource(n, desired)
	if holder == nil {
		return
	}
	for field, refs := range n.kind.attachments(desired) {
		for _, ref := range refs {
			key := Key{ref.Kind, n.Key.Namespace, ref.Pending}
			p.slots[key] = append(p.slots[key], attachmentSlot{holder, field})
		}
	}
}

// likelyResource returns the resource that n will be bound to, or nil if there is none or more than one.
func (p *planner) likelyResource(n *node, desired any) *resource {
	for _, owner := range []string{p.owner, fit(n.root.AdoptFrom, ownerRoom)} {
		if marked := p.marked[ownedKey{owner, n.subject.key}]; len(marked) > 0 {
			return marked[0]
		}
	}
	if n.want.ID != "" {
		return p.kindView(n.Key.Kind).resources[n.want.ID]
	}
	namesakes := slices.DeleteFunc(slices.Clone(p.identified(n.kind, n.kind.identify(desired)[0])), func(r *resource) bool {
		return !p.mayAdopt(n, r)
	})
	if len(namesakes) != 1 {
		return nil
	}
	return namesakes[0]
}
