package spec

import (
	"cmp"
	"fmt"
	"strconv"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/engine"
)

// pinDefaults writes into the Cluster the settings that it omits and that must not change with Plumb's version. A new
// cluster gets today's defaults. Any other keeps what the earlier spec, which may be nil, said.
func (s *Spec) pinDefaults(earlier *Spec, isNew bool) error {
	var from api.ClusterSpec
	if isNew {
		server := bootstrap.Server{Cluster: s.Cluster.Cluster}
		from = api.ClusterSpec{KubernetesVersion: bootstrap.DefaultVersion, Containerd: api.Containerd{Version: server.ContainerdForNewCluster()}}
		if !server.HasOwnEncryption() {
			from.EncryptionConfig = new(true)
		}
		from.CloudConfig.OpenStack.BlockStorage.Enabled = new(true)
	} else if earlier != nil {
		from = earlier.Spec
	}

	var assignments []string
	pin := func(path string, field *string, value string) {
		if *field == "" && value != "" {
			*field, assignments = value, append(assignments, path+"="+value)
		}
	}
	spec := &s.Spec
	pin("spec.kubernetesVersion", &spec.KubernetesVersion, from.KubernetesVersion)
	if skip := spec.Containerd.SkipInstall; skip == nil || !*skip {
		pin("spec.containerd.version", &spec.Containerd.Version, from.Containerd.Version)
	}
	if release, network := releaseOf(spec.Networking), bootstrap.Network(spec.Networking); release != nil {
		var version string
		if network == bootstrap.Network(from.Networking) {
			version = releaseOf(from.Networking).Version
		} else if isNew || earlier != nil {
			version = bootstrap.NetworkVersion(spec.Networking)
		}
		pin("spec.networking."+network+".version", &release.Version, version)
	}
	pinSwitch := func(path string, field **bool, value *bool) {
		if *field == nil && value != nil {
			*field, assignments = value, append(assignments, path+"="+strconv.FormatBool(*value))
		}
	}
	pinSwitch("spec.encryptionConfig", &spec.EncryptionConfig, from.EncryptionConfig)
	pinSwitch("spec.cloudConfig.openstack.blockStorage.enabled", &spec.CloudConfig.OpenStack.BlockStorage.Enabled, from.CloudConfig.OpenStack.BlockStorage.Enabled)

	object := &s.Objects[0]
	text, err := Edit(api.KindCluster, object.Text, assignments, nil)
	if err != nil {
		// Through an alias, an edit could change other fields too.
		text, err = Edit(api.KindCluster, object.Expanded(), assignments, nil)
	}
	if err != nil {
		return fmt.Errorf("the defaults cannot be written into the Cluster: %w", err)
	}
	object.Text = text
	return nil
}

func releaseOf(n api.Networking) *api.NetworkRelease {
	switch {
	case n.Cilium != nil:
		return &n.Cilium.NetworkRelease
	case n.Calico != nil:
		return &n.Calico.NetworkRelease
	case n.Flannel != nil:
		return &n.Flannel.NetworkRelease
	default:
		return nil
	}
}

// checkNewChoices refuses what only a cluster that has it already may keep.
func (s *Spec) checkNewChoices(earlier *Spec) []engine.Problem {
	usesUDP := func(s *Spec) bool {
		return s != nil && cmp.Or(s.Spec.Networking.Flannel, &api.Flannel{}).Backend == "udp"
	}
	if !usesUDP(s) || usesUDP(earlier) {
		return nil
	}
	return []engine.Problem{{
		Root: engine.Key{Kind: api.KindCluster, Name: s.Name}, Path: "spec.networking.flannel.backend",
		Message: "udp is only for debugging, and Flannel's manifest lacks the privileges that it needs; use vxlan",
	}}
}
