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

func (o *operator) syncLoop(ctx context.Context) {
	for {
		began := time.Now()
		if err := recovery.Do(func() { o.sync(ctx) }); err != nil {
			time.AfterFunc(5*o.Timing.PollInterval, o.wake.Send)
		}
		// The pause gathers a burst of events into one sync.
		time.Sleep(min(time.Since(began), o.Timing.PollInterval))
		select {
		case <-ctx.Done():
			return
		case <-o.wake:
		case <-time.After(o.Timing.ResyncPeriod):
		}
	}
}

// syncPass is all objects at one moment, and what a sync has decided for each.
type syncPass struct {
	view    *clusterapi.View
	objects []*tracked
	// declaredBy gives the object that declares a key, itself or as one of its parts.
	declaredBy map[engine.Key]*tracked
	decisions  map[*tracked]*decision
	// credentials has an entry for each object whose credentials are known.
	credentials map[*tracked]credentialsKey
	// unreadable is an object whose needs cannot be read. While there is one, no finalizer is removed as unneeded.
	unreadable engine.Key
}

// sync brings the loops' roots up to date. It looks at all objects together, so the order of events cannot matter.
func (o *operator) sync(ctx context.Context) *syncPass {
	o.secrets.beginSync()
	pass := o.collect(ctx)
	o.assignScopes(ctx, pass)
	pass.rejectNameConflicts()
	o.decideIntents(ctx, pass)
	pass.blockDeletions()
	if !o.DryRun {
		o.orphanClaims(ctx, pass)
		if err := recovery.Call(func() error { return o.updateDependencies(ctx, pass) }); err != nil && ctx.Err() == nil {
			o.Log.Warn("writing to a Secret, a template or a claim failed, and will be tried again", "error", err)
			time.AfterFunc(5*o.Timing.PollInterval, o.wake.Send)
		}
	}
	o.unassign(pass)
	o.assignAll(ctx, pass)
	return pass
}

// declaration is what is known of an object's spec until its request or its inputs change.
type declaration struct {
	request
	inherited
	inputs     string
	secrets    []types.NamespacedName
	wants      []engine.Key
	references []engine.Key
	imports    bool
}

func (o *operator) collect(ctx context.Context) *syncPass {
	o.mu.Lock()
	all := slices.SortedFunc(maps.Values(o.objects), func(a, b *tracked) int { return a.key.Compare(b.key) })
	o.mu.Unlock()

	pass := &syncPass{
		view: o.view(ctx), declaredBy: make(map[engine.Key]*tracked, len(all)), decisions: make(map[*tracked]*decision, len(all)),
		credentials: make(map[*tracked]credentialsKey, len(all)),
	}
	for _, t := range all {
		obj := t.object()
		t.request = requestOf(obj)
		if t.request.deleting && !t.request.hasFinalizer {
			continue
		}
		t.current = obj
		err := recovery.Do(func() { o.refreshDeclaration(ctx, pass, t) })
		pass.objects, pass.decisions[t] = append(pass.objects, t), &decision{
			request: t.request, inherited: t.declared.inherited, inputs: t.declared.inputs,
			ignored: t.binding.External || !clusterapi.Watched(obj, o.WatchFilter),
		}
		if err != nil {
			pass.decisions[t].blocker, pass.decisions[t].binding = panicked, t.binding
		}
		for _, key := range t.declared.wants {
			if first := pass.declaredBy[key]; first == nil || t.current.GetCreationTimestamp().Time.Before(first.current.GetCreationTimestamp().Time) {
				pass.declaredBy[key] = t
			}
		}
	}
	return pass
}

// refreshDeclaration binds the object, and expands it again if anything that it depends on has changed.
func (o *operator) refreshDeclaration(ctx context.Context, pass *syncPass, t *tracked) {
	if binding := pass.view.Bind(t.current); (binding.Member || t.binding.Member) && !reflect.DeepEqual(binding, *t.binding) {
		t.binding = new(binding)
	}
	t.current = t.binding.Bound(t.current)
	if t.declared.request != t.request || t.declared.inputs != o.digests(ctx, t.declared.secrets) || t.declared.inherited != pass.inheritedBy(t) {
		o.expand(ctx, pass, t)
	}
}

func (pass *syncPass) inheritedBy(t *tracked) inherited {
	return inherited{pass.templateVersion(t.current), t.binding}
}

