// Package diff works out what one resource needs: the action, the fields that differ, the impacts, whether they have
// consent, and the next step. It says nothing about when the step may start.
package diff

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/merge"
	"plumb.dev/plumb/internal/engine/stage"
)

// Result is what one item needs.
type Result struct {
	stage.Item
	// Desired is the want's state, once its references have been answered.
	Desired engine.Erased

	// These are as in [engine.Change].
	Action    engine.Action
	Diffs     []engine.Diff
	Acts      []engine.Act
	Impacts   []engine.Impact
	Risk      string
	Foreign   []engine.ForeignEntry
	Claimants []engine.Key
	LostID    string
	Vanished  bool
	Adopting  bool

	// Compared says that the resource's shared lists have been merged with all claims on them.
	Compared bool
	// Step is the next write. It is nil if there is nothing to do, or nothing that has consent.
	Step *Step
	// Replacing says that the resource is to be deleted, with consent, and a new one to take its place.
	Replacing bool
	// LacksApproval says that a risky act lacks consent.
	LacksApproval bool
	// Approved holds the impacts of the acts that have consent.
	Approved []engine.Impact
	// LostAttachments are creates of other items that this resource's stamp shows to have existed before.
	LostAttachments []LostAttachment

	// stamp is the next stamp without its records, which depend on the step.
	stamp   engine.Stamp
	records merge.Records
	// imports is [engine.Act.Imports] for a create or a replacement.
	imports string
	// impactIndex gives the index in Impacts of each one, by its resource and description.
	impactIndex map[engine.Impact]int
}

// Unchanged returns the result for an item that needs nothing, or of which that is not known.
func Unchanged(item stage.Item) Result { return Result{Item: item, Action: engine.None} }

// Change returns the result as callers see it, without a status.
func (r *Result) Change() *engine.Change {
	c := &engine.Change{
		Key: r.Key, Mode: r.Mode, Root: r.RootKey(), Claimants: r.Claimants, Action: r.Action, Diffs: r.Diffs, Acts: r.Acts,
		Adopts: r.Adopts, Adopting: r.Adopting, Impacts: r.Impacts, Risk: r.Risk, LostID: r.LostID, Vanished: r.Vanished, Foreign: r.Foreign,
	}
	if r.Resource != nil {
		c.Observed = &r.Resource.Observed
	}
	return c
}

// ChangesResource reports whether more than the stamp is to change.
func (r *Result) ChangesResource() bool {
	if r.Action == engine.Update {
		return r.anyDiff(func(engine.Diff, *field) bool { return true })
	}
	return r.Action != engine.None
}

type field = engine.Field[engine.Erased]

// anyDiff reports whether the diff of any field passes a test. It skips the stamp's.
func (r *Result) anyDiff(test func(engine.Diff, *field) bool) bool {
	return slices.ContainsFunc(r.Diffs, func(d engine.Diff) bool {
		return d.Field != engine.MarkField && test(d, r.Kind.Field(d.Field))
	})
}

// anyEntry reports whether the change to any entry of a shared list passes a test.
func (r *Result) anyEntry(test func(engine.EntryChange) bool) bool {
	return slices.ContainsFunc(r.Diffs, func(d engine.Diff) bool { return slices.ContainsFunc(d.Entries, test) })
}

// Others is what a diff may ask about the rest of the plan, as far as that has been worked out.
type Others interface {
	merge.Claimants
	// ResultFor returns the result of the item that holds a resource, or nil.
	ResultFor(engine.Ref) *Result
	// ImporterOf returns a want that imports a resource, or nil.
	ImporterOf(engine.Ref) *engine.Want
}

// Differ works out the results of one plan.
type Differ struct {
	*stage.Input
	Others Others
}

// Wanted is a managed want that is bound, and whose references are answered.
type Wanted struct {
	stage.Item
	Spec engine.Resolved
	// Referenced holds the existing resources that the spec names.
	Referenced []engine.Ref
	// Needs holds the results of the changes that it has to wait for.
	Needs []*Result
}

// Claims are the claims on one resource. See [merge.Input].
type Claims struct {
	Managers   []merge.Manager
	Unresolved map[string]bool
}

// builder puts one result together.
type builder struct {
	Differ
	Result
	found stage.Findings
	// roots are those with a say in the resource's shared lists.
	roots []*engine.Root
}

func (d Differ) build(result Result, work func(*builder)) (Result, stage.Findings) {
	b := builder{Differ: d, Result: result}
	work(&b)
	return b.Result, b.found
}

func (d Differ) buildWanted(w Wanted, work func(*builder)) (Result, stage.Findings) {
	result := Unchanged(w.Item)
	result.Desired, result.imports = w.Spec.Desired, d.importedIDs(w.Referenced...)
	return d.build(result, work)
}

// name is the builder's [engine.Names]. The names in a plan depend on the lists of their kinds.
func (b *builder) name(ref engine.Ref) string {
	if ref.ID != "" && b.Kinds[ref.Kind] != nil {
		b.found.Request(b.Listed(ref.Kind).Read)
	}
	return b.Name(ref)
}
