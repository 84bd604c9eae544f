package heartbeat

import (
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
)

func TestOnlyAHeartbeatThatArrivesCountsAndItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &kubernetes.Clientset{} // No informer is started.
		nodes := informers.NewSharedInformerFactory(client, 0).Core().V1().Nodes()
		m := New(Options{Client: client, Nodes: nodes, Changed: func() {}})
		node := func(status corev1.ConditionStatus, age time.Duration) *corev1.Node {
			return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n1"}, Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{
				{Type: corev1.NodeReady, Status: status, LastHeartbeatTime: metav1.NewTime(time.Now().Add(-age))},
			}}}
		}
		lease := func(age time.Duration) *coordinationv1.Lease {
			return &coordinationv1.Lease{
				ObjectMeta: metav1.ObjectMeta{Name: "n1"}, Spec: coordinationv1.LeaseSpec{RenewTime: new(metav1.NewMicroTime(time.Now().Add(-age)))},
			}
		}
		want := func(when string, count int) {
			t.Helper()
			if got := len(m.Reporting()); got != count {
				t.Errorf("%s, %d Nodes report", when, got)
			}
		}
		if err := nodes.Informer().GetStore().Add(node(corev1.ConditionTrue, 0)); err != nil {
			t.Fatal(err)
		}

		m.leaseUpdated(lease(0), lease(0))
		m.nodeUpdated(node(corev1.ConditionTrue, 0), node(corev1.ConditionTrue, 0))
		m.nodeUpdated(node(corev1.ConditionTrue, time.Second), node(corev1.ConditionUnknown, 0))
		want("with only stored heartbeats", 0)
		m.leaseUpdated(lease(time.Hour+time.Second), lease(time.Hour))
		want("after a renewal by a slow clock", 1)
		time.Sleep(defaultLeaseDuration)
		want("after the Lease has run out", 0)
		m.nodeUpdated(node(corev1.ConditionTrue, time.Second), node(corev1.ConditionFalse, 0))
		time.Sleep(5 * time.Minute)
		want("between two statuses, with no Leases to watch", 1)
	})
}
