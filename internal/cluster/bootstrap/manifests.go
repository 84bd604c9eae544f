package bootstrap

import (
	"cmp"
	"embed"
	"fmt"
	"path"
	"strconv"
	"strings"
	"text/template"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/addons"
)

// This file has the add-ons that run upstream's images with manifests of Plumb's, which keep the cloud credential on the control plane.

const (
	cinderVersion        = "v1.34.1"
	metricsServerVersion = "v0.8.1"

	// VolumeClusterKey is the metadata in which the driver gives each of its volumes the cluster's owner.
	VolumeClusterKey = "cinder.csi.openstack.org/cluster"
)

// VolumePrefix begins the names of the PersistentVolumes that a cluster creates, and of their volumes. The driver reuses
// a volume that has the name, and a claim that is restored into another cluster would otherwise lead to the same one.
func VolumePrefix(owner string) string { return "pvc-" + owner }

//go:embed manifests
var manifestFiles embed.FS

var manifests = template.Must(template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).ParseFS(manifestFiles, "manifests/*"))

func render[T any](name string, values T) string {
	var text strings.Builder
	_ = manifests.ExecuteTemplate(&text, name, values) // Tests render each.
	return text.String()
}

// upstreamImage returns where the cluster gets an image of registry.k8s.io, given its path there.
func (s Server) upstreamImage(name string) string {
	assets := s.Cluster.Spec.Assets
	if assets.ContainerProxy == "" && assets.ContainerRegistry != "" {
		return assets.ContainerRegistry + "/" + path.Base(name) // as kubeadm does for CoreDNS
	}
	return cmp.Or(assets.ContainerProxy, "registry.k8s.io") + "/" + name
}

type cinderValues struct {
	Plugin, Provisioner, Attacher, Resizer, Registrar string
	Owner, Zone, VolumePrefix                         string
	// Settings is the driver's part of cloud.conf, and Environment JSON for a container's env.
	Settings, SettingsDigest, Environment string
	Topology, StorageClass                bool
}

// StorageClassName is called by the template.
func (v cinderValues) StorageClassName() string {
	if v.Zone == "" {
		return "cinder"
	}
	return "cinder-" + digest(v.Zone)[:digestLength]
}

func (s Server) storageAddon() addons.Addon {
	cloud := s.Cluster.Spec.CloudConfig
	storage := cloud.OpenStack.BlockStorage
	// The driver heeds a StorageClass's zone only if it deals with zones at all.
	hasOwnZone := storage.OverrideVolumeAZ != ""
	settings := fmt.Sprintf("[BlockStorage]\nignore-volume-az = %t\nignore-volume-microversion = %t\n", storage.IgnoreVolumeAZ || hasOwnZone, storage.IgnoreVolumeMicroversion)
	return addons.Addon{Name: "cinder-csi", Version: cmp.Or(storage.CSIPluginImage, cinderVersion), Manifest: render("cinder-csi.yaml", cinderValues{
		Plugin:      cmp.Or(storage.CSIPluginImage, s.upstreamImage("provider-os/cinder-csi-plugin:"+cinderVersion)),
		Provisioner: s.upstreamImage("sig-storage/csi-provisioner:v5.3.0"),
		Attacher:    s.upstreamImage("sig-storage/csi-attacher:v4.10.0"),
		Resizer:     s.upstreamImage("sig-storage/csi-resizer:v1.14.0"),
		Registrar:   s.upstreamImage("sig-storage/csi-node-driver-registrar:v2.15.0"),
		Owner:       s.Owner, VolumePrefix: VolumePrefix(s.Owner), Zone: storage.OverrideVolumeAZ,
		Settings: settings, SettingsDigest: digest(settings)[:digestLength], Environment: string(encode(environmentOf(s.proxyEnvironment()))),
		Topology: storage.CSITopologySupport || hasOwnZone, StorageClass: !isFalse(storage.CreateStorageClass) && !isFalse(cloud.ManageStorageClasses),
	})}
}

func checkStorage(found *faults, cluster *api.Cluster) {
	storage := cluster.Spec.CloudConfig.OpenStack.BlockStorage
	if storage.Enabled == nil && storage != (api.BlockStorage{}) {
		found.warn("spec.cloudConfig.openstack.blockStorage", "these settings count only once the Cinder CSI driver is installed; add enabled: true")
	}
}

type metricsValues struct {
	Image    string
	Insecure bool
}

func (s Server) metricsAddon() addons.Addon {
	spec := s.Cluster.Spec.MetricsServer
	image := cmp.Or(spec.Image, s.upstreamImage("metrics-server/metrics-server:"+metricsServerVersion))
	return addons.Addon{Name: "metrics-server", Version: cmp.Or(spec.Image, metricsServerVersion), Manifest: render("metrics-server.yaml", metricsValues{image, spec.Insecure})}
}
