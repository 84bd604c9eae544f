package display

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"plumb.dev/plumb/internal/engine"
)

// IsLookup reports whether key names one of the imports by which an InstanceGroup finds its flavor, image and
// groups. Nobody declared them, so they are never listed; no declared name can hold a colon.
func IsLookup(key engine.Key) bool { return strings.Contains(key.Name, ":") }

func listed(changes []*engine.Change) []*engine.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c *engine.Change) bool {
		return c.Mode == engine.Import && IsLookup(c.Key)
	})
}

// stuck reports whether c will stay short of what is wanted until someone helps.
func stuck(c *engine.Change) bool { return c.Status != engine.Settled && !c.Status.Progressing() }

// noteworthy reports whether a plan has anything to say about c.
func noteworthy(c *engine.Change) bool {
	return c.Action != engine.None || c.Status != engine.Settled || len(c.Foreign) > 0 || len(c.Notes) > 0
}

// diffs leaves out Plumb's own bookkeeping where it only follows from the rest.
func diffs(c *engine.Change) []engine.Diff {
	if c.Adopts || len(c.Diffs) == 1 {
		return c.Diffs
	}
	return slices.DeleteFunc(slices.Clone(c.Diffs), func(d engine.Diff) bool { return d.Field == engine.MarkField })
}

// observed is empty for a resource that is absent or unknown.
func observed(c *engine.Change) *engine.Observed { return cmp.Or(c.Observed, &engine.Observed{}) }

// actions are in the order in which they are counted.
var actions = []engine.Action{engine.Create, engine.Update, engine.Replace, engine.Delete, engine.Release}

func pastTense(action engine.Action) string { return string(action) + "d" }

// symbol gives the sign and the colour of a change.
func (p *Printer) symbol(c *engine.Change) (string, lipgloss.Style) {
	switch {
	case c.Action == engine.Create:
		return "+", p.green
	case c.Action == engine.Update && c.Risk != "":
		return "~", p.red
	case c.Action == engine.Update:
		return "~", p.yellow
	case c.Action == engine.Replace:
		return "±", p.red
	case c.Action == engine.Delete:
		return "-", p.red
	case c.Action == engine.Release:
		return "<", p.yellow
	case stuck(c):
		return "!", p.red
	default:
		return "=", p.plain
	}
}

// Counts says how many resources each action concerns.
type Counts struct {
	Create  int `json:"create"`
	Update  int `json:"update"`
	Replace int `json:"replace"`
	Delete  int `json:"delete"`
	Release int `json:"release"`
}

// tally counts changes by their action.
type tally map[engine.Action]int

func tallyOf(changes []*engine.Change) tally {
	t := tally{}
	for _, c := range changes {
		if c.Action != engine.None {
			t[c.Action]++
		}
	}
	return t
}

func (t tally) counts() Counts {
	return Counts{t[engine.Create], t[engine.Update], t[engine.Replace], t[engine.Delete], t[engine.Release]}
}

// words gives "2 to create, 1 to delete" or the like.
func (t tally) words(verb func(engine.Action) string) string {
	var parts []string
	for _, action := range actions {
		if n := t[action]; n > 0 {
			parts = append(parts, count(n, verb(action), verb(action)))
		}
	}
	return strings.Join(parts, ", ")
}
