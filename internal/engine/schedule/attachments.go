package schedule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/status"
)

// runPreflights blocks the steps that their kinds know the cloud would refuse.
func runPreflights(g *graph) {
	for _, v := range g.vertices {
		if v.Step != nil && v.Desired != nil && v.Kind.Preflight.Plan != nil {
			v.Add(g.Preflight(&v.Result))
		}
	}
}

// attachOnlyWhatIsFree blocks a step that would attach something which another resource has and is not giving up.
// The cloud would refuse that, and for a replacement only after the old resource was deleted.
func attachOnlyWhatIsFree(g *graph) {
	for _, v := range g.vertices {
		if v.Step == nil || v.Desired == nil || v.Kind.Attachments == nil {
			continue
		}
		wanted := v.Kind.Attachments(v.Desired)
		for _, field := range slices.Sorted(maps.Keys(wanted)) {
			for _, ref := range wanted[field] {
				g.attachIfFree(v, ref)
			}
		}
	}
}

func (g *graph) attachIfFree(v *vertex, ref engine.Ref) {
	attachment := g.Cached(ref)
	hasIt := v.Resource != nil && v.Resource.DependsOn(ref)
	if attachment == nil || attachment.Shareable || hasIt {
		return
	}
	for _, user := range g.Users(ref) {
		switch holder := g.holderOf(user.Ref()); {
		case user.Kind != v.Kind.Name:
		case holder != nil && holder.Action == engine.Delete:
			v.addEdge(requires, holder)
		case user.Stale(), user.Phase == engine.Busy, user.Phase == engine.Deleting:
		case holder != nil && holder.mayDetach(ref):
			// Two that exchange attachments must not wait for each other.
		default:
			v.Block(status.Obstructed, fmt.Sprintf("%s %s is attached to %s %s; detach it first", engine.Noun(ref.Kind), attachment.Label(), engine.Noun(user.Kind), user.Label()))
		}
	}
}

// mayDetach reports whether the next step detaches a resource, or that step is not known yet.
func (v *vertex) mayDetach(ref engine.Ref) bool {
	if v.Step == nil {
		return v.Unresolved || v.isBusy()
	}
	return v.Replacing || slices.Contains(v.Step.Dropped(), ref)
}

// holdForAttachments keeps the rest of a plan from acting as if an attachment would be added that is held or blocked.
// The resource is not created for it, and no traffic is moved to it.
func holdForAttachments(g *graph) {
	heldBy := map[engine.Key]*vertex{}
	for _, v := range g.vertices {
		blocked := v.summary().Status == engine.Blocked
		if v.Replacing || (!v.LacksApproval && !blocked) {
			continue
		}
		for field, c := range v.NewAttachments {
			added := !blocked && v.Step.Updates() && slices.Contains(v.Step.Edit.Changes[field], c)
			if attachment := g.objectOf(c.Want.Ref, v.Key.Namespace); attachment != nil && !added {
				heldBy[attachment.Key] = v
				v.edges = slices.DeleteFunc(v.edges, func(e edge) bool { return e.to.Task == attachment })
			}
		}
	}
	for _, v := range g.vertices {
		if holder := heldBy[v.Key]; holder != nil && v.Action == engine.Create && v.Step != nil {
			v.Block(status.Obstructed, "it depends on "+holder.Key.String())
		}
		for _, reference := range v.References {
			if holder := heldBy[reference.Key]; holder != nil && holder.Kind != v.Kind && v.Action == engine.Update && v.ChangesResource() {
				v.addEdge(requires, holder)
			}
		}
	}
}

// objectOf returns the task that a reference from this namespace resolved to, or nil.
func (g *graph) objectOf(ref engine.Ref, namespace string) *Task {
	if ref.Pending != "" {
		return g.tasks.ByKey[engine.Key{Kind: ref.Kind, Namespace: namespace, Name: ref.Pending}.Marked()]
	}
	return cmp.Or(g.tasks.Importers[ref], g.tasks.Holders[ref])
}

// updateBeforeDetaching lets the update of an attached resource go before its detachment: the cloud takes one at a time.
// An update that has met a conflict may need the detachment, and so does not go first.
func updateBeforeDetaching(g *graph) {
	for _, v := range g.vertices {
		for _, ref := range v.Step.Dropped() {
			other := g.holderOf(ref)
			if other == nil || other.Action != engine.Update || !other.ChangesResource() || !slices.Contains(v.Resource.Attached, ref) {
				continue
			}
			if failure := g.History.Of(other.Subject).Failure; failure == nil || failure.ConflictAt.IsZero() {
				v.addEdge(yieldsToWrite, other)
			}
		}
	}
}
