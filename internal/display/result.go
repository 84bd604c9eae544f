package display

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"plumb.dev/plumb/internal/engine"
)

// Outcome is how the attempt to carry out a plan ended.
type Outcome string

const (
	// Succeeded means that everything has settled.
	Succeeded Outcome = "succeeded"
	// Incomplete means that something failed, is blocked or lacks consent.
	Incomplete Outcome = "incomplete"
	// TimedOut means that --timeout passed first.
	TimedOut Outcome = "timedOut"
	// Interrupted means that a signal came first.
	Interrupted Outcome = "interrupted"
	// Refused means that the plan was not agreed to or not the expected one, and nothing was written.
	Refused Outcome = "refused"
)

// Result is what became of a plan.
type Result struct {
	Outcome Outcome

	took time.Duration
	done tally
	// unfinished are the resources that had not settled in the end.
	unfinished []*engine.Change
	// held are those that --allow-disruption would have let through, and unplanned those that nobody was shown.
	held, unplanned []*engine.Change
	// following are those that would follow from the held ones, and lack approval as well.
	following []*engine.Change
	// undrained are those that would take a member of a cluster out of service without draining it.
	undrained []*engine.Change
	// vanished are those whose data someone else deleted during the run.
	vanished []*engine.Change
	// begun are the unfinished ones that were written to, and missing those of them that a replacement has deleted.
	begun, missing []*engine.Change
}

// Result compares the plan with the changes that were left when the loop stopped.
// progress is nil if it never ran.
func (plan *Plan) Result(last []*engine.Change, progress *Progress) *Result {
	r := &Result{Outcome: Succeeded, done: tally{}, unfinished: unfinished(last)}
	if progress != nil {
		r.took = time.Since(progress.began)
	}
	open := unsettled(last)
	risky, missed := map[engine.Key]bool{}, map[engine.Key]bool{}
	for _, c := range plan.Changes {
		missed[c.Key] = missed[c.Key] || c.Vanished
		risky[c.Key] = risky[c.Key] || c.Risk != ""
		if progress != nil && progress.carriedOut(c) && open[c.Key] == nil {
			r.done[c.Action]++
		}
	}
	if len(open) > 0 {
		r.Outcome = Incomplete
	}
	for _, c := range r.unfinished {
		if progress != nil && progress.written[c.Key] {
			r.begun = append(r.begun, c)
			if c.Action == engine.Create && risky[c.Key] {
				r.missing = append(r.missing, c)
			}
		}
		switch {
		case c.Status != engine.Held:
		case c.Vanished && !missed[c.Key]:
			r.vanished = append(r.vanished, c)
		case plan.needsDraining(c):
			r.undrained = append(r.undrained, c)
		case risky[c.Key] && plan.lacksApproval(c):
			r.held = append(r.held, c)
		default:
			r.unplanned = append(r.unplanned, c)
		}
	}
	// What would follow from a held replacement is not among the last changes, but needs approval too.
	for _, c := range plan.Changes {
		if len(r.held) > 0 && c.Risk != "" && plan.lacksApproval(c) && !plan.needsDraining(c) && open[c.Key] == nil {
			r.following = append(r.following, c)
		}
	}
	return r
}

func unfinished(changes []*engine.Change) []*engine.Change {
	var rest []*engine.Change
	for _, c := range changes {
		switch {
		case c.Status == engine.Settled:
		case !IsLookup(c.Key):
			rest = append(rest, c)
		case stuck(c):
			// A look-up is never listed, but its reason may be the only one there is.
			rest = append(rest, &engine.Change{Key: c.Root, Root: c.Root, Action: engine.None, Status: c.Status, Reason: c.Reason})
		}
	}
	return rest
}

func unsettled(changes []*engine.Change) map[engine.Key]*engine.Change {
	open := map[engine.Key]*engine.Change{}
	for _, c := range changes {
		if c.Status != engine.Settled {
			open[c.Key] = c
		}
	}
	return open
}

