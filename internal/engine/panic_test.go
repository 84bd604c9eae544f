package engine

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
)

func TestAPanicInAKindFailsOnlyItsOwnObject(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.DiscardHandler))
	trip := func(name string) {
		if name == "odd" {
			panic("tripped")
		}
	}
	for name, spoil := range map[string]func(*Kind[thing, struct{}, thing]){
		"Desire": func(k *Kind[thing, struct{}, thing]) {
			k.Desired = func(_ thing, r *Resolver) thing {
				trip(r.Name(""))
				return thing{Name: r.Name("")}
			}
		},
		"Complete": func(k *Kind[thing, struct{}, thing]) {
			k.LateInitialize = func(want *thing, _ thing) { trip(want.Name) }
		},
		"Create": func(k *Kind[thing, struct{}, thing]) {
			create := k.Create
			k.Create = func(ctx context.Context, t thing, stamp Stamp) (Resource[thing], error) {
				trip(t.Name)
				return create(ctx, t, stamp)
			}
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			cloud := &fakeCloud{}
			kind := cloud.kind()
			spoil(&kind)
			loop := NewLoop([]*Driver{kind.Driver()}, Options{Owner: "test"})
			loop.Set(thingRoot("odd"))
			loop.Set(thingRoot("plain"))

			last, err := loop.Settle(t.Context(), func(*Plan) {})
			if err != nil {
				t.Fatal(err)
			}
			if odd, plain := last.Changes[0], last.Changes[1]; !strings.Contains(odd.Reason, ErrPanic.Error()) || plain.Status != Settled || plain.Observed == nil {
				t.Errorf("after a panic in %s, the odd object is %s (%s) and the other %s", name, odd.Status, odd.Reason, plain.Status)
			}
		})
	}
}

func TestRunReturnsAPanicAsAnError(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.DiscardHandler))
	loop := NewLoop(nil, Options{Owner: "test", Observe: func(Snapshot) { panic("tripped") }})
	if err := loop.Run(t.Context(), func(Report) {}); err == nil || !strings.Contains(err.Error(), ErrPanic.Error()) {
		t.Errorf("Run returned %v", err)
	}
}
