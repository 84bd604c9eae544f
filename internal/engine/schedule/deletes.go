package schedule

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/status"
)

// pruneTogether keeps a stack from being half pruned, with its servers running and their router gone:
// while one delete lacks approval, the others wait.
func pruneTogether(g *graph) {
	isPruned := func(v *vertex) bool { return v.Action == engine.Delete && v.Root.Intent == engine.Pruned }
	held := slices.IndexFunc(g.vertices, func(v *vertex) bool { return isPruned(v) && v.LacksApproval })
	for _, v := range g.vertices {
		if held >= 0 && isPruned(v) && v.Step != nil {
			v.addEdge(requires, g.vertices[held])
		}
	}
}

// deleteUsersFirst has a delete wait for all that still uses the resource, by the links that the cloud shows.
func deleteUsersFirst(g *graph) {
	for _, v := range g.vertices {
		if !v.Step.Deletes() && !v.Replacing {
			continue
		}
		r := v.Resource
		if r.Protection != "" {
			v.Block(status.Protected, r.Protection)
		}
		for _, user := range g.usersOf(v) {
			holder := g.holderOf(user.Ref())
			if holder != nil && (holder.Unresolved || holder.HasBlockers() || !holder.KeepsUsing(r.Ref())) {
				v.edges = append(v.edges, edge{edgeType: usedBy, to: holder})
				continue
			}
			current := g.Current(user)
			v.Request(current.Read)
			if current.Unknown || user.Phase == engine.Deleting || r.Stale() || r.Phase == engine.Busy {
				v.Block(status.UserLeaving, "waiting for "+user.Kind+" "+user.Label())
				v.Request(g.Current(r).Read)
			} else {
				v.Block(status.Obstructed, "still in use by "+user.Kind+" "+user.Label())
			}
		}
	}
}

// usersOf returns what keeps a vertex's resource from being deleted, and blocks the vertex if that is not known.
func (g *graph) usersOf(v *vertex) []*cache.Resource {
	v.Add(g.UsersListed(v.Kind))
	users := slices.Clone(g.Users(v.Resource.Ref()))
	// Such a mark outlasts a release, and so says less about whether the resource is still wanted.
	if v.Kind.ImmutableMark && v.Action == engine.Delete && v.Root.Intent != engine.Deleted {
		users = append(users, g.Mentioners(v.Resource.Ref())...)
	}
	for _, ref := range v.Resource.AttachedTo {
		answer := g.Lookup(ref)
		v.Require(answer.Freshness)
		if answer.Presence == cache.Present {
			users = append(users, answer.Resource)
		}
	}
	return users
}

// removeLinksFirst turns a delete into an update while the resource has entries that keep others from being deleted.
func removeLinksFirst(g *graph) {
	for _, v := range g.vertices {
		if !v.Step.Deletes() {
			continue
		}
		if step := v.StepRemovingLinks(); step != nil {
			v.Step = step
			// The users may need the entries gone first, but nothing is taken apart while one of them lacks approval.
			v.edges = slices.DeleteFunc(v.edges, func(e edge) bool { return e.edgeType == usedBy && !e.to.LacksApproval })
		}
	}
}

// readBeforeDelete holds a delete until the resource has been read since nothing else held it up. A controller's cache can be
// a resync period old, and the resource may have changed hands since. A command, whose plan was shown, goes by any read of
// the last period.
func (g *graph) readBeforeDelete(v *vertex) {
	readAt := v.Resource.ReadAt
	if g.Policy.DryRun || (g.Policy.OneShot && g.Now.Sub(readAt) < g.Timing.ResyncPeriod) {
		return
	}
	v.DeleteReady = true
	readyAt := g.History.Of(v.Subject).DeleteReadyAt
	if g.Policy.OneShot || readyAt.IsZero() || !readAt.After(readyAt) {
		v.Request(cache.Get(v.Resource, g.Now))
		v.Block(status.FinalRead, "reading it once more before it is deleted")
	}
}
