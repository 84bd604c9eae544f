package ccm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// stuckIn makes load balancers, by id, seem to have a provisioning status, since no request brings one about in a
// real cloud. As in Octavia they take no write, except that one in ERROR can be deleted.
func stuckIn(statuses map[string]string) sandbox.Interceptor {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		for id, status := range statuses {
			if cloudtest.Writes(r) && strings.Contains(r.URL.Path, id) && (status != "ERROR" || r.Method != http.MethodDelete) {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(http.StatusConflict)
				fmt.Fprintf(w, `{"faultcode": "Client", "faultstring": "Invalid state %s of loadbalancer resource %s", "debuginfo": null}`, status, id)
				return
			}
		}
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		body := reply.Body.Bytes()
		if object := (cloudtest.JSON{}); json.Unmarshal(body, &object) == nil {
			for _, balancer := range append(object.Objects("loadbalancers"), object.Objects("loadbalancer")...) {
				if status, stuck := statuses[balancer.Text("id")]; stuck && balancer.Text("provisioning_status") == "ACTIVE" {
					balancer["provisioning_status"] = status
					body, _ = json.Marshal(object) // what was decoded can be encoded
				}
			}
		}
		maps.Copy(w.Header(), reply.Header())
		w.Header().Del("Content-Length")
		w.WriteHeader(reply.Code)
		_, _ = w.Write(body) // a client that has gone away misses nothing
	}
}

func TestAFailedBalancerIsDeletedAtOnceAndABusyOneWhenItSettles(t *testing.T) {
	c := ccmtest.New(t)
	machine := c.AddNode("n1")
	configureBalancers(c, withGroups)
	c.Start()
	c.Expose("failed", 80)
	c.Expose("busy", 80)
	failed, busy := c.AwaitServing("failed", machine), c.AwaitServing("busy", machine)
	c.Settle()

	c.Cloud.Proxy.Intercept(stuckIn(map[string]string{failed.ID(): "ERROR", busy.ID(): "PENDING_UPDATE"}))
	c.AwaitWarning("Service/failed", "ERROR")
	c.Delete("Service/busy")
	c.Remove("Service/failed")
	equal(t, "the failed load balancer is there", c.Cloud.Exists(failed.Resource), false)

	other := c.Expose("other", 80)
	c.AwaitServing("other", machine)
	equal(t, "the busy Service's finalizers", c.Get("Service/busy").Text("metadata.finalizers"), cleanupFinalizer)
	equal(t, "the busy load balancer is there", c.Cloud.Exists(busy.Resource), true)

	c.Cloud.Proxy.Intercept(nil)
	c.Await("Service/busy", ccmtest.Gone)
	equal(t, "the number of load balancers", len(c.Cloud.List(cloudtest.LoadBalancer)), 1)
	equal(t, "the number of floating IPs", len(c.Cloud.List(cloudtest.FloatingIP)), 1)
	equal(t, "the project's groups", groupNames(c), []string{ownGroupName(other)})
}

func TestAStuckServiceBlocksNoOther(t *testing.T) {
	c := ccmtest.New(t)
	n1 := c.AddNode("n1")
	configureBalancers(c, withGroups)
	held, released := make(chan struct{}), make(chan struct{})
	hold, release := sync.OnceFunc(func() { close(held) }), sync.OnceFunc(func() { close(released) })
	defer release()
	c.Cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body) // the proxy has it in memory
		r.Body = io.NopCloser(bytes.NewReader(body))
		if strings.HasSuffix(r.URL.Path, "/loadbalancers") && bytes.Contains(body, []byte("default_hanging")) {
			hold()
			<-released
		}
		next.ServeHTTP(w, r)
	})
	c.Start("--concurrent-service-syncs=1")

	const annotated = `{metadata: {annotations: {%s: %q}}, spec: {type: LoadBalancer, ports: [{port: 80}]}}`
	c.Expose("hanging", 80)
	c.Create("Service/invalid", annotated, ccmtest.Prefix+"class", "no-such-class")
	c.Create("Service/refused", annotated, ccmtest.Prefix+"flavor-id", "00000000-0000-4000-8000-000000000000")
	c.AwaitEvent("Service/invalid", "SyncLoadBalancerFailed", "no-such-class")
	c.AwaitEvent("Service/refused", "SyncLoadBalancerFailed", "flavor")
	c.Eventually("the create hangs", func() bool {
		select {
		case <-held:
			return true
		default:
			return false
		}
	})

	c.Expose("web", 80)
	c.AwaitServing("web", n1)
	c.Remove("Service/web", "Service/invalid", "Service/refused")
	equal(t, "the hanging Service's ingress", c.Get("Service/hanging").Ingress(), "")

	release()
	c.AwaitServing("hanging", n1)
	c.Settle()
	equal(t, "the number of load balancers", len(c.Cloud.List(cloudtest.LoadBalancer)), 1)
}
