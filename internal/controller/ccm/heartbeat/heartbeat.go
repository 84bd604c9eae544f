// Package heartbeat finds the Nodes whose kubelets report to this API server.
//
// A heartbeat counts only if this process sees it arrive. A stored one proves nothing however recent it is, because it
// may have come with an etcd snapshot. This also means that no two clocks are compared.
package heartbeat

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	coordinationinformers "k8s.io/client-go/informers/coordination/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	nodeutil "k8s.io/component-helpers/node/util"

	"plumb.dev/plumb/internal/controller/ccm/liveness"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
)

const (
	// defaultLeaseDuration is the kubelet's.
	defaultLeaseDuration = 40 * time.Second
	// statusDuration is how long a Node's status counts when Leases cannot be read. Kubelets send it every 5 minutes.
	statusDuration = 6 * time.Minute
)

// Options configure a Monitor.
type Options struct {
	Client kubernetes.Interface
	// Nodes must not have been started.
	Nodes coreinformers.NodeInformer
	Log   *slog.Logger
	// DryRun goes by each Node's Ready condition, so that a preview need not wait for a heartbeat.
	DryRun bool
	// Changed is called when a Node begins to report.
	Changed func()
}

// Monitor follows the Nodes' Leases and statuses.
type Monitor struct {
	options Options
	nodes   listers.NodeLister
	// leases is not among the shared informers, because the process must start without the right to read them.
	leases cache.SharedIndexInformer

	mu sync.Mutex
	// heard outlasts a deleted Node, so that its server can still be removed from load balancers and routers.
	heard map[types.UID]heartbeat
}

type heartbeat struct {
	node    liveness.Node
	expires time.Time
}

// New returns a Monitor that has heard from no Node.
func New(options Options) *Monitor {
	m := &Monitor{
		options: options, nodes: options.Nodes.Lister(), heard: map[types.UID]heartbeat{},
		leases: coordinationinformers.NewLeaseInformer(options.Client, corev1.NamespaceNodeLease, 0, nil),
	}
	var warnOnce sync.Once
	// These fail only for an informer that has been started or stopped.
	_ = m.leases.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
		if !apierrors.IsForbidden(err) {
			cache.DefaultWatchErrorHandler(ctx, r, err)
			return
		}
		warnOnce.Do(func() {
			options.Log.Warn("This account may not watch the Nodes' Leases, so load balancers and routes wait up to 5 minutes " +
				"for a Node to report its status; apply deploy/ccm/rbac.yaml")
		})
	})
	_, _ = m.leases.AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
		m.leaseUpdated(before.(*coordinationv1.Lease), after.(*coordinationv1.Lease))
	}})
	_, _ = options.Nodes.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
		m.nodeUpdated(before.(*corev1.Node), after.(*corev1.Node))
	}})
	return m
}

// Run watches the Leases until ctx ends.
func (m *Monitor) Run(ctx context.Context) { m.leases.RunWithContext(ctx) }

func (m *Monitor) leaseUpdated(before, after *coordinationv1.Lease) {
	node, err := m.nodes.Get(after.Name)
	if err != nil || !before.Spec.RenewTime.Before(after.Spec.RenewTime) {
		return
	}
	duration := defaultLeaseDuration
	if seconds := after.Spec.LeaseDurationSeconds; seconds != nil {
		duration = time.Duration(*seconds) * time.Second
	}
	m.record(node, duration)
}

func (m *Monitor) nodeUpdated(before, after *corev1.Node) {
	was, is := reportedCondition(before), reportedCondition(after)
	sent := is != nil && (was == nil || was.LastHeartbeatTime.Before(&is.LastHeartbeatTime))
	switch {
	case !sent:
		m.record(after, 0)
	case m.leases.HasSynced():
		m.record(after, defaultLeaseDuration)
	default:
		m.record(after, statusDuration)
	}
}

// reportedCondition returns the Ready condition, unless kube-controller-manager wrote it in the kubelet's place.
func reportedCondition(node *corev1.Node) *corev1.NodeCondition {
	_, ready := nodeutil.GetNodeCondition(&node.Status, corev1.NodeReady)
	if ready == nil || ready.Status == corev1.ConditionUnknown {
		return nil
	}
	return ready
}

// record notes a Node's present identity, and that it counts as reporting for at least the duration.
func (m *Monitor) record(node *corev1.Node, duration time.Duration) {
	now := time.Now()
	m.mu.Lock()
	last := m.heard[node.UID]
	next := heartbeat{identify(node), now.Add(duration)}
	if last.expires.After(next.expires) {
		next.expires = last.expires
	}
	m.heard[node.UID] = next
	m.mu.Unlock()

	isNews := !last.expires.After(now) || last.node != next.node
	if isNews && next.expires.After(now) {
		m.options.Changed()
	}
}

func identify(node *corev1.Node) liveness.Node {
	identity := liveness.Node{ServerID: liveness.ServerID(node.Spec.ProviderID), SystemUUID: node.Status.NodeInfo.SystemUUID}
	// Networks can overlap, so a Node that is about to get its provider id is not identified by its address.
	i := slices.IndexFunc(node.Status.Addresses, func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeInternalIP })
	if node.Spec.ProviderID == "" && !nodes.Uninitialized(node) && i >= 0 {
		identity.Address = node.Status.Addresses[i].Address
	}
	return identity
}

// Reporting returns the Nodes whose latest heartbeat has not expired, in a fixed order.
func (m *Monitor) Reporting() []liveness.Node {
	var reporting []liveness.Node
	if m.options.DryRun {
		reporting = m.reportingByCondition()
	} else {
		reporting = m.reportingByHeartbeat()
	}
	slices.SortFunc(reporting, func(a, b liveness.Node) int {
		return cmp.Or(cmp.Compare(a.ServerID, b.ServerID), cmp.Compare(a.SystemUUID, b.SystemUUID), cmp.Compare(a.Address, b.Address))
	})
	return reporting
}

func (m *Monitor) reportingByCondition() (reporting []liveness.Node) {
	all, _ := m.nodes.List(labels.Everything()) // A cache cannot fail.
	for _, node := range all {
		if reportedCondition(node) != nil {
			reporting = append(reporting, identify(node))
		}
	}
	return reporting
}

func (m *Monitor) reportingByHeartbeat() (reporting []liveness.Node) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	for uid, h := range m.heard {
		if h.expires.After(now) {
			reporting = append(reporting, h.node)
		} else {
			delete(m.heard, uid)
		}
	}
	return reporting
}

// Hold times how long writes have been held back because no member or next hop reports. See package liveness.
type Hold struct{ since time.Time }

// Set says whether writes are held now.
func (h *Hold) Set(held bool) {
	if !held {
		h.since = time.Time{}
	} else if h.since.IsZero() {
		h.since = time.Now()
	}
}

// Overdue reports whether the hold deserves a warning. Everything is held from the start of the process until the
// first heartbeat, which kubelets send every 10 s. A dry run waits for none.
func (h *Hold) Overdue(dryRun bool) bool {
	return !h.since.IsZero() && (dryRun || time.Since(h.since) > 20*time.Second)
}
