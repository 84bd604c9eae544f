// Package cache holds what is known of the cloud, and decides when to read it.
//
// A plan asks its questions through a [View], which changes nothing. Each answer comes with the [Read] that would bring
// it or keep it current. The plan collects those in [Requests], and [Cache.Due] turns them into lists and reads by id.
package cache

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/retry"
)

// Resource is a resource in the cache. It stays the same pointer until a read shows a change, or a write invalidates it.
type Resource struct {
	engine.Resource[engine.Erased]
	Kind string
	// ReadAt is when the read began. One that began before invalidatedAt may not show a write, and is ignored.
	ReadAt, invalidatedAt time.Time
	// PhaseSince is when the resource was first read in this phase. PhaseChanged says that it was seen in another before.
	PhaseSince   time.Time
	PhaseChanged bool
}

// Ref returns a reference to r.
func (r *Resource) Ref() engine.Ref { return engine.RefTo(r.Kind, r.ID) }

// Stale reports whether r may have changed since it was read.
func (r *Resource) Stale() bool { return r.ReadAt.Before(r.invalidatedAt) }

// Owner is empty for a resource that is unmarked, or marked as another kind that shares its API.
func (r *Resource) Owner() string {
	if m := r.Stamp.Mark; m != nil && m.Key.Kind == r.Kind {
		return m.Owner
	}
	return ""
}

// Cache belongs to one goroutine. Its zero value is empty.
type Cache struct {
	kinds map[string]*kindCache
	// resyncedAt is when the latest resync began.
	resyncedAt, nextResync time.Time
}

type kindCache struct {
	resources map[string]*Resource
	// absent holds, by id, when the service itself last said that a resource does not exist.
	absent map[string]time.Time
	// listedAt is when the latest complete list began, and query what it asked for.
	listedAt time.Time
	query    engine.Query
	// These hold the reads that are failing.
	listFailure *retry.Failure
	getFailures map[string]*retry.Failure
	// revision counts the resources that have appeared, changed or disappeared.
	revision int

	// fetching says that a fetch is under way. There is one at a time, so their results arrive in order.
	fetching  bool
	lastFetch time.Time
	// listTook is how long that fetch took, if it was a list.
	listTook time.Duration

	// sorted and listing are built when they are asked for, and dropped when they are out of date.
	sorted  []*Resource
	listing *engine.Listing
}

func (c *Cache) kind(name string) *kindCache {
	if c.kinds == nil {
		c.kinds = map[string]*kindCache{}
	}
	if c.kinds[name] == nil {
		c.kinds[name] = &kindCache{resources: map[string]*Resource{}, absent: map[string]time.Time{}, getFailures: map[string]*retry.Failure{}}
	}
	return c.kinds[name]
}

// oldestFirst orders the resources so that nothing depends on the order of a reply.
func (k *kindCache) oldestFirst() []*Resource {
	if k.sorted == nil {
		k.sorted = slices.SortedFunc(maps.Values(k.resources), func(a, b *Resource) int {
			return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
		})
	}
	return k.sorted
}

// Listing returns what is known of a kind.
func (c *Cache) Listing(kind string) *engine.Listing {
	k := c.kind(kind)
	if k.listing == nil {
		k.listing = &engine.Listing{ListedAt: k.listedAt}
		for _, r := range k.oldestFirst() {
			k.listing.Resources = append(k.listing.Resources, &r.Observed)
		}
		if k.listFailure != nil {
			k.listing.Err = k.listFailure.Err
		}
	}
	return k.listing
}

// ListedAt returns, for each kind in use, when its latest complete list began.
func (c *Cache) ListedAt() map[string]time.Time {
	listedAt := map[string]time.Time{}
	for name, k := range c.kinds {
		if !k.listedAt.IsZero() {
			listedAt[name] = k.listedAt
		}
	}
	return listedAt
}

