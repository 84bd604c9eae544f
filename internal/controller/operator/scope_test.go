package operator

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/util/workqueue"

	"plumb.dev/plumb/internal/engine"
)

func TestALoopIsRestartedAfterAPanic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := &operator{Options: Options{Timing: engine.Timing{}.WithDefaults(), Log: slog.New(slog.DiscardHandler)}}
		o.writes = workqueue.NewTypedRateLimitingQueue(retries[engine.Key](o.Timing))
		defer o.writes.ShutDown()
		plans := 0
		loop := engine.NewLoop(nil, engine.Options{Owner: "test", Observe: func(engine.Snapshot) {
			plans++
			if plans == 1 {
				panic("a bug")
			}
		}})
		loop.Set(engine.Root{Key: engine.Key{Kind: "Network", Name: "net"}})
		s := &scope{hangUp: func() {}}
		s.login.Store(&login{session: &session{close: func() {}}, loop: loop})
		o.scopes = []*scope{s}
		defer o.closeScopes()

		o.start(t.Context(), s)
		synctest.Wait()
		if !s.failed.Load() {
			t.Error("the scope does not show the failure")
		}
		time.Sleep(2 * o.Timing.PollInterval)
		if s.failed.Load() {
			t.Error("the loop has not reported since its failure")
		}
	})
}
