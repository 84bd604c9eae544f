package engine

import (
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Contained turns a panic in call into an error, so that one odd reply or object does not end a process that
// serves many. The loop does this for each of a kind's functions; a kind needs it for the goroutines that it starts.
func Contained(call func() error) func() error {
	return func() (err error) {
		defer recoverAs(Transient, &err)
		return call()
	}
}

// recoverAs has to be deferred directly.
func recoverAs(class Class, err *error) {
	if value := recover(); value != nil {
		slog.Error("recovered from a panic", "panic", value, "stack", string(debug.Stack()))
		*err = &Error{Class: class, Message: fmt.Sprintf("internal error, please report it: %v", value)}
	}
}
