package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/yamldoc"
)

// kopsRow says what happens to some fields that kOps has and Plumb does not act on.
type kopsRow struct {
	// parents are paths under spec, without indexes. Those of an InstanceGroup begin with "ig".
	parents string
	// names end in [] for a list, or in =VALUE for a field that is harmless with that value, or one of several after |.
	names string
	// treatment is harmless, warned, or else why the field is refused and how to fix that.
	treatment string
}

const (
	harmless = "harmless"
	warned   = "warned"

	setByPlumb  = "Plumb sets this itself, and the cluster would not work with another value; remove it"
	removedFlag = "Kubernetes has removed this flag, and would not start with it; remove it"
)

// anyField stands for the fields that a later kOps may add to a component.
const anyField = "*"

const (
	kubelets    = "kubelet masterKubelet ig.kubelet"
	controllers = "kubeControllerManager kubeScheduler cloudControllerManager"
	elections   = "kubeControllerManager.leaderElection kubeScheduler.leaderElection cloudControllerManager.leaderElection"
	containerds = "containerd ig.containerd"
)

// kopsFields is the counterpart of the API's types: together they have every field of kOps that decides on security.
var kopsFields = []kopsRow{
	{".", `channel configBase configStore keyStore secretStore masterInternalName gossipConfig dnsControllerGossipConfig
		project target useHostCertificates DisableSubnetTags iam`, harmless},
	{".", `additionalNetworkCIDRs[] additionalPolicies addons[] authorization awsLoadBalancerController certManager clusterAutoscaler
		containerRuntime=containerd dnsZone docker externalDns externalPolicies hooks[] karpenter nodeProblemDetector
		nodeTerminationHandler nonMasqueradeCIDR=100.64.0.0/10 ntp packages[] podIdentityWebhook serviceAccountIssuerDiscovery snapshotController warmPool`, warned},
	{"authorization", "rbac", harmless},
	{".", "authentication", "Plumb installs no authenticator; use kubeAPIServer's oidc settings or its authenticationTokenWebhookConfigFile"},
	{".", "controlPlaneKubelet", "in this version of the API it is called masterKubelet; rename it"},
	{"api", "access[]", "in this version of the API it is spec.kubernetesApiAccess; move it there"},
	{".", "nodeAuthorization", "Plumb has no such authorizer, and gives each server a token for its own Node; remove it"},
	{".", "isolateMasters=false", "the control plane is always on the pod network; remove it, and keep pods off those Nodes by their taint"},
	{". ig", "updatePolicy=external", "Plumb does not set up automatic updates of the operating system; remove it, and turn them on in the image or with additionalUserData"},

	{"subnets", "region", harmless},
	{"subnets", "egress publicIP ipv6CIDR additionalRoutes[]", warned},
	{"topology", "bastion masters nodes", warned},
	{
		"topology.bastion.loadBalancer", "type=Public additionalSecurityGroups[]",
		"a bastion has no load balancer; remove it, and set associatePublicIp or additionalSecurityGroups in the bastion's group",
	},
	{"api.loadBalancer", "class crossZoneLoadBalancing", harmless},
	{"api.loadBalancer", "idleTimeoutSeconds subnets[] useForInternalApi", warned},
	{"api.loadBalancer", "additionalSecurityGroups[] securityGroupOverride", "Plumb gives the load balancer no security group; remove it, and limit access with kubernetesApiAccess"},
	{"api.loadBalancer", "sslCertificate sslPolicy accessLog", "the load balancer only forwards TCP; remove it, and use kubeAPIServer's TLS and audit settings"},

	{"etcdClusters", "enableEtcdTLS enableTLSAuth provider", harmless},
	{"etcdClusters", "cpuRequest image manager memoryRequest", warned},
	{"etcdClusters.backups", "image", harmless},
	{"etcdClusters.etcdMembers", "volumeIops volumeThroughput", warned},
	{"etcdClusters.etcdMembers", "encryptedVolume=false kmsKeyId", "Cinder encrypts a volume by its type; remove it, and name an encrypted volumeType"},

	{"kubeAPIServer " + kubelets, anyField, "Plumb does not know this setting, and it may decide on security; pass its flag in extraArgs, or remove it"},
	{"kubeControllerManager kubeScheduler kubeProxy", anyField, warned},
	{"kubeAPIServer kubeControllerManager kubeScheduler kubeProxy", "image env[] cpuRequest cpuLimit memoryRequest memoryLimit", warned},
	{"kubeAPIServer", "apiServerCount disableBasicAuth etcdQuorumRead insecureBindAddress address", harmless},
	{"kubeAPIServer", `cloudProvider=external|openstack securePort=443 bindAddress=0.0.0.0|:: advertiseAddress allowPrivileged=true storageBackend=etcd3
		etcdServers[] etcdServersOverrides[] etcdCaFile etcdCertFile etcdKeyFile clientCAFile tlsCertFile tlsPrivateKeyFile
		kubeletClientCertificate kubeletClientKey proxyClientCertFile proxyClientKeyFile requestheaderClientCAFile
		serviceAccountKeyFile[] serviceAccountSigningKeyFile`, setByPlumb},
	{"kubeAPIServer", "insecurePort=0 basicAuthFile authorizationRbacSuperUser auditDynamicConfiguration=false", removedFlag},
	{"kubeAPIServer", "serviceClusterIPRange", "all components need the same range; move it to spec.serviceClusterIPRange"},
	{"kubeAPIServer", "kubeletCertificateAuthority", "the kubelets' certificates are signed by the cluster's CA; remove it, and to verify them, pass the flag in extraArgs with /etc/kubernetes/pki/ca.crt"},
	{"kubeAPIServer", "additionalServiceAccountIssuers[]", "the first issuer signs, and kubeadm does not keep the order of flags; remove it"},

	{controllers, "master", setByPlumb},
	{"kubeControllerManager kubeScheduler", "authenticationKubeconfig authorizationKubeconfig", setByPlumb},
	{elections, "leaderElectResourceLock", harmless},
	{elections, "leaderElectResourceName leaderElectResourceNamespace", "a controller has the rights only to its usual Lease; remove it"},
	{"kubeControllerManager", "configureCloudRoutes concurrentServiceSyncs externalCloudVolumePlugin enableLeaderMigration horizontalPodAutoscalerUseRestClients", harmless},
	{"kubeControllerManager", `cloudProvider=external|openstack cidrAllocatorType=RangeAllocator useServiceAccountCredentials=true
		rootCAFile serviceAccountPrivateKeyFile`, setByPlumb},
	{"kubeControllerManager", "clusterCIDR", "all components need the same range; move it to spec.podCIDR"},
	{"kubeControllerManager", "podEvictionTimeout", "Kubernetes has removed this flag; use kubeAPIServer's defaultNotReadyTolerationSeconds and defaultUnreachableTolerationSeconds"},
	{"kubeControllerManager", "horizontalPodAutoscalerDownscaleDelay horizontalPodAutoscalerUpscaleDelay", removedFlag},
	{"kubeScheduler", "usePolicyConfigMap=false", removedFlag},
	{"kubeScheduler", "maxPersistentVolumes", warned},
	{"kubeProxy", "master hostnameOverride", setByPlumb},
	{"cloudControllerManager kubeDNS", anyField, warned},

	{kubelets, "podInfraContainerImage", warned},
	{kubelets, `apiServers requireKubeconfig babysitDaemons configureCbr0 reconcileCIDR networkPluginName nonMasqueradeCIDR
		enableCustomMetrics imagePullProgressDeadline dockerDisableSharedPID`, harmless},
	{kubelets, `cloudProvider=external|openstack cgroupDriver=systemd podManifestPath=/etc/kubernetes/manifests registerNode=true
		hostnameOverride bootstrapKubeconfig kubeconfigPath clientCaFile`, setByPlumb},
	{kubelets, "allowPrivileged=true", "Kubernetes has removed this flag; remove it, and forbid privileged pods with Pod Security admission"},
	{kubelets, "registerSchedulable=true seccompProfileRoot networkPluginMTU nvidiaGPUs=0 enableCadvisorJsonEndpoints=false", removedFlag},

	{containerds, "address root state nvidiaGPU gvisor runc nri installCriCtl installNerdCtl sandboxImage useECRCredentialsForMirrors", warned},
	{containerds, "configAdditions configOverride", "Plumb writes containerd's config.toml itself; move the settings to a file /etc/containerd/conf.d/NAME.toml in fileAssets"},
	{containerds, "packages", "containerd comes from assets.fileRepository; remove it, and pin the archive in assets.checksums"},
	{"containerd.runc ig.containerd.runc", "packages", "runc comes from apt; remove it, and name a mirror in assets.packageRepository"},

	{"networking.calico networking.cilium networking.cilium.hubble networking.cni networking.flannel networking.kindnet", anyField, warned},
	{
		"networking.cilium", "enableEncryption=false nodeEncryption=false enablePolicy=default enableHostFirewall=false allowLocalhost=auto extraConfig",
		"Plumb installs Cilium without this setting; remove it, or choose the network cni and install Cilium yourself",
	},
	{"networking.calico", "wireguardEnabled=false", "Plumb installs Calico without encryption; remove it, or choose the network cni and install Calico yourself"},
	{
		"networking.kindnet", "networkPolicies=false adminNetworkPolicies=false baselineAdminNetworkPolicies=false",
		"Plumb does not install kindnet, so nothing would enforce policies; remove it, and turn them on when you install kindnet",
	},

	{"cloudConfig.openstack", "insecureSkipVerify=false", warned},
	{"cloudConfig.openstack.blockStorage", "bs-version=v3|auto clusterName metricsEnabled=false", warned},
	{"cloudConfig.openstack.router", "externalSubnet", warned},

	{"ig", "compressUserData manager=CloudGroup", harmless},
	{"ig", "autoscale=false hooks[] instanceMetadata maxPrice packages[] rootVolumeIops volumeMounts[] volumes[]", warned},
	{"ig", "rootVolumeEncryption=false rootVolumeEncryptionKey", "Cinder encrypts a volume by its type; remove it, and boot from a volume with an encrypted rootVolumeType"},
	{"ig.volumes", "encrypted=false key", "Plumb creates no such volume, so the data would be on the root disk; remove it"},
	{"ig", "securityGroupOverride", "a server always gets the security group of its role; remove it, and add yours with additionalSecurityGroups"},
	{"ig", "maxInstanceLifetime", "Plumb replaces a server only in a rolling update; remove it, and run rolling-update cluster --force on a schedule"},
}

