// Package operator runs the engine continuously against a Kubernetes API. It has no cloud code: one goroutine turns
// the objects into roots for the loops, and a few workers write what the loops report into the objects' status.
package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/api/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/controller/operator/clusterapi"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// Options configure the operator.
type Options struct {
	host.Settings
	// Namespaces limits what is watched. Empty means all.
	Namespaces []string
	// WatchFilter, if set, has the operator leave alone all objects whose label cluster.x-k8s.io/watch-filter is another.
	WatchFilter string
	// IdentityNamespace holds the Secrets of VSphereClusterIdentities.
	IdentityNamespace string
	// DefaultCloud names the entry of the operator's own clouds.yaml that serves objects without credentials.
	DefaultCloud string
	// VSphereConfig is the vsphere.conf that does the same on vSphere. Without one, the GOVC_* variables do.
	VSphereConfig string

	LeaderElect               bool
	LeaseNamespace, LeaseName string
	// An empty address turns the server off.
	MetricsAddress, HealthAddress string

	Out    io.Writer
	Getenv func(string) string
}

// fieldManager is the one name under which the operator writes.
const fieldManager = "plumb"

// renewDeadline is how long the leader may write after it has renewed the Lease. Others wait 15 s before they take over.
const renewDeadline = 10 * time.Second

type operator struct {
	Options
	client    client.Client
	reader    client.Reader
	informers cache.Informers
	// offline are the kinds without a session, for finding what an object refers to.
	offline engine.Kinds
	secrets *secrets
	// wake asks for a sync. writes holds the objects whose finalizer or status may be out of date.
	wake      host.Signal
	writes    host.Queue[engine.Key]
	events    *host.Events
	dryRunLog host.DryRunLog

	mu      sync.Mutex
	objects map[engine.Key]*tracked

	// The rest belongs to the goroutine that syncs.
	inputs      map[string]*input
	scopes      []*scope
	credentials map[credentialsKey]*credentials
	vcenters    ownVCenters
	logouts     sync.WaitGroup
	inLoops     map[engine.Key]*tracked
	version     int64
}

// Run runs the operator until ctx ends or its Lease is lost.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	options.DryRun = options.DryRun || options.Once
	options.Timing = options.Timing.WithDefaults()
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	options.LeaderElect = options.LeaderElect && !options.DryRun
	options.LeaseName = cmp.Or(options.LeaseName, "plumb-"+options.Owner)
	guard, electionConfig := host.NewLeaseGuard(config, options.LeaseName, renewDeadline)
	if options.LeaderElect {
		options.Network.CheckWrite = guard.Check
	}
	mgr, err := newManager(config, electionConfig, options)
	if err != nil {
		return err
	}
	core, err := typedcorev1.NewForConfigAndClient(config, mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	o := &operator{
		Options: options, client: client.WithFieldOwner(mgr.GetClient(), fieldManager), offline: engine.IndexKinds(object.Drivers()),
		reader: mgr.GetAPIReader(), informers: mgr.GetCache(), inputs: map[string]*input{},
		wake: host.NewSignal(), writes: host.NewQueue[engine.Key](&options.Settings),
		events: host.NewEvents(&options.Settings, core, false), dryRunLog: host.DryRunLog{Log: options.Log},
		objects: map[engine.Key]*tracked{}, inLoops: map[engine.Key]*tracked{},
	}
	o.secrets = newSecrets(o.reader, o.wake.Send)
	current.Store(o)
	defer current.CompareAndSwap(o, nil)
	if o.VSphereConfig != "" {
		if err := o.loadVCenters().err; err != nil {
			return err
		}
	}
	if o.DefaultCloud != "" {
		if err := o.loadDefault().err; err != nil {
			return err
		}
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var outcome error
	err = mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		defer stop()
		outcome = o.run(ctx)
		return nil
	}))
	if err != nil {
		return err
	}
	if err := mgr.Start(ctx); err != nil {
		return err
	}
	return outcome
}

func newManager(config, electionConfig *rest.Config, o Options) (manager.Manager, error) {
	logger := logr.FromSlogHandler(o.Log.Handler())
	log.SetLogger(logger)
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), api.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), vsphere.AddToScheme(scheme), clusterapi.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	namespaces := map[string]cache.Config{}
	for _, namespace := range o.Namespaces {
		namespaces[namespace] = cache.Config{}
	}
	if o.Once {
		o.MetricsAddress, o.HealthAddress = "", ""
	}
	mgr, err := manager.New(config, manager.Options{
		Scheme: scheme, Logger: logger,
		Cache:                  cache.Options{DefaultNamespaces: namespaces, DefaultTransform: trim},
		Metrics:                metricsserver.Options{BindAddress: cmp.Or(o.MetricsAddress, "0")},
		HealthProbeBindAddress: o.HealthAddress,
		LeaderElection:         o.LeaderElect, LeaderElectionReleaseOnCancel: true,
		LeaderElectionID: o.LeaseName, LeaderElectionNamespace: o.LeaseNamespace,
		LeaderElectionConfig: electionConfig, RenewDeadline: new(renewDeadline),
	})
	if err != nil {
		return nil, fmt.Errorf("starting the operator: %w", err)
	}
	return mgr, errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping))
}

// statusWriters is how many objects are written to the API server at once.
const statusWriters = 8

// run is the leader's work.
func (o *operator) run(ctx context.Context) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	defer o.writes.ShutDown()
	defer o.events.Close()
	defer o.closeScopes()

	// No loop starts before every object is known: what has not been seen yet may be the last user of something.
	if err := o.watch(ctx); err != nil || ctx.Err() != nil {
		return err
	}
	if o.Once {
		return o.planOnce(ctx)
	}
	if !o.DryRun {
		workers.Go(func() { o.writes.Run(ctx, statusWriters, o.write) })
		workers.Go(o.events.Run)
	}
	o.Log.Info("the operator is running", "owner", o.Owner, "dryRun", o.DryRun)
	o.syncLoop(ctx)
	return nil
}
