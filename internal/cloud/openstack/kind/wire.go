package kind

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

// Time is a time in a reply. It is in UTC, which some services say and some do not.
type Time struct{ time.Time }

// UnmarshalJSON takes null and the empty string for no time.
func (t *Time) UnmarshalJSON(data []byte) (err error) {
	var text string
	if err := json.Unmarshal(data, &text); err != nil || text == "" {
		return err
	}
	if t.Time, err = time.Parse(time.RFC3339Nano, text); err != nil {
		t.Time, err = time.Parse(time.RFC3339Nano, text+"Z")
	}
	return err
}

// Status returns the time as a status shows it.
func (t Time) Status() *metav1.Time {
	if t.IsZero() {
		return nil
	}
	return &metav1.Time{Time: t.Truncate(time.Second)}
}

// Attributes names what a wire struct decodes, so that a list carries nothing else.
func Attributes[W any]() []string {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[W]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Map converts each item, and never returns nil: in a request, null and an empty list are not the same.
func Map[A, B any](items []A, convert func(A) B) []B {
	converted := make([]B, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Sorted returns a sorted copy, so that a status does not change with the order of a reply.
func Sorted[T any](items []T, key func(T) string) []T {
	return slices.SortedFunc(slices.Values(items), func(a, b T) int { return strings.Compare(key(a), key(b)) })
}

// SortedText is Sorted for strings.
func SortedText(items []string) []string { return slices.Sorted(slices.Values(items)) }

// NameValues lists a map for a status.
func NameValues(m map[string]string) []api.NameValue {
	return Map(slices.Sorted(maps.Keys(m)), func(name string) api.NameValue { return api.NameValue{Name: name, Value: m[name]} })
}

// ID returns the id in a Ref.
func ID(ref engine.Ref) string { return ref.ID }

// Observer returns a function that turns the outcome of a read by id into a Resource.
func Observer[W, S any](observe func(W) engine.Resource[S]) func(W, error) (engine.Resource[S], error) {
	return func(wire W, err error) (engine.Resource[S], error) {
		if err != nil {
			return engine.Resource[S]{}, err
		}
		return observe(wire), nil
	}
}

// IgnoreNotFound treats a failure to remove what is no longer there as success.
func IgnoreNotFound(err error) error {
	if engine.ClassOf(err) == engine.NotFound {
		return nil
	}
	return err
}

// Nullable is sent as null when it is zero, which is how Neutron and Octavia are told to clear a setting.
type Nullable[T comparable] struct{ Value T }

// MarshalJSON implements json.Marshaler.
func (n Nullable[T]) MarshalJSON() ([]byte, error) {
	var zero T
	if n.Value == zero {
		return []byte("null"), nil
	}
	return json.Marshal(n.Value)
}

// OrTrue reads a boolean that defaults to true.
func OrTrue(v *bool) bool { return v == nil || *v }
