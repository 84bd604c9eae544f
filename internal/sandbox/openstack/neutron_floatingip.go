package openstack

import (
	"net/http"
	"net/netip"
	"slices"
)

type floatingIP struct {
	standard
	Address      netip.Addr       `json:"floating_ip_address"`
	NetworkID    string           `json:"floating_network_id"`
	PortID       nullString       `json:"port_id"`
	FixedAddress *netip.Addr      `json:"fixed_ip_address"`
	RouterID     nullString       `json:"router_id"`
	Status       string           `json:"status"`
	DNSName      string           `json:"dns_name"`
	DNSDomain    string           `json:"dns_domain"`
	Forwardings  []portForwarding `json:"port_forwardings"`
}

type floatingIPInput struct {
	Address      netip.Addr       `json:"floating_ip_address"`
	NetworkID    string           `json:"floating_network_id"`
	SubnetID     string           `json:"subnet_id"`
	PortID       optional[string] `json:"port_id"`
	FixedAddress netip.Addr       `json:"fixed_ip_address"`
}

type floatingIPView struct {
	floatingIP
	PortDetails *portDetails `json:"port_details"`
}

type portDetails struct {
	Name         string `json:"name"`
	NetworkID    string `json:"network_id"`
	MAC          string `json:"mac_address"`
	AdminStateUp bool   `json:"admin_state_up"`
	Status       string `json:"status"`
	DeviceID     string `json:"device_id"`
	DeviceOwner  string `json:"device_owner"`
}

func (s *state) floatingIPKind() *neutronKind[floatingIP, floatingIPInput, floatingIPView] {
	return &neutronKind[floatingIP, floatingIPInput, floatingIPView]{
		name: "floatingip",
		rows: s.floatingIPs,
		schema: schema{
			"port_id": mutable, "fixed_ip_address": mutable,
			"floating_network_id": onCreate | required, "subnet_id": onCreate, "floating_ip_address": onCreate | adminOnly,
			"dns_name": onCreate, "dns_domain": onCreate, "status": readOnly, "router_id": readOnly, "port_details": readOnly,
		},
		filters:  byAttributes[floatingIP]("floating_ip_address", "floating_network_id", "fixed_ip_address", "port_id", "router_id", "status"),
		standard: func(f *floatingIP) *standard { return &f.standard },
		find:     (*call).floatingIP,
		view:     (*call).viewFloatingIP,
		create:   (*call).createFloatingIP,
		update:   (*call).updateFloatingIP,
		remove:   (*call).deleteFloatingIP,
	}
}

func (c *call) floatingIP(id string) (floatingIP, error) {
	return findVisible(c.floatingIPs, id, func(f floatingIP) bool { return c.owns(f.ProjectID) }, "FloatingIPNotFound", "Floating IP %s could not be found")
}

func (c *call) viewFloatingIP(f floatingIP) floatingIPView {
	f.Forwardings = unordered(c, f.Forwardings)
	p, associated := c.ports.get(string(f.PortID))
	return floatingIPView{f, only(associated, portDetails{p.Name, p.NetworkID, p.MAC, p.AdminStateUp, p.Status, p.DeviceID, p.DeviceOwner})}
}

func (c *call) createFloatingIP(base standard, in floatingIPInput) (floatingIP, error) {
	f := floatingIP{standard: base, NetworkID: in.NetworkID, Status: statusDown}
	n, err := c.network(in.NetworkID)
	if err != nil {
		return f, err
	}
	if !n.External {
		return f, badRequestFor("floatingip", "Network %s is not a valid external network", n.ID)
	}

	// A hidden port on the external network holds the address.
	holder := c.newServicePort("", n.ID, ownerFloatingIP, f.ID)
	wanted := fixedIP{in.SubnetID, in.Address}
	if err := c.assignAddresses(&holder, optional[[]fixedIP]{wanted != fixedIP{}, []fixedIP{wanted}}); err != nil {
		return f, err
	}
	if len(holder.FixedIPs) == 0 || !holder.FixedIPs[0].Address.Is4() {
		return f, badRequestFor("floatingip", "Network %s does not contain any IPv4 subnet", n.ID)
	}
	f.Address = holder.FixedIPs[0].Address
	if err := c.updateFloatingIP(&f, in); err != nil {
		return f, err
	}
	c.ports.put(holder)
	c.floatingIPs.put(f)
	return f, nil
}

