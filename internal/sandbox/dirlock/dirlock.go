// Package dirlock keeps a sandbox's directory to one user at a time, by a lock on a file in it.
package dirlock

import "errors"

// ErrLocked means that someone else holds the lock.
var ErrLocked = errors.New("in use by another process")
