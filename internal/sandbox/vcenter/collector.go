package vcenter

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// maxObjectUpdates is vCenter's limit on one answer.
const maxObjectUpdates = 100

// watch is what a property collector has sent its client. It replaces the simulator's own bookkeeping, which copies
// every object once for each change to any of them, and misses some changes.
type watch struct {
	Self    types.ManagedObjectReference
	version int
	// wait numbers the one call that may be waiting.
	wait int
	sent map[filtered]*sent
}

type filtered struct{ filter, object types.ManagedObjectReference }

type sent struct {
	revision int
	// properties is nil for an object that the filter only passes through.
	properties map[string]types.AnyType
}

func (w *watch) Reference() types.ManagedObjectReference { return w.Self }

// watchOf keeps a collector's watch in its session, so that both end together.
func watchOf(ctx *simulator.Context, collector types.ManagedObjectReference) *watch {
	ref := types.ManagedObjectReference{Type: "Watch", Value: collector.Value}
	w, ok := ctx.Session.Registry.Get(ref).(*watch)
	if !ok {
		w = &watch{Self: ref, sent: map[filtered]*sent{}}
		ctx.Session.Registry.Put(w)
	}
	return w
}

func (o *overrides) CancelWaitForUpdates(ctx *simulator.Context, request *types.CancelWaitForUpdates) soap.HasFault {
	watchOf(ctx, request.This).wait++
	o.s.announce()
	return &methods.CancelWaitForUpdatesBody{Res: &types.CancelWaitForUpdatesResponse{}}
}

func (o *overrides) WaitForUpdatesEx(ctx *simulator.Context, request *types.WaitForUpdatesEx) soap.HasFault {
	set, fault := o.s.waitForUpdates(ctx, request)
	if fault != nil {
		return &methods.WaitForUpdatesExBody{Fault_: simulator.Fault("", fault)}
	}
	return &methods.WaitForUpdatesExBody{Res: &types.WaitForUpdatesExResponse{Returnval: set}}
}

func (s *Server) waitForUpdates(ctx *simulator.Context, request *types.WaitForUpdatesEx) (*types.UpdateSet, types.BaseMethodFault) {
	w, client := watchOf(ctx, request.This), s.request
	if request.Version == "" {
		clear(w.sent)
	} else if request.Version != strconv.Itoa(w.version) {
		return nil, &types.InvalidCollectorVersion{}
	}
	w.wait++
	wait, options := w.wait, cmp.Or(request.Options, &types.WaitOptions{})
	limit := min(int(cmp.Or(options.MaxObjectUpdates, maxObjectUpdates)), maxObjectUpdates)
	var timeout <-chan time.Time
	if options.MaxWaitSeconds != nil {
		timeout = time.After(time.Duration(*options.MaxWaitSeconds) * time.Second)
	}
	for over := false; ; {
		collector, ok := ctx.Session.Get(request.This).(*simulator.PropertyCollector)
		switch {
		case !slices.Contains(s.sessionKeys(true), ctx.Session.Key):
			return nil, &types.NotAuthenticated{}
		case !ok || w.wait != wait || client.Err() != nil:
			return nil, &types.RequestCanceled{}
		}
		if set := s.updates(ctx, collector, w, limit); set != nil || over {
			return set, nil
		}
		updated := s.updated
		turn.Unlock()
		select {
		case <-updated:
		case <-client.Done():
		case <-timeout:
			over = true
		}
		turn.Lock()
	}
}

