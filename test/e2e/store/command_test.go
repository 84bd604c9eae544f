package store_test

import (
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cli"
)

// listedByTheCommand shows that --state reaches a store with no more than a user's variables.
func listedByTheCommand(t *testing.T, p place, v variables) {
	t.Helper()
	p.put("k.example/config", `apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: k.example
spec:
  cloudProvider: openstack
`)
	var out, errs strings.Builder
	streams := cli.IO{In: strings.NewReader(""), Out: &out, Err: &errs, Getenv: v.get}
	code := cli.Main(t.Context(), []string{"get", "clusters", "--state", p.String()}, streams)
	if code != 0 || !strings.Contains(out.String(), "k.example") {
		t.Fatalf("exit code %d\n%s%s", code, &out, &errs)
	}
}
