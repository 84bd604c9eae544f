package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/runner"
)

// DeleteOptions say what else is deleted with a cluster, or how little.
type DeleteOptions struct {
	// StateOnly leaves the cloud alone.
	StateOnly bool
	// Backups and Volumes delete the cluster's backups and the volumes of its PersistentVolumes, which are otherwise kept.
	Backups, Volumes bool
}

// Delete deletes a cluster's resources, then its application credentials, and then its state. It takes a cluster
// from [Env.Load], so that it can finish a delete that was interrupted.
func (e *Env) Delete(ctx context.Context, stored *store.Cluster, o DeleteOptions) error {
	if stored.ByKOps {
		return errKOps(stored.Name)
	}
	c := &Cluster{env: e, stored: stored}
	deleteResources := func(ctx context.Context) error {
		if o.StateOnly {
			return nil
		}
		retained, _ := e.retainedOf(ctx, stored) // planData tells if the keys are missed.
		return c.deleteResources(ctx, retained, o)
	}
	var err error
	if e.Apply && !stored.Removing() {
		err = e.locked(ctx, stored, "delete cluster", deleteResources)
	} else {
		err = deleteResources(ctx)
	}
	if err != nil {
		return err
	}
	if !e.Apply {
		return nil
	}
	return e.Store.Remove(ctx, stored)
}

// deleteResources relies on the marks alone, so it works even if the spec cannot be read.
func (c *Cluster) deleteResources(ctx context.Context, retained store.Retained, o DeleteOptions) error {
	if err := c.login(ctx); err != nil {
		return err
	}
	owned, err := c.leftovers(ctx)
	if err != nil {
		return err
	}
	inUse := c.usageOf(owned)
	c.runner.SetLeftovers(owned, engine.Deleted)
	plan, err := c.runner.Preview(ctx, c.env.Approval, false)
	if err == nil {
		// As long as the cloud controller manager runs, it makes its load balancers again.
		plan.First = func(root engine.Key) bool { return root.Kind == api.KindInstanceGroup }
		err = c.planData(ctx, plan, retained, o)
	}
	if err == nil {
		err = c.env.Offer(ctx, plan)
	}
	if !c.env.Apply {
		return err
	} else if err != nil {
		c.env.Note(fmt.Sprintf("The state of %s stays in %s until nothing of the cluster is left.", c.stored.Name, c.env.Store))
		return err
	}
	owned, err = c.leftovers(ctx)
	if len(owned) > 0 {
		return fmt.Errorf("%s was made for the cluster meanwhile, so its state is kept; run the command again", owned[0].Key)
	} else if err != nil {
		return err
	}
	return errors.Join(c.revokeAllCredentials(ctx, inUse), c.retainIfNeeded(ctx, retained))
}

// leftovers returns everything that the owner has beside its roots. It fails if any kind cannot be listed.
func (c *Cluster) leftovers(ctx context.Context) ([]*engine.Change, error) {
	plan, err := c.runner.Observe(ctx)
	if err != nil {
		return nil, err
	}
	return plan.Leftovers, c.runner.CheckReads(plan, true)
}

// DeleteGroup drains and deletes an instance group's servers, and then removes the group from the store.
func (e *Env) DeleteGroup(ctx context.Context, stored *store.Cluster, name string) error {
	return e.Exclusively(ctx, stored, "delete instancegroup", func(ctx context.Context, stored *store.Cluster) error { return e.deleteGroup(ctx, stored, name) })
}

func (e *Env) deleteGroup(ctx context.Context, stored *store.Cluster, name string) error {
	d, err := Group(stored, name)
	if err != nil {
		return err
	}
	rest := stored.Without(d)
	if _, err := e.Propose(stored, rest); err != nil {
		return errors.Join(fmt.Errorf("without %s, the cluster would not be valid:", name), err)
	}
	// Draining needs the address of the Kubernetes API, which only the whole cluster shows.
	c, drains := &Cluster{env: e, stored: stored}, e.Apply && !e.CloudOnly
	var whole []*engine.Change
	if drains {
		c, err = e.Observe(ctx, stored)
		if err == nil {
			whole, err = c.changes(ctx)
		}
		if err != nil {
			return errors.Join(err, errors.New("to delete the group's servers without draining them, add --cloudonly"))
		}
	}
	if err := c.login(ctx); err != nil {
		return err
	}
	c.runner.Set(engine.Root{Key: engine.Key{Kind: api.KindInstanceGroup, Name: name}, Intent: engine.Deleted, Kinds: cluster.Kinds})
	plan, err := c.runner.Preview(ctx, e.Approval, false)
	if err != nil {
		return err
	}
	if err := c.retireAndOffer(ctx, plan, whole); err != nil || !e.Apply {
		return err
	}
	if err := e.Store.Save(ctx, rest); err != nil {
		return fmt.Errorf("the servers are deleted, but the group is still stored; run the command again: %w", err)
	}
	return nil
}

// retireAndOffer offers a plan that may delete members for good. If it is approved, they are first drained and
// removed from etcd, and their Nodes are deleted afterwards. whole has the changes of the whole cluster.
func (c *Cluster) retireAndOffer(ctx context.Context, plan *runner.Plan, whole []*engine.Change) error {
	if c.env.CloudOnly || c.env.lacksAPI() || !c.env.Approves(plan) {
		return c.env.Offer(ctx, plan)
	}
	leaving, staying := rollout.Retiring(c.spec, plan.Changes, rollout.MembersIn(whole, c.spec), plan.Approval)
	if len(leaving) == 0 {
		return c.env.Offer(ctx, plan)
	}
	kube, err := c.connect(ctx, whole)
	if err != nil {
		return err
	}
	defer kube.Close()
	if slices.ContainsFunc(leaving, func(m rollout.Member) bool { return m.Role == api.RoleControlPlane }) {
		if err := c.backUpBeforeChange(ctx, kube, staying); err != nil {
			return err
		}
	}
	if err := kube.Drain(ctx, leaving, c.env.DrainTimeout, c.pollInterval(), c.env.Note); err != nil {
		return errors.Join(err, errors.New("nothing was changed in the cloud; to delete the servers as they are, add --cloudonly"))
	}
	if err := kube.LeaveEtcd(ctx, leaving, staying); err != nil {
		return errors.Join(err, errors.New("nothing was changed in the cloud; repair the other members of etcd, and run the command again"))
	}
	if err := c.env.Offer(ctx, plan); err != nil {
		return err
	}
	if err := kube.DeleteNodes(ctx, leaving); err != nil {
		c.env.Warn(fmt.Sprintf("the servers' Nodes are left to the cloud controller manager: %v", err))
	}
	return nil
}
