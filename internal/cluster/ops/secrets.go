package ops

import (
	"context"
	"errors"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/runner"
)

func (c *Cluster) loadKeys(ctx context.Context) error {
	if c.secrets != nil {
		return nil
	}
	keys, err := c.env.Store.Keys(ctx, c.stored)
	if err == nil {
		c.secrets = &bootstrap.Secrets{Keyring: keys}
	}
	return err
}

// clientKeys returns the keys that the command line logs in with. They must have been loaded.
func (c *Cluster) clientKeys() store.Keys { return c.secrets.Keyring.For(c.stored.Trusts().Clients) }

// prepareSecrets gets what a new server's user data needs: the cluster's keys and, for the control plane, its provision.
func (c *Cluster) prepareSecrets(ctx context.Context, role api.Role) error {
	if err := c.checkCanJoin(role); err != nil {
		return err
	}
	if err := c.loadKeys(ctx); err != nil || role != api.RoleControlPlane {
		return err
	}
	return c.provide(ctx)
}

// prepareSecretsFor is prepareSecrets for the servers that a plan would create.
func (c *Cluster) prepareSecretsFor(ctx context.Context, plan *runner.Plan) error {
	for _, role := range c.rolesToCreate(plan) {
		if err := c.prepareSecrets(ctx, role); err != nil {
			return err
		}
	}
	return nil
}

// rolesToCreate returns the role of each server that a plan would create.
func (c *Cluster) rolesToCreate(plan *runner.Plan) (roles []api.Role) {
	members := rollout.MembersIn(plan.Changes, c.spec)
	for _, change := range plan.Changes {
		replaces := change.Action == engine.Replace && (change.Risk == "" || plan.Approval.Covers(change))
		if change.Key.Kind == kind.Server && (change.Action == engine.Create || replaces) {
			roles = append(roles, members[change.Key.Name].Role)
		}
	}
	return roles
}

// preparedSecrets is called by the engine when it creates a server.
func (c *Cluster) preparedSecrets() (bootstrap.Secrets, error) {
	if c.secrets == nil {
		return bootstrap.Secrets{}, errors.New("the need for this server appeared after the plan was shown; run the command again")
	}
	return *c.secrets, nil
}
