package openstack

import (
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
)

// A portForwarding leads one TCP or UDP port of a floating IP to a Neutron port.
// The lab lacks the plugin, so this file follows Neutron's source alone.
type portForwarding struct {
	ID           string     `json:"id"`
	Protocol     string     `json:"protocol"`
	ExternalPort looseInt   `json:"external_port"`
	PortID       string     `json:"internal_port_id"`
	Address      netip.Addr `json:"internal_ip_address"`
	InternalPort looseInt   `json:"internal_port"`
}

func inUseByForwarding(f floatingIP) error {
	return fail(http.StatusConflict, "FipInUseByPortForwarding", "Floating IP %s in use by Port Forwarding resources.", f.ID)
}

func (c *call) listPortForwardings(f floatingIP) (reply, error) {
	return enveloped(http.StatusOK, "port_forwardings", unordered(c, f.Forwardings))
}

func (c *call) createPortForwarding() (reply, error) {
	var body struct {
		Forwarding portForwarding `json:"port_forwarding"`
	}
	if json.Unmarshal(c.body, &body) != nil {
		return reply{}, errMalformedBody
	}
	f, err := c.floatingIP(c.param("id"))
	if err != nil {
		return reply{}, err
	}
	if f.PortID != "" {
		return reply{}, fail(http.StatusConflict, "FloatingIPPortAlreadyAssociated", "Floating IP %s is associated with port %s.", f.ID, f.PortID)
	}
	forwarding := body.Forwarding
	forwarding.ID = newUUID()
	// The target needs all that an association needs, a router included.
	associated := f
	if err := c.associate(&associated, forwarding.PortID, forwarding.Address); err != nil {
		return reply{}, err
	}
	f.RouterID, f.Forwardings = associated.RouterID, append(cloned(f.Forwardings), forwarding)
	c.floatingIPs.put(f)
	return enveloped(http.StatusCreated, "port_forwarding", forwarding)
}

func (c *call) deletePortForwarding(f floatingIP) (reply, error) {
	named := func(forwarding portForwarding) bool { return forwarding.ID == c.param("forwarding") }
	if !slices.ContainsFunc(f.Forwardings, named) {
		return reply{}, fail(http.StatusNotFound, "PortForwardingNotFound", "Port Forwarding %s could not be found.", c.param("forwarding"))
	}
	c.removeForwardings(f, named)
	return bodiless(http.StatusNoContent)
}

func (s *state) removeForwardings(f floatingIP, unwanted func(portForwarding) bool) {
	f.Forwardings = slices.DeleteFunc(cloned(f.Forwardings), unwanted)
	if len(f.Forwardings) == 0 {
		f.RouterID = ""
	}
	s.floatingIPs.put(f)
}

// removeStaleForwardings deletes those that lead to a port, but to none of its remaining addresses.
func (s *state) removeStaleForwardings(portID string, remaining []fixedIP) {
	for _, f := range s.floatingIPsByForwardedPort.find(portID) {
		s.removeForwardings(f, func(forwarding portForwarding) bool {
			return forwarding.PortID == portID && !slices.ContainsFunc(remaining, func(ip fixedIP) bool { return ip.Address == forwarding.Address })
		})
	}
}
