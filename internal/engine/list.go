package engine

import (
	"path"
	"slices"
	"strings"
)

// Policy says what becomes of a foreign entry.
type Policy string

// The zero Policy leaves it to the list's default.
const (
	Keep   Policy = "Keep"
	Remove Policy = "Remove"
)

// ForeignPolicy is a want's word on the entries of its shared lists that nobody has claimed.
type ForeignPolicy struct {
	// Keep holds patterns for the names of entries that stay whatever Lists says.
	Keep  []string
	Lists map[string]Policy
}

// alwaysKept matches the groups that cloud controller managers put on ports for load balancers.
const alwaysKept = "lb-sg-*"

// keeping returns the pattern that keeps an entry with one of these names.
func (f ForeignPolicy) keeping(names ...string) (string, bool) {
	// Names are not paths: a star has to match the slash of a CIDR.
	flat := strings.NewReplacer("/", "\x00").Replace
	for _, pattern := range append([]string{alwaysKept}, f.Keep...) {
		if slices.ContainsFunc(names, func(name string) bool {
			matched, _ := path.Match(flat(pattern), flat(name))
			return matched && name != ""
		}) {
			return pattern, true
		}
	}
	return "", false
}

// CloudManager is the Author of the entries that the cloud put into a resource when Plumb created it.
// They are removed, and if they are wanted, added again as the root's own.
const CloudManager = "stock"

// Entry is one item of a shared list.
type Entry struct {
	// Key and Ref identify the entry within its list. Plans show them, the Ref by name.
	Key string
	Ref Ref
	// Value is what can change while the entry stays the same one.
	Value string
	// Manager is set for an entry that bears a mark of its own, to the By that it was given when it was added.
	Manager *string

	item any
}

// Identity tells an entry from the others in its list.
func (e Entry) Identity() string { return strings.TrimSpace(e.Key + " " + e.Ref.String()) }

func (e Entry) name(names Names) string {
	if e.Ref.IsZero() {
		return e.Key
	}
	return strings.TrimSpace(e.Key + " " + names(e.Ref))
}

// distinct drops repeats, as when a spec names one group in two ways.
func distinct(entries []Entry) []Entry {
	seen := map[string]bool{}
	return slices.DeleteFunc(entries, func(e Entry) bool {
		repeated := seen[e.Identity()]
		seen[e.Identity()] = true
		return repeated
	})
}

// TextEntry is the Entry for a plain string, such as a tag.
func TextEntry(text string) Entry { return Entry{Key: text} }

// RefEntry is the Entry for a reference to another resource.
func RefEntry(ref Ref) Entry { return Entry{Ref: ref} }

type sharedList struct {
	entries func(state any) []Entry
	set     func(state any, entries []Entry)
	// selfMarked entries cannot be edited, and say themselves who added them.
	selfMarked bool
	// shed entries are removed before the resource is deleted.
	shed bool
	// attachments says that the entries are resources which are plugged into this one.
	attachments    bool
	protectsOthers bool
	// impacts is optional.
	impacts func(have *resource, change *EntryChange, cloud Inventory) []Impact
	// contrast is optional.
	contrast func(have, want Entry, names Names) (was, now string, effect Effect)
}

func (l *sharedList) label(e Entry, names Names) string {
	switch {
	case e.Value == "":
		return e.name(names)
	case l.selfMarked:
		return e.name(names) + " (" + e.Value + ")"
	default:
		return e.name(names) + "=" + e.Value
	}
}

func (l *sharedList) show(entries []Entry, names Names) string {
	labels := make([]string, len(entries))
	for i, e := range entries {
		labels[i] = l.label(e, names)
	}
	return joinSorted(labels)
}

// Shared is a list that other programs write to as well, so that it is owned entry by entry.
// list is its name under spec.foreign, and foreign the default there.
func Shared[S, T any](name, list string, foreign Policy, at func(*S) *[]T, entry func(T) Entry) Field[S] {
	return Field[S]{field{
		FieldInfo: FieldInfo{Name: name, List: list, Foreign: foreign},
		list: &sharedList{
			entries: func(state any) []Entry {
				items := *at(state.(*S))
				entries := make([]Entry, len(items))
				for i, item := range items {
					entries[i] = entry(item)
					entries[i].item = item
				}
				return entries
			},
			set: func(state any, entries []Entry) {
				items := make([]T, len(entries))
				for i, e := range entries {
					items[i] = e.item.(T)
				}
				*at(state.(*S)) = items
			},
		},
	}}
}

// SelfMarked says that each entry of a shared list carries its own mark and cannot be edited.
// Changing an entry's Value then means removing it and adding it again, which is disruptive.
func (f Field[S]) SelfMarked() Field[S] {
	f.list.selfMarked = true
	return f
}

// WithEntryDiff is for a shared list whose entries have many settings: contrast words just those that differ.
// It may find the change Disruptive.
func WithEntryDiff[S, T any](f Field[S], contrast func(have, want T, names Names) (was, now string, effect Effect)) Field[S] {
	f.list.contrast = func(have, want Entry, names Names) (string, string, Effect) {
		return contrast(have.item.(T), want.item.(T), names)
	}
	return f
}

// OfAttachments says that a shared list's entries are resources that are plugged in, such as a server's volumes.
// None is added while the removal of another lacks approval, since the two are often halves of one exchange.
func (f Field[S]) OfAttachments() Field[S] {
	f.list.attachments = true
	return f
}

// ShedFirst says that a shared list's entries keep other resources in use, so a delete begins by removing them.
func (f Field[S]) ShedFirst() Field[S] {
	f.list.shed = true
	return f
}
