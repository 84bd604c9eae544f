package bootstrap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// These are the parts of kubeadm's v1beta4 that are used. Its own types are in a module that cannot be imported.
type (
	heading struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
	}
	argument struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	}
	program struct {
		ExtraArgs []argument `json:"extraArgs,omitempty"`
		CertSANs  []string   `json:"certSANs,omitempty"`
		ImageTag  string     `json:"imageTag,omitempty"`
		DataDir   string     `json:"dataDir,omitempty"`
		Disabled  bool       `json:"disabled,omitempty"`
	}
	clusterConfiguration struct {
		heading
		ClusterName          string             `json:"clusterName"`
		KubernetesVersion    string             `json:"kubernetesVersion"`
		ImageRepository      string             `json:"imageRepository,omitempty"`
		ControlPlaneEndpoint string             `json:"controlPlaneEndpoint,omitempty"`
		EncryptionAlgorithm  string             `json:"encryptionAlgorithm,omitempty"`
		Networking           map[string]string  `json:"networking,omitempty"`
		Etcd                 map[string]program `json:"etcd,omitempty"`
		APIServer            program            `json:"apiServer"`
		ControllerManager    program            `json:"controllerManager"`
		Scheduler            program            `json:"scheduler"`
		DNS                  program            `json:"dns"`
		Proxy                program            `json:"proxy"`
	}
	// nodeConfiguration is an InitConfiguration or a JoinConfiguration.
	nodeConfiguration struct {
		heading
		NodeRegistration registration        `json:"nodeRegistration"`
		Patches          map[string]string   `json:"patches"`
		Timeouts         map[string]string   `json:"timeouts"`
		BootstrapTokens  []map[string]string `json:"bootstrapTokens,omitempty"`
		LocalAPIEndpoint *endpoint           `json:"localAPIEndpoint,omitempty"`
		Discovery        map[string]joinWith `json:"discovery,omitempty"`
	}
	registration struct {
		CRISocket        string     `json:"criSocket"`
		Taints           []Taint    `json:"taints,omitempty"`
		KubeletExtraArgs []argument `json:"kubeletExtraArgs"`
	}
	endpoint struct {
		AdvertiseAddress string `json:"advertiseAddress"`
		BindPort         int    `json:"bindPort"`
	}
	joinWith struct {
		APIServerEndpoint string   `json:"apiServerEndpoint"`
		Token             string   `json:"token"`
		CACertHashes      []string `json:"caCertHashes"`
	}
)

func kubeadm(kind string) heading { return heading{"kubeadm.k8s.io/v1beta4", kind} }

// flags are those of one program. An empty value is no flag.
type flags map[string]string

func (f flags) list() (arguments []argument) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if f[name] != "" {
			arguments = append(arguments, argument{name, f[name]})
		}
	}
	return arguments
}

func (f flags) with(c api.Component) flags {
	f["feature-gates"] = pairs(c.FeatureGates)
	if c.LogLevel != nil {
		f["v"] = strconv.Itoa(*c.LogLevel)
	}
	maps.Copy(f, c.ExtraArgs)
	return f
}

func (f flags) withLease(c api.Controller) flags {
	lease := c.LeaderElection
	if lease.LeaderElect != nil {
		f["leader-elect"] = strconv.FormatBool(*lease.LeaderElect)
	}
	f["leader-elect-lease-duration"], f["leader-elect-renew-deadline"] = duration(lease.LeaseDuration), duration(lease.RenewDeadline)
	f["leader-elect-retry-period"] = duration(lease.RetryPeriod)
	return f.with(c.Component)
}

func pairs(values map[string]string) string {
	var all []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		all = append(all, key+"="+values[key])
	}
	return strings.Join(all, ",")
}

func duration(d *api.Duration) string {
	if d == nil {
		return ""
	}
	return d.Duration.String()
}

func milliseconds(d *api.Duration) string {
	if d == nil {
		return ""
	}
	return strconv.FormatInt(d.Milliseconds(), 10)
}

func isFalse(b *bool) bool { return b != nil && !*b }

func (s Server) apiEndpoint() string { return fmt.Sprint(APIName(s.Cluster.Name), ":", APIPort) }

func (s Server) etcd() api.EtcdCluster {
	if len(s.Cluster.Spec.EtcdClusters) == 0 {
		return api.EtcdCluster{}
	}
	return s.Cluster.Spec.EtcdClusters[s.Cluster.MainEtcd()]
}

