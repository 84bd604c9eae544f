package kubetest_test

import (
	"os/exec"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/kubetest"
)

func TestKubectlReachesAServerThatKnowsPlumbsKinds(t *testing.T) {
	server, err := kubetest.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Stop(); err != nil {
			t.Error(err)
		}
	})

	out, err := exec.Command(server.Kubectl, "--kubeconfig", kubetest.Kubeconfig(t, server.Config), "--cache-dir", t.TempDir(),
		"get", "servers", "--namespace", server.Namespace(t)).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "No resources found") {
		t.Errorf("kubectl get servers: %v\n%s", err, out)
	}
}