// Absorb takes in the result of a fetch, and reports whether it could change a plan that waits for no read.
func (c *Cache) Absorb(f *Fetch, now time.Time) (changed bool) {
	k := c.kind(f.Kind)
	revision, wasFailing := k.revision, k.listFailure != nil || len(k.getFailures) > 0
	k.listing = nil
	if f.listErr != nil {
		k.listFailure = k.listFailure.Again(f.listErr, now)
		return true
	}
	if f.query != nil {
		c.absorbList(f, now)
	}
	for _, get := range f.gets {
		switch {
		case get.err == nil:
			delete(k.getFailures, get.id)
			c.put(f.Kind, get.found, f.began, now)
		case engine.ClassOf(get.err) == engine.NotFound:
			delete(k.getFailures, get.id)
			c.remove(engine.RefTo(f.Kind, get.id), f.began, now)
		default:
			k.getFailures[get.id] = k.getFailures[get.id].Again(get.err, now)
		}
	}
	// A fetch that has outlasted its resync leaves the next one's still to be started.
	return k.revision != revision || wasFailing || len(f.gets) > 0 || f.began.Before(c.resyncedAt)
}

func (c *Cache) absorbList(f *Fetch, now time.Time) {
	k := c.kind(f.Kind)
	accountedFor := make(map[string]bool, len(f.listed))
	for _, r := range f.listed {
		accountedFor[r.ID] = true
		delete(k.getFailures, r.ID)
		c.put(f.Kind, r, f.began, now)
	}
	for _, get := range f.gets {
		accountedFor[get.id] = true
	}
	maps.DeleteFunc(k.absent, func(_ string, at time.Time) bool { return at.Before(k.listedAt) })
	for id, r := range k.resources {
		if !accountedFor[id] {
			c.remove(r.Ref(), f.began, now)
		}
	}
	k.listedAt, k.query, k.listFailure = f.began, *f.query, nil
}

// put stores a resource, unless the cache already knows of something later than the read.
func (c *Cache) put(kind string, read engine.Resource[engine.Erased], began, now time.Time) {
	k := c.kind(kind)
	old := k.resources[read.ID]
	if k.absent[read.ID].After(began) || (old != nil && old.invalidatedAt.After(began)) {
		return
	}
	delete(k.absent, read.ID)
	r := &Resource{Resource: read, Kind: kind, ReadAt: began, PhaseSince: now}
	if old != nil && !old.Stale() && reflect.DeepEqual(&old.Resource, &r.Resource) {
		old.ReadAt = began
		return
	}
	k.resources[r.ID], k.sorted, k.listing = r, nil, nil
	k.revision++
	if old == nil {
		return
	}
	r.PhaseChanged = true
	if old.Phase == r.Phase && old.CloudStatus == r.CloudStatus && old.Transitional == r.Transitional {
		r.PhaseSince, r.PhaseChanged = old.PhaseSince, old.PhaseChanged
	}
	c.Invalidate(now, slices.Concat(engine.Without(old.Attached, r.Attached), engine.Without(r.Attached, old.Attached))...)
}

func (c *Cache) remove(ref engine.Ref, began, now time.Time) {
	k := c.kind(ref.Kind)
	if old := k.resources[ref.ID]; old != nil {
		if old.invalidatedAt.After(began) {
			return
		}
		c.Invalidate(now, old.Attached...)
		delete(k.resources, ref.ID)
		k.sorted = nil
		k.revision++
	}
	k.absent[ref.ID], k.listing = began, nil
}

// Invalidate says that these resources may have changed: they are not planned again until a later read.
func (c *Cache) Invalidate(now time.Time, refs ...engine.Ref) {
	for _, ref := range refs {
		k := c.kind(ref.Kind)
		if r := k.resources[ref.ID]; r != nil {
			// Writes in flight still hold the old value.
			stale := *r
			stale.invalidatedAt = now
			k.resources[ref.ID], k.sorted = &stale, nil
		}
	}
}

// Created takes in the reply to a create. The resource is read before it is planned.
func (c *Cache) Created(kind string, reply engine.Resource[engine.Erased], now time.Time) {
	if c.kind(kind).resources[reply.ID] == nil {
		c.put(kind, reply, now.Add(-1), now)
	}
	c.Invalidate(now, append([]engine.Ref{engine.RefTo(kind, reply.ID)}, reply.Attached...)...)
}

// Deleted says that the service has deleted a resource.
func (c *Cache) Deleted(ref engine.Ref, now time.Time) { c.remove(ref, now, now) }
