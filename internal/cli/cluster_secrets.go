package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/keystone"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
)

func credentialName(owner string) string { return "plumb-" + owner }

// prepareSecrets gets what a new server's user data needs. For the control plane, that is a login of the cluster's own.
func (j *clusterJob) prepareSecrets(ctx context.Context, saved *store.Cluster, controlPlane bool) error {
	if j.secrets == nil {
		keys, err := j.opened.Keys(ctx, saved)
		if err != nil {
			return err
		}
		j.secrets = &bootstrap.Secrets{Keys: keys}
	}
	if !controlPlane || j.secrets.Cloud.ApplicationCredentialID != "" {
		return nil
	}
	name, secret := credentialName(saved.Owner), bootstrap.CredentialSecret(j.secrets.Keys)
	id, err := keystone.FindCredential(ctx, j.project, name)
	if id == "" && err == nil {
		id, err = keystone.CreateCredential(ctx, j.project, name, "The cloud controller manager of "+saved.Name, string(secret))
		if err == nil {
			j.stderr.Say("Made the application credential " + name + ", for the cluster's cloud controller manager.")
		}
	}
	if err != nil {
		return fmt.Errorf("the control plane needs an application credential of its own, and making one takes a password, or a credential that is unrestricted: %w", err)
	}
	j.secrets.Cloud = cloudconfig.OpenStack{
		AuthURL: j.login.AuthURL, Region: j.project.Region, Interface: j.login.Interface, CACert: j.login.CACert, Insecure: j.login.Insecure,
		ApplicationCredentialID: id, ApplicationCredentialSecret: secret,
	}
	return nil
}

// prepareFor is prepareSecrets for the servers that a plan would make.
func (j *clusterJob) prepareFor(ctx context.Context, saved *store.Cluster, s *spec.Spec, changes []*engine.Change) error {
	members := rollout.MembersIn(changes, s)
	for _, c := range changes {
		if c.Key.Kind == kind.Server && (c.Action == engine.Create || c.Action == engine.Replace && (c.Risk == "" || j.approval.Covers(c))) {
			if err := j.prepareSecrets(ctx, saved, members[c.Key.Name].Role == roleControlPlane); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *clusterJob) preparedSecrets() (bootstrap.Secrets, error) {
	if j.secrets == nil {
		return bootstrap.Secrets{}, errors.New("the need for this server appeared after the plan was shown; run the command again")
	}
	return *j.secrets, nil
}

// revokeCredential can find only the one that this user made.
func (j *clusterJob) revokeCredential(ctx context.Context, saved *store.Cluster) error {
	id, err := keystone.FindCredential(ctx, j.project, credentialName(saved.Owner))
	if id != "" {
		err = keystone.DeleteCredential(ctx, j.project, id)
	}
	if err != nil {
		return fmt.Errorf("deleting the application credential %s: %w", credentialName(saved.Owner), err)
	}
	return nil
}

// noteFounder records which volume a cluster's etcd starts on, once there is one. No other may start it from then on.
func (j *clusterJob) noteFounder(ctx context.Context, saved *store.Cluster, s *spec.Spec, changes []*engine.Change) error {
	i := slices.IndexFunc(changes, func(c *engine.Change) bool {
		return c.Key == engine.Key{Kind: kind.Volume, Name: s.SeedVolume()} && c.Observed != nil && c.Observed.Phase == engine.Ready
	})
	for i >= 0 && saved.EtcdSeed == "" {
		saved.EtcdSeed = cluster.VolumeDigest(changes[i].Observed.ID)
		err := j.opened.Save(ctx, saved)
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
		fresh, err := j.loadOwn(ctx)
		if err != nil || fresh.Owner != saved.Owner {
			return err
		}
		saved = fresh
	}
	return nil
}
