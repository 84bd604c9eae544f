package schedule

// followReferences lets the objects that a spec names go first.
func followReferences(g *graph) {
	for _, v := range g.vertices {
		for _, need := range v.Needs {
			e := edge{edgeType: requires, to: g.vertexOf(need.Task)}
			if need.Deferred {
				e.edgeType = requiresLater
			}
			v.edges = append(v.edges, e)
		}
	}
}
