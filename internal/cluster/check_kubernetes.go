package cluster

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
)

const (
	// oldestMinor is the first Kubernetes whose kubeadm reads v1beta4.
	oldestMinor = 31
	// newestMinor is the last Kubernetes that has been booted.
	newestMinor = 34
)

// downloads are what assets.checksums can pin.
var downloads = []string{"kubeadm", "kubelet", "kubectl", "containerd", "plumb-controller", "calico", "flannel", "cilium-cli"}

var (
	release   = regexp.MustCompile(`^v?1\.([0-9]+)\.[0-9]+$`)
	sha256Sum = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)
	fileMode  = regexp.MustCompile(`^0?[0-7]{3}$`)
)

// checkSettings runs a check whose problems belong in [Findings.Settings].
func (k *checker) checkSettings(check func(*checker)) {
	inner := &checker{Cluster: k.Cluster, object: k.object}
	check(inner)
	k.Settings, k.Warnings = append(k.Settings, inner.Problems...), append(k.Warnings, inner.Warnings...)
}

func (k *checker) checkKubernetes() {
	k.checkSettings((*checker).checkClusterSettings)
	spec := k.Spec
	if len(spec.EtcdClusters) == 0 {
		k.refuse("spec", "etcdClusters is missing; add one named main, with a member for each group of the control plane")
	}
	for i, etcd := range spec.EtcdClusters {
		if i != k.MainEtcd() {
			k.warn(fmt.Sprintf("spec.etcdClusters[%d]", i), "the volumes of %s are attached, but hold nothing: there is one etcd, on those of %s", etcd.Name, spec.EtcdClusters[k.MainEtcd()].Name)
		}
	}
}

func (k *checker) checkClusterSettings() {
	spec := k.Spec
	if version := spec.KubernetesVersion; version != "" {
		if match := release.FindStringSubmatch(version); match == nil {
			k.refuse("spec.kubernetesVersion", "%q is not a release; write it like %s", version, bootstrap.DefaultVersion)
		} else if minor, _ := strconv.Atoi(match[1]); minor < oldestMinor {
			k.refuse("spec.kubernetesVersion", "Plumb installs Kubernetes 1.%d and later; name such a release", oldestMinor)
		} else if minor > newestMinor {
			k.warn("spec.kubernetesVersion", "1.%d is the newest Kubernetes that this Plumb is known to work with; try %s on a spare cluster first", newestMinor, version)
		}
	}
	network := bootstrap.Network(spec.Networking)
	if enabled := spec.KubeProxy.Enabled; enabled != nil && !*enabled && network != "cilium" && network != "cni" {
		k.refuse("spec.kubeProxy.enabled", "with %s, no Service works without kube-proxy; remove this, or choose the network cilium or cni", network)
	}
	switch {
	case network == "kindnet" || network == "kuberouter":
		k.warn("spec.networking", "Plumb opens the ports of %s, but does not install it; do that yourself", network)
	case k.LacksPodRoutes():
		k.warn("spec.networking", "kubenet needs routes in the cluster's own router, and none is made; pods on different nodes need another network, such as cilium")
	}
	for program, sum := range spec.Assets.Checksums {
		if !slices.Contains(downloads, program) || !sha256Sum.MatchString(sum) {
			k.refuse("spec.assets.checksums."+program, "this takes %s, each with the 64 hex digits of a SHA-256", strings.Join(downloads, ", "))
		}
	}
	k.checkComponents()
	k.report(bootstrap.CheckCluster(k.Cluster.Cluster))
	k.report(bootstrap.CheckHost(spec.Containerd, spec.SysctlParameters))
	for _, g := range k.Groups {
		k.report(bootstrap.Server{Cluster: k.Cluster.Cluster, Group: g}.Check())
	}
	k.checkFiles(spec.FileAssets)
	k.checkRollingUpdate(spec.RollingUpdate)
}

