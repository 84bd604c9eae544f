package display

import (
	"errors"
	"fmt"
	"log/slog"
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

// ErrChanges is how a controller that prints one plan says that the plan is not empty.
var ErrChanges = errors.New("the plan has changes")

// Forecast is what a controller's dry run has to say of one root's changes.
type Forecast []*engine.Change

// String is equal for two forecasts that would log the same.
func (f Forecast) String() string {
	parts := []string{DescribeAll(f)}
	for _, c := range f {
		if stuck(c) {
			parts = append(parts, c.Key.String()+": "+c.Reason)
		}
	}
	return strings.Join(parts, " ")
}

// Log logs each write that would be made, and each resource for which there is no plan.
func (f Forecast) Log(log *slog.Logger, root engine.Key) {
	for _, c := range f {
		if stuck(c) {
			log.Warn("cannot plan", "object", c.Key.String(), "reason", c.Reason)
		} else if c.Action != engine.None {
			log.Info("would write", "object", root.String(), "change", Describe(c), "needsConsent", c.Risk != "")
		}
	}
}

// Err says why the plan is incomplete, if it is. What is merely blocked by another resource is left out.
func (plan *Plan) Err() error {
	var problems []error
	for _, c := range plan.Changes {
		if (stuck(c) && c.Status != engine.Blocked) || len(c.Problems) > 0 {
			problems = append(problems, fmt.Errorf("%s: %s", c.Key, c.Reason))
		}
	}
	return errors.Join(problems...)
}
