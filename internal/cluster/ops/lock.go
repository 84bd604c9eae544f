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
	return e.locked(ctx, stored, name, func(ctx context.Context) error {
		fresh, err := e.LoadOwn(ctx, stored.Name)
		if err != nil {
			return err
		}
		if fresh.Owner != stored.Owner {
			return fmt.Errorf("the cluster %s has just been deleted and created again; run the command again", stored.Name)
		}
		return operation(ctx, fresh)
	})
}

func (e *Env) locked(ctx context.Context, stored *store.Cluster, name string, operation func(context.Context) error) error {
	ctx, unlock, err := e.Store.Lock(ctx, stored, name, e.User)
	if err != nil {
		return err
	}
	defer unlock()
	err = operation(ctx)
	if err != nil && errors.Is(context.Cause(ctx), store.ErrLockLost) {
		return store.ErrLockLost
	}
	return err
}

func checkNoRestore(stored *store.Cluster) error {
	if stored.Restore.ID != "" {
		return fmt.Errorf("a restore of the backup %s has begun and not ended; unless it is still running, finish it with plumb restore cluster --yes", stored.Restore.Source)
	}
	return nil
}

// checkIdle is for an update, which takes the lock only once it has servers to create or delete.
func (e *Env) checkIdle(ctx context.Context, stored *store.Cluster) error {
	if err := e.Store.CheckUnlocked(ctx, stored); err != nil {
		return err
	}
	return checkNoRestore(stored)
}
