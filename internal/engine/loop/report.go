package loop

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/plan"
)

// reported holds the last report of each root. A root that is set again is a new key, and so is reported again.
type reported map[*plan.Root]engine.Report

// Reports returns what Run would report of the latest plan. The loop must not be running.
func (l *Loop) Reports() (reports []engine.Report) {
	l.reportChanges(nil, func(r engine.Report) { reports = append(reports, r) })
	return reports
}

// reportChanges passes on the reports of the latest plan that differ from the earlier ones.
func (l *Loop) reportChanges(earlier reported, report func(engine.Report)) reported {
	byRoot, proposals := l.plan.ByRoot(), plan.Proposals(l.input, l.plan)
	latest := make(reported, len(l.input.Roots))
	for _, root := range l.input.Roots {
		before, known := earlier[root]
		now := engine.Report{Root: root.Key, Intent: root.Intent, Generation: root.Generation, Changes: byRoot[root.Key], Proposal: proposals[root.Key]}
		if slices.ContainsFunc(now.Changes, func(c *engine.Change) bool { return c.Provisional }) {
			if known {
				latest[root] = before
			}
			continue
		}
		if !known || !slices.EqualFunc(before.Changes, now.Changes, sameChange) || !slices.EqualFunc(before.Proposal, now.Proposal, sameChange) {
			report(now)
		}
		latest[root] = now
	}
	return latest
}

// sameChange compares Observed by address: the cache has a new one only after a read that shows a change.
func sameChange(a, b *engine.Change) bool {
	return a.Key == b.Key && a.Observed == b.Observed && a.Action == b.Action && a.Status == b.Status && a.Reason == b.Reason &&
		slices.Equal(a.Impacts, b.Impacts) &&
		slices.EqualFunc(a.Diffs, b.Diffs, func(a, b engine.Diff) bool { return a.Exact == b.Exact })
}
