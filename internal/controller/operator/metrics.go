package operator

import (
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"plumb.dev/plumb/internal/controller/host"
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
	drifted = prometheus.NewDesc("plumb_drifted_objects", "Objects that had been as declared, and are not now.", []string{"kind"}, nil)

	// current is the operator that is running.
	current atomic.Pointer[operator]
)

func init() { metrics.Registry.MustRegister(host.CacheAges, prometheus.CollectorFunc(countDrifted)) }

// countDrifted runs at each scrape. The two counters' difference would not do: it stays when a drifted object is deleted.
func countDrifted(out chan<- prometheus.Metric) {
	o := current.Load()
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
		out <- prometheus.MustNewConstMetric(drifted, prometheus.GaugeValue, count, kind)
	}
}

func countRequest(service, method, code string, took time.Duration) {
	cloudRequests.WithLabelValues(service, method, code).Inc()
	cloudLatency.WithLabelValues(service, method).Observe(took.Seconds())
}
