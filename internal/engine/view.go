package engine

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"
)

// view is what is known of the cloud, by kind.
type view map[string]*kindView

type kindView struct {
	resources map[string]*resource
	// absent holds, by id, when the service itself last said that a resource does not exist.
	absent map[string]time.Time
	// listedAt is when the latest complete list began, and query what it asked for.
	listedAt time.Time
	query    Query
	// faults holds the reads that are failing, by id, and the list's under "".
	faults map[string]*fault
	// edits counts the resources that have come, changed or gone.
	edits int

	// reading says that a read is under way: there is one at a time, so their results arrive in order.
	reading  bool
	lastRead time.Time
	// listTook is how long that read took, if it was a list.
	listTook time.Duration
	// listed is the kind as Observe was last shown it, unless it has been read since.
	listed *Listing
}

// oldestFirst orders the resources so that nothing depends on the order of a reply.
func (kv *kindView) oldestFirst() []*resource {
	return slices.SortedFunc(maps.Values(kv.resources), func(a, b *resource) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	})
}

func (v view) of(kind string) *kindView {
	if v[kind] == nil {
		v[kind] = &kindView{resources: map[string]*resource{}, absent: map[string]time.Time{}, faults: map[string]*fault{}}
	}
	return v[kind]
}

// reading is the outcome of one list, or of a few reads by id, or of a list and the reads that confirm it.
type reading struct {
	kind  string
	began time.Time
	// query is nil if there was no list.
	query   *Query
	listErr error
	listed  []*resource
	byID    []idReading
}

type idReading struct {
	id    string
	found *resource
	err   error
}

// absorb takes in a reading, and reports whether it was more than a list that showed the same as the last.
func (v view) absorb(r reading, now time.Time) (news bool) {
	kv := v.of(r.kind)
	edits, failing := kv.edits, len(kv.faults) > 0
	kv.listed = nil
	if r.listErr != nil {
		kv.faults[""] = kv.faults[""].again(r.listErr, now)
		return true
	}
	if r.query != nil {
		v.absorbList(r, now)
	}
	for _, one := range r.byID {
		switch {
		case one.err == nil:
			delete(kv.faults, one.id)
			v.put(one.found, r.began, now)
		case ClassOf(one.err) == NotFound:
			delete(kv.faults, one.id)
			v.remove(RefTo(r.kind, one.id), r.began, now)
		default:
			kv.faults[one.id] = kv.faults[one.id].again(one.err, now)
		}
	}
	return kv.edits != edits || failing || len(r.byID) > 0
}

func (v view) absorbList(r reading, now time.Time) {
	kv := v.of(r.kind)
	accounted := make(map[string]bool, len(r.listed))
	for _, res := range r.listed {
		accounted[res.ID] = true
		delete(kv.faults, res.ID)
		v.put(res, r.began, now)
	}
	for _, one := range r.byID {
		accounted[one.id] = true
	}
	for id, at := range kv.absent {
		if at.Before(kv.listedAt) {
			delete(kv.absent, id)
		}
	}
	for id, res := range kv.resources {
		if !accounted[id] {
			v.remove(res.ref(), r.began, now)
		}
	}
	delete(kv.faults, "")
	kv.listedAt, kv.query = r.began, *r.query
}

// put stores a resource, unless the view already knows of something later than the read.
func (v view) put(res *resource, began, now time.Time) {
	kv := v.of(res.kind)
	old := kv.resources[res.ID]
	if kv.absent[res.ID].After(began) || old != nil && old.dirtyAt.After(began) {
		return
	}
	delete(kv.absent, res.ID)
	// A read with no news keeps the old value, by whose address reports know that there is nothing to tell.
	if old != nil && !old.dirty() && reflect.DeepEqual(old.state, res.state) && reflect.DeepEqual(&old.Observed, &res.Observed) {
		old.readAt = began
		return
	}
	res.readAt, res.movedAt = began, now
	switch {
	case old == nil:
	case old.Phase == res.Phase && old.CloudStatus == res.CloudStatus && old.Transitional == res.Transitional:
		res.movedAt, res.stirred = old.movedAt, old.stirred
	default:
		res.stirred = true
	}
	kv.resources[res.ID], kv.listed = res, nil
	kv.edits++
	if old != nil {
		v.touch(differing(old.Attached, res.Attached), now)
	}
}

func (v view) remove(ref Ref, began, now time.Time) {
	kv := v.of(ref.Kind)
	if old := kv.resources[ref.ID]; old != nil {
		if old.dirtyAt.After(began) {
			return
		}
		v.touch(old.Attached, now)
		delete(kv.resources, ref.ID)
		kv.edits++
	}
	kv.absent[ref.ID], kv.listed = began, nil
}

// touch says that these resources may have changed: they are not planned again until a later read.
func (v view) touch(refs []Ref, now time.Time) {
	for _, ref := range refs {
		if res := v.of(ref.Kind).resources[ref.ID]; res != nil {
			// Writes in flight still hold the old value.
			touched := *res
			touched.dirtyAt = now
			v[ref.Kind].resources[ref.ID] = &touched
		}
	}
}

// differing returns the refs that are in only one of a and b.
func differing(a, b []Ref) []Ref {
	return slices.DeleteFunc(slices.Concat(a, b), func(ref Ref) bool {
		return slices.Contains(a, ref) && slices.Contains(b, ref)
	})
}
