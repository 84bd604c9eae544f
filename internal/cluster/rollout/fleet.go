// Package rollout replaces a cluster's servers in an order that keeps it running. It finds the members in a plan,
// and validates and drains through the cluster's own API.
package rollout

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"
	"time"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/engine"
)

// Member is one of a cluster's machines, as the cloud shows it.
type Member struct {
	// Name stays when its server is replaced in place. ServerID is empty while it has none.
	Name, ServerID string
	Group          string
	Role           api.Role
	Address        string
	// State is Nova's status of the server.
	State   string
	Running bool
	// Outdated says why it needs a new server, if it does.
	Outdated []string
	// Predecessor is the id of the server that it was created to replace.
	Predecessor string
}

// Group is an instance group with its members.
type Group struct {
	Name     string
	Role     api.Role
	Min, Max int
	// Surge is how many members are replaced at once by new ones, and Unavailable how many on their own ports.
	Surge, Unavailable int
	Members            []Member
}

// Fleet is a cluster's side in the cloud. Each write returns once the cloud has finished it, and can be repeated.
type Fleet interface {
	Groups(context.Context) ([]Group, error)
	// Prepare fails if a new server with that role could not be given what it needs, or may not run beside the others.
	Prepare(context.Context, api.Role) error
	// AddSuccessors creates a new member for each of these.
	AddSuccessors(context.Context, []Member) error
	// Remove deletes members for good.
	Remove(context.Context, []Member) error
	// Recreate deletes the servers that these members have, and creates new ones on their ports.
	Recreate(context.Context, []Member) error
	// Route puts the whole control plane in the API's load balancer, if there is one, except the named member.
	Route(ctx context.Context, except string) error
}

// Kubernetes is what a roll needs from the cluster's API. [Cluster] implements it.
type Kubernetes interface {
	Nodes(context.Context) (Nodes, error)
	Validate(context.Context, []Group, Tolerance) Validation
	CheckEtcd(ctx context.Context, staying []Member) error
	HandOverEtcd(ctx context.Context, leaving Member, staying []Member) error
	Drain(ctx context.Context, members []Member, timeout, pollInterval time.Duration, say func(string)) error
	DeleteNodes(context.Context, []Member) error
}

// MembersOf returns the members of all groups that have a role.
func MembersOf(groups []Group, role api.Role) (members []Member) {
	for _, g := range groups {
		if g.Role == role {
			members = append(members, g.Members...)
		}
	}
	return members
}

func filter(members []Member, keep func(Member) bool) []Member {
	return slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return !keep(m) })
}

// Names returns the members' names.
func Names(members []Member) (all []string) {
	for _, m := range members {
		all = append(all, m.Name)
	}
	return all
}

// GroupsIn returns a cluster's groups as a plan shows them.
func GroupsIn(changes []*engine.Change, s *spec.Spec, membership cluster.Membership) (groups []Group) {
	members := MembersIn(changes, s)
	for _, g := range s.Groups {
		group := Group{Name: g.Name, Role: g.Role()}
		group.Min, group.Max = g.Sizes()
		group.Surge, group.Unavailable = s.RolloutLimits(g)
		for _, n := range membership.Numbers[g.Name] {
			if m := members[cluster.MemberName(g.Name, n)]; m != nil {
				group.Members = append(group.Members, *m)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// MembersIn returns, by name, the members that have or are to have something in the cloud.
func MembersIn(changes []*engine.Change, s *spec.Spec) map[string]*Member {
	members := map[string]*Member{}
	for _, c := range changes {
		g, inGroup := s.Object(c.Root).Value.(*api.InstanceGroup)
		if !inGroup || c.Mode != engine.Manage || c.Key.Kind == kind.ServerGroup {
			continue
		}
		m := cmp.Or(members[c.Key.Name], &Member{Name: c.Key.Name, Group: g.Name, Role: g.Role()})
		members[m.Name], m.Outdated = m, append(m.Outdated, cluster.OutdatedReasons(c)...)
		switch {
		case c.Observed == nil:
		case c.Key.Kind == kind.Port:
			m.Address = cluster.AddressOf(c.Observed)
		case c.Key.Kind == kind.Server:
			m.ServerID, m.State, m.Predecessor = c.Observed.ID, c.Observed.CloudStatus, cluster.Predecessor(c.Observed)
			m.Running = c.Observed.Phase == engine.Ready && !c.Observed.Stopped
			if c.Observed.Phase == engine.Failed {
				m.Outdated = append(m.Outdated, "the state "+m.State)
			}
		}
		m.Outdated = slices.Compact(slices.Sorted(slices.Values(m.Outdated)))
	}
	return members
}

// SuccessorsIn returns, by a member's name, the name of the member that was created to replace it.
func SuccessorsIn(changes []*engine.Change) map[string]string {
	names, successors := map[string]string{}, map[string]string{}
	servers := slices.DeleteFunc(slices.Clone(changes), func(c *engine.Change) bool {
		return c.Key.Kind != kind.Server || c.Observed == nil || c.Observed.Phase == engine.Deleting
	})
	for _, c := range servers {
		names[c.Observed.ID] = c.Key.Name
	}
	for _, c := range servers {
		if predecessor := names[cluster.Predecessor(c.Observed)]; predecessor != "" {
			successors[predecessor] = c.Key.Name
		}
	}
	return successors
}

// APIURLs returns where a cluster's API is: at its load balancer, or else at each server of the control plane.
func APIURLs(changes []*engine.Change, s *spec.Spec, internal bool) (urls []string) {
	addresses := map[engine.Key]string{}
	for _, c := range changes {
		if c.Observed != nil && c.Action != engine.Delete {
			addresses[c.Key] = cluster.AddressOf(c.Observed)
		}
	}
	for _, endpoint := range s.APIEndpoints() {
		address := addresses[engine.Key{Kind: kind.FloatingIP, Name: endpoint.Name}]
		if address == "" || internal {
			address = addresses[endpoint]
		}
		if address != "" {
			urls = append(urls, "https://"+net.JoinHostPort(address, strconv.Itoa(bootstrap.APIPort)))
		}
	}
	return urls
}
