package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"plumb.dev/plumb/internal/engine/mark"
)

// Effect is how a field changes.
type Effect int

// The effects, from the mildest.
const (
	InPlace Effect = iota
	Disruptive
	Replacement
	// Never is only for the reference: no Diff has it.
	Never
)

func (e Effect) String() string {
	return [...]string{"in place", "disruptive", "replacement", "refused"}[e]
}

// FieldInfo is a row of a field table, as plans and the reference show it.
type FieldInfo struct {
	// Name is the field's path in the spec. It stands for all below it, and for the paths in Also.
	Name string
	Also []string
	// Effect is the usual one. Note says when it is another, or what the change costs.
	Effect Effect
	Note   string
	// Computed says that the cloud chooses the value when the spec omits it.
	Computed bool
	// WriteOnly says that the cloud never shows the value, so a digest is compared.
	WriteOnly bool
	// List is the name under spec.foreign of a list that is owned entry by entry, and Foreign its default.
	List    string
	Foreign Policy
}

// Names gives the name by which a person knows a resource.
type Names func(Ref) string

// Describer is a value that describes itself for a plan.
type Describer interface{ Describe(Names) string }

// Field is a row of the field table of a kind whose state is S. Kinds build rows with the functions and methods in this
// package, and the engine's stages use the struct's fields.
type Field[S any] struct {
	FieldInfo
	// PlanNote is the Note, unless that is only for the reference.
	PlanNote   string
	IsFollowUp bool
	// Shared is set for a shared list, which has none of the functions below.
	Shared *SharedList

	// Format gives the value as text. For a WriteOnly field that is the digest, and Text is the only other function.
	Format    func(state Erased, names Names) string
	IsOmitted func(state Erased) bool
	Equal     func(a, b Erased) bool
	Copy      func(to, from Erased)
	EffectOf  func(have, want Erased) Effect

	// These may be nil. RemovedItems is set for a list that is owned as a whole.
	RemovedItems func(have, want Erased) []string
	Preserves    func(have, want Erased) bool
	Impacts      func(have Resource[Erased], want Erased, cloud Inventory) []Impact
	Text         func(state Erased) string
}

func newField[S, T any](name string, effect Effect, at func(*S) *T, omitted func(T) bool, equal func(a, b T) bool, format func(T, Names) string) Field[S] {
	get := func(state Erased) T { return *at(state.(*S)) }
	return Field[S]{
		FieldInfo: FieldInfo{Name: name, Effect: effect},
		EffectOf:  func(_, _ Erased) Effect { return effect },
		IsOmitted: func(state Erased) bool { return omitted(get(state)) },
		Equal:     func(a, b Erased) bool { return equal(get(a), get(b)) },
		Format:    func(state Erased, names Names) string { return format(get(state), names) },
		Copy:      func(to, from Erased) { *at(to.(*S)) = get(from) },
	}
}

// Scalar is a field with one value.
func Scalar[S any, T comparable](name string, effect Effect, at func(*S) *T) Field[S] {
	var zero T
	return newField(name, effect, at, func(v T) bool { return v == zero }, func(a, b T) bool { return a == b }, describe[T])
}

// OnByDefault is a boolean that the plan of a create mentions only if it is false.
func OnByDefault[S any](name string, effect Effect, at func(*S) *bool) Field[S] {
	return newField(name, effect, at, func(on bool) bool { return on }, func(a, b bool) bool { return a == b }, describe[bool])
}

// Switch is a boolean that is left alone when the spec omits it. One that the cloud does not show is off.
func Switch[S any](name string, effect Effect, at func(*S) **bool) Field[S] {
	on := func(v *bool) bool { return v != nil && *v }
	return newField(name, effect, at,
		func(v *bool) bool { return v == nil },
		func(a, b *bool) bool { return on(a) == on(b) },
		func(v *bool, _ Names) string { return strconv.FormatBool(on(v)) },
	).Computed()
}

// Sequence is a list whose order matters, owned as a whole.
func Sequence[S any, T comparable](name string, effect Effect, at func(*S) *[]T) Field[S] {
	return wholeList(name, effect, at, slices.Equal[[]T], func(items []string) string { return strings.Join(items, ", ") })
}

// Set is a list whose order does not matter, owned as a whole.
func Set[S any, T comparable](name string, effect Effect, at func(*S) *[]T) Field[S] {
	return wholeList(name, effect, at, sameItems[T], joinSorted)
}

