package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/keystone"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/cloudsecret"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/store"
)

// RotateCredentials gives the control plane a new application credential and revokes the others. It replaces no server.
// A run that is cut short is finished by another, which revokes what the first has created. The caller holds the lock.
func (e *Env) RotateCredentials(ctx context.Context, stored *store.Cluster, roll rollout.Roll) error {
	c, err := e.Observe(ctx, stored)
	if err != nil {
		return err
	}
	switch withAgent, withoutAgent := c.countControlPlane(); {
	case withoutAgent > 0:
		return errors.New("this control plane gets a new credential only with new servers; run " + rollControlPlane)
	case withAgent == 0:
		return errors.New("the cluster has no control plane; run plumb update cluster --yes first")
	}
	if e.Credential == nil {
		if err := c.checkCanCreateCredential(); err != nil {
			return err
		}
	}
	if !e.Apply {
		e.Say("The control plane gets a new application credential, and the cloud controller manager and the CSI driver are restarted. No server is replaced.")
		for _, a := range c.usageOf(c.runner.Latest).credentials {
			if a.generation != suppliedGeneration {
				e.Say("The credential " + c.credentialName(a.generation) + " is then revoked.")
			}
		}
		return nil
	}
	u := c.emptyRollingUpdate(roll, c.runner.Latest)
	defer u.Close()
	if !e.lacksAPI() {
		u.kube, err = c.connect(ctx, c.runner.Latest)
		if err != nil {
			return err
		}
		if _, err := u.kube.Nodes(ctx); err != nil {
			return fmt.Errorf("%w; a control plane that cannot be reached gets a new credential with %s --force --cloudonly", err, rollControlPlane)
		}
	}
	return u.rotateCredential(ctx)
}

func (u *RollingUpdate) rotateCredential(ctx context.Context) error {
	c := u.cluster
	if err := c.loadKeys(ctx); err != nil {
		return err
	}
	old := c.usageOf(c.runner.Latest).credentials
	next, err := c.nextCredential(ctx)
	if err != nil {
		return err
	}
	if u.kube != nil {
		if err := u.handOver(ctx, next); err != nil {
			return err
		}
	}

	// The servers' notes name the old credentials until the store says otherwise, so revoking comes first.
	revokeErr := c.revokeAllBut(ctx, next, old)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	replaced := map[string]string{}
	for _, server := range c.serversOf(api.RoleControlPlane) {
		if note := server.Observed.Stamp.Notes[credentialNote]; note != next.note() {
			replaced[note] = next.note()
		}
	}
	if err := c.record(ctx, func(stored *store.Cluster) { stored.ReplacedCredentials = replaced }); err != nil || revokeErr != nil {
		return errors.Join(err, revokeErr)
	}
	u.Say("The control plane uses the application credential " + next.id + ".")
	return nil
}

func (c *Cluster) nextCredential(ctx context.Context) (credential, error) {
	if c.env.Credential == nil {
		return c.createCredential(ctx)
	}
	a, err := c.planCredential(ctx)
	if err == nil && slices.ContainsFunc(c.usageOf(c.runner.Latest).credentials, func(used credential) bool { return used.id == a.id }) {
		c.env.Warn("--cluster-credential names the credential that the control plane has already; to replace it, create another and run plumb rotate credentials with that")
	}
	return a, err
}

// handOver returns once the programs in the cluster use a credential.
func (u *RollingUpdate) handOver(ctx context.Context, a credential) error {
	client := u.kube.Client()
	if _, err := cloudsecret.StoreCredential(ctx, client, bootstrap.CredentialOf(u.cluster.cloudConfig(a))); err != nil {
		return err
	}
	u.Say("Restarting the programs that use the credential.")
	if err := cloudsecret.RestartConsumers(ctx, client, a.id); err != nil {
		return err
	}
	err := u.Await(ctx, func() error { return cloudsecret.CheckRestarted(ctx, client) })
	if err != nil && ctx.Err() == nil {
		// A pod on a server that is down must not keep a leaked credential alive.
		u.Warn(fmt.Sprintf("the old credential is revoked although %v; see plumb validate cluster", err))
		return nil
	}
	return err
}

// revokeAllBut revokes the user's own credentials for the cluster, and those of others that the control plane had.
func (c *Cluster) revokeAllBut(ctx context.Context, keep credential, old []credential) error {
	own, err := c.ownCredentials(ctx)
	for _, a := range own {
		if a.id == keep.id {
			continue
		}
		if failed := c.revoke(ctx, a); failed != nil {
			err = errors.Join(err, failed)
		} else {
			c.env.Say("Revoked the application credential " + c.credentialName(a.generation) + ".")
		}
	}
	for _, a := range old {
		switch {
		case a.id == keep.id, slices.ContainsFunc(own, func(other credential) bool { return other.id == a.id }):
		case a.generation == suppliedGeneration:
			c.env.Warn("the credential " + a.id + " was supplied, and may have other uses, so it still works; its owner revokes it with openstack application credential delete " + a.id)
		default:
			err = errors.Join(err, c.revokeForeign(ctx, a))
		}
	}
	return err
}

// revokeForeign is for a credential that another user has created.
func (c *Cluster) revokeForeign(ctx context.Context, a credential) error {
	a.secret = c.secretOf(a.generation)
	session, err := c.logInWith(ctx, a)
	if errors.Is(err, errRevoked) {
		return nil
	} else if err != nil {
		return err
	}
	session.Close()
	if err := keystone.DeleteCredential(ctx, c.project.Session, session.UserID, a.id); err != nil {
		return fmt.Errorf("the cluster no longer uses the credential %s, but it still works, and only its user (%s) or an administrator can end it; "+
			"have that user run openstack application credential delete %[3]s, or take the user's roles in the project away", c.credentialName(a.generation), session.UserID, a.id)
	}
	c.env.Say("Revoked the application credential " + c.credentialName(a.generation) + " of the user " + session.UserID + ".")
	return nil
}
