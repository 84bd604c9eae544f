package engine

import "slices"

// Edit asks a kind to take a resource from the state in which it was seen towards Next.
type Edit[S any] struct {
	Resource[S]
	// Next differs from State in just what is to change. Its shared lists include everyone else's entries.
	Next S
	// Declared is the want's whole state, for the inputs that no field compares. It is zero if nothing wants the resource.
	Declared S
	// During is the stamp to write before any entry is added, and After the one for when all that goes has gone.
	// Where one guarded request carries both the lists and the stamp, After is enough.
	During, After Stamp

	draft *draft
}

// Changed reports whether a field is to change.
func (e *Edit[S]) Changed(field string) bool {
	_, changed := e.draft.changes[field]
	return changed
}

// Removes reports whether one of these shared lists, or with none named any of them, is to lose an entry.
func (e *Edit[S]) Removes(fields ...string) bool {
	for field, changes := range e.draft.changes {
		if (len(fields) == 0 || slices.Contains(fields, field)) && slices.ContainsFunc(changes, func(c EntryChange) bool { return c.new == nil }) {
			return true
		}
	}
	return false
}

// Disrupts reports whether one of the fields that are to change does so with disruption.
func (e *Edit[S]) Disrupts() bool { return e.draft.disruptive }

// Slow says that the step just taken shows its effect only later, so that it is not taken again meanwhile.
func (e *Edit[S]) Slow() { e.draft.slow = true }

// Addition is an item for a shared list. Author is what an item with a mark of its own must carry.
type Addition[T any] struct {
	Item    T
	Manager string
	// Replaces is the item that has the same identity now, if there is one.
	Replaces *T
}

// Added returns what a shared list gains.
func Added[T, S any](e *Edit[S], field string) []Addition[T] {
	var added []Addition[T]
	for _, c := range e.draft.changes[field] {
		if c.new == nil {
			continue
		}
		addition := Addition[T]{Item: c.new.item.(T), Manager: *c.new.Manager}
		if c.old != nil {
			addition.Replaces = new(c.old.item.(T))
		}
		added = append(added, addition)
	}
	return added
}

// Removed returns what a shared list loses for good.
func Removed[T, S any](e *Edit[S], field string) []T {
	var removed []T
	for _, c := range e.draft.changes[field] {
		if c.new == nil {
			removed = append(removed, c.old.item.(T))
		}
	}
	return removed
}

// draft is an Edit with its type erased.
type draft struct {
	state, declared any
	during, after   Stamp
	changes         map[string][]EntryChange
	disruptive      bool
	slow            bool
}

// selection picks diffs, or with an entry, parts of them.
type selection func(*Diff, *EntryChange) bool

func nothing(*Diff, *EntryChange) bool { return false }

// draft applies the selected diffs to a copy of what was seen.
func (n *node) draft(selected selection) *draft {
	next := &draft{state: n.kind.clone(n.seen.state), declared: n.desired, changes: map[string][]EntryChange{}}
	done := map[*Entry]bool{}
	for i := range n.Diffs {
		d := &n.Diffs[i]
		switch {
		case d.field == nil:
		case d.field.list != nil:
			entries := applyEntries(d.field.list.entries(n.seen.state), d.Entries, func(c *EntryChange) bool {
				if !selected(d, c) {
					return false
				}
				next.changes[d.Field] = append(next.changes[d.Field], *c)
				done[c.old], done[c.new] = true, true
				return true
			})
			d.field.list.set(next.state, entries)
		case selected(d, nil):
			d.field.copy(next.state, n.desired)
			next.changes[d.Field] = nil
			next.disruptive = next.disruptive || d.Effect == Disruptive
		}
	}

	next.after = n.ledger.stamp
	next.after.Records = slices.Clone(next.after.Records)
	for _, b := range n.ledger.bookings {
		if (b.adds == nil || done[b.adds]) && (b.removes == nil || !done[b.removes]) {
			next.after.Records = append(next.after.Records, b.Record)
		}
	}
	next.during = next.after
	next.during.Records = slices.Concat(next.after.Records, n.seen.Stamp.Records)
	return next
}

// stepDiffs leaves out what the step does not touch.
func (n *node) stepDiffs() []Diff {
	if n.step.action != Update {
		return n.Diffs
	}
	var diffs []Diff
	for _, d := range n.Diffs {
		if entries, changed := n.step.draft.changes[d.Field]; changed {
			d.Entries = entries
			diffs = append(diffs, d)
		}
	}
	return diffs
}

func applyEntries(have []Entry, changes []EntryChange, selected func(*EntryChange) bool) []Entry {
	gone := map[string]bool{}
	var added []Entry
	for i := range changes {
		c := &changes[i]
		if !selected(c) {
			continue
		}
		if c.old != nil {
			gone[c.old.Identity()] = true
		}
		if c.new != nil {
			added = append(added, *c.new)
		}
	}
	kept := slices.DeleteFunc(slices.Clone(have), func(e Entry) bool { return gone[e.Identity()] })
	return append(kept, added...)
}
