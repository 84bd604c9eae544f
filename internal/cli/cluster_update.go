package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/openstack/kind"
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
mends that. What loses data or interrupts a machine needs --allow-disruption.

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
	if j.yes && stored.Home == "" && j.consent(ctx, plan) == nil {
		stored.Home = j.home()
		if err := j.opened.Save(ctx, stored); err != nil {
			return err
		}
	}
	return j.offer(ctx, plan, adviceYes)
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
	return plan, j.declared.locate(j.foresee(ctx, plan)).Err()
}

// observeCluster gives the loop a cluster's roots. Which members there are above minSize depends on the cloud.
func (j *clusterJob) observeCluster(ctx context.Context, stored *store.Cluster, s *spec.Spec, passedOver []string) error {
	found := s.Check()
	if err := append(found.Problems, found.Gaps...).Err(); err != nil {
		return err
	}
	servers := map[engine.Key]bool{}
	exists := func(member string) bool { return servers[engine.Key{Kind: kind.Server, Name: member}.Marked()] }
	if err := j.declareCluster(s, passedOver, exists); err != nil {
		return err
	}
	if err := j.enter(ctx, stored); err != nil {
		return err
	}
	j.add(j.declared.roots()...)
	if !slices.ContainsFunc(s.Groups, func(g *api.InstanceGroup) bool { least, most := g.Sizes(); return most > least }) {
		return nil
	}
	plan, err := j.observe(ctx)
	if err != nil {
		return err
	}
	for _, c := range plan.Changes {
		servers[c.Key.Marked()] = c.Seen != nil && c.Seen.Phase != engine.Leaving
	}
	err = j.declareCluster(s, passedOver, exists)
	j.roots = nil
	j.add(j.declared.roots()...)
	return err
}

func (j *clusterJob) declareCluster(s *spec.Spec, passedOver []string, exists func(member string) bool) error {
	withoutAPI := slices.ContainsFunc(s.Groups, func(g *api.InstanceGroup) bool {
		return g.Role() == api.RoleControlPlane && slices.Contains(passedOver, g.Name)
	})
	var spared []engine.Key
	var expansions []object.Expansion
	for _, unit := range s.Expand(exists) {
		e := object.ExpandUnit(unit)
		if unit.Group != nil && slices.Contains(passedOver, unit.Name) || unit.Kind == cluster.KindAPI && withoutAPI {
			spared = append(spared, e.Root.Key.Marked())
		} else {
			expansions = append(expansions, e)
		}
	}
	// What has a namespace is a Service's, and its controller's business.
	j.spares = func(root engine.Key) bool { return root.Namespace != "" || slices.Contains(spared, root) }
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

// foresee finds what must not be begun: a server in a zone that Nova lacks, which it would refuse only once all
// the rest is there, and the replacement of an etcd volume.
func (j *clusterJob) foresee(ctx context.Context, plan *display.Plan) (problems []engine.Problem) {
	zones := map[string]error{}
	for _, c := range plan.Changes {
		if c.Root.Kind == clusterKind && c.Key.Kind == kind.Volume && c.Action == engine.Replace && c.Risk != "" {
			problems = append(problems, engine.Problem{
				Root: c.Root, Path: "spec.etcdClusters", Message: c.Key.String() + " can shrink only by losing etcd's data; make its volumeSize what the volume has",
			})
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
