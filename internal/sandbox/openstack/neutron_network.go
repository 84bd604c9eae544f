package openstack

import (
	"cmp"
	"net/http"
	"strings"
)

const (
	statusActive = "ACTIVE"
	statusDown   = "DOWN"

	flatNetwork = "flat"
)

type network struct {
	standard
	Name            string     `json:"name"`
	AdminStateUp    bool       `json:"admin_state_up"`
	MTU             looseInt   `json:"mtu"`
	Shared          bool       `json:"shared"`
	External        bool       `json:"router:external"`
	IsDefault       bool       `json:"is_default"`
	PortSecurity    bool       `json:"port_security_enabled"`
	DNSDomain       string     `json:"dns_domain"`
	ZoneHints       []string   `json:"availability_zone_hints"`
	NetworkType     string     `json:"provider:network_type"`
	PhysicalNetwork nullString `json:"provider:physical_network"`
	SegmentationID  *looseInt  `json:"provider:segmentation_id"`
}

type networkInput struct {
	Name            optional[string]   `json:"name"`
	AdminStateUp    optional[bool]     `json:"admin_state_up"`
	MTU             optional[looseInt] `json:"mtu"`
	Shared          optional[bool]     `json:"shared"`
	External        optional[bool]     `json:"router:external"`
	IsDefault       optional[bool]     `json:"is_default"`
	PortSecurity    optional[bool]     `json:"port_security_enabled"`
	DNSDomain       optional[string]   `json:"dns_domain"`
	ZoneHints       []string           `json:"availability_zone_hints"`
	NetworkType     string             `json:"provider:network_type"`
	PhysicalNetwork nullString         `json:"provider:physical_network"`
	SegmentationID  *looseInt          `json:"provider:segmentation_id"`
}

type networkView struct {
	network
	Status    string     `json:"status"`
	Subnets   []string   `json:"subnets"`
	Zones     []string   `json:"availability_zones"`
	IPv4Scope nullString `json:"ipv4_address_scope"`
	IPv6Scope nullString `json:"ipv6_address_scope"`

	// These hide the row's own fields from all but admins.
	NetworkType     *string     `json:"provider:network_type,omitempty"`
	PhysicalNetwork *nullString `json:"provider:physical_network,omitempty"`
	SegmentationID  **looseInt  `json:"provider:segmentation_id,omitempty"`
}

func (s *state) networkKind() *neutronKind[network, networkInput, networkView] {
	return &neutronKind[network, networkInput, networkView]{
		name: "network",
		rows: s.networks,
		schema: schema{
			"name": mutable, "admin_state_up": mutable, "mtu": mutable, "port_security_enabled": mutable, "dns_domain": mutable,
			"shared": mutable | adminOnly, "router:external": mutable | adminOnly, "is_default": mutable | adminOnly,
			"availability_zone_hints":   onCreate,
			"provider:network_type":     onCreate | adminOnly,
			"provider:physical_network": onCreate | adminOnly,
			"provider:segmentation_id":  onCreate | adminOnly,
			"status":                    readOnly, "subnets": readOnly, "availability_zones": readOnly,
		},
		filters: byAttributes[network](
			"name", "admin_state_up", "mtu", "shared", "router:external", "is_default", "provider:network_type", "provider:physical_network",
		).plus(filters[network]{
			"status": func(network) []string { return values(statusActive) },
		}),
		standard: func(n *network) *standard { return &n.standard },
		find:     (*call).network,
		public:   (*call).isPublicNetwork,
		view:     (*call).viewNetwork,
		create:   (*call).createNetwork,
		update:   (*call).updateNetwork,
		remove:   (*call).deleteNetwork,
	}
}

func (c *call) isPublicNetwork(n network) bool { return c.isShared(n.ID) || n.External }

func (c *call) network(id string) (network, error) {
	sees := func(n network) bool { return c.owns(n.ProjectID) || c.isPublicNetwork(n) }
	return findVisible(c.networks, id, sees, "NetworkNotFound", "Network %s could not be found.")
}

