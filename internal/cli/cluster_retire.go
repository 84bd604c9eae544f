package cli

import (
	"context"
	"errors"
	"fmt"

	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
)

// retire drains the servers that a plan deletes for good, and takes those of the control plane out of etcd. It returns
// a function for when they are gone. whole has the changes of all of the cluster.
func (j *clusterJob) retire(ctx context.Context, saved *store.Cluster, s *spec.Spec, planned, whole []*engine.Change) (afterwards func(), err error) {
	going, staying := rollout.Retiring(s, planned, rollout.MembersIn(whole, s), j.approval)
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
		if err := kube.DeleteNodes(ctx, going); err != nil {
			j.stderr.Warn(fmt.Sprintf("the servers' Nodes are left to the cloud controller manager: %v", err))
		}
	}, nil
}
