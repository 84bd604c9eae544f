package engine

import (
	"fmt"
	"slices"
)

// noteImportSwitches points out, by id, each reference that moves to a resource which an import has found by name
// or filter. The manifest may not have changed at all, and the names alone may look the same.
func (p *planner) noteImportSwitches(n *node) {
	if n.seen == nil {
		return
	}
	for _, d := range n.Diffs {
		if d.field == nil || d.field.WriteOnly {
			continue
		}
		had, gets := d.refs(n)
		for _, next := range gets {
			importer := p.importers[next]
			if importer == nil || importer.want.ID != "" || slices.Contains(had, next) {
				continue
			}
			for _, old := range had {
				// What another object still stands for was not this import's match.
				declared := p.importers[old] != nil || p.ownedRef(old)
				if old.Kind == next.Kind && !declared && !slices.Contains(gets, old) {
					n.Notes = append(n.Notes, fmt.Sprintf("%s switches from %s (%s) to %s (%s), which is what the import matches",
						d.Field, p.nameOf(old), old.ID, p.nameOf(next), next.ID))
				}
			}
		}
	}
}

func (p *planner) ownedRef(ref Ref) bool {
	r := p.kindView(ref.Kind).resources[ref.ID]
	return r != nil && r.owner() == p.owner
}

// refs returns the resources that a diff's old and new values name.
func (d *Diff) refs(n *node) (had, gets []Ref) {
	collect := func(into *[]Ref) Names {
		return func(ref Ref) string {
			*into = append(*into, ref)
			return ""
		}
	}
	if d.field.list == nil {
		d.field.show(n.seen.state, collect(&had))
		d.field.show(n.desired, collect(&gets))
	}
	for _, e := range d.Entries {
		if e.old != nil {
			e.old.name(collect(&had))
		}
		if e.new != nil {
			e.new.name(collect(&gets))
		}
	}
	return had, gets
}
