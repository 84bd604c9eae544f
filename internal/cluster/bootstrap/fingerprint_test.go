package bootstrap

import (
	"strings"
	"testing"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// Servers in the field carry these. If one changes, upgrading Plumb replaces them all: fix the code, never the value.
func TestFingerprintsNeverChange(t *testing.T) {
	for _, c := range []struct {
		role  api.Role
		specs [2]string
		want  string
	}{
		{api.RoleNode, [2]string{}, "aifimtpnhafwwmrh2seiusjydubbvx5oho4"},
		{api.RoleControlPlane, [2]string{}, "aifimtpcqjtfcyek7ayxznhafwwmrghodxrsjydubbvx5oho4"},
		{api.RoleNode, everySetting, "aifimtpfuoq4adkspaznhlyle44mnpwmaqbrh2seiusjydubbtff4i66uk5o3q2vbubqyy"},
		{api.RoleControlPlane, everySetting, "aifimtpcpnguoqej6x4pif4jetevklru4bslyle44mnpwmaqbrghodxrsjydubbtff4i66uk5o3q2vbubqyy"},
		{api.RoleBastion, [2]string{}, ""},
	} {
		if got := server(t, c.role, c.specs).Fingerprint(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.role, got, c.want)
		}
	}
}

func TestServersWithoutTheSecurityFixAreOutdatedByIt(t *testing.T) {
	for role, earlier := range map[api.Role]string{api.RoleNode: "aifimtpnhafwwmrh2seiuvx5oho4", api.RoleControlPlane: "aifimtpcgabs3aek7ayxzmw5yh6hnhicvmprghodxrvx5oho4"} {
		now := server(t, role, [2]string{}).Fingerprint()
		if got := strings.Join(Differences(earlier, now), ", "); got != "the boot scripts (a security fix)" || HasAgent(earlier) || !HasAgent(now) {
			t.Errorf("a %s is outdated by %q", role, got)
		}
	}
}

func TestAnEditOutdatesOnlyTheServersThatItReaches(t *testing.T) {
	for _, c := range []struct{ cluster, group, node, controlPlane string }{
		{group: "{minSize: 7, additionalSecurityGroups: [a], rollingUpdate: {maxSurge: 2}, cloudLabels: {a: b}}"},
		{cluster: "{assets: {fileRepository: 'https://files.example'}, sshAccess: [192.0.2.0/24]}"},
		{cluster: "{kubernetesVersion: v" + DefaultVersion + ", podCIDR: " + DefaultPodCIDR + ", networking: {kubenet: {}}, kubelet: {}}"},
		{cluster: "kubernetesVersion: 1.35.0", node: "kubernetesVersion", controlPlane: "kubernetesVersion"},
		{cluster: "masterKubelet: {maxPods: 9}", controlPlane: "kubelet"},
		{cluster: "kubeAPIServer: {logLevel: 4}", controlPlane: "the control plane's settings"},
		{cluster: "{cloudControllerManager: {image: next}, kubeProxy: {proxyMode: nftables}, kubeDNS: {enabled: false}}"},
		{cluster: "encryptionConfig: true", controlPlane: "encryptionConfig"},
		{cluster: "sysctlParameters: [vm.swappiness=1]", node: "the host's settings", controlPlane: "the host's settings"},
		{cluster: "fileAssets: [{name: a, content: a, roles: [Node]}]", node: "fileAssets"},
		{group: "{taints: ['a:NoSchedule'], nodeLabels: {a: b}}", node: "nodeLabels, taints", controlPlane: "nodeLabels, taints"},
	} {
		for role, want := range map[api.Role]string{api.RoleNode: c.node, api.RoleControlPlane: c.controlPlane} {
			was, is := server(t, role, [2]string{}), server(t, role, [2]string{c.cluster, c.group})
			if got := strings.Join(Differences(was.Fingerprint(), is.Fingerprint()), ", "); got != want {
				t.Errorf("%s%s outdates a %s by %q, want %q", c.cluster, c.group, role, got, want)
			}
		}
	}
}
