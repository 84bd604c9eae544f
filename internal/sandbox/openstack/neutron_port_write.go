package openstack

import (
	"cmp"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

const maxAddressPairs = 10

var vnicTypes = strings.Fields(`normal direct macvtap baremetal direct-physical virtio-forwarder smart-nic vdpa
	accelerator-direct accelerator-direct-physical remote-managed`)

// portInput leaves out tags and DNS names: the lab accepts them, but keeps none.
type portInput struct {
	Name           optional[string]          `json:"name"`
	NetworkID      string                    `json:"network_id"`
	MAC            optional[string]          `json:"mac_address"`
	AdminStateUp   optional[bool]            `json:"admin_state_up"`
	DeviceID       optional[string]          `json:"device_id"`
	DeviceOwner    optional[string]          `json:"device_owner"`
	FixedIPs       optional[[]fixedIP]       `json:"fixed_ips"`
	Pairs          optional[[]addressPair]   `json:"allowed_address_pairs"`
	DHCPOptions    []dhcpOption              `json:"extra_dhcp_opts"`
	SecurityGroups optional[[]string]        `json:"security_groups"`
	PortSecurity   optional[bool]            `json:"port_security_enabled"`
	VNICType       optional[string]          `json:"binding:vnic_type"`
	Host           optional[string]          `json:"binding:host_id"`
	Profile        optional[json.RawMessage] `json:"binding:profile"`
}

func (s *state) newPort(base standard, networkID string) port {
	p := port{standard: base, NetworkID: networkID, AdminStateUp: true, Status: statusDown, VNICType: "normal"}
	p.Revision = 1
	for p.MAC == "" || s.portsByMAC.has(macKey(networkID, p.MAC)) {
		p.MAC = "fa:16:3e:" + net.HardwareAddr(randomBytes(3)).String()
	}
	return p
}

// newServicePort starts a port that Neutron creates for itself.
func (s *state) newServicePort(projectID, networkID, owner, deviceID string) port {
	p := s.newPort(s.newStandard(projectID), networkID)
	p.DeviceOwner, p.DeviceID = owner, deviceID
	return p
}

func (c *call) createPort(base standard, in portInput) (port, error) {
	n, err := c.network(in.NetworkID)
	if err != nil {
		return port{}, err
	}
	if !c.owns(n.ProjectID) && !c.isShared(n.ID) {
		return port{}, forbidden("Tenant %s not allowed to create port on this network", base.ProjectID)
	}
	p := c.newPort(base, n.ID)
	p.PortSecurity = in.PortSecurity.or(n.PortSecurity)
	if strings.HasPrefix(in.DeviceOwner.value, "network:") {
		p.PortSecurity = false
	}
	if p.PortSecurity && !in.SecurityGroups.set {
		p.SecurityGroups = []string{c.defaultGroup(p.ProjectID).ID}
	}
	if err := cmp.Or(c.checkSharedNetworkPolicy("create_port", p, in), c.applyToPort(&p, in)); err != nil {
		return p, err
	}
	if err := c.assignAddresses(&p, in.FixedIPs); err != nil {
		return p, err
	}
	c.ports.put(p)
	return p, nil
}

// createPorts has the two bugs of Neutron's bulk create.
func (c *call) createPorts(wanted []creation[portInput]) ([]port, error) {
	for i := range wanted {
		wanted[i].in.Pairs, wanted[i].in.DHCPOptions = optional[[]addressPair]{}, nil
	}
	created, err := createEach(c, wanted, (*call).createPort)
	if failure, ok := errors.AsType[*apiError](err); ok && failure.kind == errTypeAddressTaken {
		c.rollback()
		for _, p := range created {
			for _, ip := range p.FixedIPs {
				c.strandedIPs.put(ip)
			}
		}
		c.commit()
	}
	return created, err
}

func (c *call) updatePort(p *port, in portInput) error {
	if err := c.checkSharedNetworkPolicy("update_port", *p, in); err != nil {
		return err
	}
	if p.isBound() && in.MAC.or(p.MAC) != p.MAC {
		return fail(http.StatusConflict, "PortBound",
			"Unable to complete operation on port %s, port is already bound, port type: ovs, old_mac %s, new_mac %s.", p.ID, p.MAC, in.MAC.value)
	}
	if !in.PortSecurity.or(p.PortSecurity) && !in.SecurityGroups.set && len(p.SecurityGroups) > 0 ||
		p.PortSecurity && !in.PortSecurity.or(true) && len(in.SecurityGroups.value) > 0 {
		return fail(http.StatusConflict, "PortSecurityPortHasSecurityGroup",
			"Port has security group associated. Cannot disable port security or IP address until security group is removed.")
	}
	in.PortSecurity.assign(&p.PortSecurity)
	if err := c.applyToPort(p, in); err != nil || !in.FixedIPs.set {
		return err
	}
	if err := c.assignAddresses(p, in.FixedIPs); err != nil {
		return err
	}
	c.removeStaleForwardings(p.ID, p.FixedIPs) // a floating IP keeps its stale address
	return nil
}

// checkSharedNetworkPolicy keeps a guest on another project's network from
// choosing its own addresses there.
func (c *call) checkSharedNetworkPolicy(action string, p port, in portInput) error {
	if c.ownsNetworkOf(p) {
		return nil
	}
	var attribute string
	switch {
	case in.MAC.set:
		attribute = "mac_address"
	case in.PortSecurity.set:
		attribute = "port_security_enabled"
	case in.Pairs.set:
		attribute = "allowed_address_pairs"
	case slices.ContainsFunc(in.FixedIPs.value, func(ip fixedIP) bool { return ip.Address.IsValid() }):
		attribute = "fixed_ips"
	default:
		return nil
	}
	return disallowed("(rule:" + action + " and rule:" + action + ":" + attribute + ")")
}

// applyToPort sets what creates and updates treat alike.
func (c *call) applyToPort(p *port, in portInput) error {
	in.Name.assign(&p.Name)
	in.AdminStateUp.assign(&p.AdminStateUp)
	in.DeviceID.assign(&p.DeviceID)
	in.DeviceOwner.assign(&p.DeviceOwner)
	in.VNICType.assign(&p.VNICType)
	in.Host.assign(&p.Host)
	in.Profile.assign(&p.Profile)
	p.DHCPOptions = mergeDHCPOptions(p.DHCPOptions, in.DHCPOptions)
	if !slices.Contains(vnicTypes, p.VNICType) {
		return invalidAttribute("binding:vnic_type", "%s is not in valid_values", p.VNICType)
	}
	if in.Host.set || in.AdminStateUp.set && p.isBound() {
		c.later(settlePort, p.ID)
	}
	return cmp.Or(c.setMAC(p, in.MAC), c.setGroups(p, in.SecurityGroups), p.setPairs(in.Pairs))
}

func isMAC(text string) bool {
	hw, err := net.ParseMAC(text)
	return err == nil && len(hw) == 6
}

func (c *call) setMAC(p *port, mac optional[string]) error {
	mac.assign(&p.MAC)
	if !isMAC(p.MAC) {
		return invalidAttribute("mac_address", "'%s' is not a valid MAC address", p.MAC)
	}
	if other, ok := c.portsByMAC.one(macKey(p.NetworkID, p.MAC)); ok && other.ID != p.ID {
		return fail(http.StatusConflict, "MacAddressInUse", "Unable to complete operation for network %s. The mac address %s is in use.", p.NetworkID, p.MAC)
	}
	return nil
}

func (c *call) setGroups(p *port, ids optional[[]string]) error {
	if id, ok := duplicate(ids.value); ok {
		return invalidAttribute("security_groups", "Duplicate items in the list: '%s'", id)
	}
	stateful := map[bool]bool{}
	for _, id := range ids.value {
		if !uuidPattern.MatchString(id) {
			return invalidAttribute("security_groups", "'%s' is not a valid UUID", id)
		}
		g, err := c.securityGroup(id)
		if err != nil {
			return err
		}
		stateful[g.Stateful] = true
	}
	p.SecurityGroups = sortedSet(ids.or(p.SecurityGroups)...)
	switch {
	case len(stateful) > 1:
		return fail(http.StatusConflict, "StatefulnessConflict", "Cannot apply both stateful and stateless security groups on the same port at the same time")
	case !p.PortSecurity && len(p.SecurityGroups) > 0:
		return fail(http.StatusBadRequest, "PortSecurityAndIPRequiredForSecurityGroups",
			"Port security must be enabled and port must have an IP address in order to use security groups.")
	}
	return nil
}

func (p *port) setPairs(sent optional[[]addressPair]) error {
	pairs := cloned(sent.or(p.Pairs))
	for i, pair := range pairs {
		pairs[i].MAC = cmp.Or(pair.MAC, p.MAC)
		if _, ok := parseCIDROrAddress(pair.IP); !ok {
			return badRequest("'%s' is not a valid IP address", pair.IP)
		}
		if !isMAC(pairs[i].MAC) {
			return badRequest("'%s' is not a valid MAC address", pair.MAC)
		}
	}
	if pair, ok := duplicate(pairs); ok {
		return fail(http.StatusBadRequest, "DuplicateAddressPairInRequest",
			"Request contains duplicate address pair: mac_address %s ip_address %s.", pair.MAC, pair.IP)
	}
	switch {
	case len(pairs) > maxAddressPairs:
		return fail(http.StatusBadRequest, "AllowedAddressPairExhausted", "The number of allowed address pair exceeds the maximum %d.", maxAddressPairs)
	case len(pairs) > 0 && !p.PortSecurity:
		return fail(http.StatusConflict, "AddressPairAndPortSecurityRequired", "Port Security must be enabled in order to have allowed address pairs on a port.")
	}
	p.Pairs = sortedByText(pairs)
	return nil
}

// parseCIDROrAddress reads a lone address as the network of just that address.
func parseCIDROrAddress(text string) (netip.Prefix, bool) {
	if addr, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(addr, addr.BitLen()), true
	}
	prefix, err := netip.ParsePrefix(text)
	return prefix, err == nil
}
