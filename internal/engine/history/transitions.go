package history

import (
	"maps"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/engine/retry"
)

func (h *History) entry(s Subject) *Entry {
	if h.entries == nil {
		h.entries = map[Subject]*Entry{}
	}
	if h.entries[s] == nil {
		h.entries[s] = &Entry{}
	}
	return h.entries[s]
}

// Wanted notes when each of a root's wants first appeared.
func (h *History) Wanted(root *engine.Root, now time.Time) {
	for i := range root.Wants {
		e := h.entry(Subject{Key: root.Wants[i].Key.Marked()})
		// An edit may be what makes the next create succeed.
		if e.generation != root.Generation {
			e.generation, e.Creates = root.Generation, 0
		}
		if e.WantedSince.IsZero() {
			e.WantedSince = retry.Later(now, root.CreatePendingUntil)
		}
	}
}

// Observation is what a plan has found out about a subject whose resource exists.
type Observation struct {
	Resource *engine.Observed
	// Stale says that the resource has not been read since it was written to.
	Stale bool
	// Unwanted says that no want holds the resource, and Managed that one does and has its mark on it.
	Unwanted, Managed bool
	// Replacing says that the resource's replacement has been approved.
	Replacing bool
	// See [Entry.DeleteReadyAt] and [Entry.UnmatchedRecordSince].
	DeleteReady, UnmatchedRecord bool
	Settled                      bool
}

// Planned keeps what a plan has found out.
func (h *History) Planned(s Subject, o Observation, now time.Time) {
	e, id := h.entry(s), o.Resource.ID
	e.CreatePendingUntil = time.Time{}
	e.DeleteReadyAt = trueSince(o.DeleteReady, e.DeleteReadyAt, now)
	e.UnmatchedRecordSince = trueSince(o.UnmatchedRecord, e.UnmatchedRecordSince, now)
	// A cascade may delete the resource before its own delete is sent.
	if o.Replacing {
		e.DeletingID = id
	}
	justReleased := id == e.releasedID && o.Stale
	if o.Unwanted {
		e.BoundID = ""
	} else if o.Managed && !justReleased {
		e.BoundID, e.NeverHeldData = id, o.Resource.NeverHeldData
	}
	if o.Settled {
		e.forgetDeletion(id)
		*e = Entry{WantedSince: e.WantedSince, BoundID: e.BoundID, DeletedID: e.DeletedID, DuplicateID: e.DuplicateID, DuplicateUntil: e.DuplicateUntil}
	}
}

// trueSince returns since when something has been true, or zero if it is not.
func trueSince(isTrue bool, since, now time.Time) time.Time {
	if !isTrue {
		return time.Time{}
	}
	return retry.Earlier(since, now)
}

// forgetDeletion is for an id that is in use again, as a name that serves as the id is after a replacement.
func (e *Entry) forgetDeletion(id string) {
	if e.DeletedID == id {
		e.DeletedID = ""
	}
	if e.DeletingID == id {
		e.DeletingID = ""
	}
}

// Retain drops the entries of all other subjects, unless a write is under way.
func (h *History) Retain(subjects map[Subject]bool) {
	maps.DeleteFunc(h.entries, func(s Subject, e *Entry) bool { return !subjects[s] && !e.Writing })
}

// FoundDuplicate notes that the resource which this loop has just created is not the only one with its mark.
func (h *History) FoundDuplicate(s Subject, timing engine.Timing) {
	e := h.entry(s)
	e.DuplicateID, e.DuplicateUntil = e.CreatedID, e.CreatedAt.Add(timing.WriteGracePeriod())
}

// Attempt describes a step that is being taken.
type Attempt struct {
	Subject Subject
	Root    engine.Key
	// Action is Create, Update or Delete, and Step the step's fingerprint.
	Action engine.Action
	Step   string
	// ID is that of the resource. For a create it is known only afterwards.
	ID string
	// BatchSize is how many steps share the request.
	BatchSize int

	Disruptive, Releases bool
	// Frees says that the step deletes something or removes an entry.
	Frees bool
	// RemovedRecords are the records of the attachments that the change removes.
	RemovedRecords []mark.Record
}

