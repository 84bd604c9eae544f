package openstack

import (
	"encoding/json"
	"maps"
	"slices"
)

// A row is a value in a table. Rows are copied in and out, but the slices and
// maps inside them are shared with the undo log and with replies still being
// encoded: replace those, and never modify them in place.
type row interface{ key() string }

// database is a set of tables whose changes can be undone together.
type database struct {
	tables  map[string]storedTable
	pending []change // since the last commit
	unsaved []rowRef // committed, but not yet in the journal
}

type rowRef struct{ table, key string }

type change struct {
	rowRef
	undo func()
}

// storedTable is what the journal needs of a table.
type storedTable interface {
	keys() []string
	// dump returns a row as JSON, or nil if there is none.
	dump(key string) (json.RawMessage, error)
	// restore is the inverse of dump.
	restore(key string, data json.RawMessage) error
}

func (db *database) commit() {
	for _, c := range db.pending {
		db.unsaved = append(db.unsaved, c.rowRef)
	}
	db.pending = nil
}

func (db *database) rollback() {
	for _, c := range slices.Backward(db.pending) {
		c.undo()
	}
	db.pending = nil
}

type table[T row] struct {
	db      *database
	name    string
	rows    map[string]T
	sorted  []string // the keys, or nil if they have changed since
	indexes []*index[T]
}

func newTable[T row](db *database, name string) *table[T] {
	t := &table[T]{db: db, name: name, rows: map[string]T{}}
	db.tables[name] = t
	return t
}

func (t *table[T]) get(key string) (T, bool) {
	r, ok := t.rows[key]
	return r, ok
}

// at returns a row that another row refers to, or else the zero value.
func (t *table[T]) at(key string) T { return t.rows[key] }

// all returns the rows in key order.
func (t *table[T]) all() []T { return mapSlice(t.keys(), t.at) }

// where returns the rows that keep accepts, in key order.
func (t *table[T]) where(keep func(T) bool) []T {
	var rows []T
	for _, key := range t.keys() {
		if r := t.rows[key]; keep(r) {
			rows = append(rows, r)
		}
	}
	return rows
}

func (t *table[T]) put(r T)           { t.change(r.key(), &r) }
func (t *table[T]) remove(key string) { t.change(key, nil) }

func (t *table[T]) change(key string, r *T) {
	old := t.swap(key, r)
	t.db.pending = append(t.db.pending, change{rowRef{t.name, key}, func() { t.swap(key, old) }})
}

// swap stores r under key and returns what was there; nil stands for no row.
func (t *table[T]) swap(key string, r *T) (old *T) {
	if stored, ok := t.rows[key]; ok {
		old = &stored
		delete(t.rows, key)
		for _, ix := range t.indexes {
			ix.drop(stored)
		}
	}
	if r != nil {
		t.rows[key] = *r
		for _, ix := range t.indexes {
			ix.add(*r)
		}
	}
	if (old == nil) != (r == nil) {
		t.sorted = nil
	}
	return old
}

func (t *table[T]) keys() []string {
	if t.sorted == nil {
		t.sorted = slices.Sorted(maps.Keys(t.rows))
	}
	return t.sorted
}

func (t *table[T]) dump(key string) (json.RawMessage, error) {
	if r, ok := t.rows[key]; ok {
		return json.Marshal(r)
	}
	return nil, nil
}

func (t *table[T]) restore(key string, data json.RawMessage) error {
	var r *T
	if data != nil {
		if err := json.Unmarshal(data, &r); err != nil {
			return err
		}
	}
	t.swap(key, r)
	return nil
}

// An index finds a table's rows by terms derived from them.
type index[T row] struct {
	table *table[T]
	terms func(T) []string
	keys  map[string]map[string]struct{}
}

// indexBy indexes each row under one term.
func (t *table[T]) indexBy(term func(T) string) *index[T] {
	return t.indexByEach(func(r T) []string { return []string{term(r)} })
}

// indexByEach indexes each row under several terms.
func (t *table[T]) indexByEach(terms func(T) []string) *index[T] {
	ix := &index[T]{table: t, terms: terms, keys: map[string]map[string]struct{}{}}
	for _, r := range t.rows {
		ix.add(r)
	}
	t.indexes = append(t.indexes, ix)
	return ix
}

func (ix *index[T]) add(r T) {
	for _, term := range ix.terms(r) {
		if ix.keys[term] == nil {
			ix.keys[term] = map[string]struct{}{}
		}
		ix.keys[term][r.key()] = struct{}{}
	}
}

func (ix *index[T]) drop(r T) {
	for _, term := range ix.terms(r) {
		delete(ix.keys[term], r.key())
		if len(ix.keys[term]) == 0 {
			delete(ix.keys, term)
		}
	}
}

func (ix *index[T]) count(term string) int { return len(ix.keys[term]) }
func (ix *index[T]) has(term string) bool  { return ix.count(term) > 0 }

// ids returns the keys of the rows under term, in order.
func (ix *index[T]) ids(term string) []string { return slices.Sorted(maps.Keys(ix.keys[term])) }

// find returns the rows under term, in key order.
func (ix *index[T]) find(term string) []T { return mapSlice(ix.ids(term), ix.table.at) }

// one returns the row under a term that is unique.
func (ix *index[T]) one(term string) (r T, ok bool) {
	for key := range ix.keys[term] {
		return ix.table.get(key)
	}
	return r, false
}
