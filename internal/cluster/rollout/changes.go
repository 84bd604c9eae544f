package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/engine"
)

// This file divides a plan's changes between a rolling update and an update.

// Check refuses a rolling update in which a deleted server could not be recreated, or could not rejoin the cluster.
func Check(changes []*engine.Change, s *spec.Spec, membership cluster.Membership) error {
	members := MembersIn(changes, s)
	for _, c := range changes {
		member := members[c.Key.Name]
		switch ofMember := member != nil && c.Root.Kind == api.KindInstanceGroup; {
		case !ofMember && (c.Action == engine.Create || c.Action == engine.Replace):
			return fmt.Errorf("%s has yet to be made as the spec says, and a rolling update changes only members; run plumb update cluster first", c.Key)
		case ofMember && member.Role == api.RoleControlPlane && !s.HasEtcd(member.Group):
			return fmt.Errorf("%s has no member of etcd, so a new server of it could not join; add one to spec.etcdClusters, or run plumb delete ig %s", member.Name, member.Group)
		case ofMember && member.Role == api.RoleControlPlane && c.Key.Kind == kind.Port && c.Action == engine.Replace:
			return errors.New(member.Name + cluster.WouldMove)
		}
	}
	successors := SuccessorsIn(changes)
	for _, g := range GroupsIn(changes, s, membership) {
		if len(filter(g.Members, func(m Member) bool { return successors[m.Name] == "" })) > g.Max {
			return fmt.Errorf("%s has more servers than its maxSize, %d; run plumb update cluster first", g.Name, g.Max)
		}
	}
	return nil
}

// Disruptions returns the changes that take a member's server out of service to keep the member, such as a resize or
// a replacement. shared are the replacements among them of what the members stand on, such as a subnet, which no rolling
// update can make.
func Disruptions(changes []*engine.Change, members map[string]*Member) (all map[engine.Key]bool, shared []*engine.Change) {
	all = map[engine.Key]bool{}
	used := map[engine.Ref]bool{}
	for _, c := range changes {
		m := members[c.Key.Name]
		hasServer := m != nil && m.ServerID != "" && c.Root.Kind == api.KindInstanceGroup
		replaced := c.Action == engine.Replace && c.Risk != "" && slices.Contains([]string{kind.Server, kind.Port, kind.Volume}, c.Key.Kind)
		if hasServer && (replaced || len(cluster.OutdatedReasons(c)) > 0) {
			all[c.Key] = true
			for _, ref := range c.Observed.Uses {
				used[ref] = true
			}
		}
	}
	for _, c := range changes {
		if c.Action == engine.Replace && !all[c.Key] && used[engine.RefTo(c.Key.Kind, c.Observed.ID)] {
			all[c.Key], shared = true, append(shared, c)
		}
	}
	return all, shared
}

// WithoutRollable leaves out what a rolling update will do, and what waits for that.
func WithoutRollable(changes []*engine.Change, members map[string]*Member) []*engine.Change {
	return slices.DeleteFunc(changes, func(c *engine.Change) bool {
		m := members[c.Key.Name]
		outdated := m != nil && len(m.Outdated) > 0 && c.Root.Kind == api.KindInstanceGroup
		return c.Status == engine.Held && outdated && c.Effect() != engine.InPlace ||
			c.Status == engine.Blocked && (outdated || c.Key.Kind == kind.KeyPair && c.Action == engine.Delete)
	})
}

// Retiring returns the members that a plan takes away for good, and the servers of the control plane that it leaves.
func Retiring(s *spec.Spec, planned []*engine.Change, members map[string]*Member, approval engine.Approval) (leaving, staying []Member) {
	for _, c := range planned {
		m := *cmp.Or(members[c.Key.Name], &Member{Name: c.Key.Name}) // or of a group that is no longer stored
		votes := m.Role == api.RoleControlPlane
		switch {
		case m.Role == api.RoleBastion || c.Risk != "" && !approval.Covers(c):
		// etcd remembers a member whose server is lost, or has failed.
		case c.Key.Kind == kind.Port && c.Action == engine.Delete && votes && m.ServerID == "":
			leaving = append(leaving, m)
		case c.Key.Kind != kind.Server || c.Observed == nil || c.Observed.NeverHeldData && !votes:
		case c.Action == engine.Delete || c.Action == engine.Replace && votes && !s.HasEtcd(m.Group):
			m.ServerID = c.Observed.ID
			leaving = append(leaving, m)
		}
	}
	for _, m := range members {
		if m.Role == api.RoleControlPlane && m.ServerID != "" && !slices.ContainsFunc(leaving, func(other Member) bool { return other.Name == m.Name }) {
			staying = append(staying, *m)
		}
	}
	return leaving, staying
}
