package engine

import (
	"maps"
	"time"
)

// Snapshot is what is known of the watched kinds. Nothing in it may be changed.
type Snapshot map[string]*Listing

// Listing is one kind of a Snapshot. It stays the same pointer until something of the kind is read again.
type Listing struct {
	// Resources has the oldest first.
	Resources []*Observed
	// ListedAt is when the latest complete list began, or zero if there has been none.
	ListedAt time.Time
	// Err says why the list is failing. Resources are then from an earlier one.
	Err error
}

// Refresh brings the next list of a kind that is in use forward. However often it is asked for, there is one per pace.
func (l *Loop) Refresh(kind string) { l.edit(func() { l.refreshed[kind] = l.clock.now() }) }

// observe shows the view to the caller, and returns the lists that have been asked for.
func (l *Loop) observe() map[string]time.Time {
	if l.options.Observe != nil {
		snapshot := make(Snapshot, len(l.options.Watch))
		for kind := range l.options.Watch {
			snapshot[kind] = l.view.of(kind).listing()
		}
		l.options.Observe(snapshot)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.refreshed)
}

func (kv *kindView) listing() *Listing {
	if kv.listed == nil {
		kv.listed = &Listing{ListedAt: kv.listedAt}
		for _, r := range kv.oldestFirst() {
			kv.listed.Resources = append(kv.listed.Resources, &r.Observed)
		}
		if f := kv.faults[""]; f != nil {
			kv.listed.Err = f.err
		}
	}
	return kv.listed
}

func (p *planner) watch() {
	for kind, query := range p.Watch {
		p.listed(kind, query.Public, time.Time{})
	}
	for kind, list := range p.demand.lists {
		if kv := p.kindView(kind); kv.listedAt.Before(p.refreshed[kind]) {
			p.demand.list(kind, list.query, kv.listedAt.Add(p.Timing.PollInterval))
		}
	}
}
