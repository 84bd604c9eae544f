package display

import (
	"fmt"
	"strings"

	"plumb.dev/plumb/internal/engine"
)

// Describe formats a change as plain text, with all that it removes or overwrites.
func Describe(c *engine.Change) string {
	head := string(c.Action) + " " + c.Key.String()
	if c.Adopts {
		head = "adopt and " + head
	}
	if c.Observed != nil {
		head += " (" + c.Observed.ID + ")"
	}
	var parts []string
	for _, d := range c.Diffs {
		switch {
		case c.Action == engine.Create:
			parts = append(parts, d.Field+": "+d.New)
		case len(d.Entries) == 0:
			parts = append(parts, fmt.Sprintf("%s: %s → %s", d.Field, orNone(d.Old), orNone(d.New)))
		default:
			parts = append(parts, d.Field+": "+describeEntries(d.Entries))
		}
	}
	for _, impact := range impactDetails(c) {
		parts = append(parts, impact.text)
	}
	return strings.TrimSuffix(head+": "+strings.Join(parts, "; "), ": ")
}

func describeEntries(entries []engine.EntryChange) string {
	words := make([]string, len(entries))
	for i, e := range entries {
		switch {
		case e.Old == "":
			words[i] = "add " + e.New
		case e.New == "":
			words[i] = "remove " + e.Old
		default:
			words[i] = e.Old + " → " + e.New
		}
	}
	return strings.Join(words, ", ")
}

// DescribeAll gives a line to each change that would write.
func DescribeAll(changes []*engine.Change) string {
	var lines []string
	for _, c := range changes {
		if c.Action != engine.None {
			lines = append(lines, Describe(c))
		}
	}
	return strings.Join(lines, "\n")
}
