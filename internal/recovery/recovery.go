// Package recovery contains panics, so that one bad object or reply does not end a process that serves many.
package recovery

import "plumb.dev/plumb/internal/engine"

// Call returns f's error. If f panics, it logs the stack trace and returns [engine.ErrPanic].
func Call(f func() error) error { return engine.Recovering(f)() }

// Do is Call for a function that returns nothing.
func Do(f func()) error {
	return Call(func() error {
		f()
		return nil
	})
}

// Get is Call for a function that also returns a value.
func Get[T any](f func() (T, error)) (value T, err error) {
	err = Call(func() (err error) {
		value, err = f()
		return err
	})
	return value, err
}
