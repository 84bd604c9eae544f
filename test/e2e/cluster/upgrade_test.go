package cluster

import (
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/boottest"
)

func TestUpgradingKubernetes(t *testing.T) {
	h := newHost(t)
	create(t, h, balancedFlags+" --kubernetes-version 1.33.4")
	_, identity := backUpNamespace(h, "upgraded")
	stop := callThroughout(t, h)

	expectRefusal(t, h, "plumb upgrade cluster --kubernetes-version 1.35.0 --yes", "cannot skip a minor version")
	expectRefusal(t, h, "plumb upgrade cluster --kubernetes-version "+boottest.MissingVersion+" --yes", "404 Not Found")
	expect(t, h.Run("plumb upgrade cluster"), "from 1.33.4 to 1.34.3", "etcd has to go to 3.5.26")

	for _, stage := range []string{
		"Backed up etcd", "Deleting the server of", "Making a server for", // while etcd is patched
		"Done: ", "Taking control-plane", "Bringing the add-ons", "Making nodes-", "Draining the Node nodes-",
	} {
		h.Kill(stage, "plumb upgrade cluster %s", rollFlags)
	}
	h.Run("plumb upgrade cluster %s", rollFlags)
	stop()

	expect(t, h.Run("kubectl get nodes -o 'jsonpath={..kubeletVersion}'"), strings.TrimSpace(strings.Repeat("v1.34.3 ", 5)))
	expect(t, h.Run("kubectl -n kube-system get daemonset kube-proxy -o 'jsonpath={..image}'"), ":v1.34.3")
	for _, server := range h.Guests(controlPlane) {
		expect(t, h.Run("kubectl -n kube-system exec etcd-%s -- etcd --version", nodeName(server)), "etcd Version: 3.6")
	}
	expect(t, h.Run(identify, "upgraded"), identity)
	expect(t, h.Run("plumb get backups"), "-before-change")
	expect(t, h.Run("plumb update cluster"), "No changes")
	expectRefusal(t, h, "plumb edit cluster --set spec.kubernetesVersion=1.33.4", "cannot be downgraded")

	h.Step("Undo", func(t *testing.T, h *boottest.Host) {
		backup := strings.TrimSpace(h.Run("plumb get backups | awk '/-manual/ {print $1}'"))
		h.Run("plumb restore cluster --backup %s --kubernetes-version 1.33.4 --yes", backup)
		expect(t, h.Run("kubectl get nodes -o 'jsonpath={..kubeletVersion}'"), strings.TrimSpace(strings.Repeat("v1.33.4 ", 5)))
		expect(t, h.Run(identify, "upgraded"), identity)
	})
}
