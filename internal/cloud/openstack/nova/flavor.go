// Package nova has the kinds of OpenStack's compute service.
package nova

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

type flavor struct {
	ID, Name, Description string
	flavorSize
	Public     bool
	ExtraSpecs kind.ExtraSpecs
	// marked says that Plumb manages the flavor, and so may recreate it under the same name.
	marked bool
}

// flavorSize has the names under which a server shows its copy.
type flavorSize struct {
	VCPUs     int `json:"vcpus"`
	RAM       int `json:"ram"`
	Disk      int `json:"disk"`
	Ephemeral int `json:"ephemeral"`
	Swap      int `json:"swap"`
}

func (s flavorSize) String() string {
	return fmt.Sprintf("%d vCPU, %d MiB, %d GiB", s.VCPUs, s.RAM, s.Disk)
}

type flavorWire struct {
	ID          string            `json:"id,omitempty"`
	Name        string            `json:"name"`
	Description string            `json:"description"`
	VCPUs       int               `json:"vcpus"`
	RAM         int               `json:"ram"`
	Disk        int               `json:"disk"`
	Ephemeral   int               `json:"OS-FLV-EXT-DATA:ephemeral"`
	Public      bool              `json:"os-flavor-access:is_public"`
	ExtraSpecs  map[string]string `json:"extra_specs,omitempty"`
	// Swap is a number, or for none the empty string.
	Swap json.RawMessage `json:"swap"`
}

// flavorTextRoom is the most characters that a flavor's description holds.
const flavorTextRoom = 65535

// Flavor returns the driver of that kind. Its mark ends its description.
func Flavor(s *client.Session) *engine.Driver {
	const note = "servers keep the old size until they are resized"
	collection := kind.Collection[flavorWire, flavor]{Service: s.Compute, Path: "flavors", Key: "flavor", Observe: observeFlavor}
	return engine.Kind[api.FlavorResource, api.FlavorFilter, flavor]{
		Traits: engine.Traits{Name: kind.Flavor, UniqueNames: true, HoldsData: true},
		DeleteImpacts: func(f engine.Resource[flavor], _ engine.Inventory) []engine.Impact {
			description := "every project loses flavor " + f.Label()
			if !f.State.Public {
				description = "deletes flavor " + f.Label() + " with its list of projects"
			}
			return []engine.Impact{{Type: engine.Destroys, Description: description, NeedsApproval: true}}
		},
		Fields: []engine.Field[flavor]{
			engine.Scalar("name", engine.Replacement, func(f *flavor) *string { return &f.Name }),
			engine.Scalar("id", engine.Replacement, func(f *flavor) *string { return &f.ID }).Computed(),
			engine.Scalar("description", engine.InPlace, func(f *flavor) *string { return &f.Description }),
			engine.Scalar("vcpus", engine.Replacement, func(f *flavor) *int { return &f.VCPUs }).WithNote(note),
			engine.Scalar("ram", engine.Replacement, func(f *flavor) *int { return &f.RAM }).WithNote(note),
			engine.Scalar("disk", engine.Replacement, func(f *flavor) *int { return &f.Disk }).WithNote(note),
			engine.Scalar("ephemeral", engine.Replacement, func(f *flavor) *int { return &f.Ephemeral }).WithNote(note),
			engine.Scalar("swap", engine.Replacement, func(f *flavor) *int { return &f.Swap }).WithNote(note),
			engine.OnByDefault("isPublic", engine.Replacement, func(f *flavor) *bool { return &f.Public }),
			engine.Set("extraSpecs", engine.InPlace, func(f *flavor) *kind.ExtraSpecs { return &f.ExtraSpecs }).
				Unless(func(have, want *flavor) bool {
					return !have.marked && kind.LosesExtraSpecs(have.ExtraSpecs, want.ExtraSpecs)
				}, engine.Disruptive).
				WithNote("servers keep the settings that they were made with; dropping one at adoption needs consent"),
		},
		Desired:  desireFlavor,
		Identify: func(f flavor) []string { return []string{f.Name} },
		Match: func(f api.FlavorFilter, _ *engine.Resolver) func(engine.Resource[flavor]) bool {
			return func(observed engine.Resource[flavor]) bool {
				have := observed.State
				return kind.Is(f.Name, have.Name) && kind.Is(f.RAM, have.RAM) && kind.Is(f.VCPUs, have.VCPUs) && kind.IsSet(f.Disk, have.Disk)
			}
		},
		List: func(ctx context.Context, q engine.Query) ([]engine.Resource[flavor], error) {
			if q.BestEffort && !s.Admin {
				return nil, nil
			}
			flavors, err := listFlavors(ctx, s)
			return kind.Map(flavors, observeFlavor), err
		},
		Get: collection.Get, Delete: collection.Delete,
		Create: func(ctx context.Context, f flavor, stamp engine.Stamp) (engine.Resource[flavor], error) {
			return kind.Observer(observeFlavor)(createFlavor(ctx, s, f, stamp))
		},
		Update: func(ctx context.Context, e *engine.Edit[flavor]) error {
			path, description := client.Path("flavors", e.ID), mark.AppendWords(e.Next.Description, e.After.Words())
			if description != mark.AppendWords(e.State.Description, e.Stamp.Words()) {
				if err := client.Put(ctx, s.Compute, path, "flavor", map[string]string{"description": description}); err != nil {
					return err
				}
			}
			return kind.UpdateExtraSpecs(ctx, s.Compute, path+"/os-extra_specs", e.State.ExtraSpecs, e.Next.ExtraSpecs)
		},
	}.Driver()
}

