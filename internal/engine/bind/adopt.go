package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/engine/stage"
)

// Unmarked is for a want that has no marked resource. It finds the one to adopt, or makes sure that one may be created.
func (in Binder) Unmarked(item *stage.Item, spec engine.Resolved) Binding {
	b := in.byID(item, spec)
	if b.conclude().Presence != cache.Absent {
		return b.conclude()
	}
	// A replacement that has deleted the old resource goes on to create the new one, whatever has its name by now.
	// So does a command that has begun to.
	past := in.History.Of(item.Subject)
	replacing := past.BoundID != "" && (past.BoundID == past.DeletedID || past.BoundID == past.DeletingID)
	retrying := in.Policy.OneShot && past.BoundID == "" && past.Failure != nil
	if replacing || retrying {
		return b.conclude()
	}
	if theirs := in.Marked(mark.StoredOwner(item.Root.AdoptFrom), item.Subject.Key); len(theirs) > 0 {
		in.adopt(&b, item, theirs[0])
	} else {
		in.byIdentity(&b, item, spec)
	}
	b = b.conclude()
	// A resource that has vanished is not replaced by whatever else is attached.
	b.MayBeAttached = b.Presence == cache.Absent && adoptsUnmarked(item) && item.Kind.Resembles != nil && past.LastID(item.Want) == ""
	return b
}

// byID looks for the resource that the want last had, or else the one whose id it gives.
func (in Binder) byID(item *stage.Item, spec engine.Resolved) (b Binding) {
	kind, past := item.Key.Kind, in.History.Of(item.Subject)
	givenID, lastID := item.Want.Locator.ID(), past.LastID(item.Want)
	id := cmp.Or(lastID, givenID)
	if id == "" {
		return b
	}
	if isPinned(item) {
		id = givenID
	}
	answer := in.Lookup(engine.RefTo(kind, id))
	if answer.Presence == cache.Absent && givenID != "" {
		b.Request(answer.Freshness.Read)
		id, answer = givenID, in.Lookup(engine.RefTo(kind, givenID))
	}
	b.Require(answer.Freshness)
	if answer.Presence == cache.Unknown {
		return b
	}
	reject := func(format string, args ...any) { b.Reject(item, "", fmt.Sprintf(format, args...)) }
	switch r, absent := answer.Resource, answer.Presence == cache.Absent; {
	case absent && isPinned(item):
		reject("the cloud has no %s with the id %s, and no other can take its place; restore it, or delete this and declare another", kind, id)
	case absent && id == givenID && id != lastID && past.DeletedID == "":
		reject("there is no %s with the id %s to take over", kind, id)
	case absent:
	case !in.InScope(r, spec.Scope):
		reject("%s belongs to another project, so it cannot be taken over; import it", id)
	case in.mayAdopt(item, r), id == givenID && r.Owner() == "":
		in.adopt(&b, item, r)
	case isPinned(item):
		reject("%s is marked as %s of the owner %q, and is left alone; use that owner and name, or have it released", id, r.Stamp.Mark.Key, r.Owner())
	case r.Owner() == in.Owner:
		reject("%s is marked as %s; to move it to this object, release that one first", id, r.Stamp.Mark.Key)
	case item.Kind.Match == nil:
		reject("%s exists but does not carry this object's mark, so it is neither changed nor created again; adopt it", id)
	default:
		reject("%s exists but does not carry this object's mark, so it is neither changed nor created again; adopt it, or import it", id)
	}
	return b
}

// byIdentity deals with the resources that a person would take for the declared one.
func (in Binder) byIdentity(b *Binding, item *stage.Item, spec engine.Resolved) {
	kind := item.Kind
	var unmarked, adoptable []*cache.Resource
	for _, r := range in.Like(kind, spec.Desired) {
		isOthers := r.Owner() != in.Owner
		switch {
		case !in.InScope(r, spec.Scope):
			continue
		case kind.Elsewhere != nil && kind.Elsewhere(spec.Desired, r.State):
			if isOthers {
				b.Note("%s has the same name in another place, and is left alone", r.Path)
			}
			continue
		case kind.ImmutableMark && isOthers:
			// An earlier run may have borrowed it. Only the owner's resources that were created with it show that.
			b.Add(in.UsersListed(kind))
			if slices.ContainsFunc(in.Mentioners(r.Ref()), func(user *cache.Resource) bool { return user.Owner() == in.Owner }) {
				in.adopt(b, item, r)
				return
			}
			if b.HasBlockers() {
				return
			}
		}
		switch {
		case in.mayAdopt(item, r):
			adoptable = append(adoptable, r)
		case r.Owner() == "":
			unmarked = append(unmarked, r)
		case kind.UniqueNames:
			b.Reject(item, "name", fmt.Sprintf("the name %q is taken by %s of the owner %q, and must be unique; choose another, or import that one", r.Label(), r.Stamp.Mark.Key, r.Owner()))
			return
		case isOthers:
			b.Note("the owner %q has one of the same name (%s), which is left alone", r.Owner(), r.ID)
		}
	}
	switch {
	case len(adoptable) == 1:
		b.Notes = nil
		in.adopt(b, item, adoptable[0])
	case len(adoptable) > 1:
		problem := fmt.Sprintf("%d resources match (%s), so none can be adopted", len(adoptable), describe(adoptable))
		b.Reject(item, "", in.Advisor.Explain(problem, engine.SeveralNamesMatch, kind))
	case len(unmarked) > 0:
		problem := fmt.Sprintf("the cloud already has such %s (%s), which Plumb did not make", withArticle(kind.Name), describe(unmarked))
		b.Reject(item, "", in.Advisor.Explain(problem, engine.NameInUse, kind))
	}
}

func withArticle(kind string) string {
	if strings.ContainsAny(kind[:1], "AEIOU") {
		return "an " + kind
	}
	return "a " + kind
}

func adoptsUnmarked(item *stage.Item) bool { return item.Root.Adopt || item.Want.Adopt }

func (in Binder) mayAdopt(item *stage.Item, r *cache.Resource) bool {
	if r.Owner() == "" {
		return adoptsUnmarked(item)
	}
	return r.Owner() != in.Owner && r.Owner() == mark.StoredOwner(item.Root.AdoptFrom)
}

func (in Binder) adopt(b *Binding, item *stage.Item, r *cache.Resource) {
	switch other := in.HolderOf(r.Ref()); {
	case other != nil:
		b.Reject(item, "", fmt.Sprintf("%s would adopt %s too; give one of them another name", other.Key, r.ID))
	case item.Kind.ImmutableMark:
		b.Resource, b.Borrowed = r, true
		b.Note("the cloud cannot change the mark of a %s, so %s is used as it is, and is never changed or deleted", r.Kind, r.ID)
	default:
		b.Resource, b.Adopts = r, true
	}
}
