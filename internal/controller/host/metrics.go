package host

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

var (
	cacheAge = prometheus.NewDesc("plumb_view_age_seconds", "Time since the latest complete list of a kind began.", []string{"scope", "kind"}, nil)
	// caches has a *cache as each key.
	caches sync.Map
)

type cache struct {
	scope    string
	listedAt func() map[string]time.Time
}

// TrackCacheAge adds a cache to CacheAges until stop is called. listedAt returns when each kind's latest list began.
func TrackCacheAge(scope string, listedAt func() map[string]time.Time) (stop func()) {
	c := &cache{scope, listedAt}
	caches.Store(c, nil)
	return func() { caches.Delete(c) }
}

// CacheAges is the metric of how long ago each cloud was read. It is computed at each scrape, so it keeps rising if a
// loop is stuck. Where several credentials read one scope, it gives the oldest.
var CacheAges = prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
	ages := map[[2]string]time.Duration{}
	for key := range caches.Range {
		c := key.(*cache)
		for kind, began := range c.listedAt() {
			labels := [2]string{c.scope, kind}
			ages[labels] = max(ages[labels], time.Since(began))
		}
	}
	for labels, age := range ages {
		out <- prometheus.MustNewConstMetric(cacheAge, prometheus.GaugeValue, age.Seconds(), labels[:]...)
	}
})
