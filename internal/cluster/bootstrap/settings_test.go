package bootstrap

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/cluster/store"
)

func settingsByPath(s Server, secrets Secrets) map[string]string {
	files := map[string]string{}
	for _, f := range s.settingsFiles(secrets) {
		files[f.Path] = f.Content
	}
	return files
}

func TestAPodGetsOnlyWhatItsFlagsNeed(t *testing.T) {
	const own = "/etc/plumb/apiserver Directory ro"
	for settings, want := range map[string][]string{
		"{}":                  {own},
		"{auditLogPath: '-'}": {own},
		"{auditLogPath: /var/log/audit/api.log, auditPolicyFile: /srv/policy.yaml}":        {own, "/srv/policy.yaml File ro", "/var/log/audit DirectoryOrCreate rw"},
		"{auditLogPath: /srv/audit/api.log, auditWebhookConfigFile: /srv/audit/hook.yaml}": {own, "/srv/audit DirectoryOrCreate rw"},
		"{admissionControlConfigFile: /srv/api/a.yaml, tokenAuthFile: /srv/api/b/tokens}":  {own, "/srv/api Directory ro"},
		"{admissionControlConfigFile: /etc/kubernetes/a.yaml}":                             {"/etc/kubernetes/a.yaml File ro", own},
		"{extraArgs: {token-auth-file: /srv/tokens}}":                                      {own, "/srv/tokens File ro"},
		"{tokenAuthFile: /etc/kubernetes/pki/tokens}":                                      {own},
	} {
		var got []string
		for _, v := range server(t, api.RoleControlPlane, [2]string{"kubeAPIServer: " + settings}).clusterConfiguration().APIServer.ExtraVolumes {
			got = append(got, fmt.Sprint(v.HostPath, " ", v.PathType, " ", map[bool]string{true: "ro", false: "rw"}[v.ReadOnly]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s mounts %q, want %q", settings, got, want)
		}
	}
}

// Clusters' Secrets are encrypted with this key. If it changes, they are lost: fix the code, never the value.
func TestTheEncryptionKeyNeverChanges(t *testing.T) {
	secrets := Secrets{Keyring: store.Keyring{{EtcdCA: store.Authority{Key: "the key of etcd's CA"}}}}
	wantPhrases(t, server(t, api.RoleControlPlane, [2]string{}).encryption(secrets), `{"secretbox": {"keys": [{"name": "plumb-1", "secret": "OhgbZR5BK5g9N1Fu0uqK/D4Cal3kydaiVlOC2GsyBZk="}]}}`)
}

func TestOnlyTheControlPlaneGetsTheEncryptionKey(t *testing.T) {
	if files := settingsByPath(server(t, api.RoleNode, [2]string{"encryptionConfig: true"}), Secrets{}); len(files) > 0 {
		t.Errorf("a worker gets %q", slices.Collect(maps.Keys(files)))
	}
	s := server(t, api.RoleControlPlane, [2]string{"{encryptionConfig: true, kubeAPIServer: {encryptionProviderConfig: /srv/kms/config.yaml}}"})
	if got := s.apiFlags()["encryption-provider-config"]; got != "/srv/kms/config.yaml" || s.encrypts() || settingsByPath(s, Secrets{})[encryptionFile] != "" {
		t.Errorf("the user's own configuration does not replace Plumb's; the flag is %q", got)
	}
}

func TestTheAuthenticationFileSuitsEachRelease(t *testing.T) {
	for version, want := range map[string][2]string{
		"1.31.4": {`/v1beta1"`, "A=true," + anonymousGate + "=true"}, "1.33.0": {`/v1beta1"`, "A=true"}, "1.34.3": {`/v1"`, "A=true"},
	} {
		s := server(t, api.RoleControlPlane, [2]string{`{kubeAPIServer: {featureGates: {A: "true"}}, kubernetesVersion: ` + version + "}"})
		wantPhrases(t, settingsByPath(s, Secrets{})[authenticationFile], want[0])
		if got := s.apiFlags()["feature-gates"]; got != want[1] {
			t.Errorf("%s gets the gates %q, want %q", version, got, want[1])
		}
	}
}

func TestHostSettingsBecomeFiles(t *testing.T) {
	s := server(t, api.RoleNode, [2]string{`
networkCIDR: 10.0.0.0/16
sysctlParameters: [fs.file-max=1]
kubelet: {protectKernelDefaults: true}
assets: {packageRepository: "http://apt.corp.example/debian"}
egressProxy: {httpProxy: {host: proxy.example, port: 3128}, excludes: "corp.example, 192.0.2.0/24"}
containerd: {registryMirrors: {docker.io: ["https://cluster.example"], "*": ["https://all.example"]}}`, `
sysctlParameters: [fs.file-max=2]
containerd: {registryMirrors: {docker.io: ["https://b.example/v2/hub", a.example]}}`})
	files := settingsByPath(s, Secrets{})
	wantPhrases(t, files["/etc/sysctl.d/99-plumb-spec.conf"], "vm.overcommit_memory=1\n", "fs.file-max=1\nfs.file-max=2\n")
	wantPhrases(t, files["/etc/containerd/certs.d/_default/hosts.toml"], `[host."https://all.example"]`)
	const capabilities = "capabilities = [\"pull\", \"resolve\"]\n"
	if got, want := files["/etc/containerd/certs.d/docker.io/hosts.toml"],
		"[host.\"https://b.example/v2/hub\"]\n"+capabilities+"override_path = true\n[host.\"a.example\"]\n"+capabilities; got != want {
		t.Errorf("hosts.toml is\n%s\nwant\n%s", got, want)
	}
	const direct = "localhost,127.0.0.1,::1,169.254.169.254,api.internal.shop.example,.svc,.cluster.local,100.96.0.0/11,100.64.0.0/13,10.0.0.0/16," +
		"10.0.0.5,10.0.0.6,corp.example,192.0.2.0/24\n"
	wantPhrases(t, files["/etc/plumb/proxy.env"], "HTTPS_PROXY=http://proxy.example:3128\n", "http_proxy=http://proxy.example:3128\n", "NO_PROXY="+direct, "no_proxy="+direct)
	wantPhrases(t, files["/etc/apt/apt.conf.d/90plumb-proxy"], `Acquire::https::Proxy "http://proxy.example:3128";`, `Acquire::http::Proxy::apt.corp.example "DIRECT";`)
}

func TestOnlyAHostSettingThatDiffersFromItsDefaultIsEncoded(t *testing.T) {
	for spec, isDefault := range map[string]bool{
		"": true, "containerd: {version: v" + DefaultContainerdVersion + ", skipInstall: false, logLevel: info, selinuxEnabled: false}": true,
		"containerd: {version: 2.3.9}": false, "containerd: {skipInstall: true}": false, "containerd: {registryMirrors: {a: [b]}}": false,
		"sysctlParameters: [a=b]": false, "egressProxy: {httpProxy: {host: a}}": false,
	} {
		if got := string(server(t, api.RoleNode, [2]string{spec}).hostSettings()); (got == "{}") != isDefault {
			t.Errorf("%q encodes as %s", spec, got)
		}
	}
}

func TestEachLabelIsSetByTheKubeletOrByTheControlPlane(t *testing.T) {
	specs := [2]string{"kubelet: {nodeLabels: {team: all, tier: a}}", "nodeLabels: {team: shop, node-role.kubernetes.io/edge: ''}"}
	for role, want := range map[api.Role]string{
		api.RoleNode:         "kops.k8s.io/instancegroup=group,node-role.kubernetes.io/edge=,node-role.kubernetes.io/node=",
		api.RoleControlPlane: "kops.k8s.io/instancegroup=group,node-role.kubernetes.io/edge=",
	} {
		s := server(t, role, specs)
		if own, restricted := pairs(s.labels()), pairs(s.restrictedLabels()); own != "team=shop,tier=a" || restricted != want {
			t.Errorf("%s: the kubelet sets %s, and the control plane %s", role, own, restricted)
		}
	}
}

func TestTheCloudControllerManagerReadsItsSettings(t *testing.T) {
	read := func(settings string) *cloudconfig.CloudConf {
		text := placeholderLogin + server(t, api.RoleControlPlane, [2]string{"cloudConfig: {openstack: " + settings + "}"}).cloudSettings()
		conf, reading := cloudconfig.ReadCloudConf("cloud.conf", []byte(text), func(string) string { return "" })
		if slices.ContainsFunc(reading.Findings, func(f ini.Finding) bool { return !strings.Contains(f.Message, "does not look like an id") }) {
			t.Errorf("%v in\n%s", reading.Findings, text)
		}
		return conf
	}
	if c := read("{}"); c.LoadBalancer.Provider != "" || !c.LoadBalancer.CreateMonitor || !c.LoadBalancer.ManageSecurityGroups ||
		c.LoadBalancer.FloatingNetworkID != "a-network" || c.Route.RouterID != "a-router" {
		t.Errorf("the defaults are read as %+v", c)
	}
	if lb := read("{services: {provider: ovn}, loadbalancer: {provider: octavia, method: SOURCE_IP}}").LoadBalancer; lb.Provider != "ovn" || lb.Method != "" {
		t.Errorf("a provider for Services is read as %+v", lb)
	}
	c := read(`{loadbalancer: {provider: octavia, method: SOURCE_IP, floatingNetworkID: other, manageSecurityGroups: false}, monitor: {delay: 1m, timeout: 10s, maxRetries: 3},
		network: {publicNetworkNames: [a, b]}, cloudConf: {LoadBalancer.create-monitor: "false", LoadBalancerClass.eu.west.subnet-id: blue}}`)
	lb := c.LoadBalancer
	got := fmt.Sprintln(lb.Provider, lb.Method, lb.FloatingNetworkID, lb.ManageSecurityGroups, lb.MonitorDelay, lb.MonitorTimeout, lb.MonitorMaxRetries, lb.CreateMonitor, c.Classes["eu.west"].SubnetID)
	if want := "amphora SOURCE_IP other false 1m0s 10s 3 false blue\n"; got != want || !strings.Contains(fmt.Sprint(c.Networking), "[a b]") {
		t.Errorf("got %q and %v, want %q", got, c.Networking, want)
	}
}
