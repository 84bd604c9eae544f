// Package loop keeps one scope of one cloud in line with its roots. Each pass makes a plan from the cache, starts the writes
// that can start and the reads that are due, and waits for a result.
//
// One goroutine drives the loop and owns all of its state. Requests run in others, and hand their results back as closures.
package loop

import (
	"context"
	"slices"
	"sync"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/history"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/engine/plan"
	"plumb.dev/plumb/internal/engine/stage"
)

// Loop is the engine for one project or folder. Only one of Preview, Settle and Run may be running.
// The other methods may be called at any time, unless they say otherwise.
type Loop struct {
	options engine.Options
	kinds   engine.Kinds
	clock   clock

	// mu guards what callers can reach while the loop runs.
	mu    sync.Mutex
	roots map[engine.Key]*plan.Root
	// sortedRoots is nil after an edit.
	sortedRoots []*plan.Root
	edited      chan struct{}
	listedAt    map[string]time.Time
	refreshed   map[string]time.Time

	cache   cache.Cache
	history history.History
	// input is that of the latest plan.
	input plan.Input
	plan  *plan.Plan
	// listsValidFrom is the earliest that a list may have begun and still count.
	listsValidFrom time.Time
	stoppedAt      time.Time

	// requests counts the calls to the cloud that are under way. Their results arrive through results.
	requests int
	results  chan result
	// writing counts the slots that writes take up, by kind, and queue holds the writes that wait for one.
	writing map[string]int
	queue   []batch
}

// New returns a loop with no roots.
func New(drivers []*engine.Driver, options engine.Options) *Loop {
	options.Timing = options.Timing.WithDefaults()
	if options.Concurrency <= 0 {
		options.Concurrency = 8
	}
	return &Loop{
		options: options, kinds: engine.IndexKinds(drivers), roots: map[engine.Key]*plan.Root{}, edited: make(chan struct{}, 1),
		refreshed: map[string]time.Time{}, results: make(chan result), writing: map[string]int{},
	}
}

// Set adds a root or replaces it. To have its resources removed, set it with another Intent.
// The caller must not change the root's wants afterwards.
func (l *Loop) Set(root engine.Root) {
	prepared := plan.NewRoot(root, l.options.Owner, l.kinds)
	l.edit(func() { l.roots[root.Key] = prepared })
}

// Forget stops looking after a root, and leaves its resources as they are.
func (l *Loop) Forget(root engine.Key) { l.edit(func() { delete(l.roots, root) }) }

// Replan has the loop plan again, for when a root's Consent would now answer otherwise.
func (l *Loop) Replan() { l.edit(func() {}) }

// Refresh brings the next list of a kind that is in use forward. However often it is asked for, there is one per poll interval.
func (l *Loop) Refresh(kind string) { l.edit(func() { l.refreshed[kind] = l.clock.now() }) }

func (l *Loop) edit(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	l.sortedRoots = nil
	select {
	case l.edited <- struct{}{}:
	default:
	}
}

// ListedAt returns, for each kind in use, when its latest complete list began.
func (l *Loop) ListedAt() map[string]time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.listedAt
}

func (l *Loop) publishListedAt() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listedAt = l.cache.ListedAt()
}

// HasClaimed reports whether a resource has the record of an entry that the root claimed, now or in an earlier run.
func (l *Loop) HasClaimed(root engine.Key, resource *engine.Observed) bool {
	manager := mark.ManagerOf(l.options.Owner, root)
	return slices.ContainsFunc(resource.Stamp.Records, func(r mark.Record) bool { return r.Manager == manager })
}

// HasClaimedEntry is HasClaimed for one entry of a shared list.
func (l *Loop) HasClaimedEntry(root engine.Key, resource *engine.Observed, list string, entry engine.Entry) bool {
	return slices.Contains(resource.Stamp.Records, mark.Record{Entry: mark.EntryHash(list, entry.Identity()), Manager: mark.ManagerOf(l.options.Owner, root)})
}

// CreatePendingUntil returns until when a create that got no clear answer may still take effect. The loop must not be running.
func (l *Loop) CreatePendingUntil() time.Time { return l.history.CreatePendingUntil() }

// ImpactsOfDeleting returns what deleting each of these resources would do, by the loop's latest reads.
// It is for a caller that goes on to delete them in steps of its own. The loop must not be running.
func (l *Loop) ImpactsOfDeleting(refs []engine.Ref) map[engine.Ref][]engine.Impact {
	return plan.ImpactsOfDeleting(l.stageInput(stage.Policy{}, l.clock.now()), refs)
}

// Preview reads what it needs and returns all that would change, given consent to everything. It never writes.
func (l *Loop) Preview(ctx context.Context) (*engine.Plan, error) {
	err := l.drive(ctx, stage.Policy{DryRun: true, OneShot: true}, func() bool { return !l.plan.Incomplete })
	if err == nil {
		l.runPreflights(ctx)
	}
	return &l.plan.Plan, err
}

// Settle runs until nothing more can be done, and returns the last plan, even if ctx ends first.
// progress is shown each plan on the way.
func (l *Loop) Settle(ctx context.Context, progress func(*engine.Plan)) (*engine.Plan, error) {
	var rereadAt time.Time
	err := l.drive(ctx, stage.Policy{OneShot: true}, func() bool {
		progress(&l.plan.Plan)
		if l.plan.Progressing() {
			return false
		}
		// One write can do another's work, as when two machines share a rule, so what is held is read once more.
		var held []engine.Ref
		for _, e := range l.plan.Entries {
			if e.Status == engine.Held && e.Resource != nil {
				held = append(held, e.Resource.Ref())
			}
		}
		if len(held) == 0 || l.history.WroteAt.Before(rereadAt) {
			return true
		}
		rereadAt = l.clock.now()
		l.cache.Invalidate(rereadAt, held...)
		l.Replan()
		return false
	})
	return &l.plan.Plan, err
}

// Run runs until ctx ends, or until planning panics. It can then be called again, and reads everything afresh.
// report is called, from the loop's own goroutine, for each root that was set, or whose changes differ from those
// that were last reported. It must not block.
func (l *Loop) Run(ctx context.Context, report func(engine.Report)) (err error) {
	defer engine.Recover(&err)
	// A panic may have cut short the handling of a read or a write.
	defer func() {
		if ctx.Err() == nil {
			l.cache, l.writing = cache.Cache{}, map[string]int{}
			l.history.WritesAbandoned()
		}
	}()
	var reported reported
	return l.drive(ctx, stage.Policy{DryRun: l.options.DryRun}, func() bool {
		reported = l.reportChanges(reported, report)
		return false
	})
}
