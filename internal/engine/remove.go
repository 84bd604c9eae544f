package engine

import (
	"slices"
	"time"
)

// removeUnwanted plans for the owner's resources that no want holds.
func (p *planner) removeUnwanted() {
	byKey := func(a, b ownedKey) int { return a.key.Compare(b.key) }
	var unheld []ownedKey
	for key, marked := range p.marked {
		if key.owner == p.owner && (len(marked) > 1 || p.holders[marked[0].ref()] == nil) {
			unheld = append(unheld, key)
		}
	}
	slices.SortFunc(unheld, byKey)
	for _, key := range unheld {
		for i, r := range p.marked[key] {
			if p.holders[r.ref()] == nil {
				p.removeOne(r, i > 0)
			}
		}
	}
	p.awaitCreates()
}

func (p *planner) removeOne(r *resource, younger bool) {
	mark := r.Stamp.Mark
	key, root, retain := mark.Key, p.markedRoot[mark.Root], mark.Retain
	declared := p.wanted[mark.Key]
	if declared != nil && (declared.want.Elsewhere || declared.want.Sole && declared.want.ID != r.ID) {
		return
	}
	held := declared != nil && declared.root.Intent == Wanted
	if declared != nil && (held || declared.root == root) {
		key, root, retain = declared.Key, declared.root, declared.want.Retain
	}
	if root == nil {
		p.leftovers = append(p.leftovers, &Change{Key: key, Root: mark.Root, Observed: &r.Observed, Action: None, Status: Settled})
		return
	}

	n := p.newNode(key, root)
	n.see(r)
	if younger || held {
		n.subject.id = r.ID
	}
	p.holders[r.ref()] = n
	p.add(n)
	if u := p.listed(r.kind, false, time.Time{}); u != nil {
		n.await(u)
	}
	switch importer := p.importers[r.ref()]; {
	case held && declared.want.Mode == Manage:
		p.removeTwin(n, declared.seen)
	case held || retain || root.Intent == Released || p.imported(root.Key):
		// An object that has become an import gives up all that it had.
		p.release(n)
	case importer != nil:
		n.Action = Delete
		n.stand(Blocked, "still imported by "+importer.Root.String())
	case declared != nil && declared.neededBy != nil:
		n.Action = Delete
		n.stand(Blocked, "still needed by "+declared.neededBy.String())
	default:
		if declared != nil {
			p.guardKeptEntries(n, declared.want)
		} else {
			p.guardKeptEntries(n, &Want{})
		}
		p.delete(n, p.removalImpacts(n))
	}
}

// removalImpacts returns the impacts of deleting a resource that is no longer wanted. Deleting an object and
// shrinking a group ask for exactly that, so they need no further approval.
func (p *planner) removalImpacts(n *node) []Impact {
	root, impacts := n.root, p.deleteImpacts(n)
	switch {
	case root.Intent == Deleted:
		return approvedAlready(impacts)
	case root.Intent != Wanted:
		return impacts
	case root.Elastic && !p.members[memberName{root, n.seen.Stamp.Mark.Key.Name}]:
		impacts = approvedAlready(impacts)
	default:
		impacts = root.waive(n.Key.Kind, impacts)
	}
	if loss := root.Losses[n.Key.Kind]; loss != "" && !(n.kind.HoldsData && n.seen.NeverHeldData) {
		impacts = append(impacts, Impact{Type: Interrupts, Description: loss, NeedsApproval: true})
	}
	return impacts
}

func (p *planner) imported(key Key) bool {
	n := p.wanted[key.Marked()]
	return n != nil && n.want.Mode == Import
}

func (p *planner) delete(n *node, impacts []Impact) {
	n.Action = Delete
	if p.approve(n, n.act(Delete), impacts, n.root) {
		n.step = &step{action: Delete}
	}
}

func (p *planner) release(n *node) {
	if n.kind.ImmutableMark {
		n.Notes = append(n.Notes, "the cloud cannot remove the mark of a "+n.kind.Name+", so it stays as it is")
		return
	}
	n.Action = Release
	claims := slices.DeleteFunc(slices.Clone(n.seen.Stamp.Records), func(r Record) bool { return r.Manager == "" })
	if p.allows(n, n.act(Release), n.root) {
		rest := Stamp{Records: claims}
		n.step = &step{Update, &draft{state: n.seen.state, during: rest, after: rest}}
	}
}

// awaitUnmarked keeps a root from passing for deleted while the resource that it was to take over is still there.
func (p *planner) awaitUnmarked(n *node) {
	if r := p.kindView(n.Key.Kind).resources[n.want.ID]; r != nil && r.owner() == "" {
		n.see(r)
		n.stand(Blocked, r.ID+" was never taken over, so it is not deleted; delete it by hand, or to keep it, set managedOptions.onDelete: detach")
		p.add(n)
	}
}

