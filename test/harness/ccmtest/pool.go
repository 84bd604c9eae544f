package ccmtest

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"sync"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"plumb.dev/plumb/test/harness/kubetest"
)

// A controller sees every Node and Service, so tests cannot share an API server. They pass them on instead, and there
// are only as many as tests run at once.
var pool struct {
	sync.Mutex
	all, free []*kubetest.Server
}

// scratch is a folder that lasts as long as the test binary runs.
var scratch string

// Main is the TestMain of a package that uses this one. The flag -parallel still decides how many tests run at once.
func Main(m *testing.M) {
	relayIfAsked()
	var err error
	scratch, err = os.MkdirTemp("", "ccmtest-")
	// GOGC is for the API servers, which take much of the suite's CPU time.
	if err := errors.Join(err, flag.Set("test.parallel", LabOrSandbox("3", "4")), os.Setenv("GOGC", "200")); err != nil {
		log.Fatal(err)
	}
	m.Run()
	failures := make([]error, len(pool.all))
	var stopping sync.WaitGroup
	for i, server := range pool.all {
		stopping.Go(func() { failures[i] = server.Stop() })
	}
	stopping.Wait()
	if err := errors.Join(append(failures, os.RemoveAll(scratch))...); err != nil {
		log.Fatal(err)
	}
}

// borrow returns an empty API server that is the test's until it ends.
func borrow(t *testing.T) *kubetest.Server {
	t.Helper()
	server, err := take(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := wipe(context.WithoutCancel(t.Context()), server.Client); err != nil {
			t.Fatalf("emptying the API server: %v", err)
		}
		pool.Lock()
		defer pool.Unlock()
		pool.free = append(pool.free, server)
	})
	return server
}

func take(ctx context.Context) (*kubetest.Server, error) {
	pool.Lock()
	if len(pool.free) > 0 {
		defer pool.Unlock()
		server := pool.free[0]
		pool.free = pool.free[1:]
		return server, nil
	}
	pool.Unlock()

	server, err := kubetest.StartBare()
	if err != nil {
		return nil, err
	}
	pool.Lock()
	pool.all = append(pool.all, server)
	pool.Unlock()
	return server, errors.Join(server.Install(ctx, "deploy/ccm/rbac.yaml"), server.Install(ctx, "deploy/ccm/vsphere-secret.yaml"))
}

// wipe removes what tests and controllers create.
func wipe(ctx context.Context, kube client.Client) error {
	var services corev1.ServiceList
	var namespaces corev1.NamespaceList
	failures := []error{kube.List(ctx, &services), kube.List(ctx, &namespaces), kube.DeleteAllOf(ctx, &corev1.Node{})}
	release := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`))
	for _, service := range services.Items {
		if service.Namespace != metav1.NamespaceDefault || service.Name != "kubernetes" {
			failures = append(failures, client.IgnoreNotFound(kube.Patch(ctx, &service, release)), client.IgnoreNotFound(kube.Delete(ctx, &service)))
		}
	}
	for _, namespace := range namespaces.Items {
		failures = append(failures, kube.DeleteAllOf(ctx, &corev1.Event{}, client.InNamespace(namespace.Name)))
	}
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: account}}
	failures = append(failures, kube.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace(metav1.NamespaceSystem)))
	return errors.Join(append(failures, client.IgnoreNotFound(kube.Delete(ctx, lease)))...)
}
