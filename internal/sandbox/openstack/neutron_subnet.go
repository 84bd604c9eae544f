package openstack

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
)

const (
	maxNameservers = 5
	maxHostRoutes  = 20
)

type subnet struct {
	standard
	Name              string       `json:"name"`
	NetworkID         string       `json:"network_id"`
	IPVersion         looseInt     `json:"ip_version"`
	CIDR              netip.Prefix `json:"cidr"`
	Gateway           *netip.Addr  `json:"gateway_ip"`
	Pools             []pool       `json:"allocation_pools"`
	EnableDHCP        bool         `json:"enable_dhcp"`
	Nameservers       []netip.Addr `json:"dns_nameservers"`
	HostRoutes        []route      `json:"host_routes"`
	AddressMode       nullString   `json:"ipv6_address_mode"`
	RAMode            nullString   `json:"ipv6_ra_mode"`
	DNSPublishFixedIP bool         `json:"dns_publish_fixed_ip"`
	ServiceTypes      []string     `json:"service_types"`
	SubnetPoolID      nullString   `json:"subnetpool_id"`
}

type route struct {
	Destination netip.Prefix `json:"destination"`
	NextHop     netip.Addr   `json:"nexthop"`
}

type subnetInput struct {
	Name              optional[string]       `json:"name"`
	NetworkID         string                 `json:"network_id"`
	IPVersion         looseInt               `json:"ip_version"`
	CIDR              netip.Prefix           `json:"cidr"`
	Gateway           optional[*netip.Addr]  `json:"gateway_ip"`
	Pools             optional[[]pool]       `json:"allocation_pools"`
	EnableDHCP        optional[bool]         `json:"enable_dhcp"`
	Nameservers       optional[[]netip.Addr] `json:"dns_nameservers"`
	HostRoutes        optional[[]route]      `json:"host_routes"`
	AddressMode       nullString             `json:"ipv6_address_mode"`
	RAMode            nullString             `json:"ipv6_ra_mode"`
	DNSPublishFixedIP optional[bool]         `json:"dns_publish_fixed_ip"`
	ServiceTypes      optional[[]string]     `json:"service_types"`
}

func (s *state) subnetKind() *neutronKind[subnet, subnetInput, subnet] {
	return &neutronKind[subnet, subnetInput, subnet]{
		name: "subnet",
		rows: s.subnets,
		schema: schema{
			"name": mutable, "gateway_ip": mutable, "allocation_pools": mutable, "enable_dhcp": mutable,
			"dns_nameservers": mutable, "host_routes": mutable, "dns_publish_fixed_ip": mutable, "service_types": mutable,
			"network_id": onCreate | required, "ip_version": onCreate | required,
			"cidr": onCreate, "ipv6_address_mode": onCreate, "ipv6_ra_mode": onCreate,
		},
		filters: byAttributes[subnet](
			"name", "network_id", "ip_version", "cidr", "gateway_ip", "enable_dhcp", "ipv6_address_mode", "ipv6_ra_mode", "subnetpool_id", "dns_publish_fixed_ip",
		).plus(filters[subnet]{
			"shared": func(sub subnet) []string { return values(s.networks.at(sub.NetworkID).Shared) },
		}),
		standard: func(sub *subnet) *standard { return &sub.standard },
		find:     (*call).subnet,
		public:   (*call).isPublicSubnet,
		view:     (*call).viewSubnet,
		create:   (*call).createSubnet,
		update:   (*call).updateSubnet,
		remove:   (*call).deleteSubnet,
	}
}

// isPublicSubnet is false for an external network's subnet, unless that
// network is shared too.
func (c *call) isPublicSubnet(sub subnet) bool { return c.isShared(sub.NetworkID) }

func noSuchSubnet(id string) error {
	return fail(http.StatusNotFound, "SubnetNotFound", "Subnet %s could not be found.", id)
}

func (c *call) subnet(id string) (subnet, error) {
	sub, ok := c.subnets.get(id)
	if !ok || !c.owns(sub.ProjectID) && !c.isPublicSubnet(sub) {
		return sub, noSuchSubnet(id)
	}
	return sub, nil
}

func (c *call) viewSubnet(sub subnet) subnet {
	sub.Pools = unordered(c, sub.Pools)
	sub.HostRoutes = unordered(c, sub.HostRoutes)
	sub.ServiceTypes = unordered(c, sub.ServiceTypes)
	sub.Nameservers = cloned(sub.Nameservers)
	return sub
}

