package engine

import (
	"cmp"
	"maps"
	"slices"
)

type ownedKey struct {
	owner string
	key   Key
}

// index holds the ways in which one plan looks things up in the view.
type index struct {
	// inOrder has each kind's resources, the oldest first.
	inOrder map[string][]*resource
	marked  map[ownedKey][]*resource
	// users cannot do without a resource, and mentioners can.
	users, mentioners map[Ref][]*resource
	// unstamped holds the Veiled resources, by kind.
	unstamped map[string][]*resource
	// identities is filled a kind at a time, when something of that kind has to be found by name.
	identities map[string]map[string][]*resource
}

func newIndex(v view, scope string) index {
	ix := index{
		inOrder: map[string][]*resource{}, marked: map[ownedKey][]*resource{}, unstamped: map[string][]*resource{},
		users: map[Ref][]*resource{}, mentioners: map[Ref][]*resource{}, identities: map[string]map[string][]*resource{},
	}
	for _, kind := range slices.Sorted(maps.Keys(v)) {
		ix.inOrder[kind] = v[kind].oldestFirst()
		for _, r := range ix.inOrder[kind] {
			// Anyone can write a mark on a resource of their own and share it.
			trusted := r.in(scope, scope) || slices.Contains(v[kind].query.Scopes, r.Scope)
			if owner := r.owner(); owner != "" && trusted {
				key := ownedKey{owner, r.Stamp.Mark.Key}
				ix.marked[key] = append(ix.marked[key], r)
			}
			if r.OwnerUnknown {
				ix.unstamped[kind] = append(ix.unstamped[kind], r)
			}
			for _, refs := range [][]Ref{r.Uses, r.Attached} {
				for _, ref := range refs {
					ix.users[ref] = append(ix.users[ref], r)
				}
			}
			for _, ref := range r.Mentions {
				ix.mentioners[ref] = append(ix.mentioners[ref], r)
			}
		}
	}
	return ix
}

// in reports whether r lives in scope, given the loop's own.
func (r *resource) in(scope, own string) bool { return cmp.Or(r.Scope, own) == cmp.Or(scope, own) }

func (r *resource) uses(ref Ref) bool {
	return slices.Contains(r.Uses, ref) || slices.Contains(r.Attached, ref)
}

func (r *resource) refersTo(ref Ref) bool { return r.uses(ref) || slices.Contains(r.Mentions, ref) }

func (ix index) inUse(r *resource) bool {
	return len(ix.users[r.ref()])+len(ix.mentioners[r.ref()])+len(r.AttachedTo) > 0
}

func (ix index) identified(kind *Driver, identity string) []*resource {
	if ix.identities[kind.Name] == nil {
		all := map[string][]*resource{}
		for _, r := range ix.inOrder[kind.Name] {
			for _, id := range kind.identify(r.state) {
				all[id] = append(all[id], r)
			}
		}
		ix.identities[kind.Name] = all
	}
	return ix.identities[kind.Name][identity]
}
