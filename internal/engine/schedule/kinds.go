package schedule

import (
	"cmp"
	"maps"
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
)

// orderKinds adds the edges between kinds that no link shows: those of [engine.Resolver.After] and [engine.Traits.DeleteAfter].
func orderKinds(g *graph) {
	k := kindGroups{g: g, byKind: map[string][]*vertex{}, hasCreates: map[string]bool{}, groups: map[groupKey]*group{}, siblings: map[string]map[engine.Key]*group{}, relatives: map[string]map[engine.Key]*group{}}
	for _, v := range g.vertices {
		k.byKind[v.Key.Kind] = append(k.byKind[v.Key.Kind], v)
		k.hasCreates[v.Key.Kind] = k.hasCreates[v.Key.Kind] || v.Action == engine.Create
	}
	// The groups depend on the other edges, so none is added until all are known.
	edges := make([][]edge, len(g.vertices))
	for i, v := range g.vertices {
		edges[i] = k.edgesOf(v)
	}
	for i, v := range g.vertices {
		v.edges = append(v.edges, edges[i]...)
	}
}

type kindGroups struct {
	g          *graph
	byKind     map[string][]*vertex
	hasCreates map[string]bool
	groups     map[groupKey]*group
	// siblings has, by kind, the result of indexSiblings.
	siblings map[string]map[engine.Key]*group
	// relatives has, by kind, the result of indexRelatives.
	relatives map[string]map[engine.Key]*group
}

// groupKey has the kind of the members, and the kind whose creates and updates wait for them. That is empty for deletes.
type groupKey struct{ kind, beforeKind string }

func (k kindGroups) edgesOf(v *vertex) (edges []edge) {
	if v.Step.Deletes() {
		for _, kind := range v.Kind.DeleteAfter {
			if !k.g.IsOwnDuplicate(v.Resource) {
				edges = append(edges, edge{edgeType: yieldsTo, group: k.group(groupKey{kind: kind}, k.isUnderWay)})
			}
		}
		return edges
	}
	for _, kind := range v.kindsFirst() {
		edges = append(edges, edge{edgeType: yieldsTo, group: k.group(groupKey{kind: kind, beforeKind: v.Key.Kind}, func(other *vertex) bool {
			letsItGoFirst := other.Step.Deletes() && slices.Contains(other.Kind.DeleteAfter, v.Key.Kind)
			isPending := other.Resource == nil || (other.ChangesResource() && other.Action != engine.Delete)
			return isPending && !letsItGoFirst
		})})
		if v.Action == engine.Create {
			edges = append(edges, k.edgesToSiblings(v, kind)...)
		}
		if slices.Contains(v.after, engine.KindOrder{Kind: kind, Related: true}) {
			edges = append(edges, k.edgesToRelatives(v, kind)...)
		}
	}
	return edges
}

// kindsFirst returns the kinds that the vertex's next step lets go first.
func (v *vertex) kindsFirst() (kinds []string) {
	for _, order := range v.after {
		applies := !order.Related
		if v.Action == engine.Create {
			applies = !order.Deferred
		}
		if v.ChangesResource() && applies {
			kinds = append(kinds, order.Kind)
		}
	}
	return kinds
}

// isUnderWay reports whether a change is being carried out, or can start at once.
// One that waits for a create holds up no delete, since that create may itself be waiting for the delete.
func (k kindGroups) isUnderWay(v *vertex) bool {
	awaitsCreate := slices.ContainsFunc(v.kindsFirst(), func(kind string) bool { return k.hasCreates[kind] })
	summary := v.summary()
	canStart := summary.CanStart && len(v.edges) == 0 && !awaitsCreate
	return v.ChangesResource() && (summary.Status == engine.Working || canStart)
}

// edgesToSiblings leads to the absent resources of a kind that refer to an object which v refers to as well, unless another of
// that kind uses the object already. A port that was created before its network's subnet would stay without an address.
func (k kindGroups) edgesToSiblings(v *vertex, kind string) (edges []edge) {
	if k.siblings[kind] == nil {
		k.siblings[kind] = k.indexSiblings(kind)
	}
	for _, reference := range v.References {
		if siblings := k.siblings[kind][reference.Key]; siblings != nil {
			edges = append(edges, edge{edgeType: failsWith, group: siblings})
		}
	}
	return edges
}

// indexSiblings groups the absent resources of a kind by the objects that they refer to.
func (k kindGroups) indexSiblings(kind string) map[engine.Key]*group {
	index := map[engine.Key]*group{}
	for _, v := range k.byKind[kind] {
		if v.Resource != nil || v.Mode != engine.Manage {
			continue
		}
		for _, reference := range v.References {
			index[reference.Key] = cmp.Or(index[reference.Key], &group{})
			index[reference.Key].members = append(index[reference.Key].members, v)
		}
	}
	maps.DeleteFunc(index, func(object engine.Key, _ *group) bool { return k.isUsedBy(object, kind) })
	return index
}

// edgesToRelatives leads to the creates and updates of a kind that reach an object which v reaches as well.
func (k kindGroups) edgesToRelatives(v *vertex, kind string) (edges []edge) {
	if k.relatives[kind] == nil {
		k.relatives[kind] = k.indexRelatives(kind)
	}
	if len(k.relatives[kind]) == 0 {
		return nil
	}
	for _, object := range k.reach(v) {
		if relatives := k.relatives[kind][object]; relatives != nil {
			edges = append(edges, edge{edgeType: failsWith, group: relatives})
		}
	}
	return edges
}

// indexRelatives groups the unfinished resources of a kind by the objects that they reach.
func (k kindGroups) indexRelatives(kind string) map[engine.Key]*group {
	index := map[engine.Key]*group{}
	for _, v := range k.byKind[kind] {
		isUnfinished := v.Resource == nil || (v.Action == engine.Update && v.ChangesResource())
		if !isUnfinished || v.Mode != engine.Manage {
			continue
		}
		for _, object := range k.reach(v) {
			index[object] = cmp.Or(index[object], &group{})
			index[object].members = append(index[object].members, v)
		}
	}
	return index
}

// reach returns the objects that v refers to, and those that they refer to.
func (k kindGroups) reach(v *vertex) (objects []engine.Key) {
	for _, reference := range v.References {
		objects = append(objects, reference.Key)
		if target := k.g.tasks.ByKey[reference.Key.Marked()]; target != nil {
			for _, next := range target.References {
				objects = append(objects, next.Key)
			}
		}
	}
	return objects
}

func (k kindGroups) isUsedBy(object engine.Key, kind string) bool {
	t := k.g.tasks.ByKey[object.Marked()]
	return t != nil && t.Resource != nil && slices.ContainsFunc(k.g.Users(t.Resource.Ref()), func(r *cache.Resource) bool { return r.Kind == kind })
}

// group returns the vertices of a kind that pass a test. The test is run only the first time for each key.
func (k kindGroups) group(key groupKey, isMember func(*vertex) bool) *group {
	if k.groups[key] == nil {
		members := slices.DeleteFunc(slices.Clone(k.byKind[key.kind]), func(v *vertex) bool { return !isMember(v) })
		k.groups[key] = &group{name: "each " + key.kind, members: members}
	}
	return k.groups[key]
}
