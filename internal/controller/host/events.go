package host

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/tools/record/util"
)

const (
	// eventRetryPeriod is how long an Event is retried. Its controller has logged it in any case.
	eventRetryPeriod = 5 * time.Minute
	// eventBurst is how many Events one object may have in a row when repeats are counted, with one more each second.
	eventBurst = 1000
)

// Events sends Kubernetes Events, except in a dry run. They are the record of what was changed in the cloud, so it
// replaces client-go's recorder, which merges an object's tenth Event of one reason and drops its 26th.
type Events struct {
	client typedcorev1.EventsGetter
	dryRun bool
	queue  Queue[*record.EventCorrelateResult]
	// repeats is nil unless they are counted.
	repeats *record.EventCorrelator
}

// NewEvents returns an empty queue of Events. With countRepeats, a repeat raises the count of the first Event,
// which takes the right to patch Events.
func NewEvents(s *Settings, client typedcorev1.EventsGetter, countRepeats bool) *Events {
	e := &Events{client: client, dryRun: s.DryRun, queue: NewQueue[*record.EventCorrelateResult](s)}
	if countRepeats {
		e.repeats = record.NewEventCorrelatorWithOptions(record.CorrelatorOptions{BurstSize: eventBurst, QPS: 1, MaxEvents: eventBurst})
	}
	return e
}

// Record queues an Event. It never blocks.
func (e *Events) Record(component string, about corev1.ObjectReference, eventType, reason, message string) {
	now := metav1.Now()
	write := &record.EventCorrelateResult{Event: &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: cmp.Or(about.Namespace, metav1.NamespaceDefault), Name: util.GenerateEventName(about.Name, now.UnixNano())},
		InvolvedObject: about, Source: corev1.EventSource{Component: component}, ReportingController: component,
		Type: eventType, Reason: reason, Message: message, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}}
	if e.repeats != nil {
		write, _ = e.repeats.EventCorrelate(write.Event) // It fails only if an Event cannot be encoded.
	}
	if !e.dryRun && !write.Skip {
		e.queue.Add(write)
	}
}

// Run sends Events in order, until Close has been called and each has been tried.
func (e *Events) Run() { e.queue.Run(context.Background(), 1, e.send) }

// Close takes no more Events.
func (e *Events) Close() { e.queue.ShutDown() }

func (e *Events) send(ctx context.Context, write *record.EventCorrelateResult) error {
	event, client := write.Event, e.client.Events(write.Event.Namespace)
	if time.Since(event.LastTimestamp.Time) > eventRetryPeriod {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var err error
	if event.Count > 1 {
		_, err = client.Patch(ctx, event.Name, types.StrategicMergePatchType, write.Patch, metav1.PatchOptions{})
	}
	if event.Count == 1 || apierrors.IsNotFound(err) {
		_, err = client.Create(ctx, event, metav1.CreateOptions{FieldManager: event.Source.Component})
	}
	namespaceIsGone := apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
	if namespaceIsGone || apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
