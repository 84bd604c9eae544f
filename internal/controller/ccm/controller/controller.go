// Package controller is what the controllers of a cloud controller manager have in common. They share one loop,
// and so one cache of the cloud.
package controller

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/controller/ccm/liveness"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/recovery"
)

// Env is what a controller works with for the life of the process.
type Env struct {
	host.Settings
	ClusterName string
	// NodeLabels are added to each Node as it is initialised.
	NodeLabels map[string]string

	Client    kubernetes.Interface
	Informers informers.SharedInformerFactory
	Event     func(about runtime.Object, eventType, reason, message string)
	// Reporting returns the Nodes whose kubelets report to this API server. Only controllers that write to the cloud have it.
	Reporting func() []liveness.Node
	// Replan has the loop call Observe again.
	Replan func()
}

// Cloud is the loop as it is configured now. A reloaded file gives a new Cloud, and new credentials a new Loop too,
// which has none of the old one's roots.
type Cloud struct {
	Config  *cloudconfig.CloudConf
	Session *client.Session
	Loop    *host.Loop
}

// Interface is one controller. Observe, Report and Wrote are called from the loop's goroutine, once the informers
// have synced, and must not block.
type Interface interface {
	// Watch names the kinds that Observe needs. A reload that changes the answer starts a new loop.
	Watch(*cloudconfig.CloudConf) map[string]engine.Query
	// Observe sets the controller's roots from Kubernetes and from the cloud.
	Observe(*Cloud, engine.Snapshot)
	// Report and Wrote are called for every root and write, other controllers' too.
	Report(engine.Report)
	Wrote(engine.Write)
	// Run writes to Kubernetes until ctx ends.
	Run(ctx context.Context)
	// Pending describes the writes to Kubernetes that are due, for a dry run.
	Pending() []string
}

// OnChange calls changed after each of an informer's events for which matters is true, or panics.
// For an object that is added or deleted, matters is given nil as before.
func OnChange[T any](informer cache.SharedIndexInformer, matters func(before, after *T) bool, changed func()) {
	handle := func(before, after any) {
		relevant := true
		if after, known := after.(*T); known {
			before, _ := before.(*T)
			_ = recovery.Do(func() { relevant = matters(before, after) })
		}
		if relevant {
			changed()
		}
	}
	addedOrDeleted := func(obj any) { handle(nil, obj) }
	// This fails only for an informer that has been stopped.
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: addedOrDeleted, UpdateFunc: handle, DeleteFunc: addedOrDeleted})
}
