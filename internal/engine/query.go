package engine

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Query widens a list beyond the loop's own scope, or says how little depends on it.
type Query struct {
	// Public asks for what other scopes share, too.
	Public bool
	Scopes []string
	// BestEffort says that the list only serves to mention leftovers. It may be answered with nothing
	// if a read that other kinds share shows no trace of the kind.
	BestEffort bool
}

// Covers reports whether a list for q also answers the other query.
func (q Query) Covers(other Query) bool {
	missesPublic := other.Public && !q.Public
	missesSome := q.BestEffort && !other.BestEffort
	missesScope := slices.ContainsFunc(other.Scopes, func(scope string) bool { return !slices.Contains(q.Scopes, scope) })
	return !missesPublic && !missesSome && !missesScope
}

// Union asks for all that either query does.
func (q Query) Union(other Query) Query {
	if q.Covers(other) {
		return q
	}
	scopes := slices.Concat(q.Scopes, other.Scopes)
	slices.Sort(scopes)
	return Query{q.Public || other.Public, slices.Compact(scopes), q.BestEffort && other.BestEffort}
}

// ReadCycle is the reads that the loop starts together. A kind can use it to read what is costly only for the owner's
// resources, and only once per resync.
type ReadCycle struct {
	// Owner is as marks store it.
	Owner string
	// ResyncedAt is when the latest resync began.
	ResyncedAt time.Time

	shared sync.Map
}

type readCycleKey struct{}

// Attach returns a context from which [ReadCycleOf] gets the cycle.
func (c *ReadCycle) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, readCycleKey{}, c)
}

// ReadCycleOf returns the cycle of a List or a Get. Outside the loop, each call is a cycle of its own.
func ReadCycleOf(ctx context.Context) *ReadCycle {
	if cycle, ok := ctx.Value(readCycleKey{}).(*ReadCycle); ok {
		return cycle
	}
	return &ReadCycle{ResyncedAt: time.Now()}
}

// Once shares one call among the reads of a cycle, for kinds that are built from the same list.
// The result must not be changed.
func Once[T any](ctx context.Context, key string, call func() (T, error)) (T, error) {
	type outcome struct {
		done  chan struct{}
		value T
		err   error
	}
	// A channel, unlike the mutex of a sync.Once, lets the clock of testing/synctest advance while others wait.
	stored, begun := ReadCycleOf(ctx).shared.LoadOrStore(key, &outcome{done: make(chan struct{})})
	shared := stored.(*outcome)
	if !begun {
		shared.err = Recovering(func() (err error) {
			shared.value, err = call()
			return err
		})()
		close(shared.done)
	}
	<-shared.done
	return shared.value, shared.err
}
