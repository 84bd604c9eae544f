package engine

import (
	"fmt"
	"log/slog"
	"runtime/debug"
)

// ErrPanic replaces a panic. The panic's value goes only to the log, because a tenant can read an error in a status.
// It is Unclear, since a write may have been sent.
var ErrPanic error = &Error{Class: Unclear, Message: "internal error; the log has the stack trace, please report it"}

// Recovering turns a panic in call into an error, so that one odd reply or object does not end a process that
// serves many. The loop does this for each of a kind's functions; a kind needs it for the goroutines that it starts.
func Recovering(call func() error) func() error {
	return func() (err error) {
		defer Recover(&err)
		return call()
	}
}

// Recover logs a panic, and sets *err to ErrPanic. It has to be deferred directly.
func Recover(err *error) {
	if value := recover(); value != nil {
		slog.Error("Recovered from a panic", "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
		*err = ErrPanic
	}
}
