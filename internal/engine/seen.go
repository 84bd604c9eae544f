package engine

import "time"

// Phase is how far the cloud has got with a resource.
type Phase int

// Only a Ready resource is updated, or used by another.
const (
	Ready Phase = iota
	Busy
	Deleting
	Failed
)

// Observed is what every kind reports about a resource in the cloud.
type Observed struct {
	ID, Name string
	// Path is set by a cloud that arranges resources in a tree. Messages give it beside the id.
	Path     string
	Revision int
	Created  time.Time
	// Scope is the project or folder that holds the resource. Empty means the loop's own.
	Scope string
	// Public resources can be imported from any scope.
	Public bool

	Stamp Stamp
	// StampNeedsRepair says that a copy of the stamp is missing, or not as Plumb would write it.
	StampNeedsRepair bool

	Phase Phase
	// CloudStatus is the cloud's own name for the phase, such as ACTIVE, and Reason what it adds to that,
	// such as the cause of a failure.
	CloudStatus, Reason string
	// Transitional says that the resource is usable but about to change, as a bound port that is still DOWN.
	Transitional bool
	// Stopped says that a machine is as it should be, but not running.
	Stopped bool
	// Warning is something amiss that no write would mend. Plans show it.
	Warning string
	// NeverHeldData says that the resource has never held data, as a server that failed to boot.
	NeverHeldData bool
	// Protection, if set, says why the resource must not be deleted or replaced, and what lifts that.
	Protection string
	// Partial says that nothing but the id and the stamp is known yet.
	Partial bool
	// OwnerUnknown says that the resource's stamp cannot be read yet, so that it may prove to be that of any want with its
	// identity, or if it has no Name, of any want at all. Reason says why. Unless it has Failed, that will pass.
	OwnerUnknown bool
	// WriteError is why the latest write failed after the cloud had accepted it.
	WriteError error

	// Uses lists what cannot be deleted while this resource exists. Attached does too, and names
	// resources whose own state changes with the link, so that they are read again when it is made or broken.
	Uses, Attached []Ref
	// AttachedTo is Attached as the other side sees it.
	AttachedTo []Ref
	// Shareable says that the resource can be attached to several others at once.
	Shareable bool
	// Mentions lists what the resource refers to and can do without, such as the image that it was made from.
	Mentions []Ref

	// Detail is the one fact that a table of resources shows, such as an address.
	Detail string
	// Status is the kind's public status type. The engine only passes it on.
	Status any
	// Extra is what a recipe needs and Status leaves out. The kind's package reads it; the engine only passes it on.
	Extra any
}

// Resource is a resource as it was read. Nothing that is wanted can reach the functions that make one.
type Resource[S any] struct {
	Observed
	State S
}

// resource is a Seen in the view, with its state's type erased.
type resource struct {
	Observed
	kind  string
	state any

	// readAt is when the read began. One that began before dirtyAt may not show a write, and is ignored.
	readAt, dirtyAt time.Time
	// movedAt is when the resource was first seen in this phase; stirred, that it was seen to get there.
	movedAt time.Time
	stirred bool
}

func (r *resource) ref() Ref    { return RefTo(r.kind, r.ID) }
func (r *resource) dirty() bool { return r.readAt.Before(r.dirtyAt) }

// typed undoes the erasure of a resource's type.
func typed[S any](r *resource) Resource[S] { return Resource[S]{r.Observed, *r.state.(*S)} }

// owner is empty for a resource that is unmarked, or marked as another kind that shares its API.
func (r *resource) owner() string {
	if mark := r.Stamp.Mark; mark != nil && mark.Key.Kind == r.kind {
		return mark.Owner
	}
	return ""
}
