package spec

import (
	"strings"
	"testing"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/object/manifest"
)

// clusterWith returns a Cluster whose spec has the given fields, from line 8 on.
func clusterWith(fields ...string) string {
	return `apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: a.example}
spec:
  kubernetesApiAccess: [192.0.2.0/24]
  subnets: [{name: a, type: Private, cidr: 10.0.0.0/24}]
  etcdClusters: [{name: main, etcdMembers: [{name: a, instanceGroup: master}]}]
  ` + strings.Join(fields, "\n  ") + "\n"
}

const masterGroup = `apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: master}
spec:
  role: Master
  image: debian
  machineType: medium
  subnets: [a]
`

// built returns a cluster that has been built, with these manifests as they are.
func built(cluster, group string) *store.Cluster {
	return &store.Cluster{Name: "a.example", ProjectDigest: "built", Documents: []store.Document{
		{Kind: api.KindCluster, Name: "a.example", Text: cluster}, {Kind: api.KindInstanceGroup, Name: "master", Text: group},
	}}
}

// propose stores a manifest in a cluster, or with nil in a new one that has masterGroup.
func propose(t *testing.T, was *store.Cluster, text string) (*Spec, manifest.Problems, error) {
	t.Helper()
	if was == nil {
		was, text = &store.Cluster{Name: "a.example"}, text+"---\n"+masterGroup
	}
	objects, problems := manifest.ParseStored(manifest.File{Name: "a.yaml", Text: text})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return Propose(was, was, objects...)
}

func TestDefaultsAreStoredOnceAndThenKept(t *testing.T) {
	pinned := built(clusterWith("kubernetesVersion: 1.33.4", "containerd: {version: 2.1.5}", "encryptionConfig: true", "networking: {calico: {version: v3.29.0}}"), masterGroup)
	const today = bootstrap.DefaultVersion + " " + bootstrap.DefaultContainerdVersion
	for name, c := range map[string]struct {
		was    *store.Cluster
		fields []string
		want   string
	}{
		"new":                  {nil, []string{"networking: {cilium: {}}"}, today + " " + bootstrap.DefaultCiliumVersion + " true"},
		"new, with 1.35":       {nil, []string{"kubernetesVersion: 1.35.2"}, "1.35.2 2.3.9 true"},
		"new, with aliases":    {nil, []string{"kubelet: &empty {}", "containerd: *empty"}, today + " true"},
		"new, with its own":    {nil, []string{"kubernetesVersion: 1.33.4", "encryptionConfig: false", "containerd: {skipInstall: true}"}, "1.33.4 false"},
		"new, with a provider": {nil, []string{"kubeAPIServer: {encryptionProviderConfig: /etc/kubernetes/pki/own.yaml}"}, today},
		"replaced":             {pinned, []string{"networking: {calico: {}}"}, "1.33.4 2.1.5 v3.29.0 true"},
		"with another network": {pinned, []string{"networking: {flannel: {}}", "encryptionConfig: false"}, "1.33.4 2.1.5 " + bootstrap.DefaultFlannelVersion + " false"},
		"stored without them":  {built(clusterWith("networking: {calico: {}}"), masterGroup), []string{"networking: {calico: {}}"}, ""},
	} {
		s, _, err := propose(t, c.was, clusterWith(c.fields...))
		if err == nil {
			s, err = Read(&store.Cluster{Documents: s.Documents()})
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		got := []string{s.Spec.KubernetesVersion, s.Spec.Containerd.Version}
		if release := releaseOf(s.Spec.Networking); release != nil {
			got = append(got, release.Version)
		}
		if encrypts := s.Spec.EncryptionConfig; encrypts != nil {
			got = append(got, map[bool]string{true: "true", false: "false"}[*encrypts])
		}
		if text := strings.Join(strings.Fields(strings.Join(got, " ")), " "); text != c.want {
			t.Errorf("%s: %q is stored, want %q", name, text, c.want)
		}
	}
}

func TestFlannelsUDPBackendIsOnlyKept(t *testing.T) {
	udp := clusterWith("networking: {flannel: {backend: udp}}")
	if _, _, err := propose(t, nil, udp); err == nil || !strings.Contains(err.Error(), "a.yaml:8: Cluster/a.example: spec.networking.flannel.backend") {
		t.Errorf("a new cluster gets %v", err)
	}
	if _, _, err := propose(t, built(udp, masterGroup), udp+"  sshAccess: [192.0.2.0/24]\n"); err != nil {
		t.Error(err)
	}
}

func TestAClusterCannotLoseTheKeyOfItsSecrets(t *testing.T) {
	own := clusterWith("kubeAPIServer: {encryptionProviderConfig: /etc/kubernetes/pki/own.yaml}")
	for field, isRefused := range map[string]bool{"encryptionConfig: true": true, "encryptionConfig: false": false} {
		if _, _, err := propose(t, built(clusterWith(field), masterGroup), own); (err != nil) != isRefused {
			t.Errorf("after %s: %v", field, err)
		}
	}
}
