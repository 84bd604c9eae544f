package openstack_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

func TestFailSparesTheCloudAndIsRecorded(t *testing.T) {
	server, c := start(t, sandbox.Options{Record: true})
	server.ResetRequests()
	server.Intercept(sandbox.Fail(sandbox.Match("POST", "/routers").Times(1), http.StatusTooManyRequests, 1500*time.Millisecond))

	const body = `{"router": {}}`
	if got := c.must(t, http.StatusTooManyRequests, "POST", "network/routers", body).header.Get("Retry-After"); got != "2" {
		t.Errorf("Retry-After is %q, want 2", got)
	}
	c.must(t, http.StatusCreated, "POST", "network/routers", body)
	if ids, _ := listIDs(t, c, "network/routers?fields=id", "routers"); len(ids) != 1 {
		t.Errorf("routers: %v, want one", ids)
	}
	want := []sandbox.Request{
		{Method: "POST", Service: "network", Path: "/network/v2.0/routers", Body: []byte(body), Status: 429},
		{Method: "POST", Service: "network", Path: "/network/v2.0/routers", Body: []byte(body), Status: 201},
		{Method: "GET", Service: "network", Path: "/network/v2.0/routers", Query: "fields=id", Body: []byte{}, Status: 200},
	}
	if diff := cmp.Diff(want, server.Requests(), cmpopts.IgnoreFields(sandbox.Request{}, "ReplyBytes")); diff != "" {
		t.Errorf("requests (-want +got):\n%s", diff)
	}
}

func TestDropReplyStillDoesTheWork(t *testing.T) {
	server, c := start(t, sandbox.Options{})
	server.Intercept(sandbox.DropReply(sandbox.Match("POST", "")))
	if reply, err := c.send("POST", "network/routers", `{"router": {}}`, nil); err == nil {
		t.Fatalf("got a reply: %d", reply.status)
	}
	if ids, _ := listIDs(t, c, "network/routers", "routers"); len(ids) != 1 {
		t.Errorf("routers: %v, want one", ids)
	}
	if requests := server.Requests(); len(requests) > 0 {
		t.Errorf("recorded unasked: %v", requests)
	}
}

func TestDelayAddsToLatency(t *testing.T) {
	const each = 30 * time.Millisecond
	server, c := start(t, sandbox.Options{Latency: each})
	server.Intercept(sandbox.Delay(sandbox.Match("", ""), each))
	began := time.Now()
	c.must(t, http.StatusOK, "GET", "network/routers", "")
	if took := time.Since(began); took < 2*each {
		t.Errorf("took %v, want at least %v", took, 2*each)
	}
}

func TestAnInterceptorMayUseTheCloud(t *testing.T) {
	server, c := start(t, sandbox.Options{})
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		server.Intercept(nil)
		if _, err := c.send("POST", "network/routers", `{"router": {}}`, nil); err != nil {
			t.Error(err)
		}
		next.ServeHTTP(w, r)
	})
	if ids, _ := listIDs(t, c, "network/routers", "routers"); len(ids) != 1 {
		t.Errorf("routers: %v, want the interceptor's", ids)
	}
}
