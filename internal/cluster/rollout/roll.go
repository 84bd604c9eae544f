package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/sleep"
)

// Roll replaces outdated servers. It keeps no record: each step is decided from the cloud and the cluster as they
// are, so a roll that has halted continues where it stopped.
type Roll struct {
	Fleet Fleet
	// Kubernetes is nil for a roll that neither drains nor validates.
	Kubernetes Kubernetes
	// BeforeControlPlane, if set, is called once, before the first server of the control plane is taken out of service.
	// AfterControlPlane, if set, is called between the control plane and the nodes.
	BeforeControlPlane, AfterControlPlane func(context.Context) error
	// Selected says which outdated members to replace.
	Selected func(Member) bool
	// Forced has the ids of servers to replace although they are up to date.
	Forced map[string]bool
	// Surge, if set, overrides the groups: nodes are replaced one at a time, and with true each successor joins first.
	Surge *bool

	Intervals                                       map[api.Role]time.Duration
	DrainTimeout, PostDrainDelay, ValidationTimeout time.Duration
	// PollInterval scales the wait between two checks of the cluster.
	PollInterval                          time.Duration
	ValidateCount                         int
	FailOnDrainError, FailOnValidateError bool

	Say, Warn func(string)
	// Confirm, if set, is asked before each step.
	Confirm func(question string) error

	// deleted are the members whose servers have been deleted, and whose Nodes may be left.
	deleted []Member
}

// step is some members of one group that are replaced together.
type step struct {
	// surged are replaced by new members. recreated keep their ports, and get new servers. surplus are only deleted.
	surged, recreated, surplus []Member
	// needSuccessors are those of surged whose successors do not exist yet.
	needSuccessors []Member
}

func (s step) all() []Member { return slices.Concat(s.surged, s.recreated, s.surplus) }

// Run returns how many servers it has replaced.
func (r *Roll) Run(ctx context.Context) (replaced int, err error) {
	for _, role := range []api.Role{api.RoleBastion, api.RoleControlPlane, api.RoleNode} {
		var found []Member
		for {
			groups, nodes, err := r.observe(ctx, role)
			if err != nil {
				return replaced, err
			}
			if found == nil {
				found = MembersOf(groups, role)
			}
			next := r.next(groups, nodes, role)
			if len(next.all()) == 0 {
				break
			}
			for _, m := range next.all() {
				if !slices.ContainsFunc(found, func(was Member) bool { return was.ServerID == m.ServerID }) {
					return replaced, fmt.Errorf("%s has only just been made, and needs replacing again: %s", m.Name, r.Reason(m, Group{}))
				}
			}
			if err := r.runStep(ctx, next, groups, role); err != nil {
				return replaced, err
			}
			replaced += len(next.all())
		}
		// An earlier run may have halted with a new server still out of the load balancer.
		if role != api.RoleControlPlane {
			continue
		}
		err := r.Fleet.Route(ctx, "")
		if err == nil && r.AfterControlPlane != nil {
			err = r.AfterControlPlane(ctx)
		}
		if err != nil {
			return replaced, err
		}
	}
	return replaced, nil
}

func (r *Roll) observe(ctx context.Context, role api.Role) (groups []Group, nodes Nodes, err error) {
	groups, err = r.Fleet.Groups(ctx)
	if err != nil || r.Kubernetes == nil || role == api.RoleBastion {
		return groups, nil, err
	}
	// Without its only server the API cannot answer, and making that server harms nothing.
	if role == api.RoleControlPlane && slices.ContainsFunc(MembersOf(groups, role), func(m Member) bool { return m.ServerID == "" && r.IsDue(m) }) {
		return groups, nil, nil
	}
	err = r.Await(ctx, func() (err error) {
		nodes, err = r.Kubernetes.Nodes(ctx)
		return err
	})
	if err != nil && ctx.Err() == nil {
		return nil, nil, fmt.Errorf("%w; to replace servers without draining or validating, add --cloudonly", err)
	}
	nodes.Annotate(groups)
	return groups, nodes, err
}

// IsDue reports whether the roll is to give a member a new server.
func (r *Roll) IsDue(m Member) bool {
	return r.Forced[m.ServerID] || (r.Selected(m) && (len(m.Outdated) > 0 || m.ServerID == ""))
}

