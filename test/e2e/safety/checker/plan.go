package checker

import (
	"slices"
	"strings"
)

// plan is the Plan document, as docs/commands.md describes it.
type plan struct{ Changes []*change }

type name struct{ Kind, Name string }

func (n name) String() string { return n.Kind + "/" + n.Name }

type change struct {
	name
	ID     string
	Root   name
	Action string
	Adopts bool
	Risk   string
	Diffs  []struct {
		Field, Old, New string
		Entries         []struct{ Old, New string }
	}
	Impacts []impact
	Notes   []string
}

type impact struct {
	Type, ID, Description string
	NeedsApproval         bool
}

func (c *change) deletes() bool { return c != nil && (c.Action == "delete" || c.Action == "replace") }

func (c *change) creates() bool { return c != nil && (c.Action == "create" || c.Action == "replace") }

// removes reports whether one of the change's diffs takes away something that matches.
func (c *change) removes(matches func(text string) bool) bool {
	return c.hasDiff(func(_, old, _ string) bool { return matches(old) })
}

// adds is the same for something new.
func (c *change) adds(matches func(text string) bool) bool {
	return c.hasDiff(func(_, _, now string) bool { return matches(now) })
}

// hasDiff looks at a shared list's entries rather than at its summary, which names what stays too.
func (c *change) hasDiff(matches func(field, old, now string) bool) bool {
	if c == nil {
		return false
	}
	for _, d := range c.Diffs {
		if len(d.Entries) == 0 && matches(d.Field, d.Old, d.New) {
			return true
		}
		for _, e := range d.Entries {
			if matches(d.Field, e.Old, e.New) {
				return true
			}
		}
	}
	return false
}

// showsLoss reports whether the change's own diffs take the entry away.
func (c *change) showsLoss(e entry) bool {
	switch {
	case e.listener != nil:
		return c.showsInListener(e) || c.showsLoss(*e.listener)
	case e.typ == listenerEntry:
		return c.hasDiff(func(field, old, now string) bool { return field == "listeners" && now == "" && e.isIn(old) })
	case e.typ == unfilteredEntry:
		return true // That only narrows access.
	default:
		return c.removes(e.isIn)
	}
}

// showsGain reports whether the change's own diffs add the entry.
func (c *change) showsGain(e entry) bool {
	switch {
	case e.listener != nil:
		return c.showsInListener(e) || c.showsGain(*e.listener)
	case e.typ == listenerEntry:
		return c.hasDiff(func(field, old, now string) bool { return field == "listeners" && old == "" && e.isIn(now) })
	case e.typ == unfilteredEntry:
		return c.hasDiff(func(field, _, _ string) bool { return e.isIn(field) })
	default:
		return c.adds(e.isIn)
	}
}

func (c *change) showsInListener(e entry) bool {
	return c.hasDiff(func(_, old, now string) bool { return e.listener.isIn(old) && e.isIn(old+" "+now) })
}

// isIn reports whether a text shows the entry.
func (e entry) isIn(text string) bool {
	words := wordsOf(text)
	for _, word := range e.words {
		if !slices.Contains(words, word) {
			return false
		}
	}
	return e.group == nil || e.group.isIn(text)
}

// isIn reports whether a text names the resource: by its id, by its name in the cloud, or by its object's.
func (r *resource) isIn(text string) bool {
	words := wordsOf(text)
	if r.mark != nil {
		if _, object, _ := strings.Cut(r.mark.object, "/"); slices.Contains(words, object) {
			return true
		}
	}
	return slices.Contains(words, r.name) || r.idIsIn(text)
}

// idIsIn takes an id that has been shortened too.
func (r *resource) idIsIn(text string) bool { return strings.Contains(text, r.id[:8]) }

func wordsOf(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(` ,;=()[]"`, r) })
	for i, word := range words {
		words[i] = strings.Trim(word, "+-:.")
	}
	return words
}