func (c *call) updateFloatingIP(f *floatingIP, in floatingIPInput) error {
	switch {
	case len(f.Forwardings) > 0:
		if in.PortID.value != "" {
			return inUseByForwarding(*f)
		}
	case in.PortID.value != "":
		return c.associate(f, in.PortID.value, in.FixedAddress)
	case in.FixedAddress.IsValid():
		return badRequestFor("floatingip", "fixed_ip_address cannot be specified without a port_id")
	case in.PortID.set:
		c.disassociate(f)
	}
	return nil
}

func (c *call) associate(f *floatingIP, portID string, address netip.Addr) error {
	p, err := c.port(portID)
	if err != nil {
		return err
	}
	targets := filtered(p.FixedIPs, func(ip fixedIP) bool { return ip.Address.Is4() && (!address.IsValid() || ip.Address == address) })
	switch {
	case len(targets) == 0 && address.IsValid():
		return badRequestFor("floatingip", "Port %s does not have fixed ip %s", p.ID, address)
	case len(targets) == 0:
		return badRequestFor("floatingip", "Cannot add floating IP to port %s that has no fixed IPv4 addresses", p.ID)
	case len(targets) > 1:
		return badRequestFor("floatingip", "Port %s has multiple fixed IPv4 addresses.  Must provide a specific IPv4 address when assigning a floating IP", p.ID)
	}
	target := targets[0]
	routerID, ok := c.routerBetween(target.SubnetID, f.NetworkID)
	if !ok {
		return fail(http.StatusNotFound, "ExternalGatewayForFloatingIPNotFound",
			"External network %s is not reachable from subnet %s.  Therefore, cannot associate Port %s with a Floating IP.", f.NetworkID, target.SubnetID, p.ID)
	}
	if slices.ContainsFunc(c.floatingIPsByPort.find(p.ID), func(other floatingIP) bool {
		return other.ID != f.ID && other.NetworkID == f.NetworkID && *other.FixedAddress == target.Address
	}) {
		return fail(http.StatusConflict, "FloatingIPPortAlreadyAssociated",
			"Cannot associate floating IP %s (%s) with port %s using fixed IP %s, as that fixed IP already has a floating IP on external network %s.",
			f.Address, f.ID, p.ID, target.Address, f.NetworkID)
	}
	f.PortID, f.FixedAddress, f.RouterID = nullString(p.ID), &target.Address, nullString(routerID)
	c.later(settleFloatingIP, f.ID)
	return nil
}

// routerBetween finds a router that joins a subnet to an external network.
func (s *state) routerBetween(subnetID, networkID string) (routerID string, ok bool) {
	for _, p := range s.routerPortsBySubnet.find(subnetID) {
		if s.ports.at(s.routers.at(p.DeviceID).GatewayPortID).NetworkID == networkID {
			return p.DeviceID, true
		}
	}
	return "", false
}

func (s *state) disassociate(f *floatingIP) {
	f.PortID, f.FixedAddress, f.RouterID = "", nil, ""
	s.later(settleFloatingIP, f.ID)
}

// settleFloatingIP lets the status catch up with the association.
func (s *state) settleFloatingIP(id string) {
	f, ok := s.floatingIPs.get(id)
	status := statusDown
	if f.PortID != "" {
		status = statusActive
	}
	if ok && f.Status != status {
		f.Status = status
		s.touch(&f.standard)
		s.floatingIPs.put(f)
	}
}

func (c *call) deleteFloatingIP(f floatingIP) error {
	if len(f.Forwardings) > 0 {
		return inUseByForwarding(f)
	}
	for _, id := range c.portsByDevice.ids(f.ID) {
		c.ports.remove(id)
	}
	c.floatingIPs.remove(f.ID)
	return nil
}

// leadsInto reports whether a floating IP, or one of its port forwardings, leads to an address on a subnet.
func (f floatingIP) leadsInto(sub subnet) bool {
	if f.FixedAddress != nil {
		return sub.CIDR.Contains(*f.FixedAddress)
	}
	return slices.ContainsFunc(f.Forwardings, func(forwarding portForwarding) bool { return sub.CIDR.Contains(forwarding.Address) })
}
