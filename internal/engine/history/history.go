// Package history is what a loop remembers beyond the cache: its own recent writes, and the resource that each want last had.
// It can delay a write, but never stands in for consent. It is lost when the process ends, which is safe.
//
// The planning stages only read it. The loop moves each entry through these transitions:
//
//	Wanted → Planned ⇄ WriteStarted → WriteSucceeded or WriteFailed
//
// An entry whose change is settled forgets its writes, and one that nothing refers to is dropped.
package history

import (
	"cmp"
	"iter"
	"maps"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/engine/retry"
)

// Subject is what a write is about. It has an ID only where no object names the resource alone.
type Subject struct {
	// Key is as marks store it.
	Key engine.Key
	ID  string
}

// History holds an entry for each subject. Its zero value is empty.
type History struct {
	entries map[Subject]*Entry
	// WroteAt is when the cloud last accepted a write, and freedAt when it last accepted one that removed something.
	WroteAt, freedAt time.Time
}

// Entry is what is remembered about one subject.
type Entry struct {
	// Root is that of the latest write.
	Root engine.Key
	// WantedSince is when the want first appeared. Only a later list can show that its resource is absent.
	WantedSince time.Time
	generation  int64

	// BoundID is the resource that the want was last bound to. NeverHeldData says that nothing is lost with it.
	BoundID       string
	NeverHeldData bool
	// DeletedID is the last resource that this loop deleted. DeletingID is one whose delete got no clear answer, or whose
	// replacement has been approved. If either is absent, it has not vanished.
	DeletedID, DeletingID string
	// releasedID is the last resource whose mark this loop set out to remove.
	releasedID string

	// Writing says that a write is under way, and triedAt is when the latest one began.
	Writing bool
	triedAt time.Time
	// LastWrite is the latest write that the cloud accepted.
	LastWrite Write
	// Failure is that of the step whose fingerprint is FailedStep.
	Failure    *retry.Failure
	FailedStep string
	// BatchFailed says that a batch of creates failed with this one in it, and did not say whose fault that was.
	BatchFailed bool
	// CreatePendingUntil is set by a create with no clear answer: only a list that began after this time shows that it failed.
	CreatePendingUntil time.Time

	// CreatedID is the resource that this loop created at CreatedAt. Creates counts its tries without one becoming ready.
	CreatedID string
	CreatedAt time.Time
	Creates   int
	// DuplicateID is a resource that this loop created beside another with the same mark.
	// Until DuplicateUntil it may delete that one, even if its kind holds data.
	DuplicateID    string
	DuplicateUntil time.Time

	// RemovedRecords holds the records of the attachments that this loop has removed.
	RemovedRecords []mark.Record
	// UnmatchedRecordSince is when the stamp was first seen to have another record with no attachment.
	UnmatchedRecordSince time.Time
	// DeleteReadyAt is when the delete first became unblocked. The resource is read again after this time, in case its
	// owner has changed.
	DeleteReadyAt time.Time
}

// Write is a write that the cloud accepted.
type Write struct {
	// Step is the step's fingerprint, and Repeats counts how often in a row it was needed again.
	Step    string
	Repeats int
	At      time.Time
	// Slow writes show their effect only later.
	Slow, Disruptive bool
}

var noEntry Entry

// Of returns a subject's entry, or an empty one. It must not be changed.
func (h *History) Of(s Subject) *Entry { return cmp.Or(h.entries[s], &noEntry) }

// All yields every entry, in no order.
func (h *History) All() iter.Seq2[Subject, *Entry] { return maps.All(h.entries) }

// LastID returns the id that a want's resource last had, unless this loop deleted it.
func (e *Entry) LastID(want *engine.Want) string {
	if id := cmp.Or(e.BoundID, want.LastID); id != e.DeletedID && id != e.DeletingID {
		return id
	}
	return ""
}

// DeletedIDs returns the ids of the resources that this loop has deleted.
func (h *History) DeletedIDs() map[string]bool {
	ids := map[string]bool{}
	for _, e := range h.entries {
		ids[e.DeletedID] = true
	}
	return ids
}

// CreatePendingUntil returns until when any create that got no clear answer may still take effect.
func (h *History) CreatePendingUntil() (until time.Time) {
	for _, e := range h.entries {
		until = retry.Later(until, e.CreatePendingUntil)
	}
	return until
}
