package diff

import (
	"cmp"
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/stage"
	"plumb.dev/plumb/internal/engine/status"
)

// DeleteImpacts returns what deleting an item's resource would do.
func (d Differ) DeleteImpacts(item stage.Item) []engine.Impact {
	return (&builder{Differ: d, Result: Unchanged(item)}).deleteImpacts()
}

func (b *builder) deleteImpacts() []engine.Impact {
	if b.Kind.DeleteImpacts == nil {
		return nil
	}
	return b.Kind.DeleteImpacts(b.Resource.Resource, inventory{b})
}

// fieldImpacts returns the impacts of changing one field that is not a shared list, and raises the diff's effect to match.
func (b *builder) fieldImpacts(f *field, d *engine.Diff) (impacts []engine.Impact) {
	have := b.Resource.State
	if f.Impacts != nil {
		impacts = b.waive(b.Root, f.Impacts(b.Resource.Resource, b.Desired, inventory{b}))
	}
	if d.Effect == engine.Disruptive {
		impacts = requireApproval(impacts, engine.Impact{Type: engine.Interrupts, Part: d.Field, Description: cmp.Or(d.Note, "it is interrupted")})
	}
	raiseEffect(d, impacts)
	if b.beingAdopted() && !f.IsOmitted(have) && (f.Preserves == nil || !f.Preserves(have, b.Desired)) {
		impacts = requireApproval(impacts, takenAtAdoption(d.Field, d.Old))
	}
	return impacts
}

// entryImpacts is fieldImpacts for one entry of a shared list, which this root adds, changes or removes.
func (b *builder) entryImpacts(f *field, d *engine.Diff, c engine.EntryChange, root *engine.Root) (impacts []engine.Impact) {
	if f.Shared.Impacts != nil && c.Have != nil {
		impacts = b.waive(root, f.Shared.Impacts(b.Resource.Resource, c, inventory{b}))
	}
	if c.Risk != "" {
		impacts = append(impacts, engine.Impact{Type: engine.Interrupts, Part: d.Field + " " + c.Have.Identity(), Description: c.Risk, NeedsApproval: true})
	}
	raiseEffect(d, impacts)
	switch {
	case !b.beingAdopted() || root != b.Root:
	case c.Have != nil:
		impacts = requireApproval(impacts, takenAtAdoption(d.Field, c.Old))
	case f.Holds(engine.Attachments):
		impacts = requireApproval(impacts, engine.Impact{
			Type: engine.Interrupts, Part: d.Field + " " + c.New, Description: "attaches " + c.New + ", which it did not have before adoption",
		})
	}
	return impacts
}

func raiseEffect(d *engine.Diff, impacts []engine.Impact) {
	if slices.ContainsFunc(impacts, func(i engine.Impact) bool { return i.NeedsApproval && i.Type != engine.Opens }) {
		d.Effect = engine.Disruptive
	}
}

func takenAtAdoption(field, value string) engine.Impact {
	part := field + " " + value
	return engine.Impact{Type: engine.Destroys, Part: part, Description: "takes away what it had before adoption: " + part}
}

func needsApproval(impacts []engine.Impact) bool {
	return slices.ContainsFunc(impacts, func(i engine.Impact) bool { return i.NeedsApproval })
}

// requireApproval adds a general reason for approval, unless the impacts already give a concrete one.
func requireApproval(impacts []engine.Impact, reason engine.Impact) []engine.Impact {
	if needsApproval(impacts) {
		return impacts
	}
	reason.NeedsApproval, reason.Inherent = true, true
	return append(impacts, reason)
}

// waive applies [engine.DisruptionPolicy.ApprovedByEdit].
func (b *builder) waive(root *engine.Root, impacts []engine.Impact) []engine.Impact {
	if slices.Contains(root.Disruption.ApprovedByEdit, b.Key.Kind) {
		return engine.Approved(impacts)
	}
	return impacts
}

// Preflight runs a kind's [engine.Preflight.Plan] for a result that has a step.
func (d Differ) Preflight(r *Result) stage.Findings {
	_, found := d.build(*r, func(b *builder) {
		if why := b.Kind.Preflight.Plan(b.Desired, b.act(b.Action).ID, inventory{b}); why != "" {
			b.found.Block(status.Obstructed, why)
		}
	})
	return found
}

// inventory is the [engine.Inventory] of one result. The lists that its answers depend on become part of the findings.
type inventory struct{ b *builder }

func (i inventory) Name(ref engine.Ref) string { return i.b.name(ref) }
func (i inventory) Owns(ref engine.Ref) bool   { return i.b.Owns(ref) }

func (i inventory) LetsGo(ref, target engine.Ref) bool {
	return i.b.Others.ResultFor(ref).LetsGo(target)
}

func (i inventory) Describe(ref engine.Ref) string {
	name := i.Name(ref)
	text := engine.Noun(ref.Kind) + " " + name
	if r := i.b.Cached(ref); r != nil && r.Detail != "" && r.Detail != name {
		text += ", " + r.Detail
	}
	return text
}

func (i inventory) Referrers(kind string, ref engine.Ref) (found []*engine.Observed) {
	i.requireList(kind)
	added := map[*cache.Resource]bool{}
	for _, r := range slices.Concat(i.b.Users(ref), i.b.Mentioners(ref)) {
		if r.Kind == kind && !added[r] {
			added[r] = true
			found = append(found, &r.Observed)
		}
	}
	return found
}

func (i inventory) Resource(ref engine.Ref) *engine.Resource[engine.Erased] {
	i.requireList(ref.Kind)
	if r := i.b.Cached(ref); r != nil {
		return &r.Resource
	}
	return nil
}

func (i inventory) requireList(kind string) {
	if i.b.Kinds[kind] != nil {
		i.b.found.RequireIfOffered(i.b.Listed(kind))
	}
}
