package loop

import (
	"context"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/diff"
)

// startReads starts the reads that the plan asks for and that are due. It returns when the next one will be.
func (l *Loop) startReads(ctx context.Context) time.Time {
	fetches, next := l.cache.Due(l.plan.Reads, cache.Load{
		Timing: l.options.Timing, Period: l.resyncPeriod(), Owner: l.input.Owner, Deleted: sync.OnceValue(l.history.DeletedIDs),
		Writing: l.writing, MoreWrites: l.input.Policy.OneShot || len(l.queue) > 0,
	}, l.clock.now)
	cycle := &engine.ReadCycle{Owner: l.input.Owner, ResyncedAt: l.cache.ResyncedAt()}
	for _, fetch := range fetches {
		l.inBackground(func() result {
			fetch.Do(cycle.Attach(ctx), l.kinds[fetch.Kind], l.options.Concurrency)
			return func() bool {
				l.cache.Finished(fetch, time.Now())
				return ctx.Err() != nil || l.cache.Absorb(fetch, l.clock.now())
			}
		})
	}
	return next
}

func (l *Loop) resyncPeriod() time.Duration {
	timing := l.options.Timing
	if l.input.Policy.OneShot {
		// A command follows what it has started, and has no consent to fix whatever else it would find.
		return 10 * timing.ResyncPeriod
	}
	period := timing.ResyncPeriod
	for _, root := range l.input.Roots {
		if root.ResyncPeriod > 0 {
			period = min(period, max(root.ResyncPeriod, timing.PollInterval))
		}
	}
	return period
}

// runPreflights gives a problem to each change that its kind is sure to refuse. That takes reads, so a plan cannot do it.
func (l *Loop) runPreflights(ctx context.Context) {
	// The checks share their reads, as the kinds of one cycle do.
	ctx = engine.ReadCycleOf(ctx).Attach(ctx)
	var group errgroup.Group
	group.SetLimit(l.options.Concurrency)
	for _, e := range l.plan.Entries {
		if e.Step == nil || e.Desired == nil || e.Kind.Preflight.Preview == nil {
			continue
		}
		group.Go(engine.Recovering(func() error {
			var edit *diff.Edit
			if e.Action == engine.Update {
				edit = e.Step.Edit
			}
			if err := e.Kind.Preflight.Preview(ctx, e.Desired, edit); engine.ClassOf(err) == engine.Refused {
				field, message, found := strings.Cut(err.Error(), ": ")
				if !found || strings.Contains(field, " ") {
					field, message = "", err.Error()
				}
				e.Reject(field, message, err.Error())
			}
			return nil
		}))
	}
	_ = group.Wait() // Any other error is left for the write to meet.
}
