package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
)

const roleControlPlane = api.RoleControlPlane

// rollFlags are those of rolling-update cluster and delete instance.
type rollFlags struct {
	updateFlags
	roll                         rollout.Roll
	bastion, controlPlane, nodes time.Duration
	force, interactive, surge    bool
}

func (o *clusterOptions) addDraining(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.cloudOnly, "cloudonly", false, "do not drain, or ask the cluster")
	cmd.Flags().DurationVar(&o.drainTimeout, "drain-timeout", 15*time.Minute, "the `TIME` for a drain")
	o.addAPIServer(cmd)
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
	o.addDraining(cmd)
	o.addPace(cmd)
}

func (a *app) rollingUpdateCommand() *cobra.Command {
	var o clusterOptions
	var f rollFlags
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
	flags.StringSliceVar(&f.groups, "instance-group", nil, "only the groups with these `NAMES`")
	flags.StringSliceVar(&f.roles, "instance-group-roles", nil, "only those with these `ROLES`")
	flags.BoolVar(&f.force, "force", false, "replace servers that are up to date too")
	flags.BoolVarP(&f.interactive, "interactive", "i", false, "ask before each step")
	flags.DurationVar(&f.bastion, "bastion-interval", 15*time.Second, "the `TIME` to rest after a bastion")
	flags.DurationVar(&f.controlPlane, "control-plane-interval", 15*time.Second, "the same `TIME` for the control plane")
	flags.DurationVar(&f.nodes, "node-interval", 15*time.Second, "the same `TIME` for nodes")
	addOlderNames(cmd)
	return verb(&cobra.Command{Use: "rolling-update", Short: cmd.Short, Example: "  plumb rolling-update cluster --yes"},
		a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
			members, err := j.fleet(ctx, args)
			if err != nil {
				return err
			}
			return members.rollingUpdate(ctx, f)
		}))
}

func (f *fleet) rollingUpdate(ctx context.Context, flags rollFlags) error {
	passedOver, err := flags.passedOver(f.saved, f.spec.Groups)
	if err != nil {
		return err
	}
	for _, g := range f.spec.Groups {
		if !f.spec.AllowsRollingUpdate(g) && !slices.Contains(passedOver, g.Name) {
			passedOver = append(passedOver, g.Name)
			f.stderr.Warn(g.Name + " is passed over, since its rollingUpdate.drainAndTerminate is false")
		}
	}
	roll, groups, nodes, err := f.beginRoll(ctx, flags)
	if err != nil {
		return err
	}
	roll.Selected = func(m rollout.Member) bool { return !slices.Contains(passedOver, m.Group) }
	groups = slices.DeleteFunc(groups, func(g rollout.Group) bool { return slices.Contains(passedOver, g.Name) })

	rows := [][]string{{"NAME", "STATUS", "NEEDUPDATE", "READY", "MIN", "TARGET", "MAX", "NODES"}}
	var reasons, replaced []string
	for _, g := range groups {
		outdated, joined := 0, 0
		for _, m := range g.Members {
			if nodes[m.ServerID] != nil {
				joined++
			}
			if flags.force && m.ServerID != "" {
				roll.Forced[m.ServerID] = true
			}
			if why := roll.Reason(m, g); why != "" {
				outdated, reasons = outdated+1, append(reasons, m.Name+": "+why)
				replaced = append(replaced, m.Name)
			}
		}
		row := []string{g.Name, map[bool]string{true: "Ready", false: "NeedsUpdate"}[outdated == 0]}
		for _, n := range []int{outdated, len(g.Members) - outdated, g.Min, min(max(g.Min, len(g.Members)), g.Max), g.Max, joined} {
			row = append(row, strconv.Itoa(n))
		}
		if nodes == nil {
			row[len(row)-1] = "?"
		}
		rows = append(rows, row)
	}
	f.stdout.Table(rows)
	impacts := f.impactsOfReplacing(replaced)
	for i, reason := range reasons {
		f.stdout.Say(reason)
		f.stdout.Impacts(impacts[replaced[i]])
	}
	if len(reasons) == 0 {
		f.stdout.Say("No server needs replacing" + map[bool]string{true: ".", false: ", in the groups that are not passed over."}[len(passedOver) == 0])
	}
	if !f.yes {
		if len(reasons) > 0 {
			f.stderr.Say("To replace them, add --yes.")
		}
		return nil
	}
	return f.finishRoll(ctx, roll)
}

