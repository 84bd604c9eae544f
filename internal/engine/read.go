package engine

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// startReads starts the reads that a plan asks for and that are due. It returns when the next one will be.
func (l *Loop) startReads(ctx context.Context, p *Plan, period time.Duration) (next time.Time) {
	ids := map[string]map[string]time.Time{}
	for ref, at := range p.demand.ids {
		if ids[ref.Kind] == nil {
			ids[ref.Kind] = map[string]time.Time{}
		}
		ids[ref.Kind][ref.ID] = at
	}
	for kind, kv := range l.view {
		if _, used := p.demand.lists[kind]; !used && !kv.reading && l.writing[kind] == 0 {
			delete(l.view, kind)
		}
	}

	now := l.clock.now()
	// All kinds are listed together, so that those which are built from one list share it.
	if due := earlier(l.nextSweep, l.sweptAt.Add(period)); l.sweptAt.IsZero() || !due.After(now) {
		l.sweptAt, l.nextSweep = now, now.Add(period-rand.N(period/10+1))
	}
	next = earlier(l.nextSweep, l.sweptAt.Add(period))
	ctx = context.WithValue(ctx, roundKey{}, &ReadCycle{Owner: fit(l.options.Owner, ownerRoom), ResyncedAt: l.sweptAt})
	for kind, list := range p.demand.lists {
		kv := l.view.of(kind)
		if kv.reading {
			continue
		}
		listAt := list.at
		if kv.listedAt.Before(l.sweptAt) {
			listAt = now
		}
		if f := kv.faults[""]; f != nil {
			listAt, ids[kind] = l.retryRead(f), nil
		}
		at := listAt
		for id := range ids[kind] {
			if f := kv.faults[id]; f != nil {
				ids[kind][id] = l.retryRead(f)
			}
			at = earlier(at, ids[kind][id])
		}
		if at.IsZero() {
			continue
		}
		if !kv.listedAt.Before(l.sweptAt) || l.writing[kind] > 0 {
			at = later(at, kv.lastRead.Add(l.spacing(kind, p)))
		}
		if at.After(now) {
			next = earlier(next, at)
			continue
		}

		var due []string
		for id, at := range ids[kind] {
			// Taking along what is nearly due brings the polls into step.
			if !at.IsZero() && at.Before(now.Add(l.options.Timing.PollInterval/2)) {
				due = append(due, id)
			}
		}
		// One list is cheaper than many reads by id.
		if many := len(due) > 3 && 20*len(due) > len(kv.resources); many || !listAt.IsZero() && !listAt.After(now) {
			l.read(ctx, kind, &list.query, l.toConfirm(kind, p, due))
		} else {
			l.read(ctx, kind, nil, due)
		}
	}
	return next
}

// spacing is the least time from one read of a kind to the next, so that each serves several resources.
func (l *Loop) spacing(kind string, p *Plan) time.Duration {
	pace, kv := l.options.Timing.PollInterval, l.view[kind]
	// Lists that only watch a transition take at most a quarter of the time. Those of a busy cloud are slow, and slow it.
	polite := min(4*kv.listTook, 4*pace)
	switch {
	case l.writing[kind] == 0 && p.demand.pressing[kind]:
		return 0
	case l.writing[kind] == 0:
		return polite
	case !p.demand.awaited[kind] && !kv.listedAt.Before(l.sweptAt) && (p.inputs.once || len(l.queue) > 0):
		// Nothing hangs on the read, and the end of the last write will bring it about.
		return 10 * pace
	default:
		return max(pace, polite/2)
	}
}

// retryRead goes on after a fault has come to count as lasting, for as long as there is other work.
func (l *Loop) retryRead(f *fault) time.Time {
	return earlier(f.retryAt(l.options.Timing), f.at.Add(l.options.Timing.ResyncPeriod))
}

// toConfirm returns the ids that count as absent only on the service's own word, should a list lack them.
func (l *Loop) toConfirm(kind string, p *Plan, due []string) []string {
	confirm := map[string]bool{}
	for _, id := range due {
		confirm[id] = true
	}
	for ref := range p.demand.pinned {
		if ref.Kind == kind {
			confirm[ref.ID] = true
		}
	}
	owner := fit(l.options.Owner, ownerRoom)
	for id, r := range l.view[kind].resources {
		if r.owner() == owner {
			confirm[id] = true
		}
	}
	// The service has agreed to delete these, which is word enough.
	for _, m := range l.memory {
		delete(confirm, m.deleted)
	}
	ids := make([]string, 0, len(confirm))
	for id := range confirm {
		ids = append(ids, id)
	}
	return ids
}

// read lists the kind if there is a query, and then reads those of the ids that the list lacks.
func (l *Loop) read(ctx context.Context, kind string, query *Query, ids []string) {
	kv, driver := l.view[kind], l.kinds[kind]
	r := reading{kind: kind, began: l.clock.now(), query: query}
	kv.reading, kv.lastRead = true, r.began
	l.call(func() finish {
		listed := map[string]bool{}
		if query != nil {
			r.listed, r.listErr = driver.list(ctx, *query)
			if r.listErr != nil {
				ids = nil
			}
			for _, res := range r.listed {
				listed[res.ID] = true
			}
		}
		for _, id := range ids {
			if !listed[id] {
				r.byID = append(r.byID, idReading{id: id})
			}
		}
		var group errgroup.Group
		group.SetLimit(l.options.Concurrency)
		for i := range r.byID {
			group.Go(func() error {
				one := &r.byID[i]
				one.found, one.err = driver.get(ctx, one.id)
				return nil
			})
		}
		_ = group.Wait() // Each id has its own error.
		return func() bool {
			kv.reading, kv.listTook = false, 0
			if query != nil && r.listErr == nil {
				kv.listTook = time.Since(r.began)
			}
			// A read that has outlasted its round leaves the next one's still to be started.
			return ctx.Err() != nil || l.view.absorb(r, l.clock.now()) || r.began.Before(l.sweptAt)
		}
	})
}

// ReadCycle is the reads that the loop starts together. A kind can use it to read what is costly only for the owner's
// resources, and only once per period.
type ReadCycle struct {
	// Owner is as marks store it.
	Owner string
	// ResyncedAt is when the steady round of lists last began.
	ResyncedAt time.Time

	shared sync.Map
}

type roundKey struct{}

// ReadCycleOf returns the round of a List or a Get. Outside the loop, each call is a round of its own.
func ReadCycleOf(ctx context.Context) *ReadCycle {
	if round, ok := ctx.Value(roundKey{}).(*ReadCycle); ok {
		return round
	}
	return &ReadCycle{ResyncedAt: time.Now()}
}

// Once shares one call among the reads that the loop starts together, for kinds that are built from the same list.
// The result must not be changed.
func Once[T any](ctx context.Context, key string, call func() (T, error)) (T, error) {
	type outcome struct {
		done  chan struct{}
		value T
		err   error
	}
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
