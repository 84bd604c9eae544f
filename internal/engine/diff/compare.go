package diff

import (
	"slices"
	"strings"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/merge"
	"plumb.dev/plumb/internal/engine/stage"
)

// Existing is for a want whose resource is present and has been read in full.
func (d Differ) Existing(w Wanted, claims Claims) (Result, stage.Findings) {
	return d.buildWanted(w, func(b *builder) {
		if b.Kind.LateInitialize != nil {
			b.Kind.LateInitialize(&b.Desired, b.Resource.State)
		}
		b.stamp = b.Resource.Stamp.WithoutNote(adoptionNote)
		b.stamp.Mark = &w.Spec.Mark
		claims.Managers = slices.Insert(claims.Managers, 0, merge.Manager{Root: b.Root, Want: b.Want, Desired: b.Desired})
		b.compareFields(claims)
		if b.Resource.Stopped {
			b.found.Note("the cloud shows %s; Plumb does not start or stop machines", b.Resource.CloudStatus)
		}
		if b.Resource.Warning != "" {
			b.found.Note("warning: %s", b.Resource.Warning)
		}
		if b.found.HasBlockers() {
			b.Diffs = nil
			return
		}
		b.findLostAttachments(w.Needs)
		b.compareStamp()
		planned := b.replace(w.Needs)
		if !planned {
			b.update()
		}
	})
}

// Broken is for a want whose resource has failed, and of which only the id and the stamp are known.
func (d Differ) Broken(w Wanted) (Result, stage.Findings) {
	return d.buildWanted(w, func(b *builder) {
		b.stamp = b.Resource.Stamp
		b.stamp.Mark = &w.Spec.Mark
		b.replace(w.Needs)
	})
}

// Claimed is for a resource that no want of this loop holds, but in which roots claim entries or have done so.
func (d Differ) Claimed(item stage.Item, claims Claims) (Result, stage.Findings) {
	return d.build(Unchanged(item), func(b *builder) {
		b.stamp = b.Resource.Stamp
		b.compareFields(claims)
		b.compareStamp()
		b.update()
	})
}

// Lacking returns the entries that a claim wants and a resource lacks, to show what a claim that has to wait will add.
func (d Differ) Lacking(claim Result, r *cache.Resource) ([]engine.Diff, stage.Findings) {
	b := builder{Differ: d}
	for f := range claim.Kind.Lists {
		have := f.Shared.Entries(r.State)
		lacking := slices.DeleteFunc(f.Shared.Entries(claim.Desired), func(e engine.Entry) bool {
			return slices.ContainsFunc(have, func(h engine.Entry) bool { return h.Key == e.Key && h.Ref == e.Ref })
		})
		if len(lacking) > 0 {
			b.Diffs = append(b.Diffs, b.initialEntries(f, lacking))
		}
	}
	return b.Diffs, b.found
}

// compareFields adds a diff for each field that differs. If the resource is only claimed, just the shared lists count.
func (b *builder) compareFields(claims Claims) {
	merged := merge.Lists(merge.Input{
		Kind: b.Kind, Resource: &b.Resource.Resource, Managers: claims.Managers, Unresolved: claims.Unresolved, Claimants: b.Others, Names: b.name,
	})
	b.Compared, b.Foreign, b.records, b.roots = true, merged.Foreign, merged.Records, merged.Roots
	for _, root := range merged.Roots {
		if root != b.Root {
			b.Claimants = append(b.Claimants, root.Key)
		}
	}
	// An entry may be newer than the list that has its name.
	for _, ref := range merged.JudgedByName {
		b.found.Require(b.Lookup(ref).Freshness)
	}
	for i := range b.Kind.Fields {
		switch f := &b.Kind.Fields[i]; {
		case f.Shared != nil:
			b.addListDiff(f, merged.Changes[f.Name])
		case b.Want == nil:
		case f.WriteOnly:
			b.compareDigest(f)
		case f.FieldInfo.Computed && f.IsOmitted(b.Desired):
		case !f.Equal(b.Resource.State, b.Desired):
			b.addDiff(f)
		}
	}
}

