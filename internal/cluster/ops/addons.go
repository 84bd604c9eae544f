package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/addons"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/runner"
	"plumb.dev/plumb/internal/sleep"
)

// The store has the digest of the add-ons that the cluster was last given, so that an update needs the Kubernetes API
// only if they have changed. addonsPending takes its place from when an update has seen a change until the cluster has it.
const addonsPending = "pending"

const kindAddon = "Addon"

func (c *Cluster) desiredAddons() []addons.Addon { return c.spec.Addons(c.runner.Latest) }

func (c *Cluster) addonsAreCurrent() bool {
	return c.stored.AddonsDigest == addons.Digest(c.desiredAddons()...)
}

func (c *Cluster) recordAddons(ctx context.Context, digest string) error {
	return c.record(ctx, func(stored *store.Cluster) { stored.AddonsDigest = digest })
}

// noteChangedAddons comes before any write, since from then on the cluster may have either the old add-ons or the new.
func (c *Cluster) noteChangedAddons(ctx context.Context) error {
	if c.stored.AddonsDigest == "" || c.addonsAreCurrent() {
		return nil
	}
	return c.recordAddons(ctx, addonsPending)
}

// canUpdateAddons reports whether the operation may reach an agent that would install them.
func (c *Cluster) canUpdateAddons() bool {
	withAgent, _ := c.countControlPlane()
	skipsControlPlane := slices.ContainsFunc(c.skipped, func(name string) bool { return c.spec.Group(name).Role() == api.RoleControlPlane })
	hasNothingToDo := c.addonsAreCurrent() && !c.env.ReinstallAddons
	if withAgent == 0 || skipsControlPlane || c.env.lacksAPI() || hasNothingToDo {
		return false
	}
	if c.env.CloudOnly && c.stored.AddonsDigest != "" {
		c.env.Warn("the add-ons have changed, and --cloudonly leaves them as they are; run plumb update cluster --yes without it")
	}
	return !c.env.CloudOnly
}

// planAddons adds to a plan the add-ons that differ from the cluster's record. They are installed after the cloud has been changed.
func (c *Cluster) planAddons(ctx context.Context, plan *runner.Plan) {
	if !c.canUpdateAddons() {
		if c.env.ReinstallAddons {
			c.env.Warn("no add-on is installed again: that takes the cluster's API, and a control plane that runs the agent and is among the chosen groups")
		}
		return
	}
	changes, err := c.addonChanges(ctx)
	switch {
	case err != nil && c.stored.AddonsDigest == "" && !c.env.ReinstallAddons:
		c.env.Warn(fmt.Sprintf("the add-ons were not compared with the spec: %v", err))
	case err != nil:
		blocked := c.addonChange(c.stored.Name)
		blocked.Status, blocked.Reason = engine.Blocked, fmt.Sprintf("the add-ons have changed, and %v", err)
		if c.env.ReinstallAddons {
			blocked.Reason = err.Error()
		}
		plan.Append([]*engine.Change{blocked}, func(context.Context) []*engine.Change { return []*engine.Change{blocked} })
	case len(changes) == 0:
		c.addonsInstalled = true
	default:
		plan.Append(changes, func(ctx context.Context) []*engine.Change { return c.updateAddons(ctx, changes) })
	}
}

func (c *Cluster) addonChange(name string) *engine.Change {
	return &engine.Change{
		Key: engine.Key{Kind: kindAddon, Name: name}, Root: engine.Key{Kind: api.KindCluster, Name: c.stored.Name},
		Mode: engine.Manage, Action: engine.Update, Status: engine.Due,
	}
}

