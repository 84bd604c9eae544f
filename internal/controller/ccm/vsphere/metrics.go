package vsphere

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/component-base/metrics/legacyregistry"
)

// These have the names of the vSphere cloud provider's.
var (
	requestDuration = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "cloudprovider_vsphere_api_request_duration_seconds", Help: "Calls to a vCenter, by how long they took.",
	}, []string{"request"})
	requestErrors = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "cloudprovider_vsphere_api_request_errors", Help: "Calls to a vCenter that failed.",
	}, []string{"request"})

	registry = legacyregistry.Registerer()
)

func countRequest(method string, took time.Duration, failed bool) {
	requestDuration.WithLabelValues(method).Observe(took.Seconds())
	if failed {
		requestErrors.WithLabelValues(method).Inc()
	}
}

func (in *instances) lists(listed func(scope, kind string, began time.Time)) {
	in.mu.Lock()
	views := in.views
	in.mu.Unlock()
	for _, v := range views {
		if !v.began.IsZero() {
			listed(v.Name, "VirtualMachine", v.began)
		}
	}
}
