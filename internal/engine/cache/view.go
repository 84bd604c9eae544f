package cache

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/retry"
)

// View is the cache at one instant, indexed for planning. Asking it a question changes nothing.
type View struct {
	Clock
	// OwnScope is the loop's project or folder. OtherScopes are those that wants name, which every list has to reach.
	OwnScope    string
	OtherScopes []string

	kinds  map[string]*kindCache
	marked map[Marking][]*Resource
	// users cannot do without a resource, and mentioners can.
	users, mentioners map[engine.Ref][]*Resource
	ownerUnknown      map[string][]*Resource
	// identities is filled a kind at a time, when something of that kind has to be found by name.
	identities map[string]map[string][]*Resource
}

// Clock is the time as a plan sees it.
type Clock struct {
	Timing engine.Timing
	Now    time.Time
	// ListsValidFrom is the earliest that a list may have begun and still count.
	ListsValidFrom time.Time
}

// Marking identifies the resources that one owner has marked for one object. Both parts are as marks store them.
type Marking struct {
	Owner string
	Key   engine.Key
}

// View indexes the cache. The view is valid until the cache changes.
func (c *Cache) View(ownScope string, clock Clock) View {
	v := View{
		Clock: clock, OwnScope: ownScope, kinds: c.kinds, marked: map[Marking][]*Resource{},
		users: map[engine.Ref][]*Resource{}, mentioners: map[engine.Ref][]*Resource{},
		ownerUnknown: map[string][]*Resource{}, identities: map[string]map[string][]*Resource{},
	}
	for _, kind := range v.CachedKinds() {
		for _, r := range v.All(kind) {
			// Anyone can write a mark on a resource of their own and share it.
			trusted := v.InScope(r, "") || slices.Contains(c.kinds[kind].query.Scopes, r.Scope)
			if owner := r.Owner(); owner != "" && trusted {
				marking := Marking{owner, r.Stamp.Mark.Key}
				v.marked[marking] = append(v.marked[marking], r)
			}
			if r.OwnerUnknown {
				v.ownerUnknown[kind] = append(v.ownerUnknown[kind], r)
			}
			addLinks(v.users, r, r.Uses)
			addLinks(v.users, r, r.Attached)
			addLinks(v.mentioners, r, r.Mentions)
		}
	}
	return v
}

func addLinks(index map[engine.Ref][]*Resource, from *Resource, to []engine.Ref) {
	for _, ref := range to {
		index[ref] = append(index[ref], from)
	}
}

var unreadKind = kindCache{sorted: []*Resource{}}

func (v *View) kind(name string) *kindCache { return cmp.Or(v.kinds[name], &unreadKind) }

// These methods return what the cache has, the oldest first. They do not say whether that is all there is.

// CachedKinds returns the names of the kinds in the cache, in order.
func (v *View) CachedKinds() []string { return slices.Sorted(maps.Keys(v.kinds)) }

// All returns the resources of a kind.
func (v *View) All(kind string) []*Resource { return v.kind(kind).oldestFirst() }

// Cached returns a resource, or nil.
func (v *View) Cached(ref engine.Ref) *Resource { return v.kind(ref.Kind).resources[ref.ID] }

// Marked returns the resources with a mark.
func (v *View) Marked(owner string, key engine.Key) []*Resource { return v.marked[Marking{owner, key}] }

// AllMarked yields the resources of every mark, in no order.
func (v *View) AllMarked() iter.Seq2[Marking, []*Resource] { return maps.All(v.marked) }

// Users returns the resources that keep one from being deleted.
func (v *View) Users(ref engine.Ref) []*Resource { return v.users[ref] }

// Mentioners returns the resources that refer to one and can do without it.
func (v *View) Mentioners(ref engine.Ref) []*Resource { return v.mentioners[ref] }

// WithUnknownOwner returns the resources of a kind whose stamps cannot be read yet.
func (v *View) WithUnknownOwner(kind string) []*Resource { return v.ownerUnknown[kind] }

// InUse reports whether anything refers to a resource.
func (v *View) InUse(r *Resource) bool {
	return len(v.users[r.Ref()])+len(v.mentioners[r.Ref()])+len(r.AttachedTo) > 0
}

// InScope reports whether a resource lives in a scope. Empty means the loop's own.
func (v *View) InScope(r *Resource, scope string) bool {
	return cmp.Or(r.Scope, v.OwnScope) == cmp.Or(scope, v.OwnScope)
}

// Like returns the resources that a person would take for one with this state: usually those of the same name.
func (v *View) Like(kind *engine.Driver, state engine.Erased) []*Resource {
	identities := kind.Identify(state)
	if len(identities) == 0 {
		return nil
	}
	if v.identities[kind.Name] == nil {
		index := map[string][]*Resource{}
		for _, r := range v.All(kind.Name) {
			for _, identity := range kind.Identify(r.State) {
				index[identity] = append(index[identity], r)
			}
		}
		v.identities[kind.Name] = index
	}
	return v.identities[kind.Name][identities[0]]
}

// Name returns a resource's name, or its id if it has none or is not in the cache.
func (v *View) Name(ref engine.Ref) string {
	if r := v.Cached(ref); r != nil {
		return r.Label()
	}
	return ref.String()
}

// ListedAt returns when the latest complete list of a kind began.
func (v *View) ListedAt(kind string) time.Time { return v.kind(kind).listedAt }

// ListFailure returns why the list of a kind is failing, or nil.
func (v *View) ListFailure(kind string) *retry.Failure { return v.kind(kind).listFailure }
