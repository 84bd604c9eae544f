package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
)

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

// retainedOf returns what finds and decrypts a cluster's backups. With an error, that lacks the keys.
func (e *Env) retainedOf(ctx context.Context, stored *store.Cluster) (store.Retained, error) {
	retained := store.Retained{Name: stored.Name, Owner: stored.Owner, ProjectDigest: stored.ProjectDigest, BackupStores: stored.BackupStores}
	if s, err := spec.Read(stored); err == nil {
		if place := (bootstrap.Server{Cluster: s.Cluster.Cluster}).Backups(nil).Location.Store; place != "" && !slices.Contains(retained.BackupStores, place) {
			retained.BackupStores = append(slices.Clone(retained.BackupStores), place)
		}
	}
	keyring, err := e.Store.Keys(ctx, stored)
	retained.Keys = keyring.DataKeys()
	return retained, err
}

// forEachArchive visits Glance and every other place that has been named for a cluster's backups, even if one fails.
func (e *Env) forEachArchive(ctx context.Context, of store.Retained, visit func(backup.Archive) error) error {
	project, err := e.Login(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for _, place := range slices.Concat(of.BackupStores, []string{""}) {
		repository, err := backup.Location{Cluster: of.Name, Owner: of.Owner, Store: place}.Open(ctx, project.Session, e.backupVariable)
		if err == nil {
			err = visit(backup.Archive{Repository: repository, Keys: backup.KeysIn(of.Keys)})
		}
		if lacksGlance := place == "" && err != nil && engine.ClassOf(err) == engine.NoService; !lacksGlance {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// listBackups returns those that it has found, also with an error.
func (e *Env) listBackups(ctx context.Context, of store.Retained) (all []Listed, _ error) {
	err := e.forEachArchive(ctx, of, func(archive backup.Archive) error {
		backups, err := archive.List(ctx)
		for _, b := range backups {
			all = append(all, Listed{Backup: b, Location: archive.Repository.String(), Owner: of.Owner, archive: archive, keys: of.Keys})
		}
		return err
	})
	return all, err
}

// Backups returns, newest first, the backups of the cluster that has a name, and of the deleted ones that had it.
// It does not ask the cluster. If one of several places cannot be read, it returns the others' backups with the error.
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
	project, err := e.Login(ctx)
	if err != nil {
		return nil, err
	}
	all := []Listed{}
	for _, of := range clusters {
		if of.ProjectDigest != "" && of.ProjectDigest != project.digest() {
			e.Warn(fmt.Sprintf("%s (owner %s) was built in another project or region than these credentials', so its backups in Glance are not listed", name, of.Owner))
		}
		backups, failed := e.listBackups(ctx, of)
		err = errors.Join(err, failed)
		for _, b := range backups {
			b.ClusterDeleted = of.Owner != live.Owner
			all = append(all, b)
		}
	}
	slices.SortStableFunc(all, func(a, b Listed) int { return b.Time.Compare(a.Time) })
	return all, err
}
