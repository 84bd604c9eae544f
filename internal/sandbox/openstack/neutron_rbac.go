package openstack

import (
	"net/http"
	"slices"
)

const everyProject = "*"

// An rbacPolicy shares a network or a security group with another project.
type rbacPolicy struct {
	standard
	grant
}

type grant struct {
	ObjectType string `json:"object_type"`
	ObjectID   string `json:"object_id"`
	Action     string `json:"action"`
	Target     string `json:"target_tenant"`
}

type rbacPolicyView struct {
	grant
	ID        string `json:"id"`
	ProjectID string `json:"project_id"`
	TenantID  string `json:"tenant_id"`
}

func (s *state) rbacPolicyKind() *neutronKind[rbacPolicy, grant, rbacPolicyView] {
	return &neutronKind[rbacPolicy, grant, rbacPolicyView]{
		name: "rbac_policy", rows: s.rbacPolicies, untagged: true,
		schema: schema{
			"object_type": onCreate | required, "object_id": onCreate | required, "action": onCreate | required,
			"target_tenant": onCreate | required, "description": readOnly,
		},
		filters:  byAttributes[rbacPolicy]("object_type", "object_id", "action", "target_tenant"),
		standard: func(p *rbacPolicy) *standard { return &p.standard },
		find:     (*call).rbacPolicy,
		view: func(_ *call, p rbacPolicy) rbacPolicyView {
			return rbacPolicyView{p.grant, p.ID, p.ProjectID, p.TenantID}
		},
		create: (*call).createRBACPolicy,
		update: func(*call, *rbacPolicy, grant) error { return nil },
		remove: (*call).deleteRBACPolicy,
	}
}

func (c *call) rbacPolicy(id string) (rbacPolicy, error) {
	return findVisible(c.rbacPolicies, id, func(p rbacPolicy) bool { return c.owns(p.ProjectID) }, "RbacPolicyNotFound", "RBAC policy with ID %s not found")
}

// sharedObject returns the owner of what a grant names, and the ports that use it.
func (s *state) sharedObject(g grant) (projectID string, users []port) {
	switch g.ObjectType {
	case "network":
		return s.networks.at(g.ObjectID).ProjectID, s.portsByNetwork.find(g.ObjectID)
	case "security_group":
		return s.groups.at(g.ObjectID).ProjectID, s.portsByGroup.find(g.ObjectID)
	}
	return "", nil
}

func (c *call) createRBACPolicy(base standard, in grant) (rbacPolicy, error) {
	p := rbacPolicy{base, in}
	owner, _ := c.sharedObject(in)
	switch {
	case owner == "" || in.Action != "access_as_shared":
		return p, invalidInput("The sandbox has only access_as_shared, for an existing network or security group")
	case !c.owns(owner):
		return p, invalidInput("Only admins can manipulate policies on objects they do not own")
	case in.Target == everyProject && !c.isAdmin():
		return p, disallowed("(rule:create_rbac_policy and rule:create_rbac_policy:target_tenant)")
	case slices.ContainsFunc(c.rbacPoliciesByObject.find(in.ObjectID), func(other rbacPolicy) bool { return other.grant == in }):
		return p, fail(http.StatusConflict, "DuplicateRbacPolicy", "An RBAC policy already exists with those values.")
	}
	c.rbacPolicies.put(p)
	return p, nil
}

func (c *call) deleteRBACPolicy(p rbacPolicy) error {
	c.rbacPolicies.remove(p.ID)
	owner, users := c.sharedObject(p.grant)
	for _, user := range users {
		wasTarget := p.Target == user.ProjectID || p.Target == everyProject
		if wasTarget && user.ProjectID != owner && !c.isSharedWith(p.ObjectID, user.ProjectID) {
			return fail(http.StatusConflict, "RbacPolicyInUse", "RBAC policy on object %s cannot be removed because other objects depend on it.", p.ObjectID)
		}
	}
	return nil
}

func (s *state) isSharedWith(objectID, projectID string) bool {
	if s.networks.at(objectID).Shared {
		return true
	}
	return s.rbacPoliciesByObject.has(objectID) && slices.ContainsFunc(s.rbacPoliciesByObject.find(objectID), func(p rbacPolicy) bool {
		return p.Target == projectID || p.Target == everyProject
	})
}

// isShared reports whether a network or a security group is shared with the caller.
func (c *call) isShared(objectID string) bool { return c.isSharedWith(objectID, c.token.ProjectID) }

func (s *state) removeRBACPolicies(objectID string) {
	for _, id := range s.rbacPoliciesByObject.ids(objectID) {
		s.rbacPolicies.remove(id)
	}
}
