package openstack

import (
	"slices"
	"time"

	"plumb.dev/plumb/internal/controller/ccm/services/loadbalancer"
	"plumb.dev/plumb/internal/engine"
)

// reconciles finds in the loop's reports and writes what a controller with a work queue would count as one
// reconciliation: the time from when a Service has something to do until that is done or has failed.
type reconciles map[engine.Key]*reconcile

type reconcile struct {
	// began is zero between reconciliations.
	began     time.Time
	operation string
	// settled is the generation that last had nothing to do, if one had.
	settled *int64
	failing bool
	// open says that the Service is counted as unsettled.
	open bool
}

func (rs reconciles) report(r engine.Report) {
	if r.Root.Kind != loadbalancer.RootKind {
		return
	}
	if rs[r.Root] == nil {
		rs[r.Root] = &reconcile{}
	}
	c := rs[r.Root]
	if open := !r.Settled(); open && !c.open {
		unsettled.Inc()
	} else if !open && c.open {
		unsettled.Dec()
	}
	c.open = !r.Settled()
	has := func(statuses ...engine.Status) bool {
		return slices.ContainsFunc(r.Changes, func(c *engine.Change) bool { return slices.Contains(statuses, c.Status) })
	}
	known := c.settled != nil && *c.settled == r.Generation
	switch {
	case r.Intent != engine.Wanted:
		c.operation = "loadbalancer_delete"
	case known:
		c.operation = "loadbalancer_update"
	default:
		c.operation = "loadbalancer_ensure"
	}

	switch {
	case r.Settled():
		if !known || !c.began.IsZero() {
			c.end(false)
		}
		c.settled, c.failing = &r.Generation, false
		if r.Intent != engine.Wanted {
			delete(rs, r.Root)
		}
	case has(engine.Failing, engine.Invalid):
		if !c.failing {
			c.end(true)
		}
	case has(engine.Due, engine.Working) && c.began.IsZero():
		c.began = time.Now()
	}
}

func (rs reconciles) wrote(w engine.Write) {
	if w.Err == nil || engine.ClassOf(w.Err) == engine.Stale {
		return
	}
	for _, root := range append([]engine.Key{w.Change.Root}, w.Change.Claimants...) {
		if c := rs[root]; c != nil {
			c.end(true)
		}
	}
}

func (c *reconcile) end(failed bool) {
	var took time.Duration
	if !c.began.IsZero() {
		took = time.Since(c.began)
	}
	reconciled.count(c.operation, took, failed)
	c.began, c.failing = time.Time{}, failed
}
