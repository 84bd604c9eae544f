package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/engine"
)

// entry is one paragraph of a plan: a change, or the same change to several resources.
type entry struct {
	changes  []*engine.Change
	headline string
	details  []detail
}

type detail struct {
	text  string
	tone  tone
	depth int
}

type tone int

const (
	normal tone = iota
	aside
	alarm
)

const (
	// ownName stands for each member's name in an entry about several.
	ownName = "<name>"
	// longList is the length from which a list is easier to read entry by entry.
	longList = 60
	// many is the number from which similar changes are shown as one, even if they come from different objects.
	many = 4
)

// entriesOf formats the changes that are worth showing.
func entriesOf(changes []*engine.Change) []*entry {
	type wording struct {
		*entry
		shared   []detail
		likeness string
	}
	var worded []wording
	counts := map[string]int{}
	for _, c := range listed(changes) {
		if noteworthy(c) {
			e := &entry{[]*engine.Change{c}, headline(c), details(c)}
			shared := withoutOwnName(e.details, c.Key.Name)
			similarity := fmt.Sprint(c.Key.Kind, e.headline, shared, c.Risk != "", withoutOwnName(blockerDetails(c), c.Key.Name))
			worded, counts[similarity] = append(worded, wording{e, shared, similarity}), counts[similarity]+1
		}
	}
	var entries []*entry
	alike := map[string]*entry{}
	for _, w := range worded {
		if counts[w.likeness] < many {
			w.likeness += w.changes[0].Root.String()
		}
		if first := alike[w.likeness]; first != nil {
			first.changes, first.details = append(first.changes, w.changes[0]), w.shared
		} else {
			alike[w.likeness], entries = w.entry, append(entries, w.entry)
		}
	}
	for _, e := range entries {
		e.details = slices.Concat(e.details, mergeDetails(e.changes, impactDetails), mergeDetails(e.changes, blockerDetails))
	}
	return entries
}

// withoutOwnName replaces a member's own name, as in "ports: web-1", so that its details can equal another's.
func withoutOwnName(details []detail, name string) []detail {
	shared := make([]detail, len(details))
	for i, d := range details {
		words := strings.Split(d.text, " ")
		for j, word := range words {
			if bare := strings.Trim(word, `[]",`); bare == name || strings.HasSuffix(bare, "/"+name) || strings.Contains("-"+bare, "-"+name+"-") {
				words[j] = strings.Replace(word, name, ownName, 1)
			}
		}
		shared[i], shared[i].text = d, strings.Join(words, " ")
	}
	return shared
}

func headline(c *engine.Change) string {
	var what string
	switch {
	case c.Action == engine.Update && c.Effect() == engine.Disruptive:
		what = "update, disruptive"
	case c.Action == engine.Update:
		what = "update in place"
	case c.Action == engine.Release:
		what = "release, and leave it in the cloud"
	case c.Action != engine.None:
		what = string(c.Action)
	case stuck(c):
		what = string(c.Status)
	case c.Status.Progressing():
		what = "under way"
	default:
		what = "no change"
	}
	if c.Adopts {
		return "adopt and " + what
	}
	return what
}

func details(c *engine.Change) []detail {
	var lines []detail
	add := func(tone tone, text string) { lines = append(lines, detail{text: text, tone: tone}) }
	if c.Adopts {
		add(normal, "id: "+observed(c).ID)
		if path := observed(c).Path; path != "" {
			add(normal, "path: "+path)
		}
	}
	for _, d := range diffs(c) {
		switch {
		case c.Action != engine.Create:
			lines = append(lines, changed(c, d)...)
		case d.Field != "name" || d.New != c.Key.Name:
			lines = append(lines, initial(d)...)
		}
	}
	for _, f := range c.Foreign {
		if f.Kept {
			add(aside, fmt.Sprintf("foreign in %s: %s, kept (%s)", f.Field, f.Entry, f.Why))
		} else {
			add(normal, fmt.Sprintf("foreign in %s: %s, removed (%s)", f.Field, f.Entry, f.Why))
		}
	}
	for _, note := range c.Notes {
		add(aside, "note: "+note)
	}
	return lines
}

