package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/store"
)

// rollFlags are those of rolling-update cluster and delete instance.
type rollFlags struct {
	roll                         rollout.Roll
	bastion, controlPlane, nodes time.Duration
	interactive                  bool
}

func (o *clusterOptions) addDraining(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.ops.CloudOnly, "cloudonly", false, "do not drain, or ask the cluster")
	cmd.Flags().DurationVar(&o.ops.DrainTimeout, "drain-timeout", 15*time.Minute, "the `TIME` for a drain")
	cmd.Flags().BoolVar(&o.ops.SkipBackup, "skip-backup", false, "change the control plane without a backup")
	o.addAPIServer(cmd)
}

func (o *clusterOptions) addDownloadCheck(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.ops.SkipDownloadCheck, "skip-download-check", false, "do not look for the new servers' programs and images from here")
}

func (f *rollFlags) addIntervals(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVarP(&f.interactive, "interactive", "i", false, "ask before each step")
	flags.DurationVar(&f.bastion, "bastion-interval", 15*time.Second, "the `TIME` to rest after a bastion")
	flags.DurationVar(&f.controlPlane, "control-plane-interval", 15*time.Second, "the same `TIME` for the control plane")
	flags.DurationVar(&f.nodes, "node-interval", 15*time.Second, "the same `TIME` for nodes")
}

func (f *rollFlags) add(cmd *cobra.Command, o *clusterOptions) {
	flags := cmd.Flags()
	wrapUsage(cmd)
	flags.BoolVarP(&o.yes, "yes", "y", false, "replace the servers; else they are only shown")
	flags.DurationVar(&f.roll.ValidationTimeout, "validation-timeout", 15*time.Minute, "the `TIME` that the cluster has to validate")
	flags.DurationVar(&f.roll.PostDrainDelay, "post-drain-delay", 5*time.Second, "the `TIME` between a drain and the delete")
	flags.IntVar(&f.roll.ValidateCount, "validate-count", 2, "it has to validate `N` times in a row")
	flags.BoolVar(&f.roll.FailOnDrainError, "fail-on-drain-error", true, "halt if a drain fails")
	flags.BoolVar(&f.roll.FailOnValidateError, "fail-on-validate-error", true, "halt if it does not validate")
	o.addCredential(cmd)
	o.addDraining(cmd)
	o.addDownloadCheck(cmd)
	o.addLimits(cmd)
}

func (a *app) rollingUpdateCommand() *cobra.Command {
	var o clusterOptions
	var f rollFlags
	var selection ops.Selection
	var force bool
	cmd := &cobra.Command{
		Use:   "cluster [NAME]",
		Short: "Replace a cluster's outdated servers, and keep it running",
		Long: `Rolling-update cluster shows which servers differ from the spec in a way that
takes a new one, and why. With --yes it replaces them: bastions, then the
control plane one at a time, then the nodes. It drains each, validates the
cluster between steps, and halts if anything fails. Run it again to go on.`,
		Example: `  plumb rolling-update cluster
  plumb rolling-update cluster --yes --instance-group nodes-az1`,
	}
	f.add(cmd, &o)
	flags := cmd.Flags()
	flags.StringSliceVar(&selection.Groups, "instance-group", nil, "only the groups with these `NAMES`")
	flags.StringSliceVar(&selection.Roles, "instance-group-roles", nil, "only those with these `ROLES`")
	flags.BoolVar(&force, "force", false, "replace servers that are up to date too")
	f.addIntervals(cmd)
	addOlderNames(cmd)
	return parentCommand(&cobra.Command{Use: "rolling-update", Short: cmd.Short, Example: "  plumb rolling-update cluster --yes"},
		a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
			return j.exclusively(ctx, cmd, args, func(ctx context.Context, stored *store.Cluster) error {
				return j.rollingUpdate(ctx, stored, f.complete(ctx, j), selection, force)
			})
		}))
}

