package cluster

import (
	"slices"
	"strconv"
	"strings"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
)

// largestNumber bounds the search for members: twice the schema's limit on a group's size, to allow for a surge.
const largestNumber = 2000

// Membership says which members a cluster has. Their numbers have gaps where servers were lost or replaced by others.
type Membership struct {
	// Numbers has those of each group's members, by the group's name.
	Numbers map[string][]int
	// WithoutServer has the members that keep their ports, and have no server for now.
	WithoutServer map[string]bool
	// Replaces gives, for a member that is created in a surge, the id of the server whose place it takes.
	Replaces map[string]string
	// OutOfLoadBalancer is a member of the control plane that is kept out of the load balancer.
	OutOfLoadBalancer string
}

// AssignMembers picks each group's members: those with a server, the lowest first and at most maxSize unless all are to stay;
// and up to minSize, those with a port that is left, and then new ones. A member that has a successor counts for
// nothing, and stays as long as that does: only a rolling update can decide which of the two to delete.
func (c Cluster) AssignMembers(has func(kind, member string) bool, successors map[string]string, keepAll bool) Membership {
	membership := Membership{Numbers: map[string][]int{}, WithoutServer: map[string]bool{}, Replaces: map[string]string{}}
	for _, g := range c.Groups {
		var numbers []int
		fill := func(size int, counts func(member string) bool) {
			for n := 1; n <= largestNumber && len(numbers) < size; n++ {
				if name := MemberName(g.Name, n); !slices.Contains(numbers, n) && successors[name] == "" && counts(name) {
					numbers = append(numbers, n)
				}
			}
		}
		minSize, maxSize := g.Sizes()
		if keepAll {
			maxSize = largestNumber
		}
		fill(maxSize, func(member string) bool { return has("Server", member) })
		fill(minSize, func(member string) bool { return has("Port", member) })
		fill(minSize, func(string) bool { return true })
		for i := 0; i < len(numbers); i++ { // It grows, since a successor may have one of its own.
			for member, successor := range successors {
				if successor == MemberName(g.Name, numbers[i]) {
					numbers = append(numbers, numberOf(member))
				}
			}
		}
		membership.Numbers[g.Name] = slices.Sorted(slices.Values(numbers))
	}
	return membership
}

func numberOf(member string) int {
	n, _ := strconv.Atoi(member[strings.LastIndex(member, "-")+1:])
	return n
}

// AddSuccessor adds a member that gets the zone and the subnet of another, and returns its name.
func (r Membership) AddSuccessor(g *stored.InstanceGroup, member, serverID string) string {
	turn := len(g.Spec.Subnets) * max(1, len(g.Spec.Zones))
	n := (numberOf(member)-1)%turn + 1
	for slices.Contains(r.Numbers[g.Name], n) {
		n += turn
	}
	r.Numbers[g.Name], r.Replaces[MemberName(g.Name, n)] = append(r.Numbers[g.Name], n), serverID
	return MemberName(g.Name, n)
}

// Drop takes a member out, with its port.
func (r Membership) Drop(group, member string) {
	r.Numbers[group] = slices.DeleteFunc(r.Numbers[group], func(n int) bool { return n == numberOf(member) })
}
