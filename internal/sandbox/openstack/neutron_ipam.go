package openstack

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
)

// fixedIP is an address on a subnet. A request may leave out either half.
type fixedIP struct {
	SubnetID string     `json:"subnet_id"`
	Address  netip.Addr `json:"ip_address"`
}

func (ip fixedIP) key() string { return ip.SubnetID + "/" + ip.Address.String() }

// pool is a range of addresses that includes both ends.
type pool struct {
	Start netip.Addr `json:"start"`
	End   netip.Addr `json:"end"`
}

func (p pool) String() string { return p.Start.String() + "-" + p.End.String() }

func (p pool) contains(a netip.Addr) bool { return !a.Less(p.Start) && !p.End.Less(a) }

// hostRange is the part of a network that ports can use.
func hostRange(cidr netip.Prefix) pool {
	raw := cidr.Addr().AsSlice()
	for bit := cidr.Bits(); bit < len(raw)*8; bit++ {
		raw[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ := netip.AddrFromSlice(raw)
	switch {
	case cidr.Bits() >= last.BitLen()-1:
		return pool{cidr.Addr(), last}
	case last.Is4():
		return pool{cidr.Addr().Next(), last.Prev()}
	}
	return pool{cidr.Addr().Next(), last}
}

func defaultGateway(cidr netip.Prefix) netip.Addr {
	if cidr.Addr().Is4() {
		return cidr.Addr().Next()
	}
	return cidr.Addr()
}

// defaultPools cover all hosts but the gateway.
func defaultPools(cidr netip.Prefix, gateway *netip.Addr) []pool {
	hosts := hostRange(cidr)
	if gateway == nil || !hosts.contains(*gateway) {
		return []pool{hosts}
	}
	return filtered([]pool{{hosts.Start, gateway.Prev()}, {gateway.Next(), hosts.End}}, func(p pool) bool {
		return !p.End.Less(p.Start)
	})
}

// checkPools expects the pools in order.
func (sub subnet) checkPools() error {
	hosts := hostRange(sub.CIDR)
	for i, p := range sub.Pools {
		switch {
		case !p.Start.IsValid() || p.End.Less(p.Start):
			return fail(http.StatusBadRequest, "InvalidAllocationPool", "The allocation pool %s is not valid.", p)
		case !hosts.contains(p.Start) || !hosts.contains(p.End):
			return fail(http.StatusBadRequest, "OutOfBoundsAllocationPool", "The allocation pool %s spans beyond the subnet cidr %s.", p, sub.CIDR)
		case i > 0 && sub.Pools[i-1].contains(p.Start):
			return fail(http.StatusConflict, "OverlappingAllocationPools", "Found overlapping allocation pools: %s %s for subnet %s.", sub.Pools[i-1], p, sub.CIDR)
		case sub.Gateway != nil && p.contains(*sub.Gateway):
			return fail(http.StatusConflict, "GatewayConflictWithAllocationPools", "Gateway ip %s conflicts with allocation pool %s.", sub.Gateway, p)
		}
	}
	return nil
}

// eui64 is the address that a MAC gives itself on a /64.
func eui64(sub subnet, mac string) fixedIP {
	hw, _ := net.ParseMAC(mac)
	raw := sub.CIDR.Addr().As16()
	copy(raw[8:], []byte{hw[0] ^ 2, hw[1], hw[2], 0xff, 0xfe, hw[3], hw[4], hw[5]})
	return fixedIP{sub.ID, netip.AddrFrom16(raw)}
}

// An allocator collects the addresses of one port.
type allocator struct {
	*state
	port *port
	got  []fixedIP
}

func (a *allocator) taken(ip fixedIP) bool {
	holder, held := a.portsByAddress.one(ip.key())
	_, stranded := a.strandedIPs.get(ip.key())
	return held && holder.ID != a.port.ID || stranded || slices.Contains(a.got, ip)
}

// takeFirst takes the first free address of the pools that comes after one.
func (a *allocator) takeFirst(sub subnet, after netip.Addr) bool {
	for _, p := range sub.Pools {
		ip := fixedIP{sub.ID, p.Start}
		if !after.Less(p.Start) {
			ip.Address = after.Next()
		}
		for ; p.contains(ip.Address); ip.Address = ip.Address.Next() {
			if !a.taken(ip) {
				a.got = append(a.got, ip)
				return true
			}
		}
	}
	return false
}

// takeAny takes an address of the cloud's choice. Neutron chooses at random.
// The sandbox goes round the pools instead, which is repeatable, and begins
// past the low addresses that people tend to ask for by number.
func (a *allocator) takeAny(sub subnet) bool {
	if sub.autoAddressed() {
		a.got = append(a.got, eui64(sub, a.port.MAC))
		return true
	}
	last, ok := a.lastAllocated[sub.ID]
	if !ok {
		raw := sub.CIDR.Addr().AsSlice()
		raw[len(raw)-1] |= 128
		last.Address, _ = netip.AddrFromSlice(raw)
	}
	if !a.takeFirst(sub, last.Address) && !a.takeFirst(sub, netip.Addr{}) {
		return false
	}
	a.lastAllocated[sub.ID] = a.got[len(a.got)-1]
	return true
}

const errTypeAddressTaken = "IpAddressAlreadyAllocated"

// takeExact takes an address that was asked for by number.
func (a *allocator) takeExact(subnets []subnet, ip fixedIP) error {
	at := slices.IndexFunc(subnets, func(sub subnet) bool {
		usable := hostRange(sub.CIDR).contains(ip.Address) || sub.Gateway != nil && *sub.Gateway == ip.Address
		return usable && (ip.SubnetID == "" || ip.SubnetID == sub.ID)
	})
	switch {
	case at < 0 && ip.SubnetID != "":
		return fail(http.StatusBadRequest, "InvalidIpForSubnet", "IP address %s is not a valid IP for the specified subnet.", ip.Address)
	case at < 0:
		return fail(http.StatusBadRequest, "InvalidIpForNetwork", "IP address %s is not a valid IP for any of the subnets on the specified network.", ip.Address)
	}
	sub := subnets[at]
	ip.SubnetID = sub.ID
	if sub.autoAddressed() && !a.port.isRouterPort() && ip != eui64(sub, a.port.MAC) {
		return fail(http.StatusBadRequest, "AllocationOnAutoAddressSubnet",
			"IPv6 address %s cannot be directly assigned to a port on subnet %s as the subnet is configured for automatic addresses", ip.Address, sub.ID)
	}
	if a.taken(ip) {
		return fail(http.StatusConflict, errTypeAddressTaken, "IP address %s already allocated in subnet %s", ip.Address, sub.ID)
	}
	a.got = append(a.got, ip)
	return nil
}

// takeOn keeps an address that the port has on the subnet, or takes a new one.
func (a *allocator) takeOn(sub subnet) bool {
	for _, ip := range a.port.FixedIPs {
		if ip.SubnetID == sub.ID && !a.taken(ip) {
			a.got = append(a.got, ip)
			return true
		}
	}
	return a.takeAny(sub)
}

func (a *allocator) exhausted() error {
	return fail(http.StatusConflict, "IpAddressGenerationFailure", "No more IP addresses available on network %s.", a.port.NetworkID)
}

func (a *allocator) takeRequested(subnets []subnet, wanted []fixedIP) error {
	if ip, ok := duplicate(filtered(wanted, func(ip fixedIP) bool { return ip.Address.IsValid() })); ok {
		return invalidAttribute("fixed_ips", "Duplicate IP address '%s'", ip.Address)
	}
	// Numbers go first, so that the cloud's own choices cannot get in their way.
	var open []subnet
	for _, ip := range wanted {
		sub, known := a.subnets.get(ip.SubnetID)
		switch {
		case ip == fixedIP{}:
			return invalidInput("IP allocation requires subnet_id or ip_address")
		case ip.SubnetID != "" && !known:
			return noSuchSubnet(ip.SubnetID)
		case known && sub.NetworkID != a.port.NetworkID:
			return invalidInput("Failed to create port on network %s, because fixed_ips included invalid subnet %s", a.port.NetworkID, sub.ID)
		case !ip.Address.IsValid():
			open = append(open, sub)
		default:
			if err := a.takeExact(subnets, ip); err != nil {
				return err
			}
		}
	}
	for _, sub := range open {
		if !a.takeOn(sub) {
			return a.exhausted()
		}
	}
	return nil
}

// takeDefaults takes one address of each family that the network has.
func (a *allocator) takeDefaults(subnets []subnet) error {
	for _, version := range []looseInt{4, 6} {
		family := filtered(subnets, func(sub subnet) bool { return sub.IPVersion == version && !sub.autoAddressed() })
		if len(family) > 0 && !slices.ContainsFunc(family, a.takeAny) {
			return a.exhausted()
		}
	}
	return nil
}

// assignAddresses gives a port the addresses wanted, or else the default ones.
func (s *state) assignAddresses(p *port, wanted optional[[]fixedIP]) (err error) {
	a := &allocator{state: s, port: p}
	subnets := s.subnetsByNetwork.find(p.NetworkID)
	if wanted.set {
		err = a.takeRequested(subnets, wanted.value)
	} else {
		err = a.takeDefaults(subnets)
	}
	if err != nil {
		return err
	}
	// A new port gets its automatic addresses whether it asks or not, and an update cannot drop them.
	_, exists := s.ports.get(p.ID)
	for _, sub := range filtered(subnets, subnet.autoAddressed) {
		entitled := !exists || slices.Contains(p.subnetIDs(), sub.ID)
		if ip := eui64(sub, p.MAC); entitled && p.DeviceOwner != ownerRouterInterface && !a.taken(ip) {
			a.got = append(a.got, ip)
		}
	}
	slices.SortFunc(a.got, func(x, y fixedIP) int { return x.Address.Compare(y.Address) })
	p.FixedIPs = a.got
	return nil
}

// addressExistingPorts hands out the addresses that a subnet gives unasked:
// to every port if they are automatic, and to OVN's own port with IPv4 DHCP.
func (s *state) addressExistingPorts(sub subnet) {
	var ports []port
	if sub.autoAddressed() {
		ports = s.portsByNetwork.find(sub.NetworkID)
	} else if sub.EnableDHCP && sub.IPVersion == 4 {
		ports = s.portsByDevice.find(metadataDevice(sub.NetworkID))
	}
	for _, p := range ports {
		if p.isRouterPort() || slices.Contains(p.subnetIDs(), sub.ID) {
			continue
		}
		a := &allocator{state: s, port: &p, got: cloned(p.FixedIPs)}
		if sub.autoAddressed() {
			a.takeAny(sub)
		} else {
			a.takeFirst(sub, netip.Addr{})
		}
		p.FixedIPs = a.got
		s.savePort(p)
	}
}
