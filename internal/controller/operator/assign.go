package operator

import (
	"context"
	"slices"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/recovery"
)

// targetScope returns the scope whose loop is to have the object, or nil. Unless the object is only read, it must have the
// finalizer first, or its deletion could be missed.
func (o *operator) targetScope(t decision) *scope {
	if t.hasFinalizer || t.pausedByClusterAPI() || o.DryRun {
		return t.scope
	}
	return nil
}

// unassign takes from each loop the objects that have left it, and closes the scopes that nobody uses.
func (o *operator) unassign(pass *syncPass) {
	used := map[*scope]bool{}
	for _, c := range o.credentials {
		used[c.scope] = true
	}
	for _, s := range o.scopes {
		s.draining = false
	}
	for key, t := range o.inLoops {
		_, was, _ := t.state()
		next := pass.decisions[t]
		if next != nil && o.targetScope(*next) == was.scope {
			continue
		}
		// A create under way must end before another loop may find its resource absent.
		if next != nil {
			if was.scope.draining || !was.scope.drain() {
				*next, used[was.scope] = was.decision, true
				continue
			}
			t.AwaitCreate(was.scope.loop().CreatePendingUntil())
		}
		was.scope.loop().Forget(key)
		was.scope.approvals.drop(key)
		t.setAssignment(assignment{})
		delete(o.inLoops, key)
	}
	o.scopes = slices.DeleteFunc(o.scopes, func(s *scope) bool {
		if used[s] || !s.drain() {
			return false
		}
		o.close(s)
		return true
	})
}

// assignAll gives the loops the root of every object whose decision has changed.
func (o *operator) assignAll(ctx context.Context, pass *syncPass) {
	references := o.references(pass)
	for _, s := range o.scopes {
		for key := range s.references {
			if _, kept := references[s][key]; !kept {
				s.loop().Forget(referenceRoot(key))
			}
		}
	}
	for _, t := range pass.objects {
		_, was, _ := t.state()
		if was.decision == *pass.decisions[t] {
			continue
		}
		if err := recovery.Do(func() { o.assign(ctx, pass, t, was) }); err != nil {
			o.suspendAfterPanic(t, *pass.decisions[t])
		}
	}
	for _, s := range o.scopes {
		for key, ref := range references[s] {
			if was, known := s.references[key]; !known || was != ref {
				s.loop().Set(ref.root(key))
			}
		}
		s.references = references[s]
		o.start(ctx, s)
	}
}

func (o *operator) assign(ctx context.Context, pass *syncPass, t *tracked, was assignment) {
	defer o.queueWrite(t.key)
	next := *pass.decisions[t]
	s := o.targetScope(next)
	if s == nil {
		t.setAssignment(assignment{decision: next})
		if o.DryRun && next.blocker != (blocker{}) && !o.Once {
			o.Log.Warn("cannot plan", "object", t.key.String(), "reason", next.blocker.message)
		}
		return
	}
	if next.generation != was.generation || next.approved != was.approved || next.inputs != was.inputs || next.inherited != was.inherited {
		s.approvals.drop(t.key)
	}
	o.version++
	assigned := assignment{next, o.version}
	root := o.expand(ctx, pass, t)
	root.Generation, root.Consent = assigned.version, t.consent(assigned, object.SettingsOf(t.current).ReportsDrift)
	root.CreatePendingUntil = t.CreatePendingUntil()
	if !next.deletionBlocked() {
		root.Intent = next.intent
	}
	t.setAssignment(assigned)
	// A changed template or zone is an edit, not drift, though the object's generation stays.
	if from := t.lastInherited; from != nil && (from.template != next.template || !from.binding.SameSpec(next.binding)) {
		t.SettledGeneration.Store(0)
	}
	t.lastInherited = &assigned.inherited
	o.inLoops[t.key] = t
	s.loop().Set(root)
}

// panicked is the blocker of an object that has caused a panic. Each sync tries it again.
var panicked = blocker{api.ReasonTransientError, engine.ErrPanic.Error()}

// suspendAfterPanic takes an object out of its loop, which must not go on with an earlier spec.
func (o *operator) suspendAfterPanic(t *tracked, next decision) {
	if s := o.targetScope(next); s != nil {
		s.loop().Forget(t.key)
	}
	delete(o.inLoops, t.key)
	next.scope, next.blocker = nil, panicked
	t.setAssignment(assignment{decision: next})
	o.queueWrite(t.key)
}

// reference represents, in one loop, an object that is not in it: most often one with other credentials.
type reference struct{ id string }

const referenceKind = "Reference"

func referenceRoot(key engine.Key) engine.Key {
	return engine.Key{Kind: referenceKind, Namespace: key.Namespace, Name: key.Kind + "." + key.Name}
}

func (r reference) root(key engine.Key) engine.Root {
	want := engine.Want{Key: key, Mode: engine.Import, Locator: engine.Locate(engine.Delegated, r.id)}
	if r.id == "" {
		want.MissingInput = "it has no resource yet"
	}
	return engine.Root{Key: referenceRoot(key), Wants: []engine.Want{want}}
}

func (o *operator) references(pass *syncPass) map[*scope]map[engine.Key]reference {
	references := map[*scope]map[engine.Key]reference{}
	for _, t := range pass.objects {
		s := o.targetScope(*pass.decisions[t])
		for _, key := range t.declared.references {
			if target := pass.declaredBy[key]; s != nil && target != nil && o.targetScope(*pass.decisions[target]) != s {
				if references[s] == nil {
					references[s] = map[engine.Key]reference{}
				}
				references[s][key] = reference{target.idOf(key)}
			}
		}
	}
	return references
}
