package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/runner"
)

// fleet implements [rollout.Fleet]. Each write edits the membership, and applies only the changes for that edit.
type fleet struct{ *Cluster }

func (f fleet) Groups(ctx context.Context) ([]rollout.Group, error) {
	changes, err := f.changes(ctx)
	return f.groupsIn(changes), err
}

func (f fleet) Prepare(ctx context.Context, role api.Role) error { return f.prepareSecrets(ctx, role) }

func (f fleet) AddSuccessors(ctx context.Context, members []rollout.Member) error {
	var successors []string
	for _, m := range members {
		successors = append(successors, f.membership.AddSuccessor(f.spec.Group(m.Group), m.Name, m.ServerID))
	}
	return f.converge(ctx, "Making", successors)
}

func (f fleet) Remove(ctx context.Context, members []rollout.Member) error {
	for _, m := range members {
		f.membership.Drop(m.Group, m.Name)
		f.spec.Facts.Forget(m.Name)
	}
	return f.converge(ctx, "Deleting", rollout.Names(members))
}

func (f fleet) Recreate(ctx context.Context, members []rollout.Member) error {
	return f.recreate(ctx, members, nil)
}

// recreate also carries out the acts that others allows, if that is set, while it creates the servers.
func (f fleet) recreate(ctx context.Context, members []rollout.Member, others engine.Consent) error {
	var withServer []string
	for _, m := range members {
		if m.ServerID != "" {
			f.membership.WithoutServer[m.Name] = true
			withServer = append(withServer, m.Name)
			f.spec.Facts.Forget(m.Name)
		}
		delete(f.membership.Replaces, m.Name)
	}
	err := f.converge(ctx, "Deleting the server of", withServer)
	clear(f.membership.WithoutServer)
	if err != nil {
		return err
	}
	names := rollout.Names(members)
	if others == nil {
		return f.converge(ctx, "Making a server for", names)
	}
	f.env.Say("Creating the new servers.")
	return f.settleOnly(ctx, func(act engine.Act) bool { return concerns(act, names) || others(act) })
}

// converge changes the named members, and nothing else.
func (f fleet) converge(ctx context.Context, doing string, members []string) error {
	if len(members) == 0 {
		return nil
	}
	f.env.Say(doing + " " + strings.Join(members, ", ") + ".")
	return f.settleOnly(ctx, func(act engine.Act) bool { return concerns(act, members) })
}

// concerns reports whether an act is on a resource of one of the named members.
func concerns(act engine.Act, members []string) bool {
	return act.Key.Kind != kind.ServerGroup && slices.ContainsFunc(members, func(name string) bool {
		return act.Key.Marked() == engine.Key{Kind: act.Key.Kind, Name: name}.Marked()
	})
}

func (f fleet) Route(ctx context.Context, except string) error {
	f.membership.OutOfLoadBalancer = except
	if !f.spec.HasLoadBalancer() {
		return nil
	}
	if except != "" {
		if err := f.checkBackends(ctx); err != nil {
			return err
		}
		f.env.Say("Taking " + except + " out of the load balancer.")
	}
	err := f.settleOnly(ctx, func(act engine.Act) bool { return act.Key.Kind == kind.LoadBalancer && !act.Risky })
	return cmp.Or(ctx.Err(), errors.Join(err, f.checkBackends(ctx)))
}

// checkBackends finds the pool members that are stuck in PENDING_CREATE, which can happen while the load balancer is ACTIVE.
func (f fleet) checkBackends(ctx context.Context) error {
	changes, err := f.changes(ctx)
	var pending []string
	for _, c := range changes {
		if c.Key.Kind == kind.LoadBalancer && c.Key.Namespace == "" && c.Observed != nil {
			pending = append(pending, cluster.PendingBackends(c.Observed)...)
		}
	}
	for _, m := range rollout.MembersOf(f.groupsIn(changes), api.RoleControlPlane) {
		if slices.Contains(pending, m.Address) && m.Name != f.membership.OutOfLoadBalancer {
			err = errors.Join(err, fmt.Errorf("the load balancer's member for %s (%s) is stuck in PENDING_CREATE; delete that member, or ask the cloud's operator", m.Name, m.Address))
		}
	}
	return err
}

// settleOnly carries out the allowed acts, and fails unless all the resources that they concern have settled.
func (f fleet) settleOnly(ctx context.Context, allowed engine.Consent) error {
	if err := f.updateRoots(); err != nil {
		return err
	}
	limited, cancel := f.runner.Limit(ctx)
	defer cancel()
	last, err := f.runner.Settle(limited, allowed, func(*engine.Plan) {})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var unsettled []error
	for _, c := range last {
		if c.Status != engine.Settled && allowed(engine.Act{Key: c.Key}) {
			unsettled = append(unsettled, fmt.Errorf("%s: %s", c.Key, cmp.Or(c.Reason, string(c.Status))))
		}
	}
	if len(unsettled) > 0 && err != nil {
		unsettled = append(unsettled, fmt.Errorf("%w after %s; see --timeout", runner.ErrTimeout, f.runner.Timeout))
	}
	return errors.Join(unsettled...)
}
