package loop

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/history"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/engine/plan"
	"plumb.dev/plumb/internal/engine/retry"
	"plumb.dev/plumb/internal/engine/stage"
)

// drive makes one pass after another, until done says so of a plan or ctx ends.
func (l *Loop) drive(ctx context.Context, policy stage.Policy, done func() bool) error {
	// Someone may have taken their time over the last plan.
	if time.Since(l.stoppedAt) > 2*l.options.Timing.PollInterval {
		l.listsValidFrom = retry.Later(l.listsValidFrom, l.clock.now())
		l.cache.Restart()
	}
	reads, stopReads := context.WithCancel(ctx)
	writes, stopWrites := context.WithCancel(context.WithoutCancel(ctx))
	defer l.stop(stopReads, stopWrites)
	isPreview := policy.DryRun && policy.OneShot
	for name, kind := range l.kinds {
		if kind.Notify != nil && !isPreview {
			stop := kind.Notify(func() { l.Refresh(name) })
			defer stop()
		}
	}
	for {
		began := l.clock.now()
		// The last plan can be collected while the next is made.
		l.plan, l.input = nil, l.planInput(policy, began)
		l.plan = plan.Make(l.input)
		if len(l.plan.Duplicated) > 0 {
			l.giveWay(began)
			continue
		}
		l.remember(began)
		l.publishListedAt()
		if done() {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !policy.DryRun {
			l.queue = l.readyWrites()
			l.startWrites(writes)
		}
		next := retry.Earlier(l.startReads(reads), l.plan.WakeAt)
		// Planning takes at most a third of the time, however large the plan.
		l.wait(ctx, writes, time.Now().Add(2*time.Since(began)), next)
		// A preview has no use for a plan from half of the lists.
		for isPreview && l.requests > 0 && ctx.Err() == nil {
			(<-l.results)()
		}
	}
}

// planInput shows the cache to the caller, who may edit the roots in response, and then gathers all that a plan depends on.
func (l *Loop) planInput(policy stage.Policy, now time.Time) plan.Input {
	if l.options.Observe != nil {
		snapshot := make(engine.Snapshot, len(l.options.Watch))
		for kind := range l.options.Watch {
			snapshot[kind] = l.cache.Listing(kind)
		}
		l.options.Observe(snapshot)
	}
	l.mu.Lock()
	if l.sortedRoots == nil {
		l.sortedRoots = slices.SortedFunc(maps.Values(l.roots), func(a, b *plan.Root) int { return a.Key.Compare(b.Key) })
	}
	roots, refreshed := l.sortedRoots, maps.Clone(l.refreshed)
	l.mu.Unlock()

	for _, root := range roots {
		l.history.Wanted(&root.Root, now)
	}
	// A controller never gives up, so only a command needs this.
	if policy.OneShot {
		l.history.ForgetResolvedFailures()
	}
	return plan.Input{Input: l.stageInput(policy, now), Roots: roots, Watch: l.options.Watch, Refreshed: refreshed}
}

func (l *Loop) stageInput(policy stage.Policy, now time.Time) stage.Input {
	return stage.Input{
		View:    l.cache.View(l.options.Scope, cache.Clock{Timing: l.options.Timing, Now: now, ListsValidFrom: l.listsValidFrom}),
		History: &l.history, Kinds: l.kinds, Owner: mark.StoredOwner(l.options.Owner), Advisor: l.options.Advisor, Policy: policy,
	}
}

// giveWay has a loop that has created duplicates leave the cloud to the other run for a while, and then read all of it afresh.
// The while is random, so that two loops which do the same do not stay in step.
func (l *Loop) giveWay(now time.Time) {
	wait := l.options.Timing.CreationGracePeriod()
	l.listsValidFrom = now.Add(wait/2 + rand.N(wait))
	for _, subject := range l.plan.Duplicated {
		l.history.FoundDuplicate(subject, l.options.Timing)
	}
}

// remember adds to the history what the plan has found out, and drops what nothing refers to any more.
func (l *Loop) remember(now time.Time) {
	inUse := make(map[history.Subject]bool, len(l.plan.Entries))
	for _, root := range l.input.Roots {
		for i := range root.Wants {
			inUse[history.Subject{Key: root.Wants[i].Key.Marked()}] = true
		}
	}
	for _, e := range l.plan.Entries {
		inUse[e.Subject] = true
		if r := e.Resource; r != nil {
			l.history.Planned(e.Subject, history.Observation{
				Resource: &r.Observed, Stale: r.Stale(), Unwanted: e.Want == nil, Managed: e.Mode == engine.Manage && !e.Adopts,
				Replacing:   e.Replacing && (!l.input.Policy.DryRun || r.Phase == engine.Deleting),
				DeleteReady: e.DeleteReady, UnmatchedRecord: e.UnmatchedRecord, Settled: e.Status == engine.Settled,
			}, now)
		}
	}
	l.history.Retain(inUse)
}

// wait takes in results and keeps the writes going. It returns once something has happened, but not before earliest,
// or else at next. For a plan that waits for no read, a list that shows nothing new does not count,
// which leaves an idle loop with one plan per resync.
func (l *Loop) wait(ctx, writes context.Context, earliest, next time.Time) {
	// What Observe makes of a list's age is not known here.
	idle := l.plan.Reads.OnlyResyncs() && !l.plan.Progressing() && l.options.Observe == nil
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	if !next.IsZero() {
		timer.Reset(max(time.Until(next), time.Until(earliest)))
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			return
		case <-l.edited:
			l.queue = nil
		case takeIn := <-l.results:
			changed := takeIn()
			if idle && !changed {
				l.publishListedAt()
				continue
			}
			if ctx.Err() == nil {
				l.startWrites(writes)
			}
		}
		timer.Reset(time.Until(earliest))
	}
}

const stopGracePeriod = 20 * time.Second

// stop lets the writes under way end, so that their outcome is known, and then gives up on them.
func (l *Loop) stop(stopReads, stopWrites context.CancelFunc) {
	stopReads()
	defer stopWrites()
	defer time.AfterFunc(stopGracePeriod, stopWrites).Stop()
	l.queue = nil
	for l.requests > 0 {
		(<-l.results)()
	}
	l.stoppedAt = l.clock.now()
}

// result takes in the outcome of a call to the cloud, in the loop's goroutine, and reports whether it changed anything.
type result func() (changed bool)

// inBackground runs a call to the cloud in a goroutine of its own.
func (l *Loop) inBackground(call func() result) {
	l.requests++
	go func() {
		takeIn := call()
		l.results <- func() bool {
			l.requests--
			return takeIn()
		}
	}()
}
