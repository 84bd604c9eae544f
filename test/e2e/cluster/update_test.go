package cluster

import (
	"os"
	"slices"
	"testing"

	"plumb.dev/plumb/test/harness/boottest"
)

// These tests take ten minutes each, so make test-cluster runs them only when RUN names them.

const rollFlags = "--control-plane-interval 1s --node-interval 1s --post-drain-delay 1s --yes"

func TestUpdatingACluster(t *testing.T) {
	h := newHost(t)
	create(t, h, "")

	h.Step("PowerCut", func(t *testing.T, h *boottest.Host) {
		aPowerCutDisturbsNoOtherNode(t, h)
		h.Run("plumb validate cluster --wait %s", patience)
	})
	h.Step("Addon", anAddonChangesWithoutANewServer)
	h.Step("Roll", func(t *testing.T, h *boottest.Host) {
		h.Run("plumb edit cluster --set spec.kubelet.maxPods=42; plumb update cluster --yes")
		rollEveryServer(t, h)
		expect(t, h.Run("kubectl get nodes -o 'jsonpath={..capacity.pods}'"), "42 42 42 42 42")
	})
}

func TestUpgradingAClusterOfAnEarlierRelease(t *testing.T) {
	earlier := os.Getenv("PLUMB_TEST_EARLIER")
	if earlier == "" {
		t.Skip("make test-cluster FROM=COMMIT runs this")
	}
	h := newHost(t)
	h.Run(`%s create cluster %s --control-plane-image debian-12-containerd --node-image debian-12-containerd \
  --controller-image %s/plumb-controller:test --yes; %[1]s validate cluster --wait 8m`, earlier, commonFlags, boottest.Mirror)
	h.Run("%s export kubeconfig --admin; kubectl apply -f testdata/web.yaml", earlier)

	h.Run("plumb validate cluster --wait %s; plumb update cluster --yes", patience)
	rollEveryServer(t, h)
	anAddonChangesWithoutANewServer(t, h)
	usedTokensAreRefused(t, h)
	everyServerHasTheMetadataRule(t, h)
	deletingLeavesNothing(t, h)
}

func anAddonChangesWithoutANewServer(t *testing.T, h *boottest.Host) {
	before := h.Guests("")
	h.Run("plumb edit cluster --set spec.kubeProxy.logLevel=3; plumb update cluster --yes")
	expect(t, h.Run("kubectl -n kube-system get configmap kube-proxy -o yaml"), "verbosity: 3")
	h.Run("kubectl -n kube-system rollout status daemonset/kube-proxy --timeout %s", patience)
	expect(t, h.Run("plumb rolling-update cluster"), "No server needs replacing")
	if !slices.Equal(h.Guests(""), before) {
		t.Error("a server was replaced")
	}
}

// rollEveryServer expects a rolling update to replace all servers, and the cluster to keep its data and its Service.
func rollEveryServer(t *testing.T, h *boottest.Host) {
	theLoadBalancerAnswers(t, h)
	h.Run("kubectl create secret generic kept --from-literal key=value")
	const identity = "kubectl get namespace/kube-system secret/kept service/web -o 'jsonpath={..metadata.uid} {..data} {..ingress}'"
	objects, before := h.Run(identity), h.Guests("")

	h.Run("plumb rolling-update cluster %s", rollFlags)
	after := h.Guests("")
	for _, guest := range before {
		if slices.Contains(after, guest) {
			t.Errorf("%s was not replaced", guest.Server)
		}
	}
	if len(after) != len(before) {
		t.Errorf("there were %d servers, and are %d", len(before), len(after))
	}
	h.Run("plumb validate cluster --wait %s; plumb export kubeconfig --admin", patience)
	expect(t, h.Run(identity), objects)
	expect(t, h.Run("plumb rolling-update cluster"), "No server needs replacing")
	podsResolveNames(t, h)
	podsReachEachOther(t, h)
	theLoadBalancerAnswers(t, h)
}
