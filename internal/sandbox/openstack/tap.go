package openstack

import (
	"bytes"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Request is one request that a Cloud received.
type Request struct {
	Method string
	// Service is identity, network, compute, volume, image or load-balancer.
	Service string
	// Path is the whole path, such as /network/v2.0/ports.
	Path string
	// Query is the raw query, without its question mark.
	Query string
	Body  []byte
	// Status is what the client was told: zero until then, or if the reply
	// was dropped.
	Status int
	// ReplyBytes is the length of the reply's body.
	ReplyBytes int
}

// IsWrite reports whether the request tried to change the cloud. Logging in
// does not count.
func (r Request) IsWrite() bool {
	return isWrite(r.Method) && !strings.HasSuffix(r.Path, "/auth/tokens")
}

// An Interceptor stands between clients and the cloud, which is next.
type Interceptor = func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Requests returns the requests received since the last ResetRequests, in
// order of arrival. It is empty unless [Options.Record] is set.
func (c *Cloud) Requests() []Request {
	c.tap.mu.Lock()
	defer c.tap.mu.Unlock()
	return mapSlice(c.tap.requests, func(r *Request) Request { return *r })
}

// ResetRequests forgets the requests received so far.
func (c *Cloud) ResetRequests() {
	c.tap.mu.Lock()
	defer c.tap.mu.Unlock()
	c.tap.requests = nil
}

// Intercept sends all later requests through fn, in place of any earlier one;
// nil removes it. No lock is held while fn runs, so it may block, make requests
// of its own and call the Cloud's methods.
func (c *Cloud) Intercept(fn Interceptor) {
	c.tap.mu.Lock()
	defer c.tap.mu.Unlock()
	c.tap.interceptor = fn
}

// tap is where tests watch and disturb the traffic.
type tap struct {
	recording bool

	mu          sync.Mutex
	requests    []*Request
	interceptor Interceptor
}

func (t *tap) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if t.recording {
		w = t.record(w, r)
	}
	t.mu.Lock()
	intercept := t.interceptor
	t.mu.Unlock()
	if intercept == nil {
		next.ServeHTTP(w, r)
		return
	}
	intercept(w, r, next)
}

func (t *tap) record(w http.ResponseWriter, r *http.Request) http.ResponseWriter {
	body, _ := io.ReadAll(io.LimitReader(r.Body, maxBody+1)) // the handler reports a short or long body
	r.Body = io.NopCloser(bytes.NewReader(body))
	service, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	entry := &Request{Method: r.Method, Service: service, Path: r.URL.Path, Query: r.URL.RawQuery, Body: body}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests = append(t.requests, entry)
	return &statusWriter{ResponseWriter: w, tap: t, entry: entry}
}

// statusWriter notes the status before the client can see it.
type statusWriter struct {
	http.ResponseWriter
	tap   *tap
	entry *Request
}

func (w *statusWriter) note(status int) {
	w.tap.mu.Lock()
	defer w.tap.mu.Unlock()
	if w.entry.Status == 0 {
		w.entry.Status = status
	}
}

func (w *statusWriter) WriteHeader(status int) {
	w.note(status)
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Write(p []byte) (int, error) {
	w.note(http.StatusOK)
	w.tap.mu.Lock()
	w.entry.ReplyBytes += len(p)
	w.tap.mu.Unlock()
	return w.ResponseWriter.Write(p)
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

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
