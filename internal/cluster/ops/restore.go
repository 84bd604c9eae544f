package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
)

// RestoreOptions choose a backup.
type RestoreOptions struct {
	// Backup is a name, or empty for the newest. From names another cluster, which may have been deleted.
	Backup, From string
	// KubernetesVersion, if set, takes the place of the spec's, even if it is an earlier one.
	KubernetesVersion string
}

// restore is one run of a restore. Whatever has been lost, it deletes every control-plane server and creates new ones.
// Their agents set aside what the volumes hold, the first restores the backup, and the others join it. The servers
// carry the restore's id, so a later run keeps them.
type restore struct {
	*RollingUpdate
	chosen   Listed
	snapshot *backup.Snapshot
	// replaced are the members whose servers are deleted, and missing the resources that have to be created anyway.
	replaced []rollout.Member
	missing  []engine.Key
	isResumed bool
}

// Restore returns a cluster to the state of a backup, or finishes doing so.
func (e *Env) Restore(ctx context.Context, stored *store.Cluster, roll rollout.Roll, o RestoreOptions) error {
	return e.withLock(ctx, stored, "restore cluster", func(ctx context.Context, stored *store.Cluster) error {
		if stored.ProjectDigest == "" {
			return fmt.Errorf("the cluster %s has not been built, so there is nothing to restore into; run plumb update cluster --yes first", stored.Name)
		}
		s, err := e.specForRestore(stored, o.KubernetesVersion)
		if err != nil {
			return err
		}
		c, err := e.observeAs(ctx, stored, s)
		if err != nil {
			return err
		}
		r, err := c.planRestore(ctx, roll, o)
		if err != nil {
			return err
		}
		defer r.snapshot.Close()
		defer r.Close()
		r.describe()
		if !e.Apply {
			return nil
		}
		if err := c.withCleanUp(ctx, func() error { return r.run(ctx) }); err != nil {
			if c.stored.Restore.ID != "" {
				return errors.Join(err, errors.New("the restore has halted; once the cause is gone, run the command again to go on, or start over with another --backup"))
			}
			return err
		}
		e.Say(fmt.Sprintf("The cluster %s is restored to %s.", stored.Name, r.chosen.Time.Format(time.RFC3339)))
		return nil
	})
}

// specForRestore returns the stored spec, with another release if one is named. The rules for an edit do not apply,
// since the control plane that they protect is replaced as a whole, with its data.
func (e *Env) specForRestore(stored *store.Cluster, release string) (*spec.Spec, error) {
	if release == "" {
		return spec.Read(stored)
	}
	wanted, err := parseRelease(release)
	if err != nil {
		return nil, err
	}
	unrestricted := *stored
	unrestricted.KubernetesVersion = wanted.String()
	_, s, err := e.withVersion(&unrestricted, wanted.String())
	return s, err
}

func (c *Cluster) planRestore(ctx context.Context, roll rollout.Roll, o RestoreOptions) (*restore, error) {
	pending := c.stored.Restore
	r := &restore{isResumed: pending.ID != "" && slices.Contains([]string{"", pending.Backup, pending.Source}, o.Backup)}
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
	if err != nil {
		return Listed{}, err
	}
	var names []string
	for _, b := range backups {
		// A deleted cluster of the same name is only ever chosen on purpose, and then the cluster's own are passed over.
		isOwn := b.Owner == c.stored.Owner
		hasOthers := o.From != "" && slices.ContainsFunc(backups, func(other Listed) bool { return other.Owner != c.stored.Owner })
		if b.Name == o.Backup || (o.Backup == "" && isOwn != hasOthers) {
			return b, nil
		}
		names = append(names, b.Name)
	}
	switch {
	case o.Backup != "" && len(names) > 0:
		return Listed{}, fmt.Errorf("%s has no backup %q; plumb get backups lists them, and the newest is %s", name, o.Backup, names[0])
	case len(names) > 0:
		return Listed{}, fmt.Errorf("%s has no backup of its own; to restore the newest of the deleted cluster of that name, add --from %[1]s", name)
	default:
		return Listed{}, fmt.Errorf("%s has no backup, so there is nothing to restore; to start afresh, delete the cluster and create it again", name)
	}
}

