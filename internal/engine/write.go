package engine

import (
	"context"
	"errors"
	"slices"
	"time"
)

// startWrites starts as many of the queued steps as the limit allows.
func (l *Loop) startWrites(ctx context.Context) {
	underWay := 0
	for _, n := range l.writing {
		underWay += n
	}
	for underWay < l.options.Concurrency && len(l.queue) > 0 {
		l.write(ctx, l.queue[0])
		underWay += slots(l.queue[0])
		l.queue = l.queue[1:]
	}
}

// write makes one call. Only creates come several to a call.
func (l *Loop) write(ctx context.Context, batch []*node) {
	first, memos, gists := batch[0], make([]*memo, len(batch)), make([]string, len(batch))
	drafts := make([]*draft, len(batch))
	for i, n := range batch {
		memos[i], gists[i], drafts[i] = l.begin(n), n.stepGist(), n.step.draft
	}
	l.writing[first.kind.Name] += slots(batch)
	l.call(func() finish {
		var made []*resource
		var err error
		switch first.step.action {
		case Create:
			made, err = first.kind.create(ctx, drafts)
		case Update:
			err = first.kind.update(ctx, first.seen, first.step.draft)
		default:
			err = first.kind.delete(ctx, first.seen, first.approved, first.desired)
			if ClassOf(err) == NotFound {
				err = nil
			}
		}
		return func() bool {
			l.writing[first.kind.Name] -= slots(batch)
			for i, n := range batch {
				m := memos[i]
				m.writing = false
				if err != nil && len(batch) > 1 {
					m.alone = true
					if ClassOf(err) != Unclear {
						continue
					}
				}
				var one *resource
				if err == nil && made != nil {
					one = made[i]
				}
				// The cloud shows nothing of a batch until it has done all of it.
				l.record(n, m, gists[i], one, err)
				if err != nil && len(batch) > 1 {
					m.doubt = m.doubt.Add(time.Duration(len(batch)/2) * l.options.Timing.CreationGracePeriod())
				}
				if l.options.OnWrite != nil && !errors.Is(err, ErrPartDeleted) {
					l.options.OnWrite(Write{n.Change, n.step.action, n.stepDiffs(), err})
				}
			}
			return true
		}
	})
}

// begin notes that n's step is under way.
func (l *Loop) begin(n *node) *memo {
	m := l.memory.of(n.subject)
	m.triedAt = l.clock.now()
	m.root, m.writing, m.last.disruptive = n.Root, true, n.disrupts()
	if n.kind.LateEntries && n.ledger != nil {
		for _, b := range n.ledger.bookings {
			if b.removes != nil && !slices.Contains(m.removed, b.Record) {
				m.removed = append(m.removed, b.Record)
			}
		}
	}
	return m
}

// record notes a write's outcome, and makes sure that its resource is read before it is planned again.
func (l *Loop) record(n *node, m *memo, gist string, made *resource, err error) {
	now := l.clock.now()
	if n.seen != nil {
		l.view.touch([]Ref{n.seen.ref()}, now)
	}
	// The want may have come back meanwhile, and been bound to the resource as it was.
	if n.Action == Release {
		m.id, m.released = "", n.seen.ID
	}
	partial := errors.Is(err, ErrPartDeleted)
	if err != nil && !partial {
		if m.failed != gist {
			m.fault = nil
		}
		m.fault, m.failed = m.fault.again(err, now), gist
		if unclear := ClassOf(err) == Unclear; unclear && n.step.action == Create {
			m.doubt = now.Add(l.options.Timing.CreationGracePeriod())
		} else if unclear && n.step.action == Delete {
			m.condemned = n.seen.ID
		}
		return
	}

	m.last.repeats++
	if m.last.gist != gist {
		m.last.repeats = 0
	}
	m.fault, m.failed, m.last.gist, m.last.at = nil, "", gist, now
	l.wroteAt = now
	if n.deletes() || n.step.action == Update && len(n.step.draft.dropped()) > 0 {
		l.freedAt = now
	}
	if partial {
		m.last.slow = false
		return
	}
	switch n.step.action {
	case Create:
		m.made, m.madeAt, m.last.slow = made.ID, now, false
		m.births++
		m.forgetDeletion(made.ID)
		if l.view.of(made.kind).resources[made.ID] == nil {
			l.view.put(made, now.Add(-1), now)
		}
		l.view.touch(append([]Ref{made.ref()}, made.Attached...), now)
	case Update:
		m.last.slow = n.step.draft.slow
	default:
		m.deleted, m.last.slow = n.seen.ID, n.kind.SlowDelete
		// A later list has to show that the rival has not taken back the other twin.
		if kept := l.memory[subject{key: n.subject.key}]; kept != nil && kept.spare.id == n.seen.ID {
			kept.madeAt = now.Add(l.options.Timing.PollInterval)
		}
		if !n.kind.SlowDelete {
			l.view.remove(n.seen.ref(), now, now)
		}
	}
}

func (m memory) of(s subject) *memo {
	if m[s] == nil {
		m[s] = &memo{}
	}
	return m[s]
}

// CreatePendingUntil returns until when a create that got no clear answer may still take effect. The loop must not be running.
func (l *Loop) CreatePendingUntil() (until time.Time) {
	for _, m := range l.memory {
		if m.doubt.After(until) {
			until = m.doubt
		}
	}
	return until
}

// greet notes when each want first appeared.
func (l *Loop) greet(roots []*Root, now time.Time) {
	for _, root := range roots {
		for _, want := range root.Wants {
			m := l.memory.of(subject{key: want.Key.Marked()})
			if m.generation != root.Generation {
				m.generation, m.births = root.Generation, 0
			}
			if m.since.IsZero() {
				m.since = later(now, root.CreatePendingUntil)
			}
		}
	}
}

// remember keeps what a plan has found out, and drops the memos that nothing refers to any more.
func (l *Loop) remember(p *Plan, roots []*Root, now time.Time) {
	live := make(map[subject]bool, len(l.memory))
	for _, root := range roots {
		for _, want := range root.Wants {
			live[subject{key: want.Key.Marked()}] = true
		}
	}
	for _, n := range p.nodes {
		live[n.subject] = true
		if n.seen == nil {
			continue
		}
		m := l.memory.of(n.subject)
		m.doubt = time.Time{}
		// With its replacement approved, it may go by a cascade before its own delete is sent.
		if n.replacing && (!p.inputs.preview || n.seen.Phase == Deleting) {
			m.condemned = n.seen.ID
		}
		m.doomed, m.bare = holding(n.doomed, m.doomed, now), holding(n.bare, m.bare, now)
		if n.want == nil {
			m.id = ""
		} else if n.Mode == Manage && !n.Adopts && (n.seen.ID != m.released || !n.seen.dirty()) {
			m.id, m.blank = n.seen.ID, n.seen.NeverHeldData
		}
		if n.Status == Settled {
			m.forgetDeletion(n.seen.ID)
			*m = memo{since: m.since, id: m.id, deleted: m.deleted, spare: m.spare}
		}
	}
	for s, m := range l.memory {
		if !live[s] && !m.writing {
			delete(l.memory, s)
		}
	}
}

// holding returns since when something has been so, or zero if it is not.
func holding(holds bool, since, now time.Time) time.Time {
	if !holds {
		return time.Time{}
	}
	return earlier(since, now)
}
