package liveness

import (
	"errors"
	"testing"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

func TestTheStateOfTheServerAtAnAddress(t *testing.T) {
	port := func(server, network string) *engine.Observed {
		return &engine.Observed{Status: &api.PortResourceStatus{
			DeviceID: server, DeviceOwner: "compute:az1", NetworkID: network, FixedIPs: []api.FixedIPStatus{{IP: "10.0.0.5"}},
		}}
	}
	ports := &engine.Listing{Resources: []*engine.Observed{port("old", "production"), port("new", "drill")}}
	servers := func(status string, err error) *engine.Listing {
		return &engine.Listing{Resources: []*engine.Observed{{ID: "old", CloudStatus: status}}, Err: err}
	}
	for name, tc := range map[string]struct {
		servers   *engine.Listing
		reporting []Node
		want      State
	}{
		"running":                          {servers("ACTIVE", nil), nil, Silent},
		"stopped":                          {servers("SHUTOFF", nil), nil, NotRunning},
		"stopped when Nova last answered":  {servers("SHUTOFF", errors.New("503")), nil, Silent},
		"never listed":                     {&engine.Listing{}, nil, Silent},
		"reporting while Nova is down":     {&engine.Listing{}, []Node{{ServerID: "old"}}, Reporting},
		"same address on another network":  {servers("ACTIVE", nil), []Node{{ServerID: "new"}}, Silent},
		"Node taken over by a new server":  {servers("ACTIVE", nil), []Node{{ServerID: "old", SystemUUID: "NEW"}}, Silent},
		"system UUID that names no server": {servers("ACTIVE", nil), []Node{{ServerID: "old", SystemUUID: "bare-metal"}}, Reporting},
	} {
		if got := New(engine.Snapshot{kind.Port: ports, kind.Instance: tc.servers}, tc.reporting).At("10.0.0.5", "production"); got != tc.want {
			t.Errorf("%s: got %d, want %d", name, got, tc.want)
		}
	}
}
