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
)

// oldestMinor is the first Kubernetes whose kubeadm reads v1beta4.
const oldestMinor = 31

var (
	release   = regexp.MustCompile(`^v?1\.([0-9]+)\.[0-9]+$`)
	sha256Sum = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)
	fileMode  = regexp.MustCompile(`^0?[0-7]{3}$`)
)

func (k *checker) checkKubernetes() {
	spec := k.Spec
	if version := spec.KubernetesVersion; version != "" {
		if match := release.FindStringSubmatch(version); match == nil {
			k.refuse("spec.kubernetesVersion", "%q is not a release; write it like %s", version, bootstrap.DefaultVersion)
		} else if minor, _ := strconv.Atoi(match[1]); minor < oldestMinor {
			k.refuse("spec.kubernetesVersion", "Plumb installs Kubernetes 1.%d and later; name such a release", oldestMinor)
		}
	}
	if spec.CloudControllerManager.Image == "" {
		k.warn("spec", "cloudControllerManager.image is missing, so no Node will be initialised; name an image of plumb-controller that the servers can pull")
	}
	switch network := bootstrap.Network(spec.Networking); {
	case network == "kindnet" || network == "kuberouter":
		k.warn("spec.networking", "Plumb opens the ports of %s, but does not install it; do that yourself", network)
	case network == "kubenet" && !k.hasRouter():
		k.warn("spec.networking", "kubenet needs routes in the cluster's own router, and none is made; pods on different nodes need another network, such as cilium")
	}
	for program, sum := range spec.Assets.Checksums {
		if !slices.Contains([]string{"kubeadm", "kubelet", "kubectl", "plumb-controller"}, program) || !sha256Sum.MatchString(sum) {
			k.refuse("spec.assets.checksums."+program, "this takes kubeadm, kubelet, kubectl and plumb-controller, each with the 64 hex digits of a SHA-256")
		}
	}
	k.checkComponents()
	k.checkFiles(spec.FileAssets)
	k.checkRollingUpdate(spec.RollingUpdate)

	if len(spec.EtcdClusters) == 0 {
		k.refuse("spec", "etcdClusters is missing; add one named main, with a member for each group of the control plane")
	}
	for i, etcd := range spec.EtcdClusters {
		if i != k.MainEtcd() {
			k.warn(fmt.Sprintf("spec.etcdClusters[%d]", i), "the volumes of %s are attached, but hold nothing: there is one etcd, on those of %s", etcd.Name, spec.EtcdClusters[k.MainEtcd()].Name)
		}
	}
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

func (k *checker) checkNodes(g *stored.InstanceGroup) {
	for _, label := range slices.Sorted(maps.Keys(g.Spec.NodeLabels)) {
		at := "spec.nodeLabels." + label
		if faults := append(validation.IsQualifiedName(label), validation.IsValidLabelValue(g.Spec.NodeLabels[label])...); len(faults) > 0 {
			k.refuse(at, "this cannot be a label; use at most 63 letters, digits and the signs - _ . for its name and for its value")
		} else if !bootstrap.MaySet(label) {
			k.warn(at, "a kubelet may not set this label, so it is left out; every Node has %s", bootstrap.GroupLabel)
		}
	}
	tainted := map[[2]string]bool{}
	for i, text := range g.Spec.Taints {
		taint, err := bootstrap.ParseTaint(text)
		if at := fmt.Sprintf("spec.taints[%d]", i); err != nil {
			k.refuse(at, "%q %v", text, err)
		} else if tainted[[2]string{taint.Key, taint.Effect}] {
			k.refuse(at, "a Node can have only one taint with this key and effect; remove one")
		}
		tainted[[2]string{taint.Key, taint.Effect}] = true
	}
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
	size := len(bootstrap.Server{Cluster: k.Cluster.Cluster, Group: g}.UserData(bootstrap.Secrets{}, time.Time{}))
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
	for at, name := range map[string]string{"spec.assets.containerRegistry": spec.Assets.ContainerRegistry, "spec.cloudControllerManager.image": spec.CloudControllerManager.Image} {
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
	server := spec.KubeAPIServer
	if server.OIDCIssuerURL+server.OIDCClientID != "" && (!strings.HasPrefix(server.OIDCIssuerURL, "https://") || server.OIDCClientID == "") {
		k.refuse("spec.kubeAPIServer", "OpenID Connect takes an oidcIssuerURL that begins with https://, and an oidcClientID; give both, or neither")
	}
	for i, etcd := range spec.EtcdClusters {
		if timeout := durationOr(etcd.LeaderElectionTimeout, time.Second); timeout < 5*durationOr(etcd.HeartbeatInterval, 100*time.Millisecond) || timeout > 50*time.Second {
			k.refuse(fmt.Sprintf("spec.etcdClusters[%d]", i), "leaderElectionTimeout is %s; make it at least five times heartbeatInterval, and at most 50s", timeout)
		}
	}
	if durationOr(spec.KubeControllerManager.NodeMonitorGracePeriod, time.Second) <= 0 {
		k.refuse("spec.kubeControllerManager.nodeMonitorGracePeriod", "no Node would ever be ready; write a time like 50s")
	}
	k.checkFlags("spec.kubeAPIServer", server.Component)
	k.checkController("spec.kubeControllerManager", spec.KubeControllerManager.Controller)
	k.checkController("spec.kubeScheduler", spec.KubeScheduler)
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
	if _, err := bootstrap.ParseEviction(kubelet.EvictionHard); err != nil {
		k.refuse(at+".evictionHard", "%q %v", kubelet.EvictionHard, err)
	}
	for field, amounts := range map[string]map[string]string{".kubeReserved.": kubelet.KubeReserved, ".systemReserved.": kubelet.SystemReserved} {
		for name, amount := range amounts {
			if _, err := resource.ParseQuantity(amount); err != nil {
				k.refuse(at+field+name, "%q is not a quantity; write it like 100m or 1Gi", amount)
			}
		}
	}
}
