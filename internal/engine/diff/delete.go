package diff

import (
	"fmt"
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/engine/merge"
	"plumb.dev/plumb/internal/engine/stage"
	"plumb.dev/plumb/internal/engine/status"
)

// Delete is for a resource that is no longer wanted. lists is the policy of its former want, if that is known.
// memberDropped says that its root no longer has a member of its name.
func (d Differ) Delete(item stage.Item, lists engine.ListPolicy, memberDropped bool) (Result, stage.Findings) {
	return d.build(Unchanged(item), func(b *builder) {
		b.protectChildren(lists)
		// Deleting an object and shrinking a group ask for exactly this, so they need no further approval.
		impacts := b.deleteImpacts()
		switch policy := b.Root.Disruption; b.Root.Intent {
		case engine.Deleted:
			impacts = engine.Approved(impacts)
		case engine.Wanted:
			impacts = b.waive(b.Root, impacts)
			if policy.Scalable && memberDropped {
				impacts = engine.Approved(impacts)
			}
			isEmpty := b.Kind.HoldsData && b.Resource.NeverHeldData
			if loss := policy.Losses[b.Key.Kind]; loss != "" && !isEmpty {
				impacts = append(impacts, engine.Impact{Type: engine.Interrupts, Description: loss, NeedsApproval: true})
			}
		}
		b.delete(b.act(engine.Delete), impacts)
	})
}

// DeleteDuplicate is for an unused resource with the mark of another. isOwn says that this loop has just created it.
func (d Differ) DeleteDuplicate(item stage.Item, isOwn bool) (Result, stage.Findings) {
	return d.build(Unchanged(item), func(b *builder) {
		act := b.act(engine.Delete)
		if b.Resource.Phase == engine.Deleting {
			b.delete(act, nil)
			return
		}
		act.UndoesCreate = isOwn
		b.delete(act, engine.Approved(b.deleteImpacts()))
	})
}

func (b *builder) delete(act engine.Act, impacts []engine.Impact) {
	b.Action = engine.Delete
	agreed := b.approve(act, impacts, b.Root)
	if agreed {
		b.Step = &Step{Action: engine.Delete}
	}
}

// Release is for a resource that loses its mark and stays. The records of others' claims stay too.
func (d Differ) Release(item stage.Item) (Result, stage.Findings) {
	return d.build(Unchanged(item), func(b *builder) {
		if b.Kind.ImmutableMark {
			b.found.Note("the cloud cannot remove the mark of a %s, so it stays as it is", b.Kind.Name)
			return
		}
		b.Action = engine.Release
		agreed := b.allows(b.act(engine.Release), b.Root)
		if agreed {
			rest := engine.Stamp{Records: slices.DeleteFunc(slices.Clone(b.Resource.Stamp.Records), func(r mark.Record) bool { return r.Manager == "" })}
			b.Step = &Step{engine.Update, &Edit{Resource: b.Resource.Resource, Next: b.Resource.State, During: rest, After: rest}}
		}
	})
}

// protectChildren blocks the delete of a resource whose [engine.Children] include one that has to stay.
func (b *builder) protectChildren(lists engine.ListPolicy) {
	for f := range b.Kind.Lists {
		if !f.Holds(engine.Children) {
			continue
		}
		for _, e := range f.Shared.Entries(b.Resource.State) {
			if why := b.whyKept(f, e, lists); why != "" {
				b.found.Block(status.Protected, fmt.Sprintf("deleting it would destroy %s in %s, which %s; remove that first", e.Name(b.name), f.Name, why))
			}
		}
	}
}

// whyKept is empty for an entry that may be deleted with its resource.
func (b *builder) whyKept(f *field, e engine.Entry, lists engine.ListPolicy) string {
	foreign := e.Manager == nil && !slices.Contains(lists.Inherited, e.Key)
	hash := merge.EntryHash(f, e)
	for _, record := range b.Resource.Stamp.Records {
		if record.Entry != hash {
			continue
		}
		foreign = false
		claimant := b.Others.Claimant(record.Manager)
		claimEnds := claimant != nil && (claimant == b.Root || claimant.Intent != engine.Wanted)
		if record.Manager != "" && !claimEnds {
			return "another object has claimed"
		}
	}
	policy, pattern := merge.PolicyFor(f, e, lists, b.name)
	if foreign && (policy == engine.Keep || pattern != "") {
		return "Plumb did not add and was told to keep"
	}
	return ""
}
