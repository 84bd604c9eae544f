// Package services is the Service controller. It gives each Service's root to the loop, and records in
// Kubernetes what the cloud shows.
package services

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	listers "k8s.io/client-go/listers/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/octavia"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/ccm/liveness"
	"plumb.dev/plumb/internal/controller/ccm/services/loadbalancer"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/engine"
)

// Controller looks after the Services of type LoadBalancer.
type Controller struct {
	env      controller.Env
	services listers.ServiceLister
	nodes    listers.NodeLister
	// dirty says that a Service or a Node has changed since the last expansion.
	dirty atomic.Bool
	queue host.Queue[engine.Key]

	// mu guards the rest. The loop's goroutine changes it, and the writers read it.
	mu      sync.Mutex
	tracked map[engine.Key]*tracked
	// These are what the Services were last expanded with.
	cloud     controller.Cloud
	snapshot  engine.Snapshot
	members   *loadbalancer.Nodes
	reporting []liveness.Node
	// deletesSafeAt is when a create that the last leader sent has had time to show.
	deletesSafeAt time.Time
	// exhausted is the recipe's Exhausted.
	exhausted map[engine.Key]int
}

// New must be called before the informers start.
func New(env controller.Env) *Controller {
	core := env.Informers.Core().V1()
	d := &Controller{
		env: env, services: core.Services().Lister(), nodes: core.Nodes().Lister(),
		queue:   host.NewQueue[engine.Key](&env.Settings),
		tracked: map[engine.Key]*tracked{}, exhausted: map[engine.Key]int{},
	}
	changed := func() {
		d.dirty.Store(true)
		env.Replan()
	}
	controller.OnChange(core.Services().Informer(), func(before, after *corev1.Service) bool { return handled(after) || (before != nil && handled(before)) }, changed)
	controller.OnChange(core.Nodes().Informer(), affectsMembers, changed)
	return d
}

func affectsMembers(before, after *corev1.Node) bool {
	return before == nil || !loadbalancer.NewNodes([]*corev1.Node{before}).Equal(loadbalancer.NewNodes([]*corev1.Node{after}))
}

func handled(s *corev1.Service) bool {
	return s.Spec.LoadBalancerClass == nil && (!loadbalancer.NeedsCleanup(s) || slices.Contains(s.Finalizers, finalizer))
}

// Watch implements [controller.Interface].
func (d *Controller) Watch(config *cloudconfig.CloudConf) map[string]engine.Query {
	if !config.LoadBalancer.Enabled {
		return nil
	}
	return loadbalancer.Watch()
}

// Observe implements [controller.Interface].
func (d *Controller) Observe(cloud *controller.Cloud, snapshot engine.Snapshot) {
	d.mu.Lock()
	defer d.mu.Unlock()
	dirty, reporting := d.dirty.Swap(false), d.env.Reporting()
	if !dirty && *cloud == d.cloud && maps.Equal(snapshot, d.snapshot) && slices.Equal(reporting, d.reporting) {
		return
	}
	if d.deletesSafeAt.IsZero() && !d.env.DryRun {
		d.deletesSafeAt = time.Now().Add(min(d.env.Timing.ResyncPeriod, 10*time.Second))
	}
	if cloud.Loop != d.cloud.Loop {
		for _, t := range d.tracked {
			t.submitted, t.report = nil, nil
		}
	}
	d.cloud, d.snapshot, d.reporting = *cloud, snapshot, reporting
	if !cloud.Config.LoadBalancer.Enabled {
		for key := range d.tracked {
			d.drop(key)
		}
		return
	}

	services := d.trackServices()
	readable, err := loadbalancer.Readable(snapshot, &cloud.Config.LoadBalancer)
	if err != nil {
		for _, t := range d.tracked {
			t.notServed = err
			d.recordStatusEvents(t)
		}
	}
	if !readable {
		return
	}
	features, _ := octavia.FeaturesOf(context.Background(), cloud.Session) // The list has asked already.
	cluster := loadbalancer.Cluster{
		Name: d.env.ClusterName, Owner: d.env.Owner, Config: cloud.Config, Features: features, Nodes: d.currentMembers(), Exhausted: d.exhausted,
		Reporting: reporting, HasClaimed: cloud.Loop.HasClaimed,
	}
	for key, expansion := range cluster.Expand(services, snapshot) {
		d.setRoot(d.tracked[key], expansion)
	}
}

