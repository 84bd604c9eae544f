package diff

import (
	"slices"
	"strings"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/stage"
)

// An import by name or filter can come to match another resource though no manifest has changed,
// and the names alone may then look the same. So plans give the ids, and consent is bound to them.

// ImportSwitches returns notes on the imported resources that a change starts to use. All imports must be bound.
func (d Differ) ImportSwitches(r *Result) stage.Findings {
	if r.Resource == nil || len(r.Diffs) == 0 {
		return stage.Findings{}
	}
	b := builder{Differ: d}
	nameAndID := func(ref engine.Ref) string { return b.name(ref) + " (" + ref.ID + ")" }
	for _, diff := range r.Diffs {
		dropped, gained := r.changedRefs(diff)
		for _, next := range gained {
			if !d.matchedByImport(next) {
				continue
			}
			// What another object still stands for was not this import's match.
			previous := slices.IndexFunc(dropped, func(old engine.Ref) bool {
				return old.Kind == next.Kind && d.Others.ImporterOf(old) == nil && !d.Owns(old)
			})
			name := d.Name(next)
			sharesName := func(other *cache.Resource) bool { return other.ID != next.ID && other.Name == name }
			switch {
			case previous >= 0:
				b.found.Note("%s switches from %s to %s", diff.Field, nameAndID(dropped[previous]), nameAndID(next))
			case slices.ContainsFunc(d.All(next.Kind), sharesName):
				b.found.Note("%s gains %s", diff.Field, nameAndID(next))
			}
		}
	}
	return b.found
}

// matchedByImport reports whether a resource that is not the owner's was found by an import's name or filter.
func (d Differ) matchedByImport(ref engine.Ref) bool {
	importer := d.Others.ImporterOf(ref)
	return importer != nil && importer.Locator.ID() == "" && !d.Owns(ref)
}

// importedIDs returns the value of [engine.Act.Imports] for an act that adds these references.
func (d Differ) importedIDs(refs ...engine.Ref) string {
	var ids []string
	for _, ref := range refs {
		if d.matchedByImport(ref) {
			ids = append(ids, ref.ID)
		}
	}
	return strings.Join(ids, " ")
}
