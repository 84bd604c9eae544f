package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/cluster/store/bucket"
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

// backupVariable reads a setting for a backupStore in S3, which may differ from the state store's.
func (e *Env) backupVariable(name string) string {
	return cmp.Or(e.Getenv(backupPrefix+name), e.Getenv(name))
}

const backupPrefix = "PLUMB_BACKUP_"

// s3Variables returns the settings for S3, if the control plane needs them.
func (c *Cluster) s3Variables() map[string]string {
	if !strings.HasPrefix(c.backupLocation().Store, "s3://") {
		return nil
	}
	return bucket.S3Variables(c.env.backupVariable)
}

// checkBackupStore fails if the spec names a place for backups that is missing, or that the servers must not be let into.
func (c *Cluster) checkBackupStore(ctx context.Context) error {
	given := c.s3Variables()
	if given != nil && strings.HasPrefix(c.env.Store.String(), "s3://") {
		if own := bucket.S3Variables(c.env.Getenv); cmp.Or(given["S3_ACCESS_KEY_ID"], given["AWS_ACCESS_KEY_ID"]) == cmp.Or(own["S3_ACCESS_KEY_ID"], own["AWS_ACCESS_KEY_ID"]) {
			return errors.New("the control plane would get the S3 key that opens the state store, and with it the keys of every cluster there; " +
				"set " + backupPrefix + "S3_ACCESS_KEY_ID and " + backupPrefix + "S3_SECRET_ACCESS_KEY to a key for the backupStore alone")
		}
	}
	if _, err := c.backupLocation().Open(ctx, c.project.Session, c.env.backupVariable); err != nil {
		return fmt.Errorf("%w; or correct backups.backupStore in spec.etcdClusters", err)
	}
	return nil
}

// recordBackupStore lets the backups be found after the spec has named another place.
func (c *Cluster) recordBackupStore(stored *store.Cluster) {
	if place := c.backupLocation().Store; place != "" && !slices.Contains(stored.BackupStores, place) {
		stored.BackupStores = append(slices.Clone(stored.BackupStores), place)
	}
}

// archive returns the place to which the cluster's backups go now.
func (c *Cluster) archive(ctx context.Context) (backup.Archive, error) {
	if err := c.loadKeys(ctx); err != nil {
		return backup.Archive{}, err
	}
	config := c.backupConfig()
	repository, err := config.Location.Open(ctx, c.project.Session, c.env.backupVariable)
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
