package neutron

import (
	"context"
	"net/url"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/engine"
)

// Other projects can have subnets and ports in a shared network, and the project's own lists do not show them.
// Neutron refuses most deletes that would harm them. These are the ones that it carries out.

// recheckNetwork keeps Neutron from deleting a network's subnets along with it, and the floating IPs of an external one.
func recheckNetwork(ctx context.Context, s *client.Session, networkID string) error {
	w, err := client.Get[networkWire](ctx, s.Network, client.Path("networks", networkID), "network")
	if err != nil {
		return err
	}
	if len(w.Subnets) > 0 {
		return deleteRefused("network", "delete the subnet "+strings.Join(w.Subnets, ", ")+" with it; delete that first")
	}
	if !w.External {
		return nil
	}
	addresses, err := floatingIPs(s).fetch(ctx, url.Values{"floating_network_id": {networkID}})
	if len(addresses) > 0 {
		return deleteRefused("network", "delete the floating IP "+addresses[0].Address+" with it; delete that first")
	}
	return err
}

// deleteRefused reports a delete that was not sent, because of what Neutron would do as a side effect.
func deleteRefused(noun, sideEffect string) error {
	return &engine.Error{Class: engine.Conflict, Message: "the " + noun + " is kept, because Neutron would " + sideEffect}
}

// recheckAutoconfigured keeps Neutron from taking autoconfigured IPv6 addresses off the ports that still have them.
func recheckAutoconfigured(ctx context.Context, s *client.Session, observed engine.Resource[subnet]) error {
	if mode := observed.State.AddressMode + observed.State.RAMode; !strings.Contains(mode, "slaac") && !strings.Contains(mode, "stateless") {
		return nil
	}
	wires, err := ports(s).fetch(ctx, url.Values{"network_id": {observed.State.Network.ID}})
	for _, w := range wires {
		for _, a := range w.Addresses {
			if a.SubnetID == observed.ID && !strings.HasPrefix(w.DeviceOwner, "network:") {
				return deleteRefused("subnet", "take the address "+a.IP+" from the port "+w.ID+"; delete that port first")
			}
		}
	}
	return err
}
