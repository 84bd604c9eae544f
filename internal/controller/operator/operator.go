// Package operator runs the engine for ever against a Kubernetes API. It has no cloud code: one goroutine tells
// the loops what the objects want, and a few workers write down what the loops report.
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
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/api/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/controller/lease"
	"plumb.dev/plumb/internal/controller/operator/clusterapi"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/recovery"
)

// Options configure the operator.
type Options struct {
	Owner string
	// Namespaces limits what is watched. Empty means all.
	Namespaces []string
	// WatchFilter, if set, has the operator leave alone all objects whose label cluster.x-k8s.io/watch-filter is another.
	WatchFilter string
	// IdentityNamespace holds the Secrets of VSphereClusterIdentities.
	IdentityNamespace string
	Timing            engine.Timing
	// Concurrency and QPS limit the writes under way and the requests a second, for each credential.
	Concurrency int
	QPS         float64
	// DefaultCloud names the entry of the operator's own clouds.yaml that serves objects without credentials.
	DefaultCloud string
	// VSphereConfig is the vsphere.conf that does the same on vSphere. Without one, GOVC_URL and its kin do.
	VSphereConfig string

	// DryRun writes nothing anywhere, and logs what it would. Once prints that plan to Out instead, and returns.
	DryRun, Once bool

	LeaderElect               bool
	LeaseNamespace, LeaseName string
	// An empty address turns the server off.
	MetricsAddress, HealthAddress string

	Log    *slog.Logger
	Out    io.Writer
	Getenv func(string) string
	// Network leads to the clouds.
	Network dial.Network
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
	offline []*engine.Driver
	secrets *secrets
	// wake asks for a sync. writes holds the objects whose finalizer or status may be out of date.
	wake   chan struct{}
	writes workqueue.TypedRateLimitingInterface[engine.Key]
	events workqueue.TypedRateLimitingInterface[*corev1.Event]

	mu      sync.Mutex
	objects map[engine.Key]*tracked

	// The rest belongs to the goroutine that syncs.
	inputs      map[string]*input
	scopes      []*scope
	credentials map[credentialsKey]*credentials
	vcenters    ownVCenters
	logouts     sync.WaitGroup
	placed      map[engine.Key]*tracked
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
	guard, electionConfig := lease.NewGuard(config, options.LeaseName, renewDeadline)
	if options.LeaderElect {
		options.Network.CheckWrite = guard.Check
	}
	mgr, err := newManager(config, electionConfig, options)
	if err != nil {
		return err
	}
	o := &operator{
		Options: options, client: client.WithFieldOwner(mgr.GetClient(), fieldManager), offline: object.Drivers(),
		reader: mgr.GetAPIReader(), informers: mgr.GetCache(), inputs: map[string]*input{},
		wake:    make(chan struct{}, 1),
		writes:  workqueue.NewTypedRateLimitingQueue(retries[engine.Key](options.Timing)),
		events:  workqueue.NewTypedRateLimitingQueue(retries[*corev1.Event](options.Timing)),
		objects: map[engine.Key]*tracked{}, placed: map[engine.Key]*tracked{},
	}
	o.secrets = newSecrets(o.reader, o.poke)
	drifted.of.Store(o)
	defer drifted.of.CompareAndSwap(o, nil)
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

func retries[T comparable](t engine.Timing) workqueue.TypedRateLimiter[T] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[T](t.PollInterval/20, t.ResyncPeriod)
}

func newManager(config, electionConfig *rest.Config, o Options) (manager.Manager, error) {
	logger := logr.FromSlogHandler(o.Log.Handler())
	log.SetLogger(logger)
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), api.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), vsphere.AddToScheme(scheme), clusterapi.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	var namespaces map[string]cache.Config
	for _, namespace := range o.Namespaces {
		if namespaces == nil {
			namespaces = map[string]cache.Config{}
		}
		namespaces[namespace] = cache.Config{}
	}
	if o.Once {
		o.MetricsAddress, o.HealthAddress = "", ""
	}
	mgr, err := manager.New(config, manager.Options{
		Scheme: scheme, Logger: logger,
		Cache:                  cache.Options{DefaultNamespaces: namespaces, DefaultTransform: slim},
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

// apiLimit bounds the wait for the API server, for which client-go has no limit of its own.
const apiLimit = time.Minute

// statusWriters is how many objects are written to the API server at once.
const statusWriters = 8

// run is the leader's work.
func (o *operator) run(ctx context.Context) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	defer o.writes.ShutDown()
	defer o.events.ShutDown()
	defer o.closeScopes()

	// No loop starts before every object is known: what has not been seen yet may be the last user of something.
	if err := o.watch(ctx); err != nil || ctx.Err() != nil {
		return err
	}
	if o.Once {
		return o.planOnce(ctx)
	}
	if !o.DryRun {
		for range statusWriters {
			workers.Go(func() { work(ctx, o, o.writes, o.write) })
		}
		workers.Go(func() { work(context.WithoutCancel(ctx), o, o.events, o.record) })
	}
	o.Log.Info("the operator is running", "owner", o.Owner, "dryRun", o.DryRun)
	o.syncForEver(ctx)
	return nil
}

// work drains a queue until it is shut down. What fails is put back, a little later each time.
func work[T comparable](ctx context.Context, o *operator, queue workqueue.TypedRateLimitingInterface[T], do func(context.Context, T) error) {
	for {
		item, closed := queue.Get()
		if closed {
			return
		}
		limited, cancel := context.WithTimeout(ctx, apiLimit)
		err := recovery.Call(func() error { return do(limited, item) })
		cancel()
		if err != nil && ctx.Err() == nil {
			o.Log.Warn("writing to the API server failed, and will be tried again", "error", err)
			queue.AddRateLimited(item)
		} else {
			queue.Forget(item)
		}
		queue.Done(item)
	}
}

func (o *operator) poke() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}
