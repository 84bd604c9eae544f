package engine

import (
	"cmp"
	"maps"
	"slices"
)

// party is a root with a say in a resource's shared lists: the holder of its mark, or a claimant.
type party struct {
	root    *Root
	by      string
	desired any
	want    *Want
}

// ledger works out a resource's next stamp while its lists are merged.
type ledger struct {
	parties []party
	roots   []*Root
	// dictator is the party whose claim Dictates, if there is one.
	dictator *party
	// involved holds the claimants among roots.
	involved map[*Root]bool
	// heirs gives, by an entry's key, the party that inherits it.
	heirs map[string]string
	// silent holds the claimants whose claim cannot be resolved yet. What they have stays.
	silent  map[string]bool
	authors map[string][]string
	// stamp has what the merge cannot change, and bookings the records that depend on it.
	stamp    Stamp
	bookings []booking
}

// booking is a record that is kept once adds has been added, or until removes has been removed, or else always.
type booking struct {
	Record
	adds, removes *Entry
}

func (f *field) recordOf(e Entry) string { return recordIn(f.Name, e) }

func recordIn(list string, e Entry) string { return hash(6, list, e.Identity()) }

func (p *planner) openLedger(n *node) {
	l := &ledger{
		involved: map[*Root]bool{}, heirs: map[string]string{}, silent: map[string]bool{}, authors: map[string][]string{},
		stamp: n.seen.Stamp,
	}
	n.ledger, l.stamp.Records = l, nil
	if n.want != nil {
		l.stamp = l.stamp.withoutNote(adoptionNote)
		l.stamp.Mark = &n.mark
		l.parties, l.roots = []party{{n.root, "", n.desired, n.want}}, []*Root{n.root}
	}
	for _, claim := range p.claims[n.seen.ref()] {
		if p.prepareClaim(claim, n.seen) {
			l.parties = append(l.parties, party{claim.root, claim.root.claimant, claim.desired, claim.want})
			n.involve(claim.root)
		} else {
			l.silent[claim.root.claimant] = true
		}
	}
	for _, pt := range l.parties {
		if pt.want.Dictates {
			l.dictator = &pt
		}
		for _, key := range pt.want.Inherits {
			l.heirs[key] = pt.by
		}
	}
	for _, record := range n.seen.Stamp.Records {
		l.authors[record.Entry] = append(l.authors[record.Entry], record.Manager)
		if p.speaker(n, record.Manager) == nil {
			l.stamp.Records = append(l.stamp.Records, record)
		}
	}
}

func (n *node) involve(claimant *Root) {
	if claimant != n.root && !n.ledger.involved[claimant] {
		n.ledger.involved[claimant] = true
		n.Claimants = append(n.Claimants, claimant.Key)
		n.ledger.roots = append(n.ledger.roots, claimant)
	}
}

// speaker returns the root that can give up the entries recorded under by. It is nil for another program's.
func (p *planner) speaker(n *node, by string) *Root {
	if by == "" || by == CloudManager {
		if n.want == nil {
			return nil
		}
		return n.root
	}
	root := p.claimants[by]
	if root == nil || n.ledger.silent[by] {
		return nil
	}
	n.involve(root)
	return root
}

// wish is an entry as one party wants it.
type wish struct {
	party
	entry *Entry
}

// merge compares one shared list, entry by entry, with what all parties want of it.
func (p *planner) merge(n *node, f *field) {
	wishes := map[string][]wish{}
	for _, pt := range n.ledger.parties {
		for _, e := range f.list.entries(pt.desired) {
			wishes[e.Identity()] = append(wishes[e.Identity()], wish{pt, &e})
		}
	}
	m := merger{planner: p, n: n, diff: Diff{Field: f.Name, Itemised: f.list.contrast != nil, field: f}}
	have := f.list.entries(n.seen.state)
	slices.SortFunc(have, func(a, b Entry) int { return cmp.Compare(a.Identity(), b.Identity()) })
	present := map[string]bool{}
	for i := range have {
		e := &have[i]
		present[e.Identity()] = true
		if wished := wishes[e.Identity()]; len(wished) > 0 {
			m.keep(e, wished)
		} else {
			m.unwanted(e)
		}
	}
	for _, identity := range slices.Sorted(maps.Keys(wishes)) {
		if !present[identity] {
			m.add(wishes[identity])
		}
	}
	if len(m.diff.Entries) > 0 {
		next := applyEntries(have, m.diff.Entries, func(*EntryChange) bool { return true })
		m.diff.Old, m.diff.New = f.list.show(have, p.nameOf), f.list.show(next, p.nameOf)
		n.Diffs = append(n.Diffs, m.diff)
	}
}

type merger struct {
	*planner
	n    *node
	diff Diff
}

// authors goes by the records first: they name who has inherited an entry that bears someone else's mark.
func (m *merger) authors(e *Entry) []string {
	if root := m.recaller(*e); root != nil {
		return []string{root.claimant}
	}
	if recorded := m.n.ledger.authors[m.diff.field.recordOf(*e)]; len(recorded) > 0 {
		return recorded
	}
	if e.Manager != nil {
		return []string{*e.Manager}
	}
	if heir, inherited := m.n.ledger.heirs[e.Key]; inherited {
		return []string{heir}
	}
	return nil
}

