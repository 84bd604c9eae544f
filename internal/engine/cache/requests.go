package cache

import (
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/retry"
)

// Read is a request to read the cloud: a list, one resource, or both. The zero Read asks for nothing.
type Read struct {
	Kind string
	// List keeps the kind in the cache, and has it listed at each resync. ListAt, if set, is when it is needed sooner.
	List   bool
	Query  engine.Query
	ListAt time.Time
	// ID is read at GetAt, if that is set. With Confirm, it is also read whenever a list lacks it.
	ID      string
	GetAt   time.Time
	Confirm bool
	// PollInterval is set if the read only watches a transition.
	PollInterval time.Duration
	// Awaited says that the plan is incomplete until the read comes in.
	Awaited bool
}

// Get returns a request to read one resource.
func Get(r *Resource, at time.Time) Read { return Read{Kind: r.Kind, ID: r.ID, GetAt: at} }

// ListAt returns a request to list a kind at a given time.
func (v *View) ListAt(kind string, at time.Time) Read {
	return Read{Kind: kind, List: true, Query: engine.Query{Scopes: v.OtherScopes}, ListAt: at}
}

// Requests is all that one plan asks to have read, by kind. Nothing else makes the loop read.
type Requests map[string]*KindRequests

// KindRequests merges the reads of one kind.
type KindRequests struct {
	// List says that the kind is in use.
	List   bool
	query  engine.Query
	listAt time.Time
	// getAt holds when each resource is next to be read, and confirm the ids to read if a list lacks them.
	getAt   map[string]time.Time
	confirm map[string]bool
	// urgent says that something is to be read for another reason than a poll or a resync.
	urgent bool
	// Critical says that a change waits for a read of this kind, and another change for that one.
	Critical bool
}

// Of returns the requests for a kind.
func (rs Requests) Of(kind string) *KindRequests {
	if rs[kind] == nil {
		rs[kind] = &KindRequests{getAt: map[string]time.Time{}, confirm: map[string]bool{}}
	}
	return rs[kind]
}

// Add merges in one more read.
func (rs Requests) Add(read Read) {
	k := rs.Of(read.Kind)
	if read.List {
		if !k.List {
			k.List, k.query = true, read.Query
		}
		k.query, k.listAt = k.query.Union(read.Query), retry.Earlier(k.listAt, read.ListAt)
	}
	if !read.GetAt.IsZero() {
		k.getAt[read.ID] = retry.Earlier(k.getAt[read.ID], read.GetAt)
	}
	if read.Confirm {
		k.confirm[read.ID] = true
	}
	k.urgent = k.urgent || !read.ListAt.IsZero() || (!read.GetAt.IsZero() && read.PollInterval == 0)
}

// ListBy brings the next list of the kind forward.
func (k *KindRequests) ListBy(at time.Time) { k.listAt, k.urgent = retry.Earlier(k.listAt, at), true }

// OnlyResyncs reports whether nothing is asked for but the periodic lists.
func (rs Requests) OnlyResyncs() bool {
	for _, k := range rs {
		if k.urgent || len(k.getAt) > 0 {
			return false
		}
	}
	return true
}

// Equal reports whether two reads ask for the same.
func (r Read) Equal(other Read) bool {
	return r.Kind == other.Kind && r.List == other.List && r.Query.Covers(other.Query) && other.Query.Covers(r.Query) &&
		r.ListAt.Equal(other.ListAt) && r.ID == other.ID && r.GetAt.Equal(other.GetAt) &&
		r.Confirm == other.Confirm && r.PollInterval == other.PollInterval && r.Awaited == other.Awaited
}
