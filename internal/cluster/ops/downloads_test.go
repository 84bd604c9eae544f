package ops

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"plumb.dev/plumb/internal/cluster/executable/executabletest"
	"plumb.dev/plumb/internal/cluster/rollout"
)

func TestTheOnlyServerStaysUntilItsSuccessorCanBeInstalled(t *testing.T) {
	e := newBuiltEnv(t, 1)
	var missing atomic.Value
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, missing.Load().(string)):
			http.NotFound(w, r)
		case strings.Contains(r.URL.Path, "kube-proxy"):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, strings.Repeat("a", 64))
		}
	}))
	defer mirror.Close()
	host := mirror.Listener.Addr().String()
	e.must(e.editCluster("spec.assets.fileRepository=http://user:a-password@"+host, "spec.assets.containerRegistry="+host))
	e.Sandbox, e.APIServer, e.Controller = false, "https://127.0.0.1:1", executabletest.Write(t.TempDir())
	plan := func(lacking string) error {
		missing.Store(lacking)
		u, err := e.observed().PlanRollingUpdate(t.Context(), rollout.Roll{}, Selection{}, true)
		if err == nil {
			u.Close()
		} else if strings.Contains(err.Error(), "a-password") {
			t.Errorf("the mirror's password is in %v", err)
		}
		return err
	}

	e.must(plan("nothing"))
	for _, lacking := range []string{"v1.34.3/bin/linux/amd64/kubelet", "kubeadm.sha256", "linux-amd64.tar.gz", "kube-scheduler/manifests/v1.34.3"} {
		e.wantError(plan(lacking), lacking+": 404")
	}
	e.must(e.editCluster("spec.assets.checksums.kubeadm=" + strings.Repeat("b", 64)))
	e.wantError(plan("nothing"), "pins another SHA-256 for kubeadm")
	e.must(plan("kubeadm.sha256"))

	t.Log("Nor does another etcd come in while the one that runs cannot be asked.")
	c := e.observed()
	c.runner.Latest, c.stored.KubernetesVersion = nil, "1.33.4"
	e.wantError(c.checkEtcdStays(), "plumb upgrade cluster")
}
