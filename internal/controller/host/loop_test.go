package host

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"plumb.dev/plumb/internal/engine"
)

func testSettings() *Settings {
	return &Settings{Owner: "test", Timing: engine.Timing{}.WithDefaults(), Log: slog.New(slog.DiscardHandler)}
}

func TestALoopIsRestartedAfterAPanic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plans, exits := 0, make(chan bool, 10)
		loop := testSettings().NewLoop("project", nil, engine.Options{Observe: func(engine.Snapshot) {
			plans++
			if plans == 1 {
				panic("a bug")
			}
		}})
		loop.Set(engine.Root{Key: engine.Key{Kind: "Network", Name: "net"}})
		loop.Start(t.Context(), func(engine.Report) { panic("another bug") }, func() { exits <- loop.Running() })
		synctest.Wait()
		if !loop.Failed() || len(exits) != 1 || !<-exits {
			t.Error("the failure is not shown")
		}
		time.Sleep(2 * time.Second)
		if loop.Failed() || len(exits) != 0 {
			t.Error("the loop has not reported since its failure, or a panic in the report has ended it")
		}
		loop.Stop()
		if stillRunning := <-exits; stillRunning {
			t.Error("the exit was announced while the loop counted as running")
		}
	})
}

func TestASuccessorStopsTheLoopAndInheritsItsWait(t *testing.T) {
	first, second := testSettings().NewLoop("project", nil, engine.Options{}), testSettings().NewLoop("project", nil, engine.Options{})
	first.inherited = time.Now().Add(time.Hour)
	first.Start(t.Context(), func(engine.Report) {}, func() {})
	second.Succeed(first)
	if first.Running() || !second.inherited.Equal(first.inherited) {
		t.Errorf("running: %t; the successor waits until %v, want %v", first.Running(), second.inherited, first.inherited)
	}
}

func TestTheCacheAgeOfAScopeIsItsOldest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		track := func(age time.Duration) func() {
			return TrackCacheAge("project", func() map[string]time.Time { return map[string]time.Time{"Port": time.Now().Add(-age)} })
		}
		defer track(time.Second)()
		stop := track(time.Minute)
		both := testutil.ToFloat64(CacheAges)
		stop()
		if one := testutil.ToFloat64(CacheAges); both != 60 || one != 1 {
			t.Errorf("got the ages %v and %v, want 60 and 1", both, one)
		}
	})
}