// beginRoll returns a roll that has chosen nobody yet, and how the cluster stands. The Nodes are nil if they cannot be read.
func (f *fleet) beginRoll(ctx context.Context, flags rollFlags) (*rollout.Roll, []rollout.Group, rollout.Nodes, error) {
	plan, err := f.preview(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	if err := f.declared.locate(f.foresee(ctx, f.spec, plan)).Err(); err != nil {
		return nil, nil, nil, err
	}
	if err := rollout.Check(plan.Changes, f.spec, f.roster); err != nil {
		return nil, nil, nil, err
	}
	roll := flags.roll
	roll.Fleet, roll.Forced, roll.Say, roll.Warn = f, map[string]bool{}, f.stdout.Say, f.stderr.Warn
	roll.Intervals = map[api.Role]time.Duration{api.RoleBastion: flags.bastion, roleControlPlane: flags.controlPlane, api.RoleNode: flags.nodes}
	roll.DrainTimeout, roll.PollInterval, roll.Version = f.drainTimeout, f.unit(), cmp.Or(f.spec.Spec.KubernetesVersion, bootstrap.DefaultVersion)
	if flags.interactive {
		roll.Confirm = func(question string) error { return f.ask(ctx, question) }
	}
	groups := rollout.GroupsIn(plan.Changes, f.spec, f.roster)
	if f.cloudOnly {
		return &roll, groups, nil, nil
	}
	roll.Cluster, err = f.connectKubernetes(ctx, f.saved, f.spec, plan.Changes)
	if errors.Is(err, errNoGuests) {
		f.stderr.Warn(err.Error() + "; nothing is drained or validated")
		return &roll, groups, nil, nil
	} else if err != nil {
		return nil, nil, nil, err
	}
	f.closers = append(f.closers, func() error { roll.Cluster.Close(); return nil })
	nodes, err := roll.Cluster.Nodes(ctx)
	nodes.Annotate(groups)
	if err != nil {
		f.stderr.Warn(err.Error())
	} else {
		f.founder = cluster.NoEtcdSeed
	}
	return &roll, groups, nodes, nil
}

func (f *fleet) finishRoll(ctx context.Context, roll *rollout.Roll) error {
	replaced, err := roll.Run(ctx)
	if err != nil {
		return errors.Join(err, fmt.Errorf("the update has halted, with %d replaced; once the cause is gone, run the command again to go on", replaced))
	}
	if replaced > 0 {
		f.stdout.Say(fmt.Sprintf("Done: %d replaced.", replaced))
	}
	return nil
}

func (a *app) deleteInstanceCommand() *cobra.Command {
	var o clusterOptions
	var f rollFlags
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
	cmd.Flags().BoolVar(&f.surge, "surge", true, "have a new node join before the old one goes")
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
		members, err := j.fleet(ctx, nil)
		if err != nil {
			return err
		}
		return members.deleteInstance(ctx, args[0], f)
	})
}

func (f *fleet) deleteInstance(ctx context.Context, name string, flags rollFlags) error {
	roll, groups, nodes, err := f.beginRoll(ctx, flags)
	if err != nil {
		return err
	}
	var known []string
	for _, g := range groups {
		for _, m := range g.Members {
			known = append(known, m.Name)
			if node := nodes[m.ServerID]; !slices.Contains([]string{m.Name, m.ServerID, f.spec.ServerName(m.Name)}, name) && (node == nil || node.Name != name) {
				continue
			}
			impacts := f.impactsOfReplacing([]string{m.Name})[m.Name]
			if !f.yes {
				outcome := "drained and replaced"
				if roll.Cluster == nil {
					outcome = "replaced without being drained"
				}
				f.stdout.Say(fmt.Sprintf("With --yes, %s (%s) is %s.", m.Name, cmp.Or(m.ServerID, "which has no server"), outcome))
				f.stdout.Impacts(impacts)
				return nil
			}
			f.stdout.Impacts(impacts)
			roll.Forced[m.ServerID], roll.Surge = m.ServerID != "", &flags.surge
			roll.Selected = func(other rollout.Member) bool { return other.Name == m.Name && other.ServerID == "" }
			return f.finishRoll(ctx, roll)
		}
	}
	return fmt.Errorf("the cluster has no server %q; %s", name, choose(strings.ToLower(name), known, "it has none at all"))
}
