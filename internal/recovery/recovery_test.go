package recovery

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestRestartBacksOffAfterErrorsAndPanics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var delays []int
		failedAt := time.Now()
		Restart(ctx, slog.New(slog.DiscardHandler), time.Second, func() error {
			delays = append(delays, int(time.Since(failedAt).Seconds()))
			defer func() { failedAt = time.Now() }()
			switch len(delays) {
			case 1:
				panic("a bug")
			case 9:
				time.Sleep(time.Hour)
			case 10:
				cancel()
			}
			return errors.New("failed")
		})
		if want := []int{0, 1, 2, 4, 8, 16, 32, 64, 64, 1}; !slices.Equal(delays, want) {
			t.Errorf("got the delays %v, want %v", delays, want)
		}
	})
}
