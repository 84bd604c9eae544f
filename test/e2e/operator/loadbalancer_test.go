package operator

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"plumb.dev/plumb/internal/controller/operator"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestTheOperatorStartsWithoutTheLoadBalancerCRDAndServesItOnceInstalled(t *testing.T) {
	u := newTenant(t)
	var installed atomic.Bool
	r := u.prepare()
	config := r.config()
	// Other tests share the API server, so the kind is only kept out of this operator's discovery.
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(request)
			if err != nil || installed.Load() || strings.Contains(request.URL.Path, "/namespaces/") {
				return response, err
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			response.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte("LoadBalancer"), []byte("SomethingNew"))))
			return response, err
		})
	})
	ctx, cancel := context.WithCancel(t.Context())
	var done sync.WaitGroup
	done.Go(func() {
		if err := operator.Run(ctx, config, r.options); err != nil {
			t.Errorf("the operator ended with %v", err)
		}
	})
	t.Cleanup(func() {
		cancel()
		done.Wait()
	})
	u.apply(network)
	u.settle()
	says(t, "the log", r.log.String(), "no CRD for LoadBalancer")

	installed.Store(true)
	u.apply(`LoadBalancer/web: {resource: {subnetRef: net, provider: amphora, listeners: [{protocol: TCP, port: 80}]}}`)
	u.settle()
	balancer := u.cloud.Named(cloudtest.LoadBalancer, "web")
	says(t, "the status", u.kubectl("get", "loadbalancers", "-o", "jsonpath={..status}"), balancer.ID(), balancer.Text("vip_address"))
	u.cloud.Delete(u.cloud.List(cloudtest.Listener)...)
	u.eventually("the listener is back", func() bool { return len(u.cloud.List(cloudtest.Listener)) == 1 })
	u.deleteAll()
	equal(t, "what is left", u.inventory(), nil)
}
