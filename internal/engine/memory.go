package engine

import (
	"errors"
	"time"
)

// subject is what a write is about. It has an id only where no object names the resource alone.
type subject struct {
	key Key
	id  string
}

// memory is what the loop knows beyond the view: its own recent writes. It can delay a write, but never
// stands in for consent: even deleting a duplicate that the loop has just created is put to the root.
type memory map[subject]*memo

type memo struct {
	root Key
	// since is when the want first appeared. Only a later list can show that its resource is absent.
	since time.Time
	// id is the resource that the want was last bound to, and deleted the last one that this loop deleted.
	id, deleted string
	// condemned is one whose delete got no clear answer, or whose replacement has been approved.
	// If it goes, it has not vanished.
	condemned string
	// blank says that the resource with id has never held data, so that nothing is lost if it goes.
	blank bool
	// released is the last resource whose mark this loop set out to remove.
	released string

	writing bool
	// triedAt is when the latest write began.
	triedAt time.Time
	// alone says that a bulk create failed with this one in it, and did not say whose fault that was.
	alone bool
	// last is the latest write that the cloud took.
	last struct {
		gist string
		at   time.Time
		// repeats counts how often in a row the same write was needed.
		repeats int
		// slow writes show their effect only later.
		slow, disruptive bool
	}
	// fault is the failure of the write whose gist is failed.
	fault  *fault
	failed string
	// doubt is set by a create with no clear answer: only a list begun after this time shows that it failed.
	doubt time.Time
	// removed holds the records of the entries that this loop has taken out. bare is since when there has been
	// another record with no entry.
	removed []Record
	bare    time.Time
	// doomed is since when nothing has held up the resource's delete.
	doomed time.Time

	// made is the resource that this loop created, and births how many it has made without one becoming ready.
	made   string
	madeAt time.Time
	births int
	// spare is a resource that this loop made beside another of the same mark, and until when it may take it back.
	spare struct {
		id    string
		until time.Time
	}
	// generation is the root's. An edit may be the cure, so it starts the count again.
	generation int64
}

// forgetDeletion is for an id that is in use again, as a key pair's name is after its replacement.
func (m *memo) forgetDeletion(id string) {
	if m.deleted == id {
		m.deleted = ""
	}
	if m.condemned == id {
		m.condemned = ""
	}
}

// fault is an error that keeps coming back.
type fault struct {
	err   error
	at    time.Time
	count int
	// conflictAt is when a try last found something else in the way.
	conflictAt time.Time
}

func (f *fault) again(err error, now time.Time) *fault {
	next := &fault{err: err, at: now, count: 1}
	if f != nil {
		next.count, next.conflictAt = f.count+1, f.conflictAt
	}
	if ClassOf(err) == Conflict {
		next.conflictAt = now
	}
	return next
}

// reopen forgets the lasting faults that a later write may have cured: a conflict after any write,
// and a full quota after a write that removed something.
func (m memory) reopen(wroteAt, freedAt time.Time) {
	for _, memo := range m {
		f := memo.fault
		if f == nil || !f.lasting() {
			continue
		}
		wayCleared := !f.conflictAt.IsZero() && wroteAt.After(f.conflictAt)
		quotaFreed := ClassOf(f.err) == OverQuota && freedAt.After(memo.triedAt)
		if wayCleared || quotaFreed {
			memo.fault, memo.failed = nil, ""
		}
	}
}

// lasting reports whether it is time to stop expecting the next try to work.
func (f *fault) lasting() bool {
	switch ClassOf(f.err) {
	case Refused, OverQuota, NoService:
		return true
	case Stale:
		return f.count >= 20
	default:
		return f.count >= 6
	}
}

// retryAt paces the next try by the error's class. No error is permanent.
func (f *fault) retryAt(t Timing) time.Time {
	wait := t.backoff(f.count)
	switch ClassOf(f.err) {
	case Stale:
		wait = t.backoff(f.count-1) / 10
	case Refused, OverQuota, NoService:
		wait = t.backoff(f.count + 4)
	}
	if e, ok := errors.AsType[*Error](f.err); ok {
		wait = max(wait, e.RetryAfter)
	}
	return f.at.Add(wait)
}

// Timing sets the loop's paces. Zero values mean the defaults.
type Timing struct {
	// ResyncPeriod is the steady pace of reads: 30 s.
	ResyncPeriod time.Duration
	// PollInterval is the pace for what has just entered a transition: 1 s. The loop's other waits are multiples of it.
	PollInterval time.Duration
}

// WithDefaults fills in the zero values.
func (t Timing) WithDefaults() Timing {
	if t.ResyncPeriod == 0 {
		t.ResyncPeriod = 30 * time.Second
	}
	if t.PollInterval == 0 {
		t.PollInterval = time.Second
	}
	return t
}

// backoff doubles from half a pace up to two periods.
func (t Timing) backoff(failures int) time.Duration {
	return min(t.PollInterval/4<<min(failures, 16), 2*t.ResyncPeriod)
}

// poll is the pace for a transition of this age, which slows to the steady one if it lingers.
func (t Timing) poll(age time.Duration) time.Duration {
	return min(max(age/20, t.PollInterval), t.ResyncPeriod)
}

// rebirth is the wait before a resource that keeps failing at birth is made again, which can cost a whole download.
func (t Timing) rebirth(births int) time.Duration {
	return min(4*t.PollInterval<<min(births, 16), 30*t.ResyncPeriod)
}

// CreationGracePeriod is how long a create with no clear answer may take to show in a list.
func (t Timing) CreationGracePeriod() time.Duration { return 10 * t.PollInterval }

// settle is how long a usable resource that is about to change counts as not yet settled.
func (t Timing) settle() time.Duration { return 15 * t.PollInterval }

// patience is how long an accepted write may show no effect.
func (t Timing) patience() time.Duration { return 120 * t.PollInterval }
