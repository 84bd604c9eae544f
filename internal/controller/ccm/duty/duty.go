// Package duty is what the controllers of a cloud controller manager have in common. They share one loop,
// and so one view of the cloud.
package duty

import (
	"context"
	"log/slog"
	"net/netip"
	"time"

	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/record"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/controller/ccm/liveness"
	"plumb.dev/plumb/internal/engine"
)

// Env is what a duty works with for the life of the process.
type Env struct {
	Client    kubernetes.Interface
	Informers informers.SharedInformerFactory
	Events    record.EventRecorder
	Log       *slog.Logger

	Owner, ClusterName string
	// ClusterCIDRs hold the addresses of all pods.
	ClusterCIDRs []netip.Prefix
	// Regional puts the region into the provider ids of new Nodes.
	Regional bool
	// NodeLabels are added to each Node as it is initialised.
	NodeLabels map[string]string
	// Timing is the loop's.
	Timing engine.Timing
	// DryRun forbids every write to Kubernetes.
	DryRun bool
	// Reporting returns the Nodes whose kubelets report to this API server. Only duties that write to the cloud have it.
	Reporting func() []liveness.Node
	// Replan has the loop call Observe again.
	Replan func()
}

// Cloud is the loop as it is configured now. A reloaded file gives a new Cloud, and new credentials a new Loop too,
// which has none of the old one's roots.
type Cloud struct {
	Config  *cloudconfig.CloudConf
	Session *client.Session
	Loop    *engine.Loop
	// NotBefore is for every root: a create that the last loop sent may turn up until then.
	NotBefore time.Time
}

// Duty is one controller. Observe, Report and Wrote are called from the loop's goroutine, once the informers
// have synced, and must not block.
type Duty interface {
	// Watch names the kinds that Observe needs. A reload that changes the answer starts a new loop.
	Watch(*cloudconfig.CloudConf) map[string]engine.Query
	// Observe sets the duty's roots from Kubernetes and from the cloud.
	Observe(*Cloud, engine.Snapshot)
	// Report and Wrote are told of every root and write, other duties' too.
	Report(engine.Report)
	Wrote(engine.Write)
	// Run writes to Kubernetes until ctx ends.
	Run(ctx context.Context)
	// Pending words the writes to Kubernetes that are due, for a dry run.
	Pending() []string
}

// Faulting is a Duty that may be asked for what it cannot plan.
type Faulting interface {
	// Faults says what that is, for a dry run.
	Faults() []error
}
