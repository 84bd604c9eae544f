package operator

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/recovery"
)

// scope is one session and one loop, shared by all objects with the same credentials, whichever Secrets hold them.
type scope struct {
	account account
	// login is nil until the first attempt has ended.
	login     atomic.Pointer[login]
	approvals approvals
	hangUp    func()
	// failed is set from when the loop stops with an error until it reports again.
	failed atomic.Bool

	// These belong to the goroutine that syncs. ended is nil until the loop is started, and closed when it has stopped.
	cancel func()
	ended  chan struct{}
	// draining keeps a loop from being started again while objects wait to leave it.
	draining   bool
	references map[engine.Key]reference
}

type login struct {
	err     error
	session *session
	loop    *engine.Loop
}

func (s *scope) loop() *engine.Loop { return s.login.Load().loop }

func (s *scope) session() *session { return s.login.Load().session }

func (s *scope) name() string { return s.session().name }

func (o *operator) scopeFor(ctx context.Context, a account) *scope {
	if i := slices.IndexFunc(o.scopes, func(s *scope) bool { return reflect.DeepEqual(s.account, a) }); i >= 0 {
		return o.scopes[i]
	}
	s := &scope{account: a}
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

// connect spaces out its attempts, since a cloud may lock an account. New credentials are a new scope, and do not wait.
func (o *operator) connect(ctx context.Context, s *scope) {
	for wait := 5 * o.Timing.PollInterval; ; wait = min(2*wait, 10*o.Timing.ResyncPeriod) {
		var session *session
		err := recovery.Call(func() (err error) {
			session, err = s.account.connect(ctx, o.Network, o.QPS)
			return err
		})
		l := &login{err: err, session: session}
		if err == nil {
			l.loop = engine.NewLoop(session.drivers, engine.Options{
				Owner: o.Owner, Scope: session.heading.ProjectID, Concurrency: o.Concurrency, Timing: o.Timing, DryRun: o.DryRun,
				AdoptHint: "the annotation " + api.AnnotationAdopt,
				OnWrite:   func(w engine.Write) { _ = recovery.Do(func() { o.wrote(w) }) },
			})
		}
		s.login.Store(l)
		o.poke()
		if err == nil {
			return
		}
		if engine.ClassOf(err) == engine.Refused {
			wait = max(wait, 30*o.Timing.PollInterval)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func (s *scope) running() bool {
	select {
	case <-s.ended:
		return false
	default:
		return s.ended != nil
	}
}

func (o *operator) start(ctx context.Context, s *scope) {
	if l := s.login.Load(); l == nil || l.err != nil || s.running() || s.draining || o.Once {
		return
	}
	ctx, s.cancel = context.WithCancel(ctx)
	ended := make(chan struct{})
	s.ended = ended
	views.add(s)
	go func() {
		recovery.Restart(ctx, o.Log.With("scope", s.name()), o.Timing.PollInterval, func() error { return o.runLoop(ctx, s) })
		close(ended)
		o.poke()
	}()
}

// runLoop runs the loop until ctx ends or it fails. After a failure, its objects' status says so.
func (o *operator) runLoop(ctx context.Context, s *scope) error {
	err := recovery.Call(func() error {
		return s.loop().Run(ctx, func(r engine.Report) {
			s.failed.Store(false)
			_ = recovery.Do(func() { o.receive(s, r) })
		})
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s.failed.Store(true)
	o.mu.Lock()
	defer o.mu.Unlock()
	for key, t := range o.objects {
		if _, given, _ := t.state(); given.scope == s {
			o.rewrite(key)
		}
	}
	return err
}

// drain stops the loop, and reports whether its writes under way have ended. It never waits:
// one slow cloud must not hold up the others.
func (s *scope) drain() bool {
	s.draining = s.running()
	if s.draining {
		s.cancel()
	}
	return !s.draining
}

// close waits for the loop, if that has not drained. It does not wait for the logout, which a cloud may be slow over.
func (o *operator) close(s *scope) {
	s.hangUp()
	if !s.drain() {
		<-s.ended
	}
	views.remove(s)
	if l := s.login.Load(); l != nil && l.err == nil {
		o.logouts.Go(l.session.close)
	}
}

func (o *operator) closeScopes() {
	for _, s := range o.scopes {
		s.drain()
	}
	for _, s := range o.scopes {
		o.close(s)
	}
	o.logouts.Wait()
}
