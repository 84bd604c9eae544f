package openstack

import (
	"cmp"
	"net/http"
	"slices"
)

const (
	ownerOctavia = "Octavia"
	// serviceProjectID owns the security groups of amphorae, which users cannot see.
	serviceProjectID = "5e000000000000000000000000000001"
)

func noSuchSubresource(noun, id string) error { return badRequest("%s %s not found.", noun, id) }

// locateVIP works out the network, the subnet and, if it was chosen, the address.
func (c *call) locateVIP(b *balancer, in balancerInput) error {
	b.VIPPortID, b.VIPSubnetID, b.VIPNetworkID = string(in.VIPPortID), string(in.VIPSubnetID), string(in.VIPNetworkID)
	b.VIPAddress = orZero(in.VIPAddress)
	switch {
	case b.VIPPortID != "":
		return c.locateVIPOnPort(b)
	case b.VIPNetworkID != "":
		return c.locateVIPOnNetwork(b)
	case b.VIPSubnetID == "":
		return validationFailure("VIP must contain one of: vip_port_id, vip_network_id, vip_subnet_id.")
	}
	sub, err := c.subnet(b.VIPSubnetID)
	if err != nil {
		return noSuchSubresource("Subnet", b.VIPSubnetID)
	}
	b.VIPNetworkID = sub.NetworkID
	return nil
}

func (c *call) locateVIPOnPort(b *balancer) error {
	p, err := c.port(b.VIPPortID)
	if err != nil {
		return noSuchSubresource("Port", b.VIPPortID)
	}
	if p.DeviceID != "" {
		return validationFailure("Port %s is already used by device %s ", p.ID, p.DeviceID)
	}
	at := slices.IndexFunc(p.FixedIPs, func(ip fixedIP) bool {
		return ip.SubnetID == b.VIPSubnetID || b.VIPSubnetID == "" && (ip.Address == b.VIPAddress || !b.VIPAddress.IsValid() && len(p.FixedIPs) == 1)
	})
	if at < 0 {
		return validationFailure("VIP port's subnet could not be determined. Please specify either a VIP subnet or address.")
	}
	b.VIPNetworkID, b.VIPSubnetID, b.VIPAddress = p.NetworkID, p.FixedIPs[at].SubnetID, p.FixedIPs[at].Address
	return nil
}

// locateVIPOnNetwork prefers IPv4.
func (c *call) locateVIPOnNetwork(b *balancer) error {
	if _, err := c.network(b.VIPNetworkID); err != nil {
		return noSuchSubresource("Network", b.VIPNetworkID)
	}
	subnets := filtered(c.subnetsByNetwork.find(b.VIPNetworkID), func(sub subnet) bool {
		return sub.ID == b.VIPSubnetID || b.VIPSubnetID == "" && (!b.VIPAddress.IsValid() || sub.CIDR.Contains(b.VIPAddress))
	})
	switch {
	case len(subnets) > 0:
		b.VIPSubnetID = slices.MinFunc(subnets, func(a, b subnet) int { return cmp.Compare(a.IPVersion, b.IPVersion) }).ID
		return nil
	case b.VIPSubnetID != "":
		return noSuchSubresource("Subnet", b.VIPSubnetID)
	case b.VIPAddress.IsValid():
		return validationFailure("Supplied network does not contain a subnet for VIP address specified.")
	}
	return validationFailure("Supplied network does not contain a subnet.")
}

// plugVIP gives the load balancer its port. The provider ovn creates one even if
// it was given one, and so finds the address taken.
func (c *call) plugVIP(b *balancer) error {
	p := c.ports.at(b.VIPPortID)
	if b.VIPPortID == "" || b.Provider == providerOVN {
		p = c.newPort(c.newStandard(b.ProjectID), b.VIPNetworkID)
		p.PortSecurity = c.networks.at(b.VIPNetworkID).PortSecurity
		p.Name = "ovn-lb-vip-" + b.ID
		if b.Provider != providerOVN {
			p.Name, p.DeviceOwner, p.DeviceID, p.AdminStateUp = "octavia-lb-"+b.ID, ownerOctavia, "lb-"+b.ID, false
		}
		if err := c.assignAddresses(&p, given([]fixedIP{{SubnetID: b.VIPSubnetID, Address: b.VIPAddress}})); err != nil {
			return fail(http.StatusInternalServerError, "", "Provider '%s' reports error: %v", b.Provider, err)
		}
		at := slices.IndexFunc(p.FixedIPs, func(ip fixedIP) bool { return ip.SubnetID == b.VIPSubnetID })
		b.VIPPortID, b.VIPAddress = p.ID, p.FixedIPs[at].Address
	}
	switch {
	case !p.PortSecurity:
	case b.Provider == providerOVN:
		p.SecurityGroups = []string{c.defaultGroup(b.ProjectID).ID}
	default:
		group := c.addSecurityGroup(securityGroup{standard: c.newStandard(serviceProjectID), Name: "lb-" + b.ID, Stateful: true})
		p.SecurityGroups = []string{group.ID}
	}
	c.savePort(p)
	return nil
}

// unplugVIP leaves a port that the user brought.
func (s *state) unplugVIP(b balancer) {
	for _, g := range s.groups.where(func(g securityGroup) bool { return g.ProjectID == serviceProjectID && g.Name == "lb-"+b.ID }) {
		for _, p := range s.portsByGroup.find(g.ID) {
			p.SecurityGroups = without(p.SecurityGroups, g.ID)
			s.savePort(p)
		}
		s.removeSecurityGroup(g.ID)
	}
	if p, ok := s.ports.get(b.VIPPortID); ok && (p.DeviceOwner == ownerOctavia || b.Provider == providerOVN) {
		s.removePort(p.ID)
	}
}
