package rollout

import (
	"regexp"
	"testing"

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

	t.Log("A rolling update has no server to replace for such an edit, and hands it over.")
	w.plumb(0, "edit cluster --set spec.cloudControllerManager.image=fourth")
	w.plumb(0, "rolling-update cluster"+briskly, "No server needs replacing", "Updating the add-ons")
	w.equal("the image", managerImage(), "fourth")
	w.equal("the servers deleted", w.deleted, []string{})
}
