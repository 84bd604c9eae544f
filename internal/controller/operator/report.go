package operator

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/object/schema"
)

// onReport handles a loop's report. It runs in the loop's goroutine, between a plan and its writes.
func (o *operator) onReport(s *scope, r engine.Report) {
	t := o.lookUp(r.Root)
	if t == nil {
		return
	}
	assigned, current, moved := t.storeReport(r)
	if !current {
		return
	}
	if moved {
		o.wake.Send()
	}
	if o.DryRun {
		o.dryRunLog.Cloud(t.key, writable(t, assigned, r.Changes))
		return
	}

	if r.Proposal != nil && assigned.approved == o.digest(s, r.Proposal) && s.approvals.grant(t.key, r.Proposal) {
		s.loop().Replan()
	}
	s.approvals.expire(func(root engine.Key) bool {
		t := o.lookUp(root)
		if t == nil {
			return true
		}
		_, _, report := t.state()
		return report != nil && report.Settled()
	})
	o.watchDrift(t, assigned, r)
	o.queueWrite(t.key)
}

// storeReport keeps a report that is about the current assignment, and says whether the ids of the object's resources have changed.
func (t *tracked) storeReport(r engine.Report) (assigned assignment, current, moved bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.Generation != t.assignment.version {
		return t.assignment, false, false
	}
	ids := map[engine.Key]string{}
	for _, c := range slices.Backward(r.Changes) {
		if c.Observed != nil {
			ids[c.Key] = c.Observed.ID
		}
	}
	moved = !maps.Equal(t.ids, ids)
	t.report, t.ids = &r, ids
	return t.assignment, true, moved
}

func (o *operator) digest(s *scope, proposal []*engine.Change) string {
	return engine.Digest(o.Owner, s.loop().Name, proposal)
}

// watchDrift counts an object's drift once when it is found, and once when it is gone.
func (o *operator) watchDrift(t *tracked, assigned assignment, r engine.Report) {
	drift := slices.DeleteFunc(slices.Clone(r.Changes), func(c *engine.Change) bool {
		return c.Action == engine.None || !t.differsByDrift(assigned)
	})
	t.mu.Lock()
	found, repaired := len(drift) > 0 && !t.drifting, r.Settled() && t.drifting
	t.drifting = found || (t.drifting && !repaired)
	if r.Settled() {
		t.lastEvent = ""
	}
	t.mu.Unlock()

	if r.Settled() && !assigned.deleting {
		t.SettledGeneration.Store(assigned.generation)
	}
	if found {
		driftFound.WithLabelValues(t.key.Kind).Inc()
	} else if repaired {
		driftRepaired.WithLabelValues(t.key.Kind).Inc()
	}
	// Drift that is repaired gets its Event with the repair.
	if slices.ContainsFunc(drift, func(c *engine.Change) bool { return c.Status == engine.Held }) {
		o.recordEvent(t, corev1.EventTypeWarning, "DriftFound", display.DescribeAll(drift))
	}
}

// writable returns the changes that the object's settings would let through, risks aside.
func writable(t *tracked, assigned assignment, changes []*engine.Change) []*engine.Change {
	keepsDrift := object.SettingsOf(t.object()).ReportsDrift && t.differsByDrift(assigned)
	if assigned.readOnly() || keepsDrift {
		return nil
	}
	return changes
}

// onWrite records an Event for a write to the cloud, unless it only updated Plumb's own marks.
func (o *operator) onWrite(w engine.Write) {
	t, c := o.lookUp(w.Change.Root), *w.Change
	if t == nil || engine.ClassOf(w.Err) == engine.Stale {
		return
	}
	if w.Err != nil {
		o.recordEvent(t, corev1.EventTypeWarning, "WriteFailed", fmt.Sprintf("%s %s: %s", c.Action, c.Key, w.Err))
		return
	}
	_, assigned, _ := t.state()
	reason := map[engine.Action]string{engine.Create: "Created", engine.Update: "Updated", engine.Delete: "Deleted"}[w.Step]
	switch {
	case w.Step == engine.Delete && c.Action == engine.Replace && c.Observed.NeverHeldData:
		o.recordEvent(t, corev1.EventTypeWarning, "WriteFailed", fmt.Sprintf("%s is created again, because it failed: %s", c.Key, c.Observed.Reason))
		return
	case c.Action == engine.Release:
		reason = "Released"
	case w.Step == engine.Update && len(w.Diffs) == 0 && !c.Adopts:
		return
	case t.differsByDrift(assigned):
		reason = "DriftRepaired"
	}
	c.Diffs, c.Impacts = w.Diffs, w.Impacts()
	o.recordEvent(t, corev1.EventTypeNormal, reason, display.Describe(&c))
}

// recordEvent logs a message and records it as an Event, unless it repeats the object's last one.
func (o *operator) recordEvent(t *tracked, eventType, reason, message string) {
	if !t.isNewEvent(reason + message) {
		return
	}
	o.Log.Info(reason, "object", t.key.String(), "change", message)
	about := corev1.ObjectReference{
		APIVersion: schema.APIVersion(t.key.Kind), Kind: t.key.Kind, Namespace: t.key.Namespace, Name: t.key.Name, UID: t.object().GetUID(),
	}
	o.events.Record(fieldManager, about, eventType, reason, message)
}