// awaitCreates keeps a root from being done while a create that it no longer wants may yet leave a resource.
func (p *planner) awaitCreates() {
	planned := map[subject]bool{}
	for _, n := range p.nodes {
		planned[n.subject] = true
	}
	var open []subject
	for s, m := range p.memory {
		if !planned[s] && (m.writing || p.kindView(s.key.Kind).listedAt.Before(m.doubt)) {
			open = append(open, s)
		}
	}
	slices.SortFunc(open, func(a, b subject) int { return a.key.Compare(b.key) })
	for _, s := range open {
		if root := p.markedRoot[p.memory[s].root.Marked()]; root != nil {
			n := p.newNode(s.key, root)
			n.subject = s
			p.add(n)
		}
	}
}

// awaitUsers holds n up until every kind that could be using its resource has been read.
func (p *planner) awaitUsers(n *node) {
	for _, kind := range n.kind.UsedBy {
		if u := p.listed(kind, false, time.Time{}); u != nil && !u.noService() {
			n.await(u)
		}
	}
}

// guard makes a delete wait for all that still uses the resource.
func (p *planner) guard(n *node) {
	if n.seen.Protection != "" {
		n.stand(Blocked, n.seen.Protection)
	}
	p.awaitUsers(n)
	users := slices.Clone(p.users[n.seen.ref()])
	// Such a mark outlasts a release, and so says less about whether the resource is still wanted.
	if n.kind.ImmutableMark && n.Action == Delete && n.root.Intent != Deleted {
		users = append(users, p.mentioners[n.seen.ref()]...)
	}
	for _, ref := range n.seen.AttachedTo {
		switch holder, u := p.lookup(ref); {
		case u != nil:
			n.await(u)
		case holder != nil:
			users = append(users, holder)
		}
	}
	for _, user := range users {
		switch holder := p.holders[user.ref()]; {
		case holder != nil && holder.mayStopUsing(n.seen.ref()):
			n.waits = append(n.waits, wait{on: holder, user: true})
		case p.follow(user) != nil || user.Phase == Deleting || n.seen.dirty() || n.seen.Phase == Busy:
			n.stand(Working, "waiting for "+user.kind+" "+user.Label())
			p.follow(n.seen)
		default:
			n.stand(Blocked, "still in use by "+user.kind+" "+user.Label())
		}
	}
}

// mayStopUsing reports whether n has, or may turn out to have, a change after which its resource no longer uses ref.
func (n *node) mayStopUsing(ref Ref) bool {
	switch {
	case n.unresolved || n.Status != "":
		return true
	case n.Action == Update && (slices.Contains(n.seen.Attached, ref) || n.lists(ref)):
		return n.drops(ref)
	default:
		return n.Action != None && n.Action != Release
	}
}

// lists reports whether one of the shared lists of n's resource has an entry for ref.
func (n *node) lists(ref Ref) bool {
	return slices.ContainsFunc(n.kind.fields, func(f field) bool {
		return f.list != nil && slices.ContainsFunc(f.list.entries(n.seen.state), func(e Entry) bool { return e.Ref == ref })
	})
}

// confirmed reports whether a resource has been read since its delete became due. In a loop that runs for ever,
// the view can be a period old, and the resource may have changed hands since.
// A command, whose plan was shown, goes by any read of the last period.
func (p *planner) confirmed(n *node) bool {
	if p.once && p.now.Sub(n.seen.readAt) < p.Timing.ResyncPeriod {
		return true
	}
	n.doomed = true
	if due := p.memo(n).doomed; !p.once && !due.IsZero() && n.seen.readAt.After(due) {
		return true
	}
	p.demand.read(n.seen.ref(), p.now)
	return false
}

// shed turns a delete into an update while the resource has entries that keep others from going.
func (n *node) shed() {
	next := &draft{state: n.kind.clone(n.seen.state), during: n.seen.Stamp, after: n.seen.Stamp, changes: map[string][]EntryChange{}}
	for _, f := range n.kind.fields {
		if f.list != nil && f.list.shed {
			for _, e := range f.list.entries(n.seen.state) {
				next.changes[f.Name] = append(next.changes[f.Name], EntryChange{old: &e})
			}
			f.list.set(next.state, nil)
		}
	}
	if len(next.changes) > 0 {
		n.step = &step{Update, next}
		// The users may need the entries gone first, but nothing is taken apart while one of them lacks approval.
		n.waits = slices.DeleteFunc(n.waits, func(w wait) bool { return w.user && !w.on.refused })
	}
}
