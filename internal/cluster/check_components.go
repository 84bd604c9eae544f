package cluster

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/bootstrap"
)

var (
	webAddress = regexp.MustCompile(`^https?://[^/\s]+\S*$`)
	imageName  = regexp.MustCompile(`^[a-zA-Z0-9.-]+(:[0-9]+)?(/[a-z0-9._-]+)*(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?$`)
)

// checkComponents refuses the settings with which a program would not start. A server finds that out only once its predecessor is gone.
func (k *checker) checkComponents() {
	spec := k.Spec
	for at, url := range map[string]string{"fileRepository": spec.Assets.FileRepository, "packageRepository": spec.Assets.PackageRepository} {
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
