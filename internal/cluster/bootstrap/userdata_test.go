package bootstrap

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cluster/store"
)

// everySetting is a Cluster's spec and a group's.
var everySetting = [2]string{`
kubernetesVersion: v1.34.1
podCIDR: 10.64.0.0/16
serviceClusterIPRange: 10.65.0.0/16
clusterDNSDomain: shop.local
masterPublicName: api.shop.example
additionalSans: [192.0.2.1]
networking: {cilium: {hubble: {enabled: true}}}
etcdClusters: [{name: main, version: 3.6.5, heartbeatInterval: 250ms, leaderElectionTimeout: 3s, etcdMembers: []}]
kubeAPIServer: {logLevel: 3, serviceNodePortRange: 31000-31999, enableAdmissionPlugins: [AlwaysPullImages], oidcIssuerURL: "https://id.example", oidcClientID: shop}
kubeControllerManager: {nodeMonitorGracePeriod: 1m, leaderElection: {leaderElectLeaseDuration: 1m}}
kubeScheduler: {featureGates: {SchedulerQueueingHints: "true"}, extraArgs: {profiling: "false"}}
cloudControllerManager: {image: "registry.example/plumb-controller:1"}
kubeProxy: {proxyMode: nftables}
kubelet: {maxPods: 50, kubeReserved: {cpu: 100m}, evictionHard: "memory.available<200Mi"}
masterKubelet: {maxPods: 20}
assets: {fileRepository: "https://files.example/it's/", containerRegistry: registry.example, packageRepository: "https://apt.example/debian"}
fileAssets: [{path: /etc/motd, content: Grüße}, {name: b, content: Yg==, isBase64: true, roles: [Master]}]`, `
nodeLabels: {team: shop, node-role.kubernetes.io/node: ""}
taints: ["team=shop:NoSchedule"]
kubelet: {kubeReserved: {memory: 1Gi}}
additionalUserData:
  - {name: a.sh, type: text/x-shellscript, content: "#!/bin/sh\necho ü"}
  - {name: b.yaml, type: text/cloud-config, content: "#cloud-config\nruncmd: [mine]\nwrite_files: [{path: /mine, content: a}]"}`}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func server(t *testing.T, role api.Role, specs [2]string) Server {
	t.Helper()
	s := Server{
		Cluster: &api.Cluster{}, Group: &api.InstanceGroup{}, Member: "group-1", Address: "10.0.0.5", ControlPlane: []string{"10.0.0.5", "10.0.0.6"},
		Owner: "c-test", EtcdVolume: "a-volume", RouterID: "a-router", FloatingNetworkID: "a-network",
	}
	for _, err := range []error{yaml.UnmarshalStrict([]byte(specs[0]), &s.Cluster.Spec), yaml.UnmarshalStrict([]byte(specs[1]), &s.Group.Spec)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	s.Cluster.Name, s.Group.Name, s.Group.Spec.Role = "shop.example", "group", role
	return s
}

func newSecrets(t *testing.T) Secrets {
	state, c := must(store.Open(t.Context(), t.TempDir(), store.Options{})), &store.Cluster{Name: "shop.example"}
	if err := state.Create(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	keys := must(state.Keys(t.Context(), c))
	return Secrets{Keyring: keys, Cloud: cloudconfig.OpenStack{AuthURL: "https://cloud.example/v3", ApplicationCredentialID: "an-id", ApplicationCredentialSecret: "a-secret-of-the-credential"}}
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// understood is what cloud-init makes of user data, which has passed its schema.
type understood struct {
	Config  cloudConfig
	Scripts []string
}

func readByCloudInit(t *testing.T, userData []byte) (u understood, files map[string]string) {
	t.Helper()
	python := exec.Command("/usr/bin/python3", "testdata/read.py", t.TempDir())
	python.Stdin, python.Env = bytes.NewReader(userData), []string{"PYTHONPATH=" + output(t, exec.Command("../../../hack/cloud-init-assets"))}
	if err := json.Unmarshal([]byte(output(t, python)), &u); err != nil {
		t.Fatal(err)
	}
	files = map[string]string{}
	for _, f := range u.Config.WriteFiles {
		files[f.Path] = f.Content
		if f.Content == "" {
			t.Errorf("%s is empty", f.Path)
		}
	}
	return u, files
}

func TestUserDataPassesCloudInitAndKubeadm(t *testing.T) {
	secrets, kubeadm := newSecrets(t), filepath.Join(output(t, exec.Command("../../../hack/kube-assets")), "kubeadm")
	for name, specs := range map[string][2]string{"defaults": {}, "every setting": everySetting} {
		for _, role := range []api.Role{api.RoleControlPlane, api.RoleNode} {
			t.Run(name+" of "+string(role), func(t *testing.T) {
				t.Parallel()
				userData := server(t, role, specs).UserData(secrets, time.Now())
				if size := base64.StdEncoding.EncodedLen(len(userData)); size > 65535/2 {
					t.Errorf("it takes %d bytes, which leaves users little of Nova's room", size)
				}
				_, files := readByCloudInit(t, userData)
				if _, err := os.Stat(kubeadm); err != nil {
					t.Skip("only conda-forge's assets have kubeadm")
				}
				validate := exec.Command(kubeadm, "config", "validate", "--config", "/dev/stdin")
				// kubeadm checks that a node's kubeconfig is there.
				validate.Stdin = strings.NewReader(strings.Replace(files["/etc/plumb/kubeadm.yaml"], "/etc/plumb/join.conf", os.DevNull, 1))
				output(t, validate)
			})
		}
	}
}

func TestSettingsReachTheServer(t *testing.T) {
	u, files := readByCloudInit(t, server(t, api.RoleControlPlane, everySetting).UserData(newSecrets(t), time.Now()))
	if !slices.Equal(u.Scripts, []string{"#!/bin/sh\necho ü"}) || len(u.Config.RunCmd) != 3 || u.Config.RunCmd[2] != "mine" {
		t.Errorf("the scripts are %q, and the commands %q", u.Scripts, u.Config.RunCmd)
	}
	flag := func(name, value string) string { return fmt.Sprintf(`{"name":%q,"value":%q}`, name, value) }
	for path, phrases := range map[string][]string{
		"/mine": {"a"}, "/etc/motd": {"Grüße"}, "/srv/kubernetes/assets/b": {"Yg=="},
		"/etc/plumb/patches/kubeletconfiguration0+merge.json": {`"maxPods":20`, `{"cpu":"100m","memory":"1Gi"}`, `{"memory.available":"200Mi"}`},
		"/etc/plumb/agent.json":                               {"registry.example/plumb-controller:1", "--owner=c-test", `router-id = \"a-router\"`, "an-id", `\"mode\":\"nftables\"`, "cluster.name=shop-example"},
		"/etc/plumb/kubeadm.yaml": {
			flag("node-labels", "node.kubernetes.io/exclude-from-external-load-balancers=,plumb.dev/instancegroup=group,team=shop"), `{"key":"team","value":"shop","effect":"NoSchedule"}`, flag("v", "3"),
			flag("enable-admission-plugins", "NodeRestriction,AlwaysPullImages"), flag("election-timeout", "3000"), flag("profiling", "false"),
			flag("leader-elect-lease-duration", "1m0s"), flag("feature-gates", "SchedulerQueueingHints=true"), `"imageTag":"3.6.5-0"`,
		},
	} {
		for _, phrase := range phrases {
			if !strings.Contains(files[path], phrase) {
				t.Errorf("%s lacks %s:\n%s", path, phrase, files[path])
			}
		}
	}
	if got := output(t, exec.Command("bash", "-c", files["/etc/plumb/node.env"]+`echo "$FILE_REPOSITORY $NETWORK"`)); got != "https://files.example/it's cilium" {
		t.Errorf("the scripts are told %q", got)
	}
}

func TestANodeCarriesNoKeyAndNoCredential(t *testing.T) {
	secrets := newSecrets(t)
	for role, want := range map[api.Role]bool{api.RoleControlPlane: true, api.RoleNode: false} {
		_, files := readByCloudInit(t, server(t, role, everySetting).UserData(secrets, time.Now()))
		for _, secret := range []string{"PRIVATE KEY", string(secrets.Cloud.ApplicationCredentialSecret)} {
			if got := strings.Contains(fmt.Sprint(files), secret); got != want {
				t.Errorf("whether a server with the role %s has %q: %t", role, secret, got)
			}
		}
	}
	if got := server(t, api.RoleBastion, [2]string{}).UserData(secrets, time.Now()); got != nil {
		t.Errorf("a bastion gets %d bytes", len(got))
	}
}

func TestANodesTokenIsItsOwnAndExpires(t *testing.T) {
	secrets, now := newSecrets(t), time.Now()
	issue := func() string {
		_, files := readByCloudInit(t, server(t, api.RoleNode, [2]string{}).UserData(secrets, now))
		return output(t, exec.Command("bash", "-c", files["/etc/plumb/node.env"]+`echo "$JOIN_TOKEN"`))
	}
	text := issue()
	token := must(VerifyJoinToken(text, secrets.Keyring[0].CA, now.Add(23*time.Hour)))
	if _, isWorker := token.Labels["node-role.kubernetes.io/node"]; token.Member != "group-1" || token.Address != "10.0.0.5" || !isWorker {
		t.Errorf("the token says %+v", token)
	}
	if next := must(VerifyJoinToken(issue(), secrets.Keyring[0].CA, now)); next.ID == token.ID {
		t.Error("the member's next server gets the same token")
	}
	if _, err := VerifyJoinToken(text, secrets.Keyring[0].CA, now.Add(25*time.Hour)); err == nil {
		t.Error("the token does not expire")
	}
}

func TestEveryRoleShieldsItsUserDataBeforeAContainerStarts(t *testing.T) {
	for _, role := range []api.Role{api.RoleControlPlane, api.RoleNode} {
		_, files := readByCloudInit(t, server(t, role, [2]string{}).UserData(newSecrets(t), time.Now()))
		// The script runs with stand-ins that only print how they were called.
		script := `iptables() { [[ $4 != -C ]] && echo "iptables $*"; }; swapoff() { :; }; modprobe() { :; }; sysctl() { :; }; source() { :; }` + "\n"
		calls := output(t, exec.Command("bash", "-c", files["/etc/plumb/node.env"]+script+files["/usr/local/lib/plumb/host.sh"]))
		unit := files["/etc/systemd/system/plumb-host.service"]
		if !strings.Contains(calls, "-t raw -A PREROUTING -d 169.254.169.254 -j DROP") ||
			!strings.Contains(unit, "Before=containerd.service kubelet.service") || !strings.Contains(unit, "RequiredBy=containerd.service kubelet.service") {
			t.Errorf("a server with the role %s runs\n%s\nfrom\n%s", role, calls, unit)
		}
	}
}

// Ubuntu 22.04 has the CNI plugins 0.9.1.
func TestKubenetSuitsOldCNIPlugins(t *testing.T) {
	if conf := shipped("kubenet.conflist").Content; !strings.Contains(conf, `"cniVersion": "0.4.0"`) {
		t.Errorf("it is\n%s", conf)
	}
}

func TestServersDoNotAllDependOnOneControlPlaneServer(t *testing.T) {
	s := Server{ControlPlane: []string{"10.0.0.1", "10.0.0.2", "10.0.0.3"}, Address: "10.0.0.2"}
	if got := s.apiAddresses(); !slices.Equal(got, []string{"10.0.0.2", "10.0.0.3", "10.0.0.1"}) {
		t.Errorf("the second server of the control plane tries %v", got)
	}
	firstChoices := map[string]bool{}
	for n := range 9 {
		s.Member, s.Address = fmt.Sprint("nodes-", n+1), "10.0.0.9"
		firstChoices[s.apiAddresses()[0]] = true
	}
	if len(firstChoices) != 3 {
		t.Errorf("nine nodes begin with %v", firstChoices)
	}
}

func TestCiliumGetsANameThatItsChartAllows(t *testing.T) {
	if got := ciliumClusterName("production.eu-west.platform.abc.example.com"); got != "production-eu-west-platform-abc" {
		t.Errorf("got %s", got)
	}
}

func TestAwkwardTextReachesTheServerAsText(t *testing.T) {
	const awkward = "it's \"a\" $(touch ran) `touch ran` \\ \x1b[2J\n: #{{ x }}"
	s := server(t, api.RoleControlPlane, [2]string{})
	s.Cluster.Spec.Assets.FileRepository, s.Group.Spec.NodeLabels = awkward, map[string]string{"note": awkward}
	s.Cluster.Spec.FileAssets = []api.FileAsset{{Path: "/etc/note", Content: awkward}}
	_, files := readByCloudInit(t, s.UserData(newSecrets(t), time.Now()))

	shell := exec.Command("bash", "-c", files["/etc/plumb/node.env"]+`printf %s "$FILE_REPOSITORY"; ls`)
	shell.Dir = t.TempDir()
	quoted, _ := json.Marshal("note=" + awkward)
	if got := output(t, shell); got != awkward || files["/etc/note"] != awkward {
		t.Errorf("the shell read %q, and the file holds %q", got, files["/etc/note"])
	}
	if config := files["/etc/plumb/kubeadm.yaml"]; !strings.Contains(config, strings.Trim(string(quoted), `"`)) {
		t.Errorf("the label is not one string in\n%s", config)
	}
}
