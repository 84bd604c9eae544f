package openstack

import (
	"cmp"
	"net/http"
	"slices"
)

// Nova passes these requests on to Neutron. Plumb makes none of them, but
// `openstack server add security group` does, and that is how people drift.

// ownGroupNamed finds the project's only group with that name or id.
func (c *call) ownGroupNamed(projectID, nameOrID string) (securityGroup, bool) {
	found := c.groups.where(func(g securityGroup) bool {
		return g.ProjectID == projectID && (g.Name == nameOrID || g.ID == nameOrID)
	})
	if len(found) != 1 {
		return securityGroup{}, false
	}
	return found[0], true
}

func nameGroup(g securityGroup) named { return named{g.ID, g.Name} }

func (c *call) listGroupsForNova() (reply, error) {
	own := c.groups.where(func(g securityGroup) bool { return g.ProjectID == c.token.ProjectID })
	return enveloped(http.StatusOK, "security_groups", unordered(c, mapSlice(own, nameGroup)))
}

func (c *call) showGroupForNova() (reply, error) {
	if !uuidPattern.MatchString(c.param("id")) {
		return reply{}, badRequest("Security group id should be uuid")
	}
	return show("security_group", (*call).securityGroup, func(_ *call, g securityGroup) named { return nameGroup(g) })(c)
}

// changeSecurityGroups adds a security group to all the server's ports, or
// removes it from them.
func (c *call) changeSecurityGroups(v server, action string) (reply, error) {
	in, err := decodeMember[groupName](c, action)
	g, ok := c.ownGroupNamed(v.ProjectID, in.Name)
	if err != nil || !ok {
		return reply{}, cmp.Or(err, notFound("Security group %s is not found for project %s", in.Name, v.ProjectID))
	}
	ports, adding := c.portsByDevice.find(v.ID), action == "addSecurityGroup"
	if !adding && !slices.ContainsFunc(ports, func(p port) bool { return slices.Contains(p.SecurityGroups, g.ID) }) {
		return reply{}, notFound("Security group %s not associated with the instance %s", in.Name, v.ID)
	}
	for _, p := range ports {
		ids := without(p.SecurityGroups, g.ID)
		if adding {
			ids = append(ids, g.ID)
		}
		if err := c.setGroups(&p, given(ids)); err != nil {
			return reply{}, badRequest("%v", err)
		}
		c.savePort(p)
	}
	return bodiless(http.StatusAccepted)
}