// autoAddressed reports whether ports derive their address from their MAC.
func (sub subnet) autoAddressed() bool {
	mode := cmp.Or(sub.AddressMode, sub.RAMode)
	return mode == "slaac" || mode == "dhcpv6-stateless"
}

func (c *call) createSubnet(base standard, in subnetInput) (subnet, error) {
	sub := subnet{
		standard: base, NetworkID: in.NetworkID, IPVersion: in.IPVersion, CIDR: in.CIDR.Masked(),
		EnableDHCP: true, AddressMode: in.AddressMode, RAMode: in.RAMode,
	}
	n, err := c.network(in.NetworkID)
	if err != nil {
		return sub, err
	}
	if !c.owns(n.ProjectID) {
		return sub, disallowed("rule:create_subnet")
	}
	if err := cmp.Or(sub.checkCIDR(), sub.checkIPv6Modes()); err != nil {
		return sub, err
	}
	for _, other := range c.subnetsByNetwork.find(n.ID) {
		if other.CIDR.Overlaps(sub.CIDR) {
			return sub, invalidInput("Requested subnet with cidr: %s for network: %s overlaps with another subnet", sub.CIDR, n.ID)
		}
	}

	sub.Gateway = in.Gateway.or(new(defaultGateway(sub.CIDR)))
	if len(in.Pools.value) == 0 {
		in.Pools = given(defaultPools(sub.CIDR, sub.Gateway))
	}
	if err := sub.apply(in); err != nil {
		return sub, err
	}
	c.subnets.put(sub)
	c.touchNetwork(n.ID)
	c.addressExistingPorts(sub)
	return sub, nil
}

func (sub subnet) checkCIDR() error {
	switch {
	case sub.IPVersion != 4 && sub.IPVersion != 6:
		return invalidAttribute("ip_version", "%d is not in valid_values", sub.IPVersion)
	case !sub.CIDR.IsValid():
		return badRequestFor("subnets", "a subnetpool must be specified in the absence of a cidr")
	case sub.CIDR.Bits() == 0:
		return invalidInput("0 is not allowed as CIDR prefix length")
	}
	return sub.checkFamily("cidr", sub.CIDR.Addr(), sub.CIDR.String())
}

func (sub subnet) checkFamily(name string, addr netip.Addr, text string) error {
	if !addr.IsValid() || addr.Is4() != (sub.IPVersion == 4) {
		return invalidInput("%s '%s' does not match the ip_version '%d'", name, text, sub.IPVersion)
	}
	return nil
}

func (sub subnet) checkIPv6Modes() error {
	for name, mode := range map[string]nullString{"ipv6_ra_mode": sub.RAMode, "ipv6_address_mode": sub.AddressMode} {
		switch {
		case mode == "":
		case mode != "slaac" && mode != "dhcpv6-stateful" && mode != "dhcpv6-stateless":
			return invalidAttribute(name, "%s is not in valid_values", mode)
		case sub.IPVersion == 4:
			return invalidInput("%s is not valid when ip_version is 4", name)
		}
	}
	if sub.RAMode != "" && sub.AddressMode != "" && sub.RAMode != sub.AddressMode {
		return invalidInput("ipv6_ra_mode set to '%s' with ipv6_address_mode set to '%s' is not valid. If both attributes are set, they must be the same value", sub.RAMode, sub.AddressMode)
	}
	if sub.autoAddressed() && sub.CIDR.Bits() != 64 {
		return invalidInput("Invalid CIDR %s for IPv6 address mode. OpenStack uses the EUI-64 address format, which requires the prefix to be /64", sub.CIDR)
	}
	return nil
}

func (c *call) updateSubnet(sub *subnet, in subnetInput) error {
	if old, next := sub.Gateway, in.Gateway.value; old != nil && next != nil && *old != *next {
		if p, ok := c.portsByAddress.one(fixedIP{sub.ID, *old}.key()); ok && p.DeviceOwner == ownerRouterInterface {
			return fail(http.StatusConflict, "GatewayIpInUse", "Current gateway ip %s already in use by port %s. Unable to update.", old, p.ID)
		}
	}
	if err := sub.apply(in); err != nil {
		return err
	}
	c.touchNetwork(sub.NetworkID)
	c.addressExistingPorts(*sub)
	return nil
}

