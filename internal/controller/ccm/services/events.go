package services

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/controller/ccm/services/loadbalancer"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
)

// recordStatusEvents records a warning for each of a Service's problems, and an Event once the cloud matches the Service.
func (d *Controller) recordStatusEvents(t *tracked) {
	var warnings []loadbalancer.Warning
	fail := func(message string) {
		warnings = append(warnings, loadbalancer.Warning{Reason: loadbalancer.ReasonFailed, Message: message})
	}
	if t.expansion != nil {
		warnings = append(warnings, t.expansion.Warnings...)
	}
	if t.notServed != nil {
		fail(t.notServed.Error())
	}
	if t.paused() {
		warnings = append(warnings, loadbalancer.Warning{
			Reason: "LoadBalancerPaused", Message: "nothing is created, repaired or deleted in the cloud until the annotation " + api.AnnotationPaused + " is removed",
		})
	}
	if t.report != nil {
		for _, problem := range t.report.problems {
			fail(problem)
		}
	}
	for _, w := range t.warned.Due(warnings) {
		d.recordEvent(t, corev1.EventTypeWarning, w.Reason, w.Message)
	}

	done := t.cleanedUp() || (t.settled() && t.expansion.Address != "")
	if !done || t.SettledGeneration.Load() == t.generation {
		return
	}
	t.SettledGeneration.Store(t.generation)
	t.lastWrite = ""
	switch {
	case t.cleanedUp():
		d.recordEvent(t, corev1.EventTypeNormal, "DeletedLoadBalancer", "the cloud has nothing left of the Service's")
	case t.announced:
		d.recordEvent(t, corev1.EventTypeNormal, "EnsuredLoadBalancer", "the Service is reached at "+t.expansion.Address)
	}
	t.announced = false
}

// Wrote implements [controller.Interface]. Each Service gets an Event for its own part in a write.
func (d *Controller) Wrote(w engine.Write) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if w.Err != nil {
		if w.Step == engine.Create && w.Change.Key.Kind == kind.FloatingIP && engine.ClassOf(w.Err) == engine.Conflict {
			d.exhausted[w.Change.Root]++
			d.dirty.Store(true)
		}
		return
	}
	for _, root := range append([]engine.Key{w.Change.Root}, w.Change.Claimants...) {
		t, part := d.tracked[root], partOf(w, root)
		changesOwnership := root == w.Change.Root && (w.Step != engine.Update || part.Adopts || part.Action == engine.Release)
		if t != nil && (len(part.Diffs) > 0 || changesOwnership) {
			d.recordWriteEvent(t, part)
		}
	}
}

// partOf leaves out of a write what others asked for, and what only updates Plumb's marks.
func partOf(w engine.Write, root engine.Key) *engine.Change {
	part := *w.Change
	part.Diffs, part.Impacts = nil, w.Impacts()
	for _, diff := range w.Diffs {
		entries := slices.DeleteFunc(slices.Clone(diff.Entries), func(e engine.EntryChange) bool { return e.Root != root })
		isOwnField := len(diff.Entries) == 0 && root == part.Root && diff.Field != engine.MarkField
		if w.Step == engine.Create || len(entries) > 0 || isOwnField {
			diff.Entries = entries
			part.Diffs = append(part.Diffs, diff)
		}
	}
	return &part
}

func (d *Controller) recordWriteEvent(t *tracked, c *engine.Change) {
	if t.IsDrift(t.generation) && !loadbalancer.NeedsCleanup(t.service) {
		d.recordEvent(t, corev1.EventTypeNormal, "Repaired", display.Describe(c))
		return
	}
	switch {
	case t.announced:
	case loadbalancer.NeedsCleanup(t.service):
		d.recordEvent(t, corev1.EventTypeNormal, "DeletingLoadBalancer", "removing what the Service has in the cloud")
	default:
		d.recordEvent(t, corev1.EventTypeNormal, "EnsuringLoadBalancer", "making the cloud equal to the Service")
	}
	if c.Key.Kind == kind.Port {
		c.Key, c.Observed = engine.Key{Kind: kind.Port, Name: "of each member"}, nil
	}
	if message := display.Describe(c); message != t.lastWrite {
		t.lastWrite = message
		d.recordEvent(t, corev1.EventTypeNormal, "UpdatedLoadBalancer", message)
	}
	t.announced = true
}

// maxMessageLength is what the API server takes in an Event's note.
const maxMessageLength = 1000

func (d *Controller) recordEvent(t *tracked, eventType, reason, message string) {
	if len(message) > maxMessageLength {
		message = strings.ToValidUTF8(message[:maxMessageLength], "") + "…"
	}
	if t.goneAt.IsZero() {
		d.env.Event(t.service, eventType, reason, message)
	} else if reason != "DeletedLoadBalancer" {
		d.env.Log.Info(reason, "service", t.service.Namespace+"/"+t.service.Name, "message", message)
	}
}
