// Package rollout replaces a cluster's servers in an order that keeps it running. It finds the members in a plan,
// and validates and drains through the cluster's own API.
package rollout

import (
	"context"
	"slices"
	"time"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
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
	// Prepare fails if a new server with that role could not be given what it needs.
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
