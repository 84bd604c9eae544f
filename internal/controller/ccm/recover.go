package ccm

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	cloudprovider "k8s.io/cloud-provider"

	"plumb.dev/plumb/internal/recovery"
)

// Supervise runs a long-lived part of the process, and restarts it after a panic until ctx ends.
func (p *Process) Supervise(ctx context.Context, name string, run func(context.Context)) {
	recovery.Restart(ctx, p.Log.With("component", name), p.Timing().PollInterval, func() error {
		run(ctx)
		return nil
	})
}

// recoveringInstances turns a panic over one Node into an error for that Node. The framework would end the process.
type recoveringInstances struct{ next cloudprovider.InstancesV2 }

func (r recoveringInstances) InstanceExists(ctx context.Context, node *corev1.Node) (bool, error) {
	return askAbout(ctx, node, r.next.InstanceExists)
}

func (r recoveringInstances) InstanceShutdown(ctx context.Context, node *corev1.Node) (bool, error) {
	return askAbout(ctx, node, r.next.InstanceShutdown)
}

func (r recoveringInstances) InstanceMetadata(ctx context.Context, node *corev1.Node) (*cloudprovider.InstanceMetadata, error) {
	return askAbout(ctx, node, r.next.InstanceMetadata)
}

func askAbout[T any](ctx context.Context, node *corev1.Node, ask func(context.Context, *corev1.Node) (T, error)) (T, error) {
	var answer T
	err := recovery.Call(func() (err error) {
		answer, err = ask(ctx, node)
		return err
	})
	return answer, err
}
