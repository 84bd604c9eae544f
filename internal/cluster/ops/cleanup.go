package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/glance"
	"plumb.dev/plumb/internal/cluster/executable"
	"plumb.dev/plumb/internal/engine"
)

// usage is what the existing servers of the control plane were given. A server needs its image for as long as it
// exists, since it runs its user data again if Nova rebuilds or evacuates it.
type usage struct {
	images      []string
	credentials []credential
	// newest is when the latest of the servers was created.
	newest time.Time
}

func (c *Cluster) usageOf(changes []*engine.Change) (u usage) {
	for _, server := range servers(changes) {
		notes, role := server.Observed.Stamp.Notes, c.roleOf(server)
		// Without a note, a server has the first generation if it is of the control plane, as one of an unknown group may be.
		mayBeControlPlane := role == api.RoleControlPlane || (role == "" && c.spec != nil)
		if notes[credentialNote] == "" && !mayBeControlPlane {
			continue
		}
		u.images = append(u.images, notes[controllerNote])
		if a := credentialFromNote(cmp.Or(c.stored.ReplacedCredentials[notes[credentialNote]], notes[credentialNote])); !u.has(a) {
			u.credentials = append(u.credentials, a)
		}
		if created := server.Observed.Created; created.After(u.newest) {
			u.newest = created
		}
	}
	return u
}

func (u usage) has(a credential) bool {
	return slices.ContainsFunc(u.credentials, func(used credential) bool { return used.generation == a.generation })
}

// supersedes reports whether a server has been created since that time. What is newer than every server may be
// meant for one that another run, or the next, is about to create.
func (u usage) supersedes(created time.Time) bool {
	return !u.newest.IsZero() && !created.After(u.newest)
}

// withCleanUp runs an operation that may replace servers of the control plane, and then cleans up. That cannot fail
// the operation, and the next one tries again.
func (c *Cluster) withCleanUp(ctx context.Context, operation func() error) error {
	before := c.usageOf(c.runner.Latest)
	if err := operation(); err != nil {
		return err
	}
	if err := c.cleanUp(ctx, before); err != nil {
		c.env.Warn(fmt.Sprintf("an image or a credential that the control plane no longer uses may be left: %v", err))
	}
	return nil
}

// cleanUp deletes the images and revokes the credentials that no server has any longer.
func (c *Cluster) cleanUp(ctx context.Context, before usage) error {
	images, imagesErr := c.controllerImages().List(ctx)
	own, ownErr := c.ownCredentials(ctx)
	errs := []error{imagesErr, ownErr}
	credentials := slices.Clone(own)
	spare := func(u usage) {
		images = slices.DeleteFunc(images, func(f glance.File) bool { return slices.Contains(u.images, f.ID) || !u.supersedes(f.Created) })
		credentials = slices.DeleteFunc(credentials, func(a credential) bool { return u.has(a) || !u.supersedes(a.generation.created()) })
	}
	now := c.usageOf(c.runner.Latest)
	if ownErr == nil {
		c.reportForeign(before, now, own)
	}
	spare(now)
	if len(images)+len(credentials) > 0 {
		// The latest plan lacks what another run has created since, and the servers of groups that are no longer stored.
		plan, err := c.runner.Observe(ctx)
		if err == nil {
			err = c.runner.CheckReads(plan, true)
		}
		if err != nil {
			return err
		}
		spare(c.usageOf(slices.Concat(c.runner.Latest, plan.Leftovers)))
	}

	remove := func(what string, do func() error) {
		if !c.env.Apply {
			c.env.Note("No server uses " + what + " any longer; --yes deletes it.")
		} else if err := do(); err != nil {
			errs = append(errs, err)
		} else {
			c.env.Note("Deleted " + what + ", which no server uses any longer.")
		}
	}
	for _, f := range images {
		remove("the image "+f.ID+" with "+executable.Name, func() error { return c.controllerImages().Delete(ctx, f) })
	}
	for _, a := range credentials {
		remove("the application credential "+c.credentialName(a.generation), func() error { return c.revoke(ctx, a) })
	}
	return errors.Join(errs...)
}

// reportForeign names the credentials that have gone out of use, and that the current user cannot revoke.
func (c *Cluster) reportForeign(before, now usage, own []credential) {
	for _, a := range before.credentials {
		if a.generation != suppliedGeneration && !now.has(a) && !(usage{credentials: own}).has(a) {
			c.env.Warn("no server uses the application credential " + c.credentialName(a.generation) + " any longer; " +
				"if another user created it, they should run openstack application credential delete " + c.credentialName(a.generation))
		}
	}
}

// revokeAllCredentials is for a cluster whose servers have been deleted.
func (c *Cluster) revokeAllCredentials(ctx context.Context, before usage) error {
	own, err := c.ownCredentials(ctx)
	if err != nil {
		return err
	}
	c.reportForeign(before, usage{}, own)
	for _, a := range own {
		err = errors.Join(err, c.revoke(ctx, a))
	}
	return err
}
