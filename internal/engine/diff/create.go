package diff

import (
	"fmt"
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/engine/merge"
	"plumb.dev/plumb/internal/engine/stage"
)

// Losses counts the resources of a kind that the loop has known, and those of them that are gone.
type Losses struct{ Gone, Known int }

// massLoss is how many resources of a kind must vanish together, and be over half, for it to look like the wrong cloud.
const massLoss = 5

// Create is for a want whose resource is absent.
func (d Differ) Create(w Wanted, losses Losses) (Result, stage.Findings) {
	return d.buildWanted(w, func(b *builder) {
		past := b.History.Of(b.Subject)
		b.Action, b.LostID = engine.Create, past.LastID(b.Want)
		stamp := engine.Stamp{Mark: &w.Spec.Mark}
		for i := range b.Kind.Fields {
			stamp = b.addInitialValue(&b.Kind.Fields[i], stamp)
		}
		var impacts []engine.Impact
		if b.LostID != "" && b.Kind.HoldsData && !past.NeverHeldData {
			impacts = b.dataIsGone("it has vanished from the cloud and its data is gone")
		}
		if b.LostID != "" && losses.Gone >= massLoss && 2*losses.Gone > losses.Known {
			impacts = requireApproval(impacts, engine.Impact{
				Type: engine.Destroys, Part: "many",
				Description: fmt.Sprintf("%d of %d resources of this kind have vanished at once, so this may be the wrong cloud", losses.Gone, losses.Known),
			})
		}
		agreed := b.approve(b.creation(engine.Create), impacts, b.Root)
		if agreed {
			b.Step = &Step{engine.Create, &Edit{Next: b.Desired, After: stamp}}
		}
	})
}

// addInitialValue adds the diff for a field of a new resource, and returns the stamp with what it has to say about that.
func (b *builder) addInitialValue(f *field, stamp engine.Stamp) engine.Stamp {
	var d engine.Diff
	switch {
	case f.Shared != nil:
		entries := distinct(f.Shared.Entries(b.Desired))
		f.Shared.SetEntries(b.Desired, entries)
		d = b.initialEntries(f, entries)
		for _, e := range entries {
			if !f.Shared.SelfMarked {
				stamp.Records = append(stamp.Records, mark.Record{Entry: merge.EntryHash(f, e)})
			}
		}
	case f.WriteOnly:
		d.Exact = f.Format(b.Desired, nil)
		d.New = formatDigest(f, b.Desired, d.Exact)
		if d.Exact != "" {
			stamp = stamp.WithNote(f.Name, d.Exact)
		}
	case !f.IsOmitted(b.Desired):
		d.New, d.Exact = f.Format(b.Desired, b.name), f.Format(b.Desired, engine.Ref.String)
	}
	if d.New != "" {
		d.Field = f.Name
		b.Diffs = append(b.Diffs, d)
	}
	return stamp
}

// initialEntries is the diff from an empty list.
func (b *builder) initialEntries(f *field, entries []engine.Entry) engine.Diff {
	d := engine.Diff{Field: f.Name, New: f.Shared.Format(entries, b.name), Exact: f.Shared.Format(entries, engine.Ref.String)}
	for _, e := range entries {
		d.Entries = append(d.Entries, engine.EntryChange{New: f.Shared.Label(e, b.name)})
	}
	return d
}

// distinct drops repeats, as when a spec names one resource in two ways.
func distinct(entries []engine.Entry) []engine.Entry {
	found := map[string]bool{}
	return slices.DeleteFunc(entries, func(e engine.Entry) bool {
		repeated := found[e.Identity()]
		found[e.Identity()] = true
		return repeated
	})
}

func formatDigest(f *field, state engine.Erased, digest string) string {
	switch {
	case digest == "":
		return ""
	case f.Text != nil && f.Text(state) != "":
		return f.Text(state)
	default:
		return "digest " + digest
	}
}