// WriteStarted notes that a step is under way.
func (h *History) WriteStarted(a Attempt, now time.Time) {
	e := h.entry(a.Subject)
	e.Root, e.Writing, e.triedAt, e.LastWrite.Disruptive = a.Root, true, now, a.Disruptive
	e.RemovedRecords = append(e.RemovedRecords, engine.Without(a.RemovedRecords, e.RemovedRecords)...)
}

func (h *History) writeEnded(a Attempt) *Entry {
	e := h.entry(a.Subject)
	e.Writing = false
	// The want may have come back meanwhile, and been bound to the resource as it was.
	if a.Releases {
		e.BoundID, e.releasedID = "", a.ID
	}
	return e
}

// WriteFailed notes a step's failure. It reports whether that counts against the step, and not only against its batch.
func (h *History) WriteFailed(a Attempt, err error, timing engine.Timing, now time.Time) (counts bool) {
	e, unclear := h.writeEnded(a), engine.ClassOf(err) == engine.Unclear
	if a.BatchSize > 1 {
		e.BatchFailed = true
		if !unclear {
			return false
		}
	}
	if e.FailedStep != a.Step {
		e.Failure = nil
	}
	e.Failure, e.FailedStep = e.Failure.Again(err, now), a.Step
	switch {
	case unclear && a.Action == engine.Create:
		// The cloud shows nothing of a batch until it has done all of it.
		e.CreatePendingUntil = now.Add(time.Duration(1+a.BatchSize/2) * timing.CreationGracePeriod())
	case unclear && a.Action == engine.Delete:
		e.DeletingID = a.ID
	}
	return true
}

// Progress is how far a write that the cloud accepted has got.
type Progress int

const (
	// Done shows in the next read.
	Done Progress = iota
	// Slow shows only later.
	Slow
	// Partial has deleted a part of the resource, and the delete has to be sent again.
	Partial
)

// WriteSucceeded notes that the cloud has accepted a step.
func (h *History) WriteSucceeded(a Attempt, progress Progress, timing engine.Timing, now time.Time) {
	e := h.writeEnded(a)
	write := Write{Step: a.Step, At: now, Slow: progress == Slow, Disruptive: a.Disruptive}
	if e.LastWrite.Step == a.Step {
		write.Repeats = e.LastWrite.Repeats + 1
	}
	e.LastWrite, e.Failure, e.FailedStep, h.WroteAt = write, nil, "", now
	if a.Frees {
		h.freedAt = now
	}
	switch {
	case a.Action == engine.Create:
		e.CreatedID, e.CreatedAt = a.ID, now
		e.Creates++
		e.forgetDeletion(a.ID)
	case a.Action == engine.Delete && progress != Partial:
		e.DeletedID = a.ID
		// A later list has to show that the other run has not deleted its duplicate too.
		if survivor := h.entries[Subject{Key: a.Subject.Key}]; survivor != nil && survivor.DuplicateID == a.ID {
			survivor.CreatedAt = now.Add(timing.PollInterval)
		}
	}
}

// WritesAbandoned is for when the results of the writes under way will never arrive.
func (h *History) WritesAbandoned() {
	for _, e := range h.entries {
		e.Writing = false
	}
}

// ForgetResolvedFailures forgets the persistent failures that a later write may have resolved: a conflict after any
// write, and a full quota after a write that removed something.
func (h *History) ForgetResolvedFailures() {
	for _, e := range h.entries {
		if f := e.Failure; f.Persistent() {
			wayCleared := !f.ConflictAt.IsZero() && h.WroteAt.After(f.ConflictAt)
			quotaFreed := engine.ClassOf(f.Err) == engine.OverQuota && h.freedAt.After(e.triedAt)
			if wayCleared || quotaFreed {
				e.Failure, e.FailedStep = nil, ""
			}
		}
	}
}