// blockerDetails explains why a change is not going ahead.
func blockerDetails(c *engine.Change) []detail {
	switch {
	case stuck(c) && c.Action != engine.None:
		return []detail{{text: string(c.Status) + ": " + c.Reason, tone: alarm}}
	case stuck(c):
		return []detail{{text: c.Reason, tone: alarm}}
	case c.Action == engine.None && c.Status.Progressing():
		return []detail{{text: c.Reason, tone: aside}}
	}
	return nil
}

// initial formats a field of a resource that is to be created.
func initial(d engine.Diff) []detail {
	if len(d.Entries) > 1 && len(d.New) > longList {
		return append([]detail{{text: d.Field + ":"}}, entryByEntry(d)...)
	}
	return []detail{{text: d.Field + ": " + d.New}}
}

// changed formats a field of a resource that exists.
func changed(c *engine.Change, d engine.Diff) []detail {
	head := detail{text: d.Field + ":"}
	var below []detail
	if d.Itemised || (len(d.Entries) > 0 && max(len(d.Old), len(d.New)) > longList) {
		below = entryByEntry(d)
	} else {
		head.text += " " + orNone(d.Old) + " → " + orNone(d.New)
	}
	// Where all is in place the headline has said so.
	if c.Effect() != engine.InPlace {
		head.text += " (" + d.Effect.String() + ")"
	}
	if d.Note != "" && !strings.Contains(c.Risk, d.Note) {
		below = append(below, detail{text: d.Note, tone: aside, depth: 1})
	}
	return append([]detail{head}, below...)
}

func entryByEntry(d engine.Diff) []detail {
	lines := make([]detail, len(d.Entries))
	for i, e := range d.Entries {
		lines[i].depth = 1
		switch {
		case e.Old == "":
			lines[i].text = "+ " + e.New
		case e.New == "":
			lines[i].text = "- " + e.Old
		default:
			lines[i].text = "~ " + e.Old + " → " + e.New
		}
	}
	return lines
}

func orNone(value string) string { return cmp.Or(value, "(none)") }

// maxImpacts is how many impacts that need no approval one entry about several resources lists.
const maxImpacts = 12

// impactDetails calls an impact a risk if it needs approval.
func impactDetails(c *engine.Change) []detail {
	lines := make([]detail, len(c.Impacts))
	for i, impact := range c.Impacts {
		if impact.NeedsApproval {
			lines[i] = detail{text: "risk: " + impact.Description, tone: alarm}
		} else {
			lines[i] = detail{text: "impact: " + impact.Description}
		}
	}
	return lines
}

// Impacts prints those of a change that the command itself asks for, so that none is called a risk.
func (p *Printer) Impacts(impacts []engine.Impact) {
	for _, impact := range impacts {
		p.hanging(p.plain, "    ", "      ", "impact: "+impact.Description)
	}
}

// mergeDetails formats the changes of one entry. A line that they all have, but for their own names, is given once.
func mergeDetails(changes []*engine.Change, format func(*engine.Change) []detail) []detail {
	if len(changes) == 1 {
		return format(changes[0])
	}
	own, shared := make([][]detail, len(changes)), make([][]detail, len(changes))
	counts := map[detail]int{}
	for i, c := range changes {
		own[i] = format(c)
		shared[i] = withoutOwnName(own[i], c.Key.Name)
		for _, line := range shared[i] {
			counts[line]++
		}
	}
	lines := slices.DeleteFunc(slices.Clone(shared[0]), func(line detail) bool { return counts[line] < len(changes) })
	omitted := 0
	for i := range changes {
		for j, line := range own[i] {
			switch {
			case counts[shared[i][j]] >= len(changes):
			case line.tone != alarm && len(lines) >= maxImpacts && affectsOnlyItsOwnParts(changes[i]):
				omitted++
			default:
				lines = append(lines, line)
			}
		}
	}
	if omitted > 0 {
		lines = append(lines, detail{text: fmt.Sprintf("and %d more; -o json lists them all", omitted), tone: aside})
	}
	return lines
}

// affectsOnlyItsOwnParts reports whether a change is a delete whose impacts are all on parts of the resource itself.
func affectsOnlyItsOwnParts(c *engine.Change) bool {
	return c.Action == engine.Delete && !slices.ContainsFunc(c.Impacts, func(i engine.Impact) bool {
		return i.Resource.ID != observed(c).ID || i.Part == ""
	})
}
