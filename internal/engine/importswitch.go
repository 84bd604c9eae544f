package engine

import (
	"fmt"
	"slices"
	"strings"
)

// An import by name or filter can come to match another resource though no manifest has changed,
// and the names alone may then look the same. So plans give the ids, and consent is bound to them.

// noteImportSwitches runs when all imports are bound.
func (p *planner) noteImportSwitches(n *node) {
	if n.seen == nil {
		return
	}
	for _, d := range n.Diffs {
		if d.field == nil || d.field.WriteOnly {
			continue
		}
		dropped, gained := d.changedRefs(n)
		for _, next := range gained {
			if !p.matchedByImport(next) {
				continue
			}
			// What another object still stands for was not this import's match.
			predecessor := slices.IndexFunc(dropped, func(old Ref) bool { return old.Kind == next.Kind && p.importers[old] == nil && !p.owned(old) })
			switch {
			case predecessor >= 0:
				n.Notes = append(n.Notes, fmt.Sprintf("%s switches from %s to %s", d.Field, p.nameAndID(dropped[predecessor]), p.nameAndID(next)))
			case p.hasNamesake(next):
				n.Notes = append(n.Notes, fmt.Sprintf("%s gains %s", d.Field, p.nameAndID(next)))
			}
		}
	}
}

func (p *planner) nameAndID(ref Ref) string { return p.nameOf(ref) + " (" + ref.ID + ")" }

func (p *planner) hasNamesake(ref Ref) bool {
	name := p.nameOf(ref)
	return slices.ContainsFunc(p.inOrder[ref.Kind], func(r *resource) bool { return r.ID != ref.ID && r.Name == name })
}

// matchedByImport reports whether a resource that is not the owner's was found by an import's name or filter.
func (p *planner) matchedByImport(ref Ref) bool {
	importer := p.importers[ref]
	return importer != nil && importer.want.ID == "" && !p.owned(ref)
}

func (p *planner) owned(ref Ref) bool {
	r := p.kindView(ref.Kind).resources[ref.ID]
	return r != nil && r.owner() == p.owner
}

// importedIDs returns the value of [Act.Imports] for an act that adds these references.
func (p *planner) importedIDs(refs ...Ref) string {
	var ids []string
	for _, ref := range refs {
		if p.matchedByImport(ref) {
			ids = append(ids, ref.ID)
		}
	}
	return strings.Join(ids, " ")
}

// creation returns the act that creates or replaces n's resource, which uses all that the spec refers to.
func (p *planner) creation(n *node, action Action) Act {
	var refs []Ref
	for _, nd := range n.refs {
		if target := p.wanted[nd.key.Marked()]; target != nil && target.seen != nil {
			refs = append(refs, target.seen.ref())
		}
	}
	act := n.act(action)
	act.Imports = p.importedIDs(refs...)
	return act
}

// changedRefs returns the references that a diff drops and gains. Foreign entries are left out.
func (d *Diff) changedRefs(n *node) (dropped, gained []Ref) {
	var before, after []Ref
	collect := func(into *[]Ref) Names {
		return func(ref Ref) string {
			*into = append(*into, ref)
			return ""
		}
	}
	if d.field.list == nil {
		d.field.show(n.seen.state, collect(&before))
		d.field.show(n.desired, collect(&after))
	}
	for _, e := range d.Entries {
		if e.old != nil && !e.Foreign {
			e.old.name(collect(&before))
		}
		if e.new != nil {
			e.new.name(collect(&after))
		}
	}
	return without(before, after), without(after, before)
}

func without[T comparable](items, unwanted []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return slices.Contains(unwanted, item) })
}
