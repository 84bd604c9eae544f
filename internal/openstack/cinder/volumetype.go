package cinder

import (
	"context"
	"net/url"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/openstack/client"
	"plumb.dev/plumb/internal/openstack/kind"
)

type volumeType struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Public      bool              `json:"is_public"`
	ExtraSpecs  map[string]string `json:"extra_specs"`
}

// VolumeType is the kind of that name. It can only be imported.
func VolumeType(s *client.Session) *engine.Driver {
	return engine.Kind[struct{}, api.VolumeTypeFilter, volumeType]{
		Traits: engine.Traits{Name: kind.VolumeType},
		Match: func(f api.VolumeTypeFilter, _ *engine.Resolver) func(engine.Seen[volumeType]) bool {
			return func(t engine.Seen[volumeType]) bool {
				return kind.Is(f.Name, t.Name) && kind.Is(f.Description, t.State.Description) && kind.IsSet(f.IsPublic, t.State.Public)
			}
		},
		List: func(ctx context.Context, _ engine.Query) ([]engine.Seen[volumeType], error) {
			types, err := client.List[volumeType](ctx, s.Volume, "types", "volume_types", url.Values{"is_public": {"None"}})
			return kind.Map(types, observeVolumeType), err
		},
		Get: func(ctx context.Context, id string) (engine.Seen[volumeType], error) {
			return kind.Observer(observeVolumeType)(client.Get[volumeType](ctx, s.Volume, client.Path("types", id), "volume_type"))
		},
	}.Driver()
}

func observeVolumeType(t volumeType) engine.Seen[volumeType] {
	status := &api.VolumeTypeResourceStatus{Name: t.Name, Description: t.Description, IsPublic: &t.Public, ExtraSpecs: kind.NameValues(t.ExtraSpecs)}
	return engine.Seen[volumeType]{Observed: engine.Observed{ID: t.ID, Name: t.Name, Status: status}, State: t}
}
