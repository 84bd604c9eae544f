package engine

import "slices"

// Report is how one root stands. It is a pure function of the root and the latest reads and writes.
type Report struct {
	Root       Key
	Intent     Intent
	Generation int64
	// Changes covers the root's wants, what it is removing, and the resources on which it has claims.
	Changes []*Change
	// Proposal is what there is to agree to while one of the root's changes is held for its risk: the root's changes
	// as they would be with consent, and all changes of other roots that would come of them.
	Proposal []*Change
}

// Settled reports whether nothing is left to do. For a root that is going, that means it is gone.
func (r Report) Settled() bool {
	return !slices.ContainsFunc(r.Changes, func(c *Change) bool { return c.Status != Settled })
}

// ByRoot groups the changes by the roots that they concern.
func (p *Plan) ByRoot() map[Key][]*Change {
	changes := map[Key][]*Change{}
	for _, c := range p.Changes {
		for _, root := range append([]Key{c.Root}, c.Claimants...) {
			changes[root] = append(changes[root], c)
		}
	}
	return changes
}

// Reports returns what Run would report of this plan. The loop must not have moved on.
func (p *Plan) Reports() (reports []Report) {
	all := reporter{report: func(r Report) { reports = append(reports, r) }}
	all.tell(p, p.inputs.roots)
	return reports
}

// proposals plans again as if all were agreed to, for the roots that need it. The loop must not have moved on.
func (p *Plan) proposals() map[Key][]*Change {
	proposals := map[Key][]*Change{}
	for _, n := range p.nodes {
		if n.refused {
			proposals[n.Root] = nil
		}
	}
	if len(proposals) == 0 {
		return nil
	}
	in := p.inputs
	in.preview = true
	own, following := map[Key][]*node{}, map[*node][]*node{}
	for _, n := range plan(in).nodes {
		if n.Action != None {
			own[n.Root] = append(own[n.Root], n)
			for _, replaced := range n.follows {
				following[replaced] = append(following[replaced], n)
			}
		}
	}
	for root := range proposals {
		included := map[*node]bool{}
		for queue := slices.Clone(own[root]); len(queue) > 0; queue = queue[1:] {
			if n := queue[0]; !included[n] {
				included[n], queue = true, append(queue, following[n]...)
				proposals[root] = append(proposals[root], n.Change)
			}
		}
	}
	return proposals
}

// reporter passes on the reports that have news.
type reporter struct {
	report func(Report)
	told   map[*Root]Report
}

func (r *reporter) tell(p *Plan, roots []*Root) {
	byRoot, proposals, told := p.ByRoot(), p.proposals(), make(map[*Root]Report, len(roots))
	for _, root := range roots {
		before, known := r.told[root]
		now := Report{root.Key, root.Intent, root.Generation, byRoot[root.Key], proposals[root.Key]}
		switch {
		case slices.ContainsFunc(now.Changes, func(c *Change) bool { return c.provisional }):
			if known {
				told[root] = before
			}
			continue
		case !known || !slices.EqualFunc(before.Changes, now.Changes, sameNews) || !slices.EqualFunc(before.Proposal, now.Proposal, sameNews):
			r.report(now)
		}
		told[root] = now
	}
	r.told = told
}

// sameNews compares Seen by address: each read with news makes a new one.
func sameNews(a, b *Change) bool {
	return a.Key == b.Key && a.Observed == b.Observed && a.Action == b.Action && a.Status == b.Status && a.Reason == b.Reason &&
		slices.Equal(a.Impacts, b.Impacts) &&
		slices.EqualFunc(a.Diffs, b.Diffs, func(a, b Diff) bool { return a.exact == b.exact })
}
