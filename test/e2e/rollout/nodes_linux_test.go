package rollout

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestNodesAreReplacedWithinTheirBudget(t *testing.T) {
	w := newWorld(t, "--node-count 2")
	w.beforeDelete = w.isDrained
	shop := map[string]string{"app": "shop"}
	w.runPod(w.guest("nodes-az1-1"), metav1.ObjectMeta{Namespace: "default", Name: "shop", Labels: shop})
	w.runPod(w.guest("nodes-az1-2"), metav1.ObjectMeta{Namespace: "default", Name: "batch"})
	budgets := w.kube.PolicyV1().PodDisruptionBudgets("default")
	budget, err := budgets.Create(t.Context(), &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Name: "shop"},
		Spec:       policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt(1)), Selector: &metav1.LabelSelector{MatchLabels: shop}},
	}, metav1.CreateOptions{})
	w.must(err)
	allow := func(disruptions int32) {
		budget.Status = policyv1.PodDisruptionBudgetStatus{ObservedGeneration: 1, DisruptionsAllowed: disruptions, DesiredHealthy: 1, CurrentHealthy: 1 + disruptions}
		budget, err = budgets.UpdateStatus(t.Context(), budget, metav1.UpdateOptions{})
		w.must(err)
	}
	allow(0)

	t.Log("The exported kubeconfig works.")
	w.plumb(0, "export kubeconfig --admin")
	if out, err := exec.Command("kubectl", "--kubeconfig", w.folder+"/.kube/config", "--cache-dir", w.folder, "auth", "whoami").CombinedOutput(); !strings.Contains(string(out), "kubeadm:cluster-admins") {
		t.Errorf("%v: %s", err, out)
	}

	t.Log("Neither a size nor a security group outdates a server.")
	w.cloud.Create(cloudtest.SecurityGroup, "{name: monitoring}")
	w.plumb(0, "edit ig nodes-az1 --set spec.minSize=1 --set spec.additionalSecurityGroups=monitoring")
	w.plumb(0, "update cluster --yes")
	w.plumb(0, "rolling-update cluster"+briskly, "No server needs replacing")

	t.Log("A successor that never joins costs no old node.")
	w.plumb(0, "edit ig nodes-az1 --set spec.minSize=2 --set spec.kubelet.maxPods=42")
	w.plumb(0, "update cluster --yes", "rolling-update")
	w.plumb(0, "rolling-update cluster", "nodes-az1-1: outdated by kubelet", "nodes-az1-2: outdated by kubelet")
	w.failBoots = true
	w.plumb(1, "rolling-update cluster --validate-count 1 --validation-timeout 1s"+briskly, "nodes-az1-3: it has not joined", "halted")

	t.Log("Nor does a budget that is used up.")
	w.failBoots = false
	w.plumb(1, "rolling-update cluster --drain-timeout 6s"+briskly, "disruption budget", "halted")
	w.plumb(0, "update cluster --yes", "a rolling update halted")
	w.plumb(1, "rolling-update cluster --force --instance-group-roles node --drain-timeout 1s"+briskly, "Replacing nodes-az1-1.", "halted")
	w.equal("the servers deleted", w.deleted, []string{})
	w.equal("the members", w.members(), "[control-plane-az1-1 nodes-az1-1 nodes-az1-2 nodes-az1-3]")

	t.Log("The next run goes on from there.")
	allow(1)
	successor := w.guest("nodes-az1-3")
	w.beforeDelete = func(g *guest) {
		w.isDrained(g)
		w.equal("the Nodes when "+g.member+" goes", len(w.members()), 4)
	}
	w.plumb(0, "rolling-update cluster"+briskly, "Done: 2 replaced.")
	w.equal("the servers deleted", w.deleted, "[nodes-az1-1 nodes-az1-2]")
	w.equal("the members", w.members(), "[control-plane-az1-1 nodes-az1-1 nodes-az1-3]")
	w.equal("the first successor", w.guest("nodes-az1-3").id, successor.id)
	w.plumb(0, "update cluster", "No changes")

	t.Log("Without a surge, a node keeps its port. An annotation asks for that too.")
	w.beforeDelete = w.isDrained
	w.plumb(0, "edit ig nodes-az1 --set spec.rollingUpdate.maxSurge=0")
	_, err = w.kube.CoreV1().Nodes().Patch(t.Context(), successor.node, types.MergePatchType, []byte(`{"metadata": {"annotations": {"kops.k8s.io/needs-update": ""}}}`), metav1.PatchOptions{})
	w.must(err)
	w.plumb(0, "rolling-update cluster"+briskly, "Done: 1 replaced.")
	w.equal("the address", w.guest("nodes-az1-3").address, successor.address)

	t.Log("One server is replaced by its Node's name, and a group that shrinks is drained.")
	w.plumb(0, "delete instance --yes --post-drain-delay 0s "+w.guest("nodes-az1-1").node, "Done: 1 replaced.")
	w.runPod(w.guest("nodes-az1-3"), metav1.ObjectMeta{Namespace: "default", Name: "late"})
	w.plumb(0, "edit ig nodes-az1 --set spec.minSize=1 --set spec.maxSize=1")
	w.plumb(0, "update cluster --yes")
	w.equal("the servers deleted", w.deleted[2:], "[nodes-az1-3 nodes-az1-1 nodes-az1-3]")
	w.equal("the members", w.members(), "[control-plane-az1-1 nodes-az1-2]")

	t.Log("A lost server fails validation. Without the cluster's keys it is not recreated, and neither are they.")
	w.cloud.Delete(w.cloud.Named(cloudtest.Server, "nodes-az1-2-demo-k8s-local"))
	w.plumb(2, "validate cluster -o json", `"type": "InstanceGroup"`, "nodes-az1-2 has no server")
	keys, _ := filepath.Glob(w.folder + "/state/*/plumb/*/keys.yaml")
	w.must(os.Remove(keys[0]))
	for _, line := range []string{"update cluster --yes", "rolling-update cluster --force --cloudonly" + briskly, "export kubeconfig"} {
		w.plumb(1, line, "keys.yaml")
	}
	_, err = os.Stat(keys[0])
	w.equal("whether the keys are still missing", os.IsNotExist(err), true)
	w.equal("the servers", len(w.cloud.List(cloudtest.Server)), 1)
}
