package ops

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
)

// serversOf returns the changes about the servers of a role that exist, as they were last observed.
func (c *Cluster) serversOf(role api.Role) []*engine.Change {
	return slices.DeleteFunc(servers(c.runner.Latest), func(server *engine.Change) bool {
		return server.Observed.Phase == engine.Deleting || c.roleOf(server) != role
	})
}

// countControlPlane counts the control plane's servers that run the agent, and those that were created before there was one.
func (c *Cluster) countControlPlane() (withAgent, withoutAgent int) {
	for _, server := range c.serversOf(api.RoleControlPlane) {
		if cluster.RunsAgent(server.Observed) {
			withAgent++
		} else {
			withoutAgent++
		}
	}
	return withAgent, withoutAgent
}

// checkCanJoin fails if the control plane would not let new servers with these roles join, or must not.
func (c *Cluster) checkCanJoin(roles ...api.Role) error {
	if !slices.Contains(roles, api.RoleNode) {
		return nil
	}
	if withAgent, withoutAgent := c.countControlPlane(); withAgent == 0 && withoutAgent > 0 {
		return errors.New("a new node cannot join until the control plane has had a security fix; run plumb rolling-update cluster --instance-group-roles control-plane --yes first")
	}
	if c.stored.Restore.ID != "" {
		return nil // The whole control plane is being replaced.
	}
	isOutdated := func(server *engine.Change) bool { return len(cluster.OutdatedReasons(server)) > 0 }
	if c.stored.Rotation == store.StageIssue && slices.ContainsFunc(c.serversOf(api.RoleControlPlane), isOutdated) {
		return errors.New("a new node cannot join until the whole control plane issues with the new CA; run plumb rotate ca --yes first")
	}
	return c.running().CheckNewNode(c.spec.Version())
}

// oldest returns the lowest version among the servers of a role, or nil if none shows one.
func (c *Cluster) oldest(role api.Role, versionOf func(*engine.Observed) *version.Version) (oldest *version.Version) {
	for _, server := range c.serversOf(role) {
		if release := versionOf(server.Observed); release != nil && (oldest == nil || release.LessThan(oldest)) {
			oldest = release
		}
	}
	return oldest
}

// running returns the releases of Kubernetes that the servers were created with.
func (c *Cluster) running() cluster.Running {
	// With every server lost, etcd's volumes still have the data of that release.
	recorded, _ := version.ParseGeneric(c.stored.KubernetesVersion)
	return cluster.Running{ControlPlane: cmp.Or(c.oldest(api.RoleControlPlane, cluster.VersionOf), recorded), Nodes: c.oldest(api.RoleNode, cluster.VersionOf)}
}

// checkVersion fails if the control plane cannot go to the spec's release.
func (c *Cluster) checkVersion() error {
	if err := c.running().CheckControlPlane(c.spec.Version()); err != nil {
		return c.runner.Locate([]engine.Problem{{Root: engine.Key{Kind: api.KindCluster, Name: c.spec.Name}, Path: cluster.VersionPath, Message: err.Error()}})
	}
	return nil
}

// checkEtcdStays is for a command that cannot ask etcd for its version. It fails if a new control-plane server would
// bring an etcd that cannot follow the servers' own, or a later minor version that no upgrade has found to be safe.
func (c *Cluster) checkEtcdStays() error {
	running, wanted := c.running().ControlPlane, c.spec.EtcdVersion()
	if noted := c.oldest(api.RoleControlPlane, cluster.EtcdVersionOf); noted != nil {
		// Whether a version that Kubernetes chose is recent enough for 3.6 is not noted, and is left to the check below.
		if isPinned := len(noted.Components()) > 2; isPinned || !cluster.NeedsEtcdPatch(noted, wanted) {
			if err := cluster.CheckEtcdUpgrade(noted, wanted); err != nil {
				return err
			}
		}
	}
	if running == nil || c.env.Sandbox || c.stored.UpgradingTo == c.spec.Version().String() || c.spec.EtcdVersionWith(running).EqualTo(wanted) {
		return nil
	}
	return fmt.Errorf("Kubernetes %s brings etcd %s, and the etcd that is running has to be checked first; run plumb upgrade cluster --yes where the API answers, or set %s back to %s",
		c.spec.Version(), wanted, cluster.VersionPath, running)
}

// recordControlPlane is for the end of an operation that may have created or deleted its servers or volumes.
func (c *Cluster) recordControlPlane(stored *store.Cluster) {
	c.recordEtcdVolumes(stored)
	c.recordVersion(stored)
}

// recordVersion lets an edit be checked against the control plane's release without a login.
func (c *Cluster) recordVersion(stored *store.Cluster) {
	if release := c.running().ControlPlane; release != nil {
		stored.KubernetesVersion = release.String()
	}
}

// recordEtcdVolumes stores which volumes etcd has had, and on which of them it starts. From then on, a server with any
// other volume only joins etcd, so a lost volume never leads to a second, empty cluster.
func (c *Cluster) recordEtcdVolumes(stored *store.Cluster) {
	index := cluster.IndexChanges(c.runner.Latest)
	var known []string
	for _, name := range c.spec.EtcdVolumes() {
		volume := index.Observed(kind.Volume, name)
		isReady := volume != nil && volume.Phase == engine.Ready
		if isReady || slices.Contains(stored.EtcdVolumes, name) {
			known = append(known, name)
		}
		if isReady && name == c.spec.SeedVolume() {
			stored.EtcdSeed = cmp.Or(stored.EtcdSeed, cluster.VolumeDigest(volume.ID))
		}
	}
	stored.EtcdVolumes = known
}
