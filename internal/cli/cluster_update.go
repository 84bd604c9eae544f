package cli

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
)

func (a *app) updateCommand() *cobra.Command {
	var o clusterOptions
	var selection ops.Selection
	var portsOnly bool
	var keep []string
	cmd := &cobra.Command{
		Use:   "cluster [NAME]",
		Short: "Make the cloud equal to a cluster's spec",
		Long: `Update cluster shows how the cloud differs from the stored spec, and with --yes
corrects that. It drains the nodes that it deletes, and leaves outdated servers
to plumb rolling-update cluster. Any other change with a "risk:" line needs
--allow-disruption. Only with --cloudonly as well does it resize or replace
servers itself, without draining them.

With --ports-only it works on a cluster that kOps built and still runs. It gives
each port the security groups that the spec says, and changes nothing else.`,
		Example: `  plumb update cluster
  plumb update cluster --yes

  # After kops edit ig, with kOps's own state store or its output
  plumb update cluster --ports-only --yes
  kops get -o yaml | plumb update cluster --ports-only -f - --keep 'audit-*'`,
	}
	o.addYes(cmd)
	flags := cmd.Flags()
	o.addApproval(cmd)
	flags.StringSliceVar(&selection.Groups, "instance-group", nil, "of the groups, change only these `NAMES`")
	flags.StringSliceVar(&selection.Roles, "instance-group-roles", nil, "or only those with these `ROLES`")
	flags.BoolVar(&o.prune, "prune", false, "delete what is left of groups that are\nno longer stored")
	flags.BoolVar(&o.ops.ReinstallAddons, "reinstall-addons", false, "install every add-on again")
	flags.BoolVar(&portsOnly, "ports-only", false, "correct only the ports of kOps's cluster")
	flags.StringArrayVar(&keep, "keep", nil, "with it, leave the groups whose names\nmatch `PATTERN`")
	o.addCredential(cmd)
	o.addDraining(cmd)
	o.addFiles(cmd)
	o.addOutput(cmd, "text", formatJSON)
	o.addLimits(cmd)
	acceptKOpsFlags(cmd, kOpsUpdateFlags)
	return parentCommand(&cobra.Command{Use: "update", Short: cmd.Short, Example: "  plumb update cluster --yes"},
		a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
			if err := j.nameFrom(args); err != nil {
				return err
			}
			j.advice = "To carry this out, add --yes."
			if portsOnly {
				return j.updatePorts(ctx, selection, keep)
			}
			if len(j.files)+len(keep) > 0 {
				return errors.New("-f and --keep go with --ports-only; to change a stored spec, use plumb replace -f")
			}
			stored, err := j.load(ctx, j.env.LoadOwn)
			if err != nil {
				return err
			}
			return j.env.Update(ctx, stored, selection, j.prune)
		}))
}

func (o *clusterOptions) addYes(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "carry out the plan; else it is only shown")
	cmd.Flags().StringVar(&o.expect, "expect", "", "refuse any plan but that of `DIGEST`")
}

func (j *clusterJob) updatePorts(ctx context.Context, selection ops.Selection, keep []string) error {
	for _, pattern := range keep {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("--keep %s is not a pattern; use * for any text, ? for one character and [a-z] for one of a set", pattern)
		}
	}
	if j.prune {
		return errors.New("--ports-only deletes nothing; leave out --prune")
	}
	s, err := j.readKOps(ctx)
	if err != nil {
		return err
	}
	return j.env.UpdatePorts(ctx, s, selection, keep)
}

// readKOps reads the spec from -f, or else from kOps's state store.
func (j *clusterJob) readKOps(ctx context.Context) (*spec.Spec, error) {
	if len(j.files) > 0 {
		objects, err := j.readStored(true)
		if err != nil {
			return nil, err
		}
		return spec.ReadPorts(&store.Cluster{Name: j.name}, objects...)
	}
	stored, err := j.load(ctx, j.env.Load)
	if err != nil {
		return nil, err
	}
	if !stored.ByKOps {
		return nil, fmt.Errorf("the cluster %s is Plumb's own, whose every update corrects its ports; leave out --ports-only", j.name)
	}
	return spec.ReadPorts(stored)
}
