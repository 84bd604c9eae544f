package sandbox

import (
	"cmp"
	"net/http"
	"slices"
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
	c.servers.put(v)
	c.plug(v, p)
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

func (s *state) detachPort(serverID, portID string) {
	switch {
	case s.ports.at(portID).DeviceID != serverID:
	case slices.Contains(s.servers.at(serverID).OwnPorts, portID):
		s.removePort(portID)
	default:
		s.unplug(portID)
	}
}

// portFor returns the free port that was chosen, or makes the server one.
func (c *call) portFor(v *server, choice networkChoice, groups []groupName) (port, error) {
	if choice.PortID == "" {
		return c.makePortFor(v, choice, groups)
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

func (c *call) makePortFor(v *server, choice networkChoice, groups []groupName) (port, error) {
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
func (s *state) plug(v server, p port) {
	p.DeviceID, p.DeviceOwner, p.Host = v.ID, "compute:"+v.Host.Zone, v.Host.Name
	s.savePort(p)
}

func (s *state) unplug(portID string) {
	p := s.ports.at(portID)
	p.DeviceID, p.DeviceOwner, p.Host, p.Status = "", "", "", statusDown
	s.savePort(p)
}
