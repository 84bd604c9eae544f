package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/cinder"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/runner"
	"plumb.dev/plumb/internal/sleep"
)

// This file deals with the data that outlasts a cluster unless the user says otherwise: its backups, and the volumes
// of its PersistentVolumes. Neither carries the cluster's mark.

const kindBackups = "Backups"

func (c *Cluster) persistentVolumes(ctx context.Context) ([]cinder.Labelled, error) {
	volumes, err := cinder.ListLabelled(ctx, c.project.Session, bootstrap.VolumeClusterKey, c.stored.Owner)
	if err != nil && engine.ClassOf(err) != engine.NoService {
		return nil, fmt.Errorf("listing the volumes of the PersistentVolumes: %w", err)
	}
	return volumes, nil
}

func describeVolume(v cinder.Labelled) string {
	text := fmt.Sprintf("%s (%s, %d GiB", v.Name, v.ID, v.Size)
	if claim := v.Metadata["csi.storage.k8s.io/pvc/name"]; claim != "" {
		text += ", of the claim " + v.Metadata["csi.storage.k8s.io/pvc/namespace"] + "/" + claim
	}
	return text + ")"
}

// planData adds to a delete's plan the data that the user has asked to delete, and names what is kept.
func (c *Cluster) planData(ctx context.Context, plan *runner.Plan, retained store.Retained, o DeleteOptions) error {
	volumes, err := c.persistentVolumes(ctx)
	if err != nil {
		return err
	}
	backups, err := c.env.listBackups(ctx, retained)
	if err != nil {
		c.env.Warn(fmt.Sprintf("some backups may be left, since they cannot be listed: %v", err))
	}
	if mayHaveBackups := len(backups) > 0 || err != nil; mayHaveBackups && len(retained.Keys) == 0 && !o.Backups && !c.stored.Removing() {
		return errors.New("the cluster's keys cannot be read, and without them the backups that are kept would be useless; try again, or add --delete-backups")
	}

	var changes []*engine.Change
	deletes := map[*engine.Change]func(context.Context) error{}
	add := func(key engine.Key, id string, remove func(context.Context) error) {
		change := &engine.Change{
			Key: key, Root: engine.Key{Kind: api.KindCluster, Name: c.stored.Name}, Mode: engine.Manage, Action: engine.Delete, Status: engine.Due,
			Observed: &engine.Observed{ID: id, Name: key.Name},
		}
		changes, deletes[change] = append(changes, change), remove
	}
	for _, v := range volumes {
		if o.Volumes {
			add(engine.Key{Kind: kind.Volume, Name: cmp.Or(v.Name, v.ID)}, v.ID, func(ctx context.Context) error { return c.deleteVolume(ctx, v.ID) })
		} else {
			c.env.Note("Kept, unless --delete-volumes is given: the volume " + describeVolume(v) + ".")
		}
	}
	if len(backups) > 0 {
		fate := "Kept, unless --delete-backups is given"
		if o.Backups {
			fate = "To be deleted"
			add(engine.Key{Kind: kindBackups, Name: c.stored.Name}, c.stored.Owner, func(ctx context.Context) error {
				return c.env.forEachArchive(ctx, retained, func(archive backup.Archive) error { return archive.DeleteAll(ctx) })
			})
		}
		newest := slices.MaxFunc(backups, func(a, b Listed) int { return a.Time.Compare(b.Time) })
		c.env.Note(fmt.Sprintf("%s: the backups of etcd (%d), of which the newest is %s in %s. plumb get backups lists them.", fate, len(backups), newest.Name, newest.Location))
	}
	if len(changes) == 0 {
		return nil
	}
	plan.Append(changes, func(ctx context.Context) (ended []*engine.Change) {
		for _, change := range changes {
			result := *change
			if err := deletes[change](ctx); err != nil {
				result.Status, result.Reason = engine.Failing, err.Error()
			} else {
				result.Action, result.Status, result.Observed = engine.None, engine.Settled, nil
			}
			ended = append(ended, &result)
		}
		return ended
	})
	return nil
}

// detachTimeout is how long Nova is given to let go of a deleted server's volume.
const detachTimeout = 2 * time.Minute

// deleteVolume returns once the volume is gone.
func (c *Cluster) deleteVolume(ctx context.Context, id string) error {
	for deadline := time.Now().Add(detachTimeout); ; {
		volumes, err := c.persistentVolumes(ctx)
		i := slices.IndexFunc(volumes, func(v cinder.Labelled) bool { return v.ID == id })
		if err != nil || i < 0 {
			return err
		}
		switch status := volumes[i].Status; {
		case status == "deleting":
		case status == "available" || status == "error":
			if err := kind.IgnoreNotFound(cinder.DeleteLabelled(ctx, c.project.Session, volumes[i])); err != nil {
				return err
			}
		case time.Now().After(deadline):
			return fmt.Errorf("it is %s; if another server has it, detach it there", status)
		}
		if err := sleep.For(ctx, c.pollInterval()); err != nil {
			return err
		}
	}
}

// retainIfNeeded keeps in the store what is needed to find and read the data that is left, or forgets that if none is.
func (c *Cluster) retainIfNeeded(ctx context.Context, retained store.Retained) error {
	backups, backupsErr := c.env.listBackups(ctx, retained)
	volumes, volumesErr := c.persistentVolumes(ctx)
	if len(backups)+len(volumes) == 0 && backupsErr == nil && volumesErr == nil {
		return c.env.Store.ForgetRetained(ctx, retained)
	}
	if err := c.env.Store.Retain(ctx, retained); err != nil {
		return err
	}
	c.env.Note(fmt.Sprintf("%s keeps the key to the backups. To see what is kept, and how to delete it, run plumb delete cluster %s --retained.", c.env.Store, retained.Name))
	return nil
}

// DeleteRetained is [Env.Delete] for the backups and volumes that deleted clusters of a name have left.
// It never touches a cluster that has the name now.
func (e *Env) DeleteRetained(ctx context.Context, name string, o DeleteOptions) error {
	all, err := e.Store.ListRetained(ctx, name)
	if err != nil {
		return err
	}
	// A delete that was interrupted leaves the record beside the cluster.
	if live, err := e.Store.Load(ctx, name); err == nil {
		all = slices.DeleteFunc(all, func(r store.Retained) bool { return r.Owner == live.Owner })
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if len(all) == 0 {
		return fmt.Errorf("%s has nothing of a deleted cluster named %s", e.Store, name)
	}
	for _, retained := range all {
		c := &Cluster{env: e, stored: &store.Cluster{Name: name, Owner: retained.Owner, ProjectDigest: retained.ProjectDigest}}
		if !o.StateOnly {
			err = errors.Join(err, c.deleteResources(ctx, retained, o))
		} else if e.Apply {
			err = errors.Join(err, e.Store.ForgetRetained(ctx, retained))
		}
	}
	return err
}
