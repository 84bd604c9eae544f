package engine

import (
	"errors"
	"time"
)

// Class says what should happen after an error.
type Class int

const (
	// Transient errors left the cloud unchanged and are soon tried again. It is the class of any untyped error.
	Transient Class = iota
	// Unclear means that a write got no clear answer and may have been carried out.
	Unclear
	// Stale means that the resource changed after it was read, so it is read and merged again.
	Stale
	// Conflict means that something else stands in the way for now.
	Conflict
	// NotFound is the service's own answer that a resource does not exist, never a proxy's or a wrong path's.
	NotFound
	// OverQuota errors last until someone raises a quota or frees a resource, such as room on a host.
	OverQuota
	// Refused errors last until the request, the credentials or the cloud's policy changes.
	Refused
	// NoService means that the cloud does not offer the service at all.
	NoService
)

// ErrPartDeleted is no failure: a kind's Delete has removed a part of the resource, and is to be called again once
// that shows. The resource's Revision has to change with each part.
var ErrPartDeleted = errors.New("a part of the resource was deleted")

// Error is a cloud's failure in words that are fit to show: Message holds no secret.
type Error struct {
	Class   Class
	Message string
	// RetryAfter is how long the cloud asked to be left alone, if it did.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// ClassOf returns the class of the first Error in err's chain.
func ClassOf(err error) Class {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Class
	}
	return Transient
}
