package cloudtest

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// Outside lets a program that is no test, such as a benchmark, use a Cloud. It returns what went wrong.
func Outside(work func(T) error) error {
	o := &outside{}
	o.run(func() { o.fail(work(o)) })
	for _, cleanup := range slices.Backward(o.cleanups) {
		o.run(cleanup)
	}
	return o.err
}

// LogIn returns the account of the user of a sandbox that the caller has started.
func LogIn(t T, server *sandbox.Server) *Account {
	t.Helper()
	return logIn(t, httpClient, credentialsOf(t, server.CloudsYAML(), "sandbox"))
}

type outside struct {
	cleanups []func()
	err      error
}

// run gives f a goroutine that Fatal can end.
func (o *outside) run(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	<-done
}

func (o *outside) fail(err error)                    { o.err = errors.Join(o.err, err) }
func (o *outside) Helper()                           {}
func (o *outside) Cleanup(f func())                  { o.cleanups = append(o.cleanups, f) }
func (o *outside) Errorf(format string, args ...any) { o.fail(fmt.Errorf(format, args...)) }
func (o *outside) Fatal(args ...any)                 { o.Fatalf("%s", fmt.Sprint(args...)) }

func (o *outside) Fatalf(format string, args ...any) {
	o.Errorf(format, args...)
	runtime.Goexit()
}
