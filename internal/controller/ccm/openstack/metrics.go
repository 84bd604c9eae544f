package openstack

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/component-base/metrics/legacyregistry"

	"plumb.dev/plumb/internal/cloud/openstack/client"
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
