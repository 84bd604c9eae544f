package ops

import (
	"context"
	"fmt"
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/runner"
	"plumb.dev/plumb/internal/text/advice"
)

// Cluster is a stored cluster together with what the cloud has of it.
type Cluster struct {
	env    *Env
	stored *store.Cluster
	// spec is nil during a delete, which does not depend on it.
	spec    *spec.Spec
	project *Project
	runner  *runner.Runner

	membership cluster.Membership
	// skipped names the groups whose resources are neither shown nor changed.
	skipped []string
	// etcdSeed is what new servers get as [cluster.BootInputs.EtcdSeed].
	etcdSeed string
	// peersCannotDecrypt is decided once, so that what a rolling update makes stays up to date until it ends.
	peersCannotDecrypt bool
	// mayPatchEtcd says that the operation itself brings etcd to the release that its next one needs.
	mayPatchEtcd bool
	// addonsInstalled says that the cluster was seen to have the add-ons of the spec.
	addonsInstalled bool
	// secrets is nil until a server is to be created, or the Kubernetes API is needed.
	secrets *bootstrap.Secrets
	// provision is nil unless a server of the control plane is to be created.
	provision *provision
}

// Observe reads a cluster from the cloud. Every server counts as a member, even if a surge has taken its group above maxSize.
// The spec may have settings that no server could be created with.
func (e *Env) Observe(ctx context.Context, stored *store.Cluster) (*Cluster, error) {
	c, err := e.read(stored)
	if err != nil {
		return nil, err
	}
	return c, c.findMembers(ctx, true)
}

// observeAs is Observe with another spec than the stored one, which stays as it is.
func (e *Env) observeAs(ctx context.Context, stored *store.Cluster, s *spec.Spec) (*Cluster, error) {
	c := &Cluster{env: e, stored: stored, spec: s, etcdSeed: stored.EtcdSeed}
	return c, c.observe(ctx, true)
}

func (e *Env) read(stored *store.Cluster) (*Cluster, error) {
	s, err := spec.Read(stored)
	return &Cluster{env: e, stored: stored, spec: s, etcdSeed: stored.EtcdSeed}, err
}

// advise replaces the usual advice to adopt, since a cluster cannot.
func advise(situation engine.Situation, driver *engine.Driver) string {
	if situation == engine.NameInUse {
		return "if kOps built this cluster, see update cluster --ports-only; else rename that one, or name the cluster otherwise"
	}
	return advice.For("")(situation, driver)
}

// login starts a runner with no roots in the project that the cluster was built in. Any other project would seem to
// lack the whole cluster: an update would build a second one, and a delete would find nothing and discard the keys.
func (c *Cluster) login(ctx context.Context) (err error) {
	c.project, err = c.env.Login(ctx)
	if err != nil {
		return err
	}
	if c.stored.ProjectDigest != "" && c.stored.ProjectDigest != c.project.digest() {
		return fmt.Errorf("the cluster %s was built in another project or region than these credentials' (%s, %s); use the right ones, or if that cloud is gone, run plumb delete cluster --unregister",
			c.stored.Name, c.project.Session.ProjectName, c.project.Session.Region)
	}
	everyKind := engine.ManagedKinds(openstack.Drivers(c.project.Session), engine.Query{})
	c.runner = c.project.newRunner(engine.Options{Owner: c.stored.Owner, Advisor: advise, Watch: everyKind}, locator(c.spec))
	return nil
}

// observe assigns the cluster's members from the servers and ports that exist, and gives the runner its roots.
func (c *Cluster) observe(ctx context.Context, keepSurplus bool) error {
	found := c.spec.Check()
	if err := append(found.Problems, found.Gaps...).Err(); err != nil {
		return err
	}
	return c.findMembers(ctx, keepSurplus)
}

// findMembers is observe for an operation that creates no server, and so is not stopped by the servers' settings.
func (c *Cluster) findMembers(ctx context.Context, keepSurplus bool) error {
	found := c.spec.Check()
	if err := append(found.Layout, found.Gaps...).Err(); err != nil {
		return err
	}
	exists := map[engine.Key]bool{}
	has := func(kind, member string) bool { return exists[engine.Key{Kind: kind, Name: member}.Marked()] }
	c.membership = c.spec.AssignMembers(has, nil, false)
	roots, err := c.expand()
	if err != nil {
		return err
	}
	if err := c.login(ctx); err != nil {
		return err
	}
	c.runner.Hide = c.hides
	c.runner.Set(roots...)
	if _, err := c.runner.Observe(ctx); err != nil {
		return err
	}
	for _, change := range c.runner.Latest {
		exists[change.Key.Marked()] = change.Observed != nil && change.Observed.Phase != engine.Deleting
	}
	c.membership = c.spec.AssignMembers(has, rollout.SuccessorsIn(c.runner.Latest), keepSurplus)
	withAgent, withoutAgent := c.countControlPlane()
	c.peersCannotDecrypt = withoutAgent > 0 && max(withAgent+withoutAgent, len(c.spec.Spec.EtcdClusters[c.spec.MainEtcd()].Members)) > 1
	c.spec.Facts = c.spec.FactsIn(c.runner.Latest, c.membership, c.stored.ProjectDigest != "")
	return c.updateRoots()
}

