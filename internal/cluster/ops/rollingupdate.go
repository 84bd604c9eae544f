package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/engine"
)

// RollingUpdate is a replacement of servers that can be shown, and then run. The caller closes it.
type RollingUpdate struct {
	rollout.Roll
	// Groups are the selected groups, and Skipped names the others.
	Groups  []rollout.Group
	Skipped []string
	// Nodes is nil if they were not read.
	Nodes rollout.Nodes

	cluster *Cluster
	kube    *rollout.Cluster
	// needsEtcdPatch is set for an upgrade that has to bring etcd to its last patch release first.
	needsEtcdPatch bool
}

// emptyRollingUpdate selects no server, and has no connection to the Kubernetes API.
func (c *Cluster) emptyRollingUpdate(roll rollout.Roll, changes []*engine.Change) *RollingUpdate {
	roll.Fleet, roll.Forced, roll.Say, roll.Warn = fleet{c}, map[string]bool{}, c.env.Say, c.env.Warn
	roll.DrainTimeout, roll.PollInterval = c.env.DrainTimeout, c.pollInterval()
	roll.Selected = func(rollout.Member) bool { return false }
	return &RollingUpdate{Roll: roll, Groups: c.groupsIn(changes), cluster: c}
}

// newRollingUpdate checks that the cluster's servers can be replaced, and selects none of them yet.
func (c *Cluster) newRollingUpdate(ctx context.Context, roll rollout.Roll) (*RollingUpdate, error) {
	if err := c.spec.Check().Problems.Err(); err != nil {
		return nil, err
	}
	plan, err := c.preview(ctx, false)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.checkEtcdVolumes(), c.checkVersion()); err != nil {
		return nil, err
	}
	if err := rollout.Check(plan.Changes, c.spec, c.membership); err != nil {
		return nil, err
	}
	u := c.emptyRollingUpdate(roll, plan.Changes)
	if c.env.CloudOnly {
		return u, nil
	}
	u.kube, err = c.connect(ctx, plan.Changes)
	if errors.Is(err, errNoAPI) {
		c.env.Warn(err.Error() + "; nothing is drained or validated")
		return u, nil
	} else if err != nil {
		return nil, err
	}
	u.Kubernetes = u.kube
	u.BeforeControlPlane = func(ctx context.Context) error { return c.backUpBeforeChange(ctx, u.kube, c.controlPlane()) }
	u.Nodes, err = u.kube.Nodes(ctx)
	if err != nil {
		c.env.Warn(err.Error())
	} else {
		// The API answers, so etcd exists, and no new server may start another.
		c.etcdSeed = cluster.NoEtcdSeed
	}
	u.Nodes.Annotate(u.Groups)
	return u, nil
}

// Close ends the connections to the Kubernetes API.
func (u *RollingUpdate) Close() {
	if u.kube != nil {
		u.kube.Close()
	}
}

// PlanRollingUpdate selects the outdated members of some groups, or with force all their members.
// roll supplies the intervals and the policy for failures.
func (c *Cluster) PlanRollingUpdate(ctx context.Context, roll rollout.Roll, selection Selection, force bool) (*RollingUpdate, error) {
	skipped, err := selection.skipped(c.spec)
	if err != nil {
		return nil, err
	}
	for _, g := range c.spec.Groups {
		if !c.spec.AllowsRollingUpdate(g) && !slices.Contains(skipped, g.Name) {
			skipped = append(skipped, g.Name)
			c.env.Warn(g.Name + " is passed over, since its rollingUpdate.drainAndTerminate is false")
		}
	}
	u, err := c.newRollingUpdate(ctx, roll)
	if err != nil {
		return nil, err
	}
	u.Skipped, u.Selected = skipped, func(m rollout.Member) bool { return !slices.Contains(skipped, m.Group) }
	u.Groups = slices.DeleteFunc(u.Groups, func(g rollout.Group) bool { return slices.Contains(skipped, g.Name) })
	for _, g := range u.Groups {
		for _, m := range g.Members {
			u.Forced[m.ServerID] = force && m.ServerID != ""
		}
	}
	return u, u.checkSelection(ctx)
}

// PlanReplacement selects one member by its name, its server's name or id, or its Node's name.
func (c *Cluster) PlanReplacement(ctx context.Context, roll rollout.Roll, name string, surge bool) (*RollingUpdate, *rollout.Member, error) {
	u, err := c.newRollingUpdate(ctx, roll)
	if err != nil {
		return nil, nil, err
	}
	var known []string
	for _, g := range u.Groups {
		for _, m := range g.Members {
			known = append(known, m.Name)
			aliases := []string{m.Name, m.ServerID, c.spec.ServerName(m.Name)}
			if node := u.Nodes[m.ServerID]; node != nil {
				aliases = append(aliases, node.Name)
			}
			if slices.Contains(aliases, name) {
				u.Forced[m.ServerID], u.Surge = m.ServerID != "", &surge
				u.Selected = func(other rollout.Member) bool { return other.Name == m.Name && other.ServerID == "" }
				return u, &m, u.checkSelection(ctx)
			}
		}
	}
	u.Close()
	return nil, nil, fmt.Errorf("the cluster has no server %q; %s", name, suggest(strings.ToLower(name), known, "it has none at all"))
}

