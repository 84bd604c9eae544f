package kubetest

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationapply "k8s.io/client-go/applyconfigurations/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RenewNodeLease sends a Node's heartbeat, as its kubelet does.
func (s *Server) RenewNodeLease(ctx context.Context, node string, duration time.Duration) error {
	spec := coordinationapply.LeaseSpec().WithHolderIdentity(node).WithLeaseDurationSeconds(int32(duration.Seconds())).WithRenewTime(metav1.NowMicro())
	lease := coordinationapply.Lease(node, corev1.NamespaceNodeLease).WithSpec(spec)
	return s.Client.Apply(ctx, lease, client.FieldOwner("kubelet"), client.ForceOwnership)
}

// DeleteNodeLeases does what the garbage collector would once the Nodes are gone.
func (s *Server) DeleteNodeLeases(ctx context.Context) error {
	return s.Client.DeleteAllOf(ctx, &coordinationv1.Lease{}, client.InNamespace(corev1.NamespaceNodeLease))
}
