// Package bind finds the resource that a want is about: by its mark, by adoption, or by an import's id, name or filter.
// A name never proves ownership.
package bind

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/stage"
	"plumb.dev/plumb/internal/engine/status"
)

// Binding is the answer for one want.
type Binding struct {
	// Presence is Unknown if there is a blocker. Resource may then be set all the same, from an earlier read.
	Presence cache.Presence
	Resource *cache.Resource
	// Adopts says that the resource is to be given the want's mark.
	Adopts bool
	// Borrowed says that it cannot be, because its mark is immutable. It is treated as an import.
	Borrowed bool
	// FoundDuplicate says that this loop has just created one of several resources with the want's mark.
	FoundDuplicate bool
	// MayBeAttached says that an Absent resource is still to be looked for with [Binder.Attached].
	MayBeAttached bool
	stage.Findings
}

// conclude derives the Presence.
func (b Binding) conclude() Binding {
	switch {
	case b.HasBlockers():
		b.Presence = cache.Unknown
	case b.Resource != nil:
		b.Presence = cache.Present
	default:
		b.Presence = cache.Absent
	}
	return b
}

// Binder binds the wants of one plan.
type Binder struct {
	*stage.Input
	// HolderOf returns the item that a resource is bound to already, or nil.
	HolderOf func(engine.Ref) *stage.Item
}

// ByMark looks for the resource that has a managed want's mark.
func (in Binder) ByMark(item *stage.Item) (b Binding) {
	switch marked := in.Marked(in.Owner, item.Subject.Key); len(marked) {
	case 0:
	case 1:
		b.Resource = marked[0]
	default:
		b = in.survivor(item, marked)
	}
	if id := item.Want.Locator.ID(); isPinned(item) && b.Resource != nil && b.Resource.ID != id && item.Root.Intent == engine.Wanted {
		b.Reject(item, "", fmt.Sprintf("it is declared to be %s, but its mark is on %s; declare that one", id, b.Resource.ID))
	}
	b.Require(in.Listed(item.Key.Kind))
	return b.conclude()
}

func isPinned(item *stage.Item) bool { return item.Want.Locator.Type == engine.Pinned }

// NoneHidden makes sure that a want with no marked resource in the cache has none in the cloud: that the list is no
// older than since, and that no resource whose stamp cannot be read may turn out to be its own.
func (in Binder) NoneHidden(kind *engine.Driver, since time.Time, desired func() engine.Erased) (found stage.Findings) {
	found.Require(in.ListedSince(kind.Name, engine.Query{}, since))
	i := slices.IndexFunc(in.WithUnknownOwner(kind.Name), func(r *cache.Resource) bool {
		return r.Name == "" || slices.Contains(in.Like(kind, desired()), r)
	})
	if i < 0 {
		return found
	}
	r := in.WithUnknownOwner(kind.Name)[i]
	if r.Phase == engine.Failed {
		found.Fail(status.ReadFailed, &engine.Error{Class: engine.Refused, Message: r.Reason})
		return found
	}
	// What it turns into may have another id, which only a list shows.
	list := in.ListAt(kind.Name, in.Poll(r, r.PhaseSince).GetAt)
	list.Awaited = true
	found.Require(cache.Freshness{Read: list, Unknown: true, Reason: r.Reason})
	return found
}

// describe lists the first few resources for a message.
func describe(resources []*cache.Resource) string {
	const most = 3
	var texts []string
	for _, r := range resources[:min(most, len(resources))] {
		texts = append(texts, strings.TrimSpace(r.Path+" "+r.ID))
	}
	if len(resources) > most {
		texts = append(texts, "…")
	}
	return strings.Join(texts, ", ")
}
