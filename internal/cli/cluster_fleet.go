package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
)

// fleet is a cluster's servers, for a command that follows them for a while. It changes them by changing the roster.
type fleet struct {
	*clusterJob
	saved *store.Cluster
	spec  *spec.Spec
}

func (j *clusterJob) fleet(ctx context.Context, args []string) (*fleet, error) {
	saved, err := j.loadNamed(ctx, args)
	if err != nil {
		return nil, err
	}
	s, err := spec.Read(saved)
	if err != nil {
		return nil, err
	}
	j.keepsAll = true
	return &fleet{j, saved, s}, j.observeCluster(ctx, saved, s, nil)
}

func (f *fleet) changes(ctx context.Context) ([]*engine.Change, error) {
	plan, err := f.observe(ctx)
	if err != nil {
		return nil, err
	}
	plan.ListErrors = nil // No leftovers are looked for.
	return plan.Changes, f.unknown(plan, false)
}

func (f *fleet) Groups(ctx context.Context) ([]rollout.Group, error) {
	changes, err := f.changes(ctx)
	return rollout.GroupsIn(changes, f.spec, f.roster), err
}

func (f *fleet) Prepare(ctx context.Context, role stored.Role) error {
	return f.prepareSecrets(ctx, f.saved, role == roleControlPlane)
}

func (f *fleet) AddSuccessors(ctx context.Context, members []rollout.Member) error {
	var successors []string
	for _, m := range members {
		g := f.spec.Object(engine.Key{Kind: groupKind, Name: m.Group}).Value.(*stored.InstanceGroup)
		successors = append(successors, f.roster.AddSuccessor(g, m.Name, m.ServerID))
	}
	return f.converge(ctx, "Making", successors)
}

func (f *fleet) Remove(ctx context.Context, members []rollout.Member) error {
	var names []string
	for _, m := range members {
		f.roster.Drop(m.Group, m.Name)
		names = append(names, m.Name)
	}
	return f.converge(ctx, "Deleting", names)
}

func (f *fleet) Recreate(ctx context.Context, members []rollout.Member) error {
	var names, occupied []string
	for _, m := range members {
		names = append(names, m.Name)
		if m.ServerID != "" {
			f.roster.WithoutServer[m.Name], occupied = true, append(occupied, m.Name)
		}
		delete(f.roster.Replaces, m.Name)
	}
	err := f.converge(ctx, "Deleting the server of", occupied)
	clear(f.roster.WithoutServer)
	if err != nil {
		return err
	}
	return f.converge(ctx, "Making a server for", names)
}

// converge changes the named members, and nothing else.
func (f *fleet) converge(ctx context.Context, doing string, members []string) error {
	if len(members) == 0 {
		return nil
	}
	f.stdout.Say(doing + " " + strings.Join(members, ", ") + ".")
	return f.settleOnly(ctx, func(act engine.Act) bool {
		return act.Key.Kind != kind.ServerGroup && slices.ContainsFunc(members, func(name string) bool {
			return act.Key.Marked() == engine.Key{Kind: act.Key.Kind, Name: name}.Marked()
		})
	})
}

func (f *fleet) Route(ctx context.Context, except string) error {
	f.roster.OutOfLoadBalancer = except
	if !f.spec.HasLoadBalancer() {
		return nil
	}
	if except != "" {
		if err := f.checkRouted(ctx); err != nil {
			return err
		}
		f.stdout.Say("Taking " + except + " out of the load balancer.")
	}
	err := f.settleOnly(ctx, func(act engine.Act) bool { return act.Key.Kind == kind.LoadBalancer && !act.Risky })
	return cmp.Or(ctx.Err(), errors.Join(err, f.checkRouted(ctx)))
}

// checkRouted finds the members that the load balancer has never taken in, though it may itself be ACTIVE.
func (f *fleet) checkRouted(ctx context.Context) error {
	changes, err := f.changes(ctx)
	var pending []string
	for _, c := range changes {
		if c.Key.Kind == kind.LoadBalancer && c.Key.Namespace == "" && c.Observed != nil {
			pending = append(pending, cluster.PendingBackends(c.Observed)...)
		}
	}
	for _, m := range rollout.MembersOf(rollout.GroupsIn(changes, f.spec, f.roster), roleControlPlane) {
		if slices.Contains(pending, m.Address) && m.Name != f.roster.OutOfLoadBalancer {
			err = errors.Join(err, fmt.Errorf("the load balancer's member for %s (%s) is stuck in PENDING_CREATE; delete that member, or ask the cloud's operator", m.Name, m.Address))
		}
	}
	return err
}

// settleOnly carries out the acts that are allowed, and fails unless that settles all which they are about.
func (f *fleet) settleOnly(ctx context.Context, allowed engine.Consent) error {
	if err := f.redeclare(f.spec, nil); err != nil {
		return err
	}
	for _, root := range f.roots {
		root.Consent = allowed
		f.loop.Set(root)
	}
	limited, cancel := f.limited(ctx)
	defer cancel()
	last, err := f.loop.Settle(limited, func(*engine.Plan) {})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var open []error
	for _, c := range last.Changes {
		if c.Status != engine.Settled && allowed(engine.Act{Key: c.Key}) {
			open = append(open, fmt.Errorf("%s: %s", c.Key, cmp.Or(c.Reason, string(c.Status))))
		}
	}
	if len(open) > 0 && err != nil {
		open = append(open, fmt.Errorf("%w after %s; see --timeout", errTimeout, f.timeout))
	}
	return errors.Join(open...)
}
