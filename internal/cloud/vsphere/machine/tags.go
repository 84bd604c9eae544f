package machine

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/mo"

	"plumb.dev/plumb/internal/engine"
)

// tagCache holds the machines' tags for a period. They are in another service, which sends no notifications.
type tagCache struct {
	// mu is held during a read, so that its result cannot overwrite that of a later write.
	mu   sync.Mutex
	read periodicRead
	byID map[string][]string
}

func (c *tagCache) set(id string, tagIDs []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byID[id] = tagIDs
}

func (c *tagCache) forget(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.byID, id)
}

// addTags makes at most one call, and none unless one of the owner's machines has or had tags.
func (ms *machines) addTags(ctx context.Context, all byID, owned []string) {
	c := &ms.tags
	watched := slices.DeleteFunc(slices.Clone(owned), func(id string) bool { return !all[id].State.WatchTags })
	c.mu.Lock()
	defer c.mu.Unlock()
	unknown := slices.ContainsFunc(watched, func(id string) bool { _, known := c.byID[id]; return !known })
	if len(watched) == 0 {
		c.read.done(ctx, nil)
	} else if c.read.due(ctx, unknown) {
		vms := make([]mo.Reference, len(watched))
		for i, id := range watched {
			vms[i] = all[id].State.vm.Self
		}
		attached, err := ms.readTags(ctx, vms)
		c.read.done(ctx, failedTo("reading tags", err))
		for _, id := range watched {
			c.byID[id] = attached[all[id].State.vm.Self.Value]
			if err != nil {
				delete(c.byID, id)
			}
		}
	}
	for _, id := range watched {
		seen := all[id]
		seen.State.Tags = c.byID[id]
		if c.read.err != nil {
			c.read.withhold(&seen)
		}
		all[id] = seen
	}
}

func (ms *machines) readTags(ctx context.Context, vms []mo.Reference) (map[string][]string, error) {
	service, err := ms.REST(ctx)
	if err != nil {
		return nil, err
	}
	found, err := tags.NewManager(service).ListAttachedTagsOnObjects(ctx, vms)
	attached := map[string][]string{}
	for _, on := range found {
		attached[on.ObjectID.Reference().Value] = on.TagIDs
	}
	return attached, err
}

// checkTags makes sure that the tags exist, before anything is done that would be in vain without them.
func (ms *machines) checkTags(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	service, err := ms.REST(ctx)
	if err != nil {
		return failedTo("reading tags", err)
	}
	for _, id := range ids {
		if _, err := tags.NewManager(service).GetTag(ctx, id); rest.IsStatusError(err, http.StatusNotFound) {
			return refusal("tagIDs: there is no tag %s; create it, or correct the id", id)
		} else if err != nil {
			return failedTo("tagIDs: reading "+id, err)
		}
	}
	return nil
}

// changeTags makes a call for each tag, so that a failure can name it.
func (ms *machines) changeTags(ctx context.Context, e *edit) error {
	service, err := ms.REST(ctx)
	if err != nil {
		return failedTo("changing its tags", err)
	}
	manager, vm, have := tags.NewManager(service), e.State.vm.Self, slices.Clone(e.State.Tags)
	defer func() { ms.tags.set(e.ID, have) }()
	for _, tag := range engine.Added[string](e, "tagIDs") {
		if err := manager.AttachTag(ctx, tag.Item, vm); err != nil {
			return failedTo("tagIDs: attaching "+tag.Item, err)
		}
		have = append(have, tag.Item)
	}
	for _, tag := range engine.Removed[string](e, "tagIDs") {
		if err := manager.DetachTag(ctx, tag, vm); err != nil {
			return failedTo("tagIDs: detaching "+tag, err)
		}
		have = slices.DeleteFunc(have, func(id string) bool { return id == tag })
	}
	return nil
}