func (c *Cluster) addonChanges(ctx context.Context) ([]*engine.Change, error) {
	kube, err := c.connect(ctx, c.runner.Latest)
	if err != nil {
		return nil, err
	}
	defer kube.Close()
	record, err := kube.Addons(ctx)
	restoresRecord := c.env.ReinstallAddons && errors.Is(err, rollout.ErrNoAddons)
	if err != nil && !restoresRecord {
		return nil, err
	}
	var changes []*engine.Change
	desired := c.desiredAddons()
	for _, addon := range desired {
		change, digest := c.addonChange(addon.Name), addons.Digest(addon)
		switch had, found := record.Find(addon.Name); {
		case !found:
			change.Action, change.Diffs = engine.Create, []engine.Diff{{Field: "version", New: cmp.Or(addon.Version, "the servers' own"), Exact: digest}}
		case had.Version != addon.Version:
			change.Diffs = []engine.Diff{{Field: "version", Old: cmp.Or(had.Version, "the servers' own"), New: cmp.Or(addon.Version, "the servers' own"), Exact: digest}}
			if addon.Kubeadm != nil {
				change.Diffs[0].Note = "once a rolling update has brought the control plane to that release"
			}
		case addons.Digest(had) != digest:
			change.Diffs = []engine.Diff{{Field: "settings", Old: had.SettingsNotIn(addon), New: addon.SettingsNotIn(had), Exact: digest}}
		case record.StatusOf(addon).State == addons.Failed:
			change.Diffs = []engine.Diff{{Field: "state", Old: string(addons.Failed), New: string(addons.Installed), Exact: digest}}
		case c.env.ReinstallAddons:
			change.Diffs = []engine.Diff{{Field: "state", Old: string(record.StatusOf(addon).State), New: "installed again", Note: "edits by hand are undone", Exact: digest}}
		default:
			continue
		}
		changes = append(changes, change)
	}
	for _, had := range record.Desired {
		if !slices.ContainsFunc(desired, func(a addons.Addon) bool { return a.Name == had.Name }) {
			change := c.addonChange(had.Name)
			change.Diffs = []engine.Diff{{Field: "managed", Old: "true", New: "false", Note: "it keeps running until you remove it"}}
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// updateAddons returns the planned changes as they have ended.
func (c *Cluster) updateAddons(ctx context.Context, planned []*engine.Change) []*engine.Change {
	kube, err := c.connect(ctx, c.runner.Latest)
	var statuses map[string]addons.Status
	if err == nil {
		defer kube.Close()
		statuses, err = c.installAddons(ctx, kube, c.env.ReinstallAddons)
	}
	var ended []*engine.Change
	for _, change := range planned {
		result := c.addonChange(change.Key.Name)
		switch status := statuses[change.Key.Name]; {
		case status.State == addons.Failed:
			result.Status, result.Reason = engine.Failing, status.Message
		case status.State == addons.Installing:
			result.Status, result.Reason = engine.Working, "the control plane's agent is installing it"
		case err != nil && status.State == "":
			result.Status, result.Reason = engine.Failing, err.Error()
		default:
			result.Action, result.Status = engine.None, engine.Settled
		}
		ended = append(ended, result)
	}
	return ended
}

// installAddons gives the cluster the spec's add-ons, and waits for the agent's report on each. It returns the last reports.
func (c *Cluster) installAddons(ctx context.Context, kube *rollout.Cluster, reinstall bool) (map[string]addons.Status, error) {
	desired := c.desiredAddons()
	give := kube.SetAddons
	if reinstall {
		give = kube.ReinstallAddons
	}
	if err := give(ctx, desired); err != nil {
		return nil, err
	}
	statuses := map[string]addons.Status{}
	for {
		// The API may be away for a moment, and the next read tells.
		if record, err := kube.Addons(ctx); err == nil {
			for _, addon := range desired {
				statuses[addon.Name] = record.StatusOf(addon)
			}
			if !slices.ContainsFunc(desired, func(a addons.Addon) bool { return statuses[a.Name].State == addons.Installing }) {
				break
			}
		}
		if err := sleep.For(ctx, c.pollInterval()); err != nil {
			return statuses, err
		}
	}

	c.addonsInstalled = !slices.ContainsFunc(desired, func(a addons.Addon) bool { return statuses[a.Name].State == addons.Failed })
	return statuses, nil
}

// syncAddons installs the spec's add-ons on a control plane that is up to date, and fails unless all succeed.
func (u *RollingUpdate) syncAddons(ctx context.Context, reinstall bool) error {
	c := u.cluster
	if u.kube == nil {
		return nil
	}
	u.Say("Bringing the add-ons up to date.")
	if err := c.noteChangedAddons(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, u.ValidationTimeout)
	defer cancel()
	err := u.Await(ctx, func() error {
		statuses, err := c.installAddons(ctx, u.kube, reinstall)
		if err != nil {
			return err
		}
		reinstall = false
		for _, name := range slices.Sorted(maps.Keys(statuses)) {
			if status := statuses[name]; status.State != addons.Installed {
				return fmt.Errorf("the add-on %s is not installed: %s", name, status.Message)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("installing the add-ons: %w", err)
	}
	return c.recordAddons(ctx, addons.Digest(c.desiredAddons()...))
}
