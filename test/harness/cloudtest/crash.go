package cloudtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// An Instant is a moment at which a program can die: just before one of its writes, or just after,
// with the work done and the answer lost.
type Instant struct {
	// Write is a request's method and its path without ids. Nth counts from 1 among the writes of that form.
	Write string
	Nth   int
	After bool
}

func (i Instant) String() string {
	when := map[bool]string{false: "before", true: "after"}[i.After]
	return fmt.Sprintf("%s %s #%d", when, strings.ReplaceAll(i.Write, "/", " "), i.Nth)
}

// FormOf is the same for requests that differ only in which resource they are about.
func FormOf(method, path string) string {
	for _, byName := range []string{"/tags/", "/os-keypairs/"} {
		if before, _, found := strings.Cut(path, byName); found {
			path = before + byName
		}
	}
	return method + " " + strings.Trim(strings.ReplaceAll(anyID.ReplaceAllString(path, ""), "//", "/"), "/")
}

// Instants returns both instants of each write among a run's requests.
func Instants(requests []Request) (instants []Instant) {
	seen := map[string]int{}
	for _, r := range requests {
		if form := FormOf(r.Method, r.Path); r.IsWrite() {
			seen[form]++
			instants = append(instants, Instant{form, seen[form], false}, Instant{form, seen[form], true})
		}
	}
	return instants
}

// A Crash is an interceptor's state. From its instant on, nothing that the program sends gets through.
type Crash struct {
	at   Instant
	kill func()

	mu   sync.Mutex
	seen int
	dead bool
}

// CrashAt has the proxy call kill at an instant. One with no Write counts writes of any form.
// The proxy stays dead until it is given another interceptor.
func (p *Proxy) CrashAt(at Instant, kill func()) *Crash {
	c := &Crash{at: at, kill: kill}
	p.Intercept(c.serve)
	return c
}

// Happened reports whether the program got as far as the instant.
func (c *Crash) Happened() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dead
}

func (c *Crash) serve(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
	c.mu.Lock()
	if !c.dead && Writes(r) && (c.at.Write == "" || FormOf(r.Method, r.URL.Path) == c.at.Write) {
		c.seen++
		if c.seen == c.at.Nth {
			if c.at.After {
				cloud.ServeHTTP(httptest.NewRecorder(), r)
			}
			c.dead = true
			c.kill()
		}
	}
	dead := c.dead
	c.mu.Unlock()
	if dead {
		panic(http.ErrAbortHandler)
	}
	cloud.ServeHTTP(w, r)
}
