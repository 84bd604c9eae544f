package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// fakeCloud has one kind, Thing, whose spec and state are a name and a shared list of tags.
type fakeCloud struct {
	mu     sync.Mutex
	things map[string]Resource[thing]
}

type thing struct {
	Name string
	Tags []string
}

func (c *fakeCloud) kind() Kind[thing, struct{}, thing] {
	return Kind[thing, struct{}, thing]{
		Traits: Traits{Name: "Thing"},
		Fields: []Field[thing]{
			Scalar("name", InPlace, func(t *thing) *string { return &t.Name }),
			Shared("tags", "tags", Keep, func(t *thing) *[]string { return &t.Tags }, TextEntry),
		},
		Desired:  func(spec thing, r *Resolver) thing { return thing{r.Name(spec.Name), spec.Tags} },
		Identify: func(t thing) []string { return []string{t.Name} },
		List: func(context.Context, Query) ([]Resource[thing], error) {
			c.mu.Lock()
			defer c.mu.Unlock()
			return slices.Collect(maps.Values(c.things)), nil
		},
		Get: func(_ context.Context, id string) (Resource[thing], error) {
			c.mu.Lock()
			defer c.mu.Unlock()
			if seen, found := c.things[id]; found {
				return seen, nil
			}
			return Resource[thing]{}, &Error{Class: NotFound, Message: "no such thing"}
		},
		Create: func(_ context.Context, t thing, stamp Stamp) (Resource[thing], error) { return c.put(t, stamp), nil },
		Update: func(_ context.Context, e *Edit[thing]) error {
			c.put(e.Next, e.After)
			return nil
		},
	}
}

// put stores a thing under an id that follows from its name.
func (c *fakeCloud) put(t thing, stamp Stamp) Resource[thing] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.things == nil {
		c.things = map[string]Resource[thing]{}
	}
	seen := Resource[thing]{Observed{ID: fmt.Sprint("id-", t.Name), Name: t.Name, Stamp: stamp}, t}
	c.things[seen.ID] = seen
	return seen
}

func thingRoot(name string) Root {
	key := Key{"Thing", DefaultNamespace, name}
	return Root{Key: key, Wants: []Want{{Key: key, Spec: thing{}}}}
}
