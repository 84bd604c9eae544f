package engine

import (
	"strings"
)

// Policy says what becomes of a foreign entry.
type Policy string

// The zero Policy leaves it to the list's default.
const (
	Keep   Policy = "Keep"
	Remove Policy = "Remove"
)

// CloudManager is the Manager of the entries that the cloud put into a resource when Plumb created it.
// They are removed, and if they are wanted, added again as the root's own. Stamps store this value.
const CloudManager = "stock"

// Entry is one item of a shared list.
type Entry struct {
	// Key and Ref identify the entry within its list. Plans show them, the Ref by name.
	Key string
	Ref Ref
	// Value is what can change while the entry stays the same one.
	Value string
	// Manager is set for an entry that carries a mark of its own, to the [Addition.Manager] that it was added with.
	Manager *string

	item Erased
}

// TextEntry is the Entry for a plain string, such as a tag.
func TextEntry(text string) Entry { return Entry{Key: text} }

// RefEntry is the Entry for a reference to another resource.
func RefEntry(ref Ref) Entry { return Entry{Ref: ref} }

// Identity tells an entry from the others in its list.
func (e Entry) Identity() string { return strings.TrimSpace(e.Name(Ref.String)) }

// Name is the entry's identity for people.
func (e Entry) Name(names Names) string {
	if e.Ref.IsZero() {
		return e.Key
	}
	return strings.TrimSpace(e.Key + " " + names(e.Ref))
}

// Contents says what the entries of a shared list are to their resource.
type Contents int

const (
	// Values have no life of their own, like tags.
	Values Contents = iota
	// Attachments are other resources, such as a server's volumes. None is added while the removal of another lacks
	// approval, since the two are often halves of one exchange. The list may show an entry later than the stamp its record.
	Attachments
	// Links keep other resources in use, as routes do. A delete begins by removing them.
	Links
	// Children are destroyed with the resource, as rules are. So it is neither deleted nor replaced while it has one
	// that is to be kept, or that another object has claimed.
	Children
)

// SharedList is the part of a [Field] that only a shared list has.
type SharedList struct {
	Entries    func(state Erased) []Entry
	SetEntries func(state Erased, entries []Entry)
	Contents   Contents
	// SelfMarked entries cannot be edited, and say themselves who added them.
	SelfMarked bool
	// AlwaysKept holds patterns that keep foreign entries whatever a want says. See [ListPolicy.Keep].
	AlwaysKept []string
	// These may be nil.
	Impacts   func(have Resource[Erased], change EntryChange, cloud Inventory) []Impact
	EntryDiff func(have, want Entry, names Names) (was, now string, effect Effect)
}

// Label gives an entry as text, with its value.
func (l *SharedList) Label(e Entry, names Names) string {
	switch {
	case e.Value == "":
		return e.Name(names)
	case l.SelfMarked:
		return e.Name(names) + " (" + e.Value + ")"
	default:
		return e.Name(names) + "=" + e.Value
	}
}

// Format gives entries as text.
func (l *SharedList) Format(entries []Entry, names Names) string {
	labels := make([]string, len(entries))
	for i, e := range entries {
		labels[i] = l.Label(e, names)
	}
	return joinSorted(labels)
}

// Shared is a list that other programs write to as well, so that it is owned entry by entry.
// list is its name under spec.foreign, and foreign the default there.
func Shared[S, T any](name, list string, foreign Policy, at func(*S) *[]T, entry func(T) Entry) Field[S] {
	return Field[S]{
		FieldInfo: FieldInfo{Name: name, List: list, Foreign: foreign},
		Shared: &SharedList{
			Entries: func(state Erased) []Entry {
				items := *at(state.(*S))
				entries := make([]Entry, len(items))
				for i, item := range items {
					entries[i] = entry(item)
					entries[i].item = item
				}
				return entries
			},
			SetEntries: func(state Erased, entries []Entry) {
				items := make([]T, len(entries))
				for i, e := range entries {
					items[i] = e.item.(T)
				}
				*at(state.(*S)) = items
			},
		},
	}
}

// Of says what a shared list's entries are.
func (f Field[S]) Of(contents Contents) Field[S] {
	f.Shared.Contents = contents
	return f
}

// Holds reports whether f is a shared list of such entries. f may be nil.
func (f *Field[S]) Holds(contents Contents) bool {
	return f != nil && f.Shared != nil && f.Shared.Contents == contents
}

// SelfMarked says that each entry of a shared list carries its own mark and cannot be edited.
// Changing an entry's Value then means removing it and adding it again, which is disruptive.
func (f Field[S]) SelfMarked() Field[S] {
	f.Shared.SelfMarked = true
	return f
}

// WithEntryDiff is for a shared list whose entries have many settings: diff describes just those that differ.
// It may find the change Disruptive.
func WithEntryDiff[S, T any](f Field[S], diff func(have, want T, names Names) (was, now string, effect Effect)) Field[S] {
	f.Shared.EntryDiff = func(have, want Entry, names Names) (string, string, Effect) {
		return diff(have.item.(T), want.item.(T), names)
	}
	return f
}

// WithEntryImpacts declares the impacts of removing an entry from a shared list, or of changing it.
// The replacement is nil if the entry is removed.
func WithEntryImpacts[S, T any](f Field[S], impacts func(have Resource[S], item T, replacement *T, cloud Inventory) []Impact) Field[S] {
	f.Shared.Impacts = func(have Resource[Erased], change EntryChange, cloud Inventory) []Impact {
		var replacement *T
		if change.Want != nil {
			replacement = new(change.Want.item.(T))
		}
		return impacts(typed[S](have), change.Have.item.(T), replacement, cloud)
	}
	return f
}
