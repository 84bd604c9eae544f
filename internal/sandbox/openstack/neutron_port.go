package openstack

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// The owners of the ports that Neutron creates for itself.
const (
	ownerMetadata        = "network:distributed"
	ownerDHCP            = "network:dhcp"
	ownerRouterInterface = "network:router_interface"
	ownerRouterGateway   = "network:router_gateway"
	ownerFloatingIP      = "network:floatingip"
)

type port struct {
	standard
	Name           string          `json:"name"`
	NetworkID      string          `json:"network_id"`
	MAC            string          `json:"mac_address"`
	AdminStateUp   bool            `json:"admin_state_up"`
	Status         string          `json:"status"`
	DeviceID       string          `json:"device_id"`
	DeviceOwner    string          `json:"device_owner"`
	FixedIPs       []fixedIP       `json:"fixed_ips"`
	Pairs          []addressPair   `json:"allowed_address_pairs"`
	DHCPOptions    []dhcpOption    `json:"extra_dhcp_opts"`
	SecurityGroups []string        `json:"security_groups"`
	PortSecurity   bool            `json:"port_security_enabled"`
	DNSName        string          `json:"dns_name"`
	DNSDomain      string          `json:"dns_domain"`
	VNICType       string          `json:"binding:vnic_type"`
	Host           string          `json:"binding:host_id"`
	Profile        json.RawMessage `json:"binding:profile,omitempty"`
}

// addressPair keeps its text as it was sent.
type addressPair struct {
	IP  string `json:"ip_address"`
	MAC string `json:"mac_address"`
}

type dhcpOption struct {
	Name      string   `json:"opt_name"`
	Value     *string  `json:"opt_value"` // null removes the option
	IPVersion looseInt `json:"ip_version"`
}

func (p port) subnetIDs() []string {
	return mapSlice(p.FixedIPs, func(ip fixedIP) string { return ip.SubnetID })
}

func (p port) isRouterPort() bool {
	return p.DeviceOwner == ownerRouterInterface || p.DeviceOwner == ownerRouterGateway
}

// isAutoDeleted reports whether the port leaves its network and its subnets free to be deleted.
func (p port) isAutoDeleted() bool {
	return p.DeviceOwner == ownerMetadata || p.DeviceOwner == ownerDHCP
}

func macKey(networkID, mac string) string { return networkID + "/" + strings.ToLower(mac) }

func (s *state) portKind() *neutronKind[port, portInput, portView] {
	return &neutronKind[port, portInput, portView]{
		name: "port",
		rows: s.ports,
		schema: schema{
			"name": mutable, "admin_state_up": mutable, "device_id": mutable, "device_owner": mutable, "fixed_ips": mutable,
			"allowed_address_pairs": mutable, "extra_dhcp_opts": mutable, "security_groups": mutable,
			"port_security_enabled": mutable, "dns_name": mutable, "dns_domain": mutable, "binding:vnic_type": mutable,
			"mac_address": mutable | adminOnUpdate, "binding:host_id": mutable | adminOnly, "binding:profile": mutable | adminOnly,
			"network_id": onCreate | required, "tags": onCreate,
			"status": readOnly, "dns_assignment": readOnly, "binding:vif_type": readOnly, "binding:vif_details": readOnly,
		},
		filters: byAttributes[port](
			"name", "network_id", "mac_address", "status", "device_id", "device_owner", "binding:host_id", "admin_state_up",
		).plus(filters[port]{
			"security_groups": func(p port) []string { return p.SecurityGroups },
			"fixed_ips": func(p port) (terms []string) {
				for _, ip := range p.FixedIPs {
					terms = append(terms, "subnet_id="+ip.SubnetID, "ip_address="+ip.Address.String())
				}
				return terms
			},
		}),
		standard:   func(p *port) *standard { return &p.standard },
		find:       (*call).port,
		public:     (*call).ownsNetworkOf,
		deletable:  (*call).ownsNetworkOf,
		view:       (*call).viewPort,
		create:     (*call).createPort,
		createBulk: (*call).createPorts,
		update:     (*call).updatePort,
		remove:     (*call).deletePort,
	}
}

