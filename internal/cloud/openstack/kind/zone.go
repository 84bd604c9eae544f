package kind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/client"
)

// ErrNoZone is what VetZone wraps when the cloud has answered.
var ErrNoZone = errors.New("there is no zone")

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
	zones, err := client.List[zoneWire](ctx, s, "os-availability-zone", "availabilityZoneInfo", nil)
	if err != nil || slices.Contains(zones, zoneWire{zone}) {
		return err
	}
	names := SortedText(Map(zones, func(z zoneWire) string { return z.Name }))
	return fmt.Errorf("%w %q; choose one of %s", ErrNoZone, zone, strings.Join(names, ", "))
}
