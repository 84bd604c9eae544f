package vsphere

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// These have the names of the vSphere cloud provider's.
var (
	requestDuration = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "cloudprovider_vsphere_api_request_duration_seconds", Help: "Calls to a vCenter, by how long they took.",
	}, []string{"request"})
	requestErrors = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "cloudprovider_vsphere_api_request_errors", Help: "Calls to a vCenter that failed.",
	}, []string{"request"})
)

func countRequest(method string, took time.Duration, failed bool) {
	requestDuration.WithLabelValues(method).Observe(took.Seconds())
	if failed {
		requestErrors.WithLabelValues(method).Inc()
	}
}

// listedAt is for host.TrackCacheAge.
func (in *instances) listedAt(id string) map[string]time.Time {
	if v := in.current().snapshots.byID(id); v != nil && !v.began.IsZero() {
		return map[string]time.Time{"VirtualMachine": v.began}
	}
	return nil
}
