package loop

import (
	"context"
	"errors"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/history"
	"plumb.dev/plumb/internal/engine/plan"
)

func (l *Loop) startWrite(ctx context.Context, b batch) {
	attempts := make([]history.Attempt, len(b))
	for i, e := range b {
		attempts[i] = history.Attempt{
			Subject: e.Subject, Root: e.RootKey(), Action: e.Step.Action, Step: e.Fingerprint(e.Step), BatchSize: len(b),
			Disruptive: e.Disrupts(e.Step), Releases: e.Action == engine.Release, Frees: e.Step.Deletes() || len(e.Step.Dropped()) > 0,
			RemovedRecords: e.RemovedRecords(),
		}
		if e.Resource != nil {
			attempts[i].ID = e.Resource.ID
		}
		l.history.WriteStarted(attempts[i], l.clock.now())
	}
	kind := b[0].Kind.Name
	l.writing[kind] += b.slots()
	l.inBackground(func() result {
		created, err := b.send(ctx)
		return func() bool {
			l.writing[kind] -= b.slots()
			for i, e := range b {
				if err == nil && created != nil {
					attempts[i].ID = created[i].ID
					l.cache.Created(kind, created[i], l.clock.now())
				}
				l.writeEnded(e, attempts[i], err)
			}
			return true
		}
	})
}

// send runs outside the loop's goroutine, and so touches nothing but its own steps.
func (b batch) send(ctx context.Context) (created []engine.Resource[engine.Erased], err error) {
	defer engine.Recover(&err)
	first := b[0]
	switch {
	case len(b) > 1:
		var states []engine.Erased
		var stamps []engine.Stamp
		for _, e := range b {
			states, stamps = append(states, e.Step.Edit.Next), append(stamps, e.Step.Edit.After)
		}
		return first.Kind.Batch.Create(ctx, states, stamps)
	case first.Step.Action == engine.Create:
		r, err := first.Kind.Create(ctx, first.Step.Edit.Next, first.Step.Edit.After)
		return append(created, r), err
	case first.Step.Updates():
		return nil, first.Kind.Update(ctx, first.Step.Edit)
	}
	if err := sendDelete(ctx, first); engine.ClassOf(err) != engine.NotFound {
		return nil, err
	}
	return nil, nil
}

func sendDelete(ctx context.Context, e plan.Entry) error {
	preflight, r := e.Kind.Preflight, e.Resource.Resource
	if e.Replacing && preflight.Replace != nil {
		if err := preflight.Replace(ctx, e.Desired); err != nil {
			if r.NeverHeldData {
				return &engine.Error{Class: engine.Refused, Message: err.Error()}
			}
			return &engine.Error{Class: engine.Refused, Message: "it is kept, because its replacement could not be made: " + err.Error()}
		}
	}
	if preflight.Delete != nil {
		if err := preflight.Delete(ctx, r, e.Approved); err != nil {
			return err
		}
	}
	return e.Kind.Delete(ctx, r)
}

// writeEnded records a step's outcome, and makes sure that its resource is read before it is planned again.
func (l *Loop) writeEnded(e plan.Entry, attempt history.Attempt, err error) {
	now, timing := l.clock.now(), l.options.Timing
	if e.Resource != nil {
		l.cache.Invalidate(now, e.Resource.Ref())
	}
	switch {
	case errors.Is(err, engine.ErrPartDeleted):
		l.history.WriteSucceeded(attempt, history.Partial, timing, now)
		return
	case err != nil:
		counts := l.history.WriteFailed(attempt, err, timing, now)
		if !counts {
			return
		}
	case e.Step.Updates() && e.Step.Edit.IsSlow, e.Step.Deletes() && e.Kind.SlowDelete:
		l.history.WriteSucceeded(attempt, history.Slow, timing, now)
	default:
		l.history.WriteSucceeded(attempt, history.Done, timing, now)
		if e.Step.Deletes() {
			l.cache.Deleted(e.Resource.Ref(), now)
		}
	}
	if l.options.OnWrite != nil {
		l.options.OnWrite(engine.Write{Change: e.Change, Step: e.Step.Action, Diffs: e.DiffsOf(e.Step), Err: err})
	}
}
