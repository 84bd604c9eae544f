package host

import (
	"sync/atomic"
	"time"

	"plumb.dev/plumb/internal/engine/retry"
)

// Tracker is what a controller remembers about one object from pass to pass. The zero value is ready for use.
type Tracker struct {
	// SettledGeneration is the latest generation of the object that the cloud has matched, or zero.
	SettledGeneration atomic.Int64
	// createPendingUntil belongs to the goroutine that sets the object's root.
	createPendingUntil time.Time
}

// IsDrift reports whether a difference between this generation and the cloud is drift, and not an edit:
// the cloud has matched the generation before, so it is the cloud that has changed.
func (t *Tracker) IsDrift(generation int64) bool {
	return generation != 0 && t.SettledGeneration.Load() == generation
}

// AwaitCreate notes that a create for the object may take effect until the given time. It never shortens the wait.
func (t *Tracker) AwaitCreate(until time.Time) {
	t.createPendingUntil = retry.Later(t.createPendingUntil, until)
}

// AwaitEarlierProcess is for an object that has its finalizer when it is first seen. The process that added the
// finalizer may have died with a create in flight. A dry run creates nothing, so it need not wait.
func (t *Tracker) AwaitEarlierProcess(s *Settings) {
	if !s.DryRun {
		t.AwaitCreate(time.Now().Add(s.Timing.CreationGracePeriod()))
	}
}

// CreatePendingUntil returns the value for the field of that name in the object's root.
func (t *Tracker) CreatePendingUntil() time.Time { return t.createPendingUntil }
