package openstack

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// filters give, for each query parameter, the values by which a row matches.
type filters[T any] map[string]func(T) []string

// byAttributes returns a filter for each field of T that has one of these names in JSON.
func byAttributes[T any](names ...string) filters[T] {
	all := filters[T]{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); slices.Contains(names, name) {
			all[name] = func(r T) []string { return values(reflect.ValueOf(r).FieldByIndex(field.Index).Interface()) }
		}
	}
	if len(all) != len(names) {
		panic(fmt.Sprintf("sandbox: %s lacks one of the attributes %v", reflect.TypeFor[T](), names))
	}
	return all
}

// plus adds filters that are more than the value of a field.
func (f filters[T]) plus(more filters[T]) filters[T] {
	maps.Copy(f, more)
	return f
}

// values formats attributes as a query would.
func values[V any](attrs ...V) []string {
	return mapSlice(attrs, func(v V) string { return fmt.Sprint(v) })
}
