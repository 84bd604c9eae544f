package engine

import "slices"

// Report is how one root stands. It is a pure function of the root and the latest reads and writes.
type Report struct {
	Root       Key
	Fate       Fate
	Generation int64
	// Changes covers the root's wants, what it is removing, and the resources on which it has claims.
	Changes []*Change
}

// Settled reports whether nothing is left to do. For a root that is going, that means it is gone.
func (r Report) Settled() bool {
	return !slices.ContainsFunc(r.Changes, func(c *Change) bool { return c.Standing != Settled })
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

// reporter passes on the reports that have news.
type reporter struct {
	report func(Report)
	told   map[*Root][]*Change
}

func (r *reporter) tell(p *Plan, roots []*Root) {
	byRoot, told := p.ByRoot(), make(map[*Root][]*Change, len(roots))
	for _, root := range roots {
		told[root] = byRoot[root.Key]
		if before, known := r.told[root]; !known || !slices.EqualFunc(before, told[root], sameNews) {
			r.report(Report{root.Key, root.Fate, root.Generation, told[root]})
		}
	}
	r.told = told
}

// sameNews compares Seen by address: each read makes a new one.
func sameNews(a, b *Change) bool {
	return a.Key == b.Key && a.Seen == b.Seen && a.Action == b.Action && a.Standing == b.Standing && a.Reason == b.Reason &&
		slices.EqualFunc(a.Diffs, b.Diffs, func(a, b Diff) bool { return a.exact == b.exact })
}
