package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/boottest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// patience bounds each wait. It is for a busy machine, and says nothing of how long a step should take.
const patience = 4 * time.Minute

const (
	controlPlane = "control-plane-"
	workers      = "nodes-"
)

// commonFlags are those that any user gives, and what the mirror needs.
const commonFlags = `--zones az1 --control-plane-count 3 --node-count 2 --node-size small --control-plane-size medium --os-ext-net public \
  --control-plane-image debian-12 --node-image debian-13 \
  --set spec.assets.fileRepository=http://` + boottest.Mirror + ` --set spec.assets.containerRegistry=` + boottest.Mirror

// createFlags leave out the CSI driver, whose images the mirror does not have.
const createFlags = commonFlags + " --set spec.cloudConfig.openstack.blockStorage.enabled=false"

// create builds a cluster with the DaemonSet web, and returns how long it took until it was valid.
func create(t *testing.T, h *boottest.Host, flags string) time.Duration {
	began := time.Now()
	h.Run("plumb create cluster %s %s --yes", createFlags, flags)
	h.Run("plumb validate cluster --wait 8m --interval 5s")
	took := time.Since(began)
	t.Logf("From create to valid: %.0f s", took.Seconds())
	h.Run("plumb export kubeconfig --admin; kubectl apply -f testdata/web.yaml")
	return took
}

func newHost(t *testing.T) *boottest.Host {
	return boottest.New(t, "test-cluster", boottest.Containers{}, "debian-12", "debian-13", "debian-12-containerd")
}

// TestTheDefaultCluster shares one cluster among its steps. Each can run by itself.
func TestTheDefaultCluster(t *testing.T) {
	h := newHost(t)
	creation := create(t, h, auditFlags)

	h.Step("Systems", bothSystemsAreNodes)
	h.Step("DNS", podsResolveNames)
	h.Step("PodToPod", podsReachEachOther)
	h.Step("LoadBalancer", theLoadBalancerAnswers)
	h.Step("UsedToken", usedTokensAreRefused)
	h.Step("Anonymous", anonymousRequestsReachOnlyHealthChecks)
	h.Step("Audit", requestsAreAudited)
	h.Step("Encryption", secretsAreEncryptedInEtcd)
	h.Step("MetadataRule", everyServerHasTheMetadataRule)
	h.Step("Restart", serversComeBackWithTheMetadataRule)
	h.Step("Restore", func(t *testing.T, h *boottest.Host) { restoreAfterLosing(t, h, 3, creation) })
	if !t.Failed() {
		h.Step("Delete", deletingLeavesNothing)
	}
}

func nodeName(guest *boottest.Guest) string { return guest.Server + "-" + guest.ID[:8] }

func expect(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

// awaitOutput repeats a command until it succeeds and prints the phrase.
func awaitOutput(h *boottest.Host, phrase, format string, args ...any) {
	h.Await(patience, func() error {
		out, err := h.Try(format, args...)
		if err == nil && !strings.Contains(out, phrase) {
			return fmt.Errorf("%s: %q is not in:\n%s", fmt.Sprintf(format, args...), phrase, out)
		}
		return err
	})
}

func awaitCondition(h *boottest.Host, what string, holds func() bool) {
	h.Await(patience, func() error {
		if !holds() {
			return errors.New("waiting until " + what)
		}
		return nil
	})
}

func expectRefusal(t *testing.T, h *boottest.Host, command, phrase string) {
	t.Helper()
	if out, err := h.Try("%s", command); err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("%s ends with %v, want a refusal with %q:\n%s", command, err, phrase, out)
	}
}

func bothSystemsAreNodes(t *testing.T, h *boottest.Host) {
	h.Run("kubectl get nodes -o wide")
	for prefix, want := range map[string]struct {
		count  int
		system string
	}{controlPlane: {3, "Debian GNU/Linux 12"}, workers: {2, "Debian GNU/Linux 13"}} {
		guests := h.Guests(prefix)
		if len(guests) != want.count {
			t.Errorf("%d servers are named %s…, want %d", len(guests), prefix, want.count)
		}
		for _, guest := range guests {
			node := h.Run(`kubectl get node %s -o 'jsonpath={.spec.providerID} {..osImage} {..containerRuntimeVersion}{"\n"}'`, nodeName(guest))
			expect(t, node, guest.ID, want.system, "containerd://2.")
		}
	}
}

type pod struct{ name, address, node string }

// webPods waits for the pod on each Node.
func webPods(t *testing.T, h *boottest.Host) []pod {
	h.Run("kubectl rollout status daemonset/web --timeout %s", patience)
	var pods []pod
	for line := range strings.Lines(h.Run("kubectl get pods -l app=web --no-headers -o custom-columns=:.metadata.name,:.status.podIP,:.spec.nodeName")) {
		fields := strings.Fields(line)
		// The pod of a deleted Node lingers for a minute.
		if slices.ContainsFunc(h.Guests(""), func(guest *boottest.Guest) bool { return nodeName(guest) == fields[2] }) {
			pods = append(pods, pod{fields[0], fields[1], fields[2]})
		}
	}
	if len(pods) != len(h.Guests("")) {
		t.Fatalf("there are %d pods for %d servers", len(pods), len(h.Guests("")))
	}
	return pods
}

func podsResolveNames(t *testing.T, h *boottest.Host) {
	address := h.Run("kubectl get service web -o 'jsonpath={.spec.clusterIP}'")
	for _, from := range webPods(t, h) {
		awaitOutput(h, "Address: "+address+"\n", "kubectl exec %s -- busybox nslookup -type=a web.default.svc.cluster.local", from.name)
	}
}

func podsReachEachOther(t *testing.T, h *boottest.Host) {
	pods := webPods(t, h)
	for _, from := range pods {
		for _, to := range pods {
			// busybox's wget crashes where there is no C library.
			awaitOutput(h, to.node, `kubectl exec %s -- busybox sh -c 'busybox printf "GET / HTTP/1.0\r\n\r\n" | busybox nc -w 3 %s 8080'`, from.name, to.address)
		}
	}
}

func theLoadBalancerAnswers(t *testing.T, h *boottest.Host) {
	address := serviceAddress(h, "web")
	if floating := h.Cloud.Query(cloudtest.FloatingIP, "floating_ip_address="+address); len(floating) != 1 {
		t.Fatalf("the Service's address %s is not a floating IP of the project", address)
	}
	for _, to := range webPods(t, h) {
		awaitOutput(h, to.node, "for try in {1..10}; do curl -fsS --max-time 3 http://%s/; done", address)
	}
}

func deletingLeavesNothing(t *testing.T, h *boottest.Host) {
	h.Run("plumb delete cluster %s --yes", boottest.Cluster)
	expect(t, h.Run("plumb get backups"), "Glance (of a deleted cluster)")
	h.Run("plumb delete cluster %s --retained --delete-backups --yes", boottest.Cluster)
	if left := append(h.Cloud.Everything(), h.Cloud.Query(cloudtest.Image, "os_hidden=true")...); len(left) > 0 {
		t.Errorf("the project still has %v", left)
	}
}
