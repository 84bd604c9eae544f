package routes

import (
	"fmt"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/controller/ccm/liveness"
	"plumb.dev/plumb/internal/engine"
)

// hold reports whether the routes may be serving another copy of this cluster, and if so notes that in the paths.
// See package liveness.
func (d *Controller) hold(snapshot engine.Snapshot, paths []path) bool {
	state, hop := d.stateOfNextHops(snapshot)
	d.held.Set(state == liveness.Silent)
	if d.held.Overdue(d.env.DryRun) {
		why := fmt.Sprintf("No route or address pair is changed, because the cluster's routes lead to running servers, such as %s, and none of them reports "+
			"to this API server. Unless this is a restored copy of a cluster that still runs, start their kubelets, or stop those servers", hop)
		for i := range paths {
			paths[i].held = why
		}
	}
	return state == liveness.Silent
}

// stateOfNextHops returns the state of the servers that the controller's routes lead to, and the address of one in that state.
func (d *Controller) stateOfNextHops(snapshot engine.Snapshot) (state liveness.State, example string) {
	servers := liveness.New(snapshot, d.env.Reporting())
	for _, router := range snapshot[kind.Router].Resources {
		var networkIDs []string
		for _, port := range snapshot[kind.Port].Resources {
			if status := portStatus(port); status.DeviceID == router.ID {
				networkIDs = append(networkIDs, status.NetworkID)
			}
		}
		for _, route := range router.Status.(*api.RouterResourceStatus).Routes {
			p := path{cidr: canonical(route.Destination), hop: canonical(route.NextHop)}
			found := servers.At(p.hop, networkIDs...)
			if found > state && d.loop.HasClaimedEntry(Root, router, "routes", engine.TextEntry(p.route())) {
				state, example = found, p.hop
			}
		}
	}
	return state, example
}
