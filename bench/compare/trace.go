package main

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// tracer is the profile of one step, by the form of its requests.
type tracer struct {
	began time.Time
	mu    sync.Mutex
	forms map[string]*spent
}

type spent struct {
	count int
	// waited is the sum over the requests. first and last are from the step's beginning.
	waited, first, last time.Duration
}

func trace(proxy *cloudtest.Proxy) *tracer {
	t := &tracer{began: time.Now(), forms: map[string]*spent{}}
	proxy.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		from, form := time.Since(t.began), cloudtest.FormOf(r.Method, r.URL.Path)
		cloud.ServeHTTP(w, r)
		t.mu.Lock()
		defer t.mu.Unlock()
		s := cmp.Or(t.forms[form], &spent{first: from})
		s.count, s.last, t.forms[form] = s.count+1, time.Since(t.began), s
		s.waited += s.last - from
	})
	return t
}

func (t *tracer) print(cpu time.Duration) {
	for _, form := range slices.SortedFunc(maps.Keys(t.forms), func(a, b string) int { return cmp.Compare(t.forms[a].first, t.forms[b].first) }) {
		s := t.forms[form]
		fmt.Printf("  %4d × %-38s %7.2f s in all, from %5.2f to %5.2f s\n", s.count, form, s.waited.Seconds(), s.first.Seconds(), s.last.Seconds())
	}
	fmt.Printf("  its own CPU time: %.2f s\n", cpu.Seconds())
}
