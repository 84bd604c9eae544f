package ops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/version"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/engine"
)

// This file decides what a restore does, and shows that. It writes nothing.

func (c *Cluster) planRestore(ctx context.Context, roll rollout.Roll, o RestoreOptions) (*restore, error) {
	pending := c.stored.Restore
	isSameChoice := slices.Contains([]string{"", pending.Backup, pending.Source}, o.Backup) && (o.From == "" || o.From == pending.From)
	r := &restore{isResumed: pending.ID != "" && isSameChoice && c.spec.Version().String() == c.stored.KubernetesVersion, from: o.From}
	if r.isResumed {
		o = RestoreOptions{Backup: pending.Backup}
	}
	var err error
	r.chosen, err = c.chooseBackup(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := c.checkFits(r.chosen.Backup); err != nil {
		return nil, err
	}
	plan, err := c.preview(ctx, false)
	if err != nil {
		return nil, err
	}
	r.RollingUpdate = c.emptyRollingUpdate(roll, plan.Changes)
	r.Surge = new(false)
	for _, change := range plan.Changes {
		if change.Action == engine.Create {
			r.missing = append(r.missing, change.Key)
		}
	}

	r.snapshot, err = r.chosen.archive.Fetch(ctx, r.chosen.Backup)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another with --backup", err)
	}
	r.selectServers()
	err = c.checkRoll(ctx, r.RollingUpdate)
	if err == nil && len(r.replaced)+len(r.missing) > 0 {
		err = c.refuseOrWarn(cmp.Or(c.planProvision(ctx), c.checkDownloads(ctx)))
	}
	if err != nil {
		r.snapshot.Close()
		return nil, err
	}
	return r, nil
}

func (c *Cluster) chooseBackup(ctx context.Context, o RestoreOptions) (Listed, error) {
	name := cmp.Or(o.From, c.stored.Name)
	backups, err := c.env.Backups(ctx, name)
	// A deleted cluster of the same name is chosen only on purpose, and the cluster's own backups are then passed over.
	wantsOther := o.From != "" && slices.ContainsFunc(backups, func(b Listed) bool { return b.Owner != c.stored.Owner })
	i := slices.IndexFunc(backups, func(b Listed) bool {
		if o.Backup != "" {
			return b.Name == o.Backup
		}
		isOther := b.Owner != c.stored.Owner
		return b.IsRegular() && isOther == wantsOther
	})
	switch {
	case i >= 0 && (err == nil || o.Backup != ""):
		return backups[i], nil
	case i >= 0:
		return Listed{}, fmt.Errorf("%w; a newer backup may be there, so name one with --backup", err)
	case err != nil:
		return Listed{}, err
	case o.Backup != "" && len(backups) > 0:
		return Listed{}, fmt.Errorf("%s has no backup %q; plumb get backups lists them, and the newest is %s", name, o.Backup, backups[0].Name)
	case len(backups) > 0:
		return Listed{}, fmt.Errorf("%s has no regular backup of its own; name one with --backup, or for the newest of a deleted cluster of that name, add --from %[1]s", name)
	default:
		return Listed{}, fmt.Errorf("%s has no backup, so there is nothing to restore; for the backup of another cluster, even a deleted one, add --from with its name", name)
	}
}

// checkFits fails unless the cluster's API servers can start on a backup's data.
func (c *Cluster) checkFits(b backup.Backup) error {
	if own := c.backupConfig().Description.ServiceRange; b.ServiceRange != own {
		return fmt.Errorf("the Services in the backup %s have addresses of %s, and this cluster's are of %s; restore it into a cluster with that spec.serviceClusterIPRange", b.Name, b.ServiceRange, own)
	}
	taken, err := version.ParseGeneric(b.KubernetesVersion)
	if wanted := c.spec.Version(); err != nil || (cluster.Running{ControlPlane: taken}).CheckControlPlane(wanted) != nil {
		return fmt.Errorf("the backup %s is of Kubernetes %s, and cannot be restored as %s; give --kubernetes-version %[2]s", b.Name, b.KubernetesVersion, wanted)
	}
	return nil
}

