package engine_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/enginetest"
	"plumb.dev/plumb/internal/engine/loop"
)

// BenchmarkPlan times one pass of a controller over 10,000 objects whose resources have been read:
// with nothing to do, with one server being built, and with one change that lacks approval.
func BenchmarkPlan(b *testing.B) {
	for _, scenario := range []struct{ name, declared, existing string }{
		{"idle", "Server/extra", "Server/extra name=extra -mark=extra"},
		{"busy", "Server/extra", "Server/extra name=extra -mark=extra -phase=busy"},
		{"held", "Server/extra size=large", "Server/extra name=extra -mark=extra"},
	} {
		b.Run(scenario.name, func(b *testing.B) {
			l := settledLoop(b, scenario.declared, scenario.existing)
			for b.Loop() {
				_, err := l.Settle(cancelled(b), func(*engine.Plan) {})
				if reports := l.Reports(); len(reports) != 10_000 {
					b.Fatalf("got %d reports and the error %v", len(reports), err)
				}
			}
		})
	}
}

// settledLoop returns a loop that has read a network, 9,998 ports and one more object.
func settledLoop(b *testing.B, declared, existing string) *loop.Loop {
	var roots, resources strings.Builder
	for i := range 9998 {
		fmt.Fprintf(&roots, "Port/p%d network=shop\n", i)
		fmt.Fprintf(&resources, "Port/p%d name=p%[1]d network=shop -mark=p%[1]d\n", i)
	}
	var cloud enginetest.Cloud
	cloud.Edit(resources.String() + "Network/shop name=shop -mark=shop\n" + existing)
	l := loop.New(cloud.Drivers(), engine.Options{Owner: enginetest.Owner})
	for _, root := range enginetest.ParseRoots(roots.String() + "Network/shop\n" + declared) {
		l.Set(root)
	}
	if _, err := l.Preview(b.Context()); err != nil {
		b.Fatal(err)
	}
	return l
}

// cancelled returns a context with which Settle plans once and does nothing.
func cancelled(b *testing.B) context.Context {
	ctx, cancel := context.WithCancel(b.Context())
	cancel()
	return ctx
}
