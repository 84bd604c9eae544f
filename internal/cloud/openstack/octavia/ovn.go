package octavia

import (
	"context"
	"slices"

	"plumb.dev/plumb/internal/engine"
)

// This file holds what keeps the ovn provider's faults from doing lasting harm.

const ovn = "ovn"

var errOVNProtocol = refusal("the ovn provider has only TCP, UDP and SCTP listeners")

// suitsOVN reports whether a listener asks for nothing that the provider is known to refuse.
func (l listener) suitsOVN() bool {
	return l.Protocol == transport(l.Protocol) && restriction(l.CIDRs) == nil
}

func (p *pool) suitsOVN(l listener) bool {
	return p == nil || (p.Protocol == l.Protocol && p.Method == "SOURCE_IP_PORT" && p.Persistence.Type == "")
}

// stuck reports whether the provider never created a monitor. Any write to it leaves the load balancer pending for good.
func (m *monitor) stuck() bool { return m.Status == "PENDING_CREATE" }

// hasMonitorBug reports whether the provider may be one that leaves the load balancer pending for good
// when a listener is added beside a monitor of the same transport, or beside one that went with its pool.
func (w writer) hasMonitorBug() bool { return w.have.Provider == ovn && !w.features.fixedOVN }

// deleteConflictingMonitor deletes a monitor that a new listener would trip over, which a later step puts back.
// It returns no step once there is none.
func (w writer) deleteConflictingMonitor(want listener) []step {
	if !w.hasMonitorBug() || !want.suitsOVN() {
		return nil
	}
	var inTheWay []*monitor
	for _, p := range w.have.pools {
		if p.monitor == nil || p.monitor.stuck() || p.Protocol != want.Protocol {
			continue
		}
		if !w.isKept(p, want) {
			return refuse("this cloud's ovn provider cannot add a listener beside the monitor %s, which is not Plumb's; delete that for the time being", p.monitor.ID)
		}
		inTheWay = append(inTheWay, p.monitor)
	}
	if len(inTheWay) == 0 {
		return nil
	}
	return one(func(ctx context.Context) error {
		// No monitor is deleted for a listener that the quota has no room for. Octavia looks at that before it finds a port taken.
		if i := slices.IndexFunc(w.have.Listeners, func(l listener) bool { return l.Protocol == want.Protocol }); i >= 0 {
			want.Port = w.have.Listeners[i].Port
			if err := busy(w.createListener(ctx, want, nil)); engine.ClassOf(err) != engine.Conflict {
				return err
			}
		}
		return w.session.LoadBalancer.Delete(ctx, monitors.one(inTheWay[0].ID))
	})
}

// isKept reports whether a pool is one that Plumb created, or that is declared together with want.
func (w writer) isKept(p *pool, want listener) bool {
	return p.listenerKey != "" || want.owns(p) || slices.ContainsFunc(w.have.Listeners, func(l listener) bool {
		return l.pool == p && slices.Contains(want.siblings, l.key())
	})
}