// trackServices brings tracked up to date, and returns the Services to expand.
func (d *Controller) trackServices() []*corev1.Service {
	all, _ := d.services.List(labels.Everything()) // A cache cannot fail.
	present := map[engine.Key]bool{}
	for _, s := range all {
		if key := loadbalancer.KeyOf(s); handled(s) {
			present[key] = true
			if d.tracked[key] == nil || d.tracked[key].service.UID != s.UID {
				d.tracked[key] = track(s, &d.env.Settings)
			}
			d.tracked[key].update(s)
		}
	}
	var services []*corev1.Service
	for key, t := range d.tracked {
		switch {
		case present[key]:
			services = append(services, t.service)
		case !loadbalancer.NeedsCleanup(t.service):
			// Its finalizer was taken off, or the API server has lost its memory. Neither asks for a delete.
			d.env.Log.Warn("The Service disappeared without being deleted first, so what it has in the cloud stays", "service", key.String())
			d.drop(key)
		case t.linger(d.env.Timing.ResyncPeriod):
			services = append(services, t.service)
		default:
			d.drop(key)
		}
	}
	return services
}

func (d *Controller) drop(key engine.Key) {
	d.cloud.Loop.Forget(key)
	delete(d.tracked, key)
	delete(d.exhausted, key)
}

// currentMembers keeps the same Nodes while it can, so that roots which have not changed are quickly seen not to have.
func (d *Controller) currentMembers() *loadbalancer.Nodes {
	all, _ := d.nodes.List(labels.Everything()) // A cache cannot fail.
	if members := loadbalancer.NewNodes(all); !members.Equal(d.members) {
		if d.members != nil {
			// A new Node's port is newer than the list.
			d.cloud.Loop.Refresh(kind.Port)
		}
		d.members = members
	}
	return d.members
}

// setRoot gives the loop a Service's root, if it differs from the last.
func (d *Controller) setRoot(t *tracked, e *loadbalancer.Expansion) {
	e.Limits.Recreate = t.service.Annotations[api.AnnotationAllowDisruption] == "true"
	if e.Root.Intent == engine.Deleted {
		t.AwaitCreate(d.deletesSafeAt)
	}
	e.Root.CreatePendingUntil = t.CreatePendingUntil()
	t.expansion, t.notServed = e, e.Err
	t.held.Set(e.Hold != nil)
	if t.held.Overdue(d.env.DryRun) {
		t.notServed = cmp.Or(e.Err, e.Hold)
	}
	if asked := (request{t.edits, d.members, d.cloud.Config}); asked != t.asked {
		t.asked = asked
		t.generation++
	}
	e.Root.Generation = t.generation

	switch {
	// Nothing is created before the finalizer makes sure that it will be deleted.
	case e.Err != nil, e.Hold != nil, t.paused(), !t.hasFinalizer() && !d.env.DryRun:
		d.cloud.Loop.Forget(e.Root.Key)
		t.submitted, t.report = nil, nil
	case t.submitted == nil || t.submitted.Limits != e.Limits || !reflect.DeepEqual(t.submitted.Root, e.Root):
		t.submitted, t.reported = e, false
		root := e.Root
		root.Consent = e.Limits.Allows
		d.cloud.Loop.Set(root)
	}
	d.publish(t)
}

// Report implements [controller.Interface].
func (d *Controller) Report(report engine.Report) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if t := d.tracked[report.Root]; t != nil && t.submitted != nil {
		t.report, t.reported = summarize(report), true
		d.publish(t)
	}
}

// publish records a Service's Events, and queues a write if the Service is out of date.
func (d *Controller) publish(t *tracked) {
	d.recordStatusEvents(t)
	// A write that has failed is on its way back to the queue.
	if key := loadbalancer.KeyOf(t.service); !d.env.DryRun && d.queue.NumRequeues(key) == 0 && len(t.edit().changes) > 0 {
		d.queue.Add(key)
	}
}

// Errors says, for a dry run, which Services cannot be planned.
func (d *Controller) Errors() (errs []error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, key := range slices.SortedFunc(maps.Keys(d.tracked), engine.Key.Compare) {
		if t := d.tracked[key]; t.notServed != nil && !t.paused() {
			errs = append(errs, fmt.Errorf("%s: %w", key, t.notServed))
		}
	}
	return errs
}
