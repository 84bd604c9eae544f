package operator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/controller/operator/clusterapi"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/recovery"
)

func (o *operator) syncForEver(ctx context.Context) {
	for {
		began := time.Now()
		if err := recovery.Do(func() { o.sync(ctx) }); err != nil {
			time.AfterFunc(5*o.Timing.PollInterval, o.wake.Send)
		}
		// Resting gathers a burst of events into one sync.
		time.Sleep(min(time.Since(began), o.Timing.PollInterval))
		select {
		case <-ctx.Done():
			return
		case <-o.wake:
		case <-time.After(o.Timing.ResyncPeriod):
		}
	}
}

// world is all objects at one moment, and the terms that a sync has found for each.
type world struct {
	view    *clusterapi.View
	objects []*tracked
	// providers gives the object that declares a key, itself or as one of its parts.
	providers map[engine.Key]*tracked
	terms     map[*tracked]*terms
	// credentials has an entry for each object whose credentials are known.
	credentials map[*tracked]credentialsKey
	// doubtful is an object whose needs cannot be read. While there is one, nothing is let go as unneeded.
	doubtful engine.Key
}

// sync tells the loops what is wanted. It looks at all objects together, so the order of events cannot matter.
func (o *operator) sync(ctx context.Context) *world {
	o.secrets.beginSync()
	w := o.survey(ctx)
	o.assignScopes(ctx, w)
	w.refuseRivals()
	o.decideFates(ctx, w)
	w.guardDeletions()
	if !o.DryRun {
		o.orphanClaims(ctx, w)
		if err := recovery.Call(func() error { return o.upkeep(ctx, w) }); err != nil && ctx.Err() == nil {
			o.Log.Warn("writing to a Secret, a template or a claim failed, and will be tried again", "error", err)
			time.AfterFunc(5*o.Timing.PollInterval, o.wake.Send)
		}
	}
	o.withdraw(w)
	o.place(ctx, w)
	return w
}

// declaration is what is known of an object's spec until its request or its inputs change.
type declaration struct {
	request
	inheritance
	inputs     string
	secrets    []types.NamespacedName
	wants      []engine.Key
	references []engine.Key
	imports    bool
}

func (o *operator) survey(ctx context.Context) *world {
	o.mu.Lock()
	all := slices.SortedFunc(maps.Values(o.objects), func(a, b *tracked) int { return a.key.Compare(b.key) })
	o.mu.Unlock()

	w := &world{
		view: o.view(ctx), providers: make(map[engine.Key]*tracked, len(all)), terms: make(map[*tracked]*terms, len(all)),
		credentials: make(map[*tracked]credentialsKey, len(all)),
	}
	for _, t := range all {
		obj := t.object()
		t.request = requestOf(obj)
		if t.request.deleting && !t.request.finalized {
			continue
		}
		t.current = obj
		err := recovery.Do(func() { o.refreshDeclaration(ctx, w, t) })
		w.objects, w.terms[t] = append(w.objects, t), &terms{
			request: t.request, inheritance: t.declared.inheritance, inputs: t.declared.inputs,
			ignored: t.binding.External || !clusterapi.Watched(obj, o.WatchFilter),
		}
		if err != nil {
			w.terms[t].stall, w.terms[t].binding = panicked, t.binding
		}
		for _, key := range t.declared.wants {
			if first := w.providers[key]; first == nil || t.current.GetCreationTimestamp().Time.Before(first.current.GetCreationTimestamp().Time) {
				w.providers[key] = t
			}
		}
	}
	return w
}

// refreshDeclaration binds the object, and expands it again if anything that it depends on has changed.
func (o *operator) refreshDeclaration(ctx context.Context, w *world, t *tracked) {
	if binding := w.view.Bind(t.current); (binding.Member || t.binding.Member) && !reflect.DeepEqual(binding, *t.binding) {
		t.binding = new(binding)
	}
	t.current = t.binding.Bound(t.current)
	if t.declared.request != t.request || t.declared.inputs != o.digests(ctx, t.declared.secrets) || t.declared.inheritance != w.inheritanceOf(t) {
		o.expand(ctx, w, t)
	}
}

func (w *world) inheritanceOf(t *tracked) inheritance {
	return inheritance{w.templateVersion(t.current), t.binding}
}

// expand also notes what the object declares. The root is not kept: the loop has it.
func (o *operator) expand(ctx context.Context, w *world, t *tracked) engine.Root {
	d := declaration{request: t.request, inheritance: w.inheritanceOf(t)}
	secrets := func(namespace, name string) (map[string][]byte, bool) {
		key := types.NamespacedName{Namespace: namespace, Name: name}
		if !slices.Contains(d.secrets, key) {
			d.secrets = append(d.secrets, key)
		}
		s := o.secrets.get(ctx, key)
		return s.data, s.err == nil
	}
	root := object.Expand(t.current, object.Inputs{Secrets: secrets, Templates: w.template}).Root
	t.binding.Amend(&root)
	d.inputs, d.references = o.digests(ctx, d.secrets), engine.References(o.offline, root)
	for _, want := range root.Wants {
		d.wants = append(d.wants, want.Key)
		d.imports = d.imports || (want.Key == t.key && want.Mode == engine.Import)
	}
	t.declared = d
	return root
}