func wholeList[S any, T comparable](name string, effect Effect, at func(*S) *[]T, equal func(a, b []T) bool, join func([]string) string) Field[S] {
	isEmpty := func(items []T) bool { return len(items) == 0 }
	f := newField(name, effect, at, isEmpty, equal, func(items []T, names Names) string { return join(describeEach(items, names)) })
	f.RemovedItems = func(have, want Erased) []string {
		return describeEach(Without(*at(have.(*S)), *at(want.(*S))), Ref.String)
	}
	return f
}

// WriteOnly is a value that the cloud takes at creation and never shows. Its digest is kept in the stamp,
// and the value itself never appears in a plan.
func WriteOnly[S any](name string, value func(*S) string) Field[S] {
	digest := func(state Erased, _ Names) string {
		if v := value(state.(*S)); v != "" {
			return mark.Hash(10, name, v)
		}
		return ""
	}
	return Field[S]{FieldInfo: FieldInfo{Name: name, Effect: Replacement, WriteOnly: true}, Format: digest}
}

// Immutable is a row for a part of another field that the kind refuses to change. That field does the comparing.
func Immutable[S any](name string) Field[S] {
	return Scalar(name, Never, func(*S) *struct{} { return &struct{}{} })
}

// WithText is for a WriteOnly value that is no secret: a plan shows this text, where there is one, in place of the digest.
func (f Field[S]) WithText(text func(*S) string) Field[S] {
	f.Text = func(state Erased) string { return text(state.(*S)) }
	return f
}

// Computed leaves the value to the cloud when the spec omits it.
func (f Field[S]) Computed() Field[S] {
	f.FieldInfo.Computed = true
	return f
}

// WithNote adds a remark for the plan and the reference.
func (f Field[S]) WithNote(note string) Field[S] {
	f.Note, f.PlanNote = note, note
	return f
}

// WithDocNote adds a remark for the reference alone. It is for a rule with cases, where a plan states the one that applies.
func (f Field[S]) WithDocNote(note string) Field[S] {
	f.Note = note
	return f
}

// Covering lets the field stand for further paths of the spec.
func (f Field[S]) Covering(paths ...string) Field[S] {
	f.Also = paths
	return f
}

// Unless gives the field another effect for some changes.
func (f Field[S]) Unless(applies func(have, want *S) bool, effect Effect) Field[S] {
	usual := f.EffectOf
	f.EffectOf = func(have, want Erased) Effect {
		if applies(have.(*S), want.(*S)) {
			return effect
		}
		return usual(have, want)
	}
	return f
}

// FollowUp marks a field that is not in the spec but completes another field's change, as confirming completes a resize.
// Consent to any change of the resource covers it.
func (f Field[S]) FollowUp() Field[S] {
	f.IsFollowUp = true
	return f
}

// Preserving is for a field whose value can be rewritten with no loss of meaning. Adoption then needs no approval for it.
func (f Field[S]) Preserving(preserves func(have, want *S) bool) Field[S] {
	f.Preserves = func(have, want Erased) bool { return preserves(have.(*S), want.(*S)) }
	return f
}

// WithImpacts declares what changing the field in place destroys, detaches, interrupts or opens.
func (f Field[S]) WithImpacts(impacts func(have Resource[S], want S, cloud Inventory) []Impact) Field[S] {
	f.Impacts = func(have Resource[Erased], want Erased, cloud Inventory) []Impact {
		return impacts(typed[S](have), *want.(*S), cloud)
	}
	return f
}

func describe[T any](value T, names Names) string {
	switch v := any(value).(type) {
	case Ref:
		return names(v)
	case Describer:
		return v.Describe(names)
	default:
		return fmt.Sprint(v)
	}
}

func describeEach[T any](items []T, names Names) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = describe(item, names)
	}
	return texts
}

func joinSorted(texts []string) string {
	slices.Sort(texts)
	return strings.Join(texts, ", ")
}

func sameItems[T comparable](a, b []T) bool {
	if len(a) != len(b) {
		return false
	}
	count := make(map[T]int, len(a))
	for i := range a {
		count[a[i]]++
		count[b[i]]--
	}
	for _, n := range count {
		if n != 0 {
			return false
		}
	}
	return true
}
