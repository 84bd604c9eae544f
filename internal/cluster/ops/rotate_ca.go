package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/store"
)

// RotateOptions are those of a rotation of the CA.
type RotateOptions struct {
	// Pause ends the run once the new CA is trusted, so that others can get new kubeconfigs while the old ones still work.
	Pause bool
	// Kubeconfig is the user's own file, which is kept working.
	Kubeconfig string
}

// rotationStages are in order.
var rotationStages = []struct {
	store.RotationStage
	description string
}{
	{store.StageTrust, "every server is replaced by one that also trusts the new CA"},
	{store.StageClients, "kubeconfigs that are exported from now on keep working"},
	{store.StageIssue, "every server is replaced by one with certificates from the new CA, which older kubeconfigs do not trust"},
	{store.StageRetire, "the control plane is replaced by one that refuses the old CA, and the cloud credential is rotated"},
}

// RotateCA replaces all of a cluster's keys, or goes on with doing so. Each stage is recorded, and is then a rolling
// update, since the stage decides which servers are outdated. The caller holds the lock.
func (e *Env) RotateCA(ctx context.Context, stored *store.Cluster, roll rollout.Roll, o RotateOptions) error {
	c, err := e.Observe(ctx, stored)
	if err != nil {
		return err
	}
	first := 0
	for i, stage := range rotationStages {
		if stage.RotationStage == stored.Rotation {
			first = i
		}
	}
	if err := c.refuseOrWarn(c.checkCanRotateCA(ctx, roll)); err != nil {
		return err
	}
	if !e.Apply {
		e.Say("The three CAs, the service accounts' key and the keys for Secrets and backups are replaced in these stages:")
		for i, stage := range rotationStages {
			state := ""
			if i < first || (i == first && stage.RotationStage == store.StageClients) { // That stage is done by being recorded.
				state = " (done)"
			}
			e.Say(fmt.Sprintf("  %d. %s%s", i+1, stage.description, state))
		}
		return nil
	}

	if stored.Rotation == "" {
		if err := e.Store.CreateNextKeys(ctx, stored); err != nil {
			return err
		}
	}
	for i := first; i < len(rotationStages); i++ {
		stage := rotationStages[i]
		e.Say(fmt.Sprintf("Stage %d of %d: %s.", i+1, len(rotationStages), stage.description))
		if err := c.record(ctx, func(stored *store.Cluster) { stored.Rotation = stage.RotationStage }); err != nil {
			return err
		}
		c, err = e.runRotationStage(ctx, stored.Name, roll, o)
		if err != nil {
			return err
		}
		if o.Pause && stage.RotationStage == store.StageClients {
			e.Say("The rotation is paused. Once everyone has run plumb export kubeconfig, run plumb rotate ca --yes.")
			return nil
		}
	}
	generation := c.stored.NewestGeneration()
	if err := c.record(ctx, func(stored *store.Cluster) { stored.Rotations, stored.Rotation = generation-1, "" }); err != nil {
		return err
	}
	e.Say("The CA is rotated. Certificates, kubeconfigs and service account tokens from the old keys are refused.")
	return nil
}

// checkCanRotateCA finds what would halt the rotation, before its first stage is recorded.
func (c *Cluster) checkCanRotateCA(ctx context.Context, roll rollout.Roll) error {
	if len(c.serversOf(api.RoleControlPlane)) == 0 && c.stored.Rotation == "" {
		return errors.New("the cluster has no control plane; run plumb update cluster --yes first")
	}
	if c.env.CloudOnly {
		return errors.New("each stage has to be seen to work before the next, so a rotation needs the cluster's API; leave out --cloudonly")
	}
	for _, g := range c.spec.Groups {
		if !c.spec.AllowsRollingUpdate(g) && g.Role() != api.RoleBastion {
			return fmt.Errorf("every server has to be replaced, and %s has rollingUpdate.drainAndTerminate: false; remove that for the rotation", g.Name)
		}
	}
	if c.env.Credential == nil {
		if err := c.checkCanCreateCredential(); err != nil {
			return err
		}
	}
	if len(c.spec.EtcdVolumes()) == 1 {
		c.env.Warn("the control plane has one server, so the API is down each time that it is replaced")
	}
	if c.stored.Rotation != "" {
		return nil
	}
	u, err := c.PlanRollingUpdate(ctx, roll, Selection{Roles: []string{"control-plane", "node"}}, true)
	if err != nil {
		return err
	}
	defer u.Close()
	for _, g := range u.Groups {
		impacts := u.Impacts(rollout.Names(g.Members)...)
		for _, m := range slices.DeleteFunc(g.Members, func(m rollout.Member) bool { return len(impacts[m.Name]) == 0 }) {
			c.env.Say(m.Name + " is replaced:")
			c.env.ShowImpacts(impacts[m.Name])
		}
	}
	return nil
}

// runRotationStage does the work of the stage that is stored.
func (e *Env) runRotationStage(ctx context.Context, name string, roll rollout.Roll, o RotateOptions) (*Cluster, error) {
	stored, err := e.LoadOwn(ctx, name)
	if err != nil {
		return nil, err
	}
	c, err := e.Observe(ctx, stored)
	if err != nil {
		return nil, err
	}
	if err := c.refreshKubeconfig(ctx, o.Kubeconfig); err != nil {
		e.Warn(fmt.Sprintf("%v; run plumb export kubeconfig", err))
	}
	u, err := c.PlanRollingUpdate(ctx, roll, Selection{Roles: []string{"control-plane", "node"}}, false)
	if err != nil {
		return nil, err
	}
	defer u.Close()
	if stored.Rotation == store.StageIssue && u.kube != nil {
		// The pods that mount these tokens then get the new ones as their nodes are replaced.
		u.AfterControlPlane = u.reissueTokens
	}
	if err := u.Run(ctx); err != nil {
		return nil, err
	}
	// A run that was killed may have left the stage's last server still starting.
	if err := u.AwaitValid(ctx); err != nil {
		return nil, err
	}
	if stored.Rotation != store.StageRetire {
		return c, nil
	}
	if u.kube != nil {
		if err := u.Await(ctx, func() error { return u.kube.ForgetOldCAs(ctx) }); err != nil {
			return nil, err
		}
	}
	// This comes last, since until now the old CA could still be used to read the new credential.
	return c, u.rotateCredential(ctx)
}

func (u *RollingUpdate) reissueTokens(ctx context.Context) error {
	names, err := u.kube.ReissueTokens(ctx)
	if err == nil && len(names) > 0 {
		u.Warn("these Secrets get new service account tokens, which whatever uses them outside the cluster needs: " + strings.Join(names, ", "))
	}
	return err
}