// apply sets the attributes that can change, and checks the result.
func (sub *subnet) apply(in subnetInput) error {
	in.Name.assign(&sub.Name)
	in.Gateway.assign(&sub.Gateway)
	in.EnableDHCP.assign(&sub.EnableDHCP)
	in.Nameservers.assign(&sub.Nameservers)
	in.DNSPublishFixedIP.assign(&sub.DNSPublishFixedIP)
	in.ServiceTypes.assign(&sub.ServiceTypes)
	sub.HostRoutes = sortedByText(in.HostRoutes.or(sub.HostRoutes))
	sub.Pools = cloned(in.Pools.or(sub.Pools))
	slices.SortFunc(sub.Pools, func(a, b pool) int { return a.Start.Compare(b.Start) })
	return cmp.Or(sub.checkDHCP(), sub.checkGateway(), sub.checkPools())
}

func (sub subnet) checkGateway() error {
	if sub.Gateway == nil {
		return nil
	}
	if sub.IPVersion == 4 && sub.CIDR.Contains(*sub.Gateway) && !hostRange(sub.CIDR).contains(*sub.Gateway) {
		return invalidInput("Gateway is not valid on subnet")
	}
	return sub.checkFamily("gateway_ip", *sub.Gateway, sub.Gateway.String())
}

func (sub subnet) checkDHCP() error {
	switch {
	case !sub.EnableDHCP && cmp.Or(sub.AddressMode, sub.RAMode) != "":
		return invalidInput("ipv6_ra_mode or ipv6_address_mode cannot be set when enable_dhcp is set to False")
	case sub.EnableDHCP && sub.CIDR.Bits() > sub.CIDR.Addr().BitLen()-2:
		return invalidInput("Subnet has a prefix length that is incompatible with DHCP service enabled")
	case len(sub.Nameservers) > maxNameservers:
		return fail(http.StatusBadRequest, "DNSNameServersExhausted",
			"Unable to complete operation for %s. The number of DNS nameservers exceeds the limit %d.", sub.ID, maxNameservers)
	case len(sub.HostRoutes) > maxHostRoutes:
		return fail(http.StatusBadRequest, "HostRoutesExhausted",
			"Unable to complete operation for %s. The number of host routes exceeds the limit %d.", sub.ID, maxHostRoutes)
	}
	if server, ok := duplicate(sub.Nameservers); ok {
		return invalidAttribute("dns_nameservers", "Duplicate nameserver '%s'", server)
	}
	if r, ok := duplicate(sub.HostRoutes); ok {
		return invalidAttribute("host_routes", "Duplicate hostroute '%s'", r)
	}
	for _, server := range sub.Nameservers {
		if err := sub.checkFamily("dns_nameserver", server, server.String()); err != nil {
			return err
		}
	}
	for _, r := range sub.HostRoutes {
		if err := cmp.Or(
			sub.checkFamily("nexthop", r.NextHop, r.NextHop.String()),
			sub.checkFamily("destination", r.Destination.Addr(), r.Destination.String()),
		); err != nil {
			return err
		}
	}
	return nil
}

// String is the route as Neutron's messages quote it.
func (r route) String() string {
	return "{'destination': '" + r.Destination.String() + "', 'nexthop': '" + r.NextHop.String() + "'}"
}

func (c *call) deleteSubnet(sub subnet) error {
	for _, p := range c.portsBySubnet.find(sub.ID) {
		// Addresses that nobody asked for are just removed.
		if !p.isAutoDeleted() && (!sub.autoAddressed() || p.DeviceOwner == ownerRouterInterface) {
			return fail(http.StatusConflict, "SubnetInUse",
				"Unable to complete operation on subnet %s: One or more ports have an IP allocation from this subnet.", sub.ID)
		}
		p.FixedIPs = filtered(p.FixedIPs, func(ip fixedIP) bool { return ip.SubnetID != sub.ID })
		c.savePort(p)
	}
	for _, ip := range c.strandedIPs.where(func(ip fixedIP) bool { return ip.SubnetID == sub.ID }) {
		c.strandedIPs.remove(ip.key())
	}
	delete(c.lastAllocated, sub.ID)
	c.subnets.remove(sub.ID)
	c.touchNetwork(sub.NetworkID)
	return nil
}
