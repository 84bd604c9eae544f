package plan

import (
	"maps"
	"slices"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/diff"
	"plumb.dev/plumb/internal/engine/history"
	"plumb.dev/plumb/internal/engine/stage"
	"plumb.dev/plumb/internal/engine/status"
)

// keepRootsOpen adds a change for each reason why a root must not yet count as done, although none of its resources
// needs anything. A controller would otherwise let go of its object too soon.
func (p *planner) keepRootsOpen(declared []*want) {
	p.awaitCreates()
	for _, root := range p.Roots {
		if found := p.nothingUnread(root); found.HasBlockers() {
			item := p.newItem(root.Key, &root.Root)
			item.Subject.ID = "unread"
			p.addTask(diff.Unchanged(item), found)
		} else {
			p.found.Add(found)
		}
	}
	for _, w := range declared {
		if w.isWanted() {
			continue
		}
		switch pinned := p.Cached(engine.RefTo(w.Key.Kind, w.Want.Locator.ID())); {
		case w.Mode == engine.Import && w.neededBy != nil && w.Root.Intent != engine.Released:
			w.Block(status.Protected, "still needed by "+w.neededBy.Key.String())
		case w.Want.Locator.Type == engine.Pinned && w.Root.Intent == engine.Deleted && !w.Want.Retain && pinned != nil && pinned.Owner() == "":
			w.Resource = pinned
			w.Block(status.Protected, p.Advisor.Explain(pinned.ID+" was never taken over, so it is not deleted", engine.NeverAdopted, w.Kind))
		default:
			// It is no part of the plan, but what others have found out about it has to stay current.
			p.found.Add(w.Findings)
			continue
		}
		p.tasks.All = append(p.tasks.All, w.Task)
	}
}

// awaitCreates adds a change for each create that is no longer wanted, and may yet leave a resource.
func (p *planner) awaitCreates() {
	pending := map[history.Subject]*history.Entry{}
	for subject, past := range p.History.All() {
		if past.Writing || p.ListedAt(subject.Key.Kind).Before(past.CreatePendingUntil) {
			pending[subject] = past
		}
	}
	for _, t := range p.tasks.All {
		delete(pending, t.Subject)
	}
	for _, subject := range slices.SortedFunc(maps.Keys(pending), func(a, b history.Subject) int { return a.Key.Compare(b.Key) }) {
		if root := p.roots[pending[subject].Root.Marked()]; root != nil {
			item := p.newItem(subject.Key, &root.Root)
			item.Subject = subject
			p.addTask(diff.Unchanged(item), stage.Findings{})
		}
	}
}

// nothingUnread makes sure that a root has no resource which the cache does not show.
func (p *planner) nothingUnread(root *Root) (found stage.Findings) {
	if root.Intent == engine.Wanted {
		for _, kind := range root.Kinds {
			found.RequireIfOffered(p.Listed(kind))
		}
		return found
	}
	for _, kind := range root.Kinds {
		found.RequireIfOffered(p.ListedSince(kind, engine.Query{}, root.CreatePendingUntil))
	}
	for i := range root.Wants {
		w := &root.Wants[i]
		if w.Mode == engine.Import {
			continue
		}
		kind, past := p.Kinds[w.Key.Kind], p.History.Of(history.Subject{Key: w.Key.Marked()})
		var since time.Time
		if id := past.LastID(w); id != "" {
			found.Require(p.Lookup(engine.RefTo(kind.Name, id)).Freshness)
		} else if !p.Policy.OneShot && past.DeletedID == "" && w.Mode == engine.Manage {
			// The process before this one may have died with a create under way.
			since = past.WantedSince.Add(p.Timing.CreationGracePeriod())
		}
		if len(p.Marked(p.Owner, w.Key.Marked())) > 0 {
			found.Require(p.ListedSince(kind.Name, engine.Query{}, since))
		} else {
			found.Add(p.binder.NoneHidden(kind, since, func() engine.Erased { return engine.Resolve(kind, p.Owner, "", root.Key, w, nil).Desired }))
		}
	}
	return found
}
