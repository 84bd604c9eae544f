package engine

import (
	"errors"
	"testing"
	"time"
)

func TestAReadThatBeganBeforeAWriteNeverUndoesIt(t *testing.T) {
	at := func(second int) time.Time { return time.Unix(int64(1000+second), 0) }
	box := func(name string) *resource { return &resource{kind: "Box", Observed: Observed{ID: "1", Name: name}} }
	list := func(began int, boxes ...*resource) reading {
		return reading{kind: "Box", began: at(began), query: &Query{}, listed: boxes}
	}
	written := func(v view) { v.touch([]Ref{RefTo("Box", "1")}, at(5)) }
	deleted := func(v view) { v.remove(RefTo("Box", "1"), at(5), at(5)) }

	for name, tc := range map[string]struct {
		write func(view)
		read  reading
		want  string
		dirty bool
	}{
		"an earlier list shows the old value":   {written, list(4, box("stale")), "first", true},
		"an earlier list lacks it":              {written, list(4), "first", true},
		"an earlier list shows what is deleted": {deleted, list(4, box("stale")), "", false},
		"a later list counts":                   {written, list(6, box("new")), "new", false},
		"a later list lacks it":                 {written, list(6), "", false},
		"a failed list removes nothing":         {written, reading{kind: "Box", began: at(6), query: &Query{}, listErr: errors.New("cut")}, "first", true},
		"a list lacks it and its read fails": {
			written, reading{kind: "Box", began: at(6), query: &Query{}, byID: []idReading{{id: "1", err: errors.New("a proxy's 404")}}}, "first", true,
		},
	} {
		v := view{}
		v.absorb(list(0, box("first")), at(1))
		tc.write(v)
		v.absorb(tc.read, at(7))
		got, dirty := "", false
		if r := v["Box"].resources["1"]; r != nil {
			got, dirty = r.Name, r.dirty()
		}
		if got != tc.want || dirty != tc.dirty {
			t.Errorf("%s: the view has %q (dirty: %v), want %q (%v)", name, got, dirty, tc.want, tc.dirty)
		}
	}
}
