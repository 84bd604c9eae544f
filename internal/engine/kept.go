package engine

import (
	"cmp"
	"slices"
)

// ProtectingOthers says that a resource is neither deleted nor replaced while this shared list has an entry
// that spec.foreign keeps, or that the stamp records as another object's.
func (f Field[S]) ProtectingOthers() Field[S] {
	f.list.protectsOthers = true
	return f
}

// guardKeptEntries applies [Field.ProtectingOthers] to a resource that is to be deleted.
// declared is its want, or an empty one if it no longer has one.
func (p *planner) guardKeptEntries(n *node, declared *Want) {
	for i := range n.kind.fields {
		f := &n.kind.fields[i]
		if f.list == nil || !f.list.protectsOthers {
			continue
		}
		for _, e := range f.list.entries(n.seen.state) {
			if why := p.whyKept(n, f, e, declared); why != "" {
				n.stand(Blocked, "deleting it would destroy "+e.name(p.nameOf)+" in "+f.Name+", which "+why+"; remove that first")
			}
		}
	}
}

// whyKept is empty for an entry that may be deleted with its resource.
func (p *planner) whyKept(n *node, f *field, e Entry, declared *Want) string {
	foreign := e.Manager == nil && !slices.Contains(declared.Inherits, e.Key)
	entry := f.recordOf(e)
	for _, record := range n.seen.Stamp.Records {
		if record.Entry != entry {
			continue
		}
		foreign = false
		claimant := p.claimants[record.Manager]
		leaving := claimant != nil && (claimant == n.root || claimant.Intent != Wanted)
		if record.Manager != "" && !leaving {
			return "another object has claimed"
		}
	}
	_, matched := declared.Foreign.keeping(e.name(p.nameOf), e.Value, e.Ref.ID)
	kept := matched || cmp.Or(declared.Foreign.Lists[f.List], f.Foreign) == Keep
	if foreign && kept {
		return "Plumb did not add and was told to keep"
	}
	return ""
}
