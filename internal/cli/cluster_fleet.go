package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/openstack/kind"
	"plumb.dev/plumb/internal/rollout"
	"plumb.dev/plumb/internal/store"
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
	plan.Unread = nil // No leftovers are looked for.
	return plan.Changes, f.unknown(plan, false)
}

func (f *fleet) Groups(ctx context.Context) ([]rollout.Group, error) {
	changes, err := f.changes(ctx)
	return groupsIn(changes, f.spec, f.roster), err
}

func groupsIn(changes []*engine.Change, s *spec.Spec, roster cluster.Roster) (groups []rollout.Group) {
	members := membersIn(changes, s)
	for _, g := range s.Groups {
		group := rollout.Group{Name: g.Name, Role: g.Role()}
		group.Min, group.Max = g.Sizes()
		group.Surge, group.Unavailable = s.Pace(g)
		for _, n := range roster.Numbers[g.Name] {
			if m := members[cluster.MemberName(g.Name, n)]; m != nil {
				group.Members = append(group.Members, *m)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// membersIn returns, by name, the members that have or are to have something in the cloud.
func membersIn(changes []*engine.Change, s *spec.Spec) map[string]*rollout.Member {
	members := map[string]*rollout.Member{}
	for _, c := range changes {
		g, inGroup := s.Object(c.Root).Value.(*stored.InstanceGroup)
		if !inGroup || c.Mode != engine.Manage || c.Key.Kind == kind.ServerGroup {
			continue
		}
		m := cmp.Or(members[c.Key.Name], &rollout.Member{Name: c.Key.Name, Group: g.Name, Role: g.Role()})
		members[m.Name], m.Outdated = m, append(m.Outdated, cluster.Outdates(c)...)
		switch {
		case c.Seen == nil:
		case c.Key.Kind == kind.Port:
			m.Address, _, _ = strings.Cut(c.Seen.Detail, ",")
		case c.Key.Kind == kind.Server:
			m.ServerID, m.State, m.Predecessor = c.Seen.ID, c.Seen.Word, cluster.Predecessor(c.Seen)
			if m.Running = c.Seen.Phase == engine.Ready && !c.Seen.Stopped; c.Seen.Phase == engine.Failed {
				m.Outdated = append(m.Outdated, "the state "+m.State)
			}
		}
		m.Outdated = slices.Compact(slices.Sorted(slices.Values(m.Outdated)))
	}
	return members
}

// successorsIn returns, by a member's name, that of the one which was made to take its place.
func successorsIn(changes []*engine.Change) map[string]string {
	names, successors := map[string]string{}, map[string]string{}
	servers := slices.DeleteFunc(slices.Clone(changes), func(c *engine.Change) bool {
		return c.Key.Kind != kind.Server || c.Seen == nil || c.Seen.Phase == engine.Leaving
	})
	for _, c := range servers {
		names[c.Seen.ID] = c.Key.Name
	}
	for _, c := range servers {
		if predecessor := names[cluster.Predecessor(c.Seen)]; predecessor != "" {
			successors[predecessor] = c.Key.Name
		}
	}
	return successors
}

func (f *fleet) Prepare(ctx context.Context, role stored.Role) error {
	return f.prepareSecrets(ctx, f.saved, role == roleControlPlane)
}

func (f *fleet) Succeed(ctx context.Context, members []rollout.Member) error {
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

func (f *fleet) Renew(ctx context.Context, members []rollout.Member) error {
	var names, occupied []string
	for _, m := range members {
		if names = append(names, m.Name); m.ServerID != "" {
			f.roster.Vacant[m.Name], occupied = true, append(occupied, m.Name)
		}
		delete(f.roster.Succeeds, m.Name)
	}
	err := f.converge(ctx, "Deleting the server of", occupied)
	if clear(f.roster.Vacant); err != nil {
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
	if f.roster.Unrouted = except; !f.spec.HasLoadBalancer() {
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
		if c.Key.Kind == kind.LoadBalancer && c.Key.Namespace == "" && c.Seen != nil {
			pending = append(pending, cluster.PendingBackends(c.Seen)...)
		}
	}
	for _, m := range rollout.MembersOf(groupsIn(changes, f.spec, f.roster), roleControlPlane) {
		if slices.Contains(pending, m.Address) && m.Name != f.roster.Unrouted {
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
		if c.Standing != engine.Settled && allowed(engine.Act{Key: c.Key}) {
			open = append(open, fmt.Errorf("%s: %s", c.Key, cmp.Or(c.Reason, string(c.Standing))))
		}
	}
	if len(open) > 0 && err != nil {
		open = append(open, fmt.Errorf("%w after %s; see --timeout", errTimeout, f.timeout))
	}
	return errors.Join(open...)
}
