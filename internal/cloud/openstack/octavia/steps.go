package octavia

import (
	"context"
	"slices"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
)

// writer works out the steps that could be taken next in one load balancer, the most useful first.
type writer struct {
	*cloud
	features Features
	id       string
	have     balancer
}

func one(take func(context.Context) error) []step { return []step{{take: take}} }

func refuse(format string, args ...any) []step {
	return one(func(context.Context) error { return refusal(format, args...) })
}

func (w writer) reconcileListener(have *listener, want listener) []step {
	successor := w.reusablePool(want)
	switch {
	case have == nil:
		if steps := w.deleteConflictingMonitor(want); len(steps) > 0 {
			return steps
		}
		return one(func(ctx context.Context) error { return w.createListener(ctx, want, successor) })
	case have.Protocol != want.Protocol:
		return append(w.rebuild(*have, want, successor), w.keepMembers(*have, want)...)
	}

	var steps []step
	var p patch
	if body := p.listener(*have, want); len(p.changes) > 0 {
		steps = append(steps, step{w.updateListener(*have, body), p.onlyRepairs()})
	}
	unused := slices.DeleteFunc(slices.Clone(have.unusedPools), func(p *pool) bool { return p == successor })
	switch old := have.pool; {
	case want.pool == nil && old != nil && old.shared:
		steps = append(steps, w.attach(*have, "")...)
	case want.pool == nil && old != nil:
		unused = append(unused, old)
	case want.pool == nil:
	case old == nil && successor == nil:
		steps = slices.Concat(steps, w.deletePools(w.have.unusedPoolsOf(want)), w.createPool(want.pool, have.ID))
	case old == nil:
		steps = append(steps, w.attach(*have, successor.ID)...)
	case old.Protocol != want.pool.Protocol:
		steps = slices.Concat(steps, w.replacePool(*have, want, successor), w.keepMembers(*have, want))
	case old.listenerKey != want.key() && ((successor != nil && successor.listenerKey != "") || (old.shared && len(poolDifferences(old, want.pool)) > 0)):
		// Someone has pointed the listener at another's pool.
		steps = append(steps, w.replacePool(*have, want, successor)...)
	default:
		steps, unused = append(steps, w.reconcilePool(old, want)...), have.unusedPools
	}
	return append(steps, w.deletePools(unused)...)
}

// unusedPoolsOf returns the unused pools that were created for a listener: by Plumb, or under the name that its pool is to have.
func (b balancer) unusedPoolsOf(want listener) []*pool {
	return slices.DeleteFunc(slices.Clone(b.unusedPools), func(p *pool) bool { return !want.owns(p) })
}

func (l listener) owns(p *pool) bool {
	return p.listenerKey == l.key() || (p.listenerKey == "" && l.pool != nil && p.Name != "" && p.Name == l.pool.Name)
}

// reusablePool returns an unused pool that can become the listener's, or nil.
func (w writer) reusablePool(want listener) *pool {
	for _, p := range w.have.unusedPoolsOf(want) {
		if want.pool != nil && p.Protocol == want.pool.Protocol {
			return p
		}
	}
	return nil
}

// prepare creates and fills a listener's next pool beside the one in service. It returns no step once that is ready.
func (w writer) prepare(want listener, successor *pool) []step {
	if successor == nil {
		return w.createPool(want.pool, "")
	}
	return w.reconcilePool(successor, want)
}

func (w writer) replacePool(have, want listener, successor *pool) []step {
	if steps := w.prepare(want, successor); len(steps) > 0 {
		return steps
	}
	if old := have.pool; old.Protocol != want.pool.Protocol && old.listenerKey == "" && !old.shared {
		// Once unused, it could not be told from a pool of someone else's.
		return w.deletePools([]*pool{old})
	}
	return w.attach(have, successor.ID)
}

// rebuild clears the way for a listener of another protocol, as far as that is sure to be accepted.
func (w writer) rebuild(have, want listener, successor *pool) []step {
	old := have.pool
	kept := old != nil && want.pool != nil && old.Protocol == want.pool.Protocol && want.owns(old) && !old.shared
	var steps []step
	if want.pool != nil && !kept {
		steps = w.prepare(want, successor)
	}
	switch {
	case len(steps) > 0:
	case old != nil && !kept && old.listenerKey == "" && !old.shared:
		steps = w.deletePools([]*pool{old})
	default:
		steps = w.deleteFrom(listeners, have.ID)
	}
	return one(func(ctx context.Context) error {
		if err := w.checkSuccessor(ctx, want); err != nil {
			return err
		}
		return takeOne(ctx, steps)
	})
}

