package cluster

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"plumb.dev/plumb/test/harness/boottest"
)

// balancedFlags give the API one address that outlasts its servers.
const balancedFlags = "--api-loadbalancer-type public"

// serviceAddress waits for a Service's load balancer.
func serviceAddress(h *boottest.Host, name string) string {
	const ingress = "jsonpath={.status.loadBalancer.ingress[0].ip}"
	h.Run("kubectl wait service/%s --for '%s' --timeout %s", name, ingress, patience)
	return h.Run("kubectl get service %s -o '%s'", name, ingress)
}

// callThroughout writes to the API and calls a Service several times a second, until the function that it returns is
// called. Like kubectl, it reads the user's kubeconfig and connects afresh each time. It never tries a request again,
// and any that fails is an error of the test.
func callThroughout(t *testing.T, h *boottest.Host) (stop func()) {
	h.Run("kubectl apply -f testdata/shop.yaml; kubectl create configmap called; kubectl rollout status deployment/shop --timeout %s", patience)
	shop := "http://" + serviceAddress(h, "shop") + "/"
	awaitOutput(h, "open", "for try in {1..10}; do curl -fsS --max-time 3 %s; done", shop)
	kubeconfig := strings.TrimSpace(h.Run("echo $HOME/.kube/config"))

	ctx, cancel := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	for name, call := range map[string]func() error{
		"the API":     func() error { return writeToAPI(kubeconfig) },
		"the Service": func() error { return send(&http.Transport{}, http.MethodGet, shop, "") },
	} {
		callers.Go(func() {
			calls, failures, slowest := 0, 0, time.Duration(0)
			for ; ctx.Err() == nil; time.Sleep(250 * time.Millisecond) {
				began := time.Now()
				if err := call(); err != nil {
					failures++
					t.Errorf("%s: calling %s: %v", began.Format(time.TimeOnly), name, err)
				}
				calls, slowest = calls+1, max(slowest, time.Since(began))
			}
			t.Logf("Of %d calls to %s, %d failed. The slowest took %.1f s.", calls, name, failures, slowest.Seconds())
		})
	}
	stop = func() { cancel(); callers.Wait() }
	t.Cleanup(stop)
	return stop
}

func writeToAPI(kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	secure, err := rest.TLSConfigFor(config)
	if err != nil {
		return err
	}
	patch := fmt.Sprintf(`{"data": {"at": %q}}`, time.Now().Format(time.RFC3339Nano))
	return send(&http.Transport{TLSClientConfig: secure}, http.MethodPatch, config.Host+"/api/v1/namespaces/default/configmaps/called", patch)
}

func send(transport *http.Transport, method, url, body string) error {
	transport.DisableKeepAlives = true
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/merge-patch+json")
	response, err := (&http.Client{Transport: transport, Timeout: 15 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, reply)
	}
	return err
}
