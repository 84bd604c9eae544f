package openstack

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

type interfaceView struct {
	PortID    string     `json:"port_id"`
	NetworkID string     `json:"net_id"`
	MAC       string     `json:"mac_addr"`
	State     string     `json:"port_state"`
	FixedIPs  []fixedIP  `json:"fixed_ips"`
	Tag       nullString `json:"tag"`
}

func (c *call) viewInterface(p port) interfaceView {
	return interfaceView{PortID: p.ID, NetworkID: p.NetworkID, MAC: p.MAC, State: p.Status, FixedIPs: unordered(c, p.FixedIPs)}
}

func (c *call) listInterfaces(v server) (reply, error) {
	return enveloped(http.StatusOK, "interfaceAttachments", unordered(c, mapSlice(c.portsByDevice.find(v.ID), c.viewInterface)))
}

func (c *call) showInterface(v server) (reply, error) {
	p, ok := c.ports.get(c.param("port"))
	if !ok || p.DeviceID != v.ID {
		return reply{}, notFound("Instance %s does not have a port with id %s", v.ID, c.param("port"))
	}
	return enveloped(http.StatusOK, "interfaceAttachment", c.viewInterface(p))
}

func (c *call) attachInterface(v server) (reply, error) {
	in, err := decodeMember[struct {
		PortID    string     `json:"port_id"`
		NetworkID string     `json:"net_id"`
		FixedIPs  [1]fixedIP `json:"fixed_ips"`
	}](c, "interfaceAttachment")
	if err = cmp.Or(err, v.mustRestIn("attach_interface", vmActive, vmStopped)); err != nil {
		return reply{}, err
	}
	if _, err := c.port(in.PortID); err != nil && in.PortID != "" {
		return reply{}, notFound("Port id %s could not be found.", in.PortID)
	}
	p, err := c.portFor(&v, networkChoice{in.PortID, in.NetworkID, in.FixedIPs[0].Address}, nil)
	if err != nil {
		return reply{}, err
	}
	c.plug(&v, p)
	c.servers.put(v)
	c.later(settlePort, p.ID)
	return enveloped(http.StatusOK, "interfaceAttachment", c.viewInterface(p))
}

// detachInterface accepts any port. One that the server lacks is left alone.
func (c *call) detachInterface(v server) (reply, error) {
	if err := v.mustRestIn("detach_interface", vmActive, vmStopped); err != nil {
		return reply{}, err
	}
	c.later(detachPort, v.ID+"/"+c.param("port"))
	return bodiless(http.StatusAccepted)
}

// detachPort relies on Nova's own record, so clearing a port's device does not save it.
func (s *state) detachPort(target string) {
	serverID, portID, _ := strings.Cut(target, "/")
	v, ok := s.servers.get(serverID)
	if !ok {
		return
	}
	switch {
	case slices.Contains(v.OwnPorts, portID):
		if s.trunksByPort.has(portID) {
			return // Neutron refuses the delete
		}
		s.removePort(portID)
	case slices.Contains(v.GivenPorts, portID) || s.ports.at(portID).DeviceID == serverID:
		s.unplug(portID)
	}
	v.OwnPorts, v.GivenPorts = without(v.OwnPorts, portID), without(v.GivenPorts, portID)
	s.servers.put(v)
}

// releasePorts is for a server's deletion. It unbinds the ports that Nova was
// given, whoever has them by now, and deletes the others that name the server as
// their device. It fails if a trunk holds one of those.
func (s *state) releasePorts(v server) (ok bool) {
	for _, id := range v.GivenPorts {
		s.unplug(id)
	}
	ok = true
	for _, p := range s.portsByDevice.find(v.ID) {
		switch {
		case p.isBound() && !slices.Contains(v.OwnPorts, p.ID):
			s.unplug(p.ID) // a stored server may have no GivenPorts
		case s.trunksByPort.has(p.ID):
			ok = false
		default:
			s.removePort(p.ID)
		}
	}
	return ok
}

// portFor returns the free port that was chosen, or creates one for the server.
func (c *call) portFor(v *server, choice networkChoice, groups []groupName) (port, error) {
	if choice.PortID == "" {
		return c.createPortFor(v, choice, groups)
	}
	p, err := c.port(choice.PortID)
	switch {
	case err != nil:
		return p, badRequest("Port id %s could not be found.", choice.PortID)
	case p.ProjectID != v.ProjectID:
		return p, badRequest("Port %s not usable for instance %s.", p.ID, v.ID)
	case p.DeviceID != "":
		return p, conflict("Port %s is still in use.", p.ID)
	}
	return p, nil
}

func (c *call) createPortFor(v *server, choice networkChoice, groups []groupName) (port, error) {
	in := portInput{NetworkID: choice.NetworkID, DeviceID: given(v.ID)}
	if choice.Address.IsValid() {
		in.FixedIPs = given([]fixedIP{{Address: choice.Address}})
	}
	for _, wanted := range groups {
		g, ok := c.ownGroupNamed(v.ProjectID, wanted.Name)
		if !ok {
			return port{}, badRequest("Unable to find security_group with name or id '%s'", wanted.Name)
		}
		in.SecurityGroups = given(append(in.SecurityGroups.value, g.ID))
	}
	p, err := c.createPort(c.newStandard(v.ProjectID), in)
	if err != nil {
		return p, badRequest("%v", err)
	}
	v.OwnPorts = append(cloned(v.OwnPorts), p.ID)
	return p, nil
}

// plug binds a port to a server. It stays DOWN until it is settled.
func (s *state) plug(v *server, p port) {
	if !slices.Contains(v.OwnPorts, p.ID) {
		v.GivenPorts = append(cloned(v.GivenPorts), p.ID)
	}
	p.DeviceID, p.DeviceOwner, p.Host = v.ID, "compute:"+v.Host.Zone, v.Host.Name
	s.savePort(p)
}

func (s *state) unplug(portID string) {
	p, ok := s.ports.get(portID)
	if !ok {
		return
	}
	p.DeviceID, p.DeviceOwner, p.Host, p.Status = "", "", "", statusDown
	s.savePort(p)
}
