package plan

import (
	"slices"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/retry"
	"plumb.dev/plumb/internal/engine/schedule"
	"plumb.dev/plumb/internal/engine/stage"
	"plumb.dev/plumb/internal/engine/status"
)

// result turns the outcomes into changes, and collects the reads that they depend on.
func (p *planner) result(outcomes []*schedule.Outcome, leftovers []*engine.Change) *Plan {
	plan := &Plan{Reads: cache.Requests{}, Duplicated: p.duplicated}
	plan.Leftovers, plan.ListErrors = leftovers, map[string]error{}

	deleted := map[engine.Ref]bool{}
	for _, o := range outcomes {
		if o.Action == engine.Delete && o.Status.Progressing() {
			deleted[o.Resource.Ref()] = true
		}
	}
	for _, o := range outcomes {
		c := o.Change()
		c.Notes, c.Problems = o.Notes, o.Problems
		setStatus(c, o.Summary)
		// A plan does not say that it detaches what it deletes anyway.
		c.Impacts = slices.DeleteFunc(slices.Clone(c.Impacts), func(i engine.Impact) bool {
			return i.Type == engine.Detaches && !i.NeedsApproval && deleted[i.Resource] && i.Resource != o.Resource.Ref()
		})
		plan.Entries, plan.Changes = append(plan.Entries, Entry{o, c}), append(plan.Changes, c)
		p.addReads(plan, o.Findings)
		if o.Height > 0 && o.Status == engine.Working && !o.CanStart && !p.History.Of(o.Subject).Writing {
			plan.Reads.Of(o.Key.Kind).Critical = true
		}
	}
	byKey := func(a, b *engine.Change) int { return a.Key.Compare(b.Key) }
	slices.SortStableFunc(plan.Changes, byKey)
	slices.SortStableFunc(plan.Leftovers, byKey)

	for kind, query := range p.Watch {
		p.found.Request(p.ListedSince(kind, query, time.Time{}).Read)
	}
	p.addReads(plan, p.found)
	for kind, reads := range plan.Reads {
		if listedAt := p.ListedAt(kind); reads.List && listedAt.Before(p.Refreshed[kind]) {
			reads.ListBy(listedAt.Add(p.Timing.PollInterval))
		}
		if failure := p.ListFailure(kind); reads.List && failure != nil {
			plan.ListErrors[kind] = failure.Err
		}
	}
	return plan
}

func setStatus(c *engine.Change, s status.Summary) {
	c.Status, c.Reason, c.Err, c.OutOfDate, c.Provisional = s.Status, s.Reason, s.Err, s.OutOfDate, s.Provisional
}

func (p *planner) addReads(plan *Plan, found stage.Findings) {
	plan.WakeAt = retry.Earlier(plan.WakeAt, found.WakeAt)
	for _, read := range found.Reads {
		// A single preview waits for no transition. A controller leaves a slow one to its resyncs.
		skipsPolls := p.Policy.DryRun
		if !p.Policy.OneShot {
			skipsPolls = read.PollInterval >= p.Timing.ResyncPeriod
		}
		if read.PollInterval == 0 || !skipsPolls {
			plan.Reads.Add(read)
			plan.Incomplete = plan.Incomplete || read.Awaited
		}
	}
}

// Reject adds a problem that was found after the plan was made.
func (e Entry) Reject(field, message, reason string) {
	e.Change.Problems = append(e.Change.Problems, e.Want.Problem(e.Root.Key, field, message))
	setStatus(e.Change, status.Of(append(slices.Clip(e.Blockers), status.Blocker{Cause: status.Invalid, Reason: reason}), true))
}

// Proposals returns what there is to approve, for each root with a change that lacks approval.
// It plans again as if everything had consent. See [engine.Report.Proposal].
func Proposals(in Input, plan *Plan) map[engine.Key][]*engine.Change {
	proposals := map[engine.Key][]*engine.Change{}
	for _, e := range plan.Entries {
		if e.LacksApproval {
			proposals[e.RootKey()] = nil
		}
	}
	if len(proposals) == 0 {
		return nil
	}
	in.Policy.DryRun = true
	byRoot, followers := map[engine.Key][]Entry{}, map[*schedule.Task][]Entry{}
	for _, e := range Make(in).Entries {
		if e.Action != engine.None {
			byRoot[e.RootKey()] = append(byRoot[e.RootKey()], e)
			for _, replaced := range e.Follows {
				followers[replaced] = append(followers[replaced], e)
			}
		}
	}
	for root := range proposals {
		included := map[*schedule.Task]bool{}
		for queue := slices.Clone(byRoot[root]); len(queue) > 0; queue = queue[1:] {
			if e := queue[0]; !included[e.Task] {
				included[e.Task], queue = true, append(queue, followers[e.Task]...)
				proposals[root] = append(proposals[root], e.Change)
			}
		}
	}
	return proposals
}
