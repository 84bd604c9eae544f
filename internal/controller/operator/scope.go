package operator

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/recovery"
	"plumb.dev/plumb/internal/sleep"
	"plumb.dev/plumb/internal/text/advice"
)

// scope is one session and one loop, shared by all objects with the same credentials, whichever Secrets hold them.
type scope struct {
	account account
	// login is nil until the first attempt has ended.
	login     atomic.Pointer[login]
	approvals approvals
	stopLogin func()

	// These belong to the goroutine that syncs.
	// draining keeps a loop from being started again while objects wait to leave it.
	draining   bool
	references map[engine.Key]reference
}

type login struct {
	err     error
	session *session
	loop    *host.Loop
}

func (s *scope) loop() *host.Loop { return s.login.Load().loop }

func (s *scope) session() *session { return s.login.Load().session }

func (o *operator) scopeFor(ctx context.Context, a account) *scope {
	if i := slices.IndexFunc(o.scopes, func(s *scope) bool { return reflect.DeepEqual(s.account, a) }); i >= 0 {
		return o.scopes[i]
	}
	s := &scope{account: a}
	ctx, cancel := context.WithCancel(ctx)
	var connecting sync.WaitGroup
	connecting.Go(func() { o.connect(ctx, s) })
	s.stopLogin = func() {
		cancel()
		connecting.Wait()
	}
	o.scopes = append(o.scopes, s)
	return s
}

// connect logs in until it succeeds. New credentials are a new scope, so they do not wait for this one's backoff.
func (o *operator) connect(ctx context.Context, s *scope) {
	backoff := host.LoginBackoff{Timing: o.Timing}
	for {
		session, err := recovery.Get(func() (*session, error) { return s.account.connect(ctx, o.Network, o.QPS) })
		l := &login{err: err, session: session}
		if err == nil {
			l.loop = o.NewLoop(session.name, session.drivers, engine.Options{
				Scope: session.planHeader.ProjectID, Advisor: advice.For("the annotation " + api.AnnotationAdopt),
				OnWrite: func(w engine.Write) { _ = recovery.Do(func() { o.onWrite(w) }) },
			})
		}
		s.login.Store(l)
		o.wake.Send()
		if err == nil || sleep.For(ctx, backoff.Next(err)) != nil {
			return
		}
	}
}

func (s *scope) loggedIn() bool {
	l := s.login.Load()
	return l != nil && l.err == nil
}

func (o *operator) start(ctx context.Context, s *scope) {
	if s.loggedIn() && !s.loop().Running() && !s.draining && !o.Once {
		s.loop().Start(ctx, func(r engine.Report) { o.onReport(s, r) }, func() { o.loopExited(s) })
	}
}

// loopExited lets the objects that wait for a loop to drain move on. If the loop failed, their status is to say so.
func (o *operator) loopExited(s *scope) {
	o.wake.Send()
	o.mu.Lock()
	defer o.mu.Unlock()
	for key, t := range o.objects {
		if _, assigned, _ := t.state(); assigned.scope == s && s.loop().Failed() {
			o.queueWrite(key)
		}
	}
}

// drain stops the loop, and reports whether its writes under way have ended. It never waits:
// one slow cloud must not hold up the others.
func (s *scope) drain() bool {
	s.draining = s.loggedIn() && s.loop().Running()
	if s.draining {
		s.loop().Stop()
	}
	return !s.draining
}

// close waits for a loop that is draining. It does not wait for the logout, which may be slow.
func (o *operator) close(s *scope) {
	s.stopLogin()
	if s.loggedIn() {
		s.loop().Wait()
		o.logouts.Go(s.session().close)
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
