package bootstrap

import (
	"cmp"
	"strconv"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// The releases of a stored spec that names none. They must never change, or upgrading Plumb would change clusters.
const (
	DefaultContainerdVersion = "2.0.15"
	DefaultCiliumVersion     = "v1.18.2"
	DefaultCalicoVersion     = "v3.30.3"
	DefaultFlannelVersion    = "v0.27.4"
)

// ContainerdForNewCluster returns a release that upstream still maintains, and that suits the server's Kubernetes.
func (s Server) ContainerdForNewCluster() string {
	if s.minor() >= 35 {
		return "2.3.9"
	}
	return DefaultContainerdVersion
}

// NetworkVersion returns the pod network's release, with its v, or "" for a network that Plumb installs no release of.
func NetworkVersion(n api.Networking) string {
	var version string
	switch {
	case n.Cilium != nil:
		version = cmp.Or(n.Cilium.Version, DefaultCiliumVersion)
	case n.Calico != nil:
		version = cmp.Or(n.Calico.Version, DefaultCalicoVersion)
	case n.Flannel != nil:
		version = cmp.Or(n.Flannel.Version, DefaultFlannelVersion)
	default:
		return ""
	}
	return "v" + strings.TrimPrefix(version, "v")
}

// minor returns 34 for Kubernetes 1.34.3.
func (s Server) minor() int {
	text, _, _ := strings.Cut(strings.TrimPrefix(s.version(), "v1."), ".")
	minor, _ := strconv.Atoi(text) // A cluster's check has refused what is not a release.
	return minor
}
