package parity

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/test/harness/kubetest"
)

func TestEachCategoryListsEveryKindWithItsColumns(t *testing.T) {
	namespace := server.Namespace(t)
	want := map[string][]string{}
	for _, kind := range schema.Kinds() {
		if slices.Contains([]string{"VSphereClusterIdentity", "VSphereDeploymentZone", "VSphereFailureDomain"}, kind) {
			continue // They are in no namespace, and kubectl delete plumb --all must not reach them.
		}
		object := sample{kind: kind}.object(t, namespace)
		if err := server.Client.Create(t.Context(), object); err != nil {
			t.Fatal(err)
		}
		status := mapping{"id": "the-id", "conditions": []any{
			condition("Available", "True", ""), condition("Ready", "Unknown", ""), condition("Progressing", "False", "settled"),
		}}
		header, cells := "ID AVAILABLE READY MESSAGE", "the-id True Unknown settled"
		switch kind {
		case "Port", "Volume", "Server", "FloatingIP", "Image":
			status["resource"] = mapping{"status": "DOWN"}
			header, cells = "ID STATUS AVAILABLE READY MESSAGE", "the-id DOWN True Unknown settled"
		case "InstanceGroup":
			status = mapping{"readyReplicas": 2, "outdatedReplicas": 3, "conditions": status["conditions"]}
			header, cells = "SIZE RUNNING OUTDATED AVAILABLE READY MESSAGE", "1 2 3 True Unknown settled"
		case "VSphereMachine":
			status["powerState"], status["addresses"] = "poweredOn", []any{
				mapping{"type": "ExternalIP", "address": "203.0.113.1"}, mapping{"type": "InternalIP", "address": "10.0.0.1"},
			}
			header, cells = "ID POWER INTERNAL-IP EXTERNAL-IP AVAILABLE READY MESSAGE", "the-id poweredOn 10.0.0.1 203.0.113.1 True Unknown settled"
		case "VSphereMachineTemplate":
			status, header, cells = nil, "TEMPLATE", "a"
		case "VSphereClusterTemplate":
			status, header, cells = nil, "SERVER", "a"
		case "VSphereCluster":
			status, header, cells = mapping{"conditions": []any{condition("Ready", "False", "waiting")}}, "SERVER READY MESSAGE", "a False waiting"
		}
		if status != nil {
			object.Object["status"] = status
			if err := server.Client.Status().Update(t.Context(), object); err != nil {
				t.Fatal(err)
			}
		}
		table := "NAME " + header + " " + strings.ToLower(kind) + "." + object.GroupVersionKind().Group + "/sample " + cells
		want["plumb"] = append(want["plumb"], table)
		if strings.HasPrefix(kind, "VSphere") {
			want["vsphere"] = append(want["vsphere"], table)
		}
	}

	kubeconfig, cache := kubetest.Kubeconfig(t, server.Config), t.TempDir()
	for category, tables := range want {
		out, err := exec.Command(server.Kubectl, "--kubeconfig", kubeconfig, "--cache-dir", cache, "-n", namespace, "get", category).CombinedOutput()
		if err != nil {
			t.Fatalf("kubectl get %s: %v\n%s", category, err, out)
		}
		var got []string
		for table := range strings.SplitSeq(string(out), "\n\n") {
			got = append(got, strings.Join(strings.Fields(table), " "))
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(tables)), slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("kubectl get %s (-want +got):\n%s", category, diff)
		}
	}
}

// During a move from ORC, kubectl delete openstack --all must select only ORC's objects.
func TestNoKindIsInORCsCategory(t *testing.T) {
	out, err := exec.Command(server.Kubectl, "--kubeconfig", kubetest.Kubeconfig(t, server.Config), "--cache-dir", t.TempDir(),
		"api-resources", "--categories=openstack", "--output=name").CombinedOutput()
	if err != nil || len(out) > 0 {
		t.Errorf("got the error %v and these kinds, want neither:\n%s", err, out)
	}
}

func condition(name, status, message string) mapping {
	return mapping{"type": name, "status": status, "message": message, "reason": "Success", "lastTransitionTime": "2026-01-01T00:00:00Z"}
}
