package bind

import (
	"fmt"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/stage"
	"plumb.dev/plumb/internal/engine/status"
)

// ImportByID finds the resource whose id an import gives, or else the one that it last had.
func (in Binder) ImportByID(item *stage.Item) (b Binding) {
	if id := item.Want.Locator.ID(); id != "" {
		in.importID(&b, item, id, "id", fmt.Sprintf("these credentials see no %s with the id %s; check the id, and the project", item.Key.Kind, id))
	} else {
		id = item.Want.LastID
		in.importID(&b, item, id, "id", fmt.Sprintf("the imported %s %s no longer exists; to import another, edit the filter or name its id", item.Key.Kind, id))
	}
	return b.conclude()
}

func (in Binder) importID(b *Binding, item *stage.Item, id, field, ifAbsent string) {
	answer := in.Lookup(engine.RefTo(item.Key.Kind, id))
	b.Resource = answer.Resource
	b.Require(answer.Freshness)
	if answer.Presence == cache.Absent {
		notFound(b, item, field, ifAbsent)
	}
}

func notFound(b *Binding, item *stage.Item, field, message string) {
	b.Problems = append(b.Problems, item.Want.Problem(item.Root.Key, field, message))
	b.Fail(status.Invalid, &engine.Error{Class: engine.NotFound, Message: message})
}

// ImportByFilter finds the one resource that matches an import's filter. While the filter refers to something that is
// not ready, it is no fault if there is not exactly one, and the answer is Unknown.
func (in Binder) ImportByFilter(item *stage.Item, spec engine.Resolved, referencesReady bool) (b Binding) {
	var found []*cache.Resource
	for _, r := range in.All(item.Key.Kind) {
		visible := in.InScope(r, spec.Scope) || (r.Public && spec.Scope == "")
		if visible && !r.Partial && spec.Matches(r.Resource) {
			found = append(found, r)
		}
	}
	if len(found) == 1 {
		b.Resource = found[0]
	}
	listed := b.Require(in.ListedSince(item.Key.Kind, engine.Query{Public: true}, in.History.Of(item.Subject).WantedSince))
	switch {
	case !listed, len(found) == 1:
	case !referencesReady:
		return b
	case len(found) == 0:
		notFound(&b, item, "", fmt.Sprintf("no %s in the cloud matches; create it first, or fix the filter", item.Key.Kind))
	default:
		b.Reject(item, "", fmt.Sprintf("%d resources match (%s); name the one that is meant by its id", len(found), describe(found)))
	}
	return b.conclude()
}

// ImportByName finds the one resource with a name or id. declared is the managed want that gives a resource this name,
// if there is one. The answer is Absent if that is about to create the resource.
func (in Binder) ImportByName(item *stage.Item, declared *stage.Item, isReplaced bool) (b Binding) {
	kind, name := item.Key.Kind, item.Want.Locator.Value()
	var found []*cache.Resource
	if r := in.Cached(engine.RefTo(kind, name)); r != nil {
		found = append(found, r)
	} else {
		for _, r := range in.All(kind) {
			if r.Name == name && (in.InScope(r, "") || r.Public) {
				found = append(found, r)
			}
		}
	}
	if len(found) == 1 {
		b.Resource = found[0]
		b.Request(cache.Read{Kind: kind, ID: b.Resource.ID, Confirm: true})
	}
	listed := b.Require(in.ListedSince(kind, engine.Query{}, in.History.Of(item.Subject).WantedSince))
	isNew := declared != nil && declared.Resource == nil
	switch {
	case !listed:
	case len(found) > 1:
		b.Reject(item, "", fmt.Sprintf("%d resources of the kind %s are named %q (%s); write the id of the one that is meant", len(found), kind, name, describe(found)))
	case len(found) == 1 && isNew:
		b.Reject(item, "", fmt.Sprintf("%q names both %s and %s, which is about to be created; refer to the one that is meant by its id or as an object", name, found[0].ID, declared.Key))
	case isNew, isReplaced:
		b.Presence = cache.Absent
		return b
	case len(found) == 0:
		in.importID(&b, item, name, "", fmt.Sprintf("the project has no %s with the name or id %q; create it first, or fix the name", kind, name))
	}
	return b.conclude()
}
