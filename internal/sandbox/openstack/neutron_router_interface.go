package openstack

import (
	"encoding/json"
	"net/http"
	"slices"
)

type routerInterfaceInput struct {
	PortID   string `json:"port_id"`
	SubnetID string `json:"subnet_id"`
}

func (s *state) routerInterfaces(routerID string) []port {
	return filtered(s.portsByDevice.find(routerID), func(p port) bool { return p.DeviceOwner == ownerRouterInterface })
}

func (c *call) routerInterfaceRequest() (r router, in routerInterfaceInput, err error) {
	if r, err = c.router(c.param("id")); err != nil {
		return r, in, err
	}
	if json.Unmarshal(c.body, &in) != nil || in == (routerInterfaceInput{}) {
		return r, in, badRequestFor("router", "Either subnet_id or port_id must be specified")
	}
	return r, in, nil
}

func routerInterfaceReply(r router, p port, subnetIDs []string) (reply, error) {
	body := struct {
		ID        string   `json:"id"`
		TenantID  string   `json:"tenant_id"`
		PortID    string   `json:"port_id"`
		NetworkID string   `json:"network_id"`
		SubnetID  string   `json:"subnet_id"`
		SubnetIDs []string `json:"subnet_ids"`
	}{ID: r.ID, TenantID: p.ProjectID, PortID: p.ID, NetworkID: p.NetworkID, SubnetIDs: subnetIDs}
	if len(subnetIDs) > 0 {
		body.SubnetID = subnetIDs[0]
	}
	return reply{http.StatusOK, body}, nil
}

func (c *call) addRouterInterface() (reply, error) {
	r, in, err := c.routerInterfaceRequest()
	if err != nil {
		return reply{}, err
	}
	var p port
	switch {
	case in.PortID != "" && in.SubnetID != "":
		err = badRequestFor("router", "Cannot specify both subnet-id and port-id")
	case in.PortID != "":
		p, err = c.interfaceFromPort(r, in.PortID)
	default:
		p, err = c.interfaceFromSubnet(r, in.SubnetID)
	}
	if err != nil {
		return reply{}, err
	}
	c.savePort(p)
	c.later(settlePort, p.ID)
	c.touchRouter(r.ID)
	if in.SubnetID != "" {
		return routerInterfaceReply(r, p, []string{in.SubnetID})
	}
	return routerInterfaceReply(r, p, p.subnetIDs())
}

func (c *call) interfaceFromPort(r router, portID string) (port, error) {
	p, err := c.port(portID)
	switch {
	case err != nil:
		return p, err
	case p.DeviceID != "":
		return p, fail(http.StatusConflict, "PortInUse",
			"Unable to complete operation on port %s for network %s. Port already has an attached device %s.", p.ID, p.NetworkID, p.DeviceID)
	case len(p.FixedIPs) == 0:
		return p, badRequestFor("router", "Router port must have at least one fixed IP")
	case len(filtered(p.FixedIPs, func(ip fixedIP) bool { return ip.Address.Is4() })) > 1:
		return p, badRequestFor("router", "Cannot have multiple IPv4 subnets on router port")
	}
	for _, id := range p.subnetIDs() {
		if err := c.checkRoutable(r, c.subnets.at(id)); err != nil {
			return p, err
		}
	}
	p.DeviceOwner, p.DeviceID = ownerRouterInterface, r.ID
	return p, nil
}

func (c *call) interfaceFromSubnet(r router, subnetID string) (port, error) {
	sub, err := c.subnet(subnetID)
	switch {
	case err != nil:
		return port{}, err
	case !c.owns(sub.ProjectID):
		return port{}, badRequestFor("router", "Cannot add interface to router because subnet %s is not owned by project making the request", sub.ID)
	case sub.Gateway == nil:
		return port{}, badRequestFor("router", "Subnet for router interface must have a gateway IP")
	}
	if err := c.checkRoutable(r, sub); err != nil {
		return port{}, err
	}
	p := c.newServicePort(r.ProjectID, sub.NetworkID, ownerRouterInterface, r.ID)
	// All of a network's IPv6 subnets share one port.
	for _, other := range c.routerInterfaces(r.ID) {
		hasIPv6 := slices.ContainsFunc(other.FixedIPs, func(ip fixedIP) bool { return ip.Address.Is6() })
		if sub.IPVersion == 6 && hasIPv6 && other.NetworkID == sub.NetworkID {
			p = other
		}
	}
	err = c.assignAddresses(&p, given(append(cloned(p.FixedIPs), fixedIP{sub.ID, *sub.Gateway})))
	return p, err
}

// checkRoutable refuses a subnet that the router could not tell from another.
func (s *state) checkRoutable(r router, sub subnet) error {
	for _, ip := range s.routerAddresses(r.ID) {
		other := s.subnets.at(ip.SubnetID)
		if other.ID == sub.ID {
			return badRequestFor("router", "Router already has a port on subnet %s", sub.ID)
		}
		if other.CIDR.Overlaps(sub.CIDR) {
			return badRequestFor("router", "Cidr %s of subnet %s overlaps with cidr %s of subnet %s", sub.CIDR, sub.ID, other.CIDR, other.ID)
		}
	}
	return nil
}

// removeRouterInterface deletes the port, even one that the user created, unless
// the request names one of the port's several subnets.
func (c *call) removeRouterInterface() (reply, error) {
	r, in, err := c.routerInterfaceRequest()
	if err != nil {
		return reply{}, err
	}
	interfaces := c.routerInterfaces(r.ID)
	at := slices.IndexFunc(interfaces, func(p port) bool {
		return p.ID == in.PortID || in.PortID == "" && slices.Contains(p.subnetIDs(), in.SubnetID)
	})
	switch {
	case at < 0 && in.PortID != "":
		return reply{}, fail(http.StatusNotFound, "RouterInterfaceNotFound", "Router %s does not have an interface with id %s", r.ID, in.PortID)
	case at < 0:
		return reply{}, fail(http.StatusNotFound, "RouterInterfaceNotFoundForSubnet", "Router %s has no interface on subnet %s", r.ID, in.SubnetID)
	}
	p := interfaces[at]
	leaving := p.subnetIDs()
	if in.PortID == "" {
		leaving = []string{in.SubnetID}
	}
	for _, id := range leaving {
		if err := c.checkInterfaceUnused(r, c.subnets.at(id)); err != nil {
			return reply{}, err
		}
	}
	p.FixedIPs = filtered(p.FixedIPs, func(ip fixedIP) bool { return !slices.Contains(leaving, ip.SubnetID) })
	if len(p.FixedIPs) > 0 {
		c.savePort(p)
	} else {
		c.removePort(p.ID)
	}
	c.touchRouter(r.ID)
	return routerInterfaceReply(r, p, leaving)
}

func (s *state) checkInterfaceUnused(r router, sub subnet) error {
	const message = "Router interface for subnet %s on router %s cannot be deleted, as it is required by one or more %s."
	if slices.ContainsFunc(s.floatingIPsByRouter.find(r.ID), func(f floatingIP) bool { return f.leadsInto(sub) }) {
		return fail(http.StatusConflict, "RouterInterfaceInUseByFloatingIP", message, sub.ID, r.ID, "floating IPs")
	}
	if slices.ContainsFunc(r.Routes, func(rt route) bool { return sub.CIDR.Contains(rt.NextHop) }) {
		return fail(http.StatusConflict, "RouterInterfaceInUseByRoute", message, sub.ID, r.ID, "routes")
	}
	return nil
}
