package operator

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object/schema"
)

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