// Reason says why a chosen member of a group is to be replaced, or "" if it is not.
func (r *Roll) Reason(m Member, g Group) string {
	switch {
	case m.ServerID == "":
		return "it has no server"
	case len(m.Outdated) > 0:
		return "outdated by " + strings.Join(m.Outdated, ", ")
	case slices.ContainsFunc(g.Members, func(other Member) bool { return other.Predecessor == m.ServerID }):
		return "its successor has been made"
	case r.Forced[m.ServerID]:
		return "--force"
	default:
		return ""
	}
}

// next picks members that are out of service or half replaced first, and healthy members last.
func (r *Roll) next(groups []Group, nodes Nodes, role api.Role) (s step) {
	all := MembersOf(groups, role)
	hasSuccessor := func(m Member) bool {
		return m.ServerID != "" && slices.ContainsFunc(all, func(other Member) bool { return other.Predecessor == m.ServerID })
	}
	broken := func(m Member) bool { return !m.Running || nodes != nil && checkMember(m, nodes[m.ServerID]) != nil }
	cordoned := func(id string) bool { return nodes[id] != nil && nodes[id].Spec.Unschedulable }
	// A successor that is itself outdated is only deleted, unless it has begun to take its predecessor's pods.
	isSurplus := func(m Member) bool {
		return m.Predecessor != "" && (broken(m) || !cordoned(m.Predecessor)) &&
			slices.ContainsFunc(all, func(other Member) bool { return other.ServerID == m.Predecessor })
	}
	urgency := func(m Member) int {
		return slices.Index([]bool{m.ServerID == "", isSurplus(m), broken(m), hasSuccessor(m), cordoned(m.ServerID), true}, true)
	}
	// A member with a successor must be deleted, even if the edit that outdated it has been undone.
	due := filter(all, func(m Member) bool { return r.IsDue(m) || hasSuccessor(m) && r.Selected(m) })
	if len(due) == 0 {
		return s
	}
	slices.SortStableFunc(due, func(a, b Member) int { return urgency(a) - urgency(b) })
	g := groups[slices.IndexFunc(groups, func(g Group) bool { return g.Name == due[0].Group })]
	due = filter(due, func(m Member) bool { return m.Group == g.Name })
	if r.Surge != nil {
		g.Surge, g.Unavailable = 0, 1
		if *r.Surge && role == api.RoleNode {
			g.Surge, g.Unavailable = 1, 0
		}
	}

	switch first := due[0]; {
	case first.ServerID == "":
		s.recreated = filter(due, func(m Member) bool { return m.ServerID == "" })
	case isSurplus(first):
		s.surplus = filter(due, isSurplus)
	case broken(first) && !hasSuccessor(first):
		s.recreated = filter(due, func(m Member) bool { return broken(m) && !hasSuccessor(m) })
		s.recreated = s.recreated[:min(len(s.recreated), g.Surge+g.Unavailable)]
	default:
		for _, m := range due {
			switch {
			case hasSuccessor(m):
				s.surged = append(s.surged, m)
			case len(s.surged) < g.Surge:
				s.surged, s.needSuccessors = append(s.surged, m), append(s.needSuccessors, m)
			case len(s.recreated) < g.Unavailable:
				s.recreated = append(s.recreated, m)
			}
		}
	}
	return s
}

func (r *Roll) runStep(ctx context.Context, s step, groups []Group, role api.Role) error {
	members := s.all()
	who := strings.Join(Names(members), ", ")
	if r.Confirm != nil {
		if err := r.Confirm("Replace " + who + "?"); err != nil {
			return err
		}
	}
	if err := r.Fleet.Prepare(ctx, role); err != nil {
		return err
	}
	r.Say("Replacing " + who + ".")
	// Creating a server that is missing interrupts nothing, and a bastion is no part of Kubernetes.
	if members[0].ServerID != "" && role != api.RoleBastion {
		if err := r.evacuate(ctx, s, groups); err != nil {
			return err
		}
	}

	r.deleted = append(r.deleted, members...)
	if err := r.Fleet.Remove(ctx, slices.Concat(s.surged, s.surplus)); err != nil {
		return err
	}
	if err := r.Fleet.Recreate(ctx, s.recreated); err != nil {
		return err
	}
	if err := sleep.For(ctx, r.Intervals[role]); err != nil || role == api.RoleBastion {
		return err
	}
	if err := r.validate(ctx, nil); err != nil || role != api.RoleControlPlane {
		return err
	}
	return r.Fleet.Route(ctx, "")
}

