package bootstrap

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/store"
)

const (
	defaultBackupInterval  = 5 * time.Minute
	shortestBackupInterval = time.Minute
	defaultRetentionDays   = 30
)

// BackupConfig is all that is needed to take, find and read a cluster's backups.
type BackupConfig struct {
	Enabled       bool            `json:"enabled"`
	Location      backup.Location `json:"location"`
	Interval      time.Duration   `json:"interval"`
	RetentionDays int             `json:"retentionDays"`
	// Keys has one for each generation, and S3 the variables for a backupStore there.
	Keys []store.SymmetricKey `json:"keys"`
	S3   map[string]string    `json:"s3,omitempty"`
	// Description has what every new backup says about the cluster.
	Description backup.Backup `json:"description"`
}

// RestoreConfig tells a control-plane server to set aside what its volume holds.
type RestoreConfig struct {
	ID     string `json:"id"`
	Backup string `json:"backup"`
	// IsFirst is for the one server that then restores the backup. The others join it.
	IsFirst bool `json:"isFirst"`
}

// Backups returns the cluster's settings, with the defaults filled in.
func (s Server) Backups(keyring store.Keyring) BackupConfig {
	spec := s.etcd().Backups
	return BackupConfig{
		Enabled: !isFalse(spec.Enabled), Location: backup.Location{Cluster: s.Cluster.Name, Owner: s.Owner, Store: spec.BackupStore},
		Interval: cmp.Or(spec.Interval, &api.Duration{Duration: defaultBackupInterval}).Duration, RetentionDays: cmp.Or(spec.RetentionDays, defaultRetentionDays),
		Keys: backup.KeysIn(keyring.DataKeys()),
		Description: backup.Backup{
			KeyGeneration: s.Trust.Generation(), KubernetesVersion: strings.TrimPrefix(s.version(), "v"), ServiceRange: s.serviceCIDR(),
		},
	}
}

func checkBackups(found *faults, cluster *api.Cluster) {
	at, spec := fmt.Sprintf("spec.etcdClusters[%d].backups", cluster.MainEtcd()), Server{Cluster: cluster}.etcd().Backups
	if _, err := store.ParseRemote(spec.BackupStore); spec.BackupStore != "" && err != nil {
		found.refuse(at+".backupStore", "%v, or remove it to keep the backups in Glance", err)
	}
	if spec.Interval != nil && spec.Interval.Duration < shortestBackupInterval {
		found.refuse(at+".interval", "%s is too short; write 1m or more, or turn backups off with enabled: false", spec.Interval.Duration)
	}
}
