package engine

import (
	"cmp"
	"fmt"
	"strings"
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

// need is a reference from one want to another.
type need struct {
	// key without a name stands for every want of its kind.
	key   Key
	field string
	// late needs hold up updates but not the create, so they can form a circle.
	late bool
	// scope says that the target is the project or folder that holds the resource.
	scope bool
}

// Resolver turns the names in a spec into resources. The calls made on it are the want's dependencies,
// so these are never declared a second time.
type Resolver struct {
	want *Want
	root Key
	mark Mark
	// scope is the loop's own; find is nil when no cloud has been read.
	scope string
	find  func(need) (Ref, any)
	// follow is nil too then. See [PlannedStateOf].
	follow func(ref Ref, field string) any

	needs []need
	// within is the id of the scope that the want names, if it names one.
	within   string
	problems []Problem
	states   map[Ref]any
}

func (r *Resolver) resolve(kind, name string, n need) Ref {
	if name == "" {
		return Ref{}
	}
	if id, literal := strings.CutPrefix(name, idPrefix); literal {
		return RefTo(kind, id)
	}
	n.key = Key{kind, r.want.Key.Namespace, name}
	r.needs = append(r.needs, n)
	if r.find == nil {
		return Ref{Kind: kind, Pending: name}
	}
	ref, state := r.find(n)
	if r.states == nil {
		r.states = map[Ref]any{}
	}
	r.states[ref] = state
	return ref
}

// Ref resolves the object that field names. An empty name gives the zero Ref.
func (r *Resolver) Ref(field, kind, name string) Ref {
	return r.resolve(kind, name, need{field: field})
}

// Refs resolves a list of names.
func (r *Resolver) Refs(field, kind string, names []string) []Ref {
	refs := make([]Ref, len(names))
	for i, name := range names {
		refs[i] = r.Ref(fmt.Sprintf("%s[%d]", field, i), kind, name)
	}
	return refs
}

// LateRef is Ref for a value that is not sent at creation. Two objects may name each other in this way.
func (r *Resolver) LateRef(field, kind, name string) Ref {
	return r.resolve(kind, name, need{field: field, late: true})
}

// After lets the changes to another kind that are under way go first, where the spec shows no link.
func (r *Resolver) After(kind string) { r.needs = append(r.needs, need{key: Key{Kind: kind}}) }

// UpdateAfter is After for updates alone.
func (r *Resolver) UpdateAfter(kind string) {
	r.needs = append(r.needs, need{key: Key{Kind: kind}, late: true})
}

// Scope resolves the project or folder that field names. The loop's own is the zero Ref.
func (r *Resolver) Scope(field, kind, name string) Ref {
	ref := r.resolve(kind, name, need{field: field, scope: true})
	r.Within(ref)
	if ref.ID == r.scope && ref.Pending == "" {
		return Ref{}
	}
	return ref
}

// Name returns the name that the spec gives the resource, or else the object's.
func (r *Resolver) Name(given string) string { return cmp.Or(given, r.want.Key.Name) }

// Within says that the resource lives in the scope of something that it refers to.
func (r *Resolver) Within(scope Ref) { r.within = scope.ID }

// Mark is the mark that the resource will carry.
func (r *Resolver) Mark() Mark { return r.mark }

// Refuse reports a value that cannot work. The message includes the cure.
func (r *Resolver) Refuse(field, message string) {
	r.problems = append(r.problems, r.want.problem(r.root, field, message))
}

// StateOf returns the state of a resource that r has resolved: as it is, or if it is pending, as it will be.
// T is a pointer to the kind's state, or an interface that such a pointer has.
func StateOf[T any](r *Resolver, ref Ref) (state T, known bool) {
	state, known = r.states[ref].(T)
	return state, known
}

// PlannedStateOf is StateOf for a want that depends on one field of the resource. If the plan changes that field, it returns
// the state that the resource is to have, and the want waits for the change.
func PlannedStateOf[T any](r *Resolver, ref Ref, field string) (state T, known bool) {
	if r.follow != nil {
		state, known = r.follow(ref, field).(T)
		if known {
			return state, true
		}
	}
	return StateOf[T](r, ref)
}

// declare runs the want's spec through its kind, and returns the state or the filter that it asks for.
func (r *Resolver) declare(kind *Driver) (desired any, matches func(*resource) bool) {
	switch {
	case r.want.Mode != Import:
		return kind.desire(r.want.Spec, r), nil
	case r.want.Spec != nil:
		return nil, kind.match(r.want.Spec, r)
	default:
		return nil, nil
	}
}

func newResolver(owner string, root Key, want *Want) *Resolver {
	mark := MarkOf(owner, want.Key, root)
	mark.Retain = want.Retain
	return &Resolver{want: want, root: root, mark: mark}
}
