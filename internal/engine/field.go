package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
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

// Describer is a value that words itself for a plan.
type Describer interface{ Describe(Names) string }

// Field is a row of the field table of a kind whose state is S.
type Field[S any] struct{ field }

type field struct {
	FieldInfo
	followUp bool
	// referenceOnly keeps the Note out of plans.
	referenceOnly bool
	effectOf      func(have, want any) Effect

	omitted func(state any) bool
	equal   func(a, b any) bool
	show    func(state any, names Names) string
	copy    func(to, from any)
	list    *sharedList
	// removed is nil unless the field is a list that is owned as a whole.
	removed func(have, want any) []string
	// preserves may be nil. See [Field.Preserving].
	preserves func(have, want any) bool
	// impacts may be nil.
	impacts func(have *resource, want any, cloud Inventory) []Impact
	// text may be nil. It words a value that is compared by its digest.
	text func(state any) string
}

func newField[S, T any](name string, effect Effect, at func(*S) *T, omitted func(T) bool, equal func(a, b T) bool, show func(T, Names) string) Field[S] {
	get := func(state any) T { return *at(state.(*S)) }
	return Field[S]{field{
		FieldInfo: FieldInfo{Name: name, Effect: effect},
		effectOf:  func(_, _ any) Effect { return effect },
		omitted:   func(state any) bool { return omitted(get(state)) },
		equal:     func(a, b any) bool { return equal(get(a), get(b)) },
		show:      func(state any, names Names) string { return show(get(state), names) },
		copy:      func(to, from any) { *at(to.(*S)) = get(from) },
	}}
}

// Scalar is a field with one value.
func Scalar[S any, T comparable](name string, effect Effect, at func(*S) *T) Field[S] {
	var zero T
	return newField(name, effect, at, func(v T) bool { return v == zero }, func(a, b T) bool { return a == b }, describe[T])
}

// OnByDefault is a boolean that is news when it is false.
func OnByDefault[S any](name string, effect Effect, at func(*S) *bool) Field[S] {
	return newField(name, effect, at, func(on bool) bool { return on }, func(a, b bool) bool { return a == b }, func(on bool, _ Names) string { return strconv.FormatBool(on) })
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
	return newField(name, effect, at, isEmpty[T], slices.Equal[[]T], func(items []T, names Names) string {
		return strings.Join(describeEach(items, names), ", ")
	}).withRemovals(removedItems(at))
}

// Set is a list whose order does not matter, owned as a whole.
func Set[S any, T comparable](name string, effect Effect, at func(*S) *[]T) Field[S] {
	return newField(name, effect, at, isEmpty[T], sameItems[T], func(items []T, names Names) string {
		return joinSorted(describeEach(items, names))
	}).withRemovals(removedItems(at))
}

func (f Field[S]) withRemovals(removed func(have, want any) []string) Field[S] {
	f.removed = removed
	return f
}

func removedItems[S any, T comparable](at func(*S) *[]T) func(have, want any) []string {
	return func(have, want any) []string {
		return describeEach(without(*at(have.(*S)), *at(want.(*S))), Ref.String)
	}
}

// WriteOnly is a value that the cloud takes at creation and never shows. Its digest is kept with the mark,
// and the value itself never appears in a plan.
func WriteOnly[S any](name string, value func(*S) string) Field[S] {
	digest := func(state any, _ Names) string {
		if v := value(state.(*S)); v != "" {
			return hash(10, name, v)
		}
		return ""
	}
	return Field[S]{field{FieldInfo: FieldInfo{Name: name, Effect: Replacement, WriteOnly: true}, show: digest}}
}

// Immutable is a row for a part of another field that the kind refuses to change. That field does the comparing.
func Immutable[S any](name string) Field[S] {
	return Scalar(name, Never, func(*S) *struct{} { return &struct{}{} })
}

// WithText is for a WriteOnly value that is no secret: a plan shows this text, where there is one, in place of the digest.
func (f Field[S]) WithText(text func(*S) string) Field[S] {
	f.text = func(state any) string { return text(state.(*S)) }
	return f
}

// Computed makes the field the cloud's choice when the spec omits it.
func (f Field[S]) Computed() Field[S] {
	f.FieldInfo.Computed = true
	return f
}

// WithNote adds a remark for the plan and the reference.
func (f Field[S]) WithNote(note string) Field[S] {
	f.Note = note
	return f
}

// WithDocNote adds a remark for the reference alone. It is for a rule with cases, where a plan states the one that applies.
func (f Field[S]) WithDocNote(note string) Field[S] {
	f.Note, f.referenceOnly = note, true
	return f
}

func (f *field) planNote() string {
	if f.referenceOnly {
		return ""
	}
	return f.Note
}

// Covering lets the field stand for further paths of the spec.
func (f Field[S]) Covering(paths ...string) Field[S] {
	f.Also = paths
	return f
}

// Unless gives the field another effect for some changes.
func (f Field[S]) Unless(applies func(have, want *S) bool, effect Effect) Field[S] {
	usual := f.effectOf
	f.effectOf = func(have, want any) Effect {
		if applies(have.(*S), want.(*S)) {
			return effect
		}
		return usual(have, want)
	}
	return f
}

// FollowUp marks a field that is not in the spec but ends another field's change, as confirming ends a resize.
// Consent to any change of the resource covers it.
func (f Field[S]) FollowUp() Field[S] {
	f.followUp = true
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
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = describe(item, names)
	}
	return words
}

func joinSorted(words []string) string {
	slices.Sort(words)
	return strings.Join(words, ", ")
}

func isEmpty[T any](items []T) bool { return len(items) == 0 }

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
