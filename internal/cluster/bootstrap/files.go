package bootstrap

import (
	"embed"
	"fmt"
	"hash/fnv"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"plumb.dev/plumb/internal/cloud/config"
)

//go:embed guest
var guest embed.FS

type file struct {
	Path        string `json:"path"`
	Permissions string `json:"permissions"`
	Encoding    string `json:"encoding,omitempty"`
	Content     string `json:"content"`
}

func private(name, content string) file {
	return file{Path: "/etc/plumb/" + name, Permissions: "0600", Content: content}
}

var shippedFolders = map[string]string{".sh": "/usr/local/lib/plumb/", ".conflist": "/etc/plumb/", ".service": "/etc/systemd/system/", ".conf": "/etc/sysctl.d/"}

func shipped(name string) file {
	content, _ := guest.ReadFile("guest/" + name) // Tests read every name.
	return file{Path: shippedFolders[path.Ext(name)] + name, Permissions: "0644", Content: string(content)}
}

func document[T any](value T) string { return "---\n" + string(encode(value)) + "\n" }

// files returns what user data writes to a server that runs Kubernetes.
func (s Server) files(secrets Secrets, now time.Time) []file {
	files := []file{
		shipped("node.sh"), shipped("host.sh"), shipped(s.roleScript() + ".sh"), shipped("99-plumb-base.conf"), shipped("kubenet.conflist"),
		shipped("plumb-node.service"), shipped("plumb-host.service"), shipped("kubelet.service"),
		private("node.env", s.environment(secrets, now)), private("images.yaml", document(s.images())), private("kubeadm.yaml", s.kubeadmConfig()),
		private("containerd.toml", s.containerdConfig()), private("patches/kubeletconfiguration0+merge.json", s.kubeletPatch()),
	}
	if s.containerdVersion() != "" {
		files = append(files, shipped("containerd.service"))
	}
	if Network(s.Cluster.Spec.Networking) == "cilium" {
		// When it restarts, systemd-networkd would otherwise remove Cilium's routes.
		files = append(files, file{
			Path: "/etc/systemd/networkd.conf.d/plumb.conf", Permissions: "0644", Content: "[Network]\nManageForeignRoutes=no\nManageForeignRoutingPolicyRules=no\n",
		})
	}
	files = append(files, s.settingsFiles(secrets)...)
	if !s.isControlPlane() {
		return append(files, private("ca.crt", secrets.Keyring.For(s.Trust).CA.Certificate), private(joinKubeconfig, s.joinKubeconfig()))
	}

	files = append(files, private("agent.json", string(encode(s.agentConfig(secrets)))))
	if secrets.Controller.InGlance {
		files = append(files, private("login.json", loginRequest(secrets.Cloud)))
		if len(secrets.Cloud.CACert) > 0 {
			files = append(files, private("cloud-ca.pem", string(secrets.Cloud.CACert)))
		}
	}
	return append(files, s.pki(secrets)...)
}

func (s Server) roleScript() string {
	if s.isControlPlane() {
		return "control-plane"
	}
	return "worker"
}

// containerdVersion is empty if the server is to use the containerd of its image.
func (s Server) containerdVersion() string {
	if isTrue(s.containerd().SkipInstall) {
		return ""
	}
	return s.containerd().Version
}

// loginRequest is the body with which the boot script gets a token from Keystone.
func loginRequest(cloud config.OpenStack) string {
	return fmt.Sprintf(`{"auth": {"identity": {"methods": ["application_credential"], "application_credential": {"id": %s, "secret": %s}}}}`,
		encode(cloud.ApplicationCredentialID), encode(string(cloud.ApplicationCredentialSecret)))
}

const joinKubeconfig = "join.conf"

// joinKubeconfig logs in with the certificate that guest/worker.sh gets from the control plane's agent.
func (s Server) joinKubeconfig() string {
	return fmt.Sprintf(`apiVersion: v1
kind: Config
clusters: [{name: cluster, cluster: {server: %s, certificate-authority: /etc/plumb/ca.crt}}]
users: [{name: node, user: {client-certificate: /var/lib/plumb/join.crt, client-key: /var/lib/plumb/join.key}}]
contexts: [{name: join, context: {cluster: cluster, user: node}}]
current-context: join
`, encode("https://"+s.apiEndpoint()))
}

// kubeadmConfig is a stream of JSON documents, which YAML includes.
func (s Server) kubeadmConfig() string {
	if !s.isControlPlane() {
		join := s.nodeConfiguration("JoinConfiguration")
		join.Discovery = map[string]map[string]string{"file": {"kubeConfigPath": "/etc/plumb/" + joinKubeconfig}}
		return document(join)
	}
	init := s.nodeConfiguration("InitConfiguration")
	init.LocalAPIEndpoint = &endpoint{s.Address, APIPort}
	init.BootstrapTokens = []map[string]string{{"ttl": "1m"}} // kubeadm insists on creating one, which nobody is told.
	init.NodeRegistration.Taints = append(init.NodeRegistration.Taints, Taint{Key: "node-role.kubernetes.io/control-plane", Effect: "NoSchedule"})
	return document(init) + document(s.clusterConfiguration())
}

// apiAddresses returns the control plane's addresses in the order in which the server tries them: its own first, or
// else beginning at one that depends on its name. The loss of one control-plane server then reaches only some nodes.
func (s Server) apiAddresses() []string {
	first := slices.Index(s.ControlPlane, s.Address)
	if first < 0 && len(s.ControlPlane) > 0 {
		hash := fnv.New32a()
		hash.Write([]byte(s.Member))
		first = int(hash.Sum32() % uint32(len(s.ControlPlane)))
	}
	return slices.Concat(s.ControlPlane[max(first, 0):], s.ControlPlane[:max(first, 0)])
}

// environment is what the scripts know of the server.
func (s Server) environment(secrets Secrets, now time.Time) string {
	spec := s.Cluster.Spec
	values := map[string]string{
		"ROLE": s.roleScript(), "MEMBER": nodeName(s.Member), "ADDRESS": s.Address, "CONTROL_PLANE": strings.Join(s.apiAddresses(), " "),
		"API_NAME": APIName(s.Cluster.Name), "KUBERNETES_VERSION": s.version(), "CONTAINERD_VERSION": s.containerdVersion(),
		"FILE_REPOSITORY": strings.TrimSuffix(spec.Assets.FileRepository, "/"), "NETWORK": Network(spec.Networking), "POD_CIDR": s.podCIDR(),
	}
	for _, program := range []string{"kubeadm", "kubelet", "kubectl", "containerd"} {
		if sum := spec.Assets.Checksums[program]; sum != "" {
			values["SHA256_"+strings.ToUpper(program)] = strings.ToLower(sum)
		}
	}
	if s.isControlPlane() {
		maps.Copy(values, map[string]string{
			"ETCD_VOLUME": s.EtcdVolume, "CONTROLLER_URL": secrets.Controller.URL, "CONTROLLER_SHA256": strings.ToLower(secrets.Controller.SHA256), "AUTH_URL": "",
		})
		if secrets.Controller.InGlance {
			values["AUTH_URL"], values["CLOUD_INSECURE"] = secrets.Cloud.AuthURL, strconv.FormatBool(secrets.Cloud.Insecure)
		}
	} else {
		values["JOIN_TOKEN"], values["JOIN_PORT"] = s.joinToken(now).Sign(secrets.Keyring.For(s.Trust).CA), strconv.Itoa(JoinPort)
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(&lines, "%s='%s'\n", name, strings.ReplaceAll(values[name], "'", `'\''`))
	}
	return lines.String()
}
