// Package sleep has a time.Sleep that a context can end.
package sleep

import (
	"context"
	"time"
)

// For waits until d has passed or ctx has ended, and returns ctx.Err().
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
