package host

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/loop"
	"plumb.dev/plumb/internal/engine/retry"
	"plumb.dev/plumb/internal/recovery"
)

// Loop runs an engine loop in the background. Start, Stop, Wait and Running are for one goroutine.
type Loop struct {
	*loop.Loop
	// Name identifies the project or vCenter, in logs, metrics and statuses.
	Name string

	settings *Settings
	failed   atomic.Bool
	// inherited is the CreatePendingUntil of the loop that this one replaced.
	inherited time.Time
	cancel    context.CancelFunc
	// done is closed while the loop is not running.
	done chan struct{}
}

// NewLoop returns a loop that is not running. It fills in those of the engine's options that s has.
func (s *Settings) NewLoop(name string, drivers []*engine.Driver, options engine.Options) *Loop {
	options.Owner, options.Concurrency, options.Timing, options.DryRun = s.Owner, s.Concurrency, s.Timing, s.DryRun
	l := &Loop{Loop: loop.New(drivers, options), Name: name, settings: s, cancel: func() {}, done: make(chan struct{})}
	close(l.done)
	return l
}

// Start runs the loop until ctx ends or Stop is called, and restarts it if it fails. A panic in report is only logged.
// onExit is called after each failure, and once the loop has stopped.
func (l *Loop) Start(ctx context.Context, report func(engine.Report), onExit func()) {
	ctx, l.cancel = context.WithCancel(ctx)
	done := make(chan struct{})
	l.done = done
	go func() {
		defer onExit()
		defer close(done)
		defer TrackCacheAge(l.Name, l.ListedAt)()
		l.settings.restart(ctx, "loop for "+l.Name, func() error {
			err := l.Run(ctx, func(r engine.Report) {
				l.failed.Store(false)
				_ = recovery.Do(func() { report(r) })
			})
			if ctx.Err() == nil {
				l.failed.Store(true)
				onExit()
			}
			return err
		})
	}()
}

// Failed reports whether the loop has failed, and has not reported since.
func (l *Loop) Failed() bool { return l.failed.Load() }

// Stop asks the loop to stop. It keeps running until its writes under way have ended.
func (l *Loop) Stop() { l.cancel() }

// Wait returns once the loop is not running.
func (l *Loop) Wait() { <-l.done }

// Running reports whether the loop has been started, and has not finished stopping.
func (l *Loop) Running() bool {
	select {
	case <-l.done:
		return false
	default:
		return true
	}
}

// Succeed stops previous and waits for it. Every root that l is given then waits for previous's unanswered creates.
func (l *Loop) Succeed(previous *Loop) {
	previous.Stop()
	previous.Wait()
	l.inherited = retry.Later(previous.inherited, previous.CreatePendingUntil())
}

// Set adds a root or replaces it.
func (l *Loop) Set(root engine.Root) {
	root.CreatePendingUntil = retry.Later(root.CreatePendingUntil, l.inherited)
	l.Loop.Set(root)
}

var (
	cacheAge = prometheus.NewDesc("plumb_view_age_seconds", "Time since the latest complete list of a kind began.", []string{"scope", "kind"}, nil)
	// caches has a *cache as each key.
	caches sync.Map
)

type cache struct {
	scope    string
	listedAt func() map[string]time.Time
}

// TrackCacheAge adds a cache to CacheAges until stop is called. listedAt returns when each kind's latest list began.
func TrackCacheAge(scope string, listedAt func() map[string]time.Time) (stop func()) {
	c := &cache{scope, listedAt}
	caches.Store(c, nil)
	return func() { caches.Delete(c) }
}

// CacheAges is the metric of how long ago each cloud was read. It is computed at each scrape, so it keeps rising if a
// loop is stuck. Where several credentials read one scope, it gives the oldest.
var CacheAges = prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
	ages := map[[2]string]time.Duration{}
	for key := range caches.Range {
		c := key.(*cache)
		for kind, began := range c.listedAt() {
			labels := [2]string{c.scope, kind}
			ages[labels] = max(ages[labels], time.Since(began))
		}
	}
	for labels, age := range ages {
		out <- prometheus.MustNewConstMetric(cacheAge, prometheus.GaugeValue, age.Seconds(), labels[:]...)
	}
})
