package host

import (
	"context"
	"log/slog"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"

	"plumb.dev/plumb/internal/recovery"
)

// APITimeout bounds a wait for the API server, for which client-go has no limit of its own.
const APITimeout = time.Minute

// Queue holds what is to be written to the API server.
type Queue[T comparable] struct {
	workqueue.TypedRateLimitingInterface[T]
	log *slog.Logger
}

// NewQueue returns a queue that retries a failed write with a delay that doubles up to the resync period.
func NewQueue[T comparable](s *Settings) Queue[T] {
	delays := workqueue.NewTypedItemExponentialFailureRateLimiter[T](s.Timing.PollInterval/20, s.Timing.ResyncPeriod)
	return Queue[T]{workqueue.NewTypedRateLimitingQueue(delays), s.Log}
}

// Run calls write for each item, until the queue is shut down and empty. A panic counts as a failure.
func (q Queue[T]) Run(ctx context.Context, workers int, write func(context.Context, T) error) {
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for item, closed := q.Get(); !closed; item, closed = q.Get() {
				limited, cancel := context.WithTimeout(ctx, APITimeout)
				err := recovery.Call(func() error { return write(limited, item) })
				cancel()
				if err != nil && ctx.Err() == nil {
					q.log.Warn("writing to the API server failed, and will be tried again", "error", err)
					q.AddRateLimited(item)
				} else {
					q.Forget(item)
				}
				q.Done(item)
			}
		})
	}
	running.Wait()
}

// IgnoreSuperseded drops the error of a write to an object that has since changed or been deleted. The informer is
// about to deliver that event, which queues the object again.
func IgnoreSuperseded(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
