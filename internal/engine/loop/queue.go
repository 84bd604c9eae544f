package loop

import (
	"cmp"
	"context"
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/plan"
)

// A batch ties up one of the cloud's workers for all of its length, and holds back each result until the last.
// So batches are small, and there are several.
const fewestToBatch, largestBatch = 8, 12

// batch is the steps of one request. Only creates come several to a request.
type batch []plan.Entry

// slots counts a real batch double, or on a slow cloud all of them together would outlast the time that a request is given.
func (b batch) slots() int { return min(len(b), 2) }

// readyWrites returns the steps that can start. Those with the longest chain of changes behind them go first,
// and those that only tidy a stamp last.
func (l *Loop) readyWrites() (batches []batch) {
	type class struct {
		kind   *engine.Driver
		height int
	}
	var ready []plan.Entry
	// The creates under way count too, or the last few of many would go singly.
	creates := map[class]int{}
	for _, e := range l.plan.Entries {
		if e.CanStart {
			ready = append(ready, e)
		}
		if e.Action == engine.Create && (e.CanStart || l.history.Of(e.Subject).Writing) {
			creates[class{e.Kind, e.Height}]++
		}
	}
	priority := func(e plan.Entry) int {
		if e.ChangesResource() || e.Adopts {
			return 1 + e.Height
		}
		return 0
	}
	slices.SortStableFunc(ready, func(a, b plan.Entry) int { return cmp.Compare(priority(b), priority(a)) })

	open := map[class]int{}
	for _, e := range ready {
		c := class{e.Kind, e.Height}
		batchable := e.Step.Action == engine.Create && creates[c] >= fewestToBatch && !l.history.Of(e.Subject).BatchFailed && e.Kind.Batch.Accepts(e.Step.Edit.Next)
		switch i, begun := open[c]; {
		case !batchable:
			batches = append(batches, batch{e})
		case begun && len(batches[i]) < min(largestBatch, (creates[c]+1)/2):
			batches[i] = append(batches[i], e)
		default:
			open[c], batches = len(batches), append(batches, batch{e})
		}
	}
	return batches
}

// startWrites starts as many of the queued writes as the limit allows.
func (l *Loop) startWrites(ctx context.Context) {
	used := 0
	for _, slots := range l.writing {
		used += slots
	}
	for used < l.options.Concurrency && len(l.queue) > 0 {
		l.startWrite(ctx, l.queue[0])
		used += l.queue[0].slots()
		l.queue = l.queue[1:]
	}
}
