// Package nova has the kinds of OpenStack's compute service.
package nova

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/openstack/client"
	"plumb.dev/plumb/internal/openstack/kind"
)

type flavor struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Description string            `json:"description"`
	RAM         int               `json:"ram"`
	VCPUs       int               `json:"vcpus"`
	Disk        int               `json:"disk"`
	Ephemeral   int               `json:"OS-FLV-EXT-DATA:ephemeral"`
	Public      bool              `json:"os-flavor-access:is_public"`
	ExtraSpecs  map[string]string `json:"extra_specs"`
	// Swap is a number, or for none the empty string.
	Swap json.RawMessage `json:"swap"`
}

// Flavor is the kind of that name. It can only be imported.
func Flavor(s *client.Session) *engine.Driver {
	return engine.Kind[struct{}, api.FlavorFilter, flavor]{
		Traits: engine.Traits{Name: kind.Flavor},
		Match: func(f api.FlavorFilter, _ *engine.Resolver) func(engine.Seen[flavor]) bool {
			return func(seen engine.Seen[flavor]) bool {
				have := seen.State
				return kind.Is(f.Name, have.Name) && kind.Is(f.RAM, have.RAM) && kind.Is(f.VCPUs, have.VCPUs) && kind.IsSet(f.Disk, have.Disk)
			}
		},
		List: func(ctx context.Context, _ engine.Query) ([]engine.Seen[flavor], error) {
			flavors, err := listFlavors(ctx, s)
			return kind.Map(flavors, observeFlavor), err
		},
		Get: func(ctx context.Context, id string) (engine.Seen[flavor], error) {
			return kind.Observer(observeFlavor)(client.Get[flavor](ctx, s.Compute, client.Path("flavors", id), "flavor"))
		},
	}.Driver()
}

func listFlavors(ctx context.Context, s *client.Session) ([]flavor, error) {
	// Without is_public, an administrator sees no private flavor.
	return client.List[flavor](ctx, s.Compute, "flavors/detail", "flavors", url.Values{"is_public": {"None"}})
}

func observeFlavor(f flavor) engine.Seen[flavor] {
	swap, _ := strconv.Atoi(string(f.Swap))
	return engine.Seen[flavor]{State: f, Observed: engine.Observed{
		ID: f.ID, Name: f.Name, Detail: fmt.Sprintf("%d vCPU, %d MiB, %d GiB", f.VCPUs, f.RAM, f.Disk),
		Status: &api.FlavorResourceStatus{
			Name: f.Name, Description: f.Description, RAM: f.RAM, VCPUs: f.VCPUs, Disk: f.Disk, Swap: swap,
			IsPublic: &f.Public, Ephemeral: f.Ephemeral, ExtraSpecs: kind.NameValues(f.ExtraSpecs),
		},
	}}
}
