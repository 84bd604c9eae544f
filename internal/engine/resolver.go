package engine

import (
	"cmp"
	"fmt"
	"strings"

	"plumb.dev/plumb/internal/engine/mark"
)

// idPrefix can begin no object's name.
const idPrefix = "id:"

// ByID returns a name that stands for the resource with this id, which is neither looked for nor waited for.
func ByID(id string) string {
	if id == "" {
		return ""
	}
	return idPrefix + id
}

// Reference is a spec's mention of another object.
type Reference struct {
	Key   Key
	Field string
	// Deferred references hold up updates but not the create, so they can form a cycle.
	Deferred bool
	// IsScope says that the object is the project or folder that holds the resource.
	IsScope bool
}

// Dangling returns the problem with a reference to an object that is not declared.
func (r Reference) Dangling(root Key, want *Want) Problem {
	problem := want.Problem(root, r.Field, fmt.Sprintf("no %s named %q is declared", r.Key.Kind, r.Key.Name))
	problem.Missing = r.Key
	return problem
}

// KindOrder lets the changes to another kind go first.
type KindOrder struct {
	Kind     string
	Deferred bool
	// Related is set by [Resolver.CreateAfterRelated].
	Related bool
}

// Objects answers the references of one spec.
type Objects interface {
	// Find returns the resource of the object, and its state as it is or will be.
	Find(Reference) (Ref, Erased)
	// Planned returns the state that a resource is to have, if the plan changes this field of it, or else nil.
	Planned(ref Ref, field string) Erased
}

// Resolved is a spec with its references answered.
type Resolved struct {
	// Desired is set unless the want is an import, and Matches if it is one by filter.
	Desired Erased
	Matches func(Resource[Erased]) bool
	Mark    mark.Mark
	// Scope is the id of the project or folder that the spec names, if it names one.
	Scope      string
	References []Reference
	After      []KindOrder
	Problems   []Problem
}

// Resolve runs a want's spec through its kind. If objects is nil, all references are pending.
func Resolve(kind *Driver, owner, ownScope string, root Key, want *Want, objects Objects) Resolved {
	r := &Resolver{want: want, root: root, ownScope: ownScope, objects: objects}
	r.result.Mark = mark.New(owner, want.Key, root)
	r.result.Mark.Retain = want.Retain
	switch {
	case want.Mode != Import:
		r.result.Desired = kind.Desired(want.Spec, r)
	case want.Spec != nil:
		r.result.Matches = kind.Match(want.Spec, r)
	}
	return r.result
}

// Resolver turns the names in a spec into resources. The calls on it are the want's dependencies,
// so these are never declared a second time.
type Resolver struct {
	want     *Want
	root     Key
	ownScope string
	objects  Objects
	states   map[Ref]Erased
	result   Resolved
}

func (r *Resolver) resolve(kind, name string, reference Reference) Ref {
	if name == "" {
		return Ref{}
	}
	if id, literal := strings.CutPrefix(name, idPrefix); literal {
		return RefTo(kind, id)
	}
	reference.Key = Key{Kind: kind, Namespace: r.want.Key.Namespace, Name: name}
	r.result.References = append(r.result.References, reference)
	if r.objects == nil {
		return PendingRef(reference.Key)
	}
	ref, state := r.objects.Find(reference)
	if r.states == nil {
		r.states = map[Ref]Erased{}
	}
	r.states[ref] = state
	return ref
}

// Ref resolves the object that field names. An empty name gives the zero Ref.
func (r *Resolver) Ref(field, kind, name string) Ref {
	return r.resolve(kind, name, Reference{Field: field})
}

// Refs resolves a list of names.
func (r *Resolver) Refs(field, kind string, names []string) []Ref {
	refs := make([]Ref, len(names))
	for i, name := range names {
		refs[i] = r.Ref(fmt.Sprintf("%s[%d]", field, i), kind, name)
	}
	return refs
}

// After lets the changes to another kind that are under way go first, where the spec shows no link.
func (r *Resolver) After(kind string) { r.result.After = append(r.result.After, KindOrder{Kind: kind}) }

// CreateAfterRelated is [Resolver.After] for the create alone. The create is also blocked by a stuck create or update of that kind
// which is related to it through other objects, as a router's interface is to a server whose port is on its subnet.
func (r *Resolver) CreateAfterRelated(kind string) {
	r.result.After = append(r.result.After, KindOrder{Kind: kind, Related: true})
}

// DeferredResolver declares dependencies that hold up updates but not the create.
type DeferredResolver struct{ r *Resolver }

// Deferred is for what is not sent at creation. Two objects may name each other in this way.
func (r *Resolver) Deferred() DeferredResolver { return DeferredResolver{r} }

// Ref is like [Resolver.Ref].
func (d DeferredResolver) Ref(field, kind, name string) Ref {
	return d.r.resolve(kind, name, Reference{Field: field, Deferred: true})
}

// After is like [Resolver.After].
func (d DeferredResolver) After(kind string) {
	d.r.result.After = append(d.r.result.After, KindOrder{Kind: kind, Deferred: true})
}

// Scope resolves the project or folder that field names. The loop's own is the zero Ref.
func (r *Resolver) Scope(field, kind, name string) Ref {
	ref := r.resolve(kind, name, Reference{Field: field, IsScope: true})
	r.Within(ref)
	if ref.ID == r.ownScope && ref.Pending == "" {
		return Ref{}
	}
	return ref
}

// Within says that the resource lives in the scope of something that it refers to.
func (r *Resolver) Within(scope Ref) { r.result.Scope = scope.ID }

// Name returns the name that the spec gives the resource, or else the object's.
func (r *Resolver) Name(given string) string { return cmp.Or(given, r.want.Key.Name) }

// Mark is the mark that the resource will carry.
func (r *Resolver) Mark() mark.Mark { return r.result.Mark }

// Refuse reports a value that cannot work. The message includes the fix.
func (r *Resolver) Refuse(field, message string) {
	r.result.Problems = append(r.result.Problems, r.want.Problem(r.root, field, message))
}

// StateOf returns the state of a resource that r has resolved: as it is, or if it is pending, as it will be.
// T is a pointer to the kind's state, or an interface that such a pointer has.
func StateOf[T any](r *Resolver, ref Ref) (state T, known bool) {
	state, known = r.states[ref].(T)
	return state, known
}

// PlannedStateOf is StateOf for a want that depends on one field of the resource. If the plan changes that field, it returns
// the state that the resource is to have, and the want waits for the change.
func PlannedStateOf[T any](r *Resolver, ref Ref, field string) (T, bool) {
	if r.objects != nil {
		if state, known := r.objects.Planned(ref, field).(T); known {
			return state, true
		}
	}
	return StateOf[T](r, ref)
}
