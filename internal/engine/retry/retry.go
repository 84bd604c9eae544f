// Package retry decides when a request that failed is tried again. No error is permanent.
package retry

import (
	"errors"
	"time"

	"plumb.dev/plumb/internal/engine"
)

// Failure is a request that has failed once or more in a row.
type Failure struct {
	Err   error
	At    time.Time
	Count int
	// ConflictAt is when a try last found something else in the way.
	ConflictAt time.Time
}

// Again returns the failure that follows f, which is nil if there was none.
func (f *Failure) Again(err error, now time.Time) *Failure {
	next := &Failure{Err: err, At: now, Count: 1}
	if f != nil {
		next.Count, next.ConflictAt = f.Count+1, f.ConflictAt
	}
	if engine.ClassOf(err) == engine.Conflict {
		next.ConflictAt = now
	}
	return next
}

// Persistent reports whether it is time to stop expecting the next try to work. f may be nil.
func (f *Failure) Persistent() bool {
	if f == nil {
		return false
	}
	switch engine.ClassOf(f.Err) {
	case engine.Refused, engine.OverQuota, engine.NoService:
		return true
	case engine.Stale:
		return f.Count >= 20
	default:
		return f.Count >= 6
	}
}

// NextTry paces the next try by the error's class.
func (f *Failure) NextTry(t engine.Timing) time.Time {
	// The wait doubles from half a poll interval up to two resync periods.
	backoff := func(failures int) time.Duration { return min(t.PollInterval/4<<min(failures, 16), 2*t.ResyncPeriod) }
	wait := backoff(f.Count)
	switch engine.ClassOf(f.Err) {
	case engine.Stale:
		wait = backoff(f.Count-1) / 10
	case engine.Refused, engine.OverQuota, engine.NoService:
		wait = backoff(f.Count + 4)
	}
	if e, ok := errors.AsType[*engine.Error](f.Err); ok {
		wait = max(wait, e.RetryAfter)
	}
	return f.At.Add(wait)
}

// Earlier returns the earlier of two times. The zero time means never.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
