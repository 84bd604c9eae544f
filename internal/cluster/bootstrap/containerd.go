package bootstrap

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

const registriesDirectory = "/etc/containerd/certs.d"

// containerd lays the group's settings over the cluster's. The version is always set, and has no v.
func (s Server) containerd() (merged api.Containerd) {
	for _, layer := range []api.Containerd{s.Cluster.Spec.Containerd, s.Group.Spec.Containerd} {
		_ = json.Unmarshal(encode(layer), &merged) // It was encoded from this very type.
	}
	merged.Version = strings.TrimPrefix(cmp.Or(merged.Version, DefaultContainerdVersion), "v")
	return merged
}

// containerdConfig returns /etc/containerd/config.toml, with @PAUSE_IMAGE@ and @CNI_TEMPLATE@ for the server to fill
// in. It is in version 2 of the format, which containerd 1.7 reads and containerd 2 converts as it starts.
func (s Server) containerdConfig() string {
	c := s.containerd()
	var binaries string
	if isTrue(c.SkipInstall) {
		// Debian's build looks elsewhere. Upstream's needs no such key, and has deprecated it.
		binaries = `bin_dir = "/opt/cni/bin", `
	}
	return fmt.Sprintf(`version = 2
imports = ["/etc/containerd/conf.d/*.toml"]
[debug]
level = %q
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "@PAUSE_IMAGE@"
enable_selinux = %t
cni = { %sconf_template = "@CNI_TEMPLATE@" }
registry = { config_path = %q }
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = { SystemdCgroup = true }
`, cmp.Or(c.LogLevel, "info"), isTrue(c.SELinuxEnabled), binaries, registriesDirectory)
}

// registryFiles returns a hosts.toml for each registry that has mirrors. containerd tries them in order, and then the
// registry itself.
func (s Server) registryFiles() (files []file) {
	mirrors := s.containerd().RegistryMirrors
	for _, registry := range slices.Sorted(maps.Keys(mirrors)) {
		var hosts strings.Builder
		for _, mirror := range mirrors[registry] {
			fmt.Fprintf(&hosts, "[host.%q]\ncapabilities = [\"pull\", \"resolve\"]\n", mirror)
			// As in kOps, a path is the whole root of the API, so containerd must not add /v2 to it.
			if address, err := mirrorURL(mirror); err == nil && strings.Trim(address.Path, "/") != "" {
				hosts.WriteString("override_path = true\n")
			}
		}
		if registry == "*" {
			registry = "_default"
		}
		if hosts.Len() > 0 {
			files = append(files, file{Path: registriesDirectory + "/" + registry + "/hosts.toml", Permissions: "0644", Content: hosts.String()})
		}
	}
	return files
}

// mirrorURL reads a mirror as containerd does.
func mirrorURL(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	return url.Parse(text)
}

// oldestContainerd returns the first release of containerd that suits the server's Kubernetes.
func (s Server) oldestContainerd() string {
	switch minor := s.minor(); {
	case minor >= 37:
		return "2.3.0"
	case minor == 36:
		return "2.2.0"
	default:
		return "1.7.28"
	}
}
