package openstack

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// A Matcher picks the requests that a fault applies to.
type Matcher func(*http.Request) bool

// Match picks requests with the given method whose path contains pathPart.
// An empty argument matches everything.
func Match(method, pathPart string) Matcher {
	return func(r *http.Request) bool {
		return (method == "" || r.Method == method) && strings.Contains(r.URL.Path, pathPart)
	}
}

// Times picks only the first n requests that m picks.
func (m Matcher) Times(n int) Matcher {
	var seen atomic.Int64
	return func(r *http.Request) bool { return m(r) && seen.Add(1) <= int64(n) }
}

// Fail answers matching requests with status, as a proxy would: the cloud
// never sees them. A positive retryAfter is sent as Retry-After, rounded up to
// whole seconds.
func Fail(match Matcher, status int, retryAfter time.Duration) Interceptor {
	return when(match, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		if retryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(retryAfter.Seconds()))))
		}
		http.Error(w, http.StatusText(status), status)
	})
}

// DropReply lets the cloud carry out matching requests, then cuts the
// connection without an answer.
func DropReply(match Matcher) Interceptor {
	return when(match, func(_ http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(discardWriter{}, r)
		panic(http.ErrAbortHandler)
	})
}

// Delay holds matching requests for d before the cloud sees them.
func Delay(match Matcher, d time.Duration) Interceptor {
	return when(match, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if pause(r, d) {
			next.ServeHTTP(w, r)
		}
	})
}

func when(match Matcher, fault Interceptor) Interceptor {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if match(r) {
			fault(w, r, next)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// pause waits for d and reports whether the client is still there.
func pause(r *http.Request, d time.Duration) bool {
	if d <= 0 {
		return true
	}
	select {
	case <-time.After(d):
		return true
	case <-r.Context().Done():
		return false
	}
}

type discardWriter struct{}

func (discardWriter) Header() http.Header         { return http.Header{} }
func (discardWriter) Write(p []byte) (int, error) { return len(p), nil }
func (discardWriter) WriteHeader(int)             {}
