package bootstrap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/deploy/ccm"
	"plumb.dev/plumb/internal/cluster/addons"
)

// ciliumCLIVersion is a release of Cilium's command line that embeds the chart of DefaultCiliumVersion.
const ciliumCLIVersion = "v0.18.8"

// Addons returns the cluster's add-ons in the order in which they are installed. They are the same for every
// control-plane server. CoreDNS comes before the add-ons that make a Node ready, so that its pods start with its final settings.
func (s Server) Addons() []addons.Addon {
	var all []addons.Addon
	if !isFalse(s.Cluster.Spec.KubeProxy.Enabled) {
		all = append(all, s.kubeProxyAddon())
	}
	if !isFalse(s.Cluster.Spec.KubeDNS.Enabled) {
		all = append(all, s.coreDNSAddon())
	}
	all = append(all, s.managerAddon())
	if network, installed := s.networkAddon(); installed {
		all = append(all, network)
	}
	if isTrue(s.Cluster.Spec.CloudConfig.OpenStack.BlockStorage.Enabled) {
		all = append(all, s.storageAddon())
	}
	if s.Cluster.Spec.MetricsServer.Enabled {
		all = append(all, s.metricsAddon())
	}
	return all
}

// kubeadmAddon gives kubeadm only the settings that its add-ons read, so that no other edit installs them again.
func (s Server) kubeadmAddon(name, moreConfig string) addons.Addon {
	config, whole := s.images(), s.clusterConfiguration()
	config.ControlPlaneEndpoint, config.Networking, config.Etcd = whole.ControlPlaneEndpoint, whole.Networking, nil
	return addons.Addon{
		Name: name, Version: "of Kubernetes " + s.version(),
		Kubeadm: &addons.Kubeadm{KubernetesVersion: s.version(), Config: document(config) + moreConfig},
	}
}

// kubeProxyPatch restarts kube-proxy when its settings change, since it reads them only when it starts.
const kubeProxyPatch = `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: kube-proxy, namespace: kube-system}
spec:
  template:
    metadata:
      annotations: {plumb.dev/settings: %q}
`

func (s Server) kubeProxyAddon() addons.Addon {
	addon := s.kubeadmAddon("kube-proxy", s.proxyConfiguration())
	addon.Manifest = fmt.Sprintf(kubeProxyPatch, addons.Digest(addon))
	return addon
}

// coreDNSPatch keeps one of CoreDNS's two pods running when a Node is lost or drained. Left to itself, the scheduler
// would put both on the first Node that is ready.
const coreDNSPatch = `apiVersion: apps/v1
kind: Deployment
metadata: {name: coredns, namespace: kube-system}
spec:
  template:
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          minDomains: %d
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {k8s-app: kube-dns}}
          matchLabelKeys: [pod-template-hash]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: coredns, namespace: kube-system}
spec:
  selector: {matchLabels: {k8s-app: kube-dns}}
  maxUnavailable: %s
  unhealthyPodEvictionPolicy: AlwaysAllow
`

// CanRunCoreDNS reports whether CoreDNS tolerates the server's taints.
func (s Server) CanRunCoreDNS() bool {
	return s.Group.Role() != api.RoleBastion && !slices.ContainsFunc(s.taints(), func(t Taint) bool {
		isControlPlaneTaint := t.Key == "node-role.kubernetes.io/control-plane" && t.Effect == "NoSchedule"
		return t.Effect != "PreferNoSchedule" && t.Key != "CriticalAddonsOnly" && !isControlPlaneTaint
	})
}

func (s Server) coreDNSAddon() addons.Addon {
	addon := s.kubeadmAddon("coredns", "")
	addon.Manifest = fmt.Sprintf(coreDNSPatch, 1, "100%")
	if s.HasSpareNode {
		addon.Manifest = fmt.Sprintf(coreDNSPatch, 2, "1")
	}
	return addon
}

// managerManifest takes JSON for each value. The manager uses its own server's API, since Services work only once Nodes do.
const managerManifest = `---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: cloud-controller-manager, namespace: kube-system}
spec:
  selector:
    matchLabels: {k8s-app: cloud-controller-manager}
  template:
    metadata:
      labels: {k8s-app: cloud-controller-manager}
    spec:
      serviceAccountName: cloud-controller-manager
      priorityClassName: system-cluster-critical
      hostNetwork: true
      nodeSelector: {%[1]s: ""}
      tolerations: [{operator: Exists}]
      volumes:
        - {name: config, secret: {secretName: cloud-config}}%[2]s
      containers:
        - name: manager
          image: %[3]s
          command: %[4]s
          args: %[5]s
          env: %[6]s
          volumeMounts:
            - {name: config, mountPath: /etc/cloud, readOnly: true}%[7]s
          resources: {requests: {cpu: 50m, memory: 128Mi}}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsUser: 65532
`

