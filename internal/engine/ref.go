package engine

import (
	"regexp"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/engine/mark"
)

// The engine's callers use these from package mark.
type (
	// Key names a declared or expanded object.
	Key = mark.Key
	// Mark is the proof of ownership that a resource carries.
	Mark = mark.Mark
	// Stamp is all that Plumb writes on a resource about itself.
	Stamp = mark.Stamp
)

// DefaultNamespace is the namespace of an object that names none.
const DefaultNamespace = mark.DefaultNamespace

// Ref points at a resource in the cloud. The zero Ref points at nothing.
type Ref struct {
	Kind, ID string
	// Pending stands in for ID, with an object's name, until that resource has been created.
	Pending string
}

// RefTo returns a Ref to the resource with this id, or the zero Ref if id is empty.
func RefTo(kind, id string) Ref {
	if id == "" {
		return Ref{}
	}
	return Ref{Kind: kind, ID: id}
}

// RefsTo returns a Ref for each id.
func RefsTo(kind string, ids []string) []Ref {
	refs := make([]Ref, len(ids))
	for i, id := range ids {
		refs[i] = RefTo(kind, id)
	}
	return refs
}

// PendingRef returns the Ref to an object's resource that has yet to be created.
func PendingRef(object Key) Ref { return Ref{Kind: object.Kind, Pending: object.Name} }

// IsZero reports whether r points at nothing.
func (r Ref) IsZero() bool { return r == Ref{} }

func (r Ref) String() string {
	if r.Pending != "" {
		return r.Pending + " (new)"
	}
	return r.ID
}

var wordInKind = regexp.MustCompile(`[A-Z][a-z]+`)

// Noun returns a kind's name for use in a sentence: "address scope" for AddressScope.
func Noun(kind string) string {
	return strings.TrimSpace(wordInKind.ReplaceAllStringFunc(kind, func(word string) string { return strings.ToLower(word) + " " }))
}

// Without returns a copy of items that lacks the unwanted ones.
func Without[T comparable](items, unwanted []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return slices.Contains(unwanted, item) })
}
