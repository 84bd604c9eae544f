package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/openstack/kind"
	"plumb.dev/plumb/internal/rollout"
	"plumb.dev/plumb/internal/store"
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
mends that. It drains the nodes that it deletes, and leaves outdated servers to
plumb rolling-update cluster. All else that loses data or interrupts a machine
needs --allow-disruption, which also replaces those servers at once, undrained.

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
	flags.BoolVar(&o.allowDisruption, "allow-disruption", false, "allow what loses data or interrupts\na machine")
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
		if !slices.Contains(namesIn(stored, groupKind), name) {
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
	if j.yes && !j.allowDisruption && strandsAPI(plan) {
		plan.Cluster = j.name
		j.show(plan)
		return errors.New("the control plane's rules must change together with the API's load balancer, so nothing was changed; add --allow-disruption")
	}
	if j.yes && j.allowDisruption && splitsControlPlane(s, passedOver) {
		return errors.New("one server of the control plane is disrupted only if the others are seen to run; choose all its groups, or none")
	}
	if j.yes && j.allowDisruption && !j.cloudOnly && !j.sandbox && risksQuorum(s, plan) {
		return errors.New("this would restart servers of the control plane without waiting for etcd, so nothing was changed; run plumb rolling-update cluster first, or add --cloudonly")
	}
	if j.yes && stored.Home == "" && j.consent(ctx, plan) == nil {
		stored.Home = j.home()
		if err := j.opened.Save(ctx, stored); err != nil {
			return err
		}
	}
	return j.build(ctx, stored, s, plan, adviceYes)
}

// build is offer for a plan that may make servers, and delete some.
func (j *clusterJob) build(ctx context.Context, stored *store.Cluster, s *spec.Spec, plan *display.Plan, advice string) error {
	outdated := 0
	members := membersIn(plan.Changes, s)
	for _, m := range members {
		outdated += min(len(m.Outdated), 1)
	}
	if outdated > 0 && !j.allowDisruption {
		j.defers = func(last []*engine.Change) []*engine.Change { return withoutRollable(last, members) }
		defer j.stderr.Say(fmt.Sprintf("To replace the outdated servers (%d) while the cluster keeps running, use plumb rolling-update cluster.", outdated))
	}
	if halted := slices.Sorted(maps.Keys(successorsIn(plan.Changes))); len(halted) > 0 {
		j.stderr.Warn("a rolling update halted after it had made successors for " + strings.Join(halted, ", ") + "; plumb rolling-update cluster --yes finishes it")
	}
	if lostEtcd(stored, s, plan) {
		j.stderr.Warn("every volume of etcd is gone, and no server will start a cluster on a new one; restore etcd's data onto one, or delete the cluster")
	}
	if !j.yes || j.consent(ctx, plan) != nil {
		return j.offer(ctx, plan, advice)
	}

	if err := cmp.Or(j.prepareFor(ctx, stored, s, plan.Changes), j.noteFounder(ctx, stored, s, j.whole)); err != nil {
		return err
	}
	forget, err := j.retire(ctx, stored, s, plan.Changes, j.whole)
	if err != nil {
		return err
	}
	if err = j.offer(ctx, plan, advice); err == nil {
		forget()
	}
	return errors.Join(err, j.noteFounder(context.WithoutCancel(ctx), stored, s, j.whole))
}

// withoutRollable leaves out what a rolling update will do, and what waits for that.
func withoutRollable(changes []*engine.Change, members map[string]*rollout.Member) []*engine.Change {
	return slices.DeleteFunc(changes, func(c *engine.Change) bool {
		m := members[c.Key.Name]
		outdated := m != nil && len(m.Outdated) > 0 && c.Root.Kind == groupKind
		return c.Standing == engine.Held && outdated && c.Effect() != engine.InPlace ||
			c.Standing == engine.Blocked && (outdated || c.Key.Kind == kind.KeyPair && c.Action == engine.Delete)
	})
}