func (k *checker) checkRollingUpdate(limits stored.RollingUpdate) {
	for name, value := range map[string]*intstr.IntOrString{"maxSurge": limits.MaxSurge, "maxUnavailable": limits.MaxUnavailable} {
		if value != nil && value.IntVal < 0 {
			k.refuse("spec.rollingUpdate."+name, "%s is no number of servers; write 0 or more", value)
		}
	}
}

func (k *checker) checkFiles(files []stored.FileAsset) {
	for i, file := range files {
		at := fmt.Sprintf("spec.fileAssets[%d]", i)
		_, notBase64 := base64.StdEncoding.DecodeString(file.Content)
		switch {
		case file.Path == "" && file.Name == "", file.Path != "" && !path.IsAbs(file.Path):
			k.refuse(at, "it is not known where the file goes; give it a path that begins with /")
		case file.Mode != "" && !fileMode.MatchString(file.Mode):
			k.refuse(at+".mode", `%q is not a mode; write it like "0644"`, file.Mode)
		case file.IsBase64 && notBase64 != nil:
			k.refuse(at+".content", "it is not base64; encode it, or remove isBase64")
		}
	}
}

var userDataTypes = []string{
	"text/x-shellscript", "text/cloud-config", "text/cloud-boothook", "text/cloud-config-archive", "text/jinja2", "text/part-handler",
	"text/x-include-url", "text/x-include-once-url", "text/x-shellscript-per-boot", "text/x-shellscript-per-instance", "text/x-shellscript-per-once",
}

// roomForSecrets is more than a cluster's keys, and a cloud's CA, take once they are compressed.
const roomForSecrets = 8 << 10

func (k *checker) checkNodeLabels(at string, labels map[string]string) {
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		if len(validation.IsQualifiedName(label))+len(validation.IsValidLabelValue(labels[label])) > 0 {
			k.refuse(at+"."+label, "this cannot be a label; use at most 63 letters, digits and the signs - _ . for its name and for its value")
		}
	}
}

func (k *checker) checkTaints(list string, taints []string) {
	tainted := map[[2]string]bool{}
	for i, text := range taints {
		taint, err := bootstrap.ParseTaint(text)
		if at := fmt.Sprintf("%s[%d]", list, i); err != nil {
			k.refuse(at, "%q %v", text, err)
		} else if tainted[[2]string{taint.Key, taint.Effect}] {
			k.refuse(at, "a Node can have only one taint with this key and effect; remove one")
		}
		tainted[[2]string{taint.Key, taint.Effect}] = true
	}
}

func (k *checker) checkNodes(g *stored.InstanceGroup) {
	k.checkSettings(func(k *checker) { k.checkGroupSettings(g) })
}

func (k *checker) checkGroupSettings(g *stored.InstanceGroup) {
	k.checkNodeLabels("spec.nodeLabels", g.Spec.NodeLabels)
	k.checkTaints("spec.taints", g.Spec.Taints)
	k.report(bootstrap.CheckHost(g.Spec.Containerd, g.Spec.SysctlParameters))
	k.report(bootstrap.Server{Cluster: k.Cluster.Cluster, Group: g}.CheckKubelet())
	for i, part := range g.Spec.AdditionalUserData {
		if !slices.Contains(userDataTypes, part.Type) {
			k.refuse(fmt.Sprintf("spec.additionalUserData[%d].type", i), "cloud-init would pass over %q; use one of %s", part.Type, strings.Join(userDataTypes, ", "))
		}
	}
	k.checkKubelet("spec.kubelet", g.Spec.Kubelet)
	k.checkFiles(g.Spec.FileAssets)
	k.checkRollingUpdate(g.Spec.RollingUpdate)
	if surge, unavailable := k.RolloutLimits(g); surge+unavailable == 0 {
		k.refuse("spec.rollingUpdate", "maxSurge and maxUnavailable are both 0, so no server could be replaced; raise one")
	}
	if g.Role() == stored.RoleControlPlane && k.etcdVolumeOf(g) == "" && len(k.Spec.EtcdClusters) > 0 && !isEmpty(g) {
		k.warn("spec.role", "the group has no member of etcd, so its server will not join; add one to spec.etcdClusters of the Cluster")
	}
	size := len(bootstrap.Server{Cluster: k.Cluster.Cluster, Group: g}.UserData(bootstrap.Secrets{Keyring: store.Keyring{{}}}, time.Time{}))
	if excess := size + roomForSecrets - bootstrap.Room; excess > 0 {
		k.refuse("spec", "compressed, its user data is %d bytes more than Nova takes; have additionalUserData or fileAssets fetch what is large", excess)
	}
}

