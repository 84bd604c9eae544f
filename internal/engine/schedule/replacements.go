package schedule

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
)

// orderReplacements turns the edges around a replacement to suit its first half. The old resource is deleted before its
// successor is created, so those that use it must let go first. They wait for what it waits for, in place of waiting for it.
func orderReplacements(g *graph) {
	// The new edges are derived from the old ones, so none is changed until all are known.
	edges := make([][]edge, len(g.vertices))
	for i, v := range g.vertices {
		edges[i] = v.edgesOfNextStep()
	}
	for i, v := range g.vertices {
		v.edges = edges[i]
	}
}

// edgesOfNextStep also narrows the step of a user to letting go.
func (v *vertex) edgesOfNextStep() []edge {
	switch {
	case v.Action == engine.Create:
		return slices.DeleteFunc(slices.Clone(v.edges), func(e edge) bool { return e.edgeType == requiresLater })
	case v.Step == nil:
		return v.edges
	case v.Replacing && v.Adopts:
		return nil
	case v.Replacing:
		v.after = nil
		users := slices.DeleteFunc(slices.Clone(v.edges), func(e edge) bool { return e.edgeType != usedBy })
		return append(v.prerequisites(nil), users...)
	}
	for _, e := range v.edges {
		if !e.to.Replacing || e.to.HasBlockers() {
			continue
		}
		if step := v.StepDropping(e.to.Resource.Ref()); step != nil {
			v.Step, v.after = step, nil
			return append(e.to.prerequisites(nil), e.to.remainingUsers()...)
		}
	}
	return v.edges
}

// prerequisites returns what must be in place before a resource is deleted in order to be replaced.
// path holds the replacements that led here.
func (v *vertex) prerequisites(path []*vertex) (edges []edge) {
	if slices.Contains(path, v) {
		return nil
	}
	for _, e := range v.edges {
		switch {
		case e.edgeType == usedBy, e.edgeType == requiresLater:
		case e.edgeType == requires && e.to.Replacing && !e.to.HasBlockers():
			edges = slices.Concat(edges, e.to.prerequisites(append(path, v)), e.to.remainingUsers())
		default:
			edges = append(edges, e)
		}
	}
	return edges
}

// remainingUsers returns edges to those direct and indirect users of a resource that are not about to let go of it.
// While there are any, nothing is taken apart for a replacement that could not be completed.
func (v *vertex) remainingUsers() (edges []edge) {
	for _, e := range v.edges {
		switch user := e.to; {
		case e.edgeType != usedBy:
		case user.Step == nil, user.HasBlockers(), user.Action == engine.Replace && !user.Replacing:
			edges = append(edges, edge{edgeType: requires, to: user})
		case user.Step.Deletes():
			edges = append(edges, user.remainingUsers()...)
		}
	}
	return edges
}
