package diff

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
)

// adoptionNote is in the stamp of a resource that has been marked, but still has something from before its adoption
// that the manifest would take away. Without the note, the next plan would take that for ordinary drift and remove it.
const adoptionNote = "adopting"

// beingAdopted reports whether the resource is being taken over, in this plan or since an earlier one.
func (r *Result) beingAdopted() bool {
	return r.Adopts || (r.Want != nil && r.Resource.Stamp.Notes[adoptionNote] != "")
}

// update plans those of the diffs that can be carried out in place and have consent.
func (b *builder) update() {
	if len(b.Diffs) == 0 {
		return
	}
	if b.Action == engine.None {
		b.Action = engine.Update
	}
	agreed, all := b.askConsent()
	switch {
	case b.Adopts && b.Action == engine.Replace:
		// It may well be the wrong resource, so it is not even marked.
	case b.beingAdopted() && b.LacksApproval:
		b.holdAdoption(agreed)
	case len(agreed) > 0 && (all || !b.Adopts):
		b.Step = b.updateStep(agreed)
	}
}

// holdAdoption plans the part of an adoption that needs no approval: the mark, and the entries that other objects claim.
func (b *builder) holdAdoption(agreed selection) {
	b.Adopting = true
	b.stamp = b.stamp.WithNote(adoptionNote, "1")
	claimed := selection{}
	for field, entries := range agreed {
		entries = slices.DeleteFunc(entries, func(c engine.EntryChange) bool { return c.Root == b.Root.Key })
		if len(entries) > 0 {
			claimed[field] = entries
		}
	}
	_, mayMark := agreed[engine.MarkField]
	if (b.Adopts && mayMark) || (!b.Adopts && len(claimed) > 0) {
		b.Step = b.updateStep(claimed)
	}
}

// askConsent returns the parts of the diffs that may be carried out in place, and whether that is all of them.
func (b *builder) askConsent() (agreed selection, all bool) {
	agreed, all = selection{}, true
	for i := range b.Diffs {
		d := &b.Diffs[i]
		var approved bool
		switch f := b.Kind.Field(d.Field); {
		case d.Field == engine.MarkField:
			approved = b.approve(b.act(engine.Update), nil, b.roots...)
		case f.Shared != nil:
			entries, allEntries := b.approveEntries(f, d)
			if len(entries) > 0 {
				agreed[d.Field] = entries
			}
			all = all && allEntries
			continue
		case f.IsFollowUp:
			approved = b.approve(b.act(engine.Update), nil, b.Root)
		case b.Action == engine.Replace:
			// Its other values may only suit its successor, as an address suits one network.
			continue
		default:
			approved = b.approveField(f, d)
		}
		if approved {
			agreed[d.Field] = nil
		}
		all = all && approved
	}
	return agreed, all
}

func (b *builder) approveField(f *field, d *engine.Diff) bool {
	act := b.act(engine.Update)
	_, gained := b.changedRefs(*d)
	act.Field, act.Imports = d.Field, b.importedIDs(gained...)
	impacts := b.fieldImpacts(f, d)
	approved := b.approve(act, impacts, b.Root)
	if f.RemovedItems != nil {
		// Each item that the list loses needs consent, since someone may add one after the plan was shown.
		act.Risky = needsApproval(impacts)
		for _, act.Removes = range f.RemovedItems(b.Resource.State, b.Desired) {
			approved = b.allows(act, b.Root) && approved
		}
	}
	return approved
}

// approveEntries returns the changes to a shared list that may be carried out, and whether all of them have consent.
func (b *builder) approveEntries(f *field, d *engine.Diff) (agreed []engine.EntryChange, all bool) {
	all, removalHeld := true, false
	roots := map[engine.Key]*engine.Root{}
	for _, root := range b.roots {
		roots[root.Key] = root
	}
	for _, c := range d.Entries {
		approved := b.approve(b.entryAct(f, c), b.entryImpacts(f, d, c, roots[c.Root]), roots[c.Root])
		if approved {
			agreed = append(agreed, c)
		} else {
			all, removalHeld = false, removalHeld || c.Have != nil
		}
	}
	if removalHeld && f.Holds(engine.Attachments) {
		agreed = slices.DeleteFunc(agreed, engine.EntryChange.IsAddition)
	}
	return agreed, all
}

func (b *builder) entryAct(f *field, c engine.EntryChange) engine.Act {
	act := b.act(engine.Update)
	act.Field = f.Name
	if c.Want != nil {
		act.Imports = b.importedIDs(c.Want.Ref)
	}
	if c.Have == nil {
		return act
	}
	if c.Want != nil {
		// An entry with many settings comes about in steps, so adding it and changing it are one act.
		if f.Shared.EntryDiff != nil && c.Risk == "" {
			return act
		}
		// The cloud may take the old entry out and fail before the new one is in, which leaves a plain addition.
		addition := act
		addition.Risky = c.Risk != ""
		b.Acts = append(b.Acts, addition)
	}
	act.Removes = c.Have.Identity()
	return act
}
