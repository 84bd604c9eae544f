package bootstrap

import (
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// settingsFiles returns every file that the spec's settings need on the server.
func (s Server) settingsFiles(secrets Secrets) []file {
	if s.Group.Role() == api.RoleBastion {
		return nil
	}
	files := slices.Concat(s.registryFiles(), s.proxyFiles())
	if sysctls := s.sysctls(); len(sysctls) > 0 {
		files = append(files, file{Path: "/etc/sysctl.d/99-plumb-spec.conf", Permissions: "0644", Content: strings.Join(sysctls, "\n") + "\n"})
	}
	if s.isControlPlane() && s.limitsAnonymous() {
		config, _ := s.authentication() // A cluster's check has refused what has an error.
		files = append(files, file{Path: authenticationFile, Permissions: "0600", Content: string(encode(config))})
	}
	if s.isControlPlane() && !s.HasOwnEncryption() {
		files = append(files, file{Path: encryptionFile, Permissions: "0600", Content: s.encryption(secrets)})
	}
	return files
}

// kubeletSysctls are the values that a kubelet sets by itself, or with protectKernelDefaults, does not start without.
var kubeletSysctls = []string{
	"vm.overcommit_memory=1", "vm.panic_on_oom=0", "kernel.panic=10", "kernel.panic_on_oops=1",
	"kernel.keys.root_maxkeys=1000000", "kernel.keys.root_maxbytes=25000000",
}

// sysctls returns the kernel parameters. Of two values for one parameter, the later counts.
func (s Server) sysctls() []string {
	own := slices.Concat(s.Cluster.Spec.SysctlParameters, s.Group.Spec.SysctlParameters)
	if isTrue(s.kubelet().ProtectKernelDefaults) {
		return slices.Concat(kubeletSysctls, own)
	}
	return own
}

// hostSettings encodes the settings of the operating system that only a new server can take. It is "{}" for the defaults.
func (s Server) hostSettings() []byte {
	if s.Group.Role() == api.RoleBastion {
		return []byte("{}")
	}
	containerd := s.containerd()
	if containerd.Version == DefaultContainerdVersion || isTrue(containerd.SkipInstall) {
		containerd.Version = ""
	}
	if containerd.LogLevel == "info" {
		containerd.LogLevel = ""
	}
	if isFalse(containerd.SkipInstall) {
		containerd.SkipInstall = nil
	}
	if isFalse(containerd.SELinuxEnabled) {
		containerd.SELinuxEnabled = nil
	}
	return encode(struct {
		api.Containerd
		Sysctls []string         `json:"sysctls,omitempty"`
		Proxy   *api.EgressProxy `json:"proxy,omitempty"`
	}{containerd, s.sysctls(), s.Cluster.Spec.EgressProxy})
}
