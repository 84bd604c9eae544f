package operator

import (
	"context"
	"slices"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/recovery"
)

// looping returns the scope whose loop is to have the object. That takes the finalizer, or its deletion could be
// missed; but not while it is only read.
func (o *operator) looping(t terms) *scope {
	if t.finalized || t.suspended() || o.DryRun {
		return t.scope
	}
	return nil
}

// withdraw takes from each loop the objects that have left it, and closes the scopes that nobody uses.
func (o *operator) withdraw(w *world) {
	used := map[*scope]bool{}
	for _, c := range o.credentials {
		used[c.scope] = true
	}
	for _, s := range o.scopes {
		s.draining = false
	}
	for key, t := range o.placed {
		_, was, _ := t.state()
		next := w.terms[t]
		if next != nil && o.looping(*next) == was.scope {
			continue
		}
		// A create under way must end before another loop may find its resource absent.
		if next != nil {
			if was.scope.draining || !was.scope.drain() {
				*next, used[was.scope] = was.terms, true
				continue
			}
			t.AwaitCreate(was.scope.loop().CreatePendingUntil())
		}
		was.scope.loop().Forget(key)
		was.scope.approvals.drop(key)
		t.give(order{})
		delete(o.placed, key)
	}
	o.scopes = slices.DeleteFunc(o.scopes, func(s *scope) bool {
		if used[s] || !s.drain() {
			return false
		}
		o.close(s)
		return true
	})
}

// place tells the loops of every order that has changed.
func (o *operator) place(ctx context.Context, w *world) {
	references := o.references(w)
	for _, s := range o.scopes {
		for key := range s.references {
			if _, kept := references[s][key]; !kept {
				s.loop().Forget(referenceRoot(key))
			}
		}
	}
	for _, t := range w.objects {
		_, was, _ := t.state()
		if was.terms == *w.terms[t] {
			continue
		}
		if err := recovery.Do(func() { o.order(ctx, w, t, was) }); err != nil {
			o.suspendAfterPanic(t, *w.terms[t])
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

func (o *operator) order(ctx context.Context, w *world, t *tracked, was order) {
	defer o.rewrite(t.key)
	next := *w.terms[t]
	s := o.looping(next)
	if s == nil {
		t.give(order{terms: next})
		if o.DryRun && next.stall != (stall{}) && !o.Once {
			o.Log.Warn("cannot plan", "object", t.key.String(), "reason", next.stall.message)
		}
		return
	}
	if next.generation != was.generation || next.approved != was.approved || next.inputs != was.inputs || next.inheritance != was.inheritance {
		s.approvals.drop(t.key)
	}
	o.version++
	given := order{next, o.version}
	root := o.expand(ctx, w, t)
	root.Generation, root.Consent = given.version, t.consent(given, object.SettingsOf(t.current).ReportsDrift)
	root.CreatePendingUntil = t.CreatePendingUntil()
	if !next.guarded() {
		root.Intent = next.fate
	}
	t.give(given)
	// A changed template or zone is an edit, not drift, though the object's generation stays.
	if from := t.orderedFrom; from != nil && (from.template != next.template || !from.binding.SameSpec(next.binding)) {
		t.SettledGeneration.Store(0)
	}
	t.orderedFrom = &given.inheritance
	o.placed[t.key] = t
	s.loop().Set(root)
}

// panicked is the stall of an object that has caused a panic. Each sync tries it again.
var panicked = stall{api.ReasonTransientError, engine.ErrPanic.Error()}

// suspendAfterPanic takes an object out of its loop, which must not go on with an earlier spec.
func (o *operator) suspendAfterPanic(t *tracked, next terms) {
	if s := o.looping(next); s != nil {
		s.loop().Forget(t.key)
	}
	delete(o.placed, t.key)
	next.scope, next.stall = nil, panicked
	t.give(order{terms: next})
	o.rewrite(t.key)
}

// reference stands, in one loop, for an object that is not in it: most often one with other credentials.
type reference struct{ id string }

const referenceKind = "Reference"

func referenceRoot(key engine.Key) engine.Key {
	return engine.Key{Kind: referenceKind, Namespace: key.Namespace, Name: key.Kind + "." + key.Name}
}

func (r reference) root(key engine.Key) engine.Root {
	want := engine.Want{Key: key, Mode: engine.Import, ID: r.id, Elsewhere: true}
	if r.id == "" {
		want.MissingInput = "it has no resource yet"
	}
	return engine.Root{Key: referenceRoot(key), Wants: []engine.Want{want}}
}

func (o *operator) references(w *world) map[*scope]map[engine.Key]reference {
	references := map[*scope]map[engine.Key]reference{}
	for _, t := range w.objects {
		s := o.looping(*w.terms[t])
		for _, key := range t.declared.references {
			if target := w.providers[key]; s != nil && target != nil && o.looping(*w.terms[target]) != s {
				if references[s] == nil {
					references[s] = map[engine.Key]reference{}
				}
				references[s][key] = reference{target.idOf(key)}
			}
		}
	}
	return references
}
