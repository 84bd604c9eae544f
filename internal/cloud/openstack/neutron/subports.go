package neutron

import (
	"context"
	"net/url"
	"slices"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/engine"
)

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
