package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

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
	if stored.ProjectDigest != "" && stored.ProjectDigest != j.home() {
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
	j.founder, j.roster = stored.EtcdSeed, s.AssignMembers(has, nil, false)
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
		exists[c.Key.Marked()] = c.Observed != nil && c.Observed.Phase != engine.Deleting
	}
	j.roster = s.AssignMembers(has, rollout.SuccessorsIn(j.whole), j.keepsAll)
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
	for _, unit := range s.Expand(j.roster, cluster.BootInputs{Secrets: j.preparedSecrets, EtcdSeed: j.founder}) {
		e := object.ExpandClusterRoot(unit)
		expansions = append(expansions, e)
		if unit.Group != nil && slices.Contains(passedOver, unit.Name) || unit.Kind == cluster.KindAPI && withoutAPI {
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

// foresee finds what must not be begun: a hazard to etcd, and a server in a zone that Nova lacks, which it would
// refuse only once all the rest is there.
func (j *clusterJob) foresee(ctx context.Context, s *spec.Spec, plan *display.Plan) []engine.Problem {
	problems, zones := s.EtcdHazards(plan.Changes), map[string]error{}
	for _, c := range plan.Changes {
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
