package operator

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
)

// planOnce prints each scope's plan.
func (o *operator) planOnce(ctx context.Context) error {
	pass, plans, err := o.previewAll(ctx)
	if err != nil {
		return err
	}
	var preview host.Preview
	for _, t := range pass.objects {
		if problem := cmp.Or(pass.decisions[t].blocker.message, pass.decisions[t].deletionHeld); problem != "" {
			preview.Errors = append(preview.Errors, fmt.Errorf("%s: %s", t.key, problem))
		}
	}
	for i, s := range o.scopes {
		if plans[i] == nil {
			continue
		}
		shown := new(s.session().planHeader)
		shown.Owner, shown.Approval = o.Owner, engine.Approval{All: true}
		for _, c := range plans[i].Changes {
			if t := o.inLoops[c.Root]; t != nil {
				_, assigned, _ := t.state()
				shown.Changes = append(shown.Changes, writable(t, assigned, []*engine.Change{c})...)
			}
		}
		shown.Digest = o.digest(s, shown.Changes)
		preview.Plans = append(preview.Plans, shown)
	}
	return preview.Print(display.NewPrinter(o.Out, o.Getenv), "There are no objects to plan for.")
}

// previewAll plans until every login has been tried and the loops know all that they can of each other's objects.
func (o *operator) previewAll(ctx context.Context) (*syncPass, []*engine.Plan, error) {
	for {
		pass := o.sync(ctx)
		plans, moved := make([]*engine.Plan, len(o.scopes)), false
		waiting := slices.ContainsFunc(pass.objects, func(t *tracked) bool {
			return !pass.decisions[t].ignored && pass.decisions[t].scope == nil && pass.decisions[t].blocker == blocker{}
		})
		if waiting {
			select {
			case <-ctx.Done():
				return nil, nil, ctx.Err()
			case <-o.wake:
				continue
			}
		}
		for i, s := range o.scopes {
			if s.loop() == nil {
				continue
			}
			var err error
			if plans[i], err = s.loop().Preview(ctx); err != nil {
				return nil, nil, err
			}
			for root, changes := range plans[i].ByRoot() {
				if t := o.inLoops[root]; t != nil {
					_, assigned, _ := t.state()
					_, _, other := t.storeReport(engine.Report{Root: root, Generation: assigned.version, Changes: changes})
					moved = moved || other
				}
			}
		}
		if !moved {
			return pass, plans, nil
		}
	}
}
