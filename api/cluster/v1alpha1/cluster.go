package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
)

// Cluster is the infrastructure that a Kubernetes cluster's servers share.
// +kubebuilder:object:root=true
type Cluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec ClusterSpec `json:"spec"`
}

// ClusterSpec declares a cluster.
type ClusterSpec struct {
	// cloudProvider is openstack.
	// +kubebuilder:validation:Enum=openstack
	CloudProvider string `json:"cloudProvider,omitempty"`

	// cloudConfig has the settings that only OpenStack has.
	CloudConfig CloudConfig `json:"cloudConfig,omitempty,omitzero"`

	// cloudLabels become the metadata of every server and etcd volume.
	CloudLabels map[string]string `json:"cloudLabels,omitempty"`

	// networkCIDR is the range that holds the subnets.
	NetworkCIDR openstack.CIDR `json:"networkCIDR,omitempty"`

	// networkID is the id of a network to use. Omitted, one is created.
	NetworkID string `json:"networkID,omitempty"`

	// subnets are what instance groups are placed on.
	// +required
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	Subnets []Subnet `json:"subnets"`

	// topology is read only to warn that no DNS record is created.
	Topology Topology `json:"topology,omitempty,omitzero"`

	// api says how the Kubernetes API is reached.
	API API `json:"api,omitempty,omitzero"`

	// masterPublicName names the API's load balancer. Omitted, it is the
	// cluster's name after "api.".
	MasterPublicName string `json:"masterPublicName,omitempty"`

	// kubernetesApiAccess are the ranges from which the API may be reached.
	// Omitted, only the cluster's own network may.
	KubernetesAPIAccess []openstack.CIDR `json:"kubernetesApiAccess,omitempty"`

	// sshAccess are the ranges from which the bastion may be reached, or with no
	// bastion, every server.
	SSHAccess []openstack.CIDR `json:"sshAccess,omitempty"`

	// nodePortAccess are the ranges from which NodePorts may be reached.
	NodePortAccess []openstack.CIDR `json:"nodePortAccess,omitempty"`

	// sshKeyName names a key pair that the cloud has, to use in place of the
	// SSHCredential.
	SSHKeyName string `json:"sshKeyName,omitempty"`

	// etcdClusters give the control plane its volumes.
	// +listType=map
	// +listMapKey=name
	EtcdClusters []EtcdCluster `json:"etcdClusters,omitempty"`

	// networking names the pod network, which is installed and let through.
	// Omitted, it is kubenet.
	Networking Networking `json:"networking,omitempty,omitzero"`

	// podCIDR is the range of the pods. Omitted, it is 100.96.0.0/11.
	PodCIDR openstack.CIDR `json:"podCIDR,omitempty"`

	// kubeAPIServer has the API server's settings.
	KubeAPIServer KubeAPIServer `json:"kubeAPIServer,omitempty,omitzero"`

	// kubernetesVersion is a release, 1.31 or later. It is filled in when a
	// cluster is created. A stored cluster without one has 1.34.3.
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`

	// serviceClusterIPRange is the range of the Services. Omitted, it is
	// 100.64.0.0/13.
	ServiceClusterIPRange openstack.CIDR `json:"serviceClusterIPRange,omitempty"`

	// clusterDNSDomain ends the names of Services. Omitted, it is cluster.local.
	ClusterDNSDomain string `json:"clusterDNSDomain,omitempty"`

	// additionalSans are further names and addresses for the API's certificate.
	AdditionalSANs []string `json:"additionalSans,omitempty"`

	// kubeControllerManager has the controller manager's settings.
	KubeControllerManager KubeControllerManager `json:"kubeControllerManager,omitempty,omitzero"`

	// kubeScheduler has the scheduler's settings.
	KubeScheduler KubeScheduler `json:"kubeScheduler,omitempty,omitzero"`

	// cloudControllerManager has the settings of Plumb's own.
	CloudControllerManager CloudControllerManager `json:"cloudControllerManager,omitempty,omitzero"`

	// kubeProxy has kube-proxy's settings.
	KubeProxy KubeProxy `json:"kubeProxy,omitempty,omitzero"`

	// kubeDNS has CoreDNS's settings.
	KubeDNS KubeDNS `json:"kubeDNS,omitempty,omitzero"`

	// kubelet has the settings of every kubelet.
	Kubelet Kubelet `json:"kubelet,omitempty,omitzero"`

	// masterKubelet is laid over kubelet on the control plane.
	MasterKubelet Kubelet `json:"masterKubelet,omitempty,omitzero"`

	// encryptionConfig: true encrypts Secrets in etcd. It is filled in as true
	// when a cluster is created.
	EncryptionConfig *bool `json:"encryptionConfig,omitempty"`

	// certificateValidity is how long the certificates of the control plane and
	// of the kubelets last, at least 5m. They are renewed by themselves. Omitted,
	// it is 8760h, which is a year.
	CertificateValidity *Duration `json:"certificateValidity,omitempty"`

	// metricsServer serves the metrics for kubectl top and for autoscalers.
	MetricsServer MetricsServer `json:"metricsServer,omitempty,omitzero"`

	// containerd has the container runtime's settings.
	Containerd Containerd `json:"containerd,omitempty,omitzero"`

	// sysctlParameters are kernel parameters for every Node, each written like
	// fs.file-max=1000000.
	SysctlParameters []string `json:"sysctlParameters,omitempty"`

	// egressProxy is an HTTP proxy for what is outside the cluster.
	EgressProxy *EgressProxy `json:"egressProxy,omitempty"`

	// assets names mirrors.
	Assets Assets `json:"assets,omitempty,omitzero"`

	// fileAssets are written to the servers before Kubernetes is installed.
	FileAssets []FileAsset `json:"fileAssets,omitempty"`

	// rollingUpdate is for the groups that do not say otherwise.
	RollingUpdate RollingUpdate `json:"rollingUpdate,omitempty,omitzero"`
}

// SubnetType says whether a subnet's servers get floating IPs.
// +kubebuilder:validation:Enum=Public;Private;Utility
type SubnetType string

// The types. Only the servers on a Private subnet get none.
const (
	SubnetPublic  SubnetType = "Public"
	SubnetPrivate SubnetType = "Private"
	SubnetUtility SubnetType = "Utility"
)

// Subnet is a subnet to create or to use.
type Subnet struct {
	// name is what instance groups call it.
	// +required
	Name openstack.Text `json:"name"`

	// type is Public, Private or Utility.
	// +required
	Type SubnetType `json:"type"`

	// zone is where its servers run. Omitted, it is the name, less "utility-".
	Zone string `json:"zone,omitempty"`

	// cidr is its range. Omitted, a free part of networkCIDR is written here
	// when the cluster is stored.
	CIDR openstack.CIDR `json:"cidr,omitempty"`

	// id is that of a subnet to use, on the network that networkID names.
	ID string `json:"id,omitempty"`
}

// Topology is what is left of a block that subnets have replaced.
type Topology struct {
	// dns says where the API's name is published.
	DNS DNS `json:"dns,omitempty,omitzero"`
}

// DNS says where the API's name is published.
type DNS struct {
	// type is None. Public and Private produce a warning.
	// +kubebuilder:validation:Enum=None;Public;Private
	Type string `json:"type,omitempty"`
}

// Marker is a block that means something by being there.
type Marker struct{}

// API says how the Kubernetes API is reached.
type API struct {
	// dns means no load balancer.
	DNS *Marker `json:"dns,omitempty"`

	// loadBalancer asks for a load balancer.
	LoadBalancer *APILoadBalancer `json:"loadBalancer,omitempty"`
}

// APILoadBalancer is the load balancer in front of the control plane.
type APILoadBalancer struct {
	// type is Public for a floating IP, or Internal for none.
	// +kubebuilder:validation:Enum=Public;Internal
	Type string `json:"type,omitempty"`
}

// The values of APILoadBalancer.Type.
const (
	LoadBalancerPublic   = "Public"
	LoadBalancerInternal = "Internal"
)

// EtcdCluster is one set of etcd volumes.
type EtcdCluster struct {
	// name distinguishes it from the others, as main and events do.
	// +required
	Name openstack.Text `json:"name"`

	// etcdMembers are an odd number.
	// +required
	// +listType=map
	// +listMapKey=name
	Members []EtcdMember `json:"etcdMembers"`

	EtcdSettings `json:",inline"`

	// backups says where and how often snapshots of etcd are stored.
	Backups Backups `json:"backups,omitempty,omitzero"`
}

// Backups says where and how often snapshots of etcd are stored.
type Backups struct {
	// enabled: false takes none, except with plumb backup cluster. Omitted, it is
	// true.
	Enabled *bool `json:"enabled,omitempty"`

	// backupStore is swift://CONTAINER[/PREFIX] or s3://BUCKET[/PREFIX]. Omitted,
	// each backup is a hidden, private image in Glance.
	BackupStore string `json:"backupStore,omitempty"`

	// interval is the time between backups, at least 1m. Omitted, it is 5m.
	Interval *Duration `json:"interval,omitempty"`

	// retentionDays is for how many days a daily backup is kept. Omitted, it is 30.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=3650
	RetentionDays int `json:"retentionDays,omitempty"`
}

// MetricsServer has the settings of metrics-server.
type MetricsServer struct {
	// enabled installs it.
	Enabled bool `json:"enabled,omitempty"`

	// image is used in place of upstream's.
	Image string `json:"image,omitempty"`

	// insecure: true does not verify the kubelets' certificates. Omitted, they are
	// verified.
	Insecure bool `json:"insecure,omitempty"`
}

// EtcdSettings tune etcd itself.
type EtcdSettings struct {
	// version is etcd's, such as 3.6.5. Omitted, kubeadm chooses.
	Version string `json:"version,omitempty"`

	// heartbeatInterval is how often the leader is heard from.
	HeartbeatInterval *Duration `json:"heartbeatInterval,omitempty"`

	// leaderElectionTimeout is how long the others wait for it.
	LeaderElectionTimeout *Duration `json:"leaderElectionTimeout,omitempty"`
}

// EtcdMember is a volume that outlives its control-plane server.
type EtcdMember struct {
	// name distinguishes it from the other members.
	// +required
	Name openstack.Text `json:"name"`

	// instanceGroup names the control-plane group whose server has the volume.
	// +required
	InstanceGroup openstack.Text `json:"instanceGroup"`

	// volumeType is the name or id of a Cinder type. Omitted, the cloud chooses.
	VolumeType string `json:"volumeType,omitempty"`

	// volumeSize is in GiB, and can only grow. Omitted, it is 20.
	// +kubebuilder:validation:Minimum=1
	VolumeSize int `json:"volumeSize,omitempty"`
}

// Networking has one field set.
// +kubebuilder:validation:MaxProperties=1
type Networking struct {
	Kubenet    *Marker  `json:"kubenet,omitempty"`
	Kindnet    *Marker  `json:"kindnet,omitempty"`
	Cilium     *Cilium  `json:"cilium,omitempty"`
	Calico     *Calico  `json:"calico,omitempty"`
	Flannel    *Flannel `json:"flannel,omitempty"`
	KubeRouter *Marker  `json:"kuberouter,omitempty"`
	// cni is for a network that you install, and open ports for, yourself.
	CNI *Marker `json:"cni,omitempty"`
}

// NetworkRelease chooses the release of a pod network.
type NetworkRelease struct {
	// version is the release to install. It is filled in when the network is
	// chosen.
	// +kubebuilder:validation:Pattern=`^v?[0-9]+\.[0-9]+\.[0-9]+$`
	Version string `json:"version,omitempty"`
}

// Calico has Calico's settings.
type Calico struct {
	NetworkRelease `json:",inline"`
}

// Cilium has Cilium's settings.
type Cilium struct {
	NetworkRelease `json:",inline"`

	// hubble is Cilium's observer.
	Hubble Hubble `json:"hubble,omitempty,omitzero"`
}

// Hubble is Cilium's observer.
type Hubble struct {
	// enabled opens its port.
	Enabled bool `json:"enabled,omitempty"`
}

// Flannel has Flannel's settings.
type Flannel struct {
	NetworkRelease `json:",inline"`

	// backend is vxlan. Only a cluster that already has udp may keep it.
	// +kubebuilder:validation:Enum=vxlan;udp
	Backend string `json:"backend,omitempty"`
}

// MainEtcd returns the index of the etcd cluster that holds Kubernetes' data: main, or else the first.
func (c *Cluster) MainEtcd() int {
	return max(0, slices.IndexFunc(c.Spec.EtcdClusters, func(e EtcdCluster) bool { return e.Name == "main" }))
}
