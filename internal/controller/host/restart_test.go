package host

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestSuperviseBacksOffAfterPanics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var delays []int
		failedAt := time.Now()
		testSettings().Supervise(ctx, "test", func(context.Context) {
			delays = append(delays, int(time.Since(failedAt).Seconds()))
			defer func() { failedAt = time.Now() }()
			switch len(delays) {
			case 9:
				time.Sleep(time.Hour)
			case 10:
				cancel()
			}
			panic("a bug")
		})
		if want := []int{0, 1, 2, 4, 8, 16, 32, 64, 64, 1}; !slices.Equal(delays, want) {
			t.Errorf("got the delays %v, want %v", delays, want)
		}
	})
}
