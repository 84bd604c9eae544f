package engine

import "slices"

// member is one of a root's like parts, such as a server with its port and volume.
type member struct {
	nodes []*node
	vital *node
}

// takeTurns lets only one member of a root be disrupted at a time, and only while the others are in service.
func (p *planner) takeTurns() {
	members := map[*Root][]*member{}
	named := map[*Root]map[string]*member{}
	for _, n := range p.nodes {
		if n.want == nil || n.want.Member == "" {
			continue
		}
		if named[n.root] == nil {
			named[n.root] = map[string]*member{}
		}
		m := named[n.root][n.want.Member]
		if m == nil {
			m = &member{}
			named[n.root][n.want.Member], members[n.root] = m, append(members[n.root], m)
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
	if shared := sharedReplacement(group); shared != nil {
		shared.Notes = append(shared.Notes, "all members of "+group[0].nodes[0].Root.String()+" use it, so they change together, not one at a time")
		return
	}
	var before []wait
	for _, m := range group {
		if p.down(m.vital) {
			before = append(before, wait{on: m.vital, turn: true})
		}
	}
	for _, m := range group {
		// A member with nothing to interrupt need not wait.
		idle := m.vital == nil || m.vital.seen == nil || m.vital.seen.Phase == Failed
		ahead := slices.DeleteFunc(slices.Clone(before), func(w wait) bool { return slices.Contains(m.nodes, w.on) })
		disrupted := false
		for _, n := range m.nodes {
			if n.disrupts() && !idle {
				n.waits, disrupted = append(n.waits, ahead...), true
			}
		}
		if disrupted {
			// Waiting for this member covers all that it waits for, which keeps the edges few.
			before = nil
		}
		for _, n := range m.nodes {
			if n.substantial() && n.step != nil {
				before = append(before, wait{on: n, turn: true})
			}
		}
	}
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
	return n.seen == nil || n.seen.Phase != Ready ||
		m.last.disruptive && (m.writing || n.seen.dirty() || n.step != nil && m.last.gist == n.stepGist()) ||
		slices.ContainsFunc(n.Diffs, func(d Diff) bool { return d.field != nil && d.field.followUp })
}

// sharedReplacement returns a resource outside the group that cannot be replaced until its members have all let go.
func sharedReplacement(group []*member) *node {
	for _, m := range group {
		for _, n := range m.nodes {
			for _, w := range n.waits {
				if w.on.replacing && !slices.Contains(m.nodes, w.on) && n.seen != nil && n.seen.uses(w.on.seen.ref()) {
					return w.on
				}
			}
		}
	}
	return nil
}
