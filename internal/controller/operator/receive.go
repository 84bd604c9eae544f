package operator

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// receive takes in a loop's report. It runs in the loop's goroutine, between a plan and its writes.
func (o *operator) receive(s *scope, r engine.Report) {
	t := o.tracker(r.Root)
	if t == nil {
		return
	}
	given, current, moved := t.note(r)
	if !current {
		return
	}
	if moved {
		o.wake.Send()
	}
	if o.DryRun {
		o.dryRunLog.Cloud(t.key, writable(t, given, r.Changes))
		return
	}

	if r.Proposal != nil && given.approved == o.digest(s, r.Proposal) && s.approvals.grant(t.key, r.Proposal) {
		s.loop().Replan()
	}
	s.approvals.expire(func(root engine.Key) bool {
		t := o.tracker(root)
		if t == nil {
			return true
		}
		_, _, report := t.state()
		return report != nil && report.Settled()
	})
	o.watchDrift(t, given, r)
	o.rewrite(t.key)
}

// note keeps a report that is about the current order, and says whether the object's resources are now others.
func (t *tracked) note(r engine.Report) (given order, current, moved bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.Generation != t.order.version {
		return t.order, false, false
	}
	ids := map[engine.Key]string{}
	for _, c := range slices.Backward(r.Changes) {
		if c.Observed != nil {
			ids[c.Key] = c.Observed.ID
		}
	}
	moved = !maps.Equal(t.ids, ids)
	t.report, t.ids = &r, ids
	return t.order, true, moved
}

func (o *operator) digest(s *scope, proposal []*engine.Change) string {
	return engine.Digest(o.Owner, s.loop().Name, proposal)
}

// watchDrift counts an object's drift once when it is found, and once when it is gone.
func (o *operator) watchDrift(t *tracked, given order, r engine.Report) {
	drift := slices.DeleteFunc(slices.Clone(r.Changes), func(c *engine.Change) bool {
		return c.Action == engine.None || !t.differsByDrift(given)
	})
	t.mu.Lock()
	found, repaired := len(drift) > 0 && !t.drifting, r.Settled() && t.drifting
	t.drifting = found || (t.drifting && !repaired)
	if r.Settled() {
		t.said = ""
	}
	t.mu.Unlock()

	if r.Settled() && !given.deleting {
		t.SettledGeneration.Store(given.generation)
	}
	if found {
		driftFound.WithLabelValues(t.key.Kind).Inc()
	} else if repaired {
		driftRepaired.WithLabelValues(t.key.Kind).Inc()
	}
	// Drift that is repaired gets its Event with the repair.
	if slices.ContainsFunc(drift, func(c *engine.Change) bool { return c.Status == engine.Held }) {
		o.tell(t, corev1.EventTypeWarning, "DriftFound", display.DescribeAll(drift))
	}
}

// writable returns the changes that the object's settings would let through, risks aside.
func writable(t *tracked, given order, changes []*engine.Change) []*engine.Change {
	keepsDrift := object.SettingsOf(t.object()).ReportsDrift && t.differsByDrift(given)
	if given.frozen() || keepsDrift {
		return nil
	}
	return changes
}
