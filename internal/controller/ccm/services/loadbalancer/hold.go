package loadbalancer

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/octavia"
	"plumb.dev/plumb/internal/controller/ccm/liveness"
	"plumb.dev/plumb/internal/engine"
)

// checkMembersReport holds a Service whose load balancer may be serving another copy of this cluster. See package liveness.
func (r *recipe) checkMembersReport() error {
	for _, lb := range r.cloud.balancers.all {
		// A restored Service can be older than its entries on a shared load balancer, which it would then remove.
		joined := slices.Contains(lb.status.Tags, r.name) && r.HasClaimed(r.Root.Key, lb.Observed)
		if lb != r.lb && !joined {
			continue
		}
		state, address := r.stateOfMembers(lb)
		unread := octavia.BackendsOf(lb.Observed).Incomplete && lb.Phase == engine.Busy && r.served()
		switch {
		case state == liveness.Silent:
			return fmt.Errorf("nothing is changed or deleted, because the members of the load balancer %s are running servers, such as %s, and none of them reports "+
				"to this API server. If this is a restored copy of a cluster that still runs, remove the Service's finalizer to delete it here only. "+
				"Otherwise start their kubelets, or stop those servers", lb.ID, address)
		case state == liveness.NotRunning && unread:
			return fmt.Errorf("waiting until the members of the load balancer %s can be read", lb.ID)
		}
	}
	return nil
}

// stateOfMembers returns the state of the Service's members on a load balancer, and the address of one in that state.
func (r *recipe) stateOfMembers(lb *balancer) (state liveness.State, example string) {
	for address, subnetID := range r.membersOn(lb) {
		var networkIDs []string
		// A member outside its subnet is reached through a router, and can be on any network.
		if r.cloud.subnetHolds(subnetID, address) {
			networkIDs = []string{r.cloud.subnets.byID[subnetID].status.NetworkID}
		}
		switch found := r.servers.At(address, networkIDs...); {
		case found == liveness.Reporting:
			return found, address
		case found > state:
			state, example = found, address
		}
	}
	return state, example
}

// membersOn yields the address and the subnet's id of each member behind the Service's listeners on a load balancer.
func (r *recipe) membersOn(lb *balancer) iter.Seq2[string, string] {
	return func(yield func(address, subnetID string) bool) {
		if lb == nil {
			return
		}
		for _, l := range lb.status.Listeners {
			own := slices.Contains(l.Tags, r.name) || (lb == r.lb && r.isOwnListener(l))
			if !own || l.Pool == nil {
				continue
			}
			for address, subnetID := range octavia.BackendsOf(lb.Observed).Members(l.Pool.ID) {
				if !yield(address, subnetID) {
					return
				}
			}
		}
	}
}

// currentMembers returns the addresses that the Service's pools have now.
func (r *recipe) currentMembers() map[string]bool {
	current := map[string]bool{}
	for address := range r.membersOn(r.lb) {
		current[address] = true
	}
	return current
}

// skipSilentNodes adds no running server that does not report, since its port would be opened for another cluster's
// Service. One that is a member already stays.
func (r *recipe) skipSilentNodes() {
	silent := func(m api.Member) bool {
		if id := r.Nodes.serverOf(m.Name); id != "" {
			return r.servers.Of(id) == liveness.Silent
		}
		return r.servers.At(m.Address) == liveness.Silent
	}
	if !slices.ContainsFunc(r.members, silent) {
		return
	}
	current := r.currentMembers()
	remaining := slices.DeleteFunc(slices.Clone(r.members), func(m api.Member) bool { return silent(m) && !current[m.Address] })
	if len(remaining) > 0 {
		r.members = remaining
	} else if r.Hold == nil {
		r.Hold = errors.New("waiting for a member: the Nodes' servers are running, but none of their kubelets reports to this API server")
	}
}
