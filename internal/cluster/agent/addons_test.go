package agent

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cluster/addons"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/cloudsecret"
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
	must(cloudsecret.StoreCredential(t.Context(), client, bootstrap.Credential{AuthURL: "https://cloud.example/v3", ID: "first", Secret: `a"b\c`}))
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
	must(cloudsecret.StoreCredential(t.Context(), client, bootstrap.Credential{AuthURL: "https://cloud.example/v3", ID: "second", Secret: `a"b\c`}))
	check(t, addons.Create(t.Context(), client, addonsOf(t, "cloudControllerManager: {image: older}")))
	check(t, first.reconcile(t.Context()))
	text := must(cloudsecret.Config(t.Context(), client))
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

func TestTheStorageDriverKeepsTheCredentialOnTheControlPlane(t *testing.T) {
	storage := func(settings string) []addons.Addon {
		all := addonsOf(t, "cloudConfig: {openstack: {blockStorage: {enabled: true, "+settings+"}}}\negressProxy: {httpProxy: {host: proxy.example}}\nmetricsServer: {enabled: true}")
		return all[len(all)-2:]
	}
	defaultClasses := func() (zones []string) {
		for _, class := range must(client.StorageV1().StorageClasses().List(t.Context(), metav1.ListOptions{})).Items {
			if class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" && class.Provisioner == "cinder.csi.openstack.org" {
				zones = append(zones, class.Parameters["availability"])
			}
		}
		return zones
	}
	in := newInstaller(t, storage("createStorageClass: false"))
	check(t, in.reconcile(t.Context()))
	if zones := defaultClasses(); zones != nil {
		t.Errorf("createStorageClass: false has created %q", zones)
	}
	must(client.StorageV1().CSIDrivers().Get(t.Context(), "cinder.csi.openstack.org", metav1.GetOptions{}))
	hasSecret := func(v corev1.Volume) bool { return v.Secret != nil }
	controller, node := daemon(t, "csi-cinder-controllerplugin").Spec, daemon(t, "csi-cinder-nodeplugin").Spec
	if _, isPinned := controller.NodeSelector["node-role.kubernetes.io/control-plane"]; !isPinned || !slices.ContainsFunc(controller.Volumes, hasSecret) ||
		!slices.Contains(controller.Containers[0].Args, "--cluster=c-test") || len(controller.Containers[0].Env) == 0 {
		t.Errorf("the controller's pod is %v", controller)
	}
	if slices.ContainsFunc(node.Volumes, hasSecret) || *node.AutomountServiceAccountToken {
		t.Errorf("the nodes' pod is %v", node)
	}

	t.Log("A zone can be chosen later, although a StorageClass's parameters cannot change.")
	for _, settings := range []string{"", "override-volume-az: nova"} {
		setAddons(t, storage(settings))
		check(t, in.reconcile(t.Context()))
	}
	settings := must(client.CoreV1().ConfigMaps("kube-system").Get(t.Context(), "csi-cinder", metav1.GetOptions{})).Data["storage.conf"]
	if zones := defaultClasses(); !slices.Equal(zones, []string{"", "nova"}) || !strings.Contains(settings, "ignore-volume-az = true") {
		t.Errorf("the default classes have the zones %q, and the driver has\n%s", zones, settings)
	}

	t.Log("A new credential restarts the controller, also after the add-on is applied again.")
	check(t, cloudsecret.RestartConsumers(t.Context(), client, "another"))
	setAddons(t, storage("csiTopologySupport: true"))
	check(t, in.reconcile(t.Context()))
	if pod := daemon(t, "csi-cinder-controllerplugin"); pod.Annotations["plumb.dev/credential"] != "another" || !slices.Contains(pod.Spec.Containers[0].Args, "--with-topology=true") {
		t.Errorf("the controller's pod is %v", pod)
	}
}
