package client

import (
	"context"
	"errors"
	"sync"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/recovery"
)

// Refused logins are spaced so that at most four fall within three minutes: a fifth would lock the account.
const (
	firstLoginPause = 3 * time.Second
	loginPauseRatio = 4
	maxLoginPause   = 5 * time.Minute
)

var errClosed = failure(engine.Transient, "the session with vCenter has been closed")

// login lets all the callers who find a session expired share one new login.
type login struct {
	perform func(context.Context) error

	mu        sync.Mutex
	successes int
	latest    *attempt
	pause     time.Duration
	notBefore time.Time
	closed    bool
}

type attempt struct {
	done chan struct{}
	err  error
}

// count distinguishes one session from the next.
func (l *login) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.successes
}

// renew replaces the session that count has named, unless that has been done. The login runs under life, so that
// a caller who gives up neither fails the others nor leaves a session behind.
func (l *login) renew(ctx, life context.Context, expired int) error {
	l.mu.Lock()
	switch {
	case l.closed:
		l.mu.Unlock()
		return errClosed
	case l.successes != expired:
		l.mu.Unlock()
		return nil
	case l.latest == nil || l.latest.isOver() && !time.Now().Before(l.notBefore):
		l.latest = &attempt{done: make(chan struct{})}
		go l.try(life, l.latest)
	}
	shared := l.latest
	l.mu.Unlock()

	select {
	case <-shared.done:
		return shared.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *login) try(ctx context.Context, a *attempt) {
	a.err = recovery.Call(func() error { return l.perform(ctx) })
	l.mu.Lock()
	defer l.mu.Unlock()
	defer close(a.done)
	if a.err == nil {
		l.successes++
		l.pause = 0
	} else if refusal, ok := errors.AsType[*engine.Error](a.err); ok && refusal.Class == engine.Refused {
		l.pause = min(max(l.pause*loginPauseRatio, firstLoginPause), maxLoginPause)
		l.notBefore = time.Now().Add(l.pause)
		refusal.RetryAfter = l.pause
	}
}

func (a *attempt) isOver() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// close allows no more logins, and waits for one under way, whose session would otherwise miss the logout.
func (l *login) close(ctx context.Context) {
	l.mu.Lock()
	l.closed = true
	latest := l.latest
	l.mu.Unlock()
	if latest != nil {
		select {
		case <-latest.done:
		case <-ctx.Done():
		}
	}
}
