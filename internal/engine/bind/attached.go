package bind

import (
	"fmt"
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/engine/stage"
)

// The ports and volumes that a cloud creates together with a server have no names. They can be recognised only as
// what is attached to the server whose spec names their objects.

// Attachments gives, for an object that a spec attaches, the resources that are attached in that place now.
type Attachments map[engine.Key][]engine.Ref

// Attachments indexes what these wants attach. It works from the specs alone, because a want cannot be bound before
// the objects that it names are.
func (in Binder) Attachments(items []*stage.Item) Attachments {
	index := Attachments{}
	for _, item := range items {
		desired := engine.Resolve(item.Kind, in.Owner, "", item.Root.Key, item.Want, nil).Desired
		r := in.likelyResource(item, desired)
		if r == nil {
			continue
		}
		attached := item.Kind.Attachments(r.State)
		for field, refs := range item.Kind.Attachments(desired) {
			for _, ref := range refs {
				key := engine.Key{Kind: ref.Kind, Namespace: item.Key.Namespace, Name: ref.Pending}
				index[key] = append(index[key], engine.Without(attached[field], index[key])...)
			}
		}
	}
	return index
}

// likelyResource returns the resource that a want will be bound to, or nil if there is none or more than one.
func (in Binder) likelyResource(item *stage.Item, desired engine.Erased) *cache.Resource {
	for _, owner := range []string{in.Owner, mark.StoredOwner(item.Root.AdoptFrom)} {
		if marked := in.Marked(owner, item.Subject.Key); len(marked) > 0 {
			return marked[0]
		}
	}
	if id := item.Want.Locator.ID(); id != "" {
		return in.Cached(engine.RefTo(item.Key.Kind, id))
	}
	adoptable := slices.DeleteFunc(slices.Clone(in.Like(item.Kind, desired)), func(r *cache.Resource) bool { return !in.mayAdopt(item, r) })
	if len(adoptable) != 1 {
		return nil
	}
	return adoptable[0]
}

// Attached adopts the one among these attached resources that resembles the want's.
func (in Binder) Attached(item *stage.Item, spec engine.Resolved, attached []engine.Ref) (b Binding) {
	var candidates []*cache.Resource
	for _, ref := range attached {
		r := in.Cached(ref)
		if r != nil && in.HolderOf(ref) == nil && in.mayAdopt(item, r) && in.InScope(r, spec.Scope) && item.Kind.Resembles(spec.Desired, r.State) {
			candidates = append(candidates, r)
		}
	}
	switch {
	case len(candidates) == 1:
		in.adopt(&b, item, candidates[0])
	case len(candidates) > 1:
		problem := fmt.Sprintf("%d attached resources match (%s)", len(candidates), describe(candidates))
		b.Reject(item, "", in.Advisor.Explain(problem, engine.SeveralAttachmentsMatch, item.Kind))
	}
	return b.conclude()
}
