package engine

import (
	"context"
)

// Erased holds a value whose type only its kind knows: a spec, a filter, an item of a list, or a pointer to a state.
type Erased any

// Driver is a Kind with its types erased, so that the engine can treat all kinds alike.
// An optional function is nil if the kind's is.
type Driver struct {
	Kind[Erased, Erased, Erased]
	// Clone returns a shallow copy of a state.
	Clone func(state Erased) Erased
	// UsedBy names the kinds whose Uses have this one. [IndexKinds] fills it in.
	UsedBy []string
}

// Kinds holds drivers by name.
type Kinds map[string]*Driver

// IndexKinds returns copies of the drivers that know which kinds use them.
func IndexKinds(drivers []*Driver) Kinds {
	kinds := make(Kinds, len(drivers))
	for _, d := range drivers {
		kinds[d.Name] = new(*d)
	}
	for _, user := range drivers {
		for _, name := range user.Uses {
			if used := kinds[name]; used != nil {
				used.UsedBy = append(used.UsedBy, user.Name)
			}
		}
	}
	return kinds
}

// Field returns the row of the field table that has this name, or nil.
func (d *Driver) Field(name string) *Field[Erased] {
	for i := range d.Fields {
		if d.Fields[i].Name == name {
			return &d.Fields[i]
		}
	}
	return nil
}

// Lists yields the fields that are shared lists.
func (d *Driver) Lists(yield func(*Field[Erased]) bool) {
	for i := range d.Fields {
		if f := &d.Fields[i]; f.Shared != nil && !yield(f) {
			return
		}
	}
}

// FieldTable describes the fields that a spec has.
func (d *Driver) FieldTable() []FieldInfo {
	var infos []FieldInfo
	for _, f := range d.Fields {
		if !f.IsFollowUp {
			infos = append(infos, f.FieldInfo)
		}
	}
	return infos
}

// Driver erases the kind's types.
func (k Kind[P, F, S]) Driver() *Driver {
	d := &Driver{Clone: func(state Erased) Erased { return new(*state.(*S)) }}
	d.Traits, d.Notify = k.Traits, k.Notify
	for _, f := range k.Fields {
		d.Fields = append(d.Fields, Field[Erased](f))
	}
	k.erasePure(d)
	k.eraseRequests(d)
	k.Preflight.erase(&d.Preflight)
	return d
}

func (k Kind[P, F, S]) erasePure(d *Driver) {
	d.Desired = func(spec Erased, r *Resolver) Erased {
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
	d.Identify = func(state Erased) []string { return k.Identify(*state.(*S)) }
	d.Elsewhere, d.Resembles = eraseComparison(k.Elsewhere), eraseComparison(k.Resembles)
	if k.LateInitialize != nil {
		d.LateInitialize = func(want *Erased, have Erased) { k.LateInitialize((*want).(*S), *have.(*S)) }
	}
	if k.Match != nil {
		d.Match = func(filter Erased, r *Resolver) func(Resource[Erased]) bool {
			matches := k.Match(filter.(F), r)
			return func(r Resource[Erased]) bool { return matches(typed[S](r)) }
		}
	}
	if k.Attachments != nil {
		d.Attachments = func(state Erased) map[string][]Ref { return k.Attachments(*state.(*S)) }
	}
	if k.DeleteImpacts != nil {
		d.DeleteImpacts = func(r Resource[Erased], cloud Inventory) []Impact { return k.DeleteImpacts(typed[S](r), cloud) }
	}
}

func (k Kind[P, F, S]) eraseRequests(d *Driver) {
	d.List = func(ctx context.Context, q Query) ([]Resource[Erased], error) { return eraseAll(k.List(ctx, q)) }
	d.Get = func(ctx context.Context, id string) (Resource[Erased], error) { return erase(k.Get(ctx, id)) }
	d.Create = func(ctx context.Context, state Erased, stamp Stamp) (Resource[Erased], error) {
		return erase(k.Create(ctx, *state.(*S), stamp))
	}
	d.Update = func(ctx context.Context, edit *Edit[Erased]) error {
		typed := typedEdit[S](edit)
		err := k.Update(ctx, typed)
		edit.IsSlow = typed.IsSlow
		return err
	}
	d.Delete = func(ctx context.Context, r Resource[Erased]) error { return k.Delete(ctx, typed[S](r)) }
	d.Batch.Accepts = func(state Erased) bool { return k.Batch.Accepts != nil && k.Batch.Accepts(*state.(*S)) }
	d.Batch.Create = func(ctx context.Context, erased []Erased, stamps []Stamp) ([]Resource[Erased], error) {
		states := make([]S, len(erased))
		for i, state := range erased {
			states[i] = *state.(*S)
		}
		return eraseAll(k.Batch.Create(ctx, states, stamps))
	}
}

func (p Preflight[S]) erase(to *Preflight[Erased]) {
	if p.Plan != nil {
		to.Plan = func(want Erased, id string, cloud Inventory) string { return p.Plan(*want.(*S), id, cloud) }
	}
	if p.Preview != nil {
		to.Preview = func(ctx context.Context, want Erased, edit *Edit[Erased]) error {
			return p.Preview(ctx, *want.(*S), typedEdit[S](edit))
		}
	}
	if p.Replace != nil {
		to.Replace = func(ctx context.Context, want Erased) error { return p.Replace(ctx, *want.(*S)) }
	}
	if p.Delete != nil {
		to.Delete = func(ctx context.Context, r Resource[Erased], impacts []Impact) error {
			return p.Delete(ctx, typed[S](r), impacts)
		}
	}
}

func eraseComparison[S any](compare func(a, b S) bool) func(a, b Erased) bool {
	if compare == nil {
		return nil
	}
	return func(a, b Erased) bool { return compare(*a.(*S), *b.(*S)) }
}

func erase[S any](r Resource[S], err error) (Resource[Erased], error) {
	return Resource[Erased]{r.Observed, new(r.State)}, err
}

func eraseAll[S any](resources []Resource[S], err error) ([]Resource[Erased], error) {
	erased := make([]Resource[Erased], len(resources))
	for i, r := range resources {
		erased[i] = Resource[Erased]{r.Observed, new(r.State)}
	}
	return erased, err
}

func typed[S any](r Resource[Erased]) Resource[S] { return Resource[S]{r.Observed, *r.State.(*S)} }

func typedEdit[S any](e *Edit[Erased]) *Edit[S] {
	if e == nil {
		return nil
	}
	edit := &Edit[S]{Resource: typed[S](e.Resource), Next: *e.Next.(*S), During: e.During, After: e.After, Changes: e.Changes, Disruptive: e.Disruptive}
	if declared, wanted := e.Declared.(*S); wanted {
		edit.Declared = *declared
	}
	return edit
}
