package bootstrap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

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
		ExtraArgs       []argument `json:"extraArgs,omitempty"`
		ExtraVolumes    []volume   `json:"extraVolumes,omitempty"`
		CertSANs        []string   `json:"certSANs,omitempty"`
		ImageRepository string     `json:"imageRepository,omitempty"`
		ImageTag        string     `json:"imageTag,omitempty"`
		DataDir         string     `json:"dataDir,omitempty"`
		Disabled        bool       `json:"disabled,omitempty"`
	}
	clusterConfiguration struct {
		heading
		ClusterName          string             `json:"clusterName"`
		KubernetesVersion    string             `json:"kubernetesVersion"`
		ImageRepository      string             `json:"imageRepository,omitempty"`
		ControlPlaneEndpoint string             `json:"controlPlaneEndpoint,omitempty"`
		EncryptionAlgorithm  string             `json:"encryptionAlgorithm,omitempty"`
		CertificateValidity  string             `json:"certificateValidityPeriod,omitempty"`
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
		NodeRegistration registration                 `json:"nodeRegistration"`
		Patches          map[string]string            `json:"patches"`
		Timeouts         map[string]string            `json:"timeouts"`
		BootstrapTokens  []map[string]string          `json:"bootstrapTokens,omitempty"`
		LocalAPIEndpoint *endpoint                    `json:"localAPIEndpoint,omitempty"`
		Discovery        map[string]map[string]string `json:"discovery,omitempty"`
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
)

func kubeadm(kind string) heading { return heading{"kubeadm.k8s.io/v1beta4", kind} }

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

func boolean(b *bool) string {
	if b == nil {
		return ""
	}
	return strconv.FormatBool(*b)
}

func isTrue(b *bool) bool { return b != nil && *b }

func isFalse(b *bool) bool { return b != nil && !*b }

func (s Server) apiEndpoint() string { return fmt.Sprint(APIName(s.Cluster.Name), ":", APIPort) }

func (s Server) dnsDomain() string { return cmp.Or(s.Cluster.Spec.ClusterDNSDomain, "cluster.local") }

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
	if cache := spec.Assets.ContainerProxy; cache != "" {
		// kubeadm looks for CoreDNS one level down only in registry.k8s.io itself.
		c.ImageRepository, c.DNS.ImageRepository = cache, cache+"/coredns"
	}
	if version := s.etcd().Version; version != "" {
		c.Etcd = map[string]program{"local": {ImageTag: strings.TrimPrefix(version, "v") + "-0"}}
	}
	return c
}

func (s Server) clusterConfiguration() clusterConfiguration {
	c, spec := s.images(), s.Cluster.Spec
	c.ControlPlaneEndpoint, c.EncryptionAlgorithm = s.apiEndpoint(), "ECDSA-P256"
	c.CertificateValidity = duration(spec.CertificateValidity)
	c.Networking = map[string]string{
		"podSubnet": s.podCIDR(), "serviceSubnet": s.serviceCIDR(), "dnsDomain": s.dnsDomain(),
	}
	c.Etcd = map[string]program{"local": {
		ImageTag: c.Etcd["local"].ImageTag, DataDir: "/mnt/etcd/data",
		ExtraArgs: flags{"heartbeat-interval": milliseconds(s.etcd().HeartbeatInterval), "election-timeout": milliseconds(s.etcd().LeaderElectionTimeout)}.list(),
	}}

	manager, scheduler := spec.KubeControllerManager, spec.KubeScheduler
	c.APIServer = s.apiServer()
	managerFlags := flags{"cloud-provider": "external", "cluster-signing-duration": duration(spec.CertificateValidity)}
	if s.Trust.Other != 0 {
		managerFlags["cluster-signing-cert-file"] = "/etc/kubernetes/" + signingCAFile
	}
	c.ControllerManager = staticPod(managerFlags, Settings(manager), manager.ExtraArgs, kubeadmDirectories)
	c.Scheduler = staticPod(flags{}, Settings(scheduler), scheduler.ExtraArgs, nil)
	return c
}

func staticPod(f flags, settings []Setting, extra map[string]string, mounted []string) program {
	f = f.with(settings, extra)
	return program{ExtraArgs: f.list(), ExtraVolumes: volumes(settings, f, mounted)}
}

// proxyConfiguration returns the KubeProxyConfiguration document. kube-proxy ignores flags beside it.
func (s Server) proxyConfiguration() string {
	config := configFile{"apiVersion": encode("kubeproxy.config.k8s.io/v1alpha1"), "kind": encode("KubeProxyConfiguration")}
	return document(config.with(Settings(s.Cluster.Spec.KubeProxy)))
}

func (s Server) nodeConfiguration(kind string) nodeConfiguration {
	kubelet, labels := s.kubelet(), s.labels()
	labels[GroupLabel] = s.Group.Name
	if s.isControlPlane() {
		labels[corev1.LabelNodeExcludeBalancers] = ""
	}
	c := nodeConfiguration{
		heading: kubeadm(kind), Patches: map[string]string{"directory": "/etc/plumb/patches"},
		NodeRegistration: registration{
			CRISocket:        "unix:///run/containerd/containerd.sock",
			KubeletExtraArgs: flags{"cloud-provider": "external", "node-ip": s.Address, "node-labels": pairs(labels)}.with(Settings(kubelet), kubelet.ExtraArgs).list(),
		},
		// Giving up only means starting again.
		Timeouts: map[string]string{
			"controlPlaneComponentHealthCheck": "15m", "kubeletHealthCheck": "10m", "kubernetesAPICall": "5m", "tlsBootstrap": "10m", "discovery": "30m",
		},
	}
	c.NodeRegistration.Taints = s.taints()
	return c
}
