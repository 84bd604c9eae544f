package octavia

import (
	"cmp"
	"iter"

	"plumb.dev/plumb/internal/engine"
)

// Backends are the members of a load balancer's pools, which its status only counts.
type Backends struct {
	// Incomplete says that the load balancer changed while it was read, so that members may be missing.
	Incomplete bool
	pools      []*pool
}

// BackendsOf returns the members of a load balancer as it was read.
func BackendsOf(lb *engine.Observed) Backends {
	backends, _ := lb.Extra.(Backends)
	return backends
}

// Members yields the address and the subnet's id of each member of a pool.
func (b Backends) Members(poolID string) iter.Seq2[string, string] {
	return func(yield func(address, subnetID string) bool) {
		for _, p := range b.pools {
			if p.ID != poolID {
				continue
			}
			for _, m := range p.members.all {
				host := m.host.Value()
				if !yield(host.address, cmp.Or(host.subnetID, p.vipSubnet)) {
					return
				}
			}
		}
	}
}
