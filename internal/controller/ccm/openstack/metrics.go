package openstack

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/component-base/metrics/legacyregistry"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/controller/ccm/services/loadbalancer"
	"plumb.dev/plumb/internal/engine"
)

// These have the names and labels of the OpenStack cloud provider's, so that dashboards and alerts carry over.
var (
	registry = legacyregistry.Registerer()

	requested = newMeter("Requests to the cloud", "request", prometheus.DefBuckets,
		"openstack_api_requests_total", "openstack_api_request_errors_total", "openstack_api_request_duration_seconds")
	reconciled = newMeter("Reconciliations of Services", "operation", []float64{0.01, 0.1, 1, 2.5, 5, 10, 20, 30, 50, 100, 300, 1000},
		"cloudprovider_openstack_reconcile_total", "cloudprovider_openstack_reconcile_errors_total", "cloudprovider_openstack_reconcile_duration_seconds")

	unsettled = promauto.With(registry).NewGauge(prometheus.GaugeOpts{
		Name: "plumb_unsettled_services", Help: "Services whose resources in the cloud are not as declared.",
	})
)

type meter struct {
	total, errors *prometheus.CounterVec
	duration      *prometheus.HistogramVec
}

func newMeter(what, label string, buckets []float64, total, errors, duration string) meter {
	factory, labels := promauto.With(registry), []string{label}
	return meter{
		factory.NewCounterVec(prometheus.CounterOpts{Name: total, Help: what + "."}, labels),
		factory.NewCounterVec(prometheus.CounterOpts{Name: errors, Help: what + " that failed."}, labels),
		factory.NewHistogramVec(prometheus.HistogramOpts{Name: duration, Help: what + ", by how long they took.", Buckets: buckets}, labels),
	}
}

func (m meter) count(label string, took time.Duration, failed bool) {
	m.total.WithLabelValues(label).Inc()
	m.duration.WithLabelValues(label).Observe(took.Seconds())
	if failed {
		m.errors.WithLabelValues(label).Inc()
	}
}

// nouns are the resources whose label is not simply their singular.
var nouns = map[string]string{
	"floatingips":    "floating_ip",
	"listeners":      "loadbalancer_listener",
	"pools":          "loadbalancer_pool",
	"pools/members":  "loadbalancer_member",
	"healthmonitors": "loadbalancer_healthmonitor",
	"extensions":     "network_extension",
}

var (
	verbs     = map[string]string{http.MethodGet: "get", http.MethodPost: "create", http.MethodDelete: "delete"}
	snakeCase = strings.NewReplacer("s/", "_", "-", "_", "/", "_")
)

func countRequest(r client.Request) {
	noun := cmp.Or(nouns[r.Resource], snakeCase.Replace(strings.TrimSuffix(r.Resource, "s")))
	verb := cmp.Or(verbs[r.Method], "update")
	if r.Method == http.MethodGet && !r.One {
		verb = "list"
	}
	requested.count(noun+"_"+verb, r.Took, r.Failed)
}

// reconciles finds in the loop's reports and writes what a controller with a work queue would count as one
// reconciliation: the time from when a Service has something to do until that is done or has failed.
type reconciles map[engine.Key]*reconcile

type reconcile struct {
	// began is zero between reconciliations.
	began     time.Time
	operation string
	// settled is the generation that last had nothing to do, if one had.
	settled *int64
	failing bool
	// open says that the Service is counted as unsettled.
	open bool
}

func (rs reconciles) report(r engine.Report) {
	if r.Root.Kind != loadbalancer.RootKind {
		return
	}
	if rs[r.Root] == nil {
		rs[r.Root] = &reconcile{}
	}
	c := rs[r.Root]
	if open := !r.Settled(); open && !c.open {
		unsettled.Inc()
	} else if !open && c.open {
		unsettled.Dec()
	}
	c.open = !r.Settled()
	has := func(statuses ...engine.Status) bool {
		return slices.ContainsFunc(r.Changes, func(c *engine.Change) bool { return slices.Contains(statuses, c.Status) })
	}
	known := c.settled != nil && *c.settled == r.Generation
	switch {
	case r.Intent != engine.Wanted:
		c.operation = "loadbalancer_delete"
	case known:
		c.operation = "loadbalancer_update"
	default:
		c.operation = "loadbalancer_ensure"
	}

	switch {
	case r.Settled():
		if !known || !c.began.IsZero() {
			c.end(false)
		}
		c.settled, c.failing = &r.Generation, false
		if r.Intent != engine.Wanted {
			delete(rs, r.Root)
		}
	case has(engine.Failing, engine.Invalid):
		if !c.failing {
			c.end(true)
		}
	case has(engine.Due, engine.Working) && c.began.IsZero():
		c.began = time.Now()
	}
}

func (rs reconciles) wrote(w engine.Write) {
	if w.Err == nil || engine.ClassOf(w.Err) == engine.Stale {
		return
	}
	for _, root := range append([]engine.Key{w.Change.Root}, w.Change.Claimants...) {
		if c := rs[root]; c != nil {
			c.end(true)
		}
	}
}

func (c *reconcile) end(failed bool) {
	var took time.Duration
	if !c.began.IsZero() {
		took = time.Since(c.began)
	}
	reconciled.count(c.operation, took, failed)
	c.began, c.failing = time.Time{}, failed
}