type kopsField struct {
	isList         bool
	harmlessValues []string
	treatment      string
}

// kopsIndex has the fields by kind and path, as in "Cluster spec.channel".
var kopsIndex = sync.OnceValue(func() map[string]kopsField {
	index := map[string]kopsField{}
	for _, row := range kopsFields {
		for parent := range strings.FieldsSeq(row.parents) {
			for word := range strings.FieldsSeq(row.names) {
				name, values, _ := strings.Cut(word, "=")
				name, isList := strings.CutSuffix(name, "[]")
				index[kopsParent(parent)+"."+name] = kopsField{isList, strings.Split(values, "|"), row.treatment}
			}
		}
	}
	return index
})

func kopsParent(parent string) string {
	if rest, isGroup := strings.CutPrefix(parent, "ig"); isGroup {
		return "InstanceGroup spec" + rest
	}
	return strings.TrimRight("Cluster spec."+parent, ".")
}

// KOpsField returns what is known of a field that only kOps has: that it is a list, or just that it exists.
func KOpsField(kind, parent, name string) (s *schema.Node, exists bool) {
	field, exists := kopsIndex()[kind+" "+parent+"."+name]
	if field.isList {
		return &schema.Node{Type: schema.Array}, true
	}
	return nil, exists
}

// keep notes a field that the schema lacks and that stays in the manifest: as refused, as unsupported, or not at all.
func (c *checker) keep(n *yamldoc.Node, at location) {
	if c.refuseWithin(n, at) {
		return
	}
	// A block needs no warning if all that it holds is harmless.
	isHarmless := c.treatment(n, at) == harmless || len(n.Fields) > 0
	for _, f := range n.Fields {
		isHarmless = isHarmless && (c.treatment(n, at) == harmless || c.treatment(f.Value, at.field(f)) == harmless)
	}
	if !isHarmless {
		c.object.Unsupported = append(c.object.Unsupported, printable(at.path))
	}
}

