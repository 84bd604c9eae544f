package ccm

import (
	"context"
	"log/slog"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/reference"
	"k8s.io/cloud-provider/options"
)

// recorder returns a function that logs an Event about a Node or a Service, and records it.
func (p *Process) recorder(component string) func(obj runtime.Object, eventType, reason, message string) {
	return func(obj runtime.Object, eventType, reason, message string) {
		about, _ := reference.GetReference(scheme.Scheme, obj) // The scheme has both kinds.
		p.Log.Log(context.Background(), levelOf(eventType), message, "reason", reason, "kind", about.Kind, "namespace", about.Namespace, "name", about.Name)
		p.events.Record(component, *about, eventType, reason, message)
	}
}

func levelOf(eventType string) slog.Level {
	if eventType == corev1.EventTypeWarning {
		return slog.LevelWarn
	}
	return slog.LevelInfo
}

// RecordEvent logs a message about the process itself, and records it as an Event on its pod, or else on its Lease.
func (p *Process) RecordEvent(eventType, reason, message string) {
	lease := p.framework.ComponentConfig.Generic.LeaderElection
	self := corev1.ObjectReference{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: lease.ResourceNamespace, Name: lease.ResourceName}
	if name, namespace := os.Getenv("POD_NAME"), os.Getenv("POD_NAMESPACE"); name != "" && namespace != "" {
		self = corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: namespace, Name: name, UID: types.UID(os.Getenv("POD_UID"))}
	}
	p.Log.Log(context.Background(), levelOf(eventType), message, "reason", reason)
	p.events.Record(options.CloudControllerManagerUserAgent, self, eventType, reason, message)
}
