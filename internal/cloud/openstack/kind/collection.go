package kind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/engine"
)

// Collection makes the calls that are alike in most of OpenStack's APIs. W is a resource as replies have it, and S its state.
type Collection[W, S any] struct {
	Service *client.Service
	// Path is the collection's, and Key the name under which a body holds one resource.
	Path, Key string
	Observe   func(W) engine.Resource[S]
}

// PathOf returns the path of one resource.
func (c Collection[W, S]) PathOf(id string) string { return client.Path(c.Path, id) }

// Get reads one resource.
func (c Collection[W, S]) Get(ctx context.Context, id string) (engine.Resource[S], error) {
	return Observer(c.Observe)(client.Get[W](ctx, c.Service, c.PathOf(id), c.Key))
}

// Create posts a body that has the shape of a reply.
func (c Collection[W, S]) Create(ctx context.Context, body W) (engine.Resource[S], error) {
	return Observer(c.Observe)(client.Create[W](ctx, c.Service, c.Path, c.Key, body))
}

// Delete deletes one resource.
func (c Collection[W, S]) Delete(ctx context.Context, r engine.Resource[S]) error {
	return c.Service.Delete(ctx, c.PathOf(r.ID))
}

// DeleteEach deletes members of the collection at path, one request each. One that is already gone is no error.
func DeleteEach(ctx context.Context, s *client.Service, path string, names []string) error {
	for _, name := range names {
		if err := IgnoreNotFound(s.Delete(ctx, path+"/"+client.Path(name))); err != nil {
			return err
		}
	}
	return nil
}

// UpdateTags removes and then adds tags of the resource at path, one request each, which leaves other writers' tags alone.
func UpdateTags(ctx context.Context, s *client.Service, path string, add, remove []string) error {
	if err := DeleteEach(ctx, s, path+"/tags", remove); err != nil {
		return err
	}
	for _, tag := range add {
		if err := s.Touch(ctx, path+"/"+client.Path("tags", tag)); err != nil {
			return err
		}
	}
	return nil
}

// AddedItems returns the entries that an edit adds to a shared list, or changes in it.
func AddedItems[T, S any](e *engine.Edit[S], field string) []T {
	return Map(engine.Added[T](e, field), func(added engine.Addition[T]) T { return added.Item })
}

// StampFor returns the stamp to write with an edit. Entries of the given lists, or with none given of any list, are
// removed by separate requests, so their records stay until a later step finds the entries gone.
func StampFor[S any](e *engine.Edit[S], lists ...string) engine.Stamp {
	if e.Removes(lists...) {
		return e.During
	}
	return e.After
}

// ErrNoZone is what VetZone wraps when the cloud has answered.
var ErrNoZone = errors.New("there is no zone")

// PreviewZone is [VetZone] for [engine.Preflight.Preview]. If the zones cannot be listed, the cloud checks at the create.
func PreviewZone(ctx context.Context, s *client.Service, zone string) error {
	if err := VetZone(ctx, s, zone); errors.Is(err, ErrNoZone) {
		return &engine.Error{Class: engine.Refused, Message: "availabilityZone: " + err.Error()}
	}
	return nil
}

// VetZone refuses a zone that Nova or Cinder does not have.
func VetZone(ctx context.Context, s *client.Service, zone string) error {
	// An administrator may add a host after a colon.
	zone, _, _ = strings.Cut(zone, ":")
	if zone == "" {
		return nil
	}
	type zoneWire struct {
		Name string `json:"zoneName"`
	}
	zones, err := engine.Once(ctx, fmt.Sprintf("zones of %p", s), func() ([]zoneWire, error) {
		return client.List[zoneWire](ctx, s, "os-availability-zone", "availabilityZoneInfo", nil)
	})
	if err != nil || slices.Contains(zones, zoneWire{zone}) {
		return err
	}
	names := SortedText(Map(zones, func(z zoneWire) string { return z.Name }))
	return fmt.Errorf("%w %q; choose one of %s", ErrNoZone, zone, strings.Join(names, ", "))
}
