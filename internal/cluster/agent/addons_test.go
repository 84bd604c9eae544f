package agent

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cluster/addons"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/test/harness/kubetest"
)

func addonsOf(t *testing.T, spec string) []addons.Addon {
	s := bootstrap.Server{Cluster: &api.Cluster{}, Group: &api.InstanceGroup{}, Owner: "c-test", RouterID: "a-router", HasSpareNode: true}
	check(t, yaml.UnmarshalStrict([]byte("serviceClusterIPRange: 10.96.0.0/16\n"+spec), &s.Cluster.Spec))
	s.Cluster.Name, s.Group.Spec.Role = "shop.example", api.RoleControlPlane
	return s.Addons()
}

// newInstaller starts from a cluster whose first server has just recorded its add-ons.
func newInstaller(t *testing.T, initial []addons.Addon) *installer {
	_ = client.CoreV1().ConfigMaps("kube-system").Delete(t.Context(), addons.RecordName, metav1.DeleteOptions{})
	check(t, addons.Create(t.Context(), client, initial))
	return &installer{client: client, kubeconfig: kubetest.Kubeconfig(t, apiServer.Config), address: "192.0.2.1", pauseImage: "registry.example/pause:3", log: silent}
}

func setAddons(t *testing.T, desired []addons.Addon) {
	check(t, addons.Update(t.Context(), client, func(r *addons.Record) { r.Desired = desired }))
}

func daemon(t *testing.T, name string) corev1.PodTemplateSpec {
	return must(client.AppsV1().DaemonSets("kube-system").Get(t.Context(), name, metav1.GetOptions{})).Spec.Template
}

func stateOf(t *testing.T, name string) addons.State {
	record := must(addons.Read(t.Context(), client))
	addon, _ := record.Find(name)
	return record.StatusOf(addon).State
}

func TestAddonsFollowTheRecordAndNotTheServer(t *testing.T) {
	if _, err := exec.LookPath("kubeadm"); err != nil {
		t.Skip("only conda-forge's assets have kubeadm")
	}
	node := must(client.CoreV1().Nodes().Create(t.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "control-plane", Labels: map[string]string{"node-role.kubernetes.io/control-plane": ""}},
		Status:     corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{KubeletVersion: "v1.34.1"}},
	}, metav1.CreateOptions{}))
	check(t, storeCredential(t.Context(), client, bootstrap.Credential{AuthURL: "https://cloud.example/v3", ID: "first", Secret: `a"b\c`}))
	first := newInstaller(t, addonsOf(t, "kubernetesVersion: 1.34.1"))
	check(t, first.reconcile(t.Context()))

	manager := daemon(t, "cloud-controller-manager").Spec
	if c := manager.Containers[0]; c.Image != "registry.example/pause:3" || c.Command[0] != "/plumb-controller" || len(manager.Volumes) != 3 {
		t.Errorf("without an image, the manager's pod is %v", manager)
	}
	dns := must(client.AppsV1().Deployments("kube-system").Get(t.Context(), "coredns", metav1.GetOptions{})).Spec.Template.Spec
	if len(dns.Containers) != 1 || *dns.TopologySpreadConstraints[0].MinDomains != 2 {
		t.Errorf("CoreDNS's pod is %v", dns)
	}

	t.Log("A new server brings its credential, and leaves the add-ons and the manager's settings alone.")
	check(t, storeCredential(t.Context(), client, bootstrap.Credential{AuthURL: "https://cloud.example/v3", ID: "second", Secret: `a"b\c`}))
	check(t, addons.Create(t.Context(), client, addonsOf(t, "cloudControllerManager: {image: older}")))
	check(t, first.reconcile(t.Context()))
	text := must(client.CoreV1().Secrets("kube-system").Get(t.Context(), cloudSecret, metav1.GetOptions{})).Data["cloud.conf"]
	if conf, _ := config.ReadCloudConf("cloud.conf", text, func(string) string { return "" }); conf == nil ||
		conf.Global.ApplicationCredentialID != "second" || conf.Global.ApplicationCredentialSecret != `a"b\c` || !strings.Contains(string(text), "a-router") {
		t.Errorf("cloud.conf is\n%s", text)
	}
	if image := daemon(t, "cloud-controller-manager").Spec.Containers[0].Image; image != "registry.example/pause:3" {
		t.Errorf("the manager now runs %s", image)
	}

	t.Log("A changed record is followed, but kube-proxy never runs ahead of the control plane.")
	before := daemon(t, "kube-proxy")
	setAddons(t, addonsOf(t, "kubernetesVersion: 1.34.3\nkubeProxy: {proxyMode: nftables}\ncloudControllerManager: {image: newer}"))
	check(t, first.reconcile(t.Context()))
	manager = daemon(t, "cloud-controller-manager").Spec
	if c := manager.Containers[0]; c.Image != "newer" || len(c.Command) > 0 || len(manager.Volumes) != 1 {
		t.Errorf("with an image, the manager's pod is %v", manager)
	}
	if image := daemon(t, "kube-proxy").Spec.Containers[0].Image; !strings.HasSuffix(image, ":v1.34.1") || stateOf(t, "kube-proxy") != addons.Waiting {
		t.Errorf("kube-proxy runs %s, and is %s", image, stateOf(t, "kube-proxy"))
	}

	node.Status.NodeInfo.KubeletVersion = "v1.34.3"
	must(client.CoreV1().Nodes().UpdateStatus(t.Context(), node, metav1.UpdateOptions{}))
	check(t, first.reconcile(t.Context()))
	after, settings := daemon(t, "kube-proxy"), must(client.CoreV1().ConfigMaps("kube-system").Get(t.Context(), "kube-proxy", metav1.GetOptions{}))
	if !strings.HasSuffix(after.Spec.Containers[0].Image, ":v1.34.3") || !strings.Contains(settings.Data["config.conf"], "mode: nftables") ||
		after.Annotations["plumb.dev/settings"] == before.Annotations["plumb.dev/settings"] {
		t.Errorf("kube-proxy is %v, with\n%s", after, settings.Data["config.conf"])
	}
}

