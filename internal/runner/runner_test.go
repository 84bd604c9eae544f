package runner

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"plumb.dev/plumb/internal/engine"
)

func TestOnlyTheTimeoutIsReportedAsOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hang := func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		}
		config := Config{Timeout: time.Minute}
		if err := config.Stage(t.Context(), "logging in", hang); !errors.Is(err, ErrTimeout) {
			t.Errorf("got %v, want a timeout", err)
		}
		interrupted, cancel := context.WithCancel(t.Context())
		cancel()
		if err := config.Stage(interrupted, "logging in", hang); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the interrupt", err)
		}
	})
}

func TestAFailedListIsAnErrorOnlyIfThePlanNeedsIt(t *testing.T) {
	down := errors.New("it is down")
	failed := map[string]error{"Port": down, "Network": down, "LoadBalancer": &engine.Error{Class: engine.NoService}}
	unknown := []*engine.Change{{Key: engine.Key{Kind: "Port"}, Status: engine.Unknown, Reason: "it is down"}}
	for _, test := range []struct {
		changes    []*engine.Change
		exhaustive bool
		want       string
	}{
		{nil, false, "<nil> [cannot look for leftovers of Network, Port: it is down]"},
		{nil, true, "cannot read Network, Port: it is down []"},
		{unknown, false, "cannot read Port: it is down []"},
	} {
		var warnings []string
		r := &Runner{Config: Config{Warn: func(text string) { warnings = append(warnings, text) }}}
		err := r.CheckReads(&engine.Plan{Changes: test.changes, ListErrors: failed}, test.exhaustive)
		if got := fmt.Sprint(err, warnings); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
