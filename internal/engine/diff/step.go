package diff

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/merge"
)

// Edit is what a step sends to its kind.
type Edit = engine.Edit[engine.Erased]

// Step is one write. The methods that report on it accept nil.
type Step struct {
	// Action is Create, Update or Delete.
	Action engine.Action
	// Edit is nil for a delete. Of a create's, only Next and After are set.
	Edit *Edit
}

// Deletes reports whether the step is a delete.
func (s *Step) Deletes() bool { return s != nil && s.Action == engine.Delete }

// Updates reports whether the step is an update.
func (s *Step) Updates() bool { return s != nil && s.Action == engine.Update }

// Dropped returns the reference of each entry that the step takes out of a list. It is zero for an entry that has none.
func (s *Step) Dropped() (refs []engine.Ref) {
	if !s.Updates() {
		return nil
	}
	for _, field := range slices.Sorted(maps.Keys(s.Edit.Changes)) {
		for _, c := range s.Edit.Changes[field] {
			if c.IsRemoval() {
				refs = append(refs, c.Have.Ref)
			}
		}
	}
	return refs
}

// selection picks diffs by their fields, and of a shared list's diff, some entries.
type selection map[string][]engine.EntryChange

// updateStep applies the selected diffs to a copy of what was read.
func (r *Result) updateStep(selected selection) *Step {
	edit := &Edit{Resource: r.Resource.Resource, Next: r.Kind.Clone(r.Resource.State), Declared: r.Desired, Changes: selection{}}
	done := map[*engine.Entry]bool{}
	for _, d := range r.Diffs {
		entries, isSelected := selected[d.Field]
		if !isSelected || d.Field == engine.MarkField {
			continue
		}
		edit.Changes[d.Field] = entries
		if f := r.Kind.Field(d.Field); f.Shared != nil {
			f.Shared.SetEntries(edit.Next, merge.Apply(f.Shared.Entries(r.Resource.State), entries))
		} else {
			f.Copy(edit.Next, r.Desired)
			edit.Disruptive = edit.Disruptive || d.Effect == engine.Disruptive
		}
		for _, c := range entries {
			done[c.Have], done[c.Want] = true, true
		}
	}
	edit.After = r.stampAfter(done)
	edit.During = edit.After
	edit.During.Records = slices.Concat(edit.After.Records, r.Resource.Stamp.Records)
	return &Step{engine.Update, edit}
}

func (r *Result) stampAfter(done map[*engine.Entry]bool) engine.Stamp {
	stamp := r.stamp
	stamp.Records = r.records.After(done)
	return stamp
}

// StepDropping returns the part of the result's update that only removes the entries for target, or nil if it has none.
func (r *Result) StepDropping(target engine.Ref) *Step {
	if !r.Step.Updates() || !slices.Contains(r.Step.Dropped(), target) {
		return nil
	}
	selected := selection{}
	for field, entries := range r.Step.Edit.Changes {
		entries = slices.DeleteFunc(slices.Clone(entries), func(c engine.EntryChange) bool { return !c.IsRemoval() || c.Have.Ref != target })
		// The cloud may accept nothing else until an earlier change is finished.
		if len(entries) > 0 || r.Kind.Field(field).IsFollowUp {
			selected[field] = entries
		}
	}
	return r.updateStep(selected)
}

// StepRemovingLinks returns an update that removes all of the resource's [engine.Links], or nil if it has none.
func (r *Result) StepRemovingLinks() *Step {
	have := r.Resource.Resource
	edit := &Edit{Resource: have, Next: r.Kind.Clone(have.State), During: have.Stamp, After: have.Stamp, Changes: selection{}}
	for f := range r.Kind.Lists {
		if f.Holds(engine.Links) {
			for _, e := range f.Shared.Entries(have.State) {
				edit.Changes[f.Name] = append(edit.Changes[f.Name], engine.EntryChange{Have: &e})
			}
			f.Shared.SetEntries(edit.Next, nil)
		}
	}
	if len(edit.Changes) == 0 {
		return nil
	}
	return &Step{engine.Update, edit}
}

// Disrupts reports whether the change takes its resource out of service with this step.
func (r *Result) Disrupts(step *Step) bool {
	return r.Replacing || (step.Updates() && step.Edit.Disruptive)
}

// HasFollowUp reports whether an earlier change has yet to be completed.
func (r *Result) HasFollowUp() bool {
	return r.anyDiff(func(_ engine.Diff, f *field) bool { return f.IsFollowUp })
}

// DiffsOf returns the diffs that a step goes towards.
func (r *Result) DiffsOf(step *Step) []engine.Diff {
	if !step.Updates() {
		return r.Diffs
	}
	var diffs []engine.Diff
	for _, d := range r.Diffs {
		if entries, changed := step.Edit.Changes[d.Field]; changed {
			d.Entries = entries
			diffs = append(diffs, d)
		}
	}
	return diffs
}

// Fingerprint is equal for two steps that would send the same requests.
func (r *Result) Fingerprint(step *Step) string {
	fingerprint := r.Change().Fingerprint() + string(step.Action)
	if r.Resource != nil {
		fingerprint += strings.Join(r.Resource.Stamp.Words(), " ")
	}
	if step.Deletes() || r.Action == engine.Release {
		fingerprint += " " + strconv.Itoa(r.Resource.Revision)
	}
	return fingerprint
}
