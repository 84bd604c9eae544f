package engine

import "slices"

// decide works out what a want's resource needs, after doing the same for all that it refers to.
func (p *planner) decide(n *node) {
	if n.decided {
		return
	}
	n.decided = true
	err := Recovering(func() error {
		p.bindAndCompare(n)
		return nil
	})()
	if err != nil {
		n.step, n.replacing = nil, false
		n.fail(Failing, err)
	}
}

func (p *planner) bindAndCompare(n *node) {
	p.bind(n)
	if n.want.MissingInput != "" && n.root.Intent == Wanted {
		n.stand(Blocked, n.want.MissingInput)
	}
	if n.Mode == Import || n.root.Intent != Wanted || n.Status != "" {
		return
	}
	n.desired, _ = p.declare(n, true)
	if n.unresolved || n.Status != "" {
		return
	}
	switch {
	case n.seen == nil:
		p.create(n)
	case !n.seen.Partial:
		p.compare(n)
	case n.seen.Phase == Failed:
		p.replace(n)
	}
}

// declare runs a want's spec through its kind, resolving its references against the other wants.
// Late references are left out until the want is bound, since they may lead back to it.
func (p *planner) declare(n *node, late bool) (desired any, matches func(*resource) bool) {
	r := newResolver(p.Owner, n.Root, n.want)
	n.waits, n.after, n.refs, n.Problems = nil, nil, nil, nil
	r.scope = p.Scope
	r.find = func(nd need) (Ref, any) {
		if nd.late && !late {
			return Ref{Kind: nd.key.Kind, Pending: nd.key.Name}, nil
		}
		return p.resolve(n, r, nd)
	}
	r.follow = func(ref Ref, field string) any {
		target := p.holders[ref]
		if target == nil || target.Action != Update || !slices.ContainsFunc(target.Diffs, func(d Diff) bool { return d.Field == field }) {
			return nil
		}
		n.waits = append(n.waits, wait{on: target})
		return target.desired
	}
	desired, matches = r.declare(n.kind)
	n.mark, n.scope = r.mark, r.within
	for _, nd := range r.needs {
		if nd.key.Name == "" {
			n.after = append(n.after, nd)
		} else if !nd.scope {
			n.refs = append(n.refs, nd)
		}
	}
	n.Problems = append(n.Problems, r.problems...)
	if len(r.problems) > 0 {
		n.stand(Invalid, r.problems[0].Message)
	}
	return desired, matches
}

// resolve answers one of n's references, and notes what n has to wait for because of it.
func (p *planner) resolve(n *node, r *Resolver, nd need) (Ref, any) {
	pending := Ref{Kind: nd.key.Kind, Pending: nd.key.Name}
	target := p.wanted[nd.key.Marked()]
	if target == nil {
		problem := r.dangling(nd)
		n.Problems = append(n.Problems, problem)
		n.stand(Blocked, problem.Message)
		return pending, nil
	}
	if nd.late {
		p.bind(target)
	} else {
		p.decide(target)
	}
	if target.standIn != nil {
		target = target.standIn
		pending.Pending = target.Key.Name
	}
	if target.root.Intent != Wanted && target.seen == nil && target.Status == "" {
		n.stand(Blocked, target.Key.String()+" is being deleted")
	}
	if target.replacing && !nd.late {
		n.follows = append(n.follows, target)
	}

	on := wait{on: target, late: nd.late}
	switch {
	case target.seen == nil || target.replacing && !nd.late:
		// Without a resource or a plan to make one, there is no telling what the reference will be.
		made := target.Mode == Manage && target.Status == "" && !target.unresolved
		n.unresolved = n.unresolved || !made
		n.waits = append(n.waits, on)
		return pending, target.desired
	case target == n:
	case target.OutOfDate, target.provisional, target.unconfirmed != nil, target.Adopts && !nd.late:
		n.waits = append(n.waits, on)
	case n.seen != nil && n.seen.refersTo(target.seen.ref()):
	case target.seen.Phase != Ready, !nd.late && target.changesBeforeUse(n):
		n.waits = append(n.waits, on)
	}
	return target.seen.ref(), target.seen.state
}

// changesBeforeUse reports whether n's update has to be finished before user starts to use the resource. An impact
// that is harmless now would not be afterwards, and the rules that a cloud puts into a new group would open a live port.
func (n *node) changesBeforeUse(user *node) bool {
	if n.Action != Update || n.step == nil {
		return false
	}
	dropsStock := func(e EntryChange) bool {
		return e.new == nil && e.old.Manager != nil && *e.old.Manager == CloudManager
	}
	return slices.ContainsFunc(n.Diffs, func(d Diff) bool {
		return d.field != nil && d.field.impacts != nil || user.seen != nil && slices.ContainsFunc(d.Entries, dropsStock)
	})
}

func (p *planner) create(n *node) {
	n.Action, n.lost = Create, p.remembered(n)
	stamp := Stamp{Mark: &n.mark}
	for i := range n.kind.fields {
		f := &n.kind.fields[i]
		if f.list != nil {
			f.list.set(n.desired, distinct(f.list.entries(n.desired)))
		}
		d := p.initial(f, n.desired)
		if d.New == "" {
			continue
		}
		n.Diffs = append(n.Diffs, d)
		switch {
		case f.WriteOnly:
			stamp = stamp.WithNote(f.Name, d.exact)
		case f.list != nil && !f.list.selfMarked:
			for _, e := range f.list.entries(n.desired) {
				stamp.Records = append(stamp.Records, Record{Entry: f.recordOf(e)})
			}
		}
	}
	if p.approve(n, p.creation(n, Create), p.vanishedImpacts(n), n.root) {
		n.step = &step{Create, &draft{state: n.desired, after: stamp}}
	}
}

// initial is a field's first value, as a diff from nothing. New is empty if it has none.
func (p *planner) initial(f *field, state any) Diff {
	d := Diff{Field: f.Name, field: f}
	switch {
	case f.list != nil:
		entries := f.list.entries(state)
		d.New, d.exact = f.list.show(entries, p.nameOf), f.list.show(entries, Ref.String)
		for _, e := range entries {
			d.Entries = append(d.Entries, EntryChange{New: f.list.label(e, p.nameOf)})
		}
	case f.WriteOnly:
		d.exact = f.show(state, nil)
		d.New = f.showDigest(state, d.exact)
	case !f.omitted(state):
		d.New, d.exact = f.show(state, p.nameOf), f.show(state, Ref.String)
	}
	return d
}

func (f *field) showDigest(state any, digest string) string {
	if digest == "" {
		return ""
	}
	if f.text != nil && f.text(state) != "" {
		return f.text(state)
	}
	return "digest " + digest
}

// remembered returns the id that a want's resource last had, unless this loop deleted it.
func (p *planner) remembered(n *node) string {
	m := p.memo(n)
	id := m.id
	if id == "" {
		id = n.want.LastID
	}
	if id == m.deleted || id == m.condemned {
		return ""
	}
	return id
}

func (p *planner) memo(n *node) *memo {
	if m := p.memory[n.subject]; m != nil {
		return m
	}
	return &memo{}
}
