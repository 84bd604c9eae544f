package cache

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"plumb.dev/plumb/internal/engine"
)

// Fetch is one list, or a few reads by id, or a list and the reads that confirm it.
type Fetch struct {
	Kind  string
	began time.Time
	// query is nil if there is no list. Of the ids, those that the list lacks are read.
	query *engine.Query
	ids   map[string]bool

	listed  []engine.Resource[engine.Erased]
	listErr error
	gets    []*get
}

type get struct {
	id    string
	found engine.Resource[engine.Erased]
	err   error
}

// Do reads the cloud, with at most so many requests at once. It does not touch the cache, so it can run in any goroutine.
func (f *Fetch) Do(ctx context.Context, kind *engine.Driver, concurrency int) {
	if f.query != nil {
		f.listErr = engine.Recovering(func() (err error) {
			f.listed, err = kind.List(ctx, *f.query)
			return err
		})()
		if f.listErr != nil {
			return
		}
		for i := range f.listed {
			delete(f.ids, f.listed[i].ID)
		}
	}
	var group errgroup.Group
	group.SetLimit(concurrency)
	for id := range f.ids {
		one := &get{id: id}
		f.gets = append(f.gets, one)
		group.Go(func() error {
			defer engine.Recover(&one.err)
			one.found, one.err = kind.Get(ctx, id)
			return nil
		})
	}
	_ = group.Wait() // Each id has its own error.
}

// Finished says that a fetch has ended, whether or not its result is then absorbed.
func (c *Cache) Finished(f *Fetch, now time.Time) {
	k := c.kind(f.Kind)
	k.fetching, k.listTook = false, 0
	if f.query != nil && f.listErr == nil {
		k.listTook = now.Sub(f.began)
	}
}
