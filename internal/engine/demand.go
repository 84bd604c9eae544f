package engine

import (
	"cmp"
	"time"
)

// demand is what a plan asks to have read. It follows from the clock and from what the cloud shows,
// and is the only thing that makes the loop read.
type demand struct {
	lists map[string]listDemand
	// ids holds when each resource is next to be read. pinned ones are confirmed by id if a list lacks them.
	ids    map[Ref]time.Time
	pinned map[Ref]bool
	// awaited holds the kinds in which a change waits for a read, and another for that change.
	// pressing holds those that are to be read for any reason but a poll.
	awaited, pressing map[string]bool
	// open says that the plan is incomplete until a read comes in.
	open bool
	// replanAt is when the clock alone will change the plan, if it is not zero.
	replanAt time.Time
}

type listDemand struct {
	query Query
	// at is when the list is needed; zero leaves it to the steady pace.
	at time.Time
}

func newDemand() demand {
	return demand{lists: map[string]listDemand{}, ids: map[Ref]time.Time{}, pinned: map[Ref]bool{}, awaited: map[string]bool{}, pressing: map[string]bool{}}
}

// earlier treats the zero time as never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func (d *demand) list(kind string, query Query, at time.Time) {
	if was, asked := d.lists[kind]; asked {
		query, at = was.query.Union(query), earlier(was.at, at)
	}
	d.lists[kind], d.pressing[kind] = listDemand{query, at}, d.pressing[kind] || !at.IsZero()
}

func (d *demand) read(ref Ref, at time.Time) {
	d.ids[ref], d.pressing[ref.Kind] = earlier(d.ids[ref], at), true
}

// unread is why something is unknown: its read is failing, or without a fault, has yet to come in.
type unread struct {
	fault *fault
	// again says that the resource is known, and only has to be read anew.
	again bool
	// why is what the read waits for, if that can take long enough to be worth telling.
	why string
}

func (p *planner) unread(f *fault) *unread {
	p.demand.open = p.demand.open || f == nil || !f.lasting()
	return &unread{fault: f}
}

func (u *unread) noService() bool { return u.fault != nil && ClassOf(u.fault.err) == NoService }

func (n *node) await(u *unread) {
	switch {
	case u.why != "":
		n.stand(Working, u.why)
	case u.fault == nil:
		n.stand(Working, "reading the cloud")
		n.provisional = n.provisional || !u.again
	case u.fault.lasting():
		n.fail(Unknown, u.fault.err)
		n.OutOfDate = true
	default:
		n.fail(Working, u.fault.err)
		n.provisional = true
	}
}

func (p *planner) kindView(kind string) *kindView {
	if kv := p.view[kind]; kv != nil {
		return kv
	}
	return &kindView{}
}

// listed returns nil if the view holds a complete list of the kind that began no earlier than since.
func (p *planner) listed(kind string, public bool, since time.Time) *unread {
	return p.listedFor(kind, Query{Public: public, Scopes: p.scopes}, since)
}

func (p *planner) listedFor(kind string, query Query, since time.Time) *unread {
	kv := p.kindView(kind)
	since = later(since, p.notBefore)
	fresh := !kv.listedAt.IsZero() && kv.query.covers(query) && !kv.listedAt.Before(since)
	if fresh && kv.faults[""] == nil {
		p.demand.list(kind, query, time.Time{})
		return nil
	}
	if at := p.now; since.After(at) && kv.query.covers(query) && !kv.listedAt.IsZero() {
		p.demand.list(kind, query, since)
	} else {
		p.demand.list(kind, query, at)
	}
	u := p.unread(kv.faults[""])
	if u.fault == nil && p.notBefore.After(p.now) {
		u.why = "another run is making the same resources; giving way for a moment"
	}
	return u
}

// lookup answers present, absent or unknown. Absent, with two nils, takes the service's own word for this id.
func (p *planner) lookup(ref Ref) (*resource, *unread) {
	kv := p.kindView(ref.Kind)
	found := kv.resources[ref.ID]
	p.demand.pinned[ref] = true
	if u := p.listed(ref.Kind, false, time.Time{}); u != nil {
		return found, u
	}
	if _, absent := kv.absent[ref.ID]; kv.faults[ref.ID] == nil && (absent || found != nil) {
		return found, nil
	}
	p.demand.read(ref, p.now)
	return found, p.unread(kv.faults[ref.ID])
}

// nameOf is the planner's Names.
func (p *planner) nameOf(ref Ref) string {
	if ref.ID != "" && p.kinds[ref.Kind] != nil {
		p.listed(ref.Kind, false, time.Time{})
		if r := p.kindView(ref.Kind).resources[ref.ID]; r != nil {
			return r.Label()
		}
	}
	return ref.String()
}

// follow asks for the next read of a resource that was written to or is in a transition.
// It returns nil if the view shows the resource as it is now.
func (p *planner) follow(r *resource) *unread {
	f := p.kindView(r.kind).faults[r.ID]
	switch {
	case r.dirty() || f != nil:
		p.demand.read(r.ref(), p.now)
		// While the list fails, nothing of its kind is read by id.
		u := p.unread(cmp.Or(p.kindView(r.kind).faults[""], f))
		u.again = true
		return u
	case r.Phase == Busy || r.Phase == Deleting || r.Transitional:
		p.poll(r, r.movedAt)
	}
	return nil
}

func (p *planner) poll(r *resource, since time.Time) {
	// At the steady pace a controller's list will do, and a single preview waits for nothing.
	if pace := p.Timing.poll(p.now.Sub(since)); p.once && !p.preview || !p.once && pace < p.Timing.ResyncPeriod {
		p.demand.ids[r.ref()] = earlier(p.demand.ids[r.ref()], r.readAt.Add(pace))
	}
}
