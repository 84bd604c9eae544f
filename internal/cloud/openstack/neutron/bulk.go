package neutron

import (
	"context"
	"encoding/binary"
	"math"
	"net/netip"
	"slices"
	"sync"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// bulkPorts keeps clear of two faults of Neutron's bulk create. It drops some attributes in silence; and when one
// port's address cannot be had, those of the ports before it stay taken, by no port at all.
type bulkPorts struct {
	collection[portWire, port, portBody]

	mu sync.Mutex
	// taken counts the addresses in use, by subnet, as of the latest list and the bulk creates since.
	// pending counts those that bulk creates are taking now.
	taken, pending map[engine.Ref]int
}

// headroom is for the addresses that the counts miss, such as those of load balancers' machines.
const headroom = 64

func (b *bulkPorts) countAddresses(ports []engine.Resource[port]) {
	taken := map[engine.Ref]int{}
	for _, p := range ports {
		for _, a := range p.State.Addresses {
			taken[a.Subnet]++
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.taken = taken
}

func (b *bulkPorts) eligible(p port) bool {
	plain := len(p.Pairs)+len(p.ValueSpecs) == 0 && p.MAC+p.Host+p.VNICType == "" && p.Propagate == nil
	b.mu.Lock()
	defer b.mu.Unlock()
	return plain && len(p.Addresses) == 1 && p.Addresses[0].IP == "" && b.hasRoom(p)
}

func (b *bulkPorts) hasRoom(p port) bool {
	in := p.Addresses[0].Subnet
	return b.taken[in]+b.pending[in]+headroom < p.subnetSize
}

// reserve counts the ports as coming, until done is called. room says whether their subnets are still far from full.
func (b *bulkPorts) reserve(ports []port) (room bool, done func(created bool)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range ports {
		b.pending[p.Addresses[0].Subnet]++
	}
	return !slices.ContainsFunc(ports, func(p port) bool { return !b.hasRoom(p) }), func(created bool) {
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, p := range ports {
			b.pending[p.Addresses[0].Subnet]--
			if created {
				b.taken[p.Addresses[0].Subnet]++
			}
		}
	}
}

func (b *bulkPorts) createAll(ctx context.Context, ports []port, stamps []engine.Stamp) ([]engine.Resource[port], error) {
	room, done := b.reserve(ports)
	defer done(room)
	if !room {
		return nil, &engine.Error{Class: engine.Conflict, Message: "the subnet is too full for a bulk create"}
	}
	bodies := make([]portBody, len(ports))
	for i, p := range ports {
		bodies[i] = b.firstBody(p, stamps[i])
	}
	created, err := client.Create[[]portWire](ctx, b.session.Network, b.path, b.key+"s", bodies)
	if err == nil && len(created) != len(ports) {
		err = &engine.Error{Class: engine.Unclear, Message: "Neutron's answer does not have one port for each that was asked for"}
	}
	return kind.Map(created, b.observe), err
}

// size is how many addresses a subnet hands out. It is zero for another project's, whose ports cannot be counted.
func (n *subnet) size() (size int) {
	if !n.Project.IsZero() {
		return 0
	}
	for _, p := range n.Pools {
		first, _ := netip.ParseAddr(p.Start) // The cloud has checked them.
		last, _ := netip.ParseAddr(p.End)
		from, to := first.As16(), last.As16()
		size += int(min(binary.BigEndian.Uint64(to[8:])-binary.BigEndian.Uint64(from[8:]), math.MaxInt16))
	}
	return size
}
