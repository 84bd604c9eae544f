package engine

import (
	"context"
	"slices"
)

// Kind is one sort of resource: P is its spec, F its import filter, and S the state in which the two sides
// are compared. A kind that can only be imported has just its Traits, Match, List and Get.
type Kind[P, F, S any] struct {
	Traits

	// Desired turns a spec into the state that it asks for, normalised as the cloud would. It is pure.
	Desired func(P, *Resolver) S
	// LateInitialize fills in, from what the cloud has, values that the spec left to the cloud. It is optional.
	LateInitialize func(want *S, have S)
	// Identify says what makes two resources the same to a person, the most telling first: usually the name.
	Identify func(S) []string
	// Elsewhere says that a resource with the declared identity is in another place, and so is not the one that is
	// meant. It is optional.
	Elsewhere func(want, have S) bool
	Fields    []Field[S]
	// Match turns an import filter into a test.
	Match func(F, *Resolver) func(Resource[S]) bool

	// List returns every resource in reach of the query, or an error: never a part.
	List func(context.Context, Query) ([]Resource[S], error)
	Get  func(ctx context.Context, id string) (Resource[S], error)
	// Create makes one request, which carries the stamp. Whatever it cannot set is the next pass's update.
	Create func(context.Context, S, Stamp) (Resource[S], error)
	// Bulk says whether a state may be created together with others, and CreateAll does that in one request: all or none,
	// with the results in order. Both are optional.
	Bulk      func(S) bool
	CreateAll func(context.Context, []S, []Stamp) ([]Resource[S], error)
	// Update takes the next step towards the edit, and never waits.
	Update func(context.Context, *Edit[S]) error
	Delete func(context.Context, Resource[S]) error
	// DeleteImpacts lists what deleting a resource destroys or detaches, the cloud's cascades included. It is pure,
	// and optional for a kind whose resources hold no data and take nothing with them.
	DeleteImpacts func(Resource[S], Inventory) []Impact
	// Recheck reads the cloud just before a delete, and fails if it finds a cascade that the impacts lack. It is optional.
	Recheck func(context.Context, Resource[S], []Impact) error
	// Obstacle says what in the cloud is sure to refuse a resource with this state, or nothing. id is that of the resource,
	// if it exists. It is pure, and optional.
	Obstacle func(want S, id string, cloud Inventory) string
	// Attachments returns, by field, the resources that are plugged into one with this state. At adoption, an object that such
	// a field names is matched with the attached resource that it Resembles, which has to have no name of its own. Both are optional.
	Attachments func(S) map[string][]Ref
	Resembles   func(want, have S) bool
	// Vet is asked, before a resource is deleted to be replaced, whether its successor is sure to be refused.
	// It is optional.
	Vet func(context.Context, S) error
	// Foresee tells a preview whether a write is sure to be refused: the edit, or if that is nil, the making of want.
	// It only reads. A Refused error counts, and may begin with its field and a colon. It is optional.
	Foresee func(ctx context.Context, want S, edit *Edit[S]) error
	// Notify is for a cloud that tells of changes. Each call of changed brings the next list forward. It is optional.
	Notify func(changed func()) (stop func())
}

// Traits are the facts about a kind that do not depend on its types.
type Traits struct {
	Name string
	// HoldsData says that a new resource is no substitute for one that is lost. Such a resource is not created again
	// without approval if it vanishes, and a duplicate of it is left to the user.
	HoldsData bool
	// ImmutableMark says that the mark cannot be changed once the resource exists.
	ImmutableMark bool
	// UniqueNames says that another owner's resource of the same name stands in the way.
	UniqueNames bool
	// NoImport says that a manifest cannot import the kind.
	NoImport bool
	// SlowDelete says that a resource lingers after the cloud has agreed to delete it.
	SlowDelete bool
	// DeleteWhileBusy says that the cloud takes a delete in any phase.
	DeleteWhileBusy bool
	// LateEntries says that a shared list is read apart from the stamp, and may show an entry later than its record.
	LateEntries bool
	// UsedBy names the kinds that can use this one. They are read before it is deleted.
	UsedBy []string
	// DeleteAfter names the kinds whose writes go first, though the cloud shows no link between them.
	DeleteAfter []string
}

// Query widens a list beyond the loop's own scope, or says how little depends on it.
type Query struct {
	// Public asks for what other scopes share, too.
	Public bool
	Scopes []string
	// BestEffort says that the list only serves to mention leftovers. It may be answered with nothing
	// if a read that other kinds share shows no trace of the kind.
	BestEffort bool
}

func (q Query) covers(other Query) bool {
	outside := func(scope string) bool { return !slices.Contains(q.Scopes, scope) }
	return (q.Public || !other.Public) && (!q.BestEffort || other.BestEffort) && !slices.ContainsFunc(other.Scopes, outside)
}

// Union asks for all that either query does.
func (q Query) Union(other Query) Query {
	if q.covers(other) {
		return q
	}
	scopes := slices.Concat(q.Scopes, other.Scopes)
	slices.Sort(scopes)
	return Query{q.Public || other.Public, slices.Compact(scopes), q.BestEffort && other.BestEffort}
}

