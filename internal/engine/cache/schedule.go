package cache

import (
	"maps"
	"math/rand/v2"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/retry"
)

// Load is what the loop is doing, as far as that decides when to read.
type Load struct {
	Timing engine.Timing
	// Period is the time between resyncs that applies now.
	Period time.Duration
	// Owner is as marks store it. The absence of its resources is confirmed by id, except for those that it has Deleted.
	Owner   string
	Deleted func() map[string]bool
	// Writing counts the writes under way, by kind.
	Writing map[string]int
	// MoreWrites says that the end of a write will bring about a read soon enough.
	MoreWrites bool
}

// Restart has the next call of Due begin a resync.
func (c *Cache) Restart() { c.resyncedAt = time.Time{} }

// ResyncedAt returns when the latest resync began.
func (c *Cache) ResyncedAt() time.Time { return c.resyncedAt }

// Due returns the fetches that have to start now, and when the next one will be due. It drops the kinds that are no longer in use.
// now must return a later time at each call.
func (c *Cache) Due(requests Requests, load Load, now func() time.Time) (fetches []*Fetch, next time.Time) {
	maps.DeleteFunc(c.kinds, func(name string, k *kindCache) bool {
		inUse := requests[name] != nil && requests[name].List
		return !inUse && !k.fetching && load.Writing[name] == 0
	})
	at := now()
	// All kinds are listed together, so that those which are built from one list share it.
	if due := retry.Earlier(c.nextResync, c.resyncedAt.Add(load.Period)); c.resyncedAt.IsZero() || !due.After(at) {
		c.resyncedAt, c.nextResync = at, at.Add(load.Period-rand.N(load.Period/10+1))
	}
	next = retry.Earlier(c.nextResync, c.resyncedAt.Add(load.Period))
	for name, wanted := range requests {
		if !wanted.List || c.kind(name).fetching {
			continue
		}
		fetch, dueAt := c.nextFetch(name, wanted, load, at)
		if fetch == nil {
			next = retry.Earlier(next, dueAt)
			continue
		}
		k := c.kind(name)
		fetch.began = now()
		k.fetching, k.lastFetch = true, fetch.began
		fetches = append(fetches, fetch)
	}
	return fetches, next
}

// nextFetch returns a kind's fetch if one is due, and otherwise when it will be, or zero.
func (c *Cache) nextFetch(name string, wanted *KindRequests, load Load, now time.Time) (*Fetch, time.Time) {
	k := c.kind(name)
	// A read that keeps failing is still tried once per resync period.
	retryAt := func(f *retry.Failure) time.Time {
		return retry.Earlier(f.NextTry(load.Timing), f.At.Add(load.Timing.ResyncPeriod))
	}
	resynced := !k.listedAt.Before(c.resyncedAt)
	listAt, getAt := wanted.listAt, maps.Clone(wanted.getAt)
	if k.listFailure != nil {
		listAt, getAt = retryAt(k.listFailure), nil
	} else if !resynced {
		listAt = now
	}
	dueAt := listAt
	for id := range getAt {
		if f := k.getFailures[id]; f != nil {
			getAt[id] = retryAt(f)
		}
		dueAt = retry.Earlier(dueAt, getAt[id])
	}
	if dueAt.IsZero() {
		return nil, dueAt
	}
	if writing := load.Writing[name] > 0; resynced || writing {
		dueAt = retry.Later(dueAt, k.lastFetch.Add(k.spacing(wanted, load, writing, resynced)))
	}
	if dueAt.After(now) {
		return nil, dueAt
	}

	fetch := &Fetch{Kind: name, ids: map[string]bool{}}
	for id, at := range getAt {
		// Taking along what is nearly due brings the polls into step.
		if at.Before(now.Add(load.Timing.PollInterval / 2)) {
			fetch.ids[id] = true
		}
	}
	listIsCheaper := len(fetch.ids) > 3 && 20*len(fetch.ids) > len(k.resources)
	listIsDue := !listAt.IsZero() && !listAt.After(now)
	if listIsCheaper || listIsDue {
		fetch.query = &wanted.query
		k.addIDsToConfirm(fetch.ids, wanted, load)
	}
	return fetch, now
}

// spacing is the least time from one fetch of a kind to the next, so that each serves several resources.
func (k *kindCache) spacing(wanted *KindRequests, load Load, writing, resynced bool) time.Duration {
	interval := load.Timing.PollInterval
	// Lists that only watch a transition take at most a quarter of the time. Those of a busy cloud are slow, and slow it.
	polite := min(4*k.listTook, 4*interval)
	switch {
	case !writing && wanted.urgent:
		return 0
	case !writing:
		return polite
	case !wanted.Critical && resynced && load.MoreWrites:
		return 10 * interval
	default:
		return max(interval, polite/2)
	}
}

// addIDsToConfirm adds the ids that count as absent only if the service says so, should a list lack them.
func (k *kindCache) addIDsToConfirm(ids map[string]bool, wanted *KindRequests, load Load) {
	maps.Copy(ids, wanted.confirm)
	for id, r := range k.resources {
		if r.Owner() == load.Owner {
			ids[id] = true
		}
	}
	// The service has agreed to delete these, which is confirmation enough.
	for id := range load.Deleted() {
		delete(ids, id)
	}
}
