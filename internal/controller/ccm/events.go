package ccm

import (
	"context"
	"log/slog"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/cloud-provider/app/config"
	"k8s.io/cloud-provider/options"
)

// eventBurst is how many Events one object may have in a row, with one more each second. client-go's defaults
// merge the tenth of a reason and drop the 26th, and these Events are the record of what was changed in the cloud.
const eventBurst = 1000

// events logs every Event, and sends it too unless this is a dry run.
type events struct {
	broadcaster record.EventBroadcaster
	// self is what Events about the process itself are attached to.
	self corev1.ObjectReference
}

func newEvents(framework *config.CompletedConfig, log *slog.Logger, dryRun bool) *events {
	lease := framework.ComponentConfig.Generic.LeaderElection
	e := &events{
		broadcaster: record.NewBroadcaster(record.WithCorrelatorOptions(record.CorrelatorOptions{BurstSize: eventBurst, QPS: 1, MaxEvents: eventBurst})),
		self:        corev1.ObjectReference{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: lease.ResourceNamespace, Name: lease.ResourceName},
	}
	if name, namespace := os.Getenv("POD_NAME"), os.Getenv("POD_NAMESPACE"); name != "" && namespace != "" {
		e.self = corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: namespace, Name: name, UID: types.UID(os.Getenv("POD_UID"))}
	}
	e.broadcaster.StartEventWatcher(func(event *corev1.Event) {
		if about := event.InvolvedObject; about != e.self {
			log.Log(context.Background(), levelOf(event.Type), event.Message,
				"reason", event.Reason, "kind", about.Kind, "namespace", about.Namespace, "name", about.Name)
		}
	})
	if !dryRun {
		e.broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: framework.Client.CoreV1().Events("")})
	}
	return e
}

func (e *events) recorder(component string) record.EventRecorder {
	return e.broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: component})
}

func levelOf(eventType string) slog.Level {
	if eventType == corev1.EventTypeWarning {
		return slog.LevelWarn
	}
	return slog.LevelInfo
}

// Tell says something about the process itself: in the log at once, and as an Event on its pod or else its Lease.
func (p *Process) Tell(eventType, reason, message string) {
	p.Log.Log(context.Background(), levelOf(eventType), message, "reason", reason)
	p.events.recorder(options.CloudControllerManagerUserAgent).Event(&p.events.self, eventType, reason, message)
}
