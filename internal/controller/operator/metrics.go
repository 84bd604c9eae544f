package operator

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"plumb.dev/plumb/internal/controller/viewage"
)

var (
	registered = promauto.With(metrics.Registry)

	cloudRequests = registered.NewCounterVec(prometheus.CounterOpts{
		Name: "plumb_cloud_requests_total", Help: "Requests to the cloud. The code is 0 if no answer came; for a vCenter, it is ok or failed.",
	}, []string{"service", "method", "code"})
	cloudLatency = registered.NewHistogramVec(prometheus.HistogramOpts{
		Name: "plumb_cloud_request_duration_seconds", Help: "How long the cloud took to answer.",
		Buckets: prometheus.ExponentialBuckets(0.025, 2, 12),
	}, []string{"service", "method"})
	driftFound = registered.NewCounterVec(prometheus.CounterOpts{
		Name: "plumb_drift_found_total", Help: "Times that an object which had been as declared was found not to be.",
	}, []string{"kind"})
	driftRepaired = registered.NewCounterVec(prometheus.CounterOpts{
		Name: "plumb_drift_repaired_total", Help: "Times that such an object was as declared again.",
	}, []string{"kind"})

	views   = &liveScopes{scopes: map[*scope]bool{}}
	drifted = &driftCensus{desc: prometheus.NewDesc(
		"plumb_drifted_objects", "Objects that had been as declared, and are not now.", []string{"kind"}, nil)}
)

func init() { metrics.Registry.MustRegister(viewage.Collector(views.lists), drifted) }

// driftCensus counts when it is scraped. The two counters' difference would not do: it stays when a drifted object is deleted.
type driftCensus struct {
	desc *prometheus.Desc
	of   atomic.Pointer[operator]
}

func (d *driftCensus) Describe(descs chan<- *prometheus.Desc) { descs <- d.desc }

func (d *driftCensus) Collect(out chan<- prometheus.Metric) {
	o := d.of.Load()
	if o == nil {
		return
	}
	o.mu.Lock()
	objects := slices.Collect(maps.Values(o.objects))
	o.mu.Unlock()
	counts := map[string]float64{}
	for _, t := range objects {
		count := counts[t.key.Kind]
		t.mu.Lock()
		if t.drifting {
			count++
		}
		t.mu.Unlock()
		counts[t.key.Kind] = count
	}
	for kind, count := range counts {
		out <- prometheus.MustNewConstMetric(d.desc, prometheus.GaugeValue, count, kind)
	}
}

func countRequest(service, method, code string, took time.Duration) {
	cloudRequests.WithLabelValues(service, method, code).Inc()
	cloudLatency.WithLabelValues(service, method).Observe(took.Seconds())
}

// liveScopes are those whose views have an age.
type liveScopes struct {
	mu     sync.Mutex
	scopes map[*scope]bool
}

func (v *liveScopes) add(s *scope) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.scopes[s] = true
}

func (v *liveScopes) remove(s *scope) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.scopes, s)
}

func (v *liveScopes) lists(listed func(scope, kind string, began time.Time)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for s := range v.scopes {
		for kind, at := range s.loop().ListedAt() {
			listed(s.name(), kind, at)
		}
	}
}
