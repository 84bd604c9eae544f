package neutron

import (
	"context"
	"net/url"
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