// checkSelection fails unless the selected servers can be replaced, and then closes u.
func (u *RollingUpdate) checkSelection(ctx context.Context) error {
	c := u.cluster
	err := c.checkRoll(ctx, u)
	switch {
	case err != nil:
	case slices.ContainsFunc(rollout.MembersOf(u.Groups, api.RoleControlPlane), u.IsDue):
		err = c.refuseOrWarn(u.checkControlPlane(ctx))
	case slices.ContainsFunc(rollout.MembersOf(u.Groups, api.RoleNode), u.IsDue):
		err = c.refuseOrWarn(c.checkCanJoin(api.RoleNode))
	}
	if err != nil {
		u.Close()
	}
	return err
}

// checkControlPlane finds out, before one of its servers is deleted, whether the next one would work.
func (u *RollingUpdate) checkControlPlane(ctx context.Context) error {
	c := u.cluster
	if err := c.planProvision(ctx); err != nil {
		return err
	}
	if !c.env.Apply && c.provision.controller.needsUpload() {
		c.env.Note("With --yes, " + c.provision.controller.file.Path + " is uploaded to Glance for the control plane.")
	}
	running, deletesServer := c.running().ControlPlane, slices.ContainsFunc(c.controlPlane(), func(m rollout.Member) bool { return m.ServerID != "" && u.IsDue(m) })
	isRisky := running == nil || !running.EqualTo(c.spec.Version()) || len(c.serversOf(api.RoleControlPlane)) == 1
	if deletesServer && isRisky && !c.env.CloudOnly {
		if err := c.checkDownloads(ctx); err != nil {
			return err
		}
	}
	if u.Nodes == nil {
		return c.checkEtcdStays()
	}
	etcd, err := u.kube.EtcdVersion(ctx, c.controlPlane())
	if err != nil {
		return fmt.Errorf("%w; to replace servers without asking the cluster, add --cloudonly", err)
	}
	u.needsEtcdPatch = c.mayPatchEtcd && cluster.NeedsEtcdPatch(etcd, c.spec.EtcdVersion())
	if u.needsEtcdPatch {
		return nil
	}
	return cluster.CheckEtcdUpgrade(etcd, c.spec.EtcdVersion())
}

// controlPlane returns its members, as they were last observed.
func (c *Cluster) controlPlane() []rollout.Member {
	return rollout.MembersOf(c.groupsIn(c.runner.Latest), api.RoleControlPlane)
}

// Impacts returns, by member, what would be lost with its server and its root volume.
func (u *RollingUpdate) Impacts(members ...string) map[string][]engine.Impact {
	var deleted []engine.Ref
	memberOf := map[engine.Ref]string{}
	for _, c := range u.cluster.runner.Latest {
		if c.Observed == nil || c.Root.Kind != api.KindInstanceGroup || !slices.Contains(members, c.Key.Name) {
			continue
		}
		ref := engine.RefTo(c.Key.Kind, c.Observed.ID)
		memberOf[ref] = c.Key.Name
		if ref.Kind == kind.Server || ref.Kind == kind.Volume {
			deleted = append(deleted, ref)
		}
	}
	byResource := u.cluster.runner.Loop.ImpactsOfDeleting(deleted)
	impacts := map[string][]engine.Impact{}
	for _, ref := range deleted {
		for _, impact := range byResource[ref] {
			// The member's own port and volume are replaced with it, or pass to its successor.
			if impact.Type != engine.Detaches || memberOf[impact.Resource] == "" {
				impacts[memberOf[ref]] = append(impacts[memberOf[ref]], impact)
			}
		}
	}
	return impacts
}

// Run replaces the selected members.
func (u *RollingUpdate) Run(ctx context.Context) error {
	var replaced int
	err := u.cluster.withCleanUp(ctx, func() (err error) {
		replaced, err = u.Roll.Run(ctx)
		return err
	})
	if err != nil {
		return errors.Join(err, fmt.Errorf("the update has halted, with %d replaced; once the cause is gone, run the command again to go on", replaced))
	}
	if replaced > 0 {
		u.Say(fmt.Sprintf("Done: %d replaced.", replaced))
	}
	c := u.cluster
	if err := c.record(ctx, c.recordControlPlane); err != nil {
		return err
	}
	if _, withoutAgent := c.countControlPlane(); c.peersCannotDecrypt && withoutAgent == 0 && *cmp.Or(c.spec.Spec.EncryptionConfig, new(false)) {
		c.env.Note("Every control-plane server can now read encrypted Secrets. To have them encrypted, run the command once more.")
	}
	if withAgent, _ := c.countControlPlane(); withAgent > 0 && u.kube != nil && !c.addonsAreCurrent() {
		c.env.Note("The add-ons may differ from the spec. To bring them up to date, run plumb update cluster --yes.")
	}
	return nil
}
