package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/engine"
)

func (a *app) deleteClusterCommand() *cobra.Command {
	o := clusterOptions{options: options{intent: engine.Deleted}}
	var what ops.DeleteOptions
	var retained bool
	cmd := &cobra.Command{
		Use:   "cluster NAME",
		Short: "Delete all that a cluster has, and then its state",
		Long: `Delete cluster shows all that carries the cluster's mark, its Services' load
balancers included. With --yes it deletes that, and once nothing is left, the
cluster's spec and keys. A name never makes a resource the cluster's.

It lists the backups and the PersistentVolumes' volumes, and keeps them unless
told otherwise. With --retained it deletes those later.`,
		Example: `  plumb delete cluster demo.k8s.local
  plumb delete cluster demo.k8s.local --yes`,
	}
	o.addYes(cmd)
	cmd.Flags().BoolVar(&what.StateOnly, "unregister", false, "remove the state, and leave the cloud alone")
	cmd.Flags().BoolVar(&what.Backups, "delete-backups", false, "delete the backups of etcd too")
	cmd.Flags().BoolVar(&what.Volumes, "delete-volumes", false, "delete the PersistentVolumes' volumes too")
	cmd.Flags().BoolVar(&retained, "retained", false, "act only on what a deleted cluster has left")
	o.addOutput(cmd, "text", formatJSON)
	o.addLimits(cmd)
	cmd.Flags().DurationVar(&o.timeout, "wait", defaultTimeout, "the same `TIME`, by kOps's name")
	acceptKOpsFlags(cmd, kOpsDeleteFlags)
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
		if what.StateOnly && (j.expect != "" || j.output == formatJSON) {
			return errors.New("--unregister has no plan, so it takes neither --expect nor -o json")
		}
		if what.StateOnly && (what.Backups || what.Volumes) {
			return errors.New("--unregister leaves the cloud alone, so it takes neither --delete-backups nor --delete-volumes")
		}
		if retained {
			return j.deleteRetained(ctx, args, what)
		}
		stored, err := j.load(ctx, j.env.Load, args...)
		if err != nil {
			return err
		}
		if err := j.env.Delete(ctx, stored, what); err != nil {
			return err
		}
		switch {
		case !j.yes && what.StateOnly:
			j.stderr.Say(fmt.Sprintf("With --yes, this removes the spec and the keys of %s from %s. What the owner %s has in the cloud stays, and its backups can no longer be decrypted.", j.name, j.env.Store, stored.Owner))
		case !j.yes:
			j.stderr.Say(fmt.Sprintf("To delete the cluster, and then its spec and keys in %s, add --yes.", j.env.Store))
		default:
			j.stderr.Say(fmt.Sprintf("The cluster %s is removed from %s.", j.name, j.env.Store))
		}
		return nil
	})
}

// deleteRetained deals with what deleted clusters of the name have left.
func (j *clusterJob) deleteRetained(ctx context.Context, args []string, what ops.DeleteOptions) error {
	if err := j.findCluster(ctx, args); err != nil {
		return err
	}
	switch err := j.env.DeleteRetained(ctx, j.name, what); {
	case err != nil:
		return err
	case what.StateOnly && j.yes:
		j.stderr.Say(fmt.Sprintf("The key to the backups of %s is removed from %s.", j.name, j.env.Store))
	case what.StateOnly:
		j.stderr.Say(fmt.Sprintf("With --yes, this removes the key to the backups of %s from %s.", j.name, j.env.Store))
	case !j.yes:
		j.stderr.Say("To delete what is left, give --delete-backups or --delete-volumes, and --yes.")
	}
	return nil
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
