package openstack

import (
	"encoding/json"
	"net/http"
	"slices"
)

const ownerSubport = "trunk:subport"

// A trunk behaves as under OVN, which lets a bound port be trunked and untrunked.
type trunk struct {
	standard
	Name         string    `json:"name"`
	PortID       string    `json:"port_id"`
	AdminStateUp bool      `json:"admin_state_up"`
	Status       string    `json:"status"`
	Subports     []subport `json:"sub_ports"`
}

type subport struct {
	PortID string   `json:"port_id"`
	Type   string   `json:"segmentation_type"`
	ID     looseInt `json:"segmentation_id"`
}

// trunkDetails is what a parent port shows of its trunk.
type trunkDetails struct {
	ID       string    `json:"trunk_id"`
	Subports []subport `json:"sub_ports"`
}

func (t trunk) portIDs() []string {
	return append(mapSlice(t.Subports, func(s subport) string { return s.PortID }), t.PortID)
}

type trunkInput struct {
	Name         optional[string] `json:"name"`
	AdminStateUp optional[bool]   `json:"admin_state_up"`
	PortID       string           `json:"port_id"`
	Subports     []subport        `json:"sub_ports"`
}

func (s *state) trunkRoutes() routes {
	k := &neutronKind[trunk, trunkInput, trunk]{
		name:     "trunk",
		rows:     s.trunks,
		schema:   schema{"name": mutable, "admin_state_up": mutable, "port_id": onCreate | required, "sub_ports": onCreate, "status": readOnly},
		filters:  byAttributes[trunk]("name", "port_id", "status", "admin_state_up"),
		standard: func(t *trunk) *standard { return &t.standard },
		find:     (*call).trunk,
		view: func(c *call, t trunk) trunk {
			t.Subports = unordered(c, t.Subports)
			return t
		},
		create: (*call).createTrunk,
		update: func(_ *call, t *trunk, in trunkInput) error {
			in.Name.assign(&t.Name)
			in.AdminStateUp.assign(&t.AdminStateUp)
			return nil
		},
		remove: (*call).deleteTrunk,
	}
	action := func(change func(*call, *trunk, subport) error) handler {
		return func(c *call) (reply, error) {
			var in trunkInput
			if json.Unmarshal(c.body, &in) != nil {
				return reply{}, errMalformedBody
			}
			t, err := k.writable(c, "update")
			if err != nil {
				return reply{}, err
			}
			if !t.AdminStateUp {
				return reply{}, trunkDisabled(t)
			}
			for _, sub := range in.Subports {
				if err := change(c, &t, sub); err != nil {
					return reply{}, err
				}
			}
			c.touch(&t.standard)
			c.trunks.put(t)
			return reply{http.StatusOK, k.render(c, t)}, nil
		}
	}
	all := k.routes()
	all["PUT /v2.0/trunks/{id}/add_subports"] = action((*call).addSubport)
	all["PUT /v2.0/trunks/{id}/remove_subports"] = action((*call).removeSubport)
	return all
}

func trunkDisabled(t trunk) error {
	return fail(http.StatusConflict, "TrunkDisabled", "Trunk %s is currently disabled.", t.ID)
}

func (c *call) trunk(id string) (trunk, error) {
	return findVisible(c.trunks, id, func(t trunk) bool { return c.owns(t.ProjectID) }, "TrunkNotFound", "Trunk %s could not be found.")
}

func (c *call) createTrunk(base standard, in trunkInput) (trunk, error) {
	t := trunk{standard: base, Name: in.Name.value, PortID: in.PortID, AdminStateUp: in.AdminStateUp.or(true), Status: statusActive}
	if _, err := c.port(in.PortID); err != nil {
		return t, err
	}
	if c.trunksByPort.has(in.PortID) {
		return t, fail(http.StatusConflict, "ParentPortInUse", "Port %s is currently in use and is not eligible for use as a parent port.", in.PortID)
	}
	for _, sub := range in.Subports {
		if err := c.addSubport(&t, sub); err != nil {
			return t, err
		}
	}
	c.touch(&t.standard)
	c.trunks.put(t)
	return t, nil
}

func (c *call) addSubport(t *trunk, sub subport) error {
	p, err := c.port(sub.PortID)
	switch {
	case err != nil:
		return err
	case sub.Type == "inherit": // from a tenant network, whose type no trunk can have
		return invalidInput("Unknown segmentation_type 'geneve'")
	case sub.Type != "vlan":
		return invalidInput("Unknown segmentation_type '%s'", sub.Type)
	case sub.ID < 1 || sub.ID > 4094:
		return invalidInput("Segmentation ID '%d' is not in range", sub.ID)
	case c.trunksByPort.has(p.ID) || slices.Contains(t.portIDs(), p.ID):
		return fail(http.StatusConflict, "TrunkPortInUse", "Port %s is in use by another trunk.", p.ID)
	case p.DeviceID != "":
		return fail(http.StatusConflict, "PortInUse",
			"Unable to complete operation on port %s for network %s. Port already has an attached device %s.", p.ID, p.NetworkID, p.DeviceID)
	case slices.ContainsFunc(t.Subports, func(other subport) bool { return other.ID == sub.ID }):
		return fail(http.StatusConflict, "DuplicateSubPort", "segmentation_type vlan and segmentation_id %d already in use on trunk %s.", sub.ID, t.ID)
	}
	t.Subports = append(cloned(t.Subports), sub)
	c.setPortOwner(p.ID, ownerSubport)
	return nil
}

func (c *call) removeSubport(t *trunk, sub subport) error {
	rest := filtered(t.Subports, func(other subport) bool { return other.PortID != sub.PortID })
	if len(rest) == len(t.Subports) {
		return fail(http.StatusNotFound, "SubPortNotFound", "SubPort %s on trunk %s could not be found.", sub.PortID, t.ID)
	}
	t.Subports = rest
	c.setPortOwner(sub.PortID, "")
	return nil
}

func (s *state) setPortOwner(id, owner string) {
	if p, ok := s.ports.get(id); ok {
		p.DeviceOwner = owner
		s.savePort(p)
	}
}

func (c *call) deleteTrunk(t trunk) error {
	if !t.AdminStateUp {
		return trunkDisabled(t)
	}
	for _, sub := range t.Subports {
		c.setPortOwner(sub.PortID, "")
	}
	c.trunks.remove(t.ID)
	return nil
}

// checkUntrunked refuses the delete of a port that a trunk has.
func (s *state) checkUntrunked(p port) error {
	switch t, trunked := s.trunksByPort.one(p.ID); {
	case !trunked:
		return nil
	case t.PortID == p.ID:
		return fail(http.StatusConflict, "PortInUseAsTrunkParent", "Port %s is currently a parent port for trunk %s.", p.ID, t.ID)
	default:
		return fail(http.StatusConflict, "PortInUseAsSubPort", "Port %s is currently a subport for trunk %s.", p.ID, t.ID)
	}
}
