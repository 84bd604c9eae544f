package engine

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// Options configure a Loop.
type Options struct {
	// Owner names the installation, and Scope is the id of the project or folder that its credentials are for.
	Owner, Scope string
	// Concurrency is the most writes under way at once: 8 by default.
	Concurrency int
	Timing      Timing
	// Survey reads every kind, not only those in use, so that all leftovers are found.
	// Cursory says that they are only to be mentioned. See [Query].
	Survey, Cursory bool
	// DryRun makes Run plan as Preview does, and write nothing.
	DryRun bool
	// AdoptHint tells a user how to take a resource over, where that is not with --adopt.
	// Where there is no way, NamesakeCure says what to do about an unmarked resource of a declared name.
	AdoptHint, NamesakeCure string
	// OnWrite, if set, is told of each write when it ends. It is called from the loop's own goroutine.
	OnWrite func(Write)
	// Watch names kinds that are listed whether or not a root needs them.
	Watch map[string]Query
	// Observe, if set, is shown the watched kinds before each plan, for roots that depend on what the cloud has.
	// It is called from the loop's own goroutine, may set and forget roots, and must not block.
	Observe func(Snapshot)
}

// Write is a step that the loop has taken.
type Write struct {
	Change *Change
	// Step is Create, Update or Delete.
	Step Action
	// Diffs are those of the change that the step went towards.
	Diffs []Diff
	Err   error
}

// Impacts returns what a delete has destroyed or detached. An update may take several steps, and its Diffs say what this one did.
func (w Write) Impacts() []Impact {
	if w.Step != Delete {
		return nil
	}
	return approvedAlready(slices.Clone(w.Change.Impacts))
}

// Loop keeps one scope of one cloud equal to its roots: it observes, plans, starts the writes that are ready,
// and repeats. Only one of Preview, Settle and Run may be running; the other methods may be called at any time.
type Loop struct {
	options Options
	kinds   map[string]*Driver
	clock   clock

	mu       sync.Mutex
	roots    map[Key]*Root
	ordered  []*Root
	wake     chan struct{}
	listedAt map[string]time.Time
	// refreshed holds, by kind, when a list was last asked for.
	refreshed map[string]time.Time

	// The rest belongs to the goroutine that drives the loop. Calls to the cloud hand their results back through done.
	view      view
	memory    memory
	done      chan finish
	calls     int
	writing   map[string]int
	queue     [][]*node
	notBefore time.Time
	stoppedAt time.Time
	// wroteAt is when the cloud last took a write, and freedAt when it last took one that removed something.
	wroteAt, freedAt time.Time
	// sweptAt is when the steady round of lists last began.
	sweptAt, nextSweep time.Time
}

// NewLoop returns a loop with no roots.
func NewLoop(drivers []*Driver, options Options) *Loop {
	options.Timing = options.Timing.WithDefaults()
	if options.Concurrency <= 0 {
		options.Concurrency = 8
	}
	return &Loop{
		options: options, kinds: byName(drivers), roots: map[Key]*Root{}, wake: make(chan struct{}, 1),
		view: view{}, memory: memory{}, done: make(chan finish), writing: map[string]int{}, refreshed: map[string]time.Time{},
	}
}

// Set adds a root or replaces it. To have its resources removed, set it with another Fate.
// The caller must not change the root's wants afterwards.
func (l *Loop) Set(root Root) {
	root.claimant = l.claimantOf(root.Key)
	root.needs = needsOf(l.kinds, root)
	l.edit(func() { l.roots[root.Key] = &root })
}

// Forget stops looking after a root, and leaves its resources as they are.
func (l *Loop) Forget(root Key) { l.edit(func() { delete(l.roots, root) }) }

// Replan has the loop plan again, for when a root's Consent would now answer otherwise.
func (l *Loop) Replan() { l.edit(func() {}) }

// ListedAt returns, for each kind in use, when its latest complete list began.
func (l *Loop) ListedAt() map[string]time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.listedAt
}

