package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
)

// Upgrade stores another release of Kubernetes in the spec, and brings the control plane, the add-ons and the nodes
// to it. Without a release, it finishes an upgrade that has begun, or else takes this Plumb's default.
// show is called with the servers to replace, before anything is written. The caller holds the lock.
func (e *Env) Upgrade(ctx context.Context, stored *store.Cluster, roll rollout.Roll, release string, show func(*RollingUpdate)) error {
	current, err := e.Observe(ctx, stored)
	if err != nil {
		return err
	}
	wanted, err := current.chooseRelease(release)
	if err != nil {
		return err
	}
	if e.Apply && stored.UpgradingTo != "" {
		if err := current.reviveControlPlane(ctx, roll); err != nil {
			return err
		}
	}
	from, checked := current.running().ControlPlane, *stored
	current.recordVersion(&checked)
	edited, s, err := e.withVersion(&checked, wanted.String())
	if err != nil {
		return err
	}
	u, err := e.planUpgrade(ctx, stored, s, roll)
	if err != nil {
		return err
	}
	defer func() { u.Close() }()
	if from.EqualTo(wanted) {
		e.Say(fmt.Sprintf("The control plane has Kubernetes %s already.", wanted))
	} else {
		e.Say(fmt.Sprintf("Upgrading Kubernetes from %s to %s: the control plane, then the add-ons, then the nodes.", from, wanted))
	}
	if u.needsEtcdPatch {
		e.Say(fmt.Sprintf("etcd has to go to %s before 3.6, so the control plane is replaced twice.", cluster.LastEtcdBefore36))
	}
	show(u)
	if !e.Apply {
		return nil
	}

	if u.needsEtcdPatch {
		u.Close()
		if err := e.patchEtcd(ctx, current, wanted, roll); err != nil {
			return err
		}
		next, err := e.planUpgrade(ctx, stored, s, roll)
		if err != nil {
			return err
		}
		u = next
		if u.needsEtcdPatch {
			return fmt.Errorf("etcd still runs a release before %s; check that the registry has the right image", cluster.LastEtcdBefore36)
		}
	}
	if err := current.beginUpgrade(ctx, wanted); err != nil {
		return err
	}
	// The spec gets the release only now, so that no other command creates a server of it before etcd is ready for that.
	stored, err = e.LoadOwn(ctx, stored.Name)
	if err == nil {
		_, u.cluster.stored, err = e.Revise(ctx, stored, edited)
	}
	if err != nil {
		return err
	}
	u.AfterControlPlane = func(ctx context.Context) error { return u.syncAddons(ctx, false) }
	if err := u.Run(ctx); err != nil {
		return err
	}
	if err := u.AwaitValid(ctx); err != nil {
		return err
	}
	if err := u.cluster.record(ctx, func(stored *store.Cluster) { stored.UpgradingTo = "" }); err != nil {
		return err
	}
	if len(u.Skipped) > 0 {
		e.Say(fmt.Sprintf("The cluster runs Kubernetes %s, except for %s.", wanted, strings.Join(u.Skipped, ", ")))
	} else {
		e.Say(fmt.Sprintf("The cluster runs Kubernetes %s.", wanted))
	}
	return nil
}

// beginUpgrade records the release, so that the command needs no flag to finish.
func (c *Cluster) beginUpgrade(ctx context.Context, wanted *version.Version) error {
	return c.record(ctx, func(stored *store.Cluster) {
		c.recordVersion(stored)
		stored.UpgradingTo = wanted.String()
	})
}

// reviveControlPlane finishes the step at which an upgrade was interrupted, if the only control-plane server was away then.
func (c *Cluster) reviveControlPlane(ctx context.Context, roll rollout.Roll) error {
	if len(c.spec.EtcdVolumes()) > 1 {
		return nil
	}
	u, err := c.newRollingUpdate(ctx, roll)
	if err != nil {
		return err
	}
	defer u.Close()
	if u.kube == nil || u.Nodes != nil {
		return nil
	}
	u.Selected = func(m rollout.Member) bool { return m.Role == api.RoleControlPlane && m.ServerID == "" }
	if err := u.Run(ctx); err != nil {
		return err
	}
	return u.AwaitValid(ctx)
}

