package cloudtest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// Proxy stands between the program under test and the cloud. It listens on
// loopback, on one port for each of the cloud's, and rewrites the catalogue in
// every token, so that no request can go round it.
type Proxy struct {
	t T

	mu          sync.Mutex
	idle        *sync.Cond
	fronts      map[string]*httptest.Server // by the host behind it
	interceptor sandbox.Interceptor
	requests    []Request
	inFlight    int
}

// Request is one request that reached the proxy.
type Request struct {
	Method, Path, Query string
	Header              http.Header
	Body                JSON
	// Status and Reply are what the client was reply. They are zero if it was told nothing.
	Status int
	Reply  JSON
}

// IsWrite reports whether the request tried to change the cloud. Logging in does not count.
func (r Request) IsWrite() bool { return isWrite(r.Method, r.Path) }

func (r Request) String() string { return r.Method + " " + r.Path + " " + strconv.Itoa(r.Status) }

func isWrite(method, path string) bool {
	return method != http.MethodGet && method != http.MethodHead && !isLogin(path)
}

func isLogin(path string) bool { return strings.HasSuffix(path, "/auth/tokens") }

func newProxy(t T) *Proxy {
	p := &Proxy{t: t, fronts: map[string]*httptest.Server{}}
	p.idle = sync.NewCond(&p.mu)
	t.Cleanup(func() {
		for _, server := range p.fronts {
			server.Close()
		}
	})
	return p
}

// Intercept sends all later requests through fn, in place of any earlier one;
// nil removes it. The sandbox's interceptors work here too, for either cloud.
func (p *Proxy) Intercept(fn sandbox.Interceptor) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.interceptor = fn
}

// Drain waits until no request is under way, and returns those that have
// arrived since it was last called, in order of arrival.
func (p *Proxy) Drain() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.inFlight > 0 {
		p.idle.Wait()
	}
	requests := p.requests
	p.requests = nil
	return requests
}

// front turns one of the cloud's addresses into one of the proxy's.
func (p *Proxy) front(address string) string {
	if strings.HasPrefix(address, memoryURL) {
		return address
	}
	behind, err := url.Parse(address)
	if err != nil {
		p.t.Errorf("the cloud has a bad address: %v", err)
		return address
	}
	origin := behind.Scheme + "://" + behind.Host
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, server := range p.fronts {
		if server.URL == origin {
			return address
		}
	}
	if p.fronts[behind.Host] == nil {
		p.fronts[behind.Host] = httptest.NewServer(p.record(p.forwardTo(behind)))
	}
	return p.fronts[behind.Host].URL + strings.TrimPrefix(address, origin)
}

// forwardTo keeps the Host header, from which services build the links in their replies.
func (p *Proxy) forwardTo(behind *url.URL) http.Handler {
	return &httputil.ReverseProxy{
		Transport: httpClient.Transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = behind.Scheme, behind.Host
			r.Out.Header.Del("Accept-Encoding")
		},
		ModifyResponse: p.rewriteCatalogue,
	}
}

func (p *Proxy) rewriteCatalogue(response *http.Response) error {
	if !isLogin(response.Request.URL.Path) || response.StatusCode >= http.StatusNoContent {
		return nil
	}
	defer response.Body.Close()
	var grant JSON
	if err := json.NewDecoder(response.Body).Decode(&grant); err != nil {
		return err
	}
	for _, endpoint := range grant.Objects("token.catalog.endpoints") {
		endpoint["url"] = p.front(endpoint.Text("url"))
	}
	body, err := json.Marshal(grant)
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	response.Header.Set("Content-Length", strconv.Itoa(len(body)))
	return err
}

func (p *Proxy) record(cloud http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client went away
		}
		// A cloud finishes what it was asked, even if the client no longer listens.
		r = r.WithContext(context.WithoutCancel(r.Context()))
		r.Body = io.NopCloser(bytes.NewReader(body))

		p.mu.Lock()
		at, interceptor := len(p.requests), p.interceptor
		p.requests = append(p.requests, Request{
			Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery, Header: r.Header.Clone(), Body: objectIn(body),
		})
		p.inFlight++
		p.mu.Unlock()

		reply := &tee{ResponseWriter: w}
		defer func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.requests[at].Status, p.requests[at].Reply = reply.status, objectIn(reply.body)
			p.inFlight--
			p.idle.Broadcast()
		}()
		if interceptor == nil {
			cloud.ServeHTTP(reply, r)
		} else {
			interceptor(reply, r, cloud)
		}
	}
}

// objectIn is nil for a body that is not a JSON object.
func objectIn(body []byte) JSON {
	var object JSON
	if json.Unmarshal(body, &object) != nil {
		return nil
	}
	return object
}

// tee keeps a copy of a reply.
type tee struct {
	http.ResponseWriter
	status int
	body   []byte
}

func (t *tee) WriteHeader(status int) {
	t.status = status
	t.ResponseWriter.WriteHeader(status)
}

func (t *tee) Write(data []byte) (int, error) {
	t.body = append(t.body, data...)
	return t.ResponseWriter.Write(data)
}

func (t *tee) Unwrap() http.ResponseWriter { return t.ResponseWriter }