func (l *Loop) publishAges() {
	listedAt := map[string]time.Time{}
	for kind, kv := range l.view {
		if !kv.listedAt.IsZero() {
			listedAt[kind] = kv.listedAt
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listedAt = listedAt
}

func (l *Loop) edit(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	l.ordered = nil
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *Loop) snapshot() []*Root {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ordered == nil {
		l.ordered = slices.SortedFunc(maps.Values(l.roots), func(a, b *Root) int { return a.Key.Compare(b.Key) })
	}
	return l.ordered
}

// Preview reads what it needs and returns all that would change, given consent to everything. It never writes.
func (l *Loop) Preview(ctx context.Context) (*Plan, error) {
	p, err := l.drive(ctx, mode{preview: true, once: true}, func(p *Plan, _ []*Root) bool { return !p.demand.open })
	if err == nil {
		l.foresee(ctx, p)
	}
	return p, err
}

// Settle runs until nothing more can be done, and returns the last plan, even if ctx ends first.
// progress is shown each plan on the way.
func (l *Loop) Settle(ctx context.Context, progress func(*Plan)) (*Plan, error) {
	var lookedAt time.Time
	return l.drive(ctx, mode{once: true}, func(p *Plan, _ []*Root) bool {
		progress(p)
		if p.Progressing() {
			return false
		}
		// One write can do another's work, as when two VMs share a rule, so what is held gets a last look.
		held := p.held()
		if len(held) == 0 || l.wroteAt.Before(lookedAt) {
			return true
		}
		lookedAt = l.clock.now()
		l.view.touch(held, lookedAt)
		l.Replan()
		return false
	})
}

// Run runs until ctx ends, or until planning panics. It can then be called again, and reads everything afresh.
// report is called, from the loop's own goroutine, for each root that was set, or
// whose resources or standing have changed; it must not block.
func (l *Loop) Run(ctx context.Context, report func(Report)) (err error) {
	defer recoverInto(&err)
	// A panic may have cut short the handling of a read or a write.
	defer func() {
		if ctx.Err() == nil {
			l.view, l.writing = view{}, map[string]int{}
			for _, m := range l.memory {
				m.writing = false
			}
		}
	}()
	reporter := reporter{report: report}
	_, err = l.drive(ctx, mode{preview: l.options.DryRun}, func(p *Plan, roots []*Root) bool {
		reporter.tell(p, roots)
		return false
	})
	return err
}

type mode struct{ preview, once bool }

func (l *Loop) drive(ctx context.Context, m mode, enough func(*Plan, []*Root) bool) (*Plan, error) {
	// Someone may have taken their time over the last plan.
	if time.Since(l.stoppedAt) > 2*l.options.Timing.PollInterval {
		l.notBefore, l.sweptAt = later(l.notBefore, l.clock.now()), time.Time{}
	}
	reads, stopReads := context.WithCancel(ctx)
	writes, stopWrites := context.WithCancel(context.WithoutCancel(ctx))
	defer l.stop(stopReads, stopWrites)
	for name, kind := range l.kinds {
		if kind.notify != nil && (!m.preview || !m.once) {
			stop := kind.notify(func() { l.Refresh(name) })
			defer stop()
		}
	}

	for {
		began := l.clock.now()
		refreshed := l.observe()
		roots := l.snapshot()
		l.greet(roots, began)
		if m.once { // A controller never gives up.
			l.memory.reopen(l.wroteAt, l.freedAt)
		}
		p := plan(inputs{
			Options: l.options, kinds: l.kinds, roots: roots, view: l.view, memory: l.memory,
			now: began, notBefore: l.notBefore, refreshed: refreshed, preview: m.preview, once: m.once,
		})
		if len(p.rivalled) > 0 {
			l.giveWay(p.rivalled, began)
			continue
		}
		l.remember(p, roots, began)
		l.publishAges()
		if enough(p, roots) {
			return p, nil
		}
		if ctx.Err() != nil {
			return p, context.Cause(ctx)
		}
		if !m.preview {
			l.queue = l.line(p)
			l.startWrites(writes)
		}
		next := earlier(l.startReads(reads, p, l.period(roots, m)), p.demand.replanAt)
		// Planning takes at most a third of the time, however large the plan.
		l.pause(ctx, writes, time.Now().Add(2*time.Since(began)), next, p.atRest())
		// A single preview has no use for a plan from half of the lists.
		for m.preview && m.once && l.calls > 0 && ctx.Err() == nil {
			(<-l.done)()
		}
	}
}

// pause takes in results and keeps the writes going. It returns once there is news, but not before quiet.
// At rest, an unchanged list is no news, which leaves an idle loop with one plan a period.
func (l *Loop) pause(ctx, writes context.Context, quiet, next time.Time, atRest bool) {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	if !next.IsZero() {
		timer.Reset(max(time.Until(next), time.Until(quiet)))
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			return
		case <-l.wake:
			l.queue = nil
		case finish := <-l.done:
			if news := finish(); atRest && !news {
				l.publishAges()
				continue
			}
			if ctx.Err() == nil {
				l.startWrites(writes)
			}
		}
		timer.Reset(time.Until(quiet))
	}
}

const stopGrace = 20 * time.Second

// stop lets the writes under way end, so that their outcome is known, and then gives up on them.
func (l *Loop) stop(stopReads, stopWrites context.CancelFunc) {
	stopReads()
	defer stopWrites()
	defer time.AfterFunc(stopGrace, stopWrites).Stop()
	for l.queue = nil; l.calls > 0; {
		(<-l.done)()
	}
	l.stoppedAt = l.clock.now()
}

// finish takes in the result of a call to the cloud, in the loop's goroutine.
type finish func() (news bool)

// call runs work in the background.
func (l *Loop) call(work func() finish) {
	l.calls++
	go func() {
		finish := work()
		l.done <- func() bool {
			l.calls--
			return finish()
		}
	}()
}

func (l *Loop) period(roots []*Root, m mode) time.Duration {
	period := l.options.Timing.ResyncPeriod
	if m.once {
		// A command follows what it has set going, and has no consent to mend what else it would find.
		return 10 * period
	}
	for _, root := range roots {
		if root.ResyncPeriod > 0 {
			period = min(period, max(root.ResyncPeriod, l.options.Timing.PollInterval))
		}
	}
	return period
}
