// Package viewage is the metric that says how long ago a cloud was read, which every controller has under one name.
package viewage

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

var desc = prometheus.NewDesc("plumb_view_age_seconds", "Time since the latest complete list of a kind began.", []string{"scope", "kind"}, nil)

// Collector tells of each list when it is scraped, so that the age goes on rising if a loop is stuck.
type Collector func(listed func(scope, kind string, began time.Time))

// Describe implements prometheus.Collector.
func (Collector) Describe(descs chan<- *prometheus.Desc) { descs <- desc }

// Collect gives the oldest where several credentials have a view of one scope.
func (c Collector) Collect(out chan<- prometheus.Metric) {
	ages := map[[2]string]time.Duration{}
	c(func(scope, kind string, began time.Time) {
		labels := [2]string{scope, kind}
		ages[labels] = max(ages[labels], time.Since(began))
	})
	for labels, age := range ages {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, age.Seconds(), labels[:]...)
	}
}
