package ops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/cluster/store/bucket"
	"plumb.dev/plumb/internal/engine"
)

// backupConfig has the keys only once they have been loaded.
func (c *Cluster) backupConfig() bootstrap.BackupConfig {
	var keyring store.Keyring
	if c.secrets != nil {
		keyring = c.secrets.Keyring
	}
	return bootstrap.Server{Cluster: c.spec.Cluster.Cluster, Owner: c.stored.Owner, Trust: c.stored.Trusts().ControlPlane}.Backups(keyring)
}

func (c *Cluster) backupLocation() backup.Location { return c.backupConfig().Location }

// s3Variables returns the user's own settings for S3, if the control plane needs them.
func (c *Cluster) s3Variables() map[string]string {
	if !strings.HasPrefix(c.backupLocation().Store, "s3://") {
		return nil
	}
	return bucket.S3Variables(c.env.Getenv)
}

// checkBackupStore fails if the spec names a place for backups that is missing, or closed to the user.
func (c *Cluster) checkBackupStore(ctx context.Context) error {
	_, err := c.backupLocation().Open(ctx, c.project.Session, c.env.Getenv)
	return err
}

// archive returns the place to which the cluster's backups go now.
func (c *Cluster) archive(ctx context.Context) (backup.Archive, error) {
	if err := c.loadKeys(ctx); err != nil {
		return backup.Archive{}, err
	}
	config := c.backupConfig()
	repository, err := config.Location.Open(ctx, c.project.Session, c.env.Getenv)
	return backup.Archive{Repository: repository, Keys: config.Keys}, err
}

// BackUp takes a backup now. The snapshot passes through this machine, so the cluster needs no agent.
func (c *Cluster) BackUp(ctx context.Context) (Listed, error) {
	kube, err := c.connect(ctx, c.runner.Latest)
	if err != nil {
		return Listed{}, err
	}
	defer kube.Close()
	return c.backUp(ctx, kube, c.controlPlane(), backup.Manual)
}

func (c *Cluster) backUp(ctx context.Context, kube *rollout.Cluster, from []rollout.Member, reason backup.Reason) (Listed, error) {
	archive, err := c.archive(ctx)
	if err != nil {
		return Listed{}, err
	}
	description := c.backupConfig().Description
	description.Reason = reason
	if running := c.running().ControlPlane; running != nil {
		description.KubernetesVersion = running.String()
	}
	taken, err := archive.Take(ctx, description, func(to io.Writer) error { return kube.Snapshot(ctx, from, to) })
	return Listed{Backup: taken, Location: archive.Repository.String(), Owner: c.stored.Owner}, err
}

// backUpBeforeChange comes before a control-plane server is deleted.
func (c *Cluster) backUpBeforeChange(ctx context.Context, kube *rollout.Cluster, from []rollout.Member) error {
	if c.env.SkipBackup || !c.backupConfig().Enabled {
		return nil
	}
	taken, err := c.backUp(ctx, kube, from, backup.BeforeChange)
	if err != nil {
		return fmt.Errorf("%w; to change the control plane without a backup, add --skip-backup", err)
	}
	c.env.Say("Backed up etcd as " + taken.Name + ".")
	return nil
}

// Listed is one backup, as get backups prints it. Fields are only ever added.
type Listed struct {
	backup.Backup
	// Location is Glance, or a URL.
	Location string `json:"location"`
	// Owner is that of the cluster that took the backup. ClusterDeleted says that this cluster no longer exists.
	Owner          string `json:"owner"`
	ClusterDeleted bool   `json:"clusterDeleted,omitempty"`

	archive backup.Archive
	keys    []store.DataKeys
}

// retainedOf returns what would be retained of a cluster if it were deleted. With an error, that lacks the keys.
func (e *Env) retainedOf(ctx context.Context, stored *store.Cluster) (store.Retained, error) {
	retained := store.Retained{Name: stored.Name, Owner: stored.Owner, ProjectDigest: stored.ProjectDigest}
	if s, err := spec.Read(stored); err == nil {
		retained.BackupStore = bootstrap.Server{Cluster: s.Cluster.Cluster}.Backups(nil).Location.Store
	}
	keyring, err := e.Store.Keys(ctx, stored)
	retained.Keys = keyring.DataKeys()
	return retained, err
}

// archivesOf returns the places that may have a cluster's backups. Glance has those from before it had a backupStore.
func (e *Env) archivesOf(ctx context.Context, of store.Retained) (archives []backup.Archive, _ error) {
	project, err := e.Login(ctx)
	if err != nil {
		return nil, err
	}
	for _, place := range slices.Compact([]string{of.BackupStore, ""}) {
		repository, err := backup.Location{Cluster: of.Name, Owner: of.Owner, Store: place}.Open(ctx, project.Session, e.Getenv)
		if err != nil {
			return nil, err
		}
		archives = append(archives, backup.Archive{Repository: repository, Keys: backup.KeysIn(of.Keys)})
	}
	return archives, nil
}

func (e *Env) listBackups(ctx context.Context, of store.Retained) (all []Listed, _ error) {
	archives, err := e.archivesOf(ctx, of)
	if err != nil {
		return nil, err
	}
	for _, archive := range archives {
		backups, err := archive.List(ctx)
		if err != nil && engine.ClassOf(err) != engine.NoService {
			return nil, err
		}
		for _, b := range backups {
			all = append(all, Listed{Backup: b, Location: archive.Repository.String(), Owner: of.Owner, archive: archive, keys: of.Keys})
		}
	}
	return all, nil
}

// Backups returns, newest first, the backups of the cluster that has a name, and of the deleted ones that had it.
// It does not ask the cluster.
func (e *Env) Backups(ctx context.Context, name string) ([]Listed, error) {
	clusters, err := e.Store.ListRetained(ctx, name)
	if err != nil {
		return nil, err
	}
	var live store.Retained
	stored, err := e.LoadOwn(ctx, name)
	if err == nil {
		live, err = e.retainedOf(ctx, stored)
		clusters = append(slices.DeleteFunc(clusters, func(r store.Retained) bool { return r.Owner == live.Owner }), live)
	}
	onlyDeletedOnes := errors.Is(err, store.ErrNotFound) && len(clusters) > 0
	if err != nil && !onlyDeletedOnes {
		return nil, err
	}
	all := []Listed{}
	for _, of := range clusters {
		if err := e.checkProject(ctx, of); err != nil && of.BackupStore == "" {
			e.Warn(err.Error())
		}
		backups, err := e.listBackups(ctx, of)
		if err != nil {
			return nil, err
		}
		for _, b := range backups {
			b.ClusterDeleted = of.Owner != live.Owner
			all = append(all, b)
		}
	}
	slices.SortStableFunc(all, func(a, b Listed) int { return b.Time.Compare(a.Time) })
	return all, nil
}

// checkProject tells the user why Glance seems to have none of a cluster's backups.
func (e *Env) checkProject(ctx context.Context, of store.Retained) error {
	if project, err := e.Login(ctx); err == nil && of.ProjectDigest != "" && of.ProjectDigest != project.digest() {
		return fmt.Errorf("the backups of %s (owner %s) are in another project or region than these credentials'", of.Name, of.Owner)
	}
	return nil
}
