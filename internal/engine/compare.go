package engine

import (
	"slices"
	"strings"
)

// compare plans for a resource that exists and is wanted.
func (p *planner) compare(n *node) {
	n.kind.complete(n.desired, n.seen.state)
	p.openLedger(n)
	for i := range n.kind.fields {
		switch f := &n.kind.fields[i]; {
		case f.list != nil:
			p.merge(n, f)
		case f.WriteOnly:
			p.compareDigest(n, f)
		case f.FieldInfo.Computed && f.omitted(n.desired), f.equal(n.seen.state, n.desired):
		default:
			n.Diffs = append(n.Diffs, p.diff(n, f))
		}
	}
	if n.seen.Stopped {
		n.Notes = append(n.Notes, "the cloud shows "+n.seen.CloudStatus+"; Plumb does not start or stop machines")
	}
	if n.seen.Warning != "" {
		n.Notes = append(n.Notes, "warning: "+n.seen.Warning)
	}
	if n.Status != "" {
		n.Diffs = nil
		return
	}
	p.noticeVanishedAttachments(n)
	p.compareStamp(n)
	if !p.replace(n) {
		p.update(n)
	}
}

func (p *planner) diff(n *node, f *field) Diff {
	have, want := f.show(n.seen.state, Ref.String), f.show(n.desired, Ref.String)
	d := Diff{
		Field: f.Name, Effect: f.effectOf(n.seen.state, n.desired), Note: f.planNote(), field: f,
		Old: f.show(n.seen.state, p.nameOf), New: f.show(n.desired, p.nameOf), exact: have + "→" + want,
	}
	if n.want != nil && slices.Contains(n.want.Fixed, f.Name) {
		d.Effect = Replacement
	}
	// Two resources may share a name.
	if d.Old == d.New {
		d.Old, d.New = have, want
	}
	return d
}

func (p *planner) compareDigest(n *node, f *field) {
	have, want := n.seen.Stamp.Notes[f.Name], f.show(n.desired, nil)
	switch {
	case have == want, n.want != nil && slices.Contains(n.want.Spent, f.Name):
	case n.seen.owner() == "":
		n.ledger.stamp = n.ledger.stamp.WithNote(f.Name, want)
		n.Notes = append(n.Notes, f.Name+" cannot be read from the cloud, and is taken to be as declared")
	default:
		n.Diffs = append(n.Diffs, Diff{
			Field: f.Name, Effect: Replacement, Note: f.planNote(), field: f,
			Old: f.showDigest(n.seen.state, have), New: f.showDigest(n.desired, want), exact: have + "→" + want,
		})
	}
}

// compareStamp adds a diff if the stamp has to be written whatever else happens.
func (p *planner) compareStamp(n *node) {
	have, want := n.seen.Stamp, n.draft(nothing).after
	untidy := n.seen.StampNeedsRepair && n.want != nil
	if n.kind.ImmutableMark || !untidy && slices.Equal(have.Words(), want.Words()) {
		return
	}
	d := Diff{Field: MarkField, exact: strings.Join(want.Words(), " ")}
	switch {
	case want.Mark != nil && (have.Mark == nil || *have.Mark != *want.Mark):
		d.New = want.Mark.String()
		if have.Mark != nil {
			d.Old = have.Mark.String()
		}
	case have.Notes[adoptionNote] != want.Notes[adoptionNote]:
		d.Old, d.New = "being adopted", "adopted"
	case untidy:
		d.Old, d.New = "incomplete", "complete"
	default:
		d.Old, d.New, d.Note = "out of date", "current", "the record of which entries Plumb added"
	}
	n.Diffs = append(n.Diffs, d)
}

// replace plans a replacement if the resource needs one, and reports whether that leaves nothing else to plan.
func (p *planner) replace(n *node) bool {
	stillborn := n.seen.Phase == Failed && n.seen.NeverHeldData && !n.adopting()
	under := p.replacedUnder(n)
	switch {
	case stillborn:
		n.Notes = append(n.Notes, "it failed before it held any data: "+n.seen.Reason)
	case under != nil:
		n.Notes = append(n.Notes, "it cannot outlive "+under.Key.String()+", which is replaced")
	case n.Effect() != Replacement:
		return false
	}
	n.Action = Replace
	if n.want.Sole {
		n.stand(Blocked, "it would have to be replaced for its "+strings.Join(n.replacingFields(), ", ")+", but is bound to "+n.seen.ID+"; undo the edit, or delete it and declare another")
		return true
	}
	if n.want.Retain && !stillborn {
		n.stand(Blocked, "it would have to be replaced, but is declared to be kept (onDelete: detach); undo the edit, or drop that option")
		return true
	}
	n.noteDroppedAttachments()
	impacts := p.deleteImpacts(n)
	if stillborn {
		impacts = approvedAlready(impacts)
	} else {
		impacts = requireApproval(impacts, Impact{Type: Interrupts, Description: "it is deleted and made again"})
	}
	if !p.approve(n, p.creation(n, Replace), impacts, n.root) {
		return false
	}
	p.guardKeptEntries(n, n.want)
	n.replacing, n.step = true, &step{action: Delete}
	if n.Adopts {
		// No unmarked resource is ever deleted.
		n.step = &step{Update, n.draft(nothing)}
	}
	// The changes to its shared lists are agreed to by themselves as well, in case the replacement is not.
	p.consentToDiffs(n)
	return true
}