// keepMembers keeps a pool that is to be replaced up to date, for as long as its replacement is refused.
func (w writer) keepMembers(have, want listener) []step {
	if have.pool == nil || want.pool == nil || have.pool.shared {
		return nil
	}
	return w.reconcileMembers(have.pool, want)
}

// remove deletes a listener last, because Octavia would leave its pool behind. An L7 policy can keep the pool.
func (w writer) remove(l listener) []step {
	steps := w.deletePools(l.unusedPools)
	if l.pool != nil && !l.pool.shared {
		steps = append(steps, w.deletePools([]*pool{l.pool})...)
	}
	return append(steps, w.deleteFrom(listeners, l.ID)...)
}

// reconcilePool brings a pool, its members and its monitor to what the listener's spec says of them.
func (w writer) reconcilePool(have *pool, want listener) []step {
	steps := append(w.reconcileMembers(have, want), w.reconcileMonitor(have, want.pool.monitor)...)
	var p patch
	body := p.pool(have, want.pool)
	// A pool that the provider has left pending locks its members and its monitor until it is written to.
	if len(p.changes) == 0 && (len(steps) == 0 || !have.pending()) {
		return steps
	}
	return slices.Insert(steps, 0, step{repairs: p.onlyRepairs(), take: func(ctx context.Context) error {
		if err := refuseUnmet(w.features.tagging(body.Tags)); err != nil {
			return err
		}
		return client.Put(ctx, w.session.LoadBalancer, pools.one(have.ID), pools.key, body)
	}})
}

func (w writer) reconcileMembers(have *pool, want listener) []step {
	changes := compareMembers(have, want.pool.wanted)
	if changes.none() {
		return nil
	}
	return []step{{repairs: changes.onlyRepairs(), take: func(ctx context.Context) error {
		return w.writeMembers(ctx, have, want.pool.wanted, want.serial)
	}}}
}

func (w writer) reconcileMonitor(in *pool, want *monitor) []step {
	have, s := in.monitor, w.session.LoadBalancer
	switch {
	case have == nil && want == nil:
		return nil
	case have == nil:
		body := want.request()
		body.PoolID = in.ID
		return one(func(ctx context.Context) error { return client.Post(ctx, s, monitors.path(), monitors.key, body) })
	}
	var p patch
	var body monitorBody
	retyped := have.typeName() != want.typeName()
	if !retyped {
		body = p.monitor(have, want)
	}
	switch {
	case !retyped && len(p.changes) == 0:
		return nil
	case have.stuck():
		return refuse("the monitor %s is stuck in %s; delete its pool to have both recreated", have.ID, have.Status)
	case retyped:
		return w.deleteFrom(monitors, have.ID)
	}
	return []step{{repairs: p.onlyRepairs(), take: func(ctx context.Context) error {
		return client.Put(ctx, s, monitors.one(have.ID), monitors.key, body)
	}}}
}

func (w writer) createListener(ctx context.Context, l listener, with *pool) error {
	body := l.request()
	body.ParentID = w.id
	if with != nil {
		body.PoolID = &kind.Nullable[string]{Value: with.ID}
	}
	if err := w.features.checkListener(body); err != nil {
		return err
	}
	return client.Post(ctx, w.session.LoadBalancer, listeners.path(), listeners.key, body)
}

func (w writer) updateListener(l listener, body listenerBody) func(context.Context) error {
	return func(ctx context.Context) error {
		if err := w.features.checkListener(body); err != nil {
			return err
		}
		return client.Put(ctx, w.session.LoadBalancer, listeners.one(l.ID), listeners.key, body)
	}
}

func (w writer) attach(l listener, poolID string) []step {
	return one(w.updateListener(l, listenerBody{partBody: partBody{Up: true}, PoolID: &kind.Nullable[string]{Value: poolID}}))
}

// createPool creates a listener's pool, or without a listener's id, one that is not in service yet.
func (w writer) createPool(p *pool, listenerID string) []step {
	body := p.request()
	body.ListenerID = listenerID
	if listenerID == "" {
		body.ParentID = w.id
	}
	return one(func(ctx context.Context) error {
		if err := refuseUnmet(w.features.tagging(body.Tags)); err != nil {
			return err
		}
		return client.Post(ctx, w.session.LoadBalancer, pools.path(), pools.key, body)
	})
}

func (w writer) deletePools(unused []*pool) (steps []step) {
	for _, p := range unused {
		if w.hasMonitorBug() && p.monitor != nil && !p.monitor.stuck() {
			steps = append(steps, w.deleteFrom(monitors, p.monitor.ID)...)
		} else {
			steps = append(steps, w.deleteFrom(pools, p.ID)...)
		}
	}
	return steps
}

func (w writer) deleteFrom(c collection, id string) []step {
	return one(func(ctx context.Context) error { return w.session.LoadBalancer.Delete(ctx, c.one(id)) })
}