// images is as much of the cluster's configuration as says which images it runs.
func (s Server) images() clusterConfiguration {
	spec := s.Cluster.Spec
	c := clusterConfiguration{
		heading: kubeadm("ClusterConfiguration"), ClusterName: s.Cluster.Name, KubernetesVersion: s.version(), ImageRepository: spec.Assets.ContainerRegistry,
		DNS: program{Disabled: isFalse(spec.KubeDNS.Enabled)}, Proxy: program{Disabled: isFalse(spec.KubeProxy.Enabled)},
	}
	if version := s.etcd().Version; version != "" {
		c.Etcd = map[string]program{"local": {ImageTag: strings.TrimPrefix(version, "v") + "-0"}}
	}
	return c
}

func (s Server) clusterConfiguration() clusterConfiguration {
	c, spec := s.images(), s.Cluster.Spec
	c.ControlPlaneEndpoint, c.EncryptionAlgorithm = s.apiEndpoint(), "ECDSA-P256"
	c.Networking = map[string]string{
		"podSubnet": s.podCIDR(), "serviceSubnet": cmp.Or(spec.ServiceClusterIPRange, DefaultServiceCIDR), "dnsDomain": cmp.Or(spec.ClusterDNSDomain, "cluster.local"),
	}
	c.Etcd = map[string]program{"local": {
		ImageTag: c.Etcd["local"].ImageTag, DataDir: "/mnt/etcd/data",
		ExtraArgs: flags{"heartbeat-interval": milliseconds(s.etcd().HeartbeatInterval), "election-timeout": milliseconds(s.etcd().LeaderElectionTimeout)}.list(),
	}}

	server := spec.KubeAPIServer
	c.APIServer.CertSANs = append([]string{"127.0.0.1", cmp.Or(spec.MasterPublicName, "api."+s.Cluster.Name)}, spec.AdditionalSANs...)
	c.APIServer.ExtraArgs = flags{
		"service-node-port-range":   server.ServiceNodePortRange,
		"enable-admission-plugins":  strings.Join(append([]string{"NodeRestriction"}, server.EnableAdmissionPlugins...), ","),
		"disable-admission-plugins": strings.Join(server.DisableAdmissionPlugins, ","),
		"oidc-issuer-url":           server.OIDCIssuerURL, "oidc-client-id": server.OIDCClientID,
		"oidc-username-claim": server.OIDCUsernameClaim, "oidc-groups-claim": server.OIDCGroupsClaim,
	}.with(server.Component).list()
	c.ControllerManager.ExtraArgs = flags{
		"cloud-provider": "external", "node-monitor-grace-period": duration(spec.KubeControllerManager.NodeMonitorGracePeriod),
	}.withLease(spec.KubeControllerManager.Controller).list()
	c.Scheduler.ExtraArgs = flags{}.withLease(spec.KubeScheduler).list()
	return c
}

func (s Server) nodeConfiguration(kind string) nodeConfiguration {
	labels := s.labels()
	labels[GroupLabel] = s.Group.Name
	c := nodeConfiguration{
		heading: kubeadm(kind), Patches: map[string]string{"directory": "/etc/plumb/patches"},
		NodeRegistration: registration{
			CRISocket:        "unix:///run/containerd/containerd.sock",
			KubeletExtraArgs: flags{"cloud-provider": "external", "node-ip": s.Address, "node-labels": pairs(labels)}.with(s.kubelet().Component).list(),
		},
		// Giving up only means starting again.
		Timeouts: map[string]string{
			"controlPlaneComponentHealthCheck": "15m", "kubeletHealthCheck": "10m", "kubernetesAPICall": "5m", "tlsBootstrap": "10m", "discovery": "30m",
		},
	}
	for _, text := range s.Group.Spec.Taints {
		taint, _ := ParseTaint(text) // A cluster's check has refused what is not one.
		c.NodeRegistration.Taints = append(c.NodeRegistration.Taints, taint)
	}
	return c
}

// kubeadmConfig is a stream of JSON documents, which YAML includes.
func (s Server) kubeadmConfig(secrets Secrets, now time.Time) string {
	if !s.isControlPlane() {
		join := s.nodeConfiguration("JoinConfiguration")
		join.Discovery = map[string]joinWith{"bootstrapToken": {s.apiEndpoint(), secrets.token(now), []string{secrets.pin()}}}
		return document(join)
	}
	init := s.nodeConfiguration("InitConfiguration")
	init.LocalAPIEndpoint = &endpoint{s.Address, APIPort}
	init.BootstrapTokens = []map[string]string{{"ttl": "10m"}} // kubeadm insists on making one, which nobody is told.
	init.NodeRegistration.Taints = append(init.NodeRegistration.Taints, Taint{Key: "node-role.kubernetes.io/control-plane", Effect: "NoSchedule"})
	proxy := struct {
		heading
		Mode string `json:"mode,omitempty"`
	}{heading{"kubeproxy.config.k8s.io/v1alpha1", "KubeProxyConfiguration"}, s.Cluster.Spec.KubeProxy.ProxyMode}
	return document(init) + document(s.clusterConfiguration()) + document(proxy)
}
