package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// What these types encode to decides whether a server is outdated. A new field must be left out while it is not set.

// Duration is written like 90s or 5m.
// +kubebuilder:validation:Type=string
// +kubebuilder:validation:Format=duration
type Duration metav1.Duration // An alias would lose the markers.

// MarshalJSON implements json.Marshaler.
func (d Duration) MarshalJSON() ([]byte, error) { return metav1.Duration(d).MarshalJSON() }

// UnmarshalJSON implements json.Unmarshaler.
func (d *Duration) UnmarshalJSON(text []byte) error { return (*metav1.Duration)(d).UnmarshalJSON(text) }

// CloudControllerManager has the settings of Plumb's own.
type CloudControllerManager struct {
	Controller `json:",inline"`

	// image has plumb-controller as its entry point. Omitted, the manager runs
	// the program that Plumb delivers to the control plane.
	Image string `json:"image,omitempty"`
}

// KubeDNS has CoreDNS's settings.
type KubeDNS struct {
	// enabled: false leaves it out of a new cluster.
	Enabled *bool `json:"enabled,omitempty"`
}

// Containerd has the container runtime's settings.
type Containerd struct {
	// version is a release, such as 2.3.9. It is filled in when a cluster is
	// created.
	// +kubebuilder:validation:Pattern=`^v?[0-9]+\.[0-9]+\.[0-9]+$`
	Version string `json:"version,omitempty"`

	// skipInstall: true uses the containerd that the image has. Plumb still
	// writes its configuration.
	SkipInstall *bool `json:"skipInstall,omitempty"`

	// registryMirrors lists, for a registry's host or for "*", the URLs that are
	// tried first.
	RegistryMirrors map[string][]string `json:"registryMirrors,omitempty"`

	// logLevel is the verbosity.
	// +kubebuilder:validation:Enum=trace;debug;info;warn;error;fatal;panic
	LogLevel string `json:"logLevel,omitempty"`

	// selinuxEnabled gives containers SELinux labels.
	SELinuxEnabled *bool `json:"selinuxEnabled,omitempty"`
}

// EgressProxy is the proxy through which servers reach what is outside the
// cluster.
type EgressProxy struct {
	// httpProxy serves both HTTP and HTTPS.
	// +required
	HTTPProxy HTTPProxy `json:"httpProxy"`

	// excludes are further hosts, domains and ranges that are reached directly,
	// with commas between them. The cluster's own always are.
	Excludes string `json:"excludes,omitempty"`
}

// HTTPProxy is a proxy's address.
type HTTPProxy struct {
	// host is a name or an address.
	// +required
	Host string `json:"host"`

	// port is its TCP port. Omitted, it is 80.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int `json:"port,omitempty"`
}

// Assets names mirrors, for servers that cannot reach the upstream sites.
type Assets struct {
	// fileRepository is a URL under which each file has its upstream path, such
	// as /release/v1.34.3/bin/linux/amd64/kubelet.
	FileRepository string `json:"fileRepository,omitempty"`

	// containerRegistry has the images of Kubernetes, etcd and CoreDNS, all
	// directly under it.
	ContainerRegistry string `json:"containerRegistry,omitempty"`

	// containerProxy has the same images under their paths in registry.k8s.io, as
	// a pull-through cache does. There, CoreDNS is coredns/coredns.
	ContainerProxy string `json:"containerProxy,omitempty"`

	// packageRepository is a mirror for apt.
	PackageRepository string `json:"packageRepository,omitempty"`

	// controllerURL is a gzipped copy of plumb-controller, for a cloud that
	// forbids uploads to Glance. Unpacked, it must match
	// checksums.plumb-controller, or else the file beside plumb.
	ControllerURL string `json:"controllerURL,omitempty"`

	// checksums pins the SHA-256 of kubeadm, kubelet, kubectl, containerd,
	// plumb-controller, calico, flannel and cilium-cli. Without one, a download is
	// checked against the checksum that is published beside it, if there is one.
	Checksums map[string]string `json:"checksums,omitempty"`
}

// FileAsset is a file that servers are given.
type FileAsset struct {
	// name is for people.
	Name string `json:"name,omitempty"`

	// path is absolute. Omitted, it is the name under /srv/kubernetes/assets.
	Path string `json:"path,omitempty"`

	// roles are those of the servers that get it. Omitted, all do.
	Roles []Role `json:"roles,omitempty"`

	// content is the file's.
	Content string `json:"content,omitempty"`

	// isBase64 says that content is encoded.
	IsBase64 bool `json:"isBase64,omitempty"`

	// mode is in octal, as text. Omitted, it is "0440".
	Mode string `json:"mode,omitempty"`
}

// UserDataPart is a further part of a server's user data.
type UserDataPart struct {
	// name is the part's file name.
	// +required
	Name string `json:"name"`

	// type is a MIME type that cloud-init knows, such as text/x-shellscript.
	// +required
	Type string `json:"type"`

	// content is the part's.
	// +required
	Content string `json:"content"`
}

// RollingUpdate says how many of a group's nodes are replaced at once. The
// control plane and bastions are always replaced one by one, on their own
// ports.
type RollingUpdate struct {
	// maxSurge is how many new nodes join before old ones are removed: a
	// number, or a percentage. Omitted, it is 1.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^[0-9]{1,4}%?$`
	MaxSurge *intstr.IntOrString `json:"maxSurge,omitempty"`

	// maxUnavailable is how many are removed before their replacements are
	// created. Omitted, it is 0, or 1 if maxSurge is 0.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^[0-9]{1,4}%?$`
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// drainAndTerminate: false has a rolling update pass the group over.
	DrainAndTerminate *bool `json:"drainAndTerminate,omitempty"`
}
