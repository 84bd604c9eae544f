package display

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"plumb.dev/plumb/internal/engine"
)

// Plan is the engine's plan with what a reviewer needs to know about it.
type Plan struct {
	Owner, ProjectID, ProjectName, Region string
	// Cloud is zero if the plan is only about a vCenter.
	Cloud Cloud
	// Cluster is the name of the cluster that the plan is for, if it is for one.
	Cluster string
	// VCenter is empty if the plan is not about one, as ProjectID is if it is only about one.
	VCenter            string
	Digest             string
	Changes, Leftovers []*engine.Change
	// Approval says which of the changes with a Risk may go ahead.
	Approval engine.Approval
	// Health has what is wrong with the cluster that no change corrects.
	Health []string
}

// HasChanges reports whether anything would be written.
func (plan *Plan) HasChanges() bool { return len(tallyOf(plan.Changes)) > 0 }

// Stuck counts the resources that are failed or blocked.
func (plan *Plan) Stuck() int { return plan.count(stuck) }

func (plan *Plan) lacksApproval(c *engine.Change) bool {
	return c.Risk != "" && !plan.Approval.Covers(c) && !plan.needsDraining(c)
}

// needsDraining reports whether a change takes a member of a cluster out of service.
func (plan *Plan) needsDraining(c *engine.Change) bool { return plan.Approval.Except[c.Key] }

func (plan *Plan) count(test func(*engine.Change) bool) int {
	return len(slices.DeleteFunc(listed(plan.Changes), func(c *engine.Change) bool { return !test(c) }))
}

// Plan prints a plan for review.
func (p *Printer) Plan(plan *Plan) {
	var where []string
	for _, part := range [][2]string{
		{"cluster", plan.Cluster},
		{"owner", plan.Owner},
		{"cloud", plan.Cloud.String()},
		{"project", cmp.Or(plan.ProjectName, plan.ProjectID)},
		{"region", plan.Region},
		{"vCenter", plan.VCenter},
	} {
		if part[1] != "" {
			where = append(where, part[0]+" "+part[1])
		}
	}
	heading := strings.Join(where, ", ")
	p.line(p.bold, "", strings.ToUpper(heading[:1])+heading[1:])
	p.blank()

	spaced := true
	for _, e := range entriesOf(plan.Changes) {
		// Entries of one line, as most deletes are, read better as a block.
		if !spaced && len(e.details) > 0 {
			p.blank()
		}
		p.entry(e)
		spaced = len(e.details) > 0
		if spaced {
			p.blank()
		}
	}
	if !spaced {
		p.blank()
	}
	p.leftovers(plan.Leftovers)
	p.totals(plan)
}

func (p *Printer) entry(e *entry) {
	symbol, style := p.symbol(e.changes[0])
	p.line(style.Bold(true), symbol+" ", keysOf(e.changes)+": "+e.headline)
	styles := [...]lipgloss.Style{normal: p.plain, aside: p.faint, alarm: p.red}
	for _, d := range e.details {
		indent := strings.Repeat("  ", 2+d.depth)
		p.hanging(styles[d.tone], indent, indent+"  ", d.text)
	}
}

// keysOf names changes, and a run of many numbered ones by its ends, as in Port/web-1 to web-300.
func keysOf(changes []*engine.Change) string {
	var keys []string
	for len(changes) > 0 {
		run := 1
		for run < len(changes) && changes[run].Key == successor(changes[run-1].Key) {
			run++
		}
		if run < many {
			run, keys = 1, append(keys, changes[0].Key.String())
		} else {
			keys = append(keys, changes[0].Key.String()+" to "+changes[run-1].Key.Name)
		}
		changes = changes[run:]
	}
	return strings.Join(keys, ", ")
}

// successor is the zero Key for a name that does not end in a number.
func successor(key engine.Key) engine.Key {
	stem := strings.TrimRight(key.Name, "0123456789")
	digits := key.Name[len(stem):]
	n, err := strconv.Atoi(digits)
	if err != nil {
		return engine.Key{}
	}
	key.Name = fmt.Sprintf("%s%0*d", stem, len(digits), n+1)
	return key
}

func (p *Printer) leftovers(leftovers []*engine.Change) {
	if len(leftovers) == 0 {
		return
	}
	p.line(p.yellow, "", count(len(leftovers), "leftover", "leftovers")+", no longer declared and left alone without --prune:")
	p.line(p.plain, "    ", keysOf(leftovers))
	p.blank()
}

func (p *Printer) totals(plan *Plan) {
	switch {
	case plan.HasChanges():
		p.line(p.bold, "", "Plan: "+tallyOf(plan.Changes).words(func(a engine.Action) string { return "to " + string(a) })+".")
	case len(plan.Health) > 0:
		p.line(p.bold, "", "The cloud matches the spec, but the cluster is not healthy.")
	default:
		p.line(p.bold, "", "No changes.")
	}
	for _, problem := range plan.Health {
		p.line(p.red, "Unhealthy: ", problem)
	}
	if n := plan.Stuck(); n > 0 {
		p.line(p.red, "", count(n, "resource is", "resources are")+" failed or blocked.")
	}
	if n := plan.count(plan.lacksApproval); n > 0 {
		p.line(p.red, "", count(n, "change is", "changes are")+" held back unless --allow-disruption is given.")
	}
	if n := plan.count(plan.needsDraining); n > 0 {
		p.line(p.red, "", count(n, "change is", "changes are")+" held back unless both --allow-disruption and --cloudonly are given.")
	}
	p.Say("Digest: " + plan.Digest)
}
