package cache

import (
	"errors"
	"testing"
	"time"

	"plumb.dev/plumb/internal/engine"
)

var boxRef = engine.RefTo("Box", "1")

func at(second int) time.Time { return time.Unix(int64(1000+second), 0) }

func list(began int, names ...string) *Fetch {
	f := &Fetch{Kind: "Box", began: at(began), query: &engine.Query{}}
	for _, name := range names {
		f.listed = append(f.listed, engine.Resource[engine.Erased]{Observed: engine.Observed{ID: "1", Name: name}})
	}
	return f
}

func failedList(began int) *Fetch {
	f := list(began)
	f.listErr = errors.New("cut short")
	return f
}

func listAndGet(began int, err error) *Fetch {
	f := list(began)
	f.gets = []*get{{id: "1", err: err}}
	return f
}

func TestAReadThatBeganBeforeAWriteNeverUndoesIt(t *testing.T) {
	written := func(c *Cache) { c.Invalidate(at(5), boxRef) }
	deleted := func(c *Cache) { c.Deleted(boxRef, at(5)) }
	for name, tc := range map[string]struct {
		write func(*Cache)
		read  *Fetch
		want  string
		stale bool
	}{
		"an earlier list shows the old value":   {written, list(4, "old"), "first", true},
		"an earlier list lacks it":              {written, list(4), "first", true},
		"an earlier list shows what is deleted": {deleted, list(4, "old"), "", false},
		"a later list counts":                   {written, list(6, "new"), "new", false},
		"a later list lacks it":                 {written, list(6), "", false},
		"a failed list removes nothing":         {written, failedList(6), "first", true},
		"a list lacks it and its read fails":    {written, listAndGet(6, errors.New("a proxy's 404")), "first", true},
	} {
		var c Cache
		c.Absorb(list(0, "first"), at(1))
		tc.write(&c)
		c.Absorb(tc.read, at(7))
		got, stale := "", false
		if view := c.View("", Clock{}); view.Cached(boxRef) != nil {
			got, stale = view.Cached(boxRef).Name, view.Cached(boxRef).Stale()
		}
		if got != tc.want || stale != tc.stale {
			t.Errorf("%s: the cache has %q (stale: %v), want %q (%v)", name, got, stale, tc.want, tc.stale)
		}
	}
}

func TestOnlyTheServicesOwnAnswerMeansAbsent(t *testing.T) {
	for name, tc := range map[string]struct {
		read    *Fetch
		want    Presence
		getsNow bool
	}{
		"the list has it":            {list(1, "box"), Present, false},
		"the list fails":             {failedList(1), Unknown, false},
		"the list lacks it":          {list(1), Unknown, true},
		"its read fails":             {listAndGet(1, errors.New("a proxy's 404")), Unknown, true},
		"the service says not found": {listAndGet(1, &engine.Error{Class: engine.NotFound}), Absent, false},
	} {
		var c Cache
		c.Absorb(tc.read, at(2))
		view := c.View("", Clock{Now: at(3)})
		answer := view.Lookup(boxRef)
		if getsNow := answer.Freshness.Read.GetAt.Equal(at(3)); answer.Presence != tc.want || getsNow != tc.getsNow {
			t.Errorf("%s: presence %d, asks for a read by id: %v; want %d and %v", name, answer.Presence, getsNow, tc.want, tc.getsNow)
		}
	}
}
