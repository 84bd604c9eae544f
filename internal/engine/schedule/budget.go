package schedule

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
)

// member is one of a root's like parts, such as a server with its port and volume.
type member struct {
	vertices []*vertex
	// primary is the resource that runs the workload, or nil.
	primary *vertex
}

// limitDisruption lets only one member of a root, or of a disruption group, be disrupted at a time,
// and only while the others are in service.
func limitDisruption(g *graph) {
	type name struct {
		root *engine.Root
		name string
	}
	members, budgets := map[name]*member{}, map[name][]*member{}
	for _, v := range g.vertices {
		if v.Want == nil || v.Want.Member == "" {
			continue
		}
		budget, memberName := name{root: v.Root}, name{v.Root, v.Want.Member}
		if group := v.Root.Disruption.Group; group != "" {
			budget = name{name: group}
		}
		m := members[memberName]
		if m == nil {
			m = &member{}
			members[memberName], budgets[budget] = m, append(budgets[budget], m)
		}
		m.vertices = append(m.vertices, v)
		if v.Kind.RunsWorkload {
			m.primary = v
		}
	}
	for _, members := range budgets {
		g.takeTurns(members)
	}
}

func (g *graph) takeTurns(members []*member) {
	// first holds what the next member in turn has to wait for.
	var first []*vertex
	var inTurn []*member
	for _, m := range members {
		shared := g.vertexOf(m.sharedReplacement())
		if shared != nil {
			note := "the members of " + m.vertices[0].Root.Key.String() + " that use it change together, not one at a time"
			shared.Notes = append(shared.Notes, engine.Without([]string{note}, shared.Notes)...)
		}
		if shared != nil || m.isIdle() {
			first = append(first, m.unfinished()...)
		} else {
			inTurn = append(inTurn, m)
		}
		if m.primary != nil && g.isDown(m.primary) {
			first = append(first, m.primary)
		}
	}
	for _, m := range inTurn {
		disrupted := false
		for _, v := range m.vertices {
			if v.Disrupts(v.Step) {
				disrupted = true
				for _, other := range engine.Without(first, m.vertices) {
					v.edges = append(v.edges, edge{edgeType: takesTurns, to: other})
				}
			}
		}
		// Waiting for this member covers all that it waits for, which keeps the edges few.
		if disrupted {
			first = nil
		}
		first = append(first, m.unfinished()...)
	}
}

// isIdle reports whether the member has nothing to interrupt.
func (m *member) isIdle() bool {
	return m.primary == nil || m.primary.Resource == nil || m.primary.Resource.Phase == engine.Failed || m.primary.Resource.Stopped
}

func (m *member) unfinished() []*vertex {
	return slices.DeleteFunc(slices.Clone(m.vertices), func(v *vertex) bool { return v.Step == nil || !v.ChangesResource() })
}

// isDown reports whether a primary resource is out of service, or about to be.
func (g *graph) isDown(v *vertex) bool {
	if v.Resource == nil || v.Resource.Phase != engine.Ready || v.Resource.Stopped || v.HasFollowUp() {
		return true
	}
	past := g.History.Of(v.Subject)
	if !past.LastWrite.Disruptive {
		return false
	}
	notYetShown := v.Step != nil && past.LastWrite.Step == v.Fingerprint(v.Step)
	return past.Writing || v.Resource.Stale() || notYetShown
}

// sharedReplacement returns a resource outside the member that cannot be replaced until all its users have let go, or nil.
func (m *member) sharedReplacement() *Task {
	for _, v := range m.vertices {
		for _, replaced := range v.Follows {
			isOwn := slices.ContainsFunc(m.vertices, func(own *vertex) bool { return own.Task == replaced })
			if !isOwn && v.Resource != nil && v.Resource.DependsOn(replaced.Resource.Ref()) {
				return replaced
			}
		}
	}
	return nil
}
