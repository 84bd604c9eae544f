package neutron

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// previewZoneHints refuses to create a network or a router with a hint that names none of Neutron's zones.
func previewZoneHints[S any](s *client.Session, hintsOf func(S) []string) func(context.Context, S, *engine.Edit[S]) error {
	return func(ctx context.Context, want S, edit *engine.Edit[S]) error {
		if edit != nil || len(hintsOf(want)) == 0 {
			return nil
		}
		type zoneWire struct {
			Name string `json:"name"`
		}
		zones, err := client.List[zoneWire](ctx, s.Network, "availability_zones", "availability_zones", nil)
		if err != nil {
			return nil //nolint:nilerr // If the zones cannot be listed, Neutron checks the hints at the create.
		}
		names := slices.Compact(kind.SortedText(kind.Map(zones, func(z zoneWire) string { return z.Name })))
		for _, hint := range hintsOf(want) {
			if !slices.Contains(names, hint) {
				return &engine.Error{Class: engine.Refused, Message: fmt.Sprintf(
					"availabilityZoneHints: Neutron has no zone %q; it has %s", hint, cmp.Or(strings.Join(names, ", "), "none"))}
			}
		}
		return nil
	}
}
