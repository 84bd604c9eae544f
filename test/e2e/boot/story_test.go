package boot

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/boottest"
)

// The guests boot with swap on and without Kubernetes' modules. A kubelet starts only if that is put right, at every boot.
func TestServersPrepareTheirKernelsAtEveryBoot(t *testing.T) {
	h := boottest.New(t, "test-boot", qemu{os.Getenv("PLUMB_TEST_GUEST"), map[*boottest.Guest]*exec.Cmd{}})
	h.Run(`plumb create cluster --zones az1 --node-count 1 --image lab-image --node-size small --control-plane-size medium --os-ext-net public \
  --dry-run -o yaml | sed '0,/^spec:/{/^spec:/r testdata/slow.yaml
}' | plumb create -f -
plumb edit cluster --set spec.cloudConfig.openstack.blockStorage.enabled=false --set spec.etcdClusters[0].heartbeatInterval=1s --set spec.etcdClusters[0].leaderElectionTimeout=10s \
  --set spec.cloudControllerManager.leaderElection.leaderElect=false
plumb update cluster --yes`)
	h.Run("plumb validate cluster --wait 25m; plumb export kubeconfig --admin")

	t.Log("Each server loses its power, and comes back to the same cluster.")
	const identity = "kubectl get namespace kube-system -o 'jsonpath={.metadata.uid}'"
	cluster := h.Run(identity)
	for _, guest := range h.Guests("") {
		bootID := fmt.Sprintf("kubectl get node %s-%s -o 'jsonpath={..bootID}'", guest.Server, guest.ID[:8])
		before := h.Run("%s", bootID)
		h.PowerOff(guest)
		h.PowerOn(guest)
		h.Await(15*time.Minute, func() error {
			after, err := h.Try("%s", bootID)
			if err == nil && after == before {
				return fmt.Errorf("the kubelet of %s has not reported its new boot", guest.Server)
			}
			return err
		})
	}
	h.Run("plumb validate cluster --wait 15m")
	if now := h.Run(identity); now != cluster {
		t.Errorf("kube-system was %s, and is %s", cluster, now)
	}
}