func (c *call) viewNetwork(n network) networkView {
	n.ZoneHints, n.Shared = unordered(c, n.ZoneHints), c.isShared(n.ID)
	view := networkView{network: n, Status: statusActive, Subnets: unordered(c, c.subnetsByNetwork.ids(n.ID)), Zones: []string{}}
	if c.isAdmin() {
		view.NetworkType, view.PhysicalNetwork, view.SegmentationID = &n.NetworkType, &n.PhysicalNetwork, &n.SegmentationID
	}
	return view
}

// maxMTU leaves room for the tunnel's header, if there is one.
func (n network) maxMTU() looseInt {
	if n.NetworkType == flatNetwork {
		return 1500
	}
	return 1442
}

func (c *call) createNetwork(base standard, in networkInput) (network, error) {
	n := network{
		standard: base, AdminStateUp: true, PortSecurity: true, ZoneHints: in.ZoneHints,
		NetworkType: cmp.Or(in.NetworkType, "geneve"), PhysicalNetwork: in.PhysicalNetwork, SegmentationID: in.SegmentationID,
	}
	n.Revision = 1
	if n.NetworkType != flatNetwork && n.SegmentationID == nil {
		n.SegmentationID = new(looseInt(len(c.networks.rows)))
	}
	if err := cmp.Or(checkZoneHints(in.ZoneHints), c.updateNetwork(&n, in)); err != nil {
		return n, err
	}
	c.networks.put(n)
	c.ports.put(c.newServicePort(n.ProjectID, n.ID, ownerMetadata, metadataDevice(n.ID)))
	return n, nil
}

// metadataDevice is the device of the port that OVN puts on every network.
func metadataDevice(networkID string) string { return "ovnmeta-" + networkID }

func (c *call) updateNetwork(n *network, in networkInput) error {
	in.Name.assign(&n.Name)
	in.AdminStateUp.assign(&n.AdminStateUp)
	in.Shared.assign(&n.Shared)
	in.External.assign(&n.External)
	in.IsDefault.assign(&n.IsDefault)
	in.PortSecurity.assign(&n.PortSecurity)
	n.DNSDomain = strings.ToLower(in.DNSDomain.or(n.DNSDomain))
	n.MTU = cmp.Or(in.MTU.or(n.MTU), n.maxMTU())
	switch {
	case n.DNSDomain != "" && !strings.HasSuffix(n.DNSDomain, "."):
		return invalidAttribute("dns_domain", "'%s' is not a FQDN", n.DNSDomain)
	case n.MTU > n.maxMTU():
		return invalidInput("Requested MTU is too big, maximum is %d", n.maxMTU())
	}
	return nil
}

// deleteNetwork also deletes its subnets, its RBAC policies and every project's unassociated floating IPs on it.
func (c *call) deleteNetwork(n network) error {
	for _, f := range c.floatingIPs.where(func(f floatingIP) bool { return f.NetworkID == n.ID && f.RouterID == "" }) {
		if err := c.deleteFloatingIP(f); err != nil {
			return err
		}
	}
	ports := c.portsByNetwork.find(n.ID)
	if users := filtered(ports, func(p port) bool { return !p.isAutoDeleted() }); len(users) > 0 {
		return fail(http.StatusConflict, "NetworkInUse",
			"Unable to complete operation on network %s. There are one or more ports still in use on the network, id for these ports is: %s.",
			n.ID, strings.Join(mapSlice(users, port.key), ","))
	}
	for _, sub := range c.subnetsByNetwork.find(n.ID) {
		if err := c.deleteSubnet(sub); err != nil {
			return err
		}
	}
	for _, p := range ports {
		c.ports.remove(p.ID)
	}
	c.removeRBACPolicies(n.ID)
	c.networks.remove(n.ID)
	return nil
}

func (s *state) touchNetwork(id string) {
	n := s.networks.at(id)
	s.touch(&n.standard)
	s.networks.put(n)
}
