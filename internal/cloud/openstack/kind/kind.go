// Package kind holds what the kinds of every OpenStack service have in common: their names,
// helpers for import filters, and the ways in which a stamp is stored.
package kind

import (
	"slices"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

// Instance is a server as a Node sees it. Only the cloud controller manager has this kind.
const Instance = "Instance"

// Boot is user data that depends on what the cloud chooses, such as an address. Its calls on the Resolver are
// dependencies of its server.
type Boot func(*engine.Resolver) Booting

// Booting is what a server is to boot with.
type Booting struct {
	// Fingerprint is compared in place of the user data, which may hold something new each time, such as a token.
	Fingerprint string
	// Notes are kept with the server's mark.
	Notes map[string]string
	// Explain describes what differs from a server that has those notes.
	Explain func(notes map[string]string) string
	// UserData is called only when the server is created.
	UserData func() ([]byte, error)
}

// Addressed is the state of a port.
type Addressed interface{ FirstAddress() string }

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
