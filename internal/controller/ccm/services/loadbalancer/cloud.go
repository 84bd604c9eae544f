package loadbalancer

import (
	"fmt"
	"net/netip"
	"slices"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// Watch names what a Service's expansion depends on.
func Watch() map[string]engine.Query {
	return map[string]engine.Query{
		kind.LoadBalancer: {}, kind.FloatingIP: {}, kind.SecurityGroup: {}, kind.Port: {}, kind.Instance: {},
		kind.Subnet: {Public: true}, kind.Network: {Public: true},
	}
}

// Readable reports whether enough of the cloud has been read to expand Services, and if a read is failing, why not.
// A cloud need not have floating IPs or security groups if the config uses none.
func Readable(snapshot engine.Snapshot, config *cloudconfig.LoadBalancer) (bool, error) {
	optional := map[string]bool{kind.FloatingIP: config.Internal, kind.SecurityGroup: !config.ManageSecurityGroups}
	readable := true
	for _, name := range []string{kind.LoadBalancer, kind.FloatingIP, kind.SecurityGroup, kind.Port, kind.Subnet, kind.Network} {
		switch listing := snapshot[name]; {
		case !listing.ListedAt.IsZero():
		case listing.Err == nil:
			readable = false
		case !optional[name] || engine.ClassOf(listing.Err) != engine.Refused:
			return false, fmt.Errorf("cannot list the kind %s: %w", name, listing.Err)
		}
	}
	return readable, nil
}

// resource is something in the cloud, with the status of its kind.
type resource[S any] struct {
	*engine.Observed
	status *S
}

type (
	balancer   = resource[api.LoadBalancerResourceStatus]
	floatingIP = resource[api.FloatingIPResourceStatus]
	group      = resource[api.SecurityGroupResourceStatus]
	port       = resource[api.PortResourceStatus]
	network    = resource[api.NetworkResourceStatus]
)

func (r *resource[S]) unmarked() bool { return r.Stamp.Mark == nil }

// index holds the resources of one kind, the oldest first.
type index[S any] struct {
	all  []*resource[S]
	byID map[string]*resource[S]
	// byRoot has the owner's own.
	byRoot map[engine.Key]*resource[S]
}

func newIndex[S any](listing *engine.Listing, owner string) index[S] {
	s := index[S]{byID: map[string]*resource[S]{}, byRoot: map[engine.Key]*resource[S]{}}
	for _, observed := range listing.Resources {
		status, ok := observed.Status.(*S)
		if !ok {
			status = new(S)
		}
		r := &resource[S]{observed, status}
		s.all, s.byID[r.ID] = append(s.all, r), r
		if mark := r.Stamp.Mark; mark != nil && mark.Owner == owner && s.byRoot[mark.Root] == nil {
			s.byRoot[mark.Root] = r
		}
	}
	return s
}

func (s index[S]) find(matches func(*resource[S]) bool) *resource[S] {
	if i := slices.IndexFunc(s.all, matches); i >= 0 {
		return s.all[i]
	}
	return nil
}

// cloud is a snapshot, arranged for looking things up.
type cloud struct {
	// kinds are those in which a Service may have something, as far as the cloud offers them.
	kinds       []string
	balancers   index[api.LoadBalancerResourceStatus]
	floatingIPs index[api.FloatingIPResourceStatus]
	groups      index[api.SecurityGroupResourceStatus]
	subnets     index[api.SubnetResourceStatus]
	networks    index[api.NetworkResourceStatus]
	// boundTo has the floating IPs by their ports.
	boundTo map[string]*floatingIP
	// portsAt has the ports that hold an address: networks can overlap.
	portsAt map[string][]*port
}

func newCloud(snapshot engine.Snapshot, owner string) cloud {
	c := cloud{
		balancers:   newIndex[api.LoadBalancerResourceStatus](snapshot[kind.LoadBalancer], owner),
		floatingIPs: newIndex[api.FloatingIPResourceStatus](snapshot[kind.FloatingIP], owner),
		groups:      newIndex[api.SecurityGroupResourceStatus](snapshot[kind.SecurityGroup], owner),
		subnets:     newIndex[api.SubnetResourceStatus](snapshot[kind.Subnet], owner),
		networks:    newIndex[api.NetworkResourceStatus](snapshot[kind.Network], owner),
		portsAt:     map[string][]*port{},
		boundTo:     map[string]*floatingIP{},
	}
	for _, f := range c.floatingIPs.all {
		c.boundTo[f.status.PortID] = f
	}
	for _, p := range newIndex[api.PortResourceStatus](snapshot[kind.Port], owner).all {
		for _, fixed := range p.status.FixedIPs {
			c.portsAt[fixed.IP] = append(c.portsAt[fixed.IP], p)
		}
	}
	for _, name := range []string{kind.LoadBalancer, kind.FloatingIP, kind.SecurityGroup, kind.Port} {
		if !snapshot[name].ListedAt.IsZero() {
			c.kinds = append(c.kinds, name)
		}
	}
	return c
}

// floatingIPOn returns the floating IP that leads to a load balancer, if there are both.
func (c cloud) floatingIPOn(lb *balancer) *floatingIP {
	if lb == nil || lb.status.VIPPortID == "" {
		return nil
	}
	return c.boundTo[lb.status.VIPPortID]
}

func (c cloud) subnetHolds(subnetID, address string) bool {
	s := c.subnets.byID[subnetID]
	if s == nil {
		return false
	}
	cidr, _ := netip.ParsePrefix(s.status.CIDR)
	ip, _ := netip.ParseAddr(address)
	return cidr.Contains(ip)
}

// portAt returns the port that holds an address on a subnet.
func (c cloud) portAt(address, subnetID string) *port {
	for _, p := range c.portsAt[address] {
		if slices.Contains(p.status.FixedIPs, api.FixedIPStatus{IP: address, SubnetID: subnetID}) {
			return p
		}
	}
	return nil
}
