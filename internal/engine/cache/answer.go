package cache

import (
	"cmp"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/retry"
)

// Freshness says whether the cache can answer a question, and which read brings the answer or keeps it current.
type Freshness struct {
	Read Read
	// Unknown says that there is no answer. The read is failing with Failure, or without one has yet to come in.
	Unknown bool
	Failure *retry.Failure
	// Reason is what the read waits for, if that can take long enough to be worth telling the user.
	Reason string
}

// NoService reports whether the answer is unknown because the cloud does not offer the kind at all.
func (f Freshness) NoService() bool {
	return f.Failure != nil && engine.ClassOf(f.Failure.Err) == engine.NoService
}

func unknown(read Read, failure *retry.Failure) Freshness {
	read.Awaited = !failure.Persistent()
	return Freshness{Read: read, Unknown: true, Failure: failure}
}

// Listed says whether the cache has a complete list of a kind, in all scopes that are in use.
func (v *View) Listed(kind string) Freshness { return v.ListedSince(kind, engine.Query{}, time.Time{}) }

// ListedSince is Listed for a list that covers the query too, and began no earlier than since.
func (v *View) ListedSince(kind string, query engine.Query, since time.Time) Freshness {
	query.Scopes, query.BestEffort = v.OtherScopes, query.BestEffort && len(v.OtherScopes) == 0
	k, read := v.kind(kind), Read{Kind: kind, List: true, Query: query}
	since = retry.Later(since, v.ListsValidFrom)
	covered := !k.listedAt.IsZero() && k.query.Covers(query)
	if covered && !k.listedAt.Before(since) && k.listFailure == nil {
		return Freshness{Read: read}
	}
	read.ListAt = v.Now
	if covered {
		read.ListAt = retry.Later(v.Now, since)
	}
	answer := unknown(read, k.listFailure)
	if k.listFailure == nil && v.ListsValidFrom.After(v.Now) {
		answer.Reason = "another run is creating the same resources; giving way for a moment"
	}
	return answer
}

// Presence is whether a resource exists.
type Presence int

const (
	// Unknown never leads to a write.
	Unknown Presence = iota
	// Present takes a complete list of the kind, and a read that has the resource.
	Present
	// Absent takes the service's own not-found answer for the id.
	Absent
)

// Answer is the result of looking for one resource.
type Answer struct {
	Presence Presence
	// Resource is set if it is Present. If it is Unknown, it may be set from an earlier read.
	Resource  *Resource
	Freshness Freshness
}

// Lookup says whether the resource with an id exists.
func (v *View) Lookup(ref engine.Ref) Answer {
	k := v.kind(ref.Kind)
	answer := Answer{Resource: k.resources[ref.ID], Freshness: v.Listed(ref.Kind)}
	answer.Freshness.Read.ID, answer.Freshness.Read.Confirm = ref.ID, true
	_, absent := k.absent[ref.ID]
	switch failure := k.getFailures[ref.ID]; {
	case answer.Freshness.Unknown:
	case failure == nil && answer.Resource != nil:
		answer.Presence = Present
	case failure == nil && absent:
		answer.Presence = Absent
	default:
		answer.Freshness.Read.GetAt = v.Now
		answer.Freshness = unknown(answer.Freshness.Read, failure)
	}
	return answer
}

// Current says whether the cache shows a resource as it is now. One that is in a transition is current, and is polled.
func (v *View) Current(r *Resource) Freshness {
	k := v.kind(r.Kind)
	switch failure := k.getFailures[r.ID]; {
	case r.Stale() || failure != nil:
		// While the list fails, nothing of its kind is read by id.
		return unknown(Get(r, v.Now), cmp.Or(k.listFailure, failure))
	case r.Phase == engine.Busy || r.Phase == engine.Deleting || r.Transitional:
		return Freshness{Read: v.Poll(r, r.PhaseSince)}
	default:
		return Freshness{}
	}
}

// Poll returns the next read of a resource whose transition began at this time. It comes later as the transition lingers.
func (v *View) Poll(r *Resource, since time.Time) Read {
	interval := min(max(v.Now.Sub(since)/20, v.Timing.PollInterval), v.Timing.ResyncPeriod)
	read := Get(r, r.ReadAt.Add(interval))
	read.PollInterval = interval
	return read
}