// expand also notes what the object declares. The root is not kept: the loop has it.
func (o *operator) expand(ctx context.Context, pass *syncPass, t *tracked) engine.Root {
	d := declaration{request: t.request, inherited: pass.inheritedBy(t)}
	secrets := func(namespace, name string) (map[string][]byte, bool) {
		key := types.NamespacedName{Namespace: namespace, Name: name}
		if !slices.Contains(d.secrets, key) {
			d.secrets = append(d.secrets, key)
		}
		s := o.secrets.get(ctx, key)
		return s.data, s.err == nil
	}
	root := object.Expand(t.current, object.Inputs{Secrets: secrets, Templates: pass.template}).Root
	t.binding.ExtendRoot(&root)
	d.inputs, d.references = o.digests(ctx, d.secrets), o.offline.ReferencedKeys(root)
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
func (o *operator) assignScopes(ctx context.Context, pass *syncPass) {
	loaded, users := map[credentialsKey]*credentials{}, map[credentialsKey][]*tracked{}
	for _, t := range pass.objects {
		var key credentialsKey
		var problem blocker
		if err := recovery.Do(func() { key, problem = o.credentialsOf(pass, t) }); err != nil {
			problem = panicked
		}
		if problem == (blocker{}) {
			pass.credentials[t] = key
		} else if problem.reason == api.ReasonTransientError && t.request.hasFinalizer && t.key.Kind != object.ClusterKind {
			pass.unreadable = t.key
		}
		switch {
		case pass.decisions[t].ignored, pass.decisions[t].blocker == panicked:
		case problem != blocker{}:
			pass.decisions[t].blocker = problem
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
		var problem blocker
		if c.err != nil {
			problem = blocker{c.reason, c.err.Error()}
		} else {
			c.scope = o.scopeFor(ctx, c.account)
			login := c.scope.login.Load()
			if login == nil {
				continue
			}
			if login.err != nil {
				problem = blocker{api.ReasonTransientError, login.err.Error()}
			}
		}
		if problem == (blocker{}) {
			// A new object waits until all that it will need to log in and clean up is sure to stay.
			secretUnprotected := o.secrets.needsInUseFinalizer(o.protectedSecret(key))
			objects = slices.DeleteFunc(objects, func(t *tracked) bool {
				return !o.DryRun && !t.request.hasFinalizer && (secretUnprotected || pass.templateNeedsFinalizer(t.current))
			})
			pass.assignScope(c.scope, objects)
			continue
		}
		for _, t := range objects {
			pass.decisions[t].blocker = problem
		}
	}
	o.credentials = loaded
}

// assignScope gives objects their scope, unless their status remembers another. In an empty project everything looks
// deleted, so if no object remembers this scope and one remembers another, the new objects are kept out as well.
func (pass *syncPass) assignScope(s *scope, objects []*tracked) {
	name, other, anyMatches := s.loop().Name, "", false
	for _, t := range objects {
		if remembered := object.SyncStatus(t.current).Scope; remembered == name {
			anyMatches = true
		} else if remembered != "" {
			other = remembered
		}
	}
	for _, t := range objects {
		remembered := object.SyncStatus(t.current).Scope
		if remembered == "" && !anyMatches {
			remembered = other
		}
		if remembered == "" || remembered == name {
			pass.decisions[t].scope = s
			continue
		}
		pass.decisions[t].blocker = blocker{api.ReasonInvalidConfiguration, fmt.Sprintf(
			"the credentials are now for another %s (%s, not %s), so nothing is done; restore them", s.session().noun, name, remembered)}
	}
}

// rejectNameConflicts resolves a name that two objects in different loops want. Within one loop, the engine does.
func (pass *syncPass) rejectNameConflicts() {
	for _, t := range pass.objects {
		for _, key := range t.declared.wants {
			mine, first := pass.decisions[t], pass.declaredBy[key]
			if theirs := pass.decisions[first].scope; mine.scope != nil && mine.scope != theirs && !t.request.deleting {
				mine.scope = nil
				mine.blocker = blocker{api.ReasonInvalidConfiguration, fmt.Sprintf("the name %s is also used by %s; rename one of them", key, first.key)}
			}
		}
	}
}

// blockDeletions keeps what is still referred to. Objects that are deleted together in one loop are left to the engine,
// which orders them by what the cloud shows, and so is not caught by references that form a circle.
func (pass *syncPass) blockDeletions() {
	// A machine needs its cluster's credentials to the last.
	clusters := map[engine.Key]engine.Key{}
	for _, t := range slices.Backward(pass.objects) {
		if t.binding.Cluster != "" {
			clusters[engine.Key{Kind: object.ClusterKind, Namespace: t.key.Namespace, Name: t.binding.Cluster}] = t.key
		}
	}
	for _, t := range pass.objects {
		if t.key.Kind == object.ClusterKind && t.request.deleting {
			pass.decisions[t].neededBy = cmp.Or(clusters[t.key], pass.unreadable)
		}
		_, borrowsCredentials := t.current.(*api.RouterInterface)
		for _, key := range t.declared.references {
			target := pass.declaredBy[key]
			if target == nil || !target.request.deleting || pass.decisions[target].deletionBlocked() {
				continue
			}
			// Releasing a resource takes it from nobody, so only the need for its credentials holds that up.
			lendsCredentials := borrowsCredentials && key.Kind == kind.Router
			if pass.decisions[target].intent == engine.Released && !lendsCredentials {
				continue
			}
			// Groups that name each other may be deleted in either order, and must not each wait for the other.
			elsewhere := pass.decisions[t].scope != pass.decisions[target].scope && t.key.Kind != target.key.Kind
			if !t.request.deleting || target.declared.imports || borrowsCredentials || elsewhere {
				pass.decisions[target].neededBy = t.key
			}
		}
	}
}
