package ops

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/addons"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/runner"
)

// Create stores a new cluster and offers the plan that builds it. If there can be no such plan, nothing is stored.
func (e *Env) Create(ctx context.Context, stored *store.Cluster, s *spec.Spec) error {
	if _, err := e.LoadOwn(ctx, stored.Name); err == nil {
		return fmt.Errorf("%s has a cluster %s already; build it with plumb update cluster --yes, change it with plumb edit, or choose another name", e.Store, stored.Name)
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	c := &Cluster{env: e, stored: stored, spec: s}
	if err := c.observe(ctx, false); err != nil {
		return err
	}
	plan, err := c.preview(ctx, false)
	if err != nil {
		return err
	}
	if err := c.planProvisionFor(ctx, plan); err != nil {
		return err
	}
	if e.Apply {
		stored.ProjectDigest = c.project.digest()
	}
	if err := e.Store.Create(ctx, stored); err != nil {
		return err
	}
	e.Note(fmt.Sprintf("The cluster %s is stored in %s.", stored.Name, e.Store))
	if s.PublicKey == "" && s.Spec.SSHKeyName == "" {
		e.Warn("the servers get no SSH key, and cannot be given one later but by replacing them; see --ssh-public-key")
	}
	return c.build(ctx, plan)
}

// Update offers the plan that makes the cloud match the spec, except that it leaves outdated servers to a rolling update.
// With prune, it also deletes what is left of groups that are no longer stored.
func (e *Env) Update(ctx context.Context, stored *store.Cluster, selection Selection, prune bool) error {
	c, err := e.read(stored)
	if err != nil {
		return err
	}
	if err := c.refuseOrWarn(e.checkIdle(ctx, stored)); err != nil {
		return err
	}
	for _, warning := range c.spec.Check().Warnings {
		e.Warn(warning.Error())
	}
	c.skipped, err = selection.skipped(c.spec)
	if err != nil {
		return err
	}
	if err := c.observe(ctx, false); err != nil {
		return err
	}
	plan, err := c.preview(ctx, prune)
	if err != nil {
		return err
	}
	if err := c.checkEtcdVolumes(); err != nil && e.Apply {
		return fmt.Errorf("nothing was changed: %w", err)
	} else if err != nil {
		e.WouldRefuse = true // The plan's health says why.
	}
	if err := c.checkUpdate(plan); err != nil {
		return err
	}
	if err := c.checkVersion(); err != nil {
		return err
	}
	if err := c.refuseOrWarn(c.checkCanJoin(c.rolesToCreate(plan)...)); err != nil {
		return err
	}
	if slices.Contains(c.rolesToCreate(plan), api.RoleControlPlane) {
		if err := c.refuseOrWarn(c.checkEtcdStays()); err != nil {
			return err
		}
	}
	if err := c.refuseOrWarn(c.planProvisionFor(ctx, plan)); err != nil {
		return err
	}
	for _, failure := range c.checkHealth(ctx, nil) {
		plan.Health = append(plan.Health, failure.Message)
	}
	c.planAddons(ctx, plan)
	if stored.ProjectDigest == "" && e.Approves(plan) {
		stored.ProjectDigest = c.project.digest()
		if err := e.Store.Save(ctx, stored); err != nil {
			return err
		}
	}
	build := func(ctx context.Context) error { return c.withCleanUp(ctx, func() error { return c.build(ctx, plan) }) }
	changesServers := slices.ContainsFunc(plan.Changes, func(change *engine.Change) bool {
		return change.Key.Kind == kind.Server && (change.Action == engine.Create || change.Action == engine.Delete || (change.Risk != "" && plan.Approval.Covers(change)))
	})
	if !changesServers || !e.Approves(plan) {
		return build(ctx)
	}
	return e.withLock(ctx, stored, "update cluster", func(ctx context.Context, fresh *store.Cluster) error {
		if fresh.Restore != stored.Restore || fresh.Trusts() != stored.Trusts() {
			return errors.New("a restore or a rotation has begun since the plan was made, so nothing was changed; run the command again")
		}
		return build(ctx)
	})
}

// checkUpdate withdraws approval from the changes that would stop a member's server without draining it, unless
// CloudOnly is set. It then refuses to apply a plan whose approved part would break the cluster.
func (c *Cluster) checkUpdate(plan *runner.Plan) error {
	var shared []*engine.Change
	if !c.env.CloudOnly {
		plan.Approval.Except, shared = rollout.Disruptions(plan.Changes, rollout.MembersIn(plan.Changes, c.spec))
	}
	switch i := slices.IndexFunc(shared, c.env.Approval.Covers); {
	case !c.env.Apply:
		return nil
	case i >= 0:
		// Without this change, the rest of the plan would dismantle the cluster around servers that keep running.
		c.env.Show(plan)
		return fmt.Errorf("replacing %s takes its servers out of service undrained, and a rolling update cannot do it, so nothing was changed; add --cloudonly, or undo the edit", shared[i].Key)
	case cluster.StrandsAPI(plan.Changes, plan.Approval):
		c.env.Show(plan)
		return errors.New("the control plane's rules must change together with the API's load balancer, so nothing was changed; add --allow-disruption")
	case slices.ContainsFunc(plan.Changes, plan.Approval.Covers) && c.spec.SplitsControlPlane(c.skipped):
		return errors.New("one server of the control plane is disrupted only if the others are seen to run; choose all its groups, or none")
	default:
		return nil
	}
}

// build offers a plan that may create and delete servers.
func (c *Cluster) build(ctx context.Context, plan *runner.Plan) error {
	if outdated := c.deferOutdated(plan); outdated > 0 {
		defer c.env.Note(fmt.Sprintf("To replace the outdated servers (%d) while the cluster keeps running, use plumb rolling-update cluster.", outdated))
	}
	if halted := slices.Sorted(maps.Keys(rollout.SuccessorsIn(plan.Changes))); len(halted) > 0 {
		c.env.Warn("a rolling update halted after it had made successors for " + strings.Join(halted, ", ") + "; plumb rolling-update cluster --yes finishes it")
	}
	if !c.env.Approves(plan) {
		return c.env.Offer(ctx, plan)
	}

	if err := c.prepareSecretsFor(ctx, plan); err != nil {
		return err
	}
	withAgent, withoutAgent := c.countControlPlane()
	isNew := c.stored.EtcdSeed == "" && withAgent+withoutAgent == 0
	if err := errors.Join(c.record(ctx, c.recordEtcdVolumes), c.noteChangedAddons(ctx)); err != nil {
		return err
	}
	err := c.retireAndOffer(ctx, plan, c.runner.Latest)
	if err == nil && (isNew || c.addonsInstalled) {
		err = c.recordAddons(ctx, addons.Digest(c.desiredAddons()...))
	}
	if err == nil {
		err = c.completeAfterApply(ctx)
	}
	// Volumes and servers may exist now even if the plan failed or was interrupted.
	return errors.Join(err, c.record(context.WithoutCancel(ctx), c.recordControlPlane))
}

// deferOutdated leaves the outdated servers to a rolling update, if one can replace them, and returns their number.
func (c *Cluster) deferOutdated(plan *runner.Plan) (outdated int) {
	members := rollout.MembersIn(plan.Changes, c.spec)
	if _, shared := rollout.Disruptions(plan.Changes, members); len(shared) > 0 {
		return 0
	}
	for _, m := range members {
		server := engine.Change{Key: engine.Key{Kind: kind.Server, Name: m.Name}, Root: engine.Key{Kind: api.KindInstanceGroup, Name: m.Group}}
		if replacedNow := c.env.CloudOnly && plan.Approval.Covers(&server); len(m.Outdated) > 0 && !replacedNow {
			outdated++
		}
	}
	if outdated > 0 {
		plan.Defer = func(last []*engine.Change) []*engine.Change { return rollout.WithoutRollable(last, members) }
	}
	return outdated
}

// NoOwner is the owner of a run that marks nothing. No real owner can have this name.
const NoOwner = "(none)"

// UpdatePorts offers a plan that corrects the security groups on the ports of a cluster that kOps built, and changes
// nothing else. Security groups whose names match a pattern in keep stay on the ports.
func (e *Env) UpdatePorts(ctx context.Context, s *spec.Spec, selection Selection, keep []string) error {
	skipped, err := selection.skipped(s)
	if err != nil {
		return err
	}
	project, err := e.Login(ctx)
	if err != nil {
		return err
	}
	var ports *engine.Listing
	r := project.newRunner(engine.Options{
		Owner: NoOwner, Watch: map[string]engine.Query{kind.Port: {}}, Observe: func(s engine.Snapshot) { ports = s[kind.Port] },
	}, locator(s))
	listed, err := r.Observe(ctx)
	if err != nil {
		return err
	}
	if err := r.CheckReads(listed, true); err != nil {
		return err
	}

	found := s.KOpsPorts(ports.Resources, keep)
	if len(found.Roots)+len(found.Strays) == 0 {
		return fmt.Errorf("no port in the project %s has kOps's tags for the cluster %s; check the credentials and the name", project.Session.ProjectName, s.Name)
	}
	if len(found.Strays) > 0 {
		e.Warn("these ports are of no instance group in the spec whose role Plumb knows, and are left alone: " + strings.Join(found.Strays, ", "))
	}
	if len(found.Portless) > 0 {
		e.Warn("these instance groups have no port yet, which kops update cluster --yes makes: " + strings.Join(found.Portless, ", "))
	}
	r.Set(slices.DeleteFunc(found.Roots, func(root engine.Root) bool { return slices.Contains(skipped, root.Key.Name) })...)
	plan, err := r.Preview(ctx, e.Approval, false)
	if err != nil {
		return err
	}
	return e.Offer(ctx, plan)
}