// refuseWithin reports the refused fields at a place and under it, and whether there are any.
func (c *checker) refuseWithin(n *yamldoc.Node, at location) (refused bool) {
	if treatment := c.treatment(n, at); treatment != harmless && treatment != warned {
		c.object.Refused = append(c.object.Refused, c.problem(at, treatment))
		return true
	}
	for _, f := range n.Fields {
		refused = c.refuseWithin(f.Value, at.field(f)) || refused
	}
	for i, item := range n.Items {
		for _, f := range item.Fields {
			refused = c.refuseWithin(f.Value, at.item(i, item).field(f)) || refused
		}
	}
	return refused
}

func (c *checker) treatment(n *yamldoc.Node, at location) string {
	key := c.object.Kind + " " + indexes.ReplaceAllString(at.path, "")
	field, listed := kopsIndex()[key]
	if !listed {
		field, listed = kopsIndex()[key[:strings.LastIndex(key, ".")+1]+anyField]
	}
	value := n.Text
	if n.Shape == yamldoc.Bool {
		value = strconv.FormatBool(n.IsTrue())
	}
	switch isEmptyList := n.Shape == yamldoc.List && len(n.Items) == 0; {
	case n.Shape == yamldoc.Null, isEmptyList, n.Shape == yamldoc.String && value == "":
		return harmless
	case !listed:
		return warned
	case n.IsScalar() && slices.Contains(field.harmlessValues, value):
		return harmless
	default:
		return field.treatment
	}
}

// KOpsReference returns the table of kOps's other fields, in Markdown.
func KOpsReference() string {
	var table strings.Builder
	table.WriteString("| Under | Fields | What happens |\n|---|---|---|\n")
	for _, row := range kopsFields {
		var parents, names []string
		for parent := range strings.FieldsSeq(row.parents) {
			path := strings.NewReplacer("Cluster spec.", "`", "Cluster ", "`", "InstanceGroup spec.", "a group's `", "InstanceGroup ", "a group's `").Replace(kopsParent(parent))
			parents = append(parents, path+"`")
		}
		for word := range strings.FieldsSeq(row.names) {
			switch name, values, _ := strings.Cut(strings.TrimSuffix(word, "[]"), "="); {
			case name == anyField:
				names = append(names, "any that is not listed")
			case values != "":
				names = append(names, fmt.Sprintf("`%s` (unless `%s`)", name, strings.ReplaceAll(values, "|", "` or `")))
			default:
				names = append(names, "`"+name+"`")
			}
		}
		outcome := cmp.Or(map[string]string{harmless: "Nothing", warned: "A warning"}[row.treatment], "**An error:** "+row.treatment)
		fmt.Fprintf(&table, "| %s | %s | %s. |\n", strings.Join(parents, ", "), strings.Join(names, ", "), outcome)
	}
	return table.String()
}
