package engine

import (
	"cmp"
	"slices"
)

// wait is an edge to a change that has to go first.
type wait struct {
	on *node
	// late edges do not hold up a create. user edges lead to what uses the resource, turn edges to another member.
	late, user, turn bool
}

type visit int

const (
	unvisited visit = iota
	visiting
	visited
)

// schedule gives every node its standing, and marks the steps that can start.
func (p *planner) schedule() {
	p.takeTurns()
	p.holdTogether()
	for _, n := range p.nodes {
		if n.deletes() || n.replacing {
			p.guard(n)
		}
	}
	for _, n := range p.nodes {
		p.guardObstacle(n)
		p.guardAttachments(n)
	}
	p.guardCascades()
	p.holdForAttachments()
	// These read each other's edges, so none is changed until all are known.
	waits := make([][]wait, len(p.nodes))
	for i, n := range p.nodes {
		waits[i] = n.effectiveWaits()
	}
	for i, n := range p.nodes {
		n.waits = waits[i]
		if n.deletes() {
			n.shed()
		}
		p.standAlone(n)
	}
	coming := map[string]bool{}
	for _, n := range p.nodes {
		coming[n.Key.Kind] = coming[n.Key.Kind] || n.Action == Create
	}
	for _, n := range p.nodes {
		// What waits for a create holds up no delete, since that create may itself be waiting for the delete.
		behind := slices.ContainsFunc(n.after, func(nd need) bool { return coming[nd.key.Kind] && n.yieldsTo(nd) })
		if n.substantial() && (n.Status == Working || n.runnable && len(n.waits) == 0 && !behind) {
			p.active[n.Key.Kind] = true
		}
	}
	for _, n := range p.nodes {
		p.standInLine(n)
	}
	measureChains(p.lined)
	for _, n := range p.nodes {
		if n.height > 0 && !n.runnable && n.Status == Working && !p.memo(n).writing {
			p.demand.awaited[n.Key.Kind] = true
		}
	}
}

func (n *node) deletes() bool { return n.step != nil && n.step.action == Delete }

// substantial reports whether n changes more than a stamp.
func (n *node) substantial() bool {
	return n.Action != None && (n.Action != Update || slices.ContainsFunc(n.Diffs, func(d Diff) bool { return d.field != nil }))
}

// holdTogether keeps a stack from being half pruned, its servers running without their router:
// while one delete lacks consent, the others wait.
func (p *planner) holdTogether() {
	pruned := func(n *node) bool { return n.Action == Delete && n.root.Intent == Pruned }
	held := slices.IndexFunc(p.nodes, func(n *node) bool { return pruned(n) && n.refused })
	for _, n := range p.nodes {
		if held >= 0 && pruned(n) && n.step != nil {
			n.waits = append(n.waits, wait{on: p.nodes[held]})
		}
	}
}

// effectiveWaits returns the edges that hold up n's next step. A resource that is replaced goes before its
// successor comes, so those that use it must act first: they wait for what it waits for instead.
func (n *node) effectiveWaits() []wait {
	switch {
	case n.Action == Create:
		return slices.DeleteFunc(slices.Clone(n.waits), func(w wait) bool { return w.late })
	case n.step == nil:
		return n.waits
	case n.replacing && n.Adopts:
		return nil
	case n.replacing:
		n.after = nil
		return append(n.prerequisites(), slices.DeleteFunc(slices.Clone(n.waits), func(w wait) bool { return !w.user })...)
	}
	for _, w := range n.waits {
		if !w.on.replacing || w.on.Status != "" || n.step.draft == nil {
			continue
		}
		old := w.on.seen.ref()
		agreed := n.step.draft.changes
		letGo := n.draft(func(d *Diff, e *EntryChange) bool {
			if e == nil {
				// The cloud may take nothing else until an earlier change is finished.
				_, isAgreed := agreed[d.Field]
				return d.field.followUp && isAgreed
			}
			return e.new == nil && e.old.Ref == old && slices.Contains(agreed[d.Field], *e)
		})
		if len(letGo.dropped()) > 0 {
			n.step, n.after = &step{Update, letGo}, nil
			return append(w.on.prerequisites(), w.on.obstacles()...)
		}
	}
	return n.waits
}

// prerequisites returns what must be in place before n's resource is deleted in order to be replaced.
func (n *node) prerequisites() []wait {
	if n.visit == visiting {
		return nil
	}
	n.visit = visiting
	defer func() { n.visit = unvisited }()
	var waits []wait
	for _, w := range n.waits {
		switch {
		case w.user || w.late:
		case w.on.replacing && w.on.Status == "" && !w.turn:
			waits = slices.Concat(waits, w.on.prerequisites(), w.on.obstacles())
		default:
			waits = append(waits, w)
		}
	}
	return waits
}

// obstacles returns those of the direct and indirect users of n's resource that are not about to let go of it.
// While there are any, nothing is taken apart for a replacement that could not be completed.
func (n *node) obstacles() []wait {
	var waits []wait
	for _, w := range n.waits {
		switch user := w.on; {
		case !w.user:
		case user.step == nil || user.Status != "" || user.Action == Replace && !user.replacing:
			waits = append(waits, wait{on: user})
		case user.deletes():
			waits = append(waits, user.obstacles()...)
		}
	}
	return waits
}

