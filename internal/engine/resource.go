package engine

import (
	"cmp"
	"slices"
	"time"
)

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
	// CloudStatus is the cloud's own name for the phase, such as ACTIVE. Reason adds to it, as with the cause of a failure.
	CloudStatus, Reason string
	// Transitional says that the resource is usable but about to change, like a bound port that is still down.
	Transitional bool
	// Stopped says that a machine is as it should be, but not running.
	Stopped bool
	// Warning is a fault that no write would fix. Plans show it.
	Warning string
	// NeverHeldData says that deleting the resource loses nothing, as with a server that failed to boot.
	NeverHeldData bool
	// Protection, if set, says why the resource must not be deleted or replaced, and how to lift that.
	Protection string
	// Partial says that nothing but the id and the stamp is known yet.
	Partial bool
	// OwnerUnknown says that the stamp cannot be read yet, and Reason says why. The resource may turn out to belong to
	// any want with its identity, or to any want at all if it has no Name. Unless it has Failed, that is temporary.
	OwnerUnknown bool
	// WriteError is why the latest write failed after the cloud had accepted it.
	WriteError error

	// Uses lists what cannot be deleted while this resource exists. Attached does too, and names resources whose own
	// state changes with the link, so that they are read again when it is added or removed.
	Uses, Attached []Ref
	// AttachedTo is Attached as the other side sees it.
	AttachedTo []Ref
	// Shareable says that the resource can be attached to several others at once.
	Shareable bool
	// Mentions lists what the resource refers to and can do without, such as the image that it was created from.
	Mentions []Ref

	// Detail is the one fact that a table of resources shows, such as an address.
	Detail string
	// Status is the kind's public status type. The engine only passes it on.
	Status any
	// Extra is what a recipe needs and Status leaves out. The kind's package reads it; the engine only passes it on.
	Extra any
}

// Label returns the resource's name, or its id if it has none.
func (o *Observed) Label() string { return cmp.Or(o.Name, o.ID) }

// DependsOn reports whether the resource keeps another from being deleted.
func (o *Observed) DependsOn(other Ref) bool {
	return slices.Contains(o.Uses, other) || slices.Contains(o.Attached, other)
}

// Resource is a resource as it was read. Nothing that is wanted can reach the functions that return one.
type Resource[S any] struct {
	Observed
	State S
}
