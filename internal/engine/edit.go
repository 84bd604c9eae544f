package engine

import (
	"slices"
)

// Edit asks a kind to take a resource from the state in which it was read towards Next.
type Edit[S any] struct {
	Resource[S]
	// Next differs from State in just what is to change. Its shared lists include everyone else's entries.
	Next S
	// Declared is the want's whole state, for the inputs that no field compares. It is zero if nothing wants the resource.
	Declared S
	// During is the stamp to write before any entry is added, and After the one for when all removals are done.
	// Where one guarded request carries both the lists and the stamp, After is enough.
	During, After Stamp
	// Changes has a key for each field that is to change, and for a shared list, the changes to its entries.
	Changes map[string][]EntryChange
	// Disruptive says that one of the fields changes with disruption.
	Disruptive bool
	// IsSlow is set by [Edit.Slow].
	IsSlow bool
}

// Slow says that the step just taken shows its effect only later, so that it is not taken again meanwhile.
func (e *Edit[S]) Slow() { e.IsSlow = true }

// Changed reports whether a field is to change.
func (e *Edit[S]) Changed(field string) bool {
	_, changed := e.Changes[field]
	return changed
}

// Removes reports whether one of these shared lists, or with none named any of them, is to lose an entry.
func (e *Edit[S]) Removes(fields ...string) bool {
	for field, changes := range e.Changes {
		asked := len(fields) == 0 || slices.Contains(fields, field)
		if asked && slices.ContainsFunc(changes, EntryChange.IsRemoval) {
			return true
		}
	}
	return false
}

// Addition is an item for a shared list. Manager is what an item with a mark of its own must carry.
type Addition[T any] struct {
	Item    T
	Manager string
	// Replaces is the item that has the same identity now, if there is one.
	Replaces *T
}

// Added returns what a shared list gains.
func Added[T, S any](e *Edit[S], field string) []Addition[T] {
	var added []Addition[T]
	for _, c := range e.Changes[field] {
		if c.IsRemoval() {
			continue
		}
		addition := Addition[T]{Item: c.Want.item.(T), Manager: *c.Want.Manager}
		if c.Have != nil {
			addition.Replaces = new(c.Have.item.(T))
		}
		added = append(added, addition)
	}
	return added
}

// Removed returns what a shared list loses for good.
func Removed[T, S any](e *Edit[S], field string) []T {
	var removed []T
	for _, c := range e.Changes[field] {
		if c.IsRemoval() {
			removed = append(removed, c.Have.item.(T))
		}
	}
	return removed
}
