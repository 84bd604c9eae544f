package operator

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloudconfig"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/openstack"
	"plumb.dev/plumb/internal/openstack/client"
)

// scope is one session and one loop, shared by all objects with the same credentials, whichever Secrets hold them.
type scope struct {
	config cloudconfig.OpenStack
	// login is nil until the first attempt has ended.
	login     atomic.Pointer[login]
	approvals approvals
	hangUp    func()

	// These belong to the goroutine that syncs. halt is nil while the loop is not running.
	halt       func()
	references map[engine.Key]reference
}

type login struct {
	err     error
	session *client.Session
	loop    *engine.Loop
}

func (s *scope) loop() *engine.Loop { return s.login.Load().loop }

// name is what a status remembers of the scope. It stays the same when the credentials are replaced.
func (s *scope) name() string {
	session := s.login.Load().session
	return session.Region + "/" + session.ProjectID
}

func (o *operator) scopeFor(ctx context.Context, config cloudconfig.OpenStack) *scope {
	config.Cloud = ""
	if i := slices.IndexFunc(o.scopes, func(s *scope) bool { return reflect.DeepEqual(s.config, config) }); i >= 0 {
		return o.scopes[i]
	}
	s := &scope{config: config}
	ctx, cancel := context.WithCancel(ctx)
	var connecting sync.WaitGroup
	connecting.Go(func() { o.connect(ctx, s) })
	s.hangUp = func() {
		cancel()
		connecting.Wait()
	}
	o.scopes = append(o.scopes, s)
	return s
}

// connect spaces out its attempts, since Keystone may lock an account. New credentials are a new scope, and do not wait.
func (o *operator) connect(ctx context.Context, s *scope) {
	for wait := 5 * o.Timing.Pace; ; wait = min(2*wait, 10*o.Timing.Period) {
		session, err := client.Connect(ctx, s.config, client.Options{QPS: o.QPS, UserAgent: "plumb-operator", Observe: countRequest})
		l := &login{err: err, session: session}
		if err == nil {
			l.loop = engine.NewLoop(openstack.Drivers(session), engine.Options{
				Owner: o.Owner, Scope: session.ProjectID, Concurrency: o.Concurrency, Timing: o.Timing, DryRun: o.DryRun,
				AdoptHint: "the annotation " + api.AnnotationAdopt, OnWrite: o.wrote,
			})
		}
		s.login.Store(l)
		if o.poke(); err == nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func (o *operator) start(ctx context.Context, s *scope) {
	if s.halt != nil || o.Once {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	// Run ends only with its context.
	running.Go(func() { _ = s.loop().Run(ctx, func(r engine.Report) { o.receive(s, r) }) })
	views.add(s)
	s.halt = func() {
		cancel()
		running.Wait()
	}
}

// stop returns once the loop's writes under way have ended.
func (s *scope) stop() {
	if s.halt != nil {
		s.halt()
		s.halt = nil
	}
}

func (o *operator) closeScopes(unused func(*scope) bool) {
	var closing sync.WaitGroup
	o.scopes = slices.DeleteFunc(o.scopes, func(s *scope) bool {
		if !unused(s) {
			return false
		}
		closing.Go(func() {
			s.hangUp()
			s.stop()
			views.remove(s)
			if l := s.login.Load(); l != nil && l.err == nil {
				l.session.Close()
			}
		})
		return true
	})
	closing.Wait()
}
