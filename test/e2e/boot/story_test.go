package boot

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// run runs a user's commands, and looks after the guests meanwhile.
func (h *host) run(format string, args ...any) string {
	h.Helper()
	script, began := fmt.Sprintf(format, args...), time.Now()
	h.Log("$ " + script)
	var out bytes.Buffer
	cmd := exec.CommandContext(h.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + h.folder, "OS_CLOUD=test", "PLUMB_STATE=" + h.folder + "/state", "PLUMB_CLUSTER=demo.k8s.local"}
	cmd.Stdout = io.MultiWriter(&out, h.Output())
	cmd.Stderr = cmd.Stdout
	ended := make(chan error, 1)
	go func() { ended <- cmd.Run() }()
	for {
		select {
		case err := <-ended:
			h.must(err)
			h.Logf("(%s)", time.Since(began).Round(time.Second))
			return out.String()
		case <-time.After(2 * time.Second):
			h.sync()
		}
	}
}

func (h *host) expect(text string, phrases ...string) {
	h.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			h.Fatalf("%q is not in:\n%s", phrase, text)
		}
	}
}

// servedFrom asks the NodePort of each Node, and returns the name of the Node that the pod runs on.
func (h *host) servedFrom() (node string) {
	h.run("kubectl rollout status deployment/web --timeout 10m")
	client := &http.Client{Timeout: 10 * time.Second}
	for address := range strings.FieldsSeq(h.run(`kubectl get nodes -o 'jsonpath={..addresses[?(@.type=="InternalIP")].address}'`)) {
		for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(2 * time.Second) {
			response, err := client.Get("http://" + address + ":30080/")
			h.sync()
			if err == nil {
				body, _ := io.ReadAll(response.Body)
				response.Body.Close()
				node = strings.TrimSpace(string(body))
				break
			} else if time.Now().After(deadline) {
				h.Fatal(err)
			}
		}
		h.Logf("%s answers from %s", address, node)
	}
	return node
}

func newHost(t *testing.T) *host {
	assets := os.Getenv("PLUMB_TEST_GUEST")
	if assets == "" {
		t.Skip("make test-boot runs this")
	}
	h := &host{T: t, assets: assets, folder: t.TempDir(), firstSeen: map[string]time.Time{}, guests: map[string]*exec.Cmd{}, relayed: map[string]string{}}
	h.sh(`[ "$(ip -o link | grep -c ' state UP')" = 0 ] # not the machine's own namespace
		ip link set lo up; ip address add %s/32 dev lo; ip link add cloud up type bridge; echo 1 >/proc/sys/net/ipv4/ip_forward`, outside)
	h.cloud = cloudtest.NewSandbox(t, cloudtest.Member)
	h.serveMirror(outside + ":5001")
	keystone, err := url.Parse(h.cloud.Credentials.AuthURL)
	h.must(err)
	h.relay(outside+":5000", func() string { return keystone.Host })
	login := h.cloud.Credentials
	h.must(os.MkdirAll(h.folder+"/.config/openstack", 0o755))
	h.must(os.WriteFile(h.folder+"/.config/openstack/clouds.yaml", fmt.Appendf(nil,
		"clouds: {test: {auth: {auth_url: 'http://%s:5000%s', username: %s, password: %s, project_name: %s, user_domain_name: %s, project_domain_name: %s}}}",
		outside, keystone.Path, login.Username, login.Password, login.ProjectName, login.UserDomain, login.ProjectDomain), 0o600))
	t.Cleanup(func() {
		consoles, _ := filepath.Glob(h.folder + "/*/console.log")
		for _, console := range consoles {
			if text, _ := os.ReadFile(console); t.Failed() {
				t.Logf("%s ends:\n%s", console, text[max(0, len(text)-6000):])
			}
		}
	})
	return h
}

func TestServersBecomeAClusterAndAreReplacedWhileItRuns(t *testing.T) {
	h := newHost(t)
	h.run(`plumb create cluster --zones az1 --node-count 1 --image lab-image --node-size small --control-plane-size medium --os-ext-net public \
  --controller-image %s:5001/plumb-controller:test --dry-run -o yaml | sed '0,/^spec:/{/^spec:/r testdata/slow.yaml
}' | plumb create -f -
plumb edit cluster --set spec.etcdClusters[0].version=3.4.16 --set spec.etcdClusters[0].heartbeatInterval=1s --set spec.etcdClusters[0].leaderElectionTimeout=10s \
  --set spec.cloudControllerManager.leaderElection.leaderElect=false
plumb edit ig nodes-az1 --set spec.nodeLabels.team=shop --set spec.taints=team=shop:PreferNoSchedule
plumb update cluster --yes`, outside)
	h.run("plumb validate cluster --wait 15m")
	h.run("plumb export kubeconfig --admin; kubectl apply -f testdata/web.yaml; kubectl get nodes -o wide --show-labels")
	first := h.servedFrom()
	h.expect(first, "nodes-az1-1-")
	h.expect(h.run("kubectl get node %s -o 'jsonpath={.metadata.labels.team} {.spec.taints[*].effect}'", first), "shop PreferNoSchedule")

	t.Log("A security group restarts nothing.")
	running := slices.Sorted(maps.Keys(h.guests))
	h.cloud.Create(cloudtest.SecurityGroup, "{name: monitoring}")
	h.expect(h.run("plumb edit ig nodes-az1 --set spec.additionalSecurityGroups=monitoring; plumb update cluster --yes; plumb rolling-update cluster"), "No server needs replacing")
	h.sync()
	if !slices.Equal(slices.Sorted(maps.Keys(h.guests)), running) || h.boots != 2 {
		t.Fatalf("the guests were %v, and after %d boots are %v", running, h.boots, h.guests)
	}

	t.Log("A kubelet's settings take a new node.")
	h.expect(h.run("plumb edit ig nodes-az1 --set spec.kubelet.maxPods=42; plumb update cluster --yes; plumb rolling-update cluster"), "nodes-az1-1: outdated by kubelet")
	h.run("plumb rolling-update cluster --yes")
	second := h.servedFrom()
	h.expect(second, "nodes-az1-2-")
	if nodes := h.run("kubectl get nodes -o 'custom-columns=:.metadata.name,:.status.capacity.pods' | tr -s ' '"); strings.Contains(nodes, first) {
		t.Fatalf("the old Node is left:\n%s", nodes)
	} else {
		h.expect(nodes, second+" 42")
	}

	t.Log("The only server of the control plane comes back on its volume, to the same cluster.")
	const identity = "kubectl get namespace/kube-system deployment/web -o 'jsonpath={..metadata.uid}'"
	before := h.run(identity)
	h.run("plumb delete instance control-plane-az1-1 --yes --validation-timeout 25m")
	h.expect(h.run(identity), before)
	h.expect(h.servedFrom(), second)
	h.run("plumb validate cluster --wait 5m; plumb delete cluster demo.k8s.local --yes")
}
