package bind

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/stage"
	"plumb.dev/plumb/internal/engine/status"
)

// Creates have no idempotency key, so two runs at once, or a create that takes effect after its sender has died,
// can leave two resources with one mark.

// survivor picks, among the resources with a want's mark, the one in use, or else the oldest. The cloud's clock is too
// coarse to order those that were created together. Then the one that this loop has just created gives way,
// and one that it had before stays.
func (in Binder) survivor(item *stage.Item, marked []*cache.Resource) (b Binding) {
	b.Add(in.UsersListed(item.Kind))
	staying := slices.DeleteFunc(slices.Clone(marked), func(r *cache.Resource) bool { return r.Phase == engine.Deleting })
	if len(staying) == 1 {
		b.Resource = staying[0]
		return b
	}
	indexOf := func(id string) int {
		return slices.IndexFunc(marked, func(r *cache.Resource) bool { return r.ID == id })
	}
	past := in.History.Of(item.Subject)
	justCreated := in.Now.Before(past.CreatedAt.Add(in.Timing.WriteGracePeriod())) && indexOf(past.CreatedID) >= 0
	b.FoundDuplicate = justCreated && past.CreatedID != past.DuplicateID

	b.Resource = marked[0]
	switch used := slices.IndexFunc(marked, in.InUse); {
	case isPinned(item):
		b.Resource = marked[max(0, indexOf(item.Want.Locator.ID()))]
	case used >= 0:
		b.Resource = marked[used]
	case !marked[0].Created.Equal(marked[1].Created):
	case in.IsOwnDuplicate(marked[0]), marked[1].ID == past.BoundID && !in.IsOwnDuplicate(marked[1]):
		b.Resource = marked[1]
	}
	return b
}

// NoDuplicate keeps a command from building on a resource until a list has shown that no other run created it too.
// If one did, this run first deletes its own. The other may be doing the same, and so be about to delete the survivor.
func (in Binder) NoDuplicate(item *stage.Item) (found stage.Findings) {
	past := in.History.Of(item.Subject)
	toDelete := func(r *cache.Resource) bool {
		return r != item.Resource && r.Phase != engine.Deleting && in.IsOwnDuplicate(r) && !in.InUse(r)
	}
	if !in.Policy.DryRun && item.Resource.Phase != engine.Failed && slices.ContainsFunc(in.Marked(in.Owner, item.Subject.Key), toDelete) {
		found.WakeBy(past.DuplicateUntil)
		found.Block(status.Rereading, "deleting the duplicate that this run created")
	}
	listed := in.ListedSince(item.Key.Kind, engine.Query{}, past.CreatedAt)
	found.Request(listed.Read)
	if listed.Unknown && !found.HasBlockers() {
		found.Blockers = append(found.Blockers, stage.Unread(listed, status.Rereading))
	}
	return found
}
