package octavia

import (
	"context"
	"fmt"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// Features is what a cloud's Octavia can do, going by its version. A provider may do less.
type Features struct {
	Timeouts, Tags, Flavors, AllowedCIDRs, Zones, HTTPMonitorsOnUDP bool

	// fixedOVN says that the release is too new to have the ovn provider's bug with monitors.
	fixedOVN bool
}

// FeaturesOf asks the cloud once per session. After a list of load balancers has succeeded, it makes no request.
func FeaturesOf(ctx context.Context, s *client.Session) (Features, error) {
	minor, err := s.LoadBalancer.NewestMinor(ctx)
	return Features{
		Timeouts: minor >= 1, Tags: minor >= 5, Flavors: minor >= 6, AllowedCIDRs: minor >= 12, Zones: minor >= 14, HTTPMonitorsOnUDP: minor >= 16,
		fixedOVN: minor >= 27,
	}, err
}

// need is something that a request may use, and the version that brought it.
type need struct {
	used, offered bool
	what, version string
}

func refuseUnmet(needs ...need) error {
	for _, n := range needs {
		if n.used && !n.offered {
			return refusal("this cloud's Octavia is too old for %s, which came with API version %s; do without", n.what, n.version)
		}
	}
	return nil
}

func refusal(format string, args ...any) error {
	return &engine.Error{Class: engine.Refused, Message: fmt.Sprintf(format, args...)}
}

func (f Features) tagging(tags *[]string) need { return need{tags != nil, f.Tags, "tags", "2.5"} }

func (f Features) checkListener(body listenerBody) error {
	body.Connections = nil
	return refuseUnmet(f.tagging(body.Tags),
		need{body.limits != limits{}, f.Timeouts, "timeouts", "2.1"},
		need{body.CIDRs != nil, f.AllowedCIDRs, "allowed CIDRs", "2.12"})
}

func (f Features) checkBalancer(body balancerBody) error {
	return refuseUnmet(f.tagging(body.Tags),
		need{body.FlavorID != "", f.Flavors, "flavors", "2.6"},
		need{body.Zone != "", f.Zones, "availability zones", "2.14"})
}

// layOut does without the mark's copy where there are no tags.
func (f Features) layOut(text string, stamp engine.Stamp) kind.Layout {
	layout := kind.LayOut(text, stamp)
	if !f.Tags {
		layout.Copy = nil
	}
	return layout
}
