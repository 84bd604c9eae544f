package client

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/recovery"
)

const (
	// linger is the pause between one round and the next long poll. It gathers a burst of changes into one round, and
	// lets a read that follows another go ahead without a poll to cancel.
	linger = 50 * time.Millisecond

	firstFailurePause = time.Second
	maxFailurePause   = 30 * time.Second
)

// collector follows the inventory from one goroutine, so that there is never more than one poll.
type collector struct {
	session *Session
	// feed belongs to run, until that has returned.
	feed feed
	// wake is signalled after a reader has joined readers.
	wake chan struct{}

	mu        sync.Mutex
	readers   []chan<- reading
	listeners map[*func()]struct{}
}

type reading struct {
	inventory *Inventory
	err       error
}

func newCollector(s *Session) *collector {
	return &collector{session: s, feed: feed{session: s}, wake: make(chan struct{}, 1), listeners: map[*func()]struct{}{}}
}

// Inventory returns a snapshot that shows at least all that had happened when the call began. If vCenter cannot
// confirm that, it returns an error. Calls at the same time share their requests.
func (s *Session) Inventory(ctx context.Context) (*Inventory, error) {
	c, answer := s.collector, make(chan reading, 1)
	c.mu.Lock()
	c.readers = append(c.readers, answer)
	c.signal()
	c.mu.Unlock()
	select {
	case r := <-answer:
		return r.inventory, r.err
	case <-ctx.Done():
		return nil, Explain(ctx.Err())
	case <-s.life.Done():
		return nil, errClosed
	}
}

// Notify calls changed whenever the inventory changes, and when it is lost or regained. changed must not block.
func (s *Session) Notify(changed func()) (stop func()) {
	c := s.collector
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners[&changed] = struct{}{}
	c.signal()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.listeners, &changed)
	}
}

func (c *collector) signal() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *collector) run() {
	ctx := c.session.life
	select {
	case <-c.wake: // a session that nobody reads from costs vCenter nothing
	case <-ctx.Done():
	}
	var failurePause time.Duration
	for ctx.Err() == nil {
		// Only a round that begins after a reader came can answer it.
		readers := c.takeReaders()
		wasFailing := failurePause > 0
		hasChanges, err := c.advance(ctx, len(readers) == 0 && !wasFailing)
		result := reading{inventory: c.feed.inventory}
		if err != nil {
			result, failurePause = reading{err: err}, min(max(2*failurePause, firstFailurePause), maxFailurePause)
		} else {
			failurePause = 0
		}
		for _, reader := range readers {
			reader <- result
		}
		if (hasChanges || wasFailing != (err != nil)) && ctx.Err() == nil {
			c.notifyListeners()
		}
		c.pause(ctx, max(failurePause, linger))
	}
}

// advance starts the feed afresh after a panic, which may have left an update half applied.
func (c *collector) advance(ctx context.Context, mayWait bool) (hasChanges bool, err error) {
	err = recovery.Call(func() (err error) {
		hasChanges, err = c.feed.advance(ctx, mayWait, c.wake)
		return err
	})
	if errors.Is(err, engine.ErrPanic) {
		c.feed.discard(ctx)
	}
	return hasChanges, err
}

func (c *collector) takeReaders() []chan<- reading {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case <-c.wake:
	default:
	}
	readers := c.readers
	c.readers = nil
	return readers
}

// pause ends early for a reader.
func (c *collector) pause(ctx context.Context, d time.Duration) {
	c.mu.Lock()
	awaited := len(c.readers) > 0
	c.mu.Unlock()
	if awaited {
		return
	}
	select {
	case <-c.wake:
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (c *collector) notifyListeners() {
	c.mu.Lock()
	listeners := slices.Collect(maps.Keys(c.listeners))
	c.mu.Unlock()
	for _, changed := range listeners {
		(*changed)()
	}
}
