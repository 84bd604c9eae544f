package ccmtest

import (
	"context"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	heartbeatInterval = 250 * time.Millisecond
	// heartbeatsAtOnce keeps a test with many Nodes from loading the machine. They take turns.
	heartbeatsAtOnce = 3
	leaseDuration    = 40 * time.Second
)

// startHeartbeats renews the Lease of each Node that is not silenced, until the test ends.
func (c *Cluster) startHeartbeats() {
	c.silent = &sync.Map{}
	ctx, stop := context.WithCancel(c.T.Context())
	var running sync.WaitGroup
	c.T.Cleanup(func() {
		stop()
		running.Wait()
		c.must(c.Kube.DeleteNodeLeases(context.WithoutCancel(ctx)))
	})
	running.Go(func() {
		for turn := 0; ctx.Err() == nil; time.Sleep(heartbeatInterval) {
			nodes := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "NodeList"}}
			// Like a kubelet, this tries again after any error.
			_ = c.Kube.Client.List(ctx, &nodes)
			for range min(len(nodes.Items), heartbeatsAtOnce) {
				turn++
				name := nodes.Items[turn%len(nodes.Items)].Name
				if _, silent := c.silent.Load(name); !silent {
					_ = c.Kube.RenewNodeLease(ctx, name, leaseDuration)
				}
			}
		}
	})
}

// Silence stops a Node's heartbeats.
func (c *Cluster) Silence(node string) { c.silent.Store(node, true) }

// Unsilence starts them again.
func (c *Cluster) Unsilence(node string) { c.silent.Delete(node) }

// Restore returns another cluster with copies of this one's Nodes, Leases, Services and cloud.conf, as if from an etcd
// snapshot taken now. The kubelets go on reporting to this one only. Give both controllers the same --owner.
func (c *Cluster) Restore() *Cluster {
	c.T.Helper()
	restored := c.Neighbour()
	restored.ConfigFile = c.ConfigFile
	var (
		ctx      = c.T.Context()
		nodes    corev1.NodeList
		leases   coordinationv1.LeaseList
		services corev1.ServiceList
	)
	c.must(c.Kube.Client.List(ctx, &nodes))
	c.must(c.Kube.Client.List(ctx, &leases, client.InNamespace(corev1.NamespaceNodeLease)))
	c.must(c.Kube.Client.List(ctx, &services))
	create := func(obj client.Object) {
		obj.SetResourceVersion("")
		obj.SetManagedFields(nil)
		c.must(restored.Kube.Client.Create(ctx, obj))
	}
	for _, node := range nodes.Items {
		restored.Silence(node.Name)
		create(&node)
	}
	for _, lease := range leases.Items {
		create(&lease)
	}
	for _, service := range services.Items {
		if status := service.Status; service.Spec.Type == corev1.ServiceTypeLoadBalancer {
			create(&service)
			service.Status = status
			c.must(restored.Kube.Client.Status().Update(ctx, &service))
		}
	}
	return restored
}

// AwaitHeartbeat waits until a Node's Lease has been renewed, which a running controller needs to see before it trusts the Node.
func (c *Cluster) AwaitHeartbeat(node string) {
	c.T.Helper()
	versions := map[string]bool{}
	c.Cloud.Eventually(node+" has renewed its Lease", func() bool {
		var lease coordinationv1.Lease
		if err := c.Kube.Client.Get(c.T.Context(), client.ObjectKey{Namespace: corev1.NamespaceNodeLease, Name: node}, &lease); err == nil {
			versions[lease.ResourceVersion] = true
		}
		return len(versions) > 2
	})
}
