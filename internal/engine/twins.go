package engine

import (
	"math/rand/v2"
	"slices"
	"time"
)

// Creates have no idempotency key, so two runs at once, or a create that lands after its sender has died,
// can leave two resources with one mark.

// keeper picks, among the resources with a want's mark, the one in use, else the oldest. The cloud's clock is too
// coarse to part those that were made together, and then the one that this loop has just made gives way,
// and one that it had before stays.
func (p *planner) keeper(n *node, marked []*resource) *resource {
	if len(marked) == 1 {
		return marked[0]
	}
	p.awaitUsers(n)
	if staying := slices.DeleteFunc(slices.Clone(marked), func(r *resource) bool { return r.Phase == Deleting }); len(staying) == 1 {
		return staying[0]
	}
	m := p.memo(n)
	if fresh := p.now.Before(m.madeAt.Add(p.Timing.patience())); fresh && m.made != m.spare.id && slices.ContainsFunc(marked, func(r *resource) bool { return r.ID == m.made }) {
		p.rivalled = append(p.rivalled, m)
	}
	switch used := slices.IndexFunc(marked, p.inUse); {
	case n.want.Sole:
		return marked[max(0, slices.IndexFunc(marked, func(r *resource) bool { return r.ID == n.want.ID }))]
	case used >= 0:
		return marked[used]
	case !marked[0].Created.Equal(marked[1].Created):
		return marked[0]
	case p.isSpare(marked[0]), marked[1].ID == m.id && !p.isSpare(marked[1]):
		return marked[1]
	default:
		return marked[0]
	}
}

// isSpare reports whether this loop has only just made a resource, and then found that it was there already.
func (p *planner) isSpare(r *resource) bool {
	if r.Stamp.Mark == nil {
		return false
	}
	m := p.memory[subject{key: r.Stamp.Mark.Key}]
	return m != nil && m.spare.id == r.ID && p.now.Before(m.spare.until)
}

// awaitSpare keeps anything from being built on a resource until this loop has taken back its own twin of it.
// The rival may be doing the same, and so be about to delete the one that is kept here.
func (p *planner) awaitSpare(n *node) *unread {
	goes := func(r *resource) bool { return r != n.seen && r.Phase != Deleting && p.isSpare(r) && !p.inUse(r) }
	if p.preview || n.seen.Phase == Failed || !slices.ContainsFunc(p.marked[ownedKey{p.owner, n.subject.key}], goes) {
		return nil
	}
	p.demand.replanAt = earlier(p.demand.replanAt, p.memo(n).spare.until)
	return &unread{why: "taking back the twin that this run made"}
}

// giveWay has a loop that has made twins leave the cloud to its rival for a while, and then read all of it afresh.
// The while is random, so that two which do the same do not stay in step.
func (l *Loop) giveWay(rivalled []*memo, now time.Time) {
	wait := l.options.Timing.CreationGracePeriod()
	l.notBefore = now.Add(wait/2 + rand.N(wait))
	for _, m := range rivalled {
		m.spare.id, m.spare.until = m.made, m.madeAt.Add(l.options.Timing.patience())
	}
}

// removeTwin deals with a second resource that has the mark of one that is wanted.
func (p *planner) removeTwin(n *node, kept *resource) {
	p.awaitUsers(n)
	n.Notes = append(n.Notes, "it has the same mark as "+kept.ID+", which is kept")
	switch spare := p.isSpare(n.seen) && kept.Phase != Failed; {
	case n.seen.Phase == Deleting:
		p.delete(n, nil)
	case p.inUse(n.seen) || n.kind.HoldsData && !n.seen.NeverHeldData && !spare || n.seen.Name != kept.Name:
		n.stand(Blocked, "the twin "+n.seen.ID+" is in use or may hold data; delete it by hand, or else "+kept.ID)
	case spare:
		n.Action = Delete
		act := n.act(Delete)
		act.UndoesCreate = true
		if p.approve(n, act, approvedAlready(p.deleteImpacts(n)), n.root) {
			n.step = &step{action: Delete}
		}
	default:
		p.delete(n, approvedAlready(p.deleteImpacts(n)))
	}
}
