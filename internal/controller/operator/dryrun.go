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
	w, plans, err := o.previewAll(ctx)
	if err != nil {
		return err
	}
	var preview host.Preview
	for _, t := range w.objects {
		if problem := cmp.Or(w.terms[t].stall.message, w.terms[t].deletionHeld); problem != "" {
			preview.Errors = append(preview.Errors, fmt.Errorf("%s: %s", t.key, problem))
		}
	}
	for i, s := range o.scopes {
		if plans[i] == nil {
			continue
		}
		shown := new(s.session().heading)
		shown.Owner, shown.Approval = o.Owner, engine.Approval{All: true}
		for _, c := range plans[i].Changes {
			if t := o.placed[c.Root]; t != nil {
				_, given, _ := t.state()
				shown.Changes = append(shown.Changes, writable(t, given, []*engine.Change{c})...)
			}
		}
		shown.Digest = o.digest(s, shown.Changes)
		preview.Plans = append(preview.Plans, shown)
	}
	return preview.Print(display.NewPrinter(o.Out, o.Getenv), "There are no objects to plan for.")
}

// previewAll plans until every login has been tried and the loops know all that they can of each other's objects.
func (o *operator) previewAll(ctx context.Context) (*world, []*engine.Plan, error) {
	for {
		w := o.sync(ctx)
		plans, moved := make([]*engine.Plan, len(o.scopes)), false
		waiting := slices.ContainsFunc(w.objects, func(t *tracked) bool {
			return !w.terms[t].ignored && w.terms[t].scope == nil && w.terms[t].stall == stall{}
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
				if t := o.placed[root]; t != nil {
					_, given, _ := t.state()
					_, _, other := t.note(engine.Report{Root: root, Generation: given.version, Changes: changes})
					moved = moved || other
				}
			}
		}
		if !moved {
			return w, plans, nil
		}
	}
}
