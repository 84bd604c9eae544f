package bootstrap

import (
	"cmp"
	"fmt"
	"strings"

	"plumb.dev/plumb/internal/cluster/addons"
)

// download returns a file of an upstream site, or its copy in the cluster's mirror. name is its key in assets.checksums.
func (s Server) download(name, site, path string) addons.File {
	assets := s.Cluster.Spec.Assets
	return addons.File{URL: cmp.Or(strings.TrimSuffix(assets.FileRepository, "/"), site) + path, SHA256: assets.Checksums[name]}
}

// Program is a file that the boot scripts fetch.
type Program struct {
	// Name is its key in assets.checksums.
	Name string
	addons.File
	// ChecksumURL is where upstream publishes its SHA-256. A server needs that only if none is pinned.
	ChecksumURL string
}

// Programs returns what guest/node.sh fetches for a control-plane server of an architecture, such as amd64.
func (s Server) Programs(arch string) (programs []Program) {
	add := func(name, site, path, checksumSuffix string) {
		file := s.download(name, site, path)
		programs = append(programs, Program{name, file, file.URL + checksumSuffix})
	}
	for _, name := range []string{"kubeadm", "kubelet", "kubectl"} {
		add(name, "https://dl.k8s.io", fmt.Sprintf("/release/%s/bin/linux/%s/%s", s.version(), arch, name), ".sha256")
	}
	if release := s.containerdVersion(); release != "" {
		add("containerd", "https://github.com", fmt.Sprintf("/containerd/containerd/releases/download/v%s/containerd-%[1]s-linux-%s.tar.gz", release, arch), ".sha256sum")
	}
	return programs
}

// Images returns those of the control plane's images whose tags follow from the spec. kubeadm chooses the others'.
func (s Server) Images() (images []string) {
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		images = append(images, s.upstreamImage(name+":"+s.version()))
	}
	if !isFalse(s.Cluster.Spec.KubeProxy.Enabled) {
		images = append(images, s.upstreamImage("kube-proxy:"+s.version()))
	}
	if tag := s.images().Etcd["local"].ImageTag; tag != "" {
		images = append(images, s.upstreamImage("etcd:"+tag))
	}
	return images
}