// Driver is a Kind with its types erased.
type Driver struct {
	Traits
	fields []field

	desire    func(spec any, r *Resolver) any
	complete  func(want, have any)
	identify  func(state any) []string
	elsewhere func(want, have any) bool
	match     func(filter any, r *Resolver) func(*resource) bool
	clone     func(state any) any
	zero      any

	list func(context.Context, Query) ([]*resource, error)
	get  func(context.Context, string) (*resource, error)
	// create takes one draft, or several for which bulk holds.
	create func(context.Context, []*draft) ([]*resource, error)
	bulk   func(state any) bool
	update func(context.Context, *resource, *draft) error
	// delete takes the impacts that were approved, and the successor's state or nil.
	delete        func(context.Context, *resource, []Impact, any) error
	deleteImpacts func(*resource, Inventory) []Impact
	// These three may be nil.
	obstacle    func(want any, id string, cloud Inventory) string
	attachments func(state any) map[string][]Ref
	resembles   func(want, have any) bool
	notify      func(changed func()) (stop func())
	// foresee may be nil.
	foresee func(context.Context, *node) error
}

// FieldTable describes the kind's field table.
func (d *Driver) FieldTable() []FieldInfo {
	var infos []FieldInfo
	for _, f := range d.fields {
		if !f.followUp {
			infos = append(infos, f.FieldInfo)
		}
	}
	return infos
}

// Driver erases the kind's types. From here on a state is a *S.
func (k Kind[P, F, S]) Driver() *Driver {
	erase := func(s Resource[S], err error) (*resource, error) {
		if err != nil {
			return nil, err
		}
		return &resource{Observed: s.Observed, kind: k.Name, state: new(s.State)}, nil
	}

	d := &Driver{Traits: k.Traits, zero: new(S), notify: k.Notify}
	for _, f := range k.Fields {
		d.fields = append(d.fields, f.field)
	}
	d.desire = func(spec any, r *Resolver) any {
		var state S
		err := Recovering(func() error {
			state = k.Desired(spec.(P), r)
			return nil
		})()
		if err != nil {
			r.Refuse("", err.Error())
		}
		return &state
	}
	d.deleteImpacts = func(r *resource, cloud Inventory) []Impact {
		if k.DeleteImpacts == nil {
			return nil
		}
		return k.DeleteImpacts(typed[S](r), cloud)
	}
	if k.Obstacle != nil {
		d.obstacle = func(want any, id string, cloud Inventory) string { return k.Obstacle(*want.(*S), id, cloud) }
	}
	if k.Attachments != nil {
		d.attachments = func(state any) map[string][]Ref { return k.Attachments(*state.(*S)) }
	}
	if k.Resembles != nil {
		d.resembles = func(want, have any) bool { return k.Resembles(*want.(*S), *have.(*S)) }
	}
	d.clone = func(state any) any { return new(*state.(*S)) }
	d.complete = func(want, have any) {
		if k.LateInitialize != nil {
			k.LateInitialize(want.(*S), *have.(*S))
		}
	}
	d.identify = func(state any) []string { return k.Identify(*state.(*S)) }
	d.elsewhere = func(want, have any) bool { return k.Elsewhere != nil && k.Elsewhere(*want.(*S), *have.(*S)) }
	d.match = func(filter any, r *Resolver) func(*resource) bool {
		matches := k.Match(filter.(F), r)
		return func(r *resource) bool { return matches(typed[S](r)) }
	}
	eraseAll := func(seen []Resource[S], err error) ([]*resource, error) {
		resources := make([]*resource, len(seen))
		for i, s := range seen {
			resources[i], _ = erase(s, nil)
		}
		return resources, err
	}
	d.list = func(ctx context.Context, q Query) (_ []*resource, err error) {
		defer recoverInto(&err)
		return eraseAll(k.List(ctx, q))
	}
	d.get = func(ctx context.Context, id string) (_ *resource, err error) {
		defer recoverInto(&err)
		return erase(k.Get(ctx, id))
	}
	d.bulk = func(state any) bool { return k.Bulk != nil && k.Bulk(*state.(*S)) }
	d.create = func(ctx context.Context, drafts []*draft) (_ []*resource, err error) {
		defer recoverInto(&err)
		if len(drafts) == 1 {
			made, err := k.Create(ctx, *drafts[0].state.(*S), drafts[0].after)
			return eraseAll([]Resource[S]{made}, err)
		}
		states, stamps := make([]S, len(drafts)), make([]Stamp, len(drafts))
		for i, next := range drafts {
			states[i], stamps[i] = *next.state.(*S), next.after
		}
		return eraseAll(k.CreateAll(ctx, states, stamps))
	}
	edit := func(r *resource, next *draft) *Edit[S] {
		e := &Edit[S]{Resource: typed[S](r), Next: *next.state.(*S), During: next.during, After: next.after, draft: next}
		if declared, wanted := next.declared.(*S); wanted {
			e.Declared = *declared
		}
		return e
	}
	d.update = func(ctx context.Context, r *resource, next *draft) (err error) {
		defer recoverInto(&err)
		return k.Update(ctx, edit(r, next))
	}
	if k.Foresee != nil {
		d.foresee = func(ctx context.Context, n *node) (err error) {
			defer recoverInto(&err)
			if n.Action == Update {
				return k.Foresee(ctx, *n.desired.(*S), edit(n.seen, n.step.draft))
			}
			return k.Foresee(ctx, *n.desired.(*S), nil)
		}
	}
	d.delete = func(ctx context.Context, r *resource, impacts []Impact, successor any) (err error) {
		defer recoverInto(&err)
		if successor != nil && k.Vet != nil {
			if err := k.Vet(ctx, *successor.(*S)); err != nil {
				if r.NeverHeldData {
					return &Error{Class: Refused, Message: err.Error()}
				}
				return &Error{Class: Refused, Message: "it is kept, because its replacement could not be made: " + err.Error()}
			}
		}
		if k.Recheck != nil {
			if err := k.Recheck(ctx, typed[S](r), impacts); err != nil {
				return err
			}
		}
		return k.Delete(ctx, typed[S](r))
	}
	return d
}
