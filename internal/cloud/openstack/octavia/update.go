package octavia

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// update makes one write, after which Octavia takes no other until it has carried that out.
func (c *cloud) update(ctx context.Context, e *engine.Edit[balancer]) error {
	features, err := FeaturesOf(ctx, c.session)
	if err != nil {
		return err
	}
	w := writer{cloud: c, features: features, id: e.ID, have: e.State}
	// The stamp goes first, so that a listener has its record from before it is there until after it has gone.
	layout := e.Next.layOut(features, kind.StampFor(e, "listeners"))
	if !layout.Equal(e.State.stored) || e.Changed("name") || e.Changed("tags") || e.Changed("adminStateUp") {
		return busy(w.updateBalancer(ctx, e, layout))
	}

	var steps, edits []step
	for _, added := range engine.Added[listener](e, "listeners") {
		if next := withListenerInErrors(added.Item, w.reconcileListener(added.Replaces, added.Item)); added.Replaces == nil {
			steps = append(steps, next...)
		} else {
			edits = append(edits, next...)
		}
	}
	steps = append(steps, edits...)
	for _, removed := range engine.Removed[listener](e, "listeners") {
		steps = append(steps, withListenerInErrors(removed, w.remove(removed))...)
	}
	if e.Changed("leftoverPools") {
		steps = append(steps, w.deletePools(slices.DeleteFunc(slices.Clone(e.State.OrphanedPools), func(p *pool) bool { return e.Next.serves(p.listenerKey) }))...)
	}
	return takeOne(ctx, steps)
}

// step is one write that could be made now.
type step struct {
	take func(context.Context) error
	// repairs says that the step only tries to get a part out of ERROR. It may be accepted for ever, to no effect.
	repairs bool
}

// takeOne goes on to the next step when one fails, so that what Octavia refuses holds up nothing else.
func takeOne(ctx context.Context, steps []step) error {
	repairs := slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return !s.repairs })
	rand.Shuffle(len(repairs), func(i, j int) { repairs[i], repairs[j] = repairs[j], repairs[i] })
	var first error
	for _, s := range append(slices.DeleteFunc(steps, func(s step) bool { return s.repairs }), repairs...) {
		err := busy(s.take(ctx))
		if class := engine.ClassOf(err); err == nil || class == engine.Stale || class == engine.Transient {
			return err
		}
		first = cmp.Or(first, err)
	}
	return first
}

// withListenerInErrors has the steps' errors say which listener they concern.
func withListenerInErrors(l listener, steps []step) []step {
	return kind.Map(steps, func(s step) step {
		return step{repairs: s.repairs, take: func(ctx context.Context) error {
			if err := s.take(ctx); err != nil {
				return fmt.Errorf("listener %s: %w", l.key(), err)
			}
			return nil
		}}
	})
}

// locked matches the 409s for a load balancer that is pending, which only their text distinguishes from the others.
var locked = regexp.MustCompile(`(?i)load ?balancer \S+ is immutable|invalid state \S+ of loadbalancer`)

// busy turns a clash with someone else's write into a reason to read again.
func busy(err error) error {
	if engine.ClassOf(err) == engine.Conflict && locked.MatchString(err.Error()) {
		return &engine.Error{Class: engine.Stale, Message: err.Error()}
	}
	return err
}

// updateBalancer writes the load balancer's own settings and its stamp. Octavia cannot guard the write, and takes
// only the whole list of tags, so it is read just before.
func (w writer) updateBalancer(ctx context.Context, e *engine.Edit[balancer], layout kind.Layout) error {
	now, err := w.readBalancer(ctx, w.id)
	if err != nil {
		return err
	}
	_, tags, _, stored := kind.ReadStamp(now.Description, now.Tags)
	if !stored.Equal(w.have.stored) {
		return &engine.Error{Class: engine.Stale, Message: "the load balancer has changed since it was read"}
	}
	removed := engine.Removed[string](e, "tags")
	tags = slices.DeleteFunc(tags, func(tag string) bool { return slices.Contains(removed, tag) })
	tags = append(tags, kind.AddedItems[string](e, "tags")...)

	var p patch
	body := balancerBody{
		Name: exact(&p, "name", w.have.Name, e.Next.Name), Up: exact(&p, "adminStateUp", w.have.Up, e.Next.Up),
		Description: exact(&p, "description", stored.Description, layout.Description),
		Tags:        set(&p, "tags", now.Tags, append(tags, layout.Tags()...)),
	}
	if err := w.features.checkBalancer(body); err != nil || len(p.changes) == 0 {
		return err
	}
	return client.Put(ctx, w.session.LoadBalancer, balancers.one(w.id), balancers.key, body)
}

// delete takes the parts along, or where it is not to, deletes one of them. Those of a failed load balancer are locked.
func (c *cloud) delete(ctx context.Context, observed engine.Resource[balancer]) error {
	b, s := observed.State, c.session.LoadBalancer
	if !b.PartByPart || observed.Phase == engine.Failed {
		return busy(s.Delete(ctx, balancers.one(observed.ID), client.Parameter("cascade", "true")))
	}
	var err error
	switch {
	case len(b.Listeners) > 0:
		err = s.Delete(ctx, listeners.one(b.Listeners[0].ID))
	case len(b.unusedPools) > 0:
		err = s.Delete(ctx, pools.one(b.unusedPools[0].ID))
	default:
		return busy(s.Delete(ctx, balancers.one(observed.ID)))
	}
	return cmp.Or(busy(kind.IgnoreNotFound(err)), engine.ErrPartDeleted)
}