func (n *node) replacingFields() (names []string) {
	for _, d := range n.Diffs {
		if d.Effect == Replacement {
			names = append(names, d.Field)
		}
	}
	return names
}

// replacedUnder returns a resource that is being replaced, and that n uses in a way that it cannot let go of.
func (p *planner) replacedUnder(n *node) *node {
	for _, w := range n.waits {
		if w.on.replacing && n.seen.uses(w.on.seen.ref()) && !n.drops(w.on.seen.ref()) {
			return w.on
		}
	}
	return nil
}

func (n *node) drops(ref Ref) bool {
	return slices.ContainsFunc(n.Diffs, func(d Diff) bool {
		return slices.ContainsFunc(d.Entries, func(e EntryChange) bool { return e.old != nil && e.old.Ref == ref })
	})
}

// update plans those of the diffs that can be made in place and have consent.
func (p *planner) update(n *node) {
	if len(n.Diffs) == 0 {
		return
	}
	if n.Action == None {
		n.Action = Update
	}
	agreed, all := p.consentToDiffs(n)
	switch {
	case n.Adopts && n.Action == Replace:
		// It may well be the wrong resource, so it is not even marked.
	case n.adopting() && n.refused:
		n.holdAdoption(agreed)
	case len(agreed) > 0 && (all || !n.Adopts):
		n.step = &step{Update, n.draft(func(d *Diff, e *EntryChange) bool { return agreed[part{d, e}] })}
	}
}

// part is a diff, or one entry of it.
type part struct {
	diff  *Diff
	entry *EntryChange
}

// consentToDiffs returns the parts of n's diffs that may be carried out in place, and whether that is all of them.
func (p *planner) consentToDiffs(n *node) (agreed map[part]bool, all bool) {
	agreed, all = map[part]bool{}, true
	ask := func(pt part, act Act, impacts []Impact, roots ...*Root) {
		if p.approve(n, act, impacts, roots...) {
			agreed[pt] = true
		} else {
			all = false
		}
	}
	for i := range n.Diffs {
		d := &n.Diffs[i]
		act := n.act(Update)
		switch {
		case d.field == nil:
			ask(part{diff: d}, act, nil, n.ledger.roots...)
		case d.field.list != nil:
			for j := range d.Entries {
				e := &d.Entries[j]
				ask(part{d, e}, e.act, p.entryImpacts(n, d, e), e.root)
			}
			holdExchange(d, agreed)
		case d.field.followUp:
			ask(part{diff: d}, act, nil, n.root)
		case n.Action == Replace:
			// Its other values may only suit its successor, as an address suits one network.
		default:
			_, gained := d.changedRefs(n)
			act.Field, act.Imports = d.Field, p.importedIDs(gained...)
			impacts := p.diffImpacts(n, d)
			ask(part{diff: d}, act, impacts, n.root)
			if !p.allowsRemovals(n, d, act, impacts) {
				delete(agreed, part{diff: d})
				all = false
			}
		}
	}
	return agreed, all
}

// allowsRemovals asks for consent to each item that a list which is owned as a whole loses, since someone may add one after the plan.
func (p *planner) allowsRemovals(n *node, d *Diff, act Act, impacts []Impact) bool {
	allowed := true
	if d.field.removed != nil {
		act.Risky = needsApproval(impacts)
		for _, item := range d.field.removed(n.seen.state, n.desired) {
			act.Removes = item
			allowed = p.allows(n, act, n.root) && allowed
		}
	}
	return allowed
}

// holdExchange withdraws the additions to a list of attachments if one of its removals is not agreed to.
func holdExchange(d *Diff, agreed map[part]bool) {
	held := false
	for i := range d.Entries {
		held = held || d.Entries[i].old != nil && !agreed[part{d, &d.Entries[i]}]
	}
	for i := range d.Entries {
		if held && d.field.list.attachments && d.Entries[i].old == nil {
			delete(agreed, part{d, &d.Entries[i]})
		}
	}
}