// Without an image of its own, the manager's pod takes the program and the CA certificates from its server.
const (
	managerHostVolumes = `
        - {name: program, hostPath: {path: /usr/local/bin/plumb-controller, type: File}}
        - {name: certificates, hostPath: {path: /etc/ssl/certs/ca-certificates.crt, type: File}}`
	managerHostMounts = `
            - {name: program, mountPath: /plumb-controller, readOnly: true}
            - {name: certificates, mountPath: /etc/ssl/certs/ca-certificates.crt, readOnly: true}`
)

func (s Server) managerAddon() addons.Addon {
	manager := s.Cluster.Spec.CloudControllerManager
	args := []string{"cloud-controller-manager"}
	for _, flag := range (flags{
		"cloud-provider": "openstack", "cloud-config": "/etc/cloud/cloud.conf", "owner": s.Owner, "cluster-name": s.Cluster.Name,
		"cluster-cidr": s.podCIDR(), "configure-cloud-routes": strconv.FormatBool(s.RouterID != ""), "bind-address": "127.0.0.1",
	}).withLease(manager.Controller).list() {
		args = append(args, "--"+flag.Name+"="+flag.Value)
	}
	variables := map[string]string{"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": strconv.Itoa(APIPort)}
	maps.Copy(variables, s.proxyEnvironment())

	nodeLabel, image, command, volumes, mounts := "node-role.kubernetes.io/control-plane", manager.Image, []string{}, "", ""
	if image == "" {
		nodeLabel, image, command, volumes, mounts = AgentLabel, addons.PauseImage, []string{"/plumb-controller"}, managerHostVolumes, managerHostMounts
	}
	return addons.Addon{
		Name: "cloud-controller-manager", Version: manager.Image, CloudSettings: s.cloudSettings(),
		Manifest: ccm.RBAC + fmt.Sprintf(managerManifest, nodeLabel, volumes, encode(image), encode(command), encode(args), encode(environmentOf(variables)), mounts),
	}
}

// environmentOf returns variables as a container's env has them.
func environmentOf(variables map[string]string) (env []argument) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		env = append(env, argument{name, variables[name]})
	}
	return env
}

// networkAddon reports false for a pod network that needs no add-on, or that the user installs.
func (s Server) networkAddon() (addons.Addon, bool) {
	spec := s.Cluster.Spec
	version := NetworkVersion(spec.Networking)

	switch network := spec.Networking; {
	case network.Calico != nil:
		return addons.Addon{Name: "calico", Version: version, DaemonSet: "calico-node", Download: &addons.Download{
			File: s.download("calico", "https://raw.githubusercontent.com", "/projectcalico/calico/"+version+"/manifests/calico.yaml"),
		}}, true
	case network.Flannel != nil:
		return addons.Addon{Name: "flannel", Version: version, DaemonSet: "kube-flannel-ds", Download: &addons.Download{
			File:         s.download("flannel", "https://github.com", "/flannel-io/flannel/releases/download/"+version+"/kube-flannel.yml"),
			Replacements: []string{"10.244.0.0/16", s.podCIDR(), `"Type": "vxlan"`, fmt.Sprintf(`"Type": %q`, cmp.Or(network.Flannel.Backend, "vxlan"))},
		}}, true
	case network.Cilium != nil:
		args := []string{"--version", version}
		for _, value := range (flags{
			"cluster.name": ciliumClusterName(s.Cluster.Name), "ipam.mode": "kubernetes", "hubble.enabled": strconv.FormatBool(network.Cilium.Hubble.Enabled),
			"k8sServiceHost": APIName(s.Cluster.Name), "k8sServicePort": strconv.Itoa(APIPort), "kubeProxyReplacement": strconv.FormatBool(isFalse(spec.KubeProxy.Enabled)),
		}).list() {
			args = append(args, "--set", value.Name+"="+value.Value)
		}
		return addons.Addon{Name: "cilium", Version: version, DaemonSet: "cilium", Cilium: &addons.Cilium{
			CLI: s.download("cilium-cli", "https://github.com", "/cilium/cilium-cli/releases/download/"+ciliumCLIVersion+"/cilium-linux-@ARCH@.tar.gz"), Args: args,
		}}, true
	default:
		return addons.Addon{}, false
	}
}

// ciliumClusterName is the name that Cilium's command line would choose, cut to the 32 characters that its chart allows.
func ciliumClusterName(cluster string) string {
	return strings.TrimRight(strings.ReplaceAll(cluster[:min(len(cluster), 32)], ".", "-"), "-")
}
