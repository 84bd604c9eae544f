package cinder

import (
	"context"
	"net/url"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

type volumeType struct {
	Name, Description string
	Public            bool
	ExtraSpecs        kind.ExtraSpecs
	marked            bool
}

type volumeTypeWire struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Public      bool              `json:"is_public"`
	ExtraSpecs  map[string]string `json:"extra_specs"`
}

// volumeTypeBody is a create, which has a name of its own for Public.
type volumeTypeBody struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Public      bool              `json:"os-volume-type-access:is_public"`
	ExtraSpecs  map[string]string `json:"extra_specs,omitempty"`
}

type volumeTypeEdit struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description"`
	Public      *bool  `json:"is_public,omitempty"`
}

// VolumeType returns the driver of that kind. Its mark ends its description.
func VolumeType(s *client.Session) *engine.Driver {
	observe := func(w volumeTypeWire) engine.Resource[volumeType] {
		observed := observeVolumeType(w)
		if observed.State.marked && !s.Admin {
			observed.Warning = "without the role admin, Cinder hides most extra specs, so none is compared"
		}
		return observed
	}
	collection := kind.Collection[volumeTypeWire, volumeType]{Service: s.Volume, Path: "types", Key: "volume_type", Observe: observe}
	return engine.Kind[api.VolumeTypeResource, api.VolumeTypeFilter, volumeType]{
		// Before Cinder 3.63, a volume does not show its type's id.
		Traits: engine.Traits{
			Name: kind.VolumeType, UniqueNames: true, HoldsData: true,
			DeleteAfter: []string{kind.Volume},
		},
		DeleteImpacts: func(t engine.Resource[volumeType], _ engine.Inventory) []engine.Impact {
			return []engine.Impact{{Type: engine.Destroys, Description: "every project loses volume type " + t.Label(), NeedsApproval: true}}
		},
		Fields: []engine.Field[volumeType]{
			engine.Scalar("name", engine.InPlace, func(t *volumeType) *string { return &t.Name }),
			engine.Scalar("description", engine.InPlace, func(t *volumeType) *string { return &t.Description }),
			engine.OnByDefault("isPublic", engine.InPlace, func(t *volumeType) *bool { return &t.Public }),
			engine.Set("extraSpecs", engine.InPlace, func(t *volumeType) *kind.ExtraSpecs { return &t.ExtraSpecs }).
				Unless(func(have, want *volumeType) bool {
					return !have.marked && kind.LosesExtraSpecs(have.ExtraSpecs, want.ExtraSpecs)
				}, engine.Disruptive).
				WithNote("Cinder refuses the change while a volume has the type; dropping one at adoption needs consent"),
		},
		Desired: func(spec api.VolumeTypeResource, r *engine.Resolver) volumeType {
			kind.CheckDescription(r, "description", spec.Description, kind.DescriptionRoom(r.Mark()))
			return volumeType{r.Name(spec.Name), spec.Description, kind.OrTrue(spec.IsPublic), kind.DesireExtraSpecs(spec.ExtraSpecs), true}
		},
		LateInitialize: func(want *volumeType, have volumeType) {
			if !s.Admin {
				want.ExtraSpecs = have.ExtraSpecs
			}
		},
		Identify: func(t volumeType) []string { return []string{t.Name} },
		Match: func(f api.VolumeTypeFilter, _ *engine.Resolver) func(engine.Resource[volumeType]) bool {
			return func(t engine.Resource[volumeType]) bool {
				return kind.Is(f.Name, t.Name) && kind.Is(f.Description, t.State.Description) && kind.IsSet(f.IsPublic, t.State.Public)
			}
		},
		List: func(ctx context.Context, q engine.Query) ([]engine.Resource[volumeType], error) {
			if q.BestEffort && !s.Admin {
				return nil, nil
			}
			types, err := client.List[volumeTypeWire](ctx, s.Volume, "types", "volume_types", url.Values{"is_public": {"None"}})
			return kind.Map(types, observe), err
		},
		Get: collection.Get, Delete: collection.Delete,
		Create: func(ctx context.Context, t volumeType, stamp engine.Stamp) (engine.Resource[volumeType], error) {
			return kind.Observer(observe)(client.Create[volumeTypeWire](ctx, s.Volume, "types", "volume_type", volumeTypeBody{
				Name: t.Name, Description: mark.AppendWords(t.Description, stamp.Words()), Public: t.Public, ExtraSpecs: kind.NewExtraSpecs(nil, t.ExtraSpecs),
			}))
		},
		Update: func(ctx context.Context, e *engine.Edit[volumeType]) error { return updateVolumeType(ctx, s, e) },
	}.Driver()
}

func updateVolumeType(ctx context.Context, s *client.Session, e *engine.Edit[volumeType]) error {
	path, body := client.Path("types", e.ID), volumeTypeEdit{Description: mark.AppendWords(e.Next.Description, e.After.Words())}
	if e.Changed("name") {
		body.Name = e.Next.Name
	}
	if e.Changed("isPublic") {
		body.Public = &e.Next.Public
	}
	if body != (volumeTypeEdit{Description: mark.AppendWords(e.State.Description, e.Stamp.Words())}) {
		if err := client.Put(ctx, s.Volume, path, "volume_type", body); err != nil {
			return err
		}
	}
	return kind.UpdateExtraSpecs(ctx, s.Volume, path+"/extra_specs", e.State.ExtraSpecs, e.Next.ExtraSpecs)
}

func observeVolumeType(w volumeTypeWire) engine.Resource[volumeType] {
	description, words := mark.CutWords(w.Description)
	status := &api.VolumeTypeResourceStatus{Name: w.Name, Description: description, IsPublic: &w.Public, ExtraSpecs: kind.NameValues(w.ExtraSpecs)}
	return engine.Resource[volumeType]{
		Observed: engine.Observed{ID: w.ID, Name: w.Name, Stamp: mark.ParseStamp(words), Status: status},
		State:    volumeType{w.Name, description, w.Public, kind.ReadExtraSpecs(w.ExtraSpecs), len(words) > 0},
	}
}
