package bootstrap

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"plumb.dev/plumb/deploy/ccm"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
)

// networkReleases are the upstream releases that a new server of the control plane installs.
var networkReleases = map[string]string{
	"CALICO_VERSION": "v3.30.3", "FLANNEL_VERSION": "v0.27.4", "CILIUM_VERSION": "v1.18.2", "CILIUM_CLI_VERSION": "v0.18.7",
}

func (s Server) flannelBackend() string {
	if flannel := s.Cluster.Spec.Networking.Flannel; flannel != nil && flannel.Backend != "" {
		return flannel.Backend
	}
	return "vxlan"
}

func (s Server) hubble() string {
	cilium := s.Cluster.Spec.Networking.Cilium
	return strconv.FormatBool(cilium != nil && cilium.Hubble.Enabled)
}

func (s Server) balancerProvider() string {
	if balancer := s.Cluster.Spec.CloudConfig.OpenStack.LoadBalancer; balancer != nil && balancer.Provider != "octavia" {
		return balancer.Provider
	}
	return ""
}

func (s Server) cloudConf(cloud cloudconfig.OpenStack) string {
	var conf strings.Builder
	section := func(name string, keys flags) {
		fmt.Fprintf(&conf, "[%s]\n", name)
		for _, key := range keys.list() {
			fmt.Fprintf(&conf, "%s = %q\n", key.Name, key.Value)
		}
	}
	global := flags{
		"auth-url": cloud.AuthURL, "region": cloud.Region, "os-endpoint-type": cloud.Interface, "tls-insecure": strconv.FormatBool(cloud.Insecure),
		"application-credential-id": cloud.ApplicationCredentialID, "application-credential-secret": string(cloud.ApplicationCredentialSecret),
	}
	if len(cloud.CACert) > 0 {
		global["ca-file"] = "/etc/cloud/ca.pem"
	}
	section("Global", global)
	return conf.String() + s.cloudSettings()
}

// managerManifests takes JSON for each value. It talks to its own server's API, since Services work only once Nodes do.
const managerManifests = `---
apiVersion: v1
kind: Secret
metadata: {name: cloud-config, namespace: kube-system}
stringData: %s
---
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
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{operator: Exists}]
      volumes: [{name: config, secret: {secretName: cloud-config}}]
      containers:
        - name: manager
          image: %s
          args: %s
          env: [{name: KUBERNETES_SERVICE_HOST, value: 127.0.0.1}, {name: KUBERNETES_SERVICE_PORT, value: "443"}]
          volumeMounts: [{name: config, mountPath: /etc/cloud, readOnly: true}]
          resources: {requests: {cpu: 50m, memory: 128Mi}}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsUser: 65532
`

// unnamedImage is what the cloud controller manager waits for while the spec names no image.
const unnamedImage = "localhost/set-spec.cloudcontrollermanager.image"

func (s Server) addons(cloud cloudconfig.OpenStack) string {
	manager := s.Cluster.Spec.CloudControllerManager
	args := []string{"cloud-controller-manager"}
	for _, flag := range (flags{
		"cloud-provider": "openstack", "cloud-config": "/etc/cloud/cloud.conf", "owner": s.Owner, "cluster-name": s.Cluster.Name,
		"cluster-cidr": s.podCIDR(), "configure-cloud-routes": strconv.FormatBool(s.RouterID != ""), "bind-address": "127.0.0.1",
	}).withLease(manager.Controller).list() {
		args = append(args, "--"+flag.Name+"="+flag.Value)
	}
	files := map[string]string{"cloud.conf": s.cloudConf(cloud), "ca.pem": string(cloud.CACert)}
	return ccm.RBAC + fmt.Sprintf(managerManifests, encode(files), encode(cmp.Or(manager.Image, unnamedImage)), encode(args))
}
