package operator

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// tell logs a message and queues it as an Event, unless it has just been told. client-go's recorders would
// merge and drop Events, and these are the record of what was removed.
func (o *operator) tell(t *tracked, severity, reason, message string) {
	if !t.news(reason + message) {
		return
	}
	o.Log.Info(reason, "object", t.key.String(), "change", message)
	now := metav1.Now()
	o.events.Add(&corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: t.key.Namespace, GenerateName: strings.ToLower(t.key.Kind) + "."},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: schema.APIVersion(t.key.Kind), Kind: t.key.Kind, Namespace: t.key.Namespace, Name: t.key.Name, UID: t.object().GetUID(),
		},
		Type: severity, Reason: reason, Message: message, Source: corev1.EventSource{Component: fieldManager},
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	})
}

// eventLife is how long an Event is tried for. The log has it in any case.
const eventLife = 5 * time.Minute

func (o *operator) record(ctx context.Context, event *corev1.Event) error {
	if time.Since(event.FirstTimestamp.Time) > eventLife {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	err := o.client.Create(ctx, event.DeepCopy())
	// A namespace that is being deleted takes no more Events.
	if apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return err
}
