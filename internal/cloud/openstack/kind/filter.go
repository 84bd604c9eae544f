package kind

import (
	"slices"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
)

// Is reports whether a value passes a filter's field. A field that is omitted lets everything pass.
func Is[T comparable](filter, value T) bool {
	var omitted T
	return filter == omitted || filter == value
}

// IsSet is Is for a field whose zero value is a value like any other.
func IsSet[T comparable](filter *T, value T) bool { return filter == nil || *filter == value }

// Tagged reports whether tags pass a filter.
func Tagged(f api.TagFilter, tags []string) bool {
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	hasAll := func(of []string) bool { return !slices.ContainsFunc(of, func(tag string) bool { return !has(tag) }) }
	return hasAll(f.Tags) &&
		(len(f.TagsAny) == 0 || slices.ContainsFunc(f.TagsAny, has)) &&
		(len(f.NotTags) == 0 || !hasAll(f.NotTags)) &&
		!slices.ContainsFunc(f.NotTagsAny, has)
}