func lostEtcd(stored *store.Cluster, s *spec.Spec, plan *display.Plan) bool {
	return stored.Founder != "" && !slices.ContainsFunc(plan.Changes, func(c *engine.Change) bool {
		return c.Key.Kind == kind.Volume && c.Seen != nil && s.HoldsEtcd(c.Key.Name)
	})
}

func risksQuorum(s *spec.Spec, plan *display.Plan) bool {
	return slices.ContainsFunc(plan.Changes, func(c *engine.Change) bool {
		return c.Key.Kind == kind.Server && c.Risk != "" && s.HasEtcdPeers(c.Root.Name)
	})
}

// splitsControlPlane reports whether some of the control plane's groups are passed over, and some are not.
func splitsControlPlane(s *spec.Spec, passedOver []string) bool {
	sides := map[bool]bool{}
	for _, g := range s.Groups {
		if g.Role() == api.RoleControlPlane {
			sides[slices.Contains(passedOver, g.Name)] = true
		}
	}
	return len(sides) > 1
}

// strandsAPI reports whether a plan, less what disrupts, would leave the old load balancer in front of the rules
// that are meant for its successor, and which may shut its clients out.
func strandsAPI(plan *display.Plan) bool {
	var held, rules bool
	for _, c := range plan.Changes {
		held = held || c.Key.Kind == kind.LoadBalancer && c.Risk != ""
		rules = rules || c.Key.Kind == kind.SecurityGroup && c.Key.Name == cluster.ControlPlaneGroup && c.Action == engine.Update
	}
	return held && rules
}

const adviceYes = "To carry this out, add --yes."

// offer carries a plan out if --yes was given, and else only shows it.
func (j *clusterJob) offer(ctx context.Context, plan *display.Plan, advice string) error {
	if plan.Cluster = j.name; j.yes {
		return j.carryOut(ctx, plan)
	}
	if j.show(plan); plan.HasChanges() && advice != "" {
		j.stderr.Say(advice)
	}
	return nil
}

// home stands for the project and the region, without being an id of the cloud.
func (j *clusterJob) home() string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(j.project.ProjectID+"/"+j.project.Region)))
}

const namesakeCure = "if kOps built this cluster, see update cluster --ports-only; else rename that one, or name the cluster otherwise"

// enter logs in to the project that a cluster was built in. Any other would seem to lack all of it: an update would
// build a second one, and a delete would find nothing and throw the keys away.
func (j *clusterJob) enter(ctx context.Context, stored *store.Cluster) error {
	if _, err := j.openStack(ctx); err != nil {
		return err
	}
	if stored.Home != "" && stored.Home != j.home() {
		return fmt.Errorf("the cluster %s was built in another project or region than these credentials' (%s, %s); use the right ones, or if that cloud is gone, run plumb delete cluster --unregister",
			stored.Name, j.project.ProjectName, j.project.Region)
	}
	j.owner = stored.Owner
	j.startLoop(engine.Options{Survey: true, NamesakeCure: namesakeCure})
	return nil
}

// previewCluster plans for all of a cluster but the groups that are passed over.
func (j *clusterJob) previewCluster(ctx context.Context, stored *store.Cluster, s *spec.Spec, passedOver []string) (*display.Plan, error) {
	if err := j.observeCluster(ctx, stored, s, passedOver); err != nil {
		return nil, err
	}
	plan, err := j.preview(ctx)
	if err != nil {
		return nil, err
	}
	return plan, j.declared.locate(j.foresee(ctx, s, plan)).Err()
}

// observeCluster gives the loop a cluster's roots. Who its members are depends on the cloud.
func (j *clusterJob) observeCluster(ctx context.Context, stored *store.Cluster, s *spec.Spec, passedOver []string) error {
	found := s.Check()
	if err := append(found.Problems, found.Gaps...).Err(); err != nil {
		return err
	}
	exists := map[engine.Key]bool{}
	has := func(kind, member string) bool { return exists[engine.Key{Kind: kind, Name: member}.Marked()] }
	j.founder, j.roster = stored.Founder, s.Census(has, nil, false)
	if err := j.declareCluster(s, passedOver); err != nil {
		return err
	}
	if err := j.enter(ctx, stored); err != nil {
		return err
	}
	j.add(j.declared.roots()...)
	if _, err := j.observe(ctx); err != nil {
		return err
	}
	for _, c := range j.whole {
		exists[c.Key.Marked()] = c.Seen != nil && c.Seen.Phase != engine.Leaving
	}
	j.roster = s.Census(has, successorsIn(j.whole), j.keepsAll)
	return j.redeclare(s, passedOver)
}

