package engine

import "slices"

// member is one of a root's like parts, such as a server with its port and volume.
type member struct {
	nodes []*node
	vital *node
}

type memberName struct {
	root *Root
	name string
}

// cohort is the members that take turns: those of one root, or of all roots that name the same Cohort.
type cohort struct {
	root *Root
	name string
}

// takeTurns lets only one member of a cohort be disrupted at a time, and only while the others are in service.
func (p *planner) takeTurns() {
	members := map[cohort][]*member{}
	named := map[memberName]*member{}
	for _, n := range p.nodes {
		if n.want == nil || n.want.Member == "" {
			continue
		}
		among, name := cohort{name: n.root.Cohort}, memberName{n.root, n.want.Member}
		if among.name == "" {
			among.root = n.root
		}
		m := named[name]
		if m == nil {
			m = &member{}
			named[name], members[among] = m, append(members[among], m)
		}
		m.nodes = append(m.nodes, n)
		if n.want.Vital {
			m.vital = n
		}
	}
	for _, group := range members {
		p.takeTurnsIn(group)
	}
}

func (p *planner) takeTurnsIn(group []*member) {
	var before []wait
	var inTurn []*member
	for _, m := range group {
		shared := m.sharedReplacement()
		if note := "the members of " + m.nodes[0].Root.String() + " that use it change together, not one at a time"; shared != nil && !slices.Contains(shared.Notes, note) {
			shared.Notes = append(shared.Notes, note)
		}
		// A member with nothing to interrupt need not wait either.
		if shared != nil || m.idle() {
			before = append(before, m.unfinished()...)
		} else {
			inTurn = append(inTurn, m)
		}
		if p.down(m.vital) {
			before = append(before, wait{on: m.vital, turn: true})
		}
	}
	for _, m := range inTurn {
		if slices.ContainsFunc(m.nodes, (*node).disrupts) {
			ahead := slices.DeleteFunc(before, func(w wait) bool { return slices.Contains(m.nodes, w.on) })
			for _, n := range m.nodes {
				if n.disrupts() {
					n.waits = append(n.waits, ahead...)
				}
			}
			// Waiting for this member covers all that it waits for, which keeps the edges few.
			before = nil
		}
		before = append(before, m.unfinished()...)
	}
}

func (m *member) idle() bool {
	return m.vital == nil || m.vital.seen == nil || m.vital.seen.Phase == Failed || m.vital.seen.Stopped
}

func (m *member) unfinished() []wait {
	var waits []wait
	for _, n := range m.nodes {
		if n.substantial() && n.step != nil {
			waits = append(waits, wait{on: n, turn: true})
		}
	}
	return waits
}

func (n *node) disrupts() bool {
	return n.replacing || n.step != nil && n.step.action == Update && n.step.draft.disruptive
}

// down reports whether a vital resource is out of service, or about to be.
func (p *planner) down(n *node) bool {
	if n == nil {
		return false
	}
	m := p.memo(n)
	return n.seen == nil || n.seen.Phase != Ready || n.seen.Stopped ||
		m.last.disruptive && (m.writing || n.seen.dirty() || n.step != nil && m.last.gist == n.stepGist()) ||
		slices.ContainsFunc(n.Diffs, func(d Diff) bool { return d.field != nil && d.field.followUp })
}

// sharedReplacement returns a resource outside the member that cannot be replaced until all its users have let go.
func (m *member) sharedReplacement() *node {
	for _, n := range m.nodes {
		for _, replaced := range n.follows {
			if !slices.Contains(m.nodes, replaced) && n.seen != nil && n.seen.uses(replaced.seen.ref()) {
				return replaced
			}
		}
	}
	return nil
}
