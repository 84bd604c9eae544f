package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
)

func (a *app) deleteClusterCommand() *cobra.Command {
	o := clusterOptions{options{fate: engine.Deleted}, clusterFlags{removes: true}}
	var unregister bool
	cmd := &cobra.Command{
		Use:   "cluster NAME",
		Short: "Delete all that a cluster has, and then its state",
		Long: `Delete cluster shows all that carries the cluster's mark, its Services' load
balancers included. With --yes it deletes that, and once nothing is left, the
cluster's spec and keys. A name never makes a resource the cluster's.`,
		Example: `  plumb delete cluster demo.k8s.local
  plumb delete cluster demo.k8s.local --yes`,
	}
	o.addYes(cmd)
	cmd.Flags().BoolVar(&unregister, "unregister", false, "remove the state, and leave the cloud alone")
	o.addOutput(cmd, "text", formatJSON)
	o.addPace(cmd)
	cmd.Flags().DurationVar(&o.timeout, "wait", defaultTimeout, "the same `TIME`, by kOps's name")
	tolerate(cmd, kOpsDeleteFlags)
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
		if unregister && (j.expect != "" || j.output == formatJSON) {
			return errors.New("--unregister has no plan, so it takes neither --expect nor -o json")
		}
		stored, err := j.loadNamed(ctx, args)
		if err != nil {
			return err
		}
		if !unregister {
			if err := j.deleteResources(ctx, stored); err != nil {
				return err
			}
		}
		switch {
		case !j.yes && unregister:
			j.stderr.Say(fmt.Sprintf("With --yes, this removes the spec and the keys of %s from %s. What the owner %s has in the cloud stays.", j.name, j.opened, stored.Owner))
		case !j.yes:
			j.stderr.Say(fmt.Sprintf("To delete the cluster, and then its spec and keys in %s, add --yes.", j.opened))
		default:
			if err := j.opened.Remove(ctx, stored); err != nil {
				return err
			}
			j.stderr.Say(fmt.Sprintf("The cluster %s is removed from %s.", j.name, j.opened))
		}
		return nil
	})
}

// deleteResources goes by the marks alone, so it works whatever has become of the spec.
func (j *clusterJob) deleteResources(ctx context.Context, stored *store.Cluster) error {
	if err := j.enter(ctx, stored); err != nil {
		return err
	}
	owned, err := j.leftovers(ctx)
	if err != nil {
		return err
	}
	j.add(rootsOf(owned, engine.Deleted)...)
	switch err := j.offerDelete(ctx); {
	case !j.yes:
		return err
	case err != nil:
		j.stderr.Say(fmt.Sprintf("The state of %s stays in %s until nothing of the cluster is left.", j.name, j.opened))
		return err
	}
	owned, err = j.leftovers(ctx)
	if len(owned) > 0 {
		return fmt.Errorf("%s was made for the cluster meanwhile, so its state is kept; run the command again", owned[0].Key)
	} else if err != nil {
		return err
	}
	return j.revokeCredential(ctx, stored)
}

// leftovers returns all that the owner has beside its roots, or why that cannot be told.
func (j *clusterJob) leftovers(ctx context.Context) ([]*engine.Change, error) {
	plan, err := j.observe(ctx)
	if err != nil {
		return nil, err
	}
	return plan.Leftovers, j.unknown(plan, true)
}

// offerDelete leaves the advice to its caller, who has more to delete than the plan shows.
func (j *clusterJob) offerDelete(ctx context.Context) error {
	plan, err := j.preview(ctx)
	if err != nil {
		return err
	}
	return j.offer(ctx, plan, "")
}

func (a *app) deleteGroupCommand() *cobra.Command {
	o := clusterOptions{options: options{fate: engine.Deleted}}
	cmd := &cobra.Command{
		Use:     "instancegroup NAME",
		Aliases: groupAliases,
		Short:   "Drain and delete a group's servers, and then the group",
		Example: `  plumb delete instancegroup batch
  plumb delete ig batch --yes`,
		Args: oneGroup,
	}
	o.addYes(cmd)
	o.addDraining(cmd)
	o.addOutput(cmd, "text", formatJSON)
	o.addPace(cmd)
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error { return j.deleteGroup(ctx, args[0]) })
}

func (j *clusterJob) deleteGroup(ctx context.Context, name string) error {
	stored, err := j.loadOwn(ctx)
	if err != nil {
		return err
	}
	d := stored.Document(groupKind, name)
	if d == (store.Document{}) {
		return errNoGroup(stored, name)
	}
	rest := stored.Without(d)
	if _, err := j.propose(stored, rest); err != nil {
		return errors.Join(fmt.Errorf("without %s, the cluster would not be valid:", name), err)
	}
	// Where the cluster's API is, only the whole cluster tells.
	var s *spec.Spec
	var whole []*engine.Change
	if j.yes && !j.cloudOnly {
		f, err := j.fleet(ctx, nil)
		if err == nil {
			whole, err = f.changes(ctx)
		}
		if err != nil {
			return errors.Join(err, errors.New("to delete the group's servers without draining them, add --cloudonly"))
		}
		s, j.roots, j.declared = f.spec, nil, &declarations{}
	}
	if err := j.enter(ctx, stored); err != nil {
		return err
	}
	j.add(engine.Root{Key: engine.Key{Kind: groupKind, Name: name}, Intent: engine.Deleted, Kinds: cluster.Kinds})
	plan, err := j.preview(ctx)
	if err != nil {
		return err
	}
	forget := func() {}
	if s != nil && j.consent(ctx, plan) == nil {
		if forget, err = j.retire(ctx, stored, s, plan.Changes, whole); err != nil {
			return err
		}
	}
	if err := j.offer(ctx, plan, ""); err != nil {
		return err
	}
	if !j.yes {
		j.stderr.Say("To delete the group, add --yes.")
		return nil
	}
	forget()
	if err := j.opened.Save(ctx, rest); err != nil {
		return fmt.Errorf("the servers are deleted, but the group is still stored; run the command again: %w", err)
	}
	j.stderr.Say(fmt.Sprintf("The group %s is deleted. For what that changes in the rest of the cluster, run plumb update cluster.", name))
	return nil
}