// book records an entry, unless its own mark, or that of what it names, says the same.
func (m *merger) book(e *Entry, by string, b booking) {
	if d := m.n.ledger.dictator; m.recaller(*e) != nil || d != nil && d.by == by {
		return
	}
	if !m.diff.field.list.selfMarked || b.adds == nil && (e.Manager == nil || *e.Manager != by) {
		b.Record = Record{m.diff.field.recordOf(*e), by}
		m.n.ledger.bookings = append(m.n.ledger.bookings, b)
	}
}

func (m *merger) change(root *Root, c EntryChange) {
	list := m.diff.field.list
	c.Root, c.root, c.act = root.Key, root, m.n.act(Update)
	c.act.Field = m.diff.Field
	if c.old != nil {
		c.Old, c.act.Removes = list.label(*c.old, m.nameOf), c.old.Identity()
		m.diff.exact += " -" + list.label(*c.old, Ref.String)
	}
	if c.new != nil {
		c.New, c.act.Imports = list.label(*c.new, m.nameOf), m.importedIDs(c.new.Ref)
		m.diff.exact += " +" + list.label(*c.new, Ref.String)
	}
	if c.old != nil && c.new != nil && list.contrast != nil {
		// Such an entry comes about in steps, so adding it and changing it are one act, which also ends a rebuild.
		var effect Effect
		c.Old, c.New, effect = list.contrast(*c.old, *c.new, m.nameOf)
		if effect == Disruptive {
			c.risk = m.diff.field.Note
			ending := c.act
			ending.Removes, ending.Risky = "", true
			m.n.acts = append(m.n.acts, ending)
		} else {
			c.act.Removes = ""
		}
	} else if c.old != nil && c.new != nil {
		// The cloud may take the old entry out and fail before the new one is in, which leaves a plain addition.
		ending := c.act
		ending.Removes, ending.Risky = "", c.risk != ""
		m.n.acts = append(m.n.acts, ending)
	}
	m.diff.Entries = append(m.diff.Entries, c)
}

func (m *merger) add(wished []wish) {
	first := wished[0]
	first.entry.Manager = &first.by
	m.change(first.root, EntryChange{new: first.entry})
	for _, w := range wished {
		m.book(first.entry, w.by, booking{adds: first.entry})
	}
}

// keep deals with an entry that is present and wanted.
func (m *merger) keep(e *Entry, wished []wish) {
	authors, first := m.authors(e), wished[0]
	first.entry.Manager = &first.by
	if !m.diff.field.list.selfMarked {
		// What the holder declares is its own. What a claimant merely finds is not.
		takes := func(w wish) bool { return w.by == "" || w.want.Adopt || len(authors) > 0 }
		for _, w := range wished {
			if takes(w) {
				m.book(e, w.by, booking{})
			}
		}
		if e.Value != first.entry.Value && takes(first) {
			m.change(first.root, EntryChange{old: e, new: first.entry})
		}
		return
	}
	if len(authors) == 0 || m.speaker(m.n, authors[0]) == nil {
		return
	}
	if authors[0] == CloudManager {
		m.change(first.root, EntryChange{old: e, new: first.entry})
		return
	}
	// If its author has let go of it, the next to want it inherits it.
	heir := wished[max(0, slices.IndexFunc(wished, func(w wish) bool { return w.by == authors[0] }))]
	m.book(e, heir.by, booking{})
	if e.Value != heir.entry.Value && e.Manager != nil && *e.Manager == heir.by {
		heir.entry.Manager = e.Manager
		m.change(heir.root, EntryChange{old: e, new: heir.entry, risk: m.diff.field.Note})
	}
}

// unwanted deals with an entry that is present and that no party wants.
func (m *merger) unwanted(e *Entry) {
	n, f, authors := m.n, m.diff.field, m.authors(e)
	claimed := slices.ContainsFunc(authors, func(by string) bool { return m.speaker(n, by) == nil })
	if len(authors) > 0 && !claimed {
		root := m.speaker(n, authors[0])
		m.change(root, EntryChange{old: e, risk: root.Losses[e.Ref.Kind]})
		for _, by := range authors {
			m.book(e, by, booking{removes: e})
		}
		return
	}
	judge := party{root: n.root, want: n.want}
	if d := n.ledger.dictator; judge.want == nil && d != nil && d.want.Foreign.Lists[f.List] != "" {
		judge = *d
	}
	if judge.want == nil {
		return
	}

	policy := cmp.Or(judge.want.Foreign.Lists[f.List], f.Foreign)
	if policy == Remove && !claimed && !e.Ref.IsZero() {
		// The name decides whether the entry stays, and it may be newer than the list of its kind.
		if _, u := m.lookup(e.Ref); u != nil {
			n.await(u)
		}
	}
	foreign := ForeignEntry{Field: f.Name, Entry: f.list.label(*e, m.nameOf), Kept: true}
	switch pattern, kept := judge.want.Foreign.keeping(e.name(m.nameOf), e.Value, e.Ref.ID); {
	case claimed:
		foreign.Why = "claimed by another object"
	case kept:
		foreign.Why = "matches " + pattern
	case judge.want.Dictates:
		foreign.Kept, foreign.Why = policy == Keep, "not declared"
	default:
		foreign.Kept, foreign.Why = policy == Keep, "foreign."+f.List+" is "+string(policy)
	}
	n.Foreign = append(n.Foreign, foreign)
	if !foreign.Kept {
		m.change(judge.root, EntryChange{old: e, Foreign: true})
	}
}
