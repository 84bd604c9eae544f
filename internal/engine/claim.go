package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// prepareClaim reports whether a claim is ready to be merged. One that is not gets a change of its own,
// so that it holds up nobody else's write to the resource.
func (p *planner) prepareClaim(claim *node, target *resource) bool {
	if !claim.decided {
		claim.decided = true
		claim.see(target)
		claim.desired, _ = p.declare(claim, true)
		claim.kind.complete(claim.desired, target.state)
		if len(claim.waits) > 0 || claim.Standing != "" {
			claim.unresolved, claim.Action = true, Update
			for i := range claim.kind.fields {
				if d := p.initial(&claim.kind.fields[i], claim.desired); len(d.Entries) > 0 {
					claim.Diffs = append(claim.Diffs, d)
				}
			}
			p.add(claim)
		}
	}
	return claim.desired != nil && !claim.unresolved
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
			case found == nil:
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
			if (holder == nil || holder.ledger == nil) && !r.Sketch && (len(p.claims[r.ref()]) > 0 || p.onceClaimed(r)) {
				p.mergeClaimsOn(r)
			}
		}
	}
}

func (p *planner) mergeClaimsOn(r *resource) {
	n := p.newNode(Key{Kind: r.kind, Name: r.label()}, nil)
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
	if slices.ContainsFunc(r.Stamp.Records, func(record Record) bool { return p.claimants[record.By] != nil }) {
		return true
	}
	return slices.ContainsFunc(p.kinds[r.kind].fields, func(f field) bool {
		return f.list != nil && f.list.selfMarked && slices.ContainsFunc(f.list.entries(r.state), func(e Entry) bool {
			return e.Author != nil && p.claimants[*e.Author] != nil
		})
	})
}