// evacuate does all that has to come before the members' servers may be deleted.
func (r *Roll) evacuate(ctx context.Context, s step, groups []Group) error {
	members := s.all()
	if err := r.validate(ctx, members); err != nil {
		return err
	}
	if members[0].Role == api.RoleControlPlane && r.BeforeControlPlane != nil {
		if err := r.BeforeControlPlane(ctx); err != nil {
			return err
		}
		r.BeforeControlPlane = nil
	}
	if len(s.needSuccessors) > 0 {
		if err := r.Fleet.AddSuccessors(ctx, s.needSuccessors); err != nil {
			return err
		}
		if err := r.validate(ctx, members); err != nil {
			return err
		}
	}

	others := filter(MembersOf(groups, api.RoleControlPlane), func(m Member) bool { return m.Name != members[0].Name })
	// A lone server has no quorum to keep, and is all that the load balancer has.
	keepsQuorum, hasPeers := func() error { return nil }, members[0].Role == api.RoleControlPlane && len(others) > 0
	if hasPeers {
		if r.Kubernetes != nil {
			keepsQuorum = func() error { return r.Await(ctx, func() error { return r.Kubernetes.CheckEtcd(ctx, others) }) }
		}
		if err := keepsQuorum(); err != nil {
			return err
		}
		if err := r.Fleet.Route(ctx, members[0].Name); err != nil {
			return err
		}
	}
	if r.Kubernetes == nil {
		return nil
	}
	if err := r.tolerate(ctx, r.Kubernetes.Drain(ctx, members, r.DrainTimeout, r.PollInterval, r.Say), r.FailOnDrainError); err != nil {
		return err
	}
	if hasPeers {
		if err := r.Kubernetes.HandOverEtcd(ctx, members[0], others); err != nil && ctx.Err() == nil {
			r.Warn(fmt.Sprintf("if %s leads etcd, writes will pause for an election: %v", members[0].Name, err))
		}
	}
	if err := sleep.For(ctx, r.PostDrainDelay); err != nil {
		return err
	}
	return keepsQuorum() // again, since a drain can take long
}

// AwaitValid waits for the cluster to be healthy.
func (r *Roll) AwaitValid(ctx context.Context) error { return r.validate(ctx, nil) }

// validate waits for the cluster to be healthy. It ignores the members that are leaving, and outdated ones that are already out of service.
func (r *Roll) validate(ctx context.Context, leaving []Member) error {
	if r.Kubernetes == nil {
		return nil
	}
	tolerance := Tolerance{Ignore: func(m Member, node *corev1.Node) bool {
		return slices.Contains(Names(leaving), m.Name) || r.IsDue(m) && (checkMember(m, node) != nil || node != nil && node.Spec.Unschedulable)
	}}
	passes := 0
	err := r.Await(ctx, func() error {
		groups, err := r.Fleet.Groups(ctx)
		if err != nil {
			return err
		}
		if len(r.deleted) > 0 && r.Kubernetes.DeleteNodes(ctx, r.deleted) == nil {
			r.deleted = nil
		}
		if nodes, err := r.Kubernetes.Nodes(ctx); err == nil { // Else the validation fails.
			nodes.Annotate(groups)
		}
		if v := r.Kubernetes.Validate(ctx, groups, tolerance); len(v.Failures) > 0 {
			passes = 0
			return errors.New(v.String())
		}
		passes++
		if passes < r.ValidateCount {
			return errNotYet
		}
		return nil
	})
	if err != nil {
		err = fmt.Errorf("the cluster did not validate within %s: %w", r.ValidationTimeout, err)
	}
	return r.tolerate(ctx, err, r.FailOnValidateError)
}

var errNotYet = errors.New("it has not passed often enough in a row")

// Await tries until check passes, and says what it is waiting for whenever that changes.
func (r *Roll) Await(ctx context.Context, check func() error) error {
	said := ""
	for deadline := time.Now().Add(r.ValidationTimeout); ; {
		err := check()
		if err == nil || time.Now().After(deadline) && !errors.Is(err, errNotYet) {
			return err
		}
		if !errors.Is(err, errNotYet) && err.Error() != said {
			said = err.Error()
			r.Say("Waiting: " + said)
		}
		if err := sleep.For(ctx, 5*r.PollInterval); err != nil {
			return err
		}
	}
}

func (r *Roll) tolerate(ctx context.Context, err error, fatal bool) error {
	if err == nil || fatal || ctx.Err() != nil {
		return err
	}
	r.Warn(err.Error())
	return nil
}
