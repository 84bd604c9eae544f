package octavia

import (
	"context"

	"plumb.dev/plumb/internal/openstack/client"
)

// Features is what a cloud's Octavia can do, going by its version. A provider may do less.
type Features struct {
	Timeouts, Tags, Flavors, AllowedCIDRs, Zones, HTTPMonitorsOnUDP bool
}

// FeaturesOf asks the cloud once per session. After a list of load balancers has succeeded, it makes no request.
func FeaturesOf(ctx context.Context, s *client.Session) (Features, error) {
	minor, err := s.LoadBalancer.NewestMinor(ctx)
	return Features{
		Timeouts: minor >= 1, Tags: minor >= 5, Flavors: minor >= 6, AllowedCIDRs: minor >= 12, Zones: minor >= 14, HTTPMonitorsOnUDP: minor >= 16,
	}, err
}
