package ops

import (
	"context"
	"errors"
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/runner"
)

// The notes in which a server of the control plane records its provision. Existing servers carry them.
const (
	controllerNote = "controller"
	credentialNote = "credential"
)

// provision is what a new server of the control plane needs from outside the spec and the keys: plumb-controller,
// and an application credential. planProvision only reads, and provide makes what it found missing. Each server notes
// what it was given, so the cloud shows what is still in use, and the store holds nothing about either.
type provision struct {
	controller controller
	// credential has no id until one is found or created.
	credential credential
	complete   bool
}

func (p *provision) notes() map[string]string {
	if p == nil || !p.complete {
		return nil
	}
	notes := map[string]string{credentialNote: p.credential.note()}
	if id := p.controller.image.ID; id != "" {
		notes[controllerNote] = id
	}
	return notes
}

// planProvision fails if a server of the control plane could not be given what it needs.
func (c *Cluster) planProvision(ctx context.Context) error {
	if c.provision != nil {
		return nil
	}
	controller, controllerErr := c.planController(ctx)
	credential, credentialErr := c.planCredential(ctx)
	err := errors.Join(controllerErr, credentialErr, c.checkBackupStore(ctx))
	if err == nil {
		c.provision = &provision{controller: controller, credential: credential}
	}
	return err
}

// planProvisionFor is planProvision if the plan creates such a server. It adds the upload to the plan.
func (c *Cluster) planProvisionFor(ctx context.Context, plan *runner.Plan) error {
	if !slices.Contains(c.rolesToCreate(plan), api.RoleControlPlane) {
		return nil
	}
	if err := c.planProvision(ctx); err != nil {
		return err
	}
	if c.provision.controller.needsUpload() {
		plan.Prepared = []*engine.Change{c.uploadChange()}
		plan.Changes = slices.Concat(plan.Prepared, plan.Changes)
	}
	return nil
}

// refuseOrWarn lets a run that writes nothing show its plan in spite of an error.
func (c *Cluster) refuseOrWarn(err error) error {
	if err == nil || c.env.Apply {
		return err
	}
	c.env.WouldRefuse = true
	c.env.Warn("this cannot be carried out as it is: " + err.Error())
	return nil
}

// provide completes the provision, and puts it into the secrets.
func (c *Cluster) provide(ctx context.Context) (err error) {
	if err := c.planProvision(ctx); err != nil || c.provision.complete {
		return err
	}
	p := c.provision
	c.secrets.Controller, err = c.deliverController(ctx, &p.controller)
	if err != nil {
		return err
	}
	if p.credential.id == "" {
		p.credential, err = c.createCredential(ctx)
		if err != nil {
			return err
		}
	}
	if c.secrets.Controller.InGlance {
		if err := c.tryDownload(ctx, p.credential, p.controller.image); err != nil {
			return err
		}
	}
	if err := c.record(ctx, c.recordBackupStore); err != nil {
		return err
	}
	c.secrets.S3 = c.s3Variables()
	c.secrets.Cloud, p.complete = c.cloudConfig(p.credential), true
	return c.updateRoots()
}

// servers returns the changes that are about an existing server.
func servers(changes []*engine.Change) []*engine.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c *engine.Change) bool { return c.Key.Kind != kind.Server || c.Observed == nil })
}
