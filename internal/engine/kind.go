package engine

import (
	"context"
)

// Kind is one sort of resource: P is its spec, F its import filter, and S the state in which the two sides
// are compared. A kind that can only be imported has just its Traits, Match, List and Get.
type Kind[P, F, S any] struct {
	Traits
	Fields []Field[S]

	// Desired turns a spec into the state that it asks for, normalised as the cloud would. It is pure.
	Desired func(P, *Resolver) S
	// LateInitialize fills in, from what the cloud has, values that the spec left to the cloud. It is optional.
	LateInitialize func(want *S, have S)
	// Match turns an import filter into a test. It is nil for a kind that manifests cannot import.
	Match func(F, *Resolver) func(Resource[S]) bool

	// Identify returns what a person would recognise a resource by, the most telling first: usually the name.
	Identify func(S) []string
	// Elsewhere says that a resource with the declared identity is in another place, and so is not the one that is
	// meant. It is optional.
	Elsewhere func(want, have S) bool
	// Resembles says that a resource which is attached to an adopted one may be the one that is meant, though it has
	// no name. It is optional.
	Resembles func(want, have S) bool
	// Attachments returns, by field, the resources that are attached to one with this state. It is optional.
	Attachments func(S) map[string][]Ref

	// List returns every resource in reach of the query, or an error: never a part.
	List func(context.Context, Query) ([]Resource[S], error)
	Get  func(ctx context.Context, id string) (Resource[S], error)
	// Notify is for a cloud that announces changes. Each call of changed brings the next list forward. It is optional.
	Notify func(changed func()) (stop func())

	// Create sends one request, which carries the stamp. Whatever it cannot set is left to a later update.
	Create func(context.Context, S, Stamp) (Resource[S], error)
	Batch  Batch[S]
	// Update takes the next step towards the edit, and never waits.
	Update func(context.Context, *Edit[S]) error
	Delete func(context.Context, Resource[S]) error
	// DeleteImpacts lists what deleting a resource destroys or detaches, the cloud's cascades included. It is pure,
	// and optional for a kind whose resources hold no data and take nothing with them.
	DeleteImpacts func(Resource[S], Inventory) []Impact

	Preflight Preflight[S]
}

// Batch is for a kind that can create several resources in one request.
type Batch[S any] struct {
	// Accepts says whether a state may be created together with others.
	Accepts func(S) bool
	// Create creates all or none, and returns them in order.
	Create func(context.Context, []S, []Stamp) ([]Resource[S], error)
}

// Preflight holds the checks that find out before a write that it would fail, named by when they run. All are optional.
type Preflight[S any] struct {
	// Plan runs in every plan, and is pure. It says what in the cloud is sure to refuse this state, or nothing.
	// id is that of the resource, if it exists.
	Plan func(want S, id string, cloud Inventory) string
	// Preview runs once at the end of a preview, and may read. edit is nil unless the change is an update.
	// Only a Refused error counts. It may begin with its field and a colon.
	Preview func(ctx context.Context, want S, edit *Edit[S]) error
	// Replace runs before a resource is deleted to be replaced, and fails if its successor is sure to be refused.
	Replace func(ctx context.Context, want S) error
	// Delete runs just before a delete, and fails if it finds a cascade that the approved impacts lack.
	Delete func(context.Context, Resource[S], []Impact) error
}

// Traits are the facts about a kind that do not depend on its types.
type Traits struct {
	Name string
	// Uses names the kinds that this one can keep from being deleted. It is listed before one of those is deleted.
	Uses []string
	// DeleteAfter names the kinds whose writes go before a delete of this one, though the cloud shows no link.
	DeleteAfter []string

	// HoldsData says that a new resource is no substitute for one that is lost. Such a resource is not created again
	// without approval if it vanishes, and a duplicate of it is left to the user.
	HoldsData bool
	// RunsWorkload says that a member is out of service while its resource of this kind is. See [Want.Member].
	RunsWorkload bool
	// ImmutableMark says that the mark cannot be changed once the resource exists.
	ImmutableMark bool
	// UniqueNames says that another owner's resource of the same name stands in the way.
	UniqueNames bool
	// SlowDelete says that a resource lingers after the cloud has agreed to delete it.
	SlowDelete bool
	// DeleteWhileBusy says that the cloud accepts a delete in any phase.
	DeleteWhileBusy bool
}
