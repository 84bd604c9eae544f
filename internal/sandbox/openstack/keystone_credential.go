package openstack

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
)

// credential is an application credential.
type credential struct {
	ID          string     `json:"id"`
	Name        string     `json:"name"`
	Description nullString `json:"description"`
	Secret      string     `json:"secret,omitempty"`
	UserID      string     `json:"user_id"`
	ProjectID   string     `json:"project_id"`
	Roles       []string   `json:"roles"`

	Unrestricted bool         `json:"unrestricted"`
	AccessRules  []accessRule `json:"access_rules,omitempty"`
}

func (a credential) key() string { return a.ID }

// credentialJSON is a credential in requests and replies, where roles are objects.
type credentialJSON struct {
	credential
	Roles []named `json:"roles"`
}

func noSuchCredential(id string) error {
	return notFound("Could not find Application Credential: %s.", id)
}

func (c *call) mayManageCredentials(action string) error {
	if c.param("user") != c.token.UserID {
		return notAuthorizedTo(action)
	}
	if c.token.CredentialID != "" && !c.credentials.at(c.token.CredentialID).Unrestricted {
		return forbidden("You are not authorized to perform the requested action: Using method 'application_credential' is not allowed for managing additional application credentials..")
	}
	return nil
}

func (c *call) listCredentials() (reply, error) {
	if c.param("user") != c.token.UserID {
		return reply{}, notAuthorizedTo("list_application_credentials")
	}
	name := c.query.Get("name")
	found := c.credentials.where(func(a credential) bool { return a.UserID == c.token.UserID && (name == "" || a.Name == name) })
	return enveloped(http.StatusOK, "application_credentials", mapSlice(found, func(a credential) credentialJSON {
		a.Secret = ""
		return credentialJSON{a, mapSlice(a.Roles, roleView)}
	}))
}

func (c *call) createCredential() (reply, error) {
	if err := c.mayManageCredentials("create_application_credential"); err != nil {
		return reply{}, err
	}
	in, err := decodeKeystone[credentialJSON](c, "application_credential")
	if err != nil {
		return reply{}, err
	}
	a := credential{
		ID: newHexID(), Name: in.Name, Description: in.Description, Secret: cmp.Or(in.Secret, rand.Text()),
		UserID: c.token.UserID, ProjectID: c.token.ProjectID, Roles: c.token.Roles, Unrestricted: in.Unrestricted, AccessRules: in.AccessRules,
	}
	if a.Name == "" {
		return reply{}, badRequest("'name' is a required property")
	}
	if len(c.credentials.where(func(b credential) bool { return b.UserID == a.UserID && b.Name == a.Name })) > 0 {
		return reply{}, conflict("Conflict occurred attempting to store application_credential - Duplicate entry found with name %s.", a.Name)
	}
	if len(in.Roles) > 0 {
		a.Roles = mapSlice(in.Roles, func(r named) string { return cmp.Or(r.ID, r.Name) })
	}
	for _, role := range a.Roles {
		if !slices.Contains(c.token.Roles, role) {
			return reply{}, badRequest("Invalid application credential: Could not find role assignment with role: %s.", role)
		}
	}
	c.credentials.put(a)
	return enveloped(http.StatusCreated, "application_credential", credentialJSON{a, mapSlice(a.Roles, roleView)})
}

// deleteCredential also ends the tokens that were issued for the credential.
func (c *call) deleteCredential() (reply, error) {
	if err := c.mayManageCredentials("delete_application_credential"); err != nil {
		return reply{}, err
	}
	a, ok := c.credentials.get(c.param("id"))
	if !ok || a.UserID != c.token.UserID {
		return reply{}, noSuchCredential(c.param("id"))
	}
	c.credentials.remove(a.ID)
	for _, t := range c.tokens.where(func(t token) bool { return t.CredentialID == a.ID }) {
		c.tokens.remove(t.ID)
	}
	return bodiless(http.StatusNoContent)
}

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
