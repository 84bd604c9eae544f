package schedule

import (
	"plumb.dev/plumb/internal/engine/status"
)

// followReferences lets the objects that a spec names go first.
func followReferences(g *graph) {
	for _, v := range g.vertices {
		for _, need := range v.Needs {
			e := edge{edgeType: requires, to: g.vertexOf(need.Task)}
			// The want of a root that is being removed is no part of the plan, so nothing will make its resource ready.
			if !e.to.inPlan && !e.to.HasBlockers() {
				e.to.Block(status.NoWayForward, "it is being removed")
			}
			if need.Deferred {
				e.edgeType = requiresLater
			}
			v.edges = append(v.edges, e)
		}
	}
}