func (r *restore) isForeign() bool { return r.chosen.Owner != r.cluster.stored.Owner }

// selectServers picks the whole control plane, and the nodes that could not rejoin it. A kubelet registers its Node
// only once, and may not be newer than the control plane.
func (r *restore) selectServers() {
	c, index := r.cluster, cluster.IndexChanges(r.cluster.runner.Latest)
	nodes := slices.Collect(maps.Keys(r.snapshot.Nodes))
	for _, m := range slices.Concat(rollout.MembersOf(r.Groups, api.RoleControlPlane), rollout.MembersOf(r.Groups, api.RoleNode)) {
		server := index.Observed(kind.Server, m.Name)
		if server == nil {
			continue
		}
		release := cluster.VersionOf(server)
		isNewer := release != nil && release.Minor() > c.spec.Version().Minor()
		canRejoin := m.Role == api.RoleNode && !isNewer && slices.ContainsFunc(nodes, func(name string) bool { return bootstrap.IsNodeOf(name, m.ServerID) })
		isNew := r.isResumed && cluster.RestoreOf(server) == c.stored.Restore.ID && server.Phase != engine.Failed && server.Phase != engine.Deleting
		if !canRejoin && !isNew {
			r.replaced, r.Forced[m.ServerID] = append(r.replaced, m), true
		} else if canRejoin && !m.Running {
			r.Warn(m.Name + " is " + m.State + ", and is left as it is")
			r.Forced[m.ServerID] = true // so that the validation overlooks it
		}
	}
}

// describe is the preview.
func (r *restore) describe() {
	b, verb := r.chosen, "Restoring"
	if r.isResumed {
		verb = "Finishing the restore of"
	}
	r.Say(fmt.Sprintf("%s the backup %s from %s, which is %s old and has been verified. All changes in Kubernetes since %s are undone.",
		verb, b.Name, b.Location, duration.HumanDuration(time.Since(b.Time)), b.Time.Format(time.RFC3339)))
	if r.isForeign() {
		r.Say("It is another cluster's. Its Nodes and PersistentVolumes are left out, and its Services get new load balancers.")
	}
	if before := r.cluster.running().ControlPlane; before != nil && !before.EqualTo(r.cluster.spec.Version()) {
		r.Say(fmt.Sprintf("The control plane goes from Kubernetes %s to %s.", before, r.cluster.spec.Version()))
	}
	impacts := r.Impacts(rollout.Names(r.replaced)...)
	for _, m := range r.replaced {
		if m.Role == api.RoleControlPlane {
			r.Say(m.Name + ": gets a new server; what its etcd volume holds is kept there, in a folder of its own")
		} else {
			r.Say(m.Name + ": gets a new server without being drained, since it cannot rejoin the restored control plane")
		}
		r.cluster.env.ShowImpacts(impacts[m.Name])
	}
	if len(r.missing) > 0 {
		var names []string
		for _, key := range r.missing {
			names = append(names, key.String())
		}
		r.Say("These are missing, and are created: " + strings.Join(names, ", ") + ".")
	}
	r.Say("The API is down until the new control plane has started. Pods keep running on any node that is not named here.")
}

// describeVolumes names the cluster's own volumes that have been created or deleted since the backup.
func (r *restore) describeVolumes(ctx context.Context) {
	volumes, err := r.cluster.persistentVolumes(ctx)
	if err != nil {
		r.Warn(err.Error())
		return
	}
	gone := maps.Clone(r.snapshot.PersistentVolumes)
	for _, v := range volumes {
		if !gone[v.Name] {
			r.Warn("the backup does not know the volume " + describeVolume(v) + ", which stays in the cloud, unused")
		}
		delete(gone, v.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		if strings.HasPrefix(name, bootstrap.VolumePrefix(r.cluster.stored.Owner)) {
			r.Warn("the PersistentVolume " + name + " comes back, but its volume has been deleted, and no backup of etcd has its data")
		}
	}
}
