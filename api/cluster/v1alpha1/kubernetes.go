package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// What these types encode to decides whether a server is outdated. A new field must be left out while it is not set.

// Component has the settings that all of Kubernetes' programs share.
type Component struct {
	// featureGates holds "true" or "false" for each gate.
	FeatureGates map[string]string `json:"featureGates,omitempty"`

	// logLevel is the verbosity.
	// +kubebuilder:validation:Minimum=0
	LogLevel *int `json:"logLevel,omitempty"`

	// extraArgs are further flags, without their dashes.
	ExtraArgs map[string]string `json:"extraArgs,omitempty"`
}

// Controller has the settings of a program that works under a Lease.
type Controller struct {
	Component `json:",inline"`

	// leaderElection tunes that Lease.
	LeaderElection LeaderElection `json:"leaderElection,omitempty,omitzero"`
}

// Duration is written like 90s or 5m.
// +kubebuilder:validation:Type=string
// +kubebuilder:validation:Pattern=`^(0|([0-9]+(\.[0-9]+)?(ns|us|ms|s|m|h))+)$`
type Duration = metav1.Duration

// LeaderElection tunes a Lease.
type LeaderElection struct {
	// leaderElect: false does without it.
	LeaderElect *bool `json:"leaderElect,omitempty"`

	// leaderElectLeaseDuration is how long others wait before they take over.
	LeaseDuration *Duration `json:"leaderElectLeaseDuration,omitempty"`

	// leaderElectRenewDeadlineDuration is how long the leader tries to renew it.
	RenewDeadline *Duration `json:"leaderElectRenewDeadlineDuration,omitempty"`

	// leaderElectRetryPeriod is the time between tries.
	RetryPeriod *Duration `json:"leaderElectRetryPeriod,omitempty"`
}

// KubeAPIServer has the API server's settings.
type KubeAPIServer struct {
	Component `json:",inline"`

	// serviceNodePortRange is what nodePortAccess opens. Omitted, it is
	// 30000-32767.
	ServiceNodePortRange string `json:"serviceNodePortRange,omitempty"`

	// enableAdmissionPlugins are turned on beside NodeRestriction and the defaults.
	EnableAdmissionPlugins []string `json:"enableAdmissionPlugins,omitempty"`

	// disableAdmissionPlugins are turned off.
	DisableAdmissionPlugins []string `json:"disableAdmissionPlugins,omitempty"`

	// oidcIssuerURL turns on logins by OpenID Connect.
	OIDCIssuerURL string `json:"oidcIssuerURL,omitempty"`

	// oidcClientID is the audience of its tokens.
	OIDCClientID string `json:"oidcClientID,omitempty"`

	// oidcUsernameClaim is the claim that names the user.
	OIDCUsernameClaim string `json:"oidcUsernameClaim,omitempty"`

	// oidcGroupsClaim is the claim that names the user's groups.
	OIDCGroupsClaim string `json:"oidcGroupsClaim,omitempty"`
}

// KubeControllerManager has the controller manager's settings.
type KubeControllerManager struct {
	Controller `json:",inline"`

	// nodeMonitorGracePeriod is how long a silent Node still counts as ready.
	NodeMonitorGracePeriod *Duration `json:"nodeMonitorGracePeriod,omitempty"`
}

// CloudControllerManager has the settings of Plumb's own.
type CloudControllerManager struct {
	Controller `json:",inline"`

	// image has plumb-controller as its entry point. Without one, no Node is
	// initialised.
	Image string `json:"image,omitempty"`
}

// KubeProxy has kube-proxy's settings.
type KubeProxy struct {
	// enabled: false leaves it out of a new cluster.
	Enabled *bool `json:"enabled,omitempty"`

	// proxyMode is how it forwards. Omitted, it is iptables.
	// +kubebuilder:validation:Enum=iptables;ipvs;nftables
	ProxyMode string `json:"proxyMode,omitempty"`
}

// KubeDNS has CoreDNS's settings.
type KubeDNS struct {
	// enabled: false leaves it out of a new cluster.
	Enabled *bool `json:"enabled,omitempty"`
}

// Kubelet has the kubelet's settings.
type Kubelet struct {
	Component `json:",inline"`

	// maxPods is the most pods on a Node.
	// +kubebuilder:validation:Minimum=1
	MaxPods int `json:"maxPods,omitempty"`

	// kubeReserved is kept from pods for Kubernetes, by resource.
	KubeReserved map[string]string `json:"kubeReserved,omitempty"`

	// systemReserved is kept from pods for the system, by resource.
	SystemReserved map[string]string `json:"systemReserved,omitempty"`

	// evictionHard is written like memory.available<100Mi,nodefs.available<10%.
	EvictionHard string `json:"evictionHard,omitempty"`

	// cpuManagerPolicy says whether pods get processors of their own.
	// +kubebuilder:validation:Enum=none;static
	CPUManagerPolicy string `json:"cpuManagerPolicy,omitempty"`

	// anonymousAuth lets callers without credentials in. Omitted, it is false.
	AnonymousAuth bool `json:"anonymousAuth,omitempty"`
}

// Assets names mirrors, for servers that cannot reach the upstream sites.
type Assets struct {
	// fileRepository is a URL under which each file has its upstream path, such
	// as /release/v1.34.3/bin/linux/amd64/kubelet.
	FileRepository string `json:"fileRepository,omitempty"`

	// containerRegistry has the images of Kubernetes, etcd and CoreDNS.
	ContainerRegistry string `json:"containerRegistry,omitempty"`

	// packageRepository is a mirror for apt.
	PackageRepository string `json:"packageRepository,omitempty"`

	// controllerURL is a gzipped copy of plumb-controller, for a cloud that
	// forbids uploads to Glance. Unpacked, it must match
	// checksums.plumb-controller, or else the file beside plumb.
	ControllerURL string `json:"controllerURL,omitempty"`

	// checksums pins the SHA-256 of kubeadm, kubelet and kubectl. Without one, a
	// program is checked against the .sha256 file beside it.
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
