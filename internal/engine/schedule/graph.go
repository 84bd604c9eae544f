package schedule

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/diff"
	"plumb.dev/plumb/internal/engine/status"
)

// edgeType says why one change goes before another, and so what the other's status means for it.
type edgeType int

// A strict edge holds a change up until the other is settled: it waits while that is progressing, and is blocked if not.
const (
	// requires is the plain strict edge.
	requires edgeType = iota
	// requiresLater is for a deferred reference. It does not hold up a create.
	requiresLater
	// usedBy leads from a delete to a change that stops using the resource.
	usedBy
	// takesTurns leads to another member. That also blocks if it is settled, but stopped.
	takesTurns

	// The other edges hold a change up only in the case that they name.

	// yieldsTo waits while the other is progressing.
	yieldsTo
	// yieldsToWrite waits while the other's step is due or under way.
	yieldsToWrite
	// failsWith blocks if the other is stuck, once nothing else holds the change up.
	failsWith
)

// edge leads to one vertex, or to a group of them.
type edge struct {
	edgeType
	to    *vertex
	group *group
}

func (e edge) isStrict() bool { return e.edgeType < yieldsTo }

// group stands for an edge to each of its members, so that ordering two kinds takes one edge for each change.
type group struct {
	// name, if set, is what a reason calls the group in place of the member.
	name    string
	members []*vertex
	// blocker is that of the first member which holds changes up, once evaluated is set.
	blocker   *status.Blocker
	evaluated bool
}

type vertex struct {
	Outcome
	edges []edge
	// after is the task's After, as far as it applies to the step.
	after                       []engine.KindOrder
	inPlan, visiting, evaluated bool
}

func (v *vertex) addEdge(t edgeType, to *vertex) {
	if e := (edge{edgeType: t, to: to}); !slices.Contains(v.edges, e) {
		v.edges = append(v.edges, e)
	}
}

// summary is what the blockers that have been found so far amount to.
func (v *vertex) summary() status.Summary { return status.Of(v.Blockers, v.Step != nil) }

// isStuck reports whether a blocker has been found that will not go away by itself.
func (v *vertex) isStuck() bool { return v.HasBlockers() && !v.summary().Status.Progressing() }

// isBusy reports whether a blocker has been found that will.
func (v *vertex) isBusy() bool { return v.HasBlockers() && v.summary().Status.Progressing() }

type graph struct {
	diff.Differ
	tasks    Tasks
	vertices []*vertex
	byTask   map[*Task]*vertex
	// evaluated has each vertex after those that it waits for.
	evaluated []*vertex
}

func newGraph(d diff.Differ, tasks Tasks) *graph {
	g := &graph{Differ: d, tasks: tasks, byTask: make(map[*Task]*vertex, len(tasks.All))}
	for _, t := range tasks.All {
		v := g.vertexOf(t)
		v.inPlan, g.vertices = true, append(g.vertices, v)
	}
	return g
}

// vertexOf returns nil for nil.
func (g *graph) vertexOf(t *Task) *vertex {
	if t != nil && g.byTask[t] == nil {
		found := t.Findings
		found.Blockers, found.Notes, found.Reads = slices.Clip(found.Blockers), slices.Clip(found.Notes), slices.Clip(found.Reads)
		g.byTask[t] = &vertex{Outcome: Outcome{Task: t, Step: t.Step, Findings: found}, after: t.After}
	}
	return g.byTask[t]
}

// holderOf returns the vertex that manages or claims a resource, or nil.
func (g *graph) holderOf(ref engine.Ref) *vertex { return g.vertexOf(g.tasks.Holders[ref]) }

// evaluate gives a vertex its status, after doing the same for those that it waits for.
func (g *graph) evaluate(v *vertex) {
	if v.visiting || v.evaluated {
		return
	}
	v.visiting, v.Summary = true, v.summary()
	awaitsReferences := v.Unresolved && !v.HasBlockers()
	if v.CanStart || awaitsReferences {
		for _, e := range v.edges {
			if blocker := g.blockerFrom(e, v); blocker != nil {
				v.Blockers = append(v.Blockers, *blocker)
			}
		}
		if awaitsReferences {
			v.Block(status.NoWayForward, "a reference cannot be resolved")
		}
		if v.Step.Deletes() && v.summary().CanStart {
			g.readBeforeDelete(v)
		}
		v.Summary = v.summary()
	}
	v.visiting, v.evaluated = false, true
	g.evaluated = append(g.evaluated, v)
}

// blockerFrom returns how an edge holds up a vertex, or nil if it does not.
func (g *graph) blockerFrom(e edge, from *vertex) *status.Blocker {
	if e.group != nil {
		return g.blockerFromGroup(e, from)
	}
	g.evaluate(e.to)
	to, name := e.to.Status, e.to.Key.String()
	blocker := func(cause status.Cause, reason string) *status.Blocker {
		return &status.Blocker{Cause: cause, Reason: reason, Provisional: e.isStrict() && e.to.Provisional}
	}
	stuck := to != engine.Settled && !to.Progressing()
	switch {
	case e.to.visiting && e.isStrict():
		return blocker(status.DependencyStuck, "it and "+name+" each wait for the other")
	case e.to.visiting:
	case e.edgeType == failsWith && stuck:
		return blocker(status.NoWayForward, "it depends on "+name)
	case e.edgeType == failsWith, e.edgeType == yieldsToWrite && to == engine.Waiting:
	case to.Progressing():
		return blocker(status.DependencyPending, "waiting for "+name)
	case e.isStrict() && stuck:
		return blocker(status.DependencyStuck, "it depends on "+name)
	case e.edgeType == takesTurns && e.to.Resource != nil && e.to.Resource.Stopped:
		return blocker(status.DependencyStuck, name+" is stopped, and only one member may be out of service at a time; start it first")
	}
	return nil
}

func (g *graph) blockerFromGroup(e edge, from *vertex) *status.Blocker {
	if e.group.evaluated {
		return e.group.blocker
	}
	var blocker *status.Blocker
	for _, member := range e.group.members {
		blocker = g.blockerFrom(edge{edgeType: e.edgeType, to: member}, from)
		if blocker != nil {
			break
		}
	}
	if blocker != nil && e.group.name != "" {
		blocker.Reason = "waiting for " + e.group.name
	}
	e.group.blocker, e.group.evaluated = blocker, true
	return blocker
}
