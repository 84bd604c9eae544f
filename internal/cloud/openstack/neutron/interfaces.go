package neutron

import (
	"context"
	"net/url"
	"slices"
	"time"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

// Interface is a port of a server.
type Interface struct {
	api.ServerInterfaceStatus
	Created time.Time
	// Marked says that the port carries the mark of some owner.
	Marked bool
}

// Interfaces returns the ports of servers, by server id, since Nova's lists do not name them.
// With an id, it reads only that server's.
func Interfaces(ctx context.Context, s *client.Session, q engine.Query, serverID string) (map[string][]Interface, error) {
	ports := ports(s)
	query := ports.inProjects(q)
	if serverID != "" {
		query = url.Values{"device_id": {serverID}}
	}
	wires, err := ports.fetch(ctx, query)
	interfaces := map[string][]Interface{}
	for _, w := range kind.Sorted(wires, func(w portWire) string { return w.ID }) {
		if w.onServer() {
			interfaces[w.DeviceID] = append(interfaces[w.DeviceID], w.asInterface())
		}
	}
	return interfaces, err
}

func (w portWire) asInterface() Interface {
	_, words := mark.CutWords(w.Description)
	return Interface{
		ServerInterfaceStatus: api.ServerInterfaceStatus{
			PortID: w.ID, NetID: w.NetworkID, MACAddr: w.MAC, PortState: w.Status,
			FixedIPs: kind.Map(kind.Sorted(w.Addresses, fixedIP.String), func(f fixedIP) api.ServerFixedIPStatus {
				return api.ServerFixedIPStatus{IPAddress: f.IP, SubnetID: f.SubnetID}
			}),
		},
		Created: w.CreatedAt.Time, Marked: mark.ParseStamp(words).Mark != nil,
	}
}

// SetDevice changes which server a port names as its device, without plugging or unplugging anything.
func SetDevice(ctx context.Context, s *client.Session, portID, serverID string) error {
	type device struct {
		ID string `json:"device_id"`
	}
	return client.Put(ctx, s.Network, client.Path("ports", portID), "port", device{serverID})
}

// SubportAddress is a fixed address that a trunk carries, with the name of its network.
type SubportAddress struct{ Network, IP string }

// SubportAddresses returns the addresses on trunks, by the id of the parent port.
// In a project without subports it asks for nothing but the shared list of ports.
func SubportAddresses(ctx context.Context, s *client.Session, q engine.Query) (map[string][]SubportAddress, error) {
	all, err := ports(s).fetch(ctx, ports(s).inProjects(q))
	if err != nil {
		return nil, err
	}
	subports := map[string]portWire{}
	for _, w := range all {
		if w.DeviceOwner == subportOwner {
			subports[w.ID] = w
		}
	}
	if len(subports) == 0 {
		return nil, nil
	}
	trunks, err := newTrunks(s).fetch(ctx, newTrunks(s).inProjects(q))
	if err != nil {
		return nil, err
	}
	type named struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	}
	networks, err := engine.Once(ctx, "network names", func() ([]named, error) {
		return client.List[named](ctx, s.Network, "networks", "networks", url.Values{"fields": {"id", "name"}})
	})
	addresses := map[string][]SubportAddress{}
	for _, t := range trunks {
		for _, sub := range t.Subports {
			port := subports[sub.PortID]
			if i := slices.IndexFunc(networks, func(n named) bool { return n.ID == port.NetworkID }); i >= 0 {
				for _, fixed := range port.Addresses {
					addresses[t.PortID] = append(addresses[t.PortID], SubportAddress{networks[i].Name, fixed.IP})
				}
			}
		}
	}
	return addresses, err
}
