package nova

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/neutron"
	"plumb.dev/plumb/internal/engine"
)

// InstanceStatus is what a Node takes from its server.
type InstanceStatus struct {
	Zone string
	// Flavor is the flavor's name, or its id if the name cannot be a label and the flavor still exists.
	Flavor    string
	Addresses address.Server
}

// Instance is a server as a Node sees it. It can only be imported by id. Unlike Server it reads neither volumes
// nor server groups, so that Nodes can join while Cinder is down.
func Instance(s *client.Session) *engine.Driver {
	return engine.Kind[struct{}, struct{}, struct{}]{
		Traits: engine.Traits{Name: kind.Instance},
		List: func(ctx context.Context, q engine.Query) ([]engine.Resource[struct{}], error) {
			return listServers(ctx, s, q, instances{s}.observe)
		},
		Get: func(ctx context.Context, id string) (engine.Resource[struct{}], error) {
			return getServer(ctx, s, id, instances{s}.observe)
		},
	}.Driver()
}

type instanceWire struct {
	serverWire
	AccessIPv4 string `json:"accessIPv4"`
	AccessIPv6 string `json:"accessIPv6"`
	Addresses  map[string][]struct {
		IP   string `json:"addr"`
		Type string `json:"OS-EXT-IPS:type"`
	} `json:"addresses"`
}

type instances struct{ session *client.Session }

func (c instances) observe(ctx context.Context, wires []instanceWire, q engine.Query, only string) ([]engine.Resource[struct{}], error) {
	interfaces, err := neutron.Interfaces(ctx, c.session, q, only)
	if err != nil {
		return nil, err
	}
	subports, err := neutron.SubportAddresses(ctx, c.session, q)
	if err != nil {
		return nil, err
	}
	var flavors []flavorWire
	if slices.ContainsFunc(wires, func(w instanceWire) bool { return !fitsLabel(w.Flavor.Name) }) {
		if flavors, err = listFlavors(ctx, c.session); err != nil {
			return nil, err
		}
	}
	return kind.Map(wires, func(w instanceWire) engine.Resource[struct{}] {
		status := &InstanceStatus{Zone: w.Zone, Flavor: w.Flavor.Name, Addresses: w.addresses()}
		if i := slices.IndexFunc(flavors, func(f flavorWire) bool { return f.Name == w.Flavor.Name }); i >= 0 && !fitsLabel(w.Flavor.Name) {
			status.Flavor = flavors[i].ID
		}
		addresses := &status.Addresses
		for _, port := range interfaces[w.ID] {
			for _, fixed := range port.FixedIPs {
				if port.PortState == "ACTIVE" {
					addresses.OnActivePorts = append(addresses.OnActivePorts, fixed.IPAddress)
				}
			}
			for _, sub := range subports[port.PortID] {
				addresses.Fixed[sub.Network] = append(addresses.Fixed[sub.Network], sub.IP)
			}
		}
		return engine.Resource[struct{}]{Observed: engine.Observed{
			ID: w.ID, Name: w.Name, Scope: w.ProjectID, CloudStatus: w.Status, Status: status,
			// While a cell is down, Nova shows little more of its servers than their ids.
			Partial: w.Status == "UNKNOWN" && w.Metadata == nil,
		}}
	}), nil
}

func fitsLabel(text string) bool { return len(validation.IsValidLabelValue(text)) == 0 }

func (w instanceWire) addresses() address.Server {
	server := address.Server{
		Access:   slices.DeleteFunc([]string{w.AccessIPv4, w.AccessIPv6}, func(ip string) bool { return ip == "" }),
		Hostname: w.Metadata["hostname"], Fixed: map[string][]string{}, Floating: map[string][]string{},
	}
	for network, addresses := range w.Addresses {
		for _, a := range addresses {
			if a.Type == "floating" {
				server.Floating[network] = append(server.Floating[network], a.IP)
			} else {
				server.Fixed[network] = append(server.Fixed[network], a.IP)
			}
		}
	}
	return server
}
