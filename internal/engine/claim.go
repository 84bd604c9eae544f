package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

func (p *planner) noteClaim(claim *node) {
	for _, id := range append([]string{claim.want.ID}, claim.want.Also...) {
		target := RefTo(claim.Key.Kind, id)
		p.claims[target] = append(p.claims[target], claim)
	}
}

func (p *planner) noteRecalls() {
	p.recalled = map[Ref]*Root{}
	for key, marked := range p.marked {
		for _, r := range marked {
			if root := p.markedRoot[r.Stamp.Mark.Root]; key.owner == p.owner && root != nil && root.Recalls && root.Intent != Released {
				p.recalled[r.ref()] = root
			}
		}
	}
}

// recaller returns the root that recalls an entry. One that says more than which resource it names is someone's own work.
func (p *planner) recaller(e Entry) *Root {
	if e.Key != "" {
		return nil
	}
	return p.recalled[e.Ref]
}

// prepareClaim reports whether a claim is ready to be merged. One that is not gets a change of its own,
// so that it holds up nobody else's write to the resource.
func (p *planner) prepareClaim(claim *node, target *resource) bool {
	if !claim.decided {
		claim.decided = true
		claim.see(target)
		claim.desired, _ = p.declare(claim, true)
		if len(claim.want.Also) == 0 {
			claim.kind.complete(claim.desired, target.state)
		}
		if len(claim.waits) > 0 || claim.Status != "" {
			claim.unresolved = true
			p.add(claim)
		}
	}
	if claim.desired != nil && claim.unresolved {
		p.foresee(claim, target)
	}
	return claim.desired != nil && !claim.unresolved
}

// foresee shows what a claim that has to wait will add: in full for the first resource that lacks any of it.
func (p *planner) foresee(claim *node, target *resource) {
	var diffs []Diff
	for i := range claim.kind.fields {
		f := &claim.kind.fields[i]
		if f.list == nil {
			continue
		}
		if wanted := f.list.entries(claim.desired); len(wanted) > 0 {
			have := f.list.entries(target.state)
			lacking := claim.kind.clone(claim.desired)
			f.list.set(lacking, slices.DeleteFunc(wanted, func(e Entry) bool {
				return slices.ContainsFunc(have, func(h Entry) bool { return h.Key == e.Key && h.Ref == e.Ref })
			}))
			if d := p.initial(f, lacking); len(d.Entries) > 0 {
				diffs = append(diffs, d)
			}
		}
	}
	switch {
	case len(diffs) == 0:
	case claim.Action == None:
		claim.see(target)
		claim.Action, claim.Diffs = Update, diffs
	default:
		claim.further++
		claim.Notes = []string{fmt.Sprintf("%d more of this kind change likewise", claim.further)}
	}
}

// mergeClaims plans for the claimed resources that no want of this loop holds, and for claims that were dropped.
func (p *planner) mergeClaims() {
	byID := func(a, b Ref) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID)) }
	for _, ref := range slices.SortedFunc(maps.Keys(p.claims), byID) {
		found, u := p.lookup(ref)
		for _, claim := range p.claims[ref] {
			switch {
			case claim.decided:
				continue
			case u != nil:
				claim.await(u)
			case found == nil && len(claim.want.Also) == 0:
				claim.refuse("", fmt.Sprintf("there is no %s with the id %s", ref.Kind, ref.ID))
			default:
				continue
			}
			claim.decided = true
			p.add(claim)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(p.inOrder)) {
		for _, r := range p.inOrder[kind] {
			holder := p.holders[r.ref()]
			if (holder == nil || holder.ledger == nil) && !r.Partial && (len(p.claims[r.ref()]) > 0 || p.onceClaimed(r)) {
				p.mergeClaimsOn(r)
			}
		}
	}
}

func (p *planner) mergeClaimsOn(r *resource) {
	n := p.newNode(Key{Kind: r.kind, Name: r.Label()}, nil)
	n.Mode, n.subject = Claim, subject{Key{Kind: r.kind}, r.ID}
	n.see(r)
	if _, u := p.lookup(r.ref()); u != nil {
		n.await(u)
	}
	p.openLedger(n)
	for i := range n.kind.fields {
		if f := &n.kind.fields[i]; f.list != nil {
			p.merge(n, f)
		}
	}
	p.compareStamp(n)
	p.update(n)
	if p.holders[r.ref()] == nil {
		p.holders[r.ref()] = n
	}
	p.add(n)
}

// onceClaimed reports whether one of the loop's roots has an entry on r.
func (p *planner) onceClaimed(r *resource) bool {
	if slices.ContainsFunc(r.Stamp.Records, func(record Record) bool { return p.claimants[record.Manager] != nil }) {
		return true
	}
	return slices.ContainsFunc(p.kinds[r.kind].fields, func(f field) bool {
		return f.list != nil && (f.list.selfMarked || len(p.recalled) > 0) && slices.ContainsFunc(f.list.entries(r.state), func(e Entry) bool {
			return e.Manager != nil && p.claimants[*e.Manager] != nil || p.recaller(e) != nil
		})
	})
}
