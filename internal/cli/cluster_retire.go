package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/openstack/kind"
	"plumb.dev/plumb/internal/rollout"
	"plumb.dev/plumb/internal/store"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// retire drains the servers that a plan deletes for good, and takes those of the control plane out of etcd. It returns
// a function for when they are gone. whole has the changes of all of the cluster.
func (j *clusterJob) retire(ctx context.Context, saved *store.Cluster, s *spec.Spec, planned, whole []*engine.Change) (afterwards func(), err error) {
	going, staying := j.leavers(s, planned, membersIn(whole, s))
	if len(going) == 0 || j.cloudOnly {
		return func() {}, nil
	}
	kube, err := j.connectKubernetes(ctx, saved, s, whole)
	if errors.Is(err, errNoGuests) {
		return func() {}, nil
	} else if err != nil {
		return nil, err
	}
	j.closers = append(j.closers, func() error { kube.Close(); return nil })

	if err := kube.Drain(ctx, going, j.drainTimeout, j.unit(), j.stderr.Say); err != nil {
		return nil, errors.Join(err, errors.New("nothing was changed in the cloud; to delete the servers as they are, add --cloudonly"))
	}
	if err := kube.LeaveEtcd(ctx, going, staying); err != nil {
		return nil, errors.Join(err, errors.New("nothing was changed in the cloud; mend the other members of etcd, and run the command again"))
	}
	return func() {
		if err := kube.Forget(ctx, going); err != nil {
			j.stderr.Warn(fmt.Sprintf("the servers' Nodes are left to the cloud controller manager: %v", err))
		}
	}, nil
}

// leavers returns the members that a plan takes away for good, and the servers of the control plane that it leaves.
func (j *clusterJob) leavers(s *spec.Spec, planned []*engine.Change, members map[string]*rollout.Member) (going, staying []rollout.Member) {
	for _, c := range planned {
		m := *cmp.Or(members[c.Key.Name], &rollout.Member{Name: c.Key.Name}) // or of a group that is no longer stored
		votes := m.Role == roleControlPlane
		switch {
		case m.Role == api.RoleBastion || c.Risk != "" && !j.allowDisruption:
		// etcd remembers a member whose server is lost, or has failed.
		case c.Key.Kind == kind.Port && c.Action == engine.Delete && votes && m.ServerID == "":
			going = append(going, m)
		case c.Key.Kind != kind.Server || c.Seen == nil || c.Seen.Blank && !votes:
		case c.Action == engine.Delete || c.Action == engine.Replace && votes && !s.HasEtcd(m.Group):
			m.ServerID = c.Seen.ID
			going = append(going, m)
		}
	}
	for _, m := range members {
		if m.Role == roleControlPlane && m.ServerID != "" && !slices.ContainsFunc(going, func(other rollout.Member) bool { return other.Name == m.Name }) {
			staying = append(staying, *m)
		}
	}
	return going, staying
}
