package engine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// standAlone judges n by its own resource and writes. It leaves n runnable if only other changes can hold it up.
func (p *planner) standAlone(n *node) {
	m := p.memo(n)
	if n.unconfirmed != nil {
		n.await(n.unconfirmed)
	}
	if n.seen != nil {
		if u := p.follow(n.seen); u != nil {
			n.await(u)
			// A second look at what was settled is no news, unless it finds some.
			n.provisional = n.provisional || u.fault == nil && n.Action == None && m.last.at.IsZero()
		}
	}
	switch {
	case n.Status != "":
	case m.writing && m.fault != nil && m.fault.lasting():
		n.fail(Failing, m.fault.err)
	case m.writing:
		n.stand(Working, "writing")
	case n.seen == nil && p.kindView(n.Key.Kind).listedAt.Before(m.doubt):
		p.awaitUnclearCreate(n, m)
	case n.seen != nil && p.standByPhase(n):
	case n.unresolved:
	case n.Action == None:
		p.standAtRest(n)
	case n.step == nil:
		n.stand(Held, cmp.Or(n.Risk, "the change has not been agreed to"))
	case p.awaitsEntry(n, m):
		n.stand(Working, "looking once more for something that it was given")
	default:
		p.standByHistory(n, m)
	}
}

// awaitsEntry holds a step that would drop the record of an entry that is neither wanted nor seen. Were the entry
// to turn up afterwards, it would pass for someone else's and stay.
func (p *planner) awaitsEntry(n *node, m *memo) bool {
	if !n.kind.LateEntries || n.step.action != Update || n.ledger == nil {
		return false
	}
	n.bare = slices.ContainsFunc(n.seen.Stamp.Records, func(r Record) bool {
		booked := slices.ContainsFunc(n.ledger.bookings, func(b booking) bool { return b.Record == r })
		return r.Manager == "" && !booked && !slices.Contains(m.removed, r)
	})
	due := cmp.Or(m.bare, p.now).Add(p.Timing.CreationGracePeriod())
	if !n.bare || n.seen.readAt.After(due) {
		return false
	}
	p.demand.read(n.seen.ref(), due)
	return true
}

// awaitUnclearCreate watches the list for a resource whose create got no clear answer: a second would be a twin.
func (p *planner) awaitUnclearCreate(n *node, m *memo) {
	kv := p.kindView(n.Key.Kind)
	p.demand.list(n.Key.Kind, Query{Scopes: p.scopes}, earlier(kv.listedAt.Add(p.Timing.PollInterval), m.doubt))
	if f := kv.faults[""]; f != nil {
		n.await(p.unread(f))
	}
	n.stand(Working, "looking for the result of a create that got no clear answer")
}

// standByPhase reports whether the cloud's phase rules out a write for now.
func (p *planner) standByPhase(n *node) bool {
	switch r := n.seen; {
	case r.Phase == Deleting:
		n.stand(Working, "the cloud is deleting it")
	case r.Phase == Busy && (!n.deletes() || !n.kind.DeleteWhileBusy):
		n.stand(Working, strings.TrimSuffix("the cloud shows "+r.CloudStatus+", "+r.Reason, ", "))
	case r.Phase == Failed && n.Adopts && !n.substantial():
		// Only with the mark can it be deleted.
	case r.Phase == Failed && !n.deletes() && n.Action != Release && n.Action != Delete:
		n.stand(Failing, cmp.Or(r.Reason, "the cloud shows "+r.CloudStatus))
	case n.step != nil && n.step.action == Update:
		if busy := p.busyEntry(n.step.draft); busy != nil {
			p.follow(busy)
			n.stand(Working, "waiting for "+busy.kind+" "+busy.Label()+", which shows "+busy.CloudStatus)
		}
	}
	return n.Status != ""
}

// busyEntry returns a resource that the draft takes out of a list while the cloud is still at work on it.
func (p *planner) busyEntry(next *draft) *resource {
	for _, ref := range next.dropped() {
		if r := p.kindView(ref.Kind).resources[ref.ID]; r != nil && r.Phase == Busy && p.now.Sub(r.movedAt) < p.Timing.patience() {
			return r
		}
	}
	return nil
}

// dropped returns the resources that the draft takes out of its lists.
func (d *draft) dropped() (refs []Ref) {
	for _, field := range slices.Sorted(maps.Keys(d.changes)) {
		for _, c := range d.changes[field] {
			if c.old != nil && c.new == nil {
				refs = append(refs, c.old.Ref)
			}
		}
	}
	return refs
}

func (p *planner) standAtRest(n *node) {
	if r := n.seen; r != nil && r.Transitional && r.stirred {
		if until := r.movedAt.Add(p.Timing.settle()); p.now.Before(until) {
			n.stand(Working, "the cloud still shows "+r.CloudStatus)
			p.demand.replanAt = earlier(p.demand.replanAt, until)
		}
	}
	n.stand(Settled, "")
}

// stepGist is equal for two steps that would send the same requests.
func (n *node) stepGist() string {
	gist := n.gist() + string(n.step.action)
	if n.seen != nil {
		gist += strings.Join(n.seen.Stamp.Words(), " ")
	}
	if n.deletes() || n.Action == Release {
		gist += " " + strconv.Itoa(n.seen.Revision)
	}
	return gist
}

// standByHistory holds back a step that has just been taken, or has just failed.
func (p *planner) standByHistory(n *node, m *memo) {
	var f *fault
	switch gist := n.stepGist(); {
	case m.failed == gist:
		f = m.fault
	case n.replacing && n.seen.Phase == Failed && n.seen.ID == m.made:
		f = &fault{err: &Error{Class: OverQuota, Message: n.seen.Reason, RetryAfter: p.Timing.rebirth(m.births)}, at: n.seen.movedAt, count: m.births}
	case m.last.gist != gist || n.seen == nil:
	case n.seen.WriteError != nil:
		f = &fault{err: n.seen.WriteError, at: m.last.at, count: m.last.repeats + 1}
	case m.last.slow && !n.seen.movedAt.After(m.last.at) && n.seen.readAt.Before(m.last.at.Add(p.Timing.patience())):
		n.stand(Working, "waiting for the cloud to show the change")
		p.poll(n.seen, m.last.at)
		return
	case m.last.slow || m.last.repeats >= 2:
		f = &fault{err: &Error{Class: Refused, Message: "the cloud accepted the change but does not show it"}, at: m.last.at, count: m.last.repeats + 1}
	}
	if f == nil {
		n.runnable = true
		return
	}

	retryAt := f.retryAt(p.Timing)
	givenUp := f.lasting() && p.once
	n.runnable = !givenUp && !p.now.Before(retryAt)
	if !n.runnable && !givenUp {
		p.demand.replanAt = earlier(p.demand.replanAt, retryAt)
	}
	// The pause goes before the read, or a resource that keeps changing would be stale again after each.
	if ClassOf(f.err) == Stale && f.count > 2 && !givenUp && n.seen != nil && n.seen.readAt.Before(retryAt) {
		n.runnable = false
		p.demand.read(n.seen.ref(), retryAt)
	}
	if f.lasting() {
		n.fail(Failing, f.err)
	} else {
		n.stand(Working, "trying again: "+f.err.Error())
	}
}
