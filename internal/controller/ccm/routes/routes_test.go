package routes

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	v1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

func TestEveryRouteThatNeutronWouldTakeArrivesWithoutWaitingForAList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		paths := make([]path, rapid.IntRange(1, 60).Draw(t, "nodes"))
		quota, unreachable := rapid.IntRange(1, 80).Draw(t, "quota"), map[string]bool{}
		for i := range paths {
			paths[i] = path{cidr: fmt.Sprint(i), hop: "hop"}
		}
		for _, p := range rapid.SliceOfN(rapid.SampledFrom(paths), 0, 4).Draw(t, "unreachable") {
			unreachable[p.route()] = true
		}

		r, routed := refusals{}, 0
		for writes := 0; ; writes++ {
			admitted := r.admit(paths, time.Time{})
			routes := slices.Collect(maps.Keys(admitted))
			if len(routes) == 0 {
				break
			}
			if writes > 3*len(paths) {
				t.Fatalf("still writing after %d tries", writes)
			}
			if routed+len(routes) > quota || slices.ContainsFunc(routes, func(route string) bool { return unreachable[route] }) {
				r.note(routes, errors.New("refused"))
				continue
			}
			routed += len(routes)
			for i, p := range paths {
				paths[i].routed = p.routed || admitted[p.route()]
			}
		}
		if want := min(quota, len(paths)-len(unreachable)); routed != want {
			t.Fatalf("%d routes arrived, want %d", routed, want)
		}
		for _, p := range paths {
			if p.routed == (r.reason(p.route()) != "") {
				t.Fatalf("%+v has the reason %q", p, r.reason(p.route()))
			}
		}
		if got, want := len(r.admit(paths, time.Now().Add(time.Second))), min(1, len(paths)-routed); got != want {
			t.Fatalf("%d routes are tried again after a list, want %d", got, want)
		}
	})
}

func TestThePairGoesOnTheNodesOwnPort(t *testing.T) {
	port := func(id, network, device, owner string) *engine.Observed {
		return &engine.Observed{ID: id, Status: &api.PortResourceStatus{
			NetworkID: network, DeviceID: device, DeviceOwner: owner, FixedIPs: []api.FixedIPStatus{{IP: "10.0.0.5"}},
			PortSecurityEnabled: new(true), AllowedAddressPairs: []api.AllowedAddressPairStatus{},
		}}
	}
	gateway := &engine.Observed{Status: &api.PortResourceStatus{NetworkID: "routed", DeviceID: "router"}}
	own, overlapping, noPairs := port("own", "routed", "server", ""), port("overlapping", "apart", "other", ""), port("old", "routed", "server", "")
	portStatus(noPairs).AllowedAddressPairs = nil
	for name, row := range map[string]struct {
		providerID string
		port       *engine.Observed
		want       string
	}{
		"by its server":           {"/server", own, "own"},
		"by the router's network": {"", own, "own"},
		"on a trunk":              {"/server", port("sub", "routed", "", "trunk:subport"), "sub"},
		"never another server's":  {"/gone", own, ""},
		"a cloud without pairs":   {"/server", noPairs, ""},
	} {
		var c cloud
		c.update("router", &engine.Listing{}, &engine.Listing{Resources: []*engine.Observed{gateway, overlapping, row.port, overlapping}}, nil)
		paths := c.pathsTo([]*v1.Node{{
			Spec:   v1.NodeSpec{ProviderID: row.providerID, PodCIDRs: []string{"10.244.0.0/24"}},
			Status: v1.NodeStatus{Addresses: []v1.NodeAddress{{Type: v1.NodeInternalIP, Address: "10.0.0.5"}}},
		}})
		if got := paths[0].port; got != row.want {
			t.Errorf("%s: the port is %q, want %q", name, got, row.want)
		}
	}
}
