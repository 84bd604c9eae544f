// Package bootstrap writes the user data that makes a stock Debian or Ubuntu server a member of a cluster.
package bootstrap

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/store"
)

// The defaults of a spec. They must never change, or upgrading Plumb would outdate servers.
const (
	DefaultVersion     = "1.34.3"
	DefaultPodCIDR     = "100.96.0.0/11"
	DefaultServiceCIDR = "100.64.0.0/13"
)

// APIPort is where every server of the control plane serves the API.
const APIPort = 443

// APIName is what the API's certificate is for. Servers have it in /etc/hosts, and kubeconfigs as tls-server-name.
func APIName(cluster string) string { return "api.internal." + cluster }

// Server is one member of a cluster, with the addresses and ids that the cloud has chosen.
type Server struct {
	Cluster *api.Cluster
	Group   *api.InstanceGroup
	Member  string
	Address string
	// ControlPlane has the addresses of all its members.
	ControlPlane []string
	// Trust says which generations of the cluster's keys it has.
	Trust store.Trust

	// The rest is only for the control plane. MayBootstrap lets it start etcd on an empty volume.
	Owner, EtcdVolume           string
	RouterID, FloatingNetworkID string
	MayBootstrap                bool
	// Restore is the zero value unless the server is created for one.
	Restore RestoreConfig
	// PeersCannotDecrypt holds encryption back while an API server that lacks the key is still running.
	PeersCannotDecrypt bool
	// HasSpareNode says that CoreDNS can run on at least two of the cluster's servers.
	HasSpareNode bool
}

func (s Server) isControlPlane() bool { return s.Group.Role() == api.RoleControlPlane }

func (s Server) version() string {
	return "v" + strings.TrimPrefix(cmp.Or(s.Cluster.Spec.KubernetesVersion, DefaultVersion), "v")
}

func (s Server) serviceCIDR() string {
	return cmp.Or(s.Cluster.Spec.ServiceClusterIPRange, DefaultServiceCIDR)
}

func (s Server) podCIDR() string { return cmp.Or(s.Cluster.Spec.PodCIDR, DefaultPodCIDR) }

// Network names a spec's pod network.
func Network(n api.Networking) string {
	for name, chosen := range map[string]bool{
		"cilium": n.Cilium != nil, "calico": n.Calico != nil, "flannel": n.Flannel != nil,
		"kindnet": n.Kindnet != nil, "kuberouter": n.KubeRouter != nil, "cni": n.CNI != nil,
	} {
		if chosen {
			return name
		}
	}
	return "kubenet"
}

// kubelet lays the group's settings over the cluster's.
func (s Server) kubelet() (merged api.Kubelet) {
	layers := []api.Kubelet{s.Cluster.Spec.Kubelet, s.Group.Spec.Kubelet}
	if s.isControlPlane() {
		layers = slices.Insert(layers, 1, s.Cluster.Spec.MasterKubelet)
	}
	for _, layer := range layers {
		_ = json.Unmarshal(encode(layer), &merged) // It was encoded from this very type.
	}
	return merged
}

func (s Server) fileAssets() (files []api.FileAsset) {
	for _, file := range slices.Concat(s.Cluster.Spec.FileAssets, s.Group.Spec.FileAssets) {
		if len(file.Roles) == 0 || slices.ContainsFunc(file.Roles, func(r api.Role) bool { return r.Spelled() == s.Group.Role() }) {
			files = append(files, file)
		}
	}
	return files
}

func encode[T any](value T) []byte {
	text, _ := json.Marshal(value) // None of the package's types can fail.
	return text
}