var (
	webAddress = regexp.MustCompile(`^https?://[^/\s]+\S*$`)
	imageName  = regexp.MustCompile(`^[a-zA-Z0-9.-]+(:[0-9]+)?(/[a-z0-9._-]+)*(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?$`)
)

// checkComponents refuses the settings with which a program would not start. A server finds that out only once its predecessor is gone.
func (k *checker) checkComponents() {
	spec := k.Spec
	for at, url := range map[string]string{"fileRepository": spec.Assets.FileRepository, "packageRepository": spec.Assets.PackageRepository, "controllerURL": spec.Assets.ControllerURL} {
		if url != "" && !webAddress.MatchString(url) {
			k.refuse("spec.assets."+at, "%q is not a URL; begin it with https:// or http://", url)
		}
	}
	if spec.Assets.ContainerRegistry != "" && spec.Assets.ContainerProxy != "" {
		k.refuse("spec.assets.containerProxy", "the images come either from here or from containerRegistry; remove one of the two")
	}
	for at, name := range map[string]string{
		"spec.assets.containerRegistry": spec.Assets.ContainerRegistry, "spec.assets.containerProxy": spec.Assets.ContainerProxy,
		"spec.cloudControllerManager.image": spec.CloudControllerManager.Image, "spec.metricsServer.image": spec.MetricsServer.Image,
		"spec.cloudConfig.openstack.blockStorage.csiPluginImage": spec.CloudConfig.OpenStack.BlockStorage.CSIPluginImage,
	} {
		if name != "" && !imageName.MatchString(name) {
			k.refuse(at, "%q cannot be pulled from; write it like registry.example/name, without https://", name)
		}
	}
	if domain := spec.ClusterDNSDomain; domain != "" && len(validation.IsDNS1123Subdomain(domain)) > 0 {
		k.refuse("spec.clusterDNSDomain", "%q is not a domain; write it like cluster.local", domain)
	}
	for i, name := range spec.AdditionalSANs {
		if _, err := netip.ParseAddr(name); err != nil && len(validation.IsDNS1123Subdomain(strings.TrimPrefix(name, "*."))) > 0 {
			k.refuse(fmt.Sprintf("spec.additionalSans[%d]", i), "%q is neither an address nor a name in lower case; write it like api.example.com", name)
		}
	}
	for i, etcd := range spec.EtcdClusters {
		if timeout := durationOr(etcd.LeaderElectionTimeout, time.Second); timeout < 5*durationOr(etcd.HeartbeatInterval, 100*time.Millisecond) || timeout > 50*time.Second {
			k.refuse(fmt.Sprintf("spec.etcdClusters[%d]", i), "leaderElectionTimeout is %s; make it at least five times heartbeatInterval, and at most 50s", timeout)
		}
	}
	if durationOr(spec.KubeControllerManager.NodeMonitorGracePeriod, time.Second) <= 0 {
		k.refuse("spec.kubeControllerManager.nodeMonitorGracePeriod", "no Node would ever be ready; write a time like 50s")
	}
	k.report(bootstrap.CheckSettings("spec.kubeAPIServer", bootstrap.Settings(spec.KubeAPIServer)))
	k.report(bootstrap.CheckSettings("spec.kubeControllerManager", bootstrap.Settings(spec.KubeControllerManager)))
	k.report(bootstrap.CheckSettings("spec.kubeScheduler", bootstrap.Settings(spec.KubeScheduler)))
	k.report(bootstrap.CheckSettings("spec.kubeProxy", bootstrap.Settings(spec.KubeProxy)))
	k.checkFlags("spec.kubeAPIServer", spec.KubeAPIServer.Component)
	k.checkFlags("spec.kubeProxy", stored.Component{FeatureGates: spec.KubeProxy.FeatureGates})
	k.checkController("spec.kubeControllerManager", spec.KubeControllerManager.Controller)
	k.checkController("spec.kubeScheduler", spec.KubeScheduler.Controller)
	k.checkController("spec.cloudControllerManager", spec.CloudControllerManager.Controller)
	k.checkKubelet("spec.kubelet", spec.Kubelet)
	k.checkKubelet("spec.masterKubelet", spec.MasterKubelet)
}

