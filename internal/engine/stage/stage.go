// Package stage defines what the planning stages have in common: each is given the same [Input] and an [Item],
// and returns its result together with [Findings].
package stage

import (
	"fmt"
	"slices"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/history"
	"plumb.dev/plumb/internal/engine/retry"
	"plumb.dev/plumb/internal/engine/status"
)

// Input is all that is known when a plan is made. No stage changes it.
type Input struct {
	cache.View
	History *history.History
	Kinds   engine.Kinds
	// Owner is as marks store it.
	Owner   string
	Advisor engine.Advisor
	Policy  Policy
}

// Policy is how the loop's entry points differ.
type Policy struct {
	// DryRun assumes consent to everything, to show all that would follow from it. Nothing will be written.
	DryRun bool
	// OneShot is for a command. Someone is waiting for it, so it gives up on a persistent failure. No lease keeps other
	// runs away, so it checks for duplicates of what it creates.
	OneShot bool
}

// Owns reports whether the cache shows a resource with the mark of this loop's owner.
func (in *Input) Owns(ref engine.Ref) bool {
	r := in.Cached(ref)
	return r != nil && r.Owner() == in.Owner
}

// IsOwnDuplicate reports whether this loop has only just created a resource, and then found that it was there already.
func (in *Input) IsOwnDuplicate(r *cache.Resource) bool {
	if r.Stamp.Mark == nil {
		return false
	}
	past := in.History.Of(history.Subject{Key: r.Stamp.Mark.Key})
	return past.DuplicateID == r.ID && in.Now.Before(past.DuplicateUntil)
}

// UsersListed returns what is needed to know everything that may be using a resource of this kind.
func (in *Input) UsersListed(kind *engine.Driver) (found Findings) {
	for _, user := range kind.UsedBy {
		found.RequireIfOffered(in.Listed(user))
	}
	return found
}

// Item is what one change is about: a want, a resource that is no longer wanted, or one that is only claimed.
type Item struct {
	Key     engine.Key
	Subject history.Subject
	Kind    *engine.Driver
	Mode    engine.Mode
	// Root is nil for a resource that is only claimed. Want is nil for that too, and for one that is no longer wanted.
	Root *engine.Root
	Want *engine.Want

	// Resource is nil while it is absent or unknown. Adopts says that it is being taken over.
	Resource *cache.Resource
	Adopts   bool
}

// RootKey is zero for a resource that is only claimed.
func (i *Item) RootKey() engine.Key {
	if i.Root == nil {
		return engine.Key{}
	}
	return i.Root.Key
}

// Findings is what a stage has found beside its result.
type Findings struct {
	Blockers []status.Blocker
	Problems []engine.Problem
	Notes    []string
	// Reads are those on which the result depends.
	Reads []cache.Read
	// WakeAt, if set, is when the passing of time alone will change the result.
	WakeAt time.Time
}

// Add appends another stage's findings.
func (f *Findings) Add(other Findings) {
	f.Blockers = append(f.Blockers, other.Blockers...)
	f.Problems = append(f.Problems, other.Problems...)
	f.Notes = append(f.Notes, other.Notes...)
	for _, read := range other.Reads {
		f.Request(read)
	}
	f.WakeBy(other.WakeAt)
}

// HasBlockers reports whether there is a blocker.
func (f *Findings) HasBlockers() bool { return len(f.Blockers) > 0 }

// Block adds a blocker.
func (f *Findings) Block(cause status.Cause, reason string) {
	f.Blockers = append(f.Blockers, status.Blocker{Cause: cause, Reason: reason})
}

// Fail adds a blocker for an error.
func (f *Findings) Fail(cause status.Cause, err error) {
	f.Blockers = append(f.Blockers, status.Blocker{Cause: cause, Reason: err.Error(), Err: err})
}

// Reject adds a problem with a field of an item's spec, or with "" for the whole.
func (f *Findings) Reject(item *Item, field, message string) {
	f.Problems = append(f.Problems, item.Want.Problem(item.Root.Key, field, message))
	f.Block(status.Invalid, message)
}

// Note adds a remark for the plan.
func (f *Findings) Note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

// WakeBy asks for another plan no later than this.
func (f *Findings) WakeBy(at time.Time) { f.WakeAt = retry.Earlier(f.WakeAt, at) }

// Request adds a read that does not hold up the change.
func (f *Findings) Request(read cache.Read) {
	// Most changes ask for the same few lists many times.
	if read.Kind != "" && !slices.ContainsFunc(f.Reads[max(0, len(f.Reads)-4):], read.Equal) {
		f.Reads = append(f.Reads, read)
	}
}

// Require adds the read behind an answer, and a blocker if the answer is unknown. It reports whether it is known.
func (f *Findings) Require(answer cache.Freshness) (known bool) {
	f.Request(answer.Read)
	if answer.Unknown {
		f.Blockers = append(f.Blockers, Unread(answer, status.Reading))
	}
	return !answer.Unknown
}

// RequireIfOffered is Require for a kind that the cloud may lack, and then has none of.
func (f *Findings) RequireIfOffered(answer cache.Freshness) {
	answer.Unknown = answer.Unknown && !answer.NoService()
	f.Require(answer)
}

// Unread returns the blocker for an unknown answer. It has this cause unless the read keeps failing.
func Unread(answer cache.Freshness, cause status.Cause) status.Blocker {
	switch failure := answer.Failure; {
	case answer.Reason != "":
		return status.Blocker{Cause: cause, Reason: answer.Reason}
	case failure == nil:
		return status.Blocker{Cause: cause, Reason: "reading the cloud", Provisional: true}
	case failure.Persistent():
		return status.Blocker{Cause: status.ReadFailed, Reason: failure.Err.Error(), Err: failure.Err}
	default:
		return status.Blocker{Cause: cause, Reason: failure.Err.Error(), Err: failure.Err, Provisional: true}
	}
}