func (j *clusterJob) rollingUpdate(ctx context.Context, stored *store.Cluster, roll rollout.Roll, selection ops.Selection, force bool) error {
	c, err := j.env.Observe(ctx, stored)
	if err != nil {
		return err
	}
	u, err := c.PlanRollingUpdate(ctx, roll, selection, force)
	if err != nil {
		return err
	}
	defer u.Close()
	outdated := j.printRollingUpdate(u)
	if j.yes {
		return u.Run(ctx)
	}
	if outdated > 0 {
		return j.adviseYes("To replace them, add --yes.", nil)
	}
	return nil
}

func (f rollFlags) complete(ctx context.Context, j *clusterJob) rollout.Roll {
	f.roll.Intervals = map[api.Role]time.Duration{api.RoleBastion: f.bastion, api.RoleControlPlane: f.controlPlane, api.RoleNode: f.nodes}
	if f.interactive {
		f.roll.Confirm = func(question string) error { return j.ask(ctx, question) }
	}
	return f.roll
}

// printRollingUpdate returns the number of servers that would be replaced.
func (j *clusterJob) printRollingUpdate(u *ops.RollingUpdate) int {
	rows := [][]string{{"NAME", "STATUS", "NEEDUPDATE", "READY", "MIN", "TARGET", "MAX", "NODES"}}
	var reasons, replaced []string
	for _, g := range u.Groups {
		status, outdated, joined := "Ready", 0, 0
		for _, m := range g.Members {
			if u.Nodes[m.ServerID] != nil {
				joined++
			}
			if reason := u.Reason(m, g); reason != "" {
				status, outdated = "NeedsUpdate", outdated+1
				replaced, reasons = append(replaced, m.Name), append(reasons, reason)
			}
		}
		row := []string{g.Name, status}
		for _, n := range []int{outdated, len(g.Members) - outdated, g.Min, min(max(g.Min, len(g.Members)), g.Max), g.Max, joined} {
			row = append(row, strconv.Itoa(n))
		}
		if u.Nodes == nil {
			row[len(row)-1] = "?"
		}
		rows = append(rows, row)
	}
	j.stdout.Table(rows)
	impacts := u.Impacts(replaced...)
	for i, name := range replaced {
		j.stdout.Say(name + ": " + reasons[i])
		j.stdout.Impacts(impacts[name])
	}
	if len(replaced) == 0 && len(u.Skipped) == 0 {
		j.stdout.Say("No server needs replacing.")
	} else if len(replaced) == 0 {
		j.stdout.Say("No server needs replacing, in the groups that are not passed over.")
	}
	return len(replaced)
}

func (a *app) deleteInstanceCommand() *cobra.Command {
	var o clusterOptions
	var f rollFlags
	var surge bool
	cmd := &cobra.Command{
		Use:   "instance SERVER",
		Short: "Drain one server of a cluster, and replace it",
		Long: `Delete instance drains a server and replaces it, as a rolling update would. It
takes the server's id, or the name of its member or its Node. A node's successor
has a number and addresses of its own, unless --surge=false is given.`,
		Example: "  plumb delete instance nodes-az1-2 --yes",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one server, as in plumb delete instance nodes-az1-2")
			}
			return nil
		},
	}
	f.add(cmd, &o)
	cmd.Flags().BoolVar(&surge, "surge", true, "have a new node join before the old one goes")
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
		return j.exclusively(ctx, cmd, nil, func(ctx context.Context, stored *store.Cluster) error {
			return j.deleteInstance(ctx, stored, f.complete(ctx, j), args[0], surge)
		})
	})
}

func (j *clusterJob) deleteInstance(ctx context.Context, stored *store.Cluster, roll rollout.Roll, name string, surge bool) error {
	c, err := j.env.Observe(ctx, stored)
	if err != nil {
		return err
	}
	u, m, err := c.PlanReplacement(ctx, roll, name, surge)
	if err != nil {
		return err
	}
	defer u.Close()
	impacts := u.Impacts(m.Name)[m.Name]
	if j.yes {
		j.stdout.Impacts(impacts)
		return u.Run(ctx)
	}
	outcome := "drained and replaced"
	if u.Kubernetes == nil {
		outcome = "replaced without being drained"
	}
	j.stdout.Say(fmt.Sprintf("With --yes, %s (%s) is %s.", m.Name, cmp.Or(m.ServerID, "which has no server"), outcome))
	j.stdout.Impacts(impacts)
	return nil
}