// updateRoots tells the runner about a changed membership.
func (c *Cluster) updateRoots() error {
	roots, err := c.expand()
	c.runner.Set(roots...)
	return err
}

// expand includes the skipped groups, since the others need the addresses of the control plane.
func (c *Cluster) expand() (roots []engine.Root, _ error) {
	inputs := cluster.BootInputs{
		Secrets: c.preparedSecrets, EtcdSeed: c.etcdSeed, PeersCannotDecrypt: c.peersCannotDecrypt, ControlPlaneNotes: c.provision.notes(),
		Trusts: c.stored.Trusts(), Restore: c.stored.Restore,
	}
	for _, recipe := range c.spec.Expand(c.membership, inputs) {
		roots = append(roots, object.ExpandClusterRoot(recipe).Root)
	}
	return roots, locator(c.spec)(engine.Check(c.spec.Owner, object.Drivers(), roots))
}

// hides selects the roots that the operation leaves alone: the skipped groups, the API if any of the control plane is
// skipped, and everything in a namespace, which belongs to a Service and is managed by the cloud controller manager.
// The images with plumb-controller are hidden too, since [Cluster.cleanUp] knows which are still needed.
func (c *Cluster) hides(root engine.Key) bool {
	if root.Kind == kindController {
		return true
	}
	is := func(kind, name string) bool { return root.Marked() == engine.Key{Kind: kind, Name: name}.Marked() }
	return root.Namespace != "" || slices.ContainsFunc(c.spec.Groups, func(g *api.InstanceGroup) bool {
		if !slices.Contains(c.skipped, g.Name) {
			return false
		}
		return is(api.KindInstanceGroup, g.Name) || (g.Role() == api.RoleControlPlane && is(cluster.KindAPI, c.spec.Name))
	})
}

// locator returns a function for [runner.Runner.Locate]. It reports a problem once, even if every member of a group has it.
func locator(s *spec.Spec) func([]engine.Problem) error {
	return func(problems []engine.Problem) error {
		var unique manifest.Problems
		for _, p := range s.Locate(problems) {
			if !slices.Contains(unique, p) {
				unique = append(unique, p)
			}
		}
		return unique.Err()
	}
}

// changes reads the cloud again. It looks for no leftovers, so it ignores the lists that only they need.
func (c *Cluster) changes(ctx context.Context) ([]*engine.Change, error) {
	plan, err := c.runner.Observe(ctx)
	if err != nil {
		return nil, err
	}
	plan.ListErrors = nil
	return plan.Changes, c.runner.CheckReads(plan, false)
}

func (c *Cluster) groupsIn(changes []*engine.Change) []rollout.Group {
	return rollout.GroupsIn(changes, c.spec, c.membership)
}

// preview refuses a plan that must not be started: one that endangers etcd, or that the cloud would stop half way.
func (c *Cluster) preview(ctx context.Context, prune bool) (*runner.Plan, error) {
	plan, err := c.runner.Preview(ctx, c.env.Approval, prune)
	if err == nil && c.forgetReplacedImages(plan.Changes) {
		if err := c.updateRoots(); err != nil {
			return nil, err
		}
		plan, err = c.runner.Preview(ctx, c.env.Approval, prune)
	}
	if err != nil {
		return nil, err
	}
	return plan, c.checkPlan(ctx, plan.Changes)
}

// forgetReplacedImages gives the spec's image to what this very plan replaces. It reports whether there is any such thing.
func (c *Cluster) forgetReplacedImages(changes []*engine.Change) (found bool) {
	for _, change := range changes {
		isReplacedNow := change.Action == engine.Replace && c.env.CloudOnly && c.env.Approval.Covers(change)
		if isReplacedNow && c.spec.Facts.KeptImages[change.Key] != "" {
			delete(c.spec.Facts.KeptImages, change.Key)
			found = true
		}
	}
	return found
}
