package enginetest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"plumb.dev/plumb/internal/engine"
)

func formatPlan(plan *engine.Plan, err error) string {
	var out strings.Builder
	out.WriteString(formatChanges(plan.Changes))
	for _, c := range plan.Leftovers {
		fmt.Fprintf(&out, "%s (%s): left over\n", c.Key, c.Observed.ID)
	}
	for _, kind := range slices.Sorted(maps.Keys(plan.ListErrors)) {
		fmt.Fprintf(&out, "cannot list %s: %v\n", kind, plan.ListErrors[kind])
	}
	if err != nil {
		fmt.Fprintf(&out, "error: %v\n", err)
	}
	return out.String()
}

// formatChanges leaves out the changes about which there is nothing to say.
func formatChanges(changes []*engine.Change) string {
	var out strings.Builder
	for _, c := range changes {
		details := changeDetails(c)
		if c.Action == engine.None && c.Status == engine.Settled && len(details) == 0 {
			continue
		}
		out.WriteString(c.Key.String())
		if c.Observed != nil {
			fmt.Fprintf(&out, " (%s)", c.Observed.ID)
		}
		fmt.Fprintln(&out, strings.TrimSuffix(fmt.Sprintf(": %s, %s: %s", c.Action, c.Status, c.Reason), ": "))
		for _, detail := range details {
			fmt.Fprintln(&out, " ", strings.TrimSpace(detail))
		}
	}
	return out.String()
}

func changeDetails(c *engine.Change) (lines []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	add(c.Adopts, "adopts it")
	add(c.Adopting, "its adoption awaits approval")
	add(c.Vanished, "it has vanished")
	add(c.OutOfDate, "the last read is out of date")
	add(c.Action != engine.None && len(c.Claimants) > 0, "claimed by %v", c.Claimants)
	for _, d := range c.Diffs {
		add(c.Action == engine.Create && d.Field != "name", "%s: %s", d.Field, d.New)
		add(c.Action != engine.Create, "%s: %s → %s (%s)", d.Field, cmp.Or(d.Old, "none"), cmp.Or(d.New, "none"), d.Effect)
	}
	for _, impact := range c.Impacts {
		add(impact.NeedsApproval, "risk: %s", impact.Description)
		add(!impact.NeedsApproval, "impact: %s", impact.Description)
	}
	for _, f := range c.Foreign {
		add(f.Kept, "foreign %s %s is kept: %s", f.Field, f.Entry, f.Why)
		add(!f.Kept, "foreign %s %s is removed: %s", f.Field, f.Entry, f.Why)
	}
	for _, note := range c.Notes {
		add(true, "note: %s", note)
	}
	for _, p := range c.Problems {
		add(p.Message != c.Reason || p.Path != "", "problem at %q: %s", p.Path, p.Message)
	}
	return lines
}

func formatProblems(problems []engine.Problem) (out string) {
	for _, p := range problems {
		out += fmt.Sprintf("%s at %q: %s\n", p.Root, p.Path, p.Message)
	}
	return out
}

// formatRequests prints the writes in the order in which they began, and the kinds that were listed.
func (c *Cloud) formatRequests() string {
	slices.SortFunc(c.requests, func(a, b request) int {
		return cmp.Or(a.began.Round(10*time.Microsecond).Compare(b.began.Round(10*time.Microsecond)), cmp.Compare(a.text, b.text))
	})
	var out strings.Builder
	listed := map[string]bool{}
	for _, r := range c.requests {
		switch words := strings.Fields(r.text); words[0] {
		case "list":
			listed[words[1]] = true
		case "get":
		default:
			fmt.Fprintln(&out, ">", r.text)
		}
	}
	fmt.Fprintln(&out, "listed", slices.Sorted(maps.Keys(listed)))
	return out.String()
}
