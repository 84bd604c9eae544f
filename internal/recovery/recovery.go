// Package recovery contains panics, so that one bad object or reply does not end a process that serves many.
package recovery

import (
	"context"
	"log/slog"
	"time"

	"plumb.dev/plumb/internal/engine"
)

// Call returns f's error. If f panics, it logs the stack trace and returns [engine.ErrPanic].
func Call(f func() error) error { return engine.Recovering(f)() }

// Do is Call for a function that returns nothing.
func Do(f func()) error {
	return Call(func() error {
		f()
		return nil
	})
}

// maxDelayFactor is how far the delay between restarts can grow.
const maxDelayFactor = 64

// Restart calls run until it returns nil or ctx ends. After an error or a panic it waits for delay, which doubles
// for as long as run keeps failing.
func Restart(ctx context.Context, log *slog.Logger, delay time.Duration, run func() error) {
	for wait := delay; ; wait = min(2*wait, maxDelayFactor*delay) {
		began := time.Now()
		err := Call(run)
		if err == nil || ctx.Err() != nil {
			return
		}
		if time.Since(began) > maxDelayFactor*delay {
			wait = delay
		}
		log.Error("Restarting after a failure", "delay", wait, "error", err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}
