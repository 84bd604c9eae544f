package engine

import (
	"cmp"
	"slices"
)

// A bulk create ties up one of the cloud's workers for all of its length, and holds back each result until the last.
// So batches are small, and there are several.
const fewestForBulk, largestBatch = 8, 12

// line returns the steps that can start, as the calls that will carry them.
// Those with the longest chain behind them go first, and those that only tidy a stamp last.
func (l *Loop) line(p *Plan) (calls [][]*node) {
	ready := slices.DeleteFunc(slices.Clone(p.nodes), func(n *node) bool { return !n.runnable })
	urgency := func(n *node) int {
		if n.substantial() || n.Adopts {
			return 1 + n.height
		}
		return 0
	}
	slices.SortStableFunc(ready, func(a, b *node) int { return cmp.Compare(urgency(b), urgency(a)) })

	type class struct {
		kind   *Driver
		height int
	}
	// Those that are being made count too, or the last few of many would go singly.
	alike, open := map[class]int{}, map[class]int{}
	for _, n := range p.nodes {
		if m := l.memory[n.subject]; n.Action == Create && (n.runnable || m != nil && m.writing) {
			alike[class{n.kind, n.height}]++
		}
	}
	for _, n := range ready {
		c, m := class{n.kind, n.height}, l.memory[n.subject]
		if n.step.action != Create || alike[c] < fewestForBulk || m != nil && m.alone || !n.kind.bulk(n.step.draft.state) {
			calls = append(calls, []*node{n})
			continue
		}
		if at, begun := open[c]; begun && len(calls[at]) < min(largestBatch, (alike[c]+1)/2) {
			calls[at] = append(calls[at], n)
		} else {
			open[c], calls = len(calls), append(calls, []*node{n})
		}
	}
	return calls
}

// slots counts a batch double, or on a slow cloud all of them together would outlast the time that a request is given.
func slots(call []*node) int { return min(len(call), 2) }

// measureChains gives each node the length of the longest chain of changes that wait for it.
// lined has the nodes in an order in which each comes after those that it waits for.
func measureChains(lined []*node) {
	for _, n := range slices.Backward(lined) {
		for _, w := range n.waits {
			w.on.height = max(w.on.height, n.height+1)
		}
	}
}
