package operator

import (
	"maps"
	"slices"
	"sync"

	"plumb.dev/plumb/internal/engine"
)

// approvals are the plans that someone has approved by their digest, each under the object that was annotated.
// One can cover other objects too, as a subnet's replacement does its ports'.
type approvals struct {
	mu    sync.Mutex
	plans map[engine.Key]approval
}

type approval struct {
	consent engine.Consent
	roots   []engine.Key
}

// grant reports whether the approval is new.
func (a *approvals) grant(root engine.Key, plan []*engine.Change) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, granted := a.plans[root]; granted {
		return false
	}
	var roots []engine.Key
	for _, c := range plan {
		roots = append(roots, c.Root)
	}
	if a.plans == nil {
		a.plans = map[engine.Key]approval{}
	}
	a.plans[root] = approval{engine.Reviewed(plan, engine.Approval{All: true}), roots}
	return true
}

func (a *approvals) allow(act engine.Act) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, plan := range a.plans {
		if plan.consent(act) {
			return true
		}
	}
	return false
}

func (a *approvals) drop(root engine.Key) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.plans, root)
}

// expire ends the approvals whose plans have been carried out.
func (a *approvals) expire(settled func(root engine.Key) bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.plans, func(_ engine.Key, plan approval) bool {
		return !slices.ContainsFunc(plan.roots, func(root engine.Key) bool { return !settled(root) })
	})
}
