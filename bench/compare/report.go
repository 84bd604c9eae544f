package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"plumb.dev/plumb/test/harness/cloudtest"
)

type cell struct {
	contender string
	step      step
}

type sample struct {
	took     time.Duration
	requests int
}

type results map[cell][]sample

// summary has the medians, and the least and the most seconds.
type summary struct {
	seconds, least, most float64
	requests             int
}

func (r results) of(contender string, st step) summary {
	var seconds []float64
	var requests []int
	for _, s := range r[cell{contender, st}] {
		seconds, requests = append(seconds, s.took.Seconds()), append(requests, s.requests)
	}
	slices.Sort(seconds)
	slices.Sort(requests)
	return summary{seconds[len(seconds)/2], seconds[0], seconds[len(seconds)-1], requests[len(requests)/2]}
}

// bounds are how many times as fast as OpenTofu Plumb is to be, how many times as slow as the bare client it may be,
// and how many requests it may make. Zero requests stands for a third of OpenTofu's.
var bounds = map[step]struct {
	faster, slower float64
	requests       int
}{create: {1.3, 1.15, 0}, noChanges: {8, 1.5, 12}, thirdGroup: {1.6, 1.15, 120}, remove: {1.3, 1.15, 0}}

func (r results) report(all []contender, chart string) error {
	for _, st := range steps {
		fmt.Printf("| %s |", st)
		for _, c := range all {
			s := r.of(c.name, st)
			fmt.Printf(" %s: %.2f s (%.2f–%.2f), %d |", c.name, s.seconds, s.least, s.most, s.requests)
		}
		fmt.Println()
	}
	if len(all) < 3 {
		return nil
	}
	var misses []error
	for _, st := range steps {
		ours, theirs, least, bound := r.of(plumb, st), r.of(openTofu, st), r.of(bareClient, st), bounds[st]
		if bound.requests == 0 {
			bound.requests = theirs.requests / 3
		}
		faster, slower := theirs.seconds/ours.seconds, ours.seconds/least.seconds
		line := fmt.Sprintf("| %s | %.2f times as fast as OpenTofu (%v) | %.2f times the bare client's time (%v) | %d requests (%d) |",
			st, faster, bound.faster, slower, bound.slower, ours.requests, bound.requests)
		fmt.Println(line)
		if faster < bound.faster || slower > bound.slower || ours.requests > bound.requests {
			misses = append(misses, fmt.Errorf("%s misses a bound", st))
		}
	}
	if chart != "" {
		misses = append(misses, os.WriteFile(chart, []byte(r.chart(all)), 0o644))
	}
	return errors.Join(misses...)
}

// chart draws a bar for each median, on one scale.
func (r results) chart(all []contender) string {
	const left, width, bar, gap = 190, 420, 20, 14
	longest := 0.0
	for c := range r {
		longest = max(longest, r.of(c.contender, c.step).seconds)
	}
	var body strings.Builder
	y := gap
	for _, st := range steps {
		fmt.Fprintf(&body, `<text x="10" y="%d" font-weight="bold">%s</text>`+"\n", y+14, st)
		for _, c := range all {
			s, colour := r.of(c.name, st), "#a8b0b8"
			if c.name == plumb {
				colour = "#1f6feb"
			}
			length := s.seconds / longest * width
			fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y+14, c.name)
			fmt.Fprintf(&body, `<rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/>`, left, y+2, length, bar-4, colour)
			fmt.Fprintf(&body, `<text x="%.1f" y="%d">%.1f s, %d requests</text>`+"\n", left+length+6, y+14, s.seconds, s.requests)
			y += bar
		}
		y += gap
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="770" height="%d" font-family="sans-serif" font-size="13">`+"\n"+
		`<rect width="100%%" height="100%%" fill="white"/>`+"\n%s</svg>\n", y, &body)
}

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
