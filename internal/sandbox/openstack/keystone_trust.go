package openstack

import (
	"cmp"
	"net/http"
	"slices"
)

// A trust lends some of a user's roles on a project to another user.
type trust struct {
	ID            string  `json:"id"`
	TrustorID     string  `json:"trustor_user_id"`
	TrusteeID     string  `json:"trustee_user_id"`
	ProjectID     string  `json:"project_id"`
	Impersonation bool    `json:"impersonation"`
	Roles         []named `json:"roles"`
}

func (t trust) key() string { return t.ID }

func (c *call) createTrust(t trust) (reply, error) {
	if t.TrustorID != c.token.UserID || t.ProjectID != c.token.ProjectID {
		return reply{}, notAuthorizedTo("create_trust")
	}
	for i, role := range t.Roles {
		t.Roles[i] = roleView(cmp.Or(role.ID, role.Name))
		if !slices.Contains(c.token.Roles, t.Roles[i].Name) {
			return reply{}, notFound("Could not find role: %s.", t.Roles[i].Name)
		}
	}
	t.ID = newHexID()
	c.trusts.put(t)
	return enveloped(http.StatusCreated, "trust", t)
}

func (c *call) scopeToTrust(t token, id string) (token, error) {
	lent, ok := c.trusts.get(id)
	switch {
	case !ok:
		return t, errUnauthorized
	case lent.TrusteeID != t.UserID:
		return t, forbidden("You are not authorized to perform the requested action.")
	case lent.Impersonation:
		t.UserID = lent.TrustorID
	}
	t.ProjectID, t.Roles = lent.ProjectID, mapSlice(lent.Roles, func(r named) string { return r.Name })
	return t, nil
}