func (b *builder) addDiff(f *field) {
	have, want := f.Format(b.Resource.State, engine.Ref.String), f.Format(b.Desired, engine.Ref.String)
	d := engine.Diff{
		Field: f.Name, Effect: f.EffectOf(b.Resource.State, b.Desired), Note: f.PlanNote,
		Old: f.Format(b.Resource.State, b.name), New: f.Format(b.Desired, b.name), Exact: have + "→" + want,
	}
	if slices.Contains(b.Want.Lifecycle.ReplaceOnChange, f.Name) {
		d.Effect = engine.Replacement
	}
	// Two resources may share a name.
	if d.Old == d.New {
		d.Old, d.New = have, want
	}
	b.Diffs = append(b.Diffs, d)
}

func (b *builder) addListDiff(f *field, changes []engine.EntryChange) {
	if len(changes) == 0 {
		return
	}
	list, have := f.Shared, f.Shared.Entries(b.Resource.State)
	var exact strings.Builder
	for i := range changes {
		c := &changes[i]
		if c.Have != nil {
			c.Old = list.Label(*c.Have, b.name)
			exact.WriteString(" -" + list.Label(*c.Have, engine.Ref.String))
		}
		if c.Want != nil {
			c.New = list.Label(*c.Want, b.name)
			exact.WriteString(" +" + list.Label(*c.Want, engine.Ref.String))
		}
		if c.Have != nil && c.Want != nil && list.EntryDiff != nil {
			var effect engine.Effect
			c.Old, c.New, effect = list.EntryDiff(*c.Have, *c.Want, b.name)
			if effect == engine.Disruptive {
				c.Risk = f.Note
			}
		}
	}
	b.Diffs = append(b.Diffs, engine.Diff{
		Field: f.Name, Entries: changes, Itemised: list.EntryDiff != nil, Exact: exact.String(),
		Old: list.Format(have, b.name), New: list.Format(merge.Apply(have, changes), b.name),
	})
}

func (b *builder) compareDigest(f *field) {
	have, want := b.Resource.Stamp.Notes[f.Name], f.Format(b.Desired, nil)
	switch {
	case have == want, slices.Contains(b.Want.Lifecycle.IgnoreChanges, f.Name):
	case b.Resource.Owner() == "":
		b.stamp = b.stamp.WithNote(f.Name, want)
		b.found.Note("%s cannot be read from the cloud, and is taken to be as declared", f.Name)
	default:
		b.Diffs = append(b.Diffs, engine.Diff{
			Field: f.Name, Effect: engine.Replacement, Note: f.PlanNote, Exact: have + "→" + want,
			Old: formatDigest(f, b.Resource.State, have), New: formatDigest(f, b.Desired, want),
		})
	}
}

// compareStamp adds a diff if the stamp has to be written whatever else happens.
func (b *builder) compareStamp() {
	have, want := b.Resource.Stamp, b.stampAfter(nil)
	needsRepair := b.Resource.StampNeedsRepair && b.Want != nil
	if b.Kind.ImmutableMark || (!needsRepair && slices.Equal(have.Words(), want.Words())) {
		return
	}
	d := engine.Diff{Field: engine.MarkField, Exact: strings.Join(want.Words(), " ")}
	switch {
	case want.Mark != nil && have.Mark == nil:
		d.New = want.Mark.String()
	case want.Mark != nil && *have.Mark != *want.Mark:
		d.Old, d.New = have.Mark.String(), want.Mark.String()
	case have.Notes[adoptionNote] != want.Notes[adoptionNote]:
		d.Old, d.New = "being adopted", "adopted"
	case needsRepair:
		d.Old, d.New = "incomplete", "complete"
	default:
		d.Old, d.New, d.Note = "out of date", "current", "the record of which entries Plumb added"
	}
	b.Diffs = append(b.Diffs, d)
}
