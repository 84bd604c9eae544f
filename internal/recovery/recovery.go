// Package recovery contains panics, so that one bad object or reply does not end a process that serves many.
package recovery

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// ErrPanic replaces a panic. The panic's value goes only to the log, because a tenant can read an error in a status.
var ErrPanic = errors.New("internal error; the log has the stack trace, please report it")

// Call returns f's error. If f panics, it logs the stack trace and returns ErrPanic.
func Call(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			slog.Error("Recovered from a panic", "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
			err = ErrPanic
		}
	}()
	return f()
}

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
