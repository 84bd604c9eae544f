package loop_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/enginetest"
	"plumb.dev/plumb/internal/engine/loop"
	"plumb.dev/plumb/internal/engine/mark"
)

// newLoop returns a loop for the roots, which are written as in the engine's scripts.
func newLoop(drivers []*engine.Driver, roots string) *loop.Loop {
	l := loop.New(drivers, engine.Options{Owner: enginetest.Owner})
	for _, root := range enginetest.ParseRoots(roots) {
		l.Set(root)
	}
	return l
}

func settle(t *testing.T, l *loop.Loop) []*engine.Change {
	t.Helper()
	plan, err := l.Settle(t.Context(), func(*engine.Plan) {})
	if err != nil {
		t.Error(err)
	}
	return plan.Changes
}

func discardLog(t *testing.T) {
	logger := slog.Default()
	t.Cleanup(func() { slog.SetDefault(logger) })
	slog.SetDefault(slog.New(slog.DiscardHandler))
}

func TestAPanicInAKindFailsOnlyItsOwnObject(t *testing.T) {
	discardLog(t)
	trip := func(state engine.Erased) {
		if state.(*enginetest.State).Name == "odd" {
			panic("tripped")
		}
	}
	for name, tc := range map[string]struct {
		odd   string
		spoil func(*engine.Driver)
	}{
		"Desired": {"size=panic", func(*engine.Driver) {}},
		"LateInitialize": {"", func(d *engine.Driver) {
			d.LateInitialize = func(want *engine.Erased, _ engine.Erased) { trip(*want) }
		}},
		"Create": {"", func(d *engine.Driver) {
			create := d.Create
			d.Create = func(ctx context.Context, state engine.Erased, stamp engine.Stamp) (engine.Resource[engine.Erased], error) {
				trip(state)
				return create(ctx, state, stamp)
			}
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			network := engine.IndexKinds(new(enginetest.Cloud).Drivers())[enginetest.Network]
			tc.spoil(network)
			changes := settle(t, newLoop([]*engine.Driver{network}, "Network/plain\nNetwork/odd "+tc.odd))
			if odd, plain := changes[0], changes[1]; !strings.Contains(odd.Reason, engine.ErrPanic.Error()) || plain.Status != engine.Settled || plain.Observed == nil {
				t.Errorf("after a panic in %s, the odd object is %s (%s) and the other %s", name, odd.Status, odd.Reason, plain.Status)
			}
		})
	}
}

func TestRunReturnsAPanicAsAnError(t *testing.T) {
	discardLog(t)
	l := loop.New(nil, engine.Options{Owner: "test", Observe: func(engine.Snapshot) { panic("tripped") }})
	if err := l.Run(t.Context(), func(engine.Report) {}); !errors.Is(err, engine.ErrPanic) {
		t.Errorf("Run returned %v", err)
	}
}

func TestARootThatNeverClaimsDoesNotTakeAnothersEntriesForItsOwn(t *testing.T) {
	// Some 30,000 names are enough for two with the same id as a manager.
	byManager := map[string]string{}
	var claimant, bystander string
	for i := 0; claimant == ""; i++ {
		bystander = fmt.Sprint("n", i)
		manager := mark.ManagerOf(enginetest.Owner, engine.Key{Kind: "Router", Namespace: engine.DefaultNamespace, Name: bystander})
		claimant, byManager[manager] = byManager[manager], bystander
	}
	synctest.Test(t, func(t *testing.T) {
		var cloud enginetest.Cloud
		cloud.Edit("Router/shared name=shared")
		claiming := newLoop(cloud.Drivers(), "Router/"+claimant+" routes=claimed -claim -id=shared")
		claimed := settle(t, claiming)[0]
		if root := claimed.Claimants[0]; !claiming.HasClaimed(root, claimed.Observed) || !claiming.HasClaimedEntry(root, claimed.Observed, "routes", engine.TextEntry("claimed")) {
			t.Fatalf("the claim left no record: %v", claimed.Observed.Stamp)
		}

		plan, err := newLoop(cloud.Drivers(), "Router/"+bystander).Preview(t.Context())
		if err != nil || len(plan.Changes) != 1 || plan.Changes[0].Action != engine.Create {
			t.Errorf("want only the root's own create, got %d changes and the error %v", len(plan.Changes), err)
		}
	})
}

func TestTwoCommandsAtOnceLeaveOneOfEach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cloud := enginetest.Cloud{Latency: 100 * time.Millisecond}
		var commands sync.WaitGroup
		for range 2 {
			commands.Go(func() { settle(t, newLoop(cloud.Drivers(), "Network/shop\nPort/web network=shop")) })
		}
		commands.Wait()
		for _, kind := range []string{enginetest.Network, enginetest.Port} {
			if resources, err := engine.IndexKinds(cloud.Drivers())[kind].List(t.Context(), engine.Query{}); len(resources) != 1 {
				t.Errorf("the cloud has %d of the kind %s (error: %v)", len(resources), kind, err)
			}
		}
	})
}

func TestRefreshShowsAChangeBeforeTheNextResync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var cloud enginetest.Cloud
		var networks atomic.Pointer[engine.Listing]
		l := loop.New(cloud.Drivers(), engine.Options{
			Owner: enginetest.Owner, Watch: map[string]engine.Query{enginetest.Network: {}},
			Observe: func(s engine.Snapshot) { networks.Store(s[enginetest.Network]) },
		})
		go func() { _ = l.Run(t.Context(), func(engine.Report) {}) }()
		time.Sleep(5 * time.Second)

		cloud.Edit("Network/n1")
		time.Sleep(5 * time.Second)
		before := len(networks.Load().Resources)
		l.Refresh(enginetest.Network)
		time.Sleep(time.Second)
		if after := len(networks.Load().Resources); before != 0 || after != 1 {
			t.Errorf("the snapshot had %d networks before the refresh and %d after it", before, after)
		}
	})
}

func TestAPanicInASharedListDoesNotEndThePlan(t *testing.T) {
	discardLog(t)
	var cloud enginetest.Cloud
	cloud.Edit("Group/g1 name=web -mark=web")
	group := engine.IndexKinds(cloud.Drivers())[enginetest.Group]
	group.Field("rules").Shared.Entries = func(engine.Erased) []engine.Entry { panic("tripped") }
	plan, err := newLoop([]*engine.Driver{group}, "Group/web").Preview(t.Context())
	if err != nil || !errors.Is(plan.Changes[0].Err, engine.ErrPanic) {
		t.Errorf("got the error %v, and the reason %q", err, plan.Changes[0].Reason)
	}
}
