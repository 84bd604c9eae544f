package agent

import (
	"cmp"
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// holdLease waits for a Lease in kube-system, and starts work. It returns when ctx ends or the Lease is lost.
func holdLease(ctx context.Context, client kubernetes.Interface, name, identity string, duration time.Duration, work func(context.Context)) error {
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: name},
			Client:     client.CoordinationV1(),
			LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
		},
		LeaseDuration: duration, RenewDeadline: duration * 2 / 3, RetryPeriod: 5 * time.Second, ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: work, OnStoppedLeading: func() {}},
	})
	if err == nil {
		elector.Run(ctx)
	}
	return err
}

// whileLeader runs work whenever this agent holds the agents' Lease, until ctx ends.
func whileLeader(ctx context.Context, client kubernetes.Interface, identity string, work func(context.Context)) (err error) {
	for err == nil && ctx.Err() == nil {
		err = holdLease(ctx, client, "plumb-agent", identity, 30*time.Second, work)
	}
	return err
}

var errNoTurn = errors.New("another server is renewing its certificates, or the API does not answer")

// inTurn runs work while no other server does such work. The Lease outlasts a restart of the holder's own API server.
// It returns errNoTurn if the work has not begun within the wait.
func inTurn(ctx context.Context, client kubernetes.Interface, identity string, wait time.Duration, work func(context.Context) error) error {
	ctx, release := context.WithCancel(ctx)
	defer release()
	giveUp, result := time.AfterFunc(wait, release), make(chan error, 1)
	err := holdLease(ctx, client, "plumb-certificates", identity, 3*time.Minute, func(ctx context.Context) {
		if giveUp.Stop() {
			result <- work(ctx)
			release()
		}
	})
	select {
	case err = <-result:
		return err
	default:
		return cmp.Or(err, errNoTurn)
	}
}
