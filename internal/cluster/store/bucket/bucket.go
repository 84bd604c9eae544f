// Package bucket keeps small objects in a folder, a Swift container or an S3 bucket.
// It offers only what all three can do, so an object is created and deleted, but never replaced.
package bucket

import (
	"context"
	"errors"
	"fmt"
)

// MaxSize is the most that is read of an object, or of one page of a listing.
const MaxSize = 16 << 20

var (
	// ErrAbsent says that no object has the key.
	ErrAbsent = errors.New("no such object")
	// ErrPresent says that another writer's object has the key.
	ErrPresent = errors.New("the object exists")

	errTooLarge = fmt.Errorf("it is larger than the %d MiB that Plumb reads", MaxSize>>20)
)

// Bucket holds objects under keys whose parts are joined by slashes. It is safe for concurrent use.
type Bucket interface {
	// Get returns the newest copy of an object, or ErrAbsent.
	Get(ctx context.Context, key string) ([]byte, error)
	// Create writes an object, whole or not at all, under a key that nobody else will choose.
	Create(ctx context.Context, key string, data []byte) error
	// Claim is Create for a key that others may want at the same moment. All but one get ErrPresent.
	// Their data must differ, since that is how each learns who won.
	Claim(ctx context.Context, key string, data []byte) error
	// Delete removes an object, if it is there.
	Delete(ctx context.Context, key string) error
	// List names what is directly in a folder, which is empty or ends in a slash, as do the names of
	// the folders in it. The answer may be out of date.
	List(ctx context.Context, folder string) ([]string, error)
	// CheckPrivate fails if it finds that anyone could read the object without credentials.
	CheckPrivate(ctx context.Context, key string) error
}