func parseRelease(text string) (*version.Version, error) {
	release, err := version.ParseSemantic(text)
	if err != nil || release.Major() != 1 || release.PreRelease()+release.BuildMetadata() != "" {
		return nil, fmt.Errorf("--kubernetes-version: %q is not a release; write it like %s", text, bootstrap.DefaultVersion)
	}
	return release, nil
}

func (c *Cluster) chooseRelease(named string) (wanted *version.Version, err error) {
	running, inSpec, newest := c.running(), c.spec.Version(), version.MustParseGeneric(bootstrap.DefaultVersion)
	if running.ControlPlane == nil || inSpec == nil {
		return nil, errors.New("the cluster has no control plane to upgrade; set its release with plumb edit cluster, and build it with plumb update cluster --yes")
	}
	differsFromSpec := !running.ControlPlane.EqualTo(inSpec) || (running.Nodes != nil && !running.Nodes.EqualTo(inSpec))
	switch {
	case named != "":
		wanted, err = parseRelease(named)
	case c.stored.UpgradingTo != "":
		wanted, err = parseRelease(c.stored.UpgradingTo)
	case differsFromSpec || !inSpec.LessThan(newest):
		wanted = inSpec
	case newest.Minor() > inSpec.Minor()+1:
		err = fmt.Errorf("the cluster runs Kubernetes %s, and goes up one minor version at a time; name a release of 1.%d with --kubernetes-version", inSpec, inSpec.Minor()+1)
	default:
		wanted = newest
	}
	if err != nil {
		return nil, err
	}
	if err := running.CheckControlPlane(wanted); err != nil {
		return nil, err
	}
	if wanted.LessThan(running.ControlPlane) {
		return nil, fmt.Errorf("the control plane runs Kubernetes %s, so %s would be a downgrade; name a later release", running.ControlPlane, wanted)
	}
	return wanted, nil
}

func (e *Env) planUpgrade(ctx context.Context, stored *store.Cluster, s *spec.Spec, roll rollout.Roll) (*RollingUpdate, error) {
	c, err := e.observeAs(ctx, stored, s)
	if err != nil {
		return nil, err
	}
	c.mayPatchEtcd = true
	u, err := c.PlanRollingUpdate(ctx, roll, Selection{}, false)
	if err == nil && u.kube != nil && u.Nodes == nil {
		u.Close()
		return nil, errors.New("an upgrade needs a cluster that works; see plumb validate cluster")
	}
	if err == nil && e.CloudOnly {
		err = c.refuseOrWarn(c.checkDownloads(ctx)) // A rolling update does not, since --cloudonly is for repairs.
	}
	return u, err
}

// patchEtcd replaces the control plane with servers of its present Kubernetes and of the last etcd before 3.6.
func (e *Env) patchEtcd(ctx context.Context, current *Cluster, wanted *version.Version, roll rollout.Roll) error {
	stored, running := current.stored, current.running().ControlPlane
	s, err := spec.Read(stored)
	if err != nil {
		return err
	}
	s.Spec.KubernetesVersion, s.Spec.EtcdClusters[s.MainEtcd()].Version = running.String(), cluster.LastEtcdBefore36.String()
	c, err := e.observeAs(ctx, stored, s)
	if err != nil {
		return err
	}
	if err := c.checkDownloads(ctx); err != nil {
		return err
	}
	u, err := c.PlanRollingUpdate(ctx, roll, Selection{Roles: []string{"control-plane"}}, false)
	if err != nil {
		return err
	}
	defer u.Close()
	if err := current.beginUpgrade(ctx, wanted); err != nil {
		return err
	}
	e.Say(fmt.Sprintf("Bringing etcd to %s.", cluster.LastEtcdBefore36))
	return u.Run(ctx)
}
