package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/engine"
)

func (a *app) deleteClusterCommand() *cobra.Command {
	o := clusterOptions{options: options{intent: engine.Deleted}}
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
	o.addLimits(cmd)
	cmd.Flags().DurationVar(&o.timeout, "wait", defaultTimeout, "the same `TIME`, by kOps's name")
	acceptKOpsFlags(cmd, kOpsDeleteFlags)
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
		if unregister && (j.expect != "" || j.output == formatJSON) {
			return errors.New("--unregister has no plan, so it takes neither --expect nor -o json")
		}
		stored, err := j.load(ctx, j.env.Load, args...)
		if err != nil {
			return err
		}
		if err := j.env.Delete(ctx, stored, unregister); err != nil {
			return err
		}
		switch {
		case !j.yes && unregister:
			j.stderr.Say(fmt.Sprintf("With --yes, this removes the spec and the keys of %s from %s. What the owner %s has in the cloud stays.", j.name, j.env.Store, stored.Owner))
		case !j.yes:
			j.stderr.Say(fmt.Sprintf("To delete the cluster, and then its spec and keys in %s, add --yes.", j.env.Store))
		default:
			j.stderr.Say(fmt.Sprintf("The cluster %s is removed from %s.", j.name, j.env.Store))
		}
		return nil
	})
}

func (a *app) deleteGroupCommand() *cobra.Command {
	o := clusterOptions{options: options{intent: engine.Deleted}}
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
	o.addLimits(cmd)
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
		stored, err := j.load(ctx, j.env.LoadOwn)
		if err != nil {
			return err
		}
		if err := j.env.DeleteGroup(ctx, stored, args[0]); err != nil {
			return err
		}
		if j.yes {
			j.stderr.Say(fmt.Sprintf("The group %s is deleted. For what that changes in the rest of the cluster, run plumb update cluster.", args[0]))
		} else {
			j.stderr.Say("To delete the group, add --yes.")
		}
		return nil
	})
}