// Advice says, a sentence a line, why a result is incomplete and what to do about it.
func (r *Result) Advice() string {
	var lines []string
	if len(r.missing) > 0 {
		lines = append(lines, "deleted to be replaced, and not yet made again: "+keysOf(r.missing))
	}
	if n := len(r.held); n > 0 {
		lines = append(lines, fmt.Sprintf("%s held back (%s); to go ahead, run the command again with --allow-disruption",
			count(n, "change was", "changes were"), keysOf(r.held)))
		if len(r.following) > 0 {
			lines[len(lines)-1] += ", which also approves what follows: " + keysOf(r.following)
		} else if n > 1 {
			lines[len(lines)-1] += ", or for just one with --allow-disruption=" + r.held[0].Key.String()
		}
		if slices.ContainsFunc(r.held, func(c *engine.Change) bool { return c.Adopting }) {
			lines = append(lines, "to keep what a resource had before adoption, declare it in the manifest instead")
		}
	}
	if n := len(r.undrained); n > 0 {
		lines = append(lines, fmt.Sprintf("%s held back (%s); to take servers out of service undrained, give both --allow-disruption and --cloudonly",
			count(n, "change was", "changes were"), keysOf(r.undrained)))
	}
	if n := len(r.unplanned); n > 0 {
		lines = append(lines, fmt.Sprintf("%s appeared after the plan was shown (%s); run the command again to review and go on",
			count(n, "change", "changes"), keysOf(r.unplanned)))
	}
	if len(r.vanished) > 0 {
		lines = append(lines, "vanished from the cloud during this run: "+keysOf(r.vanished)+
			"; the data is gone, and another run would start again from empty; to restore it instead, do that first and use --adopt")
	}
	failed, held := 0, len(r.held)+len(r.undrained)+len(r.unplanned)+len(r.vanished)
	for _, c := range r.unfinished {
		// What is blocked behind a held change has not failed.
		if c.Status != engine.Held && (c.Status != engine.Blocked || held == 0) {
			failed++
		}
	}
	if failed > 0 || held == 0 {
		lines = append(lines, count(failed, "resource is", "resources are")+" not as wanted; remove the cause and run the command again")
	}
	return strings.Join(lines, "\n")
}

// Summary prints what was done, unless there was nothing to do.
func (p *Printer) Summary(r *Result) {
	if r.took == 0 {
		return
	}
	done := r.done.words(pastTense)
	if done == "" {
		done = "no change completed"
	}
	p.blank()
	switch {
	case len(r.begun) > 0:
		p.line(p.bold, "", fmt.Sprintf("Stopped after %s: %s, %d unfinished (%d partly changed).", elapsed(r.took), done, len(r.unfinished), len(r.begun)))
	case r.Outcome != Succeeded:
		p.line(p.bold, "", fmt.Sprintf("Stopped after %s: %s, %d unfinished.", elapsed(r.took), done, len(r.unfinished)))
	case len(r.done) == 0:
		p.line(p.green.Bold(true), "", fmt.Sprintf("Settled in %s.", elapsed(r.took)))
	default:
		p.line(p.green.Bold(true), "", fmt.Sprintf("Done in %s: %s.", elapsed(r.took), done))
	}
}

// Unfinished prints each resource that did not settle, with the reason.
func (p *Printer) Unfinished(r *Result) { p.reasons(r.unfinished) }

// Troubles prints each resource that needs someone's help, with the reason. Failed reads are left to the
// caller, for whom they are an error.
func (p *Printer) Troubles(changes []*engine.Change) {
	p.reasons(slices.DeleteFunc(unfinished(changes), func(c *engine.Change) bool { return !stuck(c) || c.Status == engine.Unknown }))
}

// reasons gives each reason once, under all the resources that share it. Causes come before what they block.
func (p *Printer) reasons(changes []*engine.Change) {
	type cause struct {
		status engine.Status
		reason string
	}
	var causes, consequences []cause
	sharing := map[cause][]*engine.Change{}
	for _, c := range changes {
		why := cause{c.Status, c.Reason}
		switch {
		case sharing[why] != nil:
		case stuck(c) && c.Status != engine.Blocked:
			causes = append(causes, why)
		default:
			consequences = append(consequences, why)
		}
		sharing[why] = append(sharing[why], c)
	}
	for i, why := range append(causes, consequences...) {
		style := p.yellow
		if i < len(causes) {
			style = p.red
		}
		p.line(style, "! ", keysOf(sharing[why])+": "+string(why.status))
		if why.reason != "" {
			p.line(p.plain, "    ", why.reason)
		}
	}
}

func elapsed(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", max(d.Seconds(), 0.1))
	}
	return d.Round(time.Second).String()
}
