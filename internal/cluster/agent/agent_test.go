package agent

import (
	"io"
	"log"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/client-go/kubernetes"

	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/test/harness/kubetest"
)

var (
	apiServer *kubetest.Server
	client    kubernetes.Interface
	silent    = log.New(io.Discard, "", 0)
)

func TestMain(m *testing.M) {
	apiServer = must(kubetest.StartBare())
	defer func() { _ = apiServer.Stop() }()
	client = kubernetes.NewForConfigOrDie(apiServer.Config)
	if err := os.Setenv("PATH", filepath.Dir(apiServer.Kubectl)+string(os.PathListSeparator)+os.Getenv("PATH")); err != nil {
		panic(err)
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newCA(t *testing.T) store.Authority {
	state, c := must(store.Open(t.Context(), t.TempDir(), store.Options{})), &store.Cluster{Name: "shop.example"}
	check(t, state.Create(t.Context(), c))
	return must(state.Keys(t.Context(), c))[0].CA
}