// checkFits fails unless the cluster's API servers can start on a backup's data.
func (c *Cluster) checkFits(b backup.Backup) error {
	if own := c.backupConfig().Description.ServiceRange; b.ServiceRange != own {
		return fmt.Errorf("the Services in the backup %s have addresses of %s, and this cluster's are of %s; restore it into a cluster with that spec.serviceClusterIPRange", b.Name, b.ServiceRange, own)
	}
	taken, err := version.ParseGeneric(b.KubernetesVersion)
	if wanted := c.spec.Version(); err != nil || (cluster.Running{ControlPlane: taken}).CheckControlPlane(wanted) != nil {
		return fmt.Errorf("the backup %s is of Kubernetes %s, and the spec has %s; add --kubernetes-version %[2]s", b.Name, b.KubernetesVersion, wanted)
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
	r.Say("The API is down until the new control plane has started. Pods on the other nodes keep running.")
}

func (r *restore) run(ctx context.Context) error {
	c := r.cluster
	if len(r.replaced)+len(r.missing) > 0 {
		if err := c.prepareSecrets(ctx, api.RoleControlPlane); err != nil {
			return err
		}
	}
	if err := r.begin(ctx); err != nil {
		return err
	}
	r.backUpWhatIsReplaced(ctx)
	c.etcdSeed, c.peersCannotDecrypt = cluster.NoEtcdSeed, false
	// A load balancer's members follow the ports, which may be among what is missing.
	err := fleet{c}.recreate(ctx, r.replaced, func(act engine.Act) bool {
		return slices.Contains(r.missing, act.Key) || (act.Key.Kind == kind.LoadBalancer && !act.Risky)
	})
	if err != nil {
		return err
	}
	if err := c.completeAfterApply(ctx); err != nil {
		return err
	}
	if !c.env.CloudOnly && !c.env.lacksAPI() {
		if err := r.awaitCluster(ctx); err != nil {
			return err
		}
	}
	return c.record(ctx, func(stored *store.Cluster) {
		c.recordEtcdVolumes(stored)
		c.recordVersion(stored)
		stored.Restore = store.Restore{}
	})
}

// begin records the restore, with a backup that the cluster's own servers can read.
func (r *restore) begin(ctx context.Context) error {
	c := r.cluster
	record := c.stored.Restore
	if !r.isResumed {
		trust := c.stored.Trusts().ControlPlane
		record = store.Restore{
			ID: store.NewRestoreID(), Backup: r.chosen.Name, Source: r.chosen.Name,
			OtherKeys: r.isForeign() || !slices.Contains([]int{trust.Generation(), trust.Other}, r.chosen.KeyGeneration),
		}
		own, err := c.archive(ctx)
		if err != nil {
			return err
		}
		if r.isForeign() || own.Repository.String() != r.chosen.Location {
			record.Backup, err = r.copyTo(ctx, own)
			if err != nil {
				return err
			}
		}
	}
	version, text := c.spec.Version().String(), c.spec.Objects[0].Text
	return c.record(ctx, func(stored *store.Cluster) {
		stored.Restore, stored.KubernetesVersion = record, version
		if s, err := spec.Read(stored); err == nil && !s.Version().EqualTo(c.spec.Version()) {
			stored.Documents = slices.Clone(stored.Documents)
			stored.Documents[slices.IndexFunc(stored.Documents, func(d store.Document) bool { return d.Kind == api.KindCluster })].Text = text
		}
	})
}

// copyTo returns the name of the copy.
func (r *restore) copyTo(ctx context.Context, own backup.Archive) (string, error) {
	c := r.cluster
	description := c.backupConfig().Description
	description.Reason, description.KubernetesVersion = backup.Copied, r.chosen.KubernetesVersion
	copied, err := own.Take(ctx, description, func(to io.Writer) error {
		if r.isForeign() {
			return own.WriteDetached(to, r.snapshot, backup.Transfer{From: r.chosen.keys, To: c.secrets.Keyring.DataKeys(), Generation: description.KeyGeneration})
		}
		_, err := io.Copy(to, r.snapshot.Content())
		return err
	})
	if err == nil {
		r.Say("Copied it to the cluster's own backups as " + copied.Name + ".")
	}
	return copied.Name, err
}

// backUpWhatIsReplaced lets a restore be undone by another. It needs a control plane that still works.
func (r *restore) backUpWhatIsReplaced(ctx context.Context) {
	c := r.cluster
	old := slices.DeleteFunc(slices.Clone(r.replaced), func(m rollout.Member) bool { return m.Role != api.RoleControlPlane || !m.Running })
	if c.env.SkipBackup || c.env.CloudOnly || c.env.lacksAPI() || 2*len(old) <= len(c.spec.EtcdVolumes()) {
		return
	}
	kube, err := c.connect(ctx, c.runner.Latest)
	var taken Listed
	if err == nil {
		defer kube.Close()
		taken, err = c.backUp(ctx, kube, old, backup.BeforeRestore)
	}
	if err != nil {
		r.Warn(fmt.Sprintf("the present data is kept only on etcd's volumes, since it could not be backed up: %v", err))
		return
	}
	r.Say("Backed up the present data as " + taken.Name + ".")
}

// awaitCluster brings the restored data in line with the servers and the spec, and waits for the cluster to validate.
func (r *restore) awaitCluster(ctx context.Context) (err error) {
	c := r.cluster
	r.kube, err = c.connect(ctx, c.runner.Latest)
	if err != nil {
		return err
	}
	r.Kubernetes = r.kube
	r.Say("Waiting for the new control plane.")
	err = r.Await(ctx, func() error {
		if _, err := r.kube.Nodes(ctx); err != nil {
			return errors.New("the API does not answer yet; the console logs of the control plane say how far it is")
		}
		return r.kube.ForgetLostNodes(ctx, c.groupsIn(c.runner.Latest))
	})
	if err != nil {
		return err
	}
	r.Say("The API is back.")
	if c.stored.Restore.OtherKeys {
		if err := r.Await(ctx, func() error { return cmp.Or(r.kube.ForgetOldCAs(ctx), r.reissueTokens(ctx)) }); err != nil {
			return err
		}
	}
	// The pod network of another cluster still has that one's API in its settings.
	if err := r.syncAddons(ctx, r.chosen.Reason == backup.Copied || r.isForeign()); err != nil {
		return err
	}
	return r.AwaitValid(ctx)
}
