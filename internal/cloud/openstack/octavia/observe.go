package octavia

import (
	"cmp"
	"iter"
	"slices"
	"time"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type balancerWire struct {
	part
	Description string `json:"description"`
	ProjectID   string `json:"project_id"`
	Provider    string `json:"provider"`
	FlavorID    string `json:"flavor_id"`
	Zone        string `json:"availability_zone"`
	Address     string `json:"vip_address"`
	PortID      string `json:"vip_port_id"`
	SubnetID    string `json:"vip_subnet_id"`
	NetworkID   string `json:"vip_network_id"`
	Listeners   []link `json:"listeners"`
	Pools       []link `json:"pools"`
}

// parts is the outcome of several reads, by id.
type parts struct {
	listeners map[string]*listener
	pools     map[string]*pool
	monitors  map[string]*monitor
}

// contents is what is in one load balancer.
type contents struct {
	listeners []listener
	pools     []*pool
	// unusedPools are the pools that no listener uses.
	unusedPools []*pool
	// inconsistent says that the reads disagree, so that what seems to be missing may not be.
	inconsistent bool
	readAt       time.Time
	// inProgress says that a part is pending, as with ovn it can be while the load balancer is not.
	inProgress bool
}

func (found parts) contentsOf(w *balancerWire) contents {
	var c contents
	for _, named := range w.Pools {
		p := found.pools[named.ID]
		if p == nil {
			c.inconsistent = true
			continue
		}
		p.listenerKey, p.vipSubnet, p.monitor = listenerKeyIn(p.Description), w.SubnetID, found.monitors[p.MonitorID]
		c.inconsistent = c.inconsistent || p.members == nil || (p.monitor == nil && p.MonitorID != "") ||
			slices.ContainsFunc(p.Users, func(user link) bool { return !slices.Contains(w.Listeners, user) })
		p.members = cmp.Or(p.members, &memberSet{})
		c.inProgress = c.inProgress || p.inProgress() || p.members.inProgress || (p.monitor != nil && p.monitor.inProgress())
		c.pools = append(c.pools, p)
	}
	slices.SortFunc(c.pools, func(a, b *pool) int { return cmp.Compare(a.ID, b.ID) })

	uses := map[*pool]int{}
	for _, named := range w.Listeners {
		l := found.listeners[named.ID]
		if l == nil {
			c.inconsistent = true
			continue
		}
		if i := slices.IndexFunc(c.pools, func(p *pool) bool { return p.ID == l.PoolID }); i >= 0 {
			l.pool = c.pools[i]
			uses[l.pool]++
		}
		c.inconsistent, c.inProgress = c.inconsistent || (l.pool == nil && l.PoolID != ""), c.inProgress || l.inProgress()
		c.listeners = append(c.listeners, *l)
	}
	for _, p := range c.pools {
		p.shared = uses[p] > 1
		if uses[p] == 0 && len(p.Users) == 0 {
			c.unusedPools = append(c.unusedPools, p)
		}
	}
	for i := range c.listeners {
		l := &c.listeners[i]
		l.unusedPools = slices.DeleteFunc(slices.Clone(c.unusedPools), func(p *pool) bool { return p.listenerKey != l.key() })
		l.value = l.describe()
	}
	slices.SortFunc(c.listeners, func(a, b listener) int { return cmp.Or(a.Port-b.Port, cmp.Compare(a.Protocol, b.Protocol)) })
	return c
}

// cascadeNote is in the stamp of a load balancer that is to be deleted part by part: a delete has no spec to ask.
const cascadeNote = "cascade"

func observe(w *balancerWire, inside contents, features Features) engine.Resource[balancer] {
	b := balancer{
		Name: w.Name, Subnet: engine.RefTo(kind.Subnet, w.SubnetID), Network: engine.RefTo(kind.Network, w.NetworkID),
		Port: engine.RefTo(kind.Port, w.PortID), Address: canonical(w.Address), Provider: w.Provider, Flavor: w.FlavorID, Zone: w.Zone,
		Up: w.Up, Listeners: inside.listeners, pools: inside.pools, unusedPools: inside.unusedPools,
	}
	b.OrphanedPools = slices.DeleteFunc(slices.Clone(b.unusedPools), func(p *pool) bool { return p.listenerKey == "" || b.serves(p.listenerKey) })
	o := engine.Observed{
		ID: w.ID, Name: w.Name, Created: w.CreatedAt.Time, Scope: w.ProjectID, CloudStatus: w.Status, Detail: w.Address,
		// Octavia has no revisions. This one tells the steps of a delete apart.
		Revision: len(w.Listeners) + len(w.Pools),
		Uses:     []engine.Ref{b.Subnet, b.Network}, Attached: []engine.Ref{b.Port},
		NeverHeldData: !inside.inconsistent && !slices.ContainsFunc(b.Listeners, func(l listener) bool { return l.Status == active || l.Status == updating }),
	}
	b.Description, b.Tags, o.Stamp, b.stored = kind.ReadStamp(w.Description, w.Tags)
	b.PartByPart = o.Stamp.Notes[cascadeNote] != ""
	o.StampNeedsRepair = !b.stored.Equal(features.layOut(b.Description, o.Stamp))
	for _, p := range inside.pools {
		for _, subnet := range engine.RefsTo(kind.Subnet, p.members.subnetIDs) {
			if !slices.Contains(o.Uses, subnet) {
				o.Uses = append(o.Uses, subnet)
			}
		}
	}
	switch {
	case w.Status == "PENDING_DELETE":
		o.Phase = engine.Deleting
	case w.pending():
		o.Phase = engine.Busy
	case w.Status == failed:
		o.Phase, o.Reason = engine.Failed, "Octavia shows ERROR; ask the cloud's operator for a failover, or delete the load balancer to have it recreated"
	case inside.inconsistent || inside.inProgress:
		o.Phase, o.Reason = engine.Busy, "but its parts are changing"
	}
	o.Extra = Backends{Incomplete: inside.inconsistent, pools: inside.pools}
	o.Status = &api.LoadBalancerResourceStatus{
		Name: w.Name, Description: b.Description, ProjectID: w.ProjectID, Tags: b.Tags, Provider: w.Provider, FlavorID: w.FlavorID,
		AvailabilityZone: w.Zone, AdminStateUp: new(w.Up), VIPAddress: w.Address, VIPPortID: w.PortID, VIPSubnetID: w.SubnetID,
		VIPNetworkID: w.NetworkID, ProvisioningStatus: w.Status, OperatingStatus: w.Health, CreatedAt: w.CreatedAt.Status(),
		Listeners: kind.Map(b.Listeners, listener.status),
	}
	return engine.Resource[balancer]{Observed: o, State: b}
}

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
