package engine

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"
)

// foresee gives a problem to each change that its kind is sure to refuse. That takes reads, so a plan cannot do it.
func (l *Loop) foresee(ctx context.Context, p *Plan) {
	var group errgroup.Group
	group.SetLimit(l.options.Concurrency)
	for _, n := range p.nodes {
		if n.step == nil || n.desired == nil || n.want == nil || n.kind.foresee == nil {
			continue
		}
		group.Go(func() error {
			if err := n.kind.foresee(ctx, n); ClassOf(err) == Refused {
				field, message, found := strings.Cut(err.Error(), ": ")
				if !found || strings.Contains(field, " ") {
					field, message = "", err.Error()
				}
				n.Problems = append(n.Problems, n.want.problem(n.Root, field, message))
				n.Status, n.Reason = Invalid, err.Error()
			}
			return nil
		})
	}
	_ = group.Wait() // Any other error is left for the write to meet.
}