func (o *operator) digests(ctx context.Context, names []types.NamespacedName) (digests string) {
	for _, name := range names {
		digests += o.secrets.get(ctx, name).digest + "."
	}
	return digests
}

// assignScopes finds each object's loop, or why it has none.
func (o *operator) assignScopes(ctx context.Context, w *world) {
	loaded, users := map[credentialsKey]*credentials{}, map[credentialsKey][]*tracked{}
	for _, t := range w.objects {
		var key credentialsKey
		var problem stall
		if err := recovery.Do(func() { key, problem = o.credentialsOf(w, t) }); err != nil {
			problem = panicked
		}
		if problem == (stall{}) {
			w.credentials[t] = key
		} else if problem.reason == api.ReasonTransientError && t.request.finalized && t.key.Kind != object.ClusterKind {
			w.doubtful = t.key
		}
		switch {
		case w.terms[t].ignored, w.terms[t].stall == panicked:
		case problem != stall{}:
			w.terms[t].stall = problem
		default:
			users[key] = append(users[key], t)
		}
	}
	for key, objects := range users {
		c, err := recovery.Get(func() (*credentials, error) { return o.load(ctx, key, o.credentials[key]), nil })
		if err != nil {
			c = &credentials{reason: api.ReasonTransientError, err: err}
		}
		loaded[key], c.scope = c, nil
		var problem stall
		if c.err != nil {
			problem = stall{c.reason, c.err.Error()}
		} else {
			c.scope = o.scopeFor(ctx, c.account)
			login := c.scope.login.Load()
			if login == nil {
				continue
			}
			if login.err != nil {
				problem = stall{api.ReasonTransientError, login.err.Error()}
			}
		}
		if problem == (stall{}) {
			// A new object waits until all that it will need to log in and clean up is sure to stay.
			unguarded := o.secrets.unguarded(o.guardedSecret(key))
			objects = slices.DeleteFunc(objects, func(t *tracked) bool {
				return !o.DryRun && !t.request.finalized && (unguarded || w.templateIsUnguarded(t.current))
			})
			w.admit(c.scope, objects)
			continue
		}
		for _, t := range objects {
			w.terms[t].stall = problem
		}
	}
	o.credentials = loaded
}

// admit gives objects their scope, unless their status remembers another. In an empty project everything looks
// deleted, so if the credentials suit none that remember one, the new objects are kept out as well.
func (w *world) admit(s *scope, objects []*tracked) {
	name, other, suits := s.loop().Name, "", false
	for _, t := range objects {
		if remembered := object.SyncStatus(t.current).Scope; remembered == name {
			suits = true
		} else if remembered != "" {
			other = remembered
		}
	}
	for _, t := range objects {
		remembered := object.SyncStatus(t.current).Scope
		if remembered == "" && !suits {
			remembered = other
		}
		if remembered == "" || remembered == name {
			w.terms[t].scope = s
			continue
		}
		w.terms[t].stall = stall{api.ReasonInvalidConfiguration, fmt.Sprintf(
			"the credentials are now for another %s (%s, not %s), so nothing is done; restore them", s.session().noun, name, remembered)}
	}
}

// refuseRivals settles a name that two objects in different loops want. Within one loop, the engine does.
func (w *world) refuseRivals() {
	for _, t := range w.objects {
		for _, key := range t.declared.wants {
			mine, first := w.terms[t], w.providers[key]
			if theirs := w.terms[first].scope; mine.scope != nil && mine.scope != theirs && !t.request.deleting {
				mine.scope = nil
				mine.stall = stall{api.ReasonInvalidConfiguration, fmt.Sprintf("the name %s is also used by %s; rename one of them", key, first.key)}
			}
		}
	}
}

// guardDeletions keeps what is still referred to. Objects that go together in one loop are left to the engine,
// which orders them by what the cloud shows, and so is not caught by references that form a circle.
func (w *world) guardDeletions() {
	// A machine needs its cluster's credentials to the last.
	clusters := map[engine.Key]engine.Key{}
	for _, t := range slices.Backward(w.objects) {
		if t.binding.Cluster != "" {
			clusters[engine.Key{Kind: object.ClusterKind, Namespace: t.key.Namespace, Name: t.binding.Cluster}] = t.key
		}
	}
	for _, t := range w.objects {
		if t.key.Kind == object.ClusterKind && t.request.deleting {
			w.terms[t].neededBy = cmp.Or(clusters[t.key], w.doubtful)
		}
		_, borrowsCredentials := t.current.(*api.RouterInterface)
		for _, key := range t.declared.references {
			target := w.providers[key]
			if target == nil || !target.request.deleting || w.terms[target].guarded() {
				continue
			}
			// Releasing a resource takes it from nobody, so only the need for its credentials holds that up.
			lendsCredentials := borrowsCredentials && key.Kind == kind.Router
			if w.terms[target].fate == engine.Released && !lendsCredentials {
				continue
			}
			// Groups that name each other may go in either order, and must not each wait for the other.
			elsewhere := w.terms[t].scope != w.terms[target].scope && t.key.Kind != target.key.Kind
			if !t.request.deleting || target.declared.imports || borrowsCredentials || elsewhere {
				w.terms[target].neededBy = t.key
			}
		}
	}
}
