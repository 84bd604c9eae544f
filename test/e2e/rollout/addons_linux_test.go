package rollout

import (
	"regexp"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"plumb.dev/plumb/internal/cluster/addons"
)

func TestAnUpdateChangesAddonsWithoutNewServers(t *testing.T) {
	w := newWorld(t, "--node-count 1")
	managerImage := func() string {
		record, err := addons.Read(t.Context(), w.kube)
		w.must(err)
		manager, _ := record.Find("cloud-controller-manager")
		return manager.Version
	}
	const unreachable = " --api-server https://127.0.0.1:1"

	t.Log("While the add-ons are as the cluster got them, an update needs no API.")
	w.plumb(0, "update cluster --yes"+unreachable, "No changes")

	t.Log("The plan shows a change, and its digest covers it.")
	w.plumb(0, "edit cluster --set spec.cloudControllerManager.image=second")
	plan := w.plumb(0, "update cluster -o json", "Addon", "cloud-controller-manager", "second")
	digest := regexp.MustCompile(`"digest": "(\w+)"`).FindStringSubmatch(plan)[1]
	w.plumb(0, "edit cluster --set spec.cloudControllerManager.image=third")
	w.plumb(1, "update cluster --yes --expect "+digest, "nothing was changed")
	w.plumb(1, "update cluster --yes"+unreachable, "the add-ons have changed")
	w.plumb(0, "update cluster --yes --cloudonly", "--cloudonly leaves them as they are")
	w.equal("the image", managerImage(), "none")

	t.Log("An installation that fails makes the update and the validation fail, until it succeeds.")
	w.failingAddon = "cloud-controller-manager"
	w.plumb(1, "update cluster --yes", "the mirror is down")
	w.plumb(2, "validate cluster", "the mirror is down")

	t.Log("Undoing the edit reaches the cluster too.")
	w.failingAddon = ""
	w.plumb(0, "edit cluster --set spec.cloudControllerManager.image=none")
	w.plumb(0, "update cluster --yes", "Addon/cloud-controller-manager", "1 updated")
	w.equal("the image", managerImage(), "none")
	w.plumb(0, "update cluster --yes"+unreachable, "No changes")

	t.Log("A rolling update's preview does not show add-ons, so it leaves them alone.")
	w.plumb(0, "edit cluster --set spec.cloudControllerManager.image=fourth")
	w.plumb(0, "rolling-update cluster"+briskly, "No server needs replacing", "plumb update cluster --yes")
	w.equal("the image", managerImage(), "none")
	w.equal("the servers deleted", w.deleted, []string{})

	t.Log("A record that is lost comes back from the spec, on request.")
	w.must(w.kube.CoreV1().ConfigMaps("kube-system").Delete(t.Context(), addons.RecordName, metav1.DeleteOptions{}))
	w.plumb(2, "validate cluster", "--reinstall-addons")
	w.plumb(1, "update cluster --yes", "--reinstall-addons")
	w.plumb(0, "update cluster --yes --reinstall-addons", "Addon/coredns")
	w.equal("the image", managerImage(), "fourth")
	w.plumb(0, "validate cluster")
}

func TestABrokenNodeIsReplacedWhileCoreDNSHasNoRoom(t *testing.T) {
	w := newWorld(t, "--node-count 1")
	pods := w.kube.CoreV1().Pods("kube-system")
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "coredns-2", Labels: map[string]string{"k8s-app": "kube-dns"}},
		Spec:       corev1.PodSpec{PriorityClassName: "system-cluster-critical", Containers: []corev1.Container{{Name: "main", Image: "none"}}},
	}
	w.await("the API server's priority classes", func() error {
		_, err := pods.Create(t.Context(), pod, metav1.CreateOptions{})
		return err
	})
	w.plumb(2, "validate cluster", "coredns-2")

	// The pod finds room once the node has been replaced.
	w.beforeDelete = func(*guest) { w.must(pods.Delete(t.Context(), "coredns-2", *metav1.NewDeleteOptions(0))) }
	w.plumb(0, "delete instance nodes-az1-1 --surge=false --yes --post-drain-delay 0s --validation-timeout 20s")
	w.equal("the servers deleted", w.deleted, []string{"nodes-az1-1"})
}
