package vsphere

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/component-base/metrics/legacyregistry"
)

// The first two have the names of the vSphere cloud provider's.
var (
	requestDuration = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "cloudprovider_vsphere_api_request_duration_seconds", Help: "Calls to a vCenter, by how long they took.",
	}, []string{"request"})
	requestErrors = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "cloudprovider_vsphere_api_request_errors", Help: "Calls to a vCenter that failed.",
	}, []string{"request"})
	viewAge = prometheus.NewDesc("plumb_view_age_seconds", "Time since the latest complete list of a kind began.", []string{"scope", "kind"}, nil)

	registry = legacyregistry.Registerer()
)

func countRequest(method string, took time.Duration, failed bool) {
	requestDuration.WithLabelValues(method).Observe(took.Seconds())
	if failed {
		requestErrors.WithLabelValues(method).Inc()
	}
}

// viewAges is worked out when it is scraped, so that it goes on rising while a vCenter cannot be read.
type viewAges struct{ in *instances }

func (viewAges) Describe(descs chan<- *prometheus.Desc) { descs <- viewAge }

func (a viewAges) Collect(out chan<- prometheus.Metric) {
	a.in.mu.Lock()
	vs := a.in.views
	a.in.mu.Unlock()
	for _, v := range vs {
		if !v.began.IsZero() {
			out <- prometheus.MustNewConstMetric(viewAge, prometheus.GaugeValue, time.Since(v.began).Seconds(), v.Name, "VirtualMachine")
		}
	}
}
