package loop

import (
	"sync"
	"time"
)

// clock never tells the same time twice. Whether a read began after a write ended decides what is planned,
// and a system's clock may be too coarse to say.
type clock struct {
	mu   sync.Mutex
	last time.Time
}

func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); now.After(c.last) {
		c.last = now
	} else {
		c.last = c.last.Add(1)
	}
	return c.last
}
