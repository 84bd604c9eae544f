package schedule

import (
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/status"
)

// preventCascades keeps each step from destroying, as a side effect, anything that the plan does not delete.
// A step that it blocks may be the delete that another's cascade relied on, so it repeats.
func preventCascades(g *graph) {
	for again := true; again; {
		again = false
		for _, v := range g.vertices {
			if v.Step == nil || v.Resource == nil || v.Resource.Stale() || v.HasBlockers() {
				continue
			}
			for _, impact := range v.Approved {
				affected := g.holderOf(impact.Resource)
				if impact.Type == engine.Destroys && impact.Resource != v.Resource.Ref() {
					preventCascade(v, impact, affected)
				}
				// A delete that needs no approval because another resource is moving away waits until it has.
				if v.Action == engine.Delete && affected != nil && affected.Action == engine.Update && affected.LetsGo(v.Resource.Ref()) {
					v.addEdge(requires, affected)
				}
			}
			again = again || v.HasBlockers()
		}
	}
}

func preventCascade(v *vertex, impact engine.Impact, affected *vertex) {
	isDeleted := affected != nil && (affected.Action == engine.Delete || affected.Action == engine.Replace)
	mayRemoveIt := affected != nil && (affected.Unresolved || affected.isBusy() || affected.RemovesEntry(impact.Part))
	switch {
	case isDeleted && affected.Step.Deletes() && !affected.HasBlockers():
		// It is about to be deleted anyway, so the cascade waits for whatever that delete does.
		for _, e := range affected.edges {
			if e.to != v && (e.edgeType == usedBy || affected.Action == engine.Delete) {
				v.addEdge(e.edgeType, e.to)
			}
		}
	case isDeleted && affected.isStuck():
		v.Block(status.Obstructed, "it depends on "+affected.Key.String())
	case isDeleted, mayRemoveIt:
		v.addEdge(requires, affected)
	default:
		v.Block(status.Obstructed, "as a side effect the cloud "+impact.Description+", and this plan does not delete that; "+impact.Remedy)
	}
}