// standInLine finishes n's standing from those of the changes that it waits for.
func (p *planner) standInLine(n *node) {
	if n.visit != unvisited {
		return
	}
	n.visit = visiting
	defer func() { n.visit, p.lined = visited, append(p.lined, n) }()
	if !n.runnable && n.Status != "" {
		return
	}

	var waiting, blocked string
	for _, w := range n.waits {
		p.standInLine(w.on)
		n.provisional = n.provisional || w.on.provisional
		switch {
		case w.on.visit == visiting:
			blocked = cmp.Or(blocked, "it and "+w.on.Key.String()+" each wait for the other")
		case w.on.Status.Progressing():
			waiting = cmp.Or(waiting, w.on.Key.String())
		case w.on.Status != Settled:
			blocked = cmp.Or(blocked, "it depends on "+w.on.Key.String())
		case w.turn && w.on.seen != nil && w.on.seen.Stopped:
			blocked = cmp.Or(blocked, w.on.Key.String()+" is stopped, and only one member may be out of service at a time; start it first")
		}
	}
	waiting = cmp.Or(waiting, p.kindAhead(n), p.attachmentAhead(n))
	if waiting == "" && blocked == "" && n.Action == Create {
		if sibling := p.stuckSibling(n); sibling != nil {
			blocked = "it depends on " + sibling.Key.String()
		}
	}
	switch {
	case blocked != "":
		n.runnable, n.Status, n.Reason = false, Blocked, blocked
	case waiting != "":
		n.runnable, n.Status, n.Reason = false, Waiting, "waiting for "+waiting
	case n.runnable && n.deletes() && !p.preview && !p.confirmed(n):
		n.runnable = false
		n.stand(Working, "reading it once more before it is deleted")
	case n.runnable:
		n.stand(Due, "")
	default:
		n.stand(Blocked, "a reference cannot be resolved")
	}
}

// yieldsTo reports whether n's next step is one that lets another kind go first.
func (n *node) yieldsTo(kind need) bool { return n.substantial() && (!kind.late || n.Action != Create) }

// kindAhead names the kind whose changes n lets go first, if any are making progress.
func (p *planner) kindAhead(n *node) string {
	if n.deletes() {
		if i := slices.IndexFunc(n.kind.DeleteAfter, func(kind string) bool { return p.active[kind] }); i >= 0 && !p.isSpare(n.seen) {
			return "each " + n.kind.DeleteAfter[i]
		}
		return ""
	}
	for _, nd := range n.after {
		if !n.yieldsTo(nd) {
			continue
		}
		pair := [2]string{nd.key.Kind, n.Key.Kind}
		ahead, known := p.ahead[pair]
		if !known {
			ahead = slices.ContainsFunc(p.byKind[nd.key.Kind], func(other *node) bool {
				if other.deletes() && slices.Contains(other.kind.DeleteAfter, n.Key.Kind) {
					return false // it is letting n go first
				}
				p.standInLine(other)
				pending := other.substantial() && other.Action != Delete || other.seen == nil
				return pending && other.Status.Progressing()
			})
			p.ahead[pair] = ahead
		}
		if ahead {
			return "each " + nd.key.Kind
		}
	}
	return ""
}

// attachmentAhead names something that n is about to detach, if that is being updated: the cloud takes one at a time.
// An update that has met a conflict may need the detach, and so does not go first.
func (p *planner) attachmentAhead(n *node) string {
	if n.step == nil || n.step.action != Update || len(n.seen.Attached) == 0 {
		return ""
	}
	for _, ref := range n.step.draft.dropped() {
		other := p.holders[ref]
		if other == nil || other.Action != Update || !other.substantial() || !slices.Contains(n.seen.Attached, ref) {
			continue
		}
		p.standInLine(other)
		if f := p.memo(other).fault; (other.Status == Due || other.Status == Working) && (f == nil || f.conflictAt.IsZero()) {
			return other.Key.String()
		}
	}
	return ""
}

// stuckSibling returns a want that was to go first, cannot be made, and refers to an object that n does
// and that no other of its kind serves yet.
// A port that was made before its network's subnet would stay without an address.
func (p *planner) stuckSibling(n *node) *node {
	for _, kind := range n.after {
		if !n.yieldsTo(kind) {
			continue
		}
		stuck, known := p.stuck[kind.key.Kind]
		if !known {
			stuck = map[Key]*node{}
			for _, other := range slices.Backward(p.byKind[kind.key.Kind]) {
				if other.seen == nil && other.Mode == Manage && other.Status != "" && !other.Status.Progressing() {
					for _, ref := range other.refs {
						stuck[ref.key] = other
					}
				}
			}
			p.stuck[kind.key.Kind] = stuck
		}
		for _, ref := range n.refs {
			if stuck[ref.key] != nil && !p.serves(kind.key.Kind, ref.key) {
				return stuck[ref.key]
			}
		}
	}
	return nil
}

func (p *planner) serves(kind string, object Key) bool {
	target := p.wanted[object.Marked()]
	return target != nil && target.seen != nil && slices.ContainsFunc(p.users[target.seen.ref()], func(r *resource) bool { return r.kind == kind })
}
