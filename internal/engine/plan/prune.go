package plan

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/diff"
	"plumb.dev/plumb/internal/engine/stage"
	"plumb.dev/plumb/internal/engine/status"
)

// prune plans for the owner's resources that no want holds. It returns those whose roots the loop has not been given.
func (p *planner) prune() (leftovers []*engine.Change) {
	var keys []engine.Key
	for marking, resources := range p.AllMarked() {
		if marking.Owner == p.Owner && (len(resources) > 1 || p.tasks.Holders[resources[0].Ref()] == nil) {
			keys = append(keys, marking.Key)
		}
	}
	slices.SortFunc(keys, engine.Key.Compare)
	members := p.currentMembers()
	for _, key := range keys {
		for i, r := range p.Marked(p.Owner, key) {
			declared := p.wants[key]
			if p.tasks.Holders[r.Ref()] != nil || declared.disowns(r) {
				continue
			}
			item, retain := p.unwantedItem(r, declared)
			if item.Root == nil {
				leftovers = append(leftovers, &engine.Change{Key: item.Key, Root: r.Stamp.Mark.Root, Observed: &r.Observed, Action: engine.None, Status: engine.Settled})
				continue
			}
			// The key alone is the subject of the want's own writes, or of the oldest resource's.
			if i > 0 || declared.isWanted() {
				item.Subject.ID = r.ID
			}
			t := p.addTask(p.planRemoval(item, declared, retain, !members[member{item.Root, key.Name}]))
			t.Require(p.Listed(r.Kind))
			p.tasks.Holders[r.Ref()] = t
		}
	}
	return leftovers
}

// member has a name as marks store it.
type member struct {
	root *engine.Root
	name string
}

func (p *planner) currentMembers() map[member]bool {
	members := map[member]bool{}
	for _, root := range p.Roots {
		for i := range root.Wants {
			if name := root.Wants[i].Member; name != "" {
				members[member{&root.Root, engine.Key{Name: name}.Marked().Name}] = true
			}
		}
	}
	return members
}

// isWanted accepts nil.
func (w *want) isWanted() bool { return w != nil && w.Root.Intent == engine.Wanted }

// disowns reports whether a resource with the want's mark is not this loop's to remove. It accepts nil.
func (w *want) disowns(r *cache.Resource) bool {
	if w == nil {
		return false
	}
	locator := w.Want.Locator
	return locator.Type == engine.Delegated || (locator.Type == engine.Pinned && locator.ID() != r.ID)
}

// unwantedItem goes by the want that has the resource's key, if there is one for its root, and otherwise by its mark.
func (p *planner) unwantedItem(r *cache.Resource, declared *want) (item stage.Item, retain bool) {
	m := r.Stamp.Mark
	item, retain = p.newItem(m.Key, nil), m.Retain
	if root := p.roots[m.Root]; root != nil {
		item.Root = &root.Root
	}
	if declared.isWanted() || (declared != nil && declared.Root == item.Root) {
		item.Key, item.Root, retain = declared.Key, declared.Root, declared.Want.Retain
	}
	item.Resource = r
	return item, retain
}

func (p *planner) planRemoval(item stage.Item, declared *want, retain, memberDropped bool) (diff.Result, stage.Findings) {
	blocked := func(reason string) (result diff.Result, found stage.Findings) {
		result = diff.Unchanged(item)
		result.Action = engine.Delete
		found.Block(status.Protected, reason)
		return result, found
	}
	// An object that has become an import gives up all that it had.
	rootWant := p.wants[item.Root.Key.Marked()]
	becameImport := declared.isWanted() || (rootWant != nil && rootWant.Want.Mode == engine.Import)

	switch importer := p.tasks.Importers[item.Resource.Ref()]; {
	case declared.isWanted() && declared.Want.Mode == engine.Manage:
		return p.planDuplicate(item, declared.Resource)
	case becameImport, retain, item.Root.Intent == engine.Released:
		return p.differ.Release(item)
	case importer != nil:
		return blocked("still imported by " + importer.Root.Key.String())
	case declared == nil:
		return p.differ.Delete(item, engine.ListPolicy{}, memberDropped)
	case declared.neededBy != nil:
		return blocked("still needed by " + declared.neededBy.Key.String())
	default:
		return p.differ.Delete(item, declared.Want.Lists, memberDropped)
	}
}

// planDuplicate deals with a second resource that has the mark of one that is wanted.
func (p *planner) planDuplicate(item stage.Item, survivor *cache.Resource) (diff.Result, stage.Findings) {
	r, found := item.Resource, p.UsersListed(item.Kind)
	found.Note("it has the same mark as %s, which is kept", survivor.ID)
	isOwn := p.IsOwnDuplicate(r) && survivor.Phase != engine.Failed
	mayHoldData := item.Kind.HoldsData && !r.NeverHeldData && !isOwn
	if r.Phase != engine.Deleting && (p.InUse(r) || mayHoldData || r.Name != survivor.Name) {
		found.Block(status.Protected, "the duplicate "+r.ID+" is in use or may hold data; delete it by hand, or else "+survivor.ID)
		return diff.Unchanged(item), found
	}
	result, more := p.differ.DeleteDuplicate(item, isOwn)
	found.Add(more)
	return result, found
}