// updates returns what the client has not been sent, or nil.
func (s *Server) updates(ctx *simulator.Context, collector *simulator.PropertyCollector, w *watch, limit int) *types.UpdateSet {
	set := &types.UpdateSet{}
	for _, ref := range collector.Filter {
		filter := ctx.Session.Get(ref).(*simulator.PropertyFilter)
		selected := selection(ctx, filter.Spec)
		var updates []types.ObjectUpdate
		for key, before := range w.sent {
			if key.filter == ref && !selected[key.object] {
				delete(w.sent, key)
				if before.properties != nil {
					updates = append(updates, types.ObjectUpdate{Kind: types.ObjectUpdateKindLeave, Obj: key.object})
				}
			}
		}
		for object := range selected {
			before := cmp.Or(w.sent[filtered{ref, object}], &sent{revision: -1})
			now := &sent{revision: s.changes.revision(object)}
			if now.revision == before.revision {
				continue
			}
			if len(updates) >= limit {
				set.Truncated = new(true)
				break
			}
			now.properties = read(ctx, collector, object, filter.Spec.PropSet)
			w.sent[filtered{ref, object}] = now
			if update := difference(object, before.properties, now.properties); len(update.ChangeSet) > 0 {
				updates = append(updates, update)
			}
		}
		if len(updates) > 0 {
			set.FilterSet = append(set.FilterSet, types.PropertyFilterUpdate{Filter: ref, ObjectSet: updates})
		}
	}
	if len(set.FilterSet) == 0 {
		return nil
	}
	w.version++
	set.Version = strconv.Itoa(w.version)
	return set
}

func read(ctx *simulator.Context, collector *simulator.PropertyCollector, object types.ManagedObjectReference, wanted []types.PropertySpec) map[string]types.AnyType {
	answer := collector.RetrievePropertiesEx(ctx, &types.RetrievePropertiesEx{
		SpecSet: []types.PropertyFilterSpec{{ObjectSet: []types.ObjectSpec{{Obj: object}}, PropSet: wanted}},
	}).(*methods.RetrievePropertiesExBody).Res
	if answer == nil || len(answer.Returnval.Objects) == 0 {
		return nil
	}
	properties := map[string]types.AnyType{}
	for _, property := range answer.Returnval.Objects[0].PropSet {
		properties[property.Name] = property.Val
	}
	return properties
}

func difference(object types.ManagedObjectReference, before, now map[string]types.AnyType) types.ObjectUpdate {
	update := types.ObjectUpdate{Kind: types.ObjectUpdateKindModify, Obj: object}
	if before == nil {
		update.Kind = types.ObjectUpdateKindEnter
	}
	either := map[string]types.AnyType{}
	maps.Copy(either, before)
	maps.Copy(either, now)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		if !reflect.DeepEqual(before[name], now[name]) {
			update.ChangeSet = append(update.ChangeSet, types.PropertyChange{Name: name, Op: types.PropertyChangeOpAssign, Val: now[name]})
		}
	}
	return update
}

// selection follows a filter's traversals, and returns the objects that it takes in.
func selection(ctx *simulator.Context, spec types.PropertyFilterSpec) map[types.ManagedObjectReference]bool {
	selected := map[types.ManagedObjectReference]bool{}
	named := map[string]*types.TraversalSpec{}
	var visit func(types.ManagedObjectReference, *bool, []types.BaseSelectionSpec)
	visit = func(ref types.ManagedObjectReference, skip *bool, steps []types.BaseSelectionSpec) {
		object := ctx.Session.Get(ref)
		if object == nil {
			return
		}
		if skip == nil || !*skip {
			selected[ref] = true
		}
		for _, step := range steps {
			if traversal, ok := step.(*types.TraversalSpec); ok && traversal.Name != "" {
				named[traversal.Name] = traversal
			}
		}
		for _, step := range steps {
			traversal, ok := step.(*types.TraversalSpec)
			if !ok {
				traversal = named[step.GetSelectionSpec().Name]
			}
			if traversal != nil && traversal.Path != "" {
				field := reflect.ValueOf(object).Elem().FieldByName(strings.ToUpper(traversal.Path[:1]) + traversal.Path[1:])
				for _, next := range references(field) {
					visit(next, traversal.Skip, traversal.SelectSet)
				}
			}
		}
	}
	for _, start := range spec.ObjectSet {
		visit(start.Obj, start.Skip, start.SelectSet)
	}
	return selected
}

func references(field reflect.Value) []types.ManagedObjectReference {
	field = reflect.Indirect(field)
	if !field.IsValid() {
		return nil
	}
	if ref, ok := field.Interface().(types.ManagedObjectReference); ok {
		return []types.ManagedObjectReference{ref}
	}
	refs, _ := field.Interface().([]types.ManagedObjectReference)
	return refs
}
