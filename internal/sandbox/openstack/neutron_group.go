package openstack

import (
	"net/http"
	"strings"
)

const defaultGroupName = "default"

type securityGroup struct {
	standard
	Name     string `json:"name"`
	Stateful bool   `json:"stateful"`
}

type securityGroupInput struct {
	Name     optional[string] `json:"name"`
	Stateful optional[bool]   `json:"stateful"`
}

type securityGroupView struct {
	securityGroup
	Shared bool       `json:"shared"`
	Rules  []ruleView `json:"security_group_rules"`
}

func (s *state) securityGroupKind() *neutronKind[securityGroup, securityGroupInput, securityGroupView] {
	return &neutronKind[securityGroup, securityGroupInput, securityGroupView]{
		name:   "security_group",
		rows:   s.groups,
		schema: schema{"name": mutable, "stateful": mutable, "security_group_rules": readOnly, "shared": readOnly},
		filters: byAttributes[securityGroup]("name", "stateful").plus(filters[securityGroup]{
			"shared": func(securityGroup) []string { return values(false) },
		}),
		standard: func(g *securityGroup) *standard { return &g.standard },
		find:     (*call).securityGroup,
		public:   func(c *call, g securityGroup) bool { return c.isShared(g.ID) },
		view:     (*call).viewSecurityGroup,
		create:   (*call).createSecurityGroup,
		update:   (*call).updateSecurityGroup,
		remove:   (*call).deleteSecurityGroup,
	}
}

func (c *call) securityGroup(id string) (securityGroup, error) {
	sees := func(g securityGroup) bool { return c.owns(g.ProjectID) || c.isShared(id) }
	return findVisible(c.groups, id, sees, "SecurityGroupNotFound", "Security group %s does not exist")
}

func (c *call) viewSecurityGroup(g securityGroup) securityGroupView {
	return securityGroupView{securityGroup: g, Shared: c.isShared(g.ID), Rules: unordered(c, mapSlice(c.rulesByGroup.find(g.ID), c.viewRule))}
}

// defaultOf names the project whose default group this is, if any.
func (g securityGroup) defaultOf() []string {
	if g.Name != defaultGroupName {
		return nil
	}
	return []string{g.ProjectID}
}

// defaultGroup creates the project's default group when it is first needed.
func (s *state) defaultGroup(projectID string) securityGroup {
	if g, ok := s.defaultGroups.one(projectID); ok {
		return g
	}
	g := securityGroup{standard: s.newStandard(projectID), Name: defaultGroupName, Stateful: true}
	g.Description = "Default security group"
	s.addImplicitRules(g, "ingress", nullString(g.ID))
	return s.addSecurityGroup(g)
}

func (s *state) addSecurityGroup(g securityGroup) securityGroup {
	g.Revision = 1
	s.groups.put(g)
	s.addImplicitRules(g, "egress", "")
	return g
}

func (s *state) addImplicitRules(g securityGroup, direction string, remote nullString) {
	for _, etherType := range []string{"IPv4", "IPv6"} {
		s.rules.put(rule{
			standard: s.newStandard(g.ProjectID), GroupID: g.ID, Implicit: true,
			Direction: direction, EtherType: etherType, RemoteGroupID: remote,
		})
	}
}

var errDefaultGroupExists = fail(http.StatusConflict, "SecurityGroupDefaultAlreadyExists", "Default security group already exists.")

func groupInUse(g securityGroup) error {
	return fail(http.StatusConflict, "SecurityGroupInUse", "Security Group %s in use.", g.ID)
}

func (c *call) createSecurityGroup(base standard, in securityGroupInput) (securityGroup, error) {
	if strings.EqualFold(in.Name.value, defaultGroupName) {
		return securityGroup{}, errDefaultGroupExists
	}
	const egressRules = 2
	countRules := func() int { return len(c.rules.where(func(r rule) bool { return r.ProjectID == base.ProjectID })) }
	if c.overQuota("security_group_rule", egressRules, countRules) != nil {
		return securityGroup{}, overNetworkQuota("security_group_rule")
	}
	return c.addSecurityGroup(securityGroup{standard: base, Name: in.Name.value, Stateful: in.Stateful.or(true)}), nil
}

func (c *call) updateSecurityGroup(g *securityGroup, in securityGroupInput) error {
	switch {
	case strings.EqualFold(in.Name.value, defaultGroupName):
		return errDefaultGroupExists
	case in.Name.set && g.Name == defaultGroupName:
		return fail(http.StatusConflict, "SecurityGroupCannotUpdateDefault", "Updating default security group not allowed.")
	case in.Stateful.or(g.Stateful) != g.Stateful && c.portsByGroup.has(g.ID):
		return groupInUse(*g)
	}
	in.Name.assign(&g.Name)
	in.Stateful.assign(&g.Stateful)
	return nil
}

func (c *call) deleteSecurityGroup(g securityGroup) error {
	if c.portsByGroup.has(g.ID) {
		return groupInUse(g)
	}
	if g.Name == defaultGroupName && !c.isAdmin() {
		return fail(http.StatusConflict, "SecurityGroupCannotRemoveDefault", "Insufficient rights for removing default security group.")
	}
	c.removeSecurityGroup(g.ID)
	return nil
}

// removeSecurityGroup takes along other groups' rules that name it as remote.
func (s *state) removeSecurityGroup(id string) {
	for _, r := range append(s.rulesByGroup.find(id), s.rulesByRemote.find(id)...) {
		s.rules.remove(r.ID)
		s.touchGroup(r.GroupID)
	}
	s.removeRBACPolicies(id)
	s.groups.remove(id)
}

func (s *state) touchGroup(id string) {
	g := s.groups.at(id)
	s.touch(&g.standard)
	s.groups.put(g)
}
