package operator

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object/schema"
)

// wrote tells of a write to the cloud. One that only keeps Plumb's own marks in order is not worth telling.
func (o *operator) wrote(w engine.Write) {
	t, c := o.tracker(w.Change.Root), *w.Change
	if t == nil || engine.ClassOf(w.Err) == engine.Stale {
		return
	}
	if w.Err != nil {
		o.tell(t, corev1.EventTypeWarning, "WriteFailed", fmt.Sprintf("%s %s: %s", c.Action, c.Key, w.Err))
		return
	}
	_, given, _ := t.state()
	reason := map[engine.Action]string{engine.Create: "Created", engine.Update: "Updated", engine.Delete: "Deleted"}[w.Step]
	switch {
	case w.Step == engine.Delete && c.Action == engine.Replace && c.Observed.NeverHeldData:
		o.tell(t, corev1.EventTypeWarning, "WriteFailed", fmt.Sprintf("%s is made again, because it failed: %s", c.Key, c.Observed.Reason))
		return
	case c.Action == engine.Release:
		reason = "Released"
	case w.Step == engine.Update && len(w.Diffs) == 0 && !c.Adopts:
		return
	case t.differsByDrift(given):
		reason = "DriftRepaired"
	}
	c.Diffs, c.Impacts = w.Diffs, w.Impacts()
	o.tell(t, corev1.EventTypeNormal, reason, display.Describe(&c))
}

// tell logs a message and records it as an Event, unless it repeats the object's last one.
func (o *operator) tell(t *tracked, eventType, reason, message string) {
	if !t.news(reason + message) {
		return
	}
	o.Log.Info(reason, "object", t.key.String(), "change", message)
	about := corev1.ObjectReference{
		APIVersion: schema.APIVersion(t.key.Kind), Kind: t.key.Kind, Namespace: t.key.Namespace, Name: t.key.Name, UID: t.object().GetUID(),
	}
	o.events.Record(fieldManager, about, eventType, reason, message)
}