func flannelManifest(version string) string {
	return `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: kube-flannel-ds, namespace: kube-system}, spec: {selector: {matchLabels: {app: flannel}},
  template: {metadata: {labels: {app: flannel}}, spec: {containers: [{name: flannel, image: "flannel:` + version + `", args: [10.244.0.0/16]}]}}}}`
}

func TestAPodNetworkThatWasThereIsChangedOnlyByAnEdit(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "---\n"+flannelManifest(filepath.Base(filepath.Dir(r.URL.Path))))
	}))
	defer mirror.Close()
	flannel := func(version, checksums string) []addons.Addon {
		all := addonsOf(t, fmt.Sprintf("networking: {flannel: {version: %s}}\nassets: {fileRepository: %q, checksums: {%s}}", version, mirror.URL, checksums))
		return all[len(all)-1:]
	}
	runs := func(image, podCIDR string, state addons.State) {
		t.Helper()
		if c := daemon(t, "kube-flannel-ds").Spec.Containers[0]; c.Image != image || c.Args[0] != podCIDR || stateOf(t, "flannel") != state {
			t.Fatalf("Flannel runs %s for %s, and is %s", c.Image, c.Args[0], stateOf(t, "flannel"))
		}
	}
	in := newInstaller(t, flannel("v0.27.4", ""))
	check(t, in.apply(t.Context(), t.TempDir(), "---\n"+flannelManifest("upgraded-by-hand")))
	check(t, in.reconcile(t.Context()))
	runs("flannel:upgraded-by-hand", "10.244.0.0/16", addons.Installed)

	setAddons(t, flannel("v0.28.0", "flannel: "+strings.Repeat("a", 64)))
	if err := in.reconcile(t.Context()); err == nil || !strings.Contains(err.Error(), "does not have the SHA-256") {
		t.Errorf("with a wrong checksum: %v", err)
	}
	runs("flannel:upgraded-by-hand", "10.244.0.0/16", addons.Failed)

	setAddons(t, flannel("v0.28.0", fmt.Sprintf(`flannel: "%x"`, sha256.Sum256([]byte("---\n"+flannelManifest("v0.28.0"))))))
	check(t, in.reconcile(t.Context()))
	runs("flannel:v0.28.0", bootstrap.DefaultPodCIDR, addons.Installed)

	t.Log("Installing everything again undoes an upgrade by hand.")
	check(t, in.apply(t.Context(), t.TempDir(), "---\n"+flannelManifest("upgraded-by-hand")))
	check(t, addons.Reset(t.Context(), client, flannel("v0.28.0", "")))
	check(t, in.reconcile(t.Context()))
	runs("flannel:v0.28.0", bootstrap.DefaultPodCIDR, addons.Installed)
}