func (c *call) ownsNetworkOf(p port) bool { return c.owns(c.networks.at(p.NetworkID).ProjectID) }

func (c *call) port(id string) (port, error) {
	sees := func(p port) bool { return c.owns(p.ProjectID) || c.ownsNetworkOf(p) }
	return findVisible(c.ports, id, sees, "PortNotFound", "Port %s could not be found.")
}

type portView struct {
	port
	DNSAssignment []dnsAssignment `json:"dns_assignment"`
	Trunk         *trunkDetails   `json:"trunk_details,omitempty"`

	// Only admins see the binding.
	Host       *string         `json:"binding:host_id,omitempty"`
	Profile    json.RawMessage `json:"binding:profile,omitempty"`
	VIFType    string          `json:"binding:vif_type,omitempty"`
	VIFDetails *struct{}       `json:"binding:vif_details,omitempty"`
}

type dnsAssignment struct {
	Address  netip.Addr `json:"ip_address"`
	Hostname string     `json:"hostname"`
	FQDN     string     `json:"fqdn"`
}

var addressToLabel = strings.NewReplacer(".", "-", ":", "-")

func (c *call) viewPort(p port) portView {
	p.FixedIPs = unordered(c, p.FixedIPs)
	p.Pairs = unordered(c, p.Pairs)
	p.DHCPOptions = unordered(c, p.DHCPOptions)
	p.SecurityGroups = unordered(c, p.SecurityGroups)
	view := portView{port: p, DNSAssignment: mapSlice(p.FixedIPs, func(ip fixedIP) dnsAssignment {
		host := "host-" + addressToLabel.Replace(ip.Address.String())
		return dnsAssignment{ip.Address, host, host + ".openstacklocal."}
	})}
	if t, ok := c.trunksByPort.one(p.ID); ok && t.PortID == p.ID {
		view.Trunk = &trunkDetails{t.ID, unordered(c, t.Subports)}
	}
	if c.isAdmin() {
		view.Host, view.Profile, view.VIFType, view.VIFDetails = &p.Host, p.Profile, "unbound", &struct{}{}
		if p.Profile == nil {
			view.Profile = json.RawMessage("{}")
		}
		if p.isBound() {
			view.VIFType = "ovs"
		}
	}
	return view
}

func (p port) isBound() bool { return p.Host != "" }

func (s *state) savePort(p port) {
	s.touch(&p.standard)
	s.ports.put(p)
}

// settlePort gives a port the status that its binding has earned it by now.
func (s *state) settlePort(id string) {
	p, ok := s.ports.get(id)
	status := statusDown
	if p.AdminStateUp && (p.isBound() || p.isRouterPort()) {
		status = statusActive
	}
	if ok && p.Status != status {
		p.Status = status
		s.savePort(p)
	}
}

func (c *call) deletePort(p port) error {
	_, onRouter := c.routers.get(p.DeviceID)
	if onRouter && p.isRouterPort() || p.DeviceOwner == ownerFloatingIP {
		return fail(http.StatusConflict, "ServicePortInUse",
			"Port %s cannot be deleted directly via the port API: has device owner %s.", p.ID, p.DeviceOwner)
	}
	if err := c.checkUntrunked(p); err != nil {
		return err
	}
	c.removePort(p.ID)
	return nil
}

// removePort also frees the floating IPs that lead to the port, and deletes its port forwardings.
func (s *state) removePort(id string) {
	s.removeStaleForwardings(id, nil)
	for _, f := range s.floatingIPsByPort.find(id) {
		s.disassociate(&f)
		s.touch(&f.standard)
		s.floatingIPs.put(f)
	}
	s.ports.remove(id)
}

// mergeDHCPOptions adds, changes and removes the options named, and keeps the rest.
func mergeDHCPOptions(have, sent []dhcpOption) []dhcpOption {
	merged := cloned(have)
	for _, o := range sent {
		o.IPVersion = cmp.Or(o.IPVersion, 4)
		merged = slices.DeleteFunc(merged, func(old dhcpOption) bool { return old.Name == o.Name && old.IPVersion == o.IPVersion })
		if o.Value != nil {
			merged = append(merged, o)
		}
	}
	return merged
}
