package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/backup"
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
	replaced  []rollout.Member
	missing   []engine.Key
	isResumed bool
	// from is the cluster that the user has named.
	from string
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
		r.describeVolumes(ctx)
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
	var invalid error
	if !c.env.CloudOnly && !c.env.lacksAPI() {
		if err := r.awaitControlPlane(ctx); err != nil {
			return err
		}
		// Whatever else is wrong takes other commands, which a restore that has not ended would refuse.
		invalid = r.AwaitValid(ctx)
		if invalid != nil && r.kube.CheckEtcd(ctx, c.controlPlane()) != nil {
			return invalid
		}
	}
	err = c.record(ctx, func(stored *store.Cluster) {
		c.recordControlPlane(stored)
		stored.Restore, stored.UpgradingTo = store.Restore{}, ""
	})
	if err == nil && invalid != nil {
		return fmt.Errorf("the backup is restored, but %w", invalid)
	}
	return err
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
		if r.isForeign() {
			record.From = cmp.Or(r.from, c.stored.Name)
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

// awaitControlPlane waits for the API, and brings the restored data in line with the servers, the keys and the spec.
func (r *restore) awaitControlPlane(ctx context.Context) (err error) {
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
		return cmp.Or(r.kube.ForgetLostNodes(ctx, c.groupsIn(c.runner.Latest)), r.kube.ForgetOldCAs(ctx))
	})
	if err != nil {
		return err
	}
	r.Say("The API is back.")
	if c.stored.Restore.OtherKeys {
		if err := r.Await(ctx, func() error { return r.reissueTokens(ctx) }); err != nil {
			return err
		}
	}
	// The pod network of another cluster still has that one's API in its settings.
	return r.syncAddons(ctx, c.stored.Restore.From != "")
}