func desireFlavor(spec api.FlavorResource, r *engine.Resolver) flavor {
	kind.CheckDescription(r, "description", spec.Description, flavorTextRoom-kind.TextRoom+kind.DescriptionRoom(r.Mark()))
	return flavor{
		ID: spec.ID, Name: r.Name(spec.Name), Description: spec.Description, Public: kind.OrTrue(spec.IsPublic),
		flavorSize: flavorSize{spec.VCPUs, spec.RAM, spec.Disk, spec.Ephemeral, spec.Swap},
		ExtraSpecs: kind.DesireExtraSpecs(spec.ExtraSpecs), marked: true,
	}
}

// createFlavor deletes a new flavor whose extra specs are refused, or servers would be created without them permanently.
// Nova takes none in the create itself. After any other failure they are the first update.
func createFlavor(ctx context.Context, s *client.Session, f flavor, stamp engine.Stamp) (flavorWire, error) {
	created, err := client.Create[flavorWire](ctx, s.Compute, "flavors", "flavor", flavorWire{
		ID: f.ID, Name: f.Name, Description: mark.AppendWords(f.Description, stamp.Words()), Public: f.Public,
		VCPUs: f.VCPUs, RAM: f.RAM, Disk: f.Disk, Ephemeral: f.Ephemeral, Swap: json.RawMessage(strconv.Itoa(f.Swap)),
	})
	if err != nil {
		return created, err
	}
	path := client.Path("flavors", created.ID)
	err = kind.UpdateExtraSpecs(ctx, s.Compute, path+"/os-extra_specs", nil, f.ExtraSpecs)
	if engine.ClassOf(err) == engine.Refused && s.Compute.Delete(ctx, path) == nil {
		return created, err
	}
	return created, nil
}

func listFlavors(ctx context.Context, s *client.Session) ([]flavorWire, error) {
	// Without is_public, an administrator sees no private flavor.
	return client.List[flavorWire](ctx, s.Compute, "flavors/detail", "flavors", url.Values{"is_public": {"None"}})
}

func observeFlavor(w flavorWire) engine.Resource[flavor] {
	swap, _ := strconv.Atoi(string(w.Swap))
	description, words := mark.CutWords(w.Description)
	size, stamp := flavorSize{w.VCPUs, w.RAM, w.Disk, w.Ephemeral, swap}, mark.ParseStamp(words)
	return engine.Resource[flavor]{
		State: flavor{w.ID, w.Name, description, size, w.Public, kind.ReadExtraSpecs(w.ExtraSpecs), stamp.Mark != nil},
		Observed: engine.Observed{ID: w.ID, Name: w.Name, Stamp: stamp, Detail: size.String(), Status: &api.FlavorResourceStatus{
			Name: w.Name, Description: description, RAM: w.RAM, VCPUs: w.VCPUs, Disk: w.Disk, Swap: swap,
			IsPublic: &w.Public, Ephemeral: w.Ephemeral, ExtraSpecs: kind.NameValues(w.ExtraSpecs),
		}},
	}
}
