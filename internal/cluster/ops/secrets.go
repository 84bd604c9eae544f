package ops

import (
	"context"
	"errors"
	"fmt"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/keystone"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/runner"
)

func (c *Cluster) loadKeys(ctx context.Context) error {
	if c.secrets != nil {
		return nil
	}
	keys, err := c.env.Store.Keys(ctx, c.stored)
	if err == nil {
		c.secrets = &bootstrap.Secrets{Keys: keys}
	}
	return err
}

func (c *Cluster) credentialName() string { return "plumb-" + c.stored.Owner }

// prepareSecrets gets what a new server's user data needs: the cluster's keys and, for the control plane, a Keystone
// application credential. The credential's secret is derived from the keys, so it is not stored.
func (c *Cluster) prepareSecrets(ctx context.Context, role api.Role) error {
	if err := c.loadKeys(ctx); err != nil {
		return err
	}
	if role != api.RoleControlPlane || c.secrets.Cloud.ApplicationCredentialID != "" {
		return nil
	}
	session, login := c.project.Session, c.project.Config
	name, secret := c.credentialName(), bootstrap.CredentialSecret(c.secrets.Keys)
	id, err := keystone.FindCredential(ctx, session, name)
	if id == "" && err == nil {
		id, err = keystone.CreateCredential(ctx, session, name, "The cloud controller manager of "+c.stored.Name, string(secret))
		if err == nil {
			c.env.Note("Made the application credential " + name + ", for the cluster's cloud controller manager.")
		}
	}
	if err != nil {
		return fmt.Errorf("the control plane needs an application credential of its own, and making one takes a password, or a credential that is unrestricted: %w", err)
	}
	c.secrets.Cloud = config.OpenStack{
		AuthURL: login.AuthURL, Region: session.Region, Interface: login.Interface, CACert: login.CACert, Insecure: login.Insecure,
		ApplicationCredentialID: id, ApplicationCredentialSecret: secret,
	}
	return nil
}

// prepareSecretsFor is prepareSecrets for the servers that a plan would create.
func (c *Cluster) prepareSecretsFor(ctx context.Context, plan *runner.Plan) error {
	members := rollout.MembersIn(plan.Changes, c.spec)
	for _, change := range plan.Changes {
		replaces := change.Action == engine.Replace && (change.Risk == "" || plan.Approval.Covers(change))
		if change.Key.Kind == kind.Server && (change.Action == engine.Create || replaces) {
			if err := c.prepareSecrets(ctx, members[change.Key.Name].Role); err != nil {
				return err
			}
		}
	}
	return nil
}

// preparedSecrets is called by the engine when it creates a server.
func (c *Cluster) preparedSecrets() (bootstrap.Secrets, error) {
	if c.secrets == nil {
		return bootstrap.Secrets{}, errors.New("the need for this server appeared after the plan was shown; run the command again")
	}
	return *c.secrets, nil
}

// revokeCredential finds the application credential only if the current user created it.
func (c *Cluster) revokeCredential(ctx context.Context) error {
	id, err := keystone.FindCredential(ctx, c.project.Session, c.credentialName())
	if id != "" {
		err = keystone.DeleteCredential(ctx, c.project.Session, id)
	}
	if err != nil {
		return fmt.Errorf("deleting the application credential %s: %w", c.credentialName(), err)
	}
	return nil
}