// redeclare tells the loop of a changed roster.
func (j *clusterJob) redeclare(s *spec.Spec, passedOver []string) error {
	err := j.declareCluster(s, passedOver)
	j.roots = nil
	j.add(j.declared.roots()...)
	return err
}

// declareCluster declares the groups that are passed over too, since others need the addresses of the control plane.
func (j *clusterJob) declareCluster(s *spec.Spec, passedOver []string) error {
	withoutAPI := slices.ContainsFunc(s.Groups, func(g *api.InstanceGroup) bool {
		return g.Role() == api.RoleControlPlane && slices.Contains(passedOver, g.Name)
	})
	var spared []engine.Key
	var expansions []object.Expansion
	for _, unit := range s.Expand(j.roster, cluster.Booter{Secrets: j.preparedSecrets, Founder: j.founder}) {
		e := object.ExpandUnit(unit)
		if expansions = append(expansions, e); unit.Group != nil && slices.Contains(passedOver, unit.Name) || unit.Kind == cluster.KindAPI && withoutAPI {
			spared = append(spared, e.Root.Key.Marked())
		}
	}
	// What has a namespace is a Service's, and its controller's business.
	j.spares = func(root engine.Key) bool { return root.Namespace != "" || slices.Contains(spared, root.Marked()) }
	j.declareRoots(s, expansions)
	return j.declared.locate(engine.Check(s.Owner, object.Drivers(), j.declared.roots())).Err()
}

func (j *clusterJob) declareRoots(s *spec.Spec, expansions []object.Expansion) {
	j.declared = &declarations{byKey: map[engine.Key]*declaration{}}
	for _, e := range expansions {
		d := &declaration{s.Object(e.Root.Key), e}
		j.declared.objects, j.declared.byKey[e.Root.Key] = append(j.declared.objects, d), d
	}
}

const wouldMove = " would get another address, by which neither etcd nor the nodes know it; undo the edit, or add a group to the control plane and delete this one"

// foresee finds what must not be begun: a server in a zone that Nova lacks, which it would refuse only once all
// the rest is there, and the replacement of an etcd volume, or of a port by which etcd's members know each other.
func (j *clusterJob) foresee(ctx context.Context, s *spec.Spec, plan *display.Plan) (problems []engine.Problem) {
	zones := map[string]error{}
	for _, c := range plan.Changes {
		if c.Root.Kind == clusterKind && c.Key.Kind == kind.Volume && c.Action == engine.Replace && c.Risk != "" {
			problems = append(problems, engine.Problem{
				Root: c.Root, Path: "spec.etcdClusters", Message: c.Key.String() + " can shrink only by losing etcd's data; make its volumeSize what the volume has",
			})
		}
		if c.Key.Kind == kind.Port && c.Action == engine.Replace && s.HasEtcdPeers(c.Root.Name) {
			problems = append(problems, engine.Problem{Root: c.Root, Message: c.Key.Name + wouldMove})
		}
		for _, d := range c.Diffs {
			if c.Key.Kind != kind.Server || d.Field != "availabilityZone" {
				continue
			}
			if _, asked := zones[d.New]; !asked {
				zones[d.New] = kind.VetZone(ctx, j.project.Compute, d.New)
			}
			// A cloud that will not list its zones is left to answer for itself.
			if err := zones[d.New]; errors.Is(err, kind.ErrNoZone) {
				problems = append(problems, engine.Problem{Root: c.Root, Message: err.Error()})
			}
		}
	}
	return problems
}
