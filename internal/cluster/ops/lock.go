package ops

import (
	"context"
	"errors"
	"fmt"

	"plumb.dev/plumb/internal/cluster/store"
)

// Exclusively runs an operation, named as on the command line, while no other holds the cluster's lock. The operation
// gets the cluster as it is stored once the lock is held. A run that only shows a plan takes no lock.
func (e *Env) Exclusively(ctx context.Context, stored *store.Cluster, name string, operation func(context.Context, *store.Cluster) error) error {
	return e.withLock(ctx, stored, name, func(ctx context.Context, stored *store.Cluster) error {
		if err := checkNoRestore(stored); err != nil {
			return err
		}
		return operation(ctx, stored)
	})
}

func (e *Env) withLock(ctx context.Context, stored *store.Cluster, name string, operation func(context.Context, *store.Cluster) error) error {
	if !e.Apply {
		if err := e.Store.CheckUnlocked(ctx, stored); err != nil {
			e.Warn(err.Error())
		}
		return operation(ctx, stored)
	}
	ctx, unlock, err := e.Store.Lock(ctx, stored, name, e.User)
	if err != nil {
		return err
	}
	defer unlock()
	fresh, err := e.LoadOwn(ctx, stored.Name)
	if err != nil {
		return err
	}
	if fresh.Owner != stored.Owner {
		return fmt.Errorf("the cluster %s has just been deleted and created again; run the command again", stored.Name)
	}
	err = operation(ctx, fresh)
	if err != nil && errors.Is(context.Cause(ctx), store.ErrLockLost) {
		return store.ErrLockLost
	}
	return err
}

func checkNoRestore(stored *store.Cluster) error {
	if stored.Restore.ID != "" {
		return fmt.Errorf("a restore of the backup %s has begun and not ended; finish it with plumb restore cluster --yes", stored.Restore.Source)
	}
	return nil
}

// checkIdle is for an operation that takes no lock, but would undo the work of one that does.
func (e *Env) checkIdle(ctx context.Context, stored *store.Cluster) error {
	if err := e.Store.CheckUnlocked(ctx, stored); err != nil {
		return err
	}
	return checkNoRestore(stored)
}
