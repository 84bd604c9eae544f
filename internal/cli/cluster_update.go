package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
)

// updateFlags are those of update cluster.
type updateFlags struct {
	portsOnly           bool
	keep, groups, roles []string
}

func (a *app) updateCommand() *cobra.Command {
	var o clusterOptions
	var f updateFlags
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
	flags.StringSliceVar(&f.groups, "instance-group", nil, "of the groups, change only these `NAMES`")
	flags.StringSliceVar(&f.roles, "instance-group-roles", nil, "or only those with these `ROLES`")
	flags.BoolVar(&o.prune, "prune", false, "delete what is left of groups that are\nno longer stored")
	flags.BoolVar(&f.portsOnly, "ports-only", false, "mend only the ports of kOps's cluster")
	flags.StringArrayVar(&f.keep, "keep", nil, "with it, leave the groups whose names\nmatch `PATTERN`")
	o.addDraining(cmd)
	o.addFiles(cmd)
	o.addOutput(cmd, "text", formatJSON)
	o.addPace(cmd)
	tolerate(cmd, kOpsUpdateFlags)
	return verb(&cobra.Command{Use: "update", Short: cmd.Short, Example: "  plumb update cluster --yes"},
		a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
			switch err := j.nameFrom(args); {
			case err != nil:
				return err
			case f.portsOnly:
				return j.updatePorts(ctx, f)
			case len(j.files)+len(f.keep) > 0:
				return errors.New("-f and --keep go with --ports-only; to change a stored spec, use plumb replace -f")
			default:
				return j.updateCluster(ctx, f)
			}
		}))
}

func (o *clusterOptions) addYes(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "carry out the plan; else it is only shown")
	cmd.Flags().StringVar(&o.expect, "expect", "", "refuse any plan but that of `DIGEST`")
}

// passedOver returns the names of the groups that the flags leave out.
func (f updateFlags) passedOver(stored *store.Cluster, groups []*api.InstanceGroup) (names []string, _ error) {
	var roles []api.Role
	for _, name := range f.roles {
		role, err := roleNamed(name)
		if err != nil {
			return nil, err
		}
		roles = append(roles, role)
	}
	for _, name := range f.groups {
		if !slices.Contains(stored.Names(groupKind), name) {
			return nil, errNoGroup(stored, name)
		}
	}
	for _, g := range groups {
		if len(f.groups) > 0 && !slices.Contains(f.groups, g.Name) || len(roles) > 0 && !slices.Contains(roles, g.Role()) {
			names = append(names, g.Name)
		}
	}
	return names, nil
}

func (j *clusterJob) updateCluster(ctx context.Context, f updateFlags) error {
	stored, err := j.loadOwn(ctx)
	if err != nil {
		return err
	}
	s, err := spec.Read(stored)
	if err != nil {
		return err
	}
	for _, warning := range s.Check().Warnings {
		j.stderr.Warn(warning.Error())
	}
	passedOver, err := f.passedOver(stored, s.Groups)
	if err != nil {
		return err
	}
	plan, err := j.previewCluster(ctx, stored, s, passedOver)
	if err != nil {
		return err
	}
	if err := j.withholdDisruptions(s, plan); err != nil {
		return err
	}
	approved := slices.DeleteFunc(slices.Clone(plan.Changes), func(c *engine.Change) bool { return !j.approval.Covers(c) })
	if j.yes && cluster.StrandsAPI(plan.Changes, j.approval) {
		plan.Cluster = j.name
		j.show(plan)
		return errors.New("the control plane's rules must change together with the API's load balancer, so nothing was changed; add --allow-disruption")
	}
	if j.yes && len(approved) > 0 && s.SplitsControlPlane(passedOver) {
		return errors.New("one server of the control plane is disrupted only if the others are seen to run; choose all its groups, or none")
	}
	if j.yes && stored.ProjectDigest == "" && j.consent(ctx, plan) == nil {
		stored.ProjectDigest = j.home()
		if err := j.opened.Save(ctx, stored); err != nil {
			return err
		}
	}
	return j.build(ctx, stored, s, plan, adviceYes)
}

// withholdDisruptions takes the changes that stop a member's server out of the approval, unless --cloudonly is given.
func (j *clusterJob) withholdDisruptions(s *spec.Spec, plan *display.Plan) error {
	if j.cloudOnly {
		return nil
	}
	all, shared := rollout.Disruptions(plan.Changes, rollout.MembersIn(plan.Changes, s))
	approved := slices.IndexFunc(shared, j.approval.Covers)
	j.approval.Except = all
	plan.Approval = j.approval
	if !j.yes || approved < 0 {
		return nil
	}
	// Without it, the rest of the plan would take the cluster apart around servers that stay.
	plan.Cluster = j.name
	j.show(plan)
	return fmt.Errorf("replacing %s takes its servers out of service undrained, and a rolling update cannot do it, so nothing was changed; add --cloudonly, or undo the edit", shared[approved].Key)
}

// build is offer for a plan that may make servers, and delete some.
func (j *clusterJob) build(ctx context.Context, stored *store.Cluster, s *spec.Spec, plan *display.Plan, advice string) error {
	outdated := 0
	members := rollout.MembersIn(plan.Changes, s)
	for _, m := range members {
		server := engine.Change{Key: engine.Key{Kind: kind.Server, Name: m.Name}, Root: engine.Key{Kind: groupKind, Name: m.Group}}
		if replacedNow := j.cloudOnly && j.approval.Covers(&server); len(m.Outdated) > 0 && !replacedNow {
			outdated++
		}
	}
	_, shared := rollout.Disruptions(plan.Changes, members)
	if outdated > 0 && len(shared) == 0 {
		j.defers = func(last []*engine.Change) []*engine.Change { return rollout.WithoutRollable(last, members) }
		defer j.stderr.Say(fmt.Sprintf("To replace the outdated servers (%d) while the cluster keeps running, use plumb rolling-update cluster.", outdated))
	}
	if halted := slices.Sorted(maps.Keys(rollout.SuccessorsIn(plan.Changes))); len(halted) > 0 {
		j.stderr.Warn("a rolling update halted after it had made successors for " + strings.Join(halted, ", ") + "; plumb rolling-update cluster --yes finishes it")
	}
	if stored.EtcdSeed != "" && s.LacksEtcd(plan.Changes) {
		j.stderr.Warn("every volume of etcd is gone, and no server will start a cluster on a new one; restore etcd's data onto one, or delete the cluster")
	}
	if !j.yes || j.consent(ctx, plan) != nil {
		return j.offer(ctx, plan, advice)
	}

	if err := j.prepareFor(ctx, stored, s, plan.Changes); err != nil {
		return err
	}
	if err := j.noteFounder(ctx, stored, s, j.whole); err != nil {
		return err
	}
	forget, err := j.retire(ctx, stored, s, plan.Changes, j.whole)
	if err != nil {
		return err
	}
	err = j.offer(ctx, plan, advice)
	if err == nil {
		forget()
	}
	return errors.Join(err, j.noteFounder(context.WithoutCancel(ctx), stored, s, j.whole))
}

const adviceYes = "To carry this out, add --yes."

// offer carries a plan out if --yes was given, and else only shows it.
func (j *clusterJob) offer(ctx context.Context, plan *display.Plan, advice string) error {
	plan.Cluster = j.name
	if j.yes {
		return j.carryOut(ctx, plan)
	}
	j.show(plan)
	if plan.HasChanges() && advice != "" {
		j.stderr.Say(advice)
	}
	return nil
}