func durationOr(d *stored.Duration, otherwise time.Duration) time.Duration {
	return cmp.Or(d, &stored.Duration{Duration: otherwise}).Duration
}

func (k *checker) checkController(at string, c stored.Controller) {
	k.checkFlags(at, c.Component)
	lease, renew, retry := durationOr(c.LeaderElection.LeaseDuration, 15*time.Second), durationOr(c.LeaderElection.RenewDeadline, 10*time.Second), durationOr(c.LeaderElection.RetryPeriod, 2*time.Second)
	if lease <= renew || renew <= retry*6/5 || retry <= 0 {
		k.refuse(at+".leaderElection", "the lease lasts %s, is renewed within %s and retried every %s; make each time clearly shorter than the one before", lease, renew, retry)
	}
}

func (k *checker) checkFlags(at string, c stored.Component) {
	for gate, value := range c.FeatureGates {
		if value != "true" && value != "false" {
			k.refuse(at+".featureGates."+gate, `%q says neither on nor off; write "true" or "false"`, value)
		}
	}
	for flag := range c.ExtraArgs {
		if strings.HasPrefix(flag, "-") {
			k.refuse(at+".extraArgs."+flag, "write the flag without its dashes")
		}
	}
}

func (k *checker) checkKubelet(at string, kubelet stored.Kubelet) {
	k.checkFlags(at, kubelet.Component)
	k.report(bootstrap.CheckSettings(at, bootstrap.Settings(kubelet)))
	k.checkNodeLabels(at+".nodeLabels", kubelet.NodeLabels)
	k.checkTaints(at+".taints", kubelet.Taints)
	for field, amounts := range map[string]map[string]string{".kubeReserved.": kubelet.KubeReserved, ".systemReserved.": kubelet.SystemReserved} {
		for name, amount := range amounts {
			if _, err := resource.ParseQuantity(amount); err != nil {
				k.refuse(at+field+name, "%q is not a quantity; write it like 100m or 1Gi", amount)
			}
		}
	}
}

// report adds the faults that are not known yet: several groups can show the same fault of the Cluster.
func (k *checker) report(faults []bootstrap.Fault) {
	for _, fault := range faults {
		list := &k.Problems
		if fault.Warning {
			list = &k.Warnings
		}
		if !slices.ContainsFunc(*list, func(p engine.Problem) bool {
			return p.Root == k.object && p.Path == fault.Path && p.Message == fault.Message
		}) {
			k.note(list, fault.Path, "%s", fault.Message)
		}
	}
}

// checkEncryptionChange keeps a cluster from losing the key of its Secrets.
func (k *checker) checkEncryptionChange(earlier Cluster) {
	encrypted := earlier.Spec.EncryptionConfig != nil && *earlier.Spec.EncryptionConfig
	hadOwn, hasOwn := bootstrap.Server{Cluster: earlier.Cluster}.HasOwnEncryption(), bootstrap.Server{Cluster: k.Cluster.Cluster}.HasOwnEncryption()
	if encrypted && !hadOwn && hasOwn {
		k.refuse("spec.kubeAPIServer.encryptionProviderConfig", "the Secrets are encrypted with Plumb's key, which this file lacks; "+
			"first set encryptionConfig: false, run a rolling update, and write every Secret again")
	}
}
