package diff

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
)

// These methods answer what a change does to its resource's links to others.

// changedRefs returns the references that a diff drops and gains. Foreign entries are left out.
func (r *Result) changedRefs(d engine.Diff) (dropped, gained []engine.Ref) {
	var before, after []engine.Ref
	collect := func(into *[]engine.Ref) engine.Names {
		return func(ref engine.Ref) string {
			*into = append(*into, ref)
			return ""
		}
	}
	if f := r.Kind.Field(d.Field); f != nil && f.Shared == nil && !f.WriteOnly {
		f.Format(r.Resource.State, collect(&before))
		f.Format(r.Desired, collect(&after))
	}
	for _, c := range d.Entries {
		if c.Have != nil && !c.Foreign {
			c.Have.Name(collect(&before))
		}
		if c.Want != nil {
			c.Want.Name(collect(&after))
		}
	}
	return engine.Without(before, after), engine.Without(after, before)
}

// dropsEntry reports whether the change takes an entry for target out of a shared list, with consent or not.
func (r *Result) dropsEntry(target engine.Ref) bool {
	return r.anyEntry(func(c engine.EntryChange) bool { return c.Have != nil && c.Have.Ref == target })
}

// RemovesEntry reports whether the change removes the entry with this identity, with consent or not.
func (r *Result) RemovesEntry(identity string) bool {
	return r.anyEntry(func(c engine.EntryChange) bool { return c.IsRemoval() && c.Have.Identity() == identity })
}

// LetsGo is [engine.Inventory.LetsGo]. r may be nil.
func (r *Result) LetsGo(target engine.Ref) bool {
	if r == nil || r.Step == nil || r.LacksApproval {
		return false
	}
	return r.Step.Deletes() || r.Replacing || r.anyDiff(func(d engine.Diff, _ *field) bool {
		dropped, _ := r.changedRefs(d)
		return slices.Contains(dropped, target)
	})
}

// KeepsUsing reports whether the resource is sure to go on using target, even with consent to all of the change.
func (r *Result) KeepsUsing(target engine.Ref) bool {
	if r.Action != engine.Update {
		return r.Action == engine.None || r.Action == engine.Release
	}
	isEntry := slices.Contains(r.Resource.Attached, target)
	for f := range r.Kind.Lists {
		isEntry = isEntry || slices.ContainsFunc(f.Shared.Entries(r.Resource.State), func(e engine.Entry) bool { return e.Ref == target })
	}
	return isEntry && !r.dropsEntry(target)
}

// NewAttachments yields the attachments that the change adds, by field.
func (r *Result) NewAttachments(yield func(field string, c engine.EntryChange) bool) {
	for _, d := range r.Diffs {
		for _, c := range d.Entries {
			if c.IsAddition() && r.Kind.Field(d.Field).Holds(engine.Attachments) && !yield(d.Field, c) {
				return
			}
		}
	}
}

// MustFinishBeforeUse reports whether the update has to be finished before something starts to use the resource. An impact
// that is harmless now would not be afterwards, and the entries that a cloud puts into a new resource may open an existing user.
func (r *Result) MustFinishBeforeUse(userExists bool) bool {
	if r.Action != engine.Update || r.Step == nil {
		return false
	}
	removesCloudEntry := func(c engine.EntryChange) bool {
		return c.IsRemoval() && c.Have.Manager != nil && *c.Have.Manager == engine.CloudManager
	}
	hasImpacts := r.anyDiff(func(_ engine.Diff, f *field) bool { return f.Impacts != nil })
	return hasImpacts || (userExists && r.anyEntry(removesCloudEntry))
}
