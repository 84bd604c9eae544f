package openstack

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"
)

type token struct {
	ID           string    `json:"id"`
	Method       string    `json:"method"`
	UserID       string    `json:"user_id"`
	ProjectID    string    `json:"project_id"` // empty if unscoped
	CredentialID string    `json:"credential_id"`
	Roles        []string  `json:"roles"`
	IssuedAt     time.Time `json:"issued_at"`
	ExpiresAt    time.Time `json:"expires_at"`
}

func (t token) key() string { return t.ID }

// authenticate finds the caller's token. An expired one is gone by now.
func (c *call) authenticate() error {
	t, ok := c.tokens.get(c.request.Header.Get("X-Auth-Token"))
	lacksScope := t.ProjectID == "" && !strings.HasPrefix(c.request.URL.Path, "/identity/")
	if !ok || lacksScope || !c.passesAccessRules(t) {
		c.header.Set("WWW-Authenticate", `Keystone uri="`+c.origin+`/identity"`)
		return errUnauthorized
	}
	c.token = t
	return nil
}

type authInput struct {
	Identity identityInput `json:"identity"`
	Scope    *struct {
		Project inDomain `json:"project"`
		Trust   named    `json:"OS-TRUST:trust"`
	} `json:"scope"`
}

type identityInput struct {
	Methods  []string `json:"methods"`
	Password struct {
		User struct {
			inDomain
			Password string `json:"password"`
		} `json:"user"`
	} `json:"password"`
	Token      named `json:"token"`
	Credential struct {
		named
		Secret string   `json:"secret"`
		User   inDomain `json:"user"`
	} `json:"application_credential"`
}

func (c *call) issueToken(in authInput) (reply, error) {
	t, err := c.identify(in.Identity)
	if err != nil {
		return reply{}, err
	}
	if in.Scope != nil {
		if t.CredentialID != "" {
			return reply{}, fail(http.StatusUnauthorized, "", "Error authenticating with application credential: Application credentials cannot request a scope.")
		}
		if in.Scope.Trust.ID != "" {
			t, err = c.scopeToTrust(t, in.Scope.Trust.ID)
		} else {
			t, err = c.scopeToProject(t, in.Scope.Project)
		}
		if err != nil {
			return reply{}, err
		}
	}
	t.ID, t.Method, t.IssuedAt = "gAAAAA"+rand.Text(), in.Identity.Methods[0], c.now
	if t.ExpiresAt.IsZero() {
		t.ExpiresAt = c.now.Add(c.options.TokenLife)
	}
	c.tokens.put(t)
	c.schedule(t.ExpiresAt.Sub(c.now), expireToken, t.ID)
	return c.tokenReply(http.StatusCreated, t)
}

func (c *call) scopeToProject(t token, wanted inDomain) (token, error) {
	u := c.users.at(t.UserID)
	if p, ok := c.projects.get(u.ProjectID); !ok || !wanted.refersTo(p.ID, p.Name) {
		return t, errUnauthorized
	}
	t.ProjectID, t.Roles = u.ProjectID, u.Roles
	return t, nil
}

// identify checks a proof of identity, and starts a token from it.
func (c *call) identify(in identityInput) (token, error) {
	switch {
	case slices.Contains(in.Methods, "password"):
		claimed := in.Password.User
		if claimed.ID == "" && claimed.Domain == (named{}) {
			return token{}, badRequest("Invalid input for field identity/password/user: a user's name needs a domain.")
		}
		if u, ok := c.findUser(claimed.inDomain); ok && claimed.Password == password {
			return token{UserID: u.ID}, nil
		}
	case slices.Contains(in.Methods, "token"):
		old, ok := c.tokens.get(in.Token.ID)
		if !ok {
			return token{}, notFound("Could not recognize Fernet token")
		}
		if old.CredentialID == "" {
			// Exchanging a token does not prolong it.
			return token{UserID: old.UserID, ExpiresAt: old.ExpiresAt}, nil
		}
	case slices.Contains(in.Methods, "application_credential"):
		claimed := in.Credential
		owner, _ := c.findUser(claimed.User)
		found := c.credentials.where(func(a credential) bool {
			return claimed.refersTo(a.ID, a.Name) && (claimed.ID != "" || a.UserID == owner.ID)
		})
		if len(found) == 0 && claimed.ID != "" {
			return token{}, noSuchCredential(claimed.ID)
		}
		if len(found) > 0 && found[0].Secret == claimed.Secret {
			a := found[0]
			return token{UserID: a.UserID, ProjectID: a.ProjectID, CredentialID: a.ID, Roles: a.Roles}, nil
		}
	}
	return token{}, errUnauthorized
}

func (s *state) findUser(ref inDomain) (user, bool) {
	for _, u := range s.users.all() {
		if ref.refersTo(u.ID, u.Name) {
			return u, true
		}
	}
	return user{}, false
}

func (c *call) subjectToken() (token, error) {
	t, ok := c.tokens.get(c.request.Header.Get("X-Subject-Token"))
	if !ok {
		return t, notFound("Could not recognize Fernet token")
	}
	if t.UserID != c.token.UserID && !c.isAdmin() {
		return t, notAuthorizedTo("validate_token")
	}
	return t, nil
}

func (c *call) showToken() (reply, error) {
	t, err := c.subjectToken()
	if err != nil {
		return reply{}, err
	}
	return c.tokenReply(http.StatusOK, t)
}

func (c *call) revokeToken() (reply, error) {
	t, err := c.subjectToken()
	if err != nil {
		return reply{}, err
	}
	c.tokens.remove(t.ID)
	return bodiless(http.StatusNoContent)
}

type tokenView struct {
	Methods    []string         `json:"methods"`
	User       inDomain         `json:"user"`
	IssuedAt   string           `json:"issued_at"`
	ExpiresAt  string           `json:"expires_at"`
	Project    *inDomain        `json:"project,omitempty"`
	Roles      []named          `json:"roles,omitempty"`
	Catalog    []catalogEntry   `json:"catalog,omitempty"`
	Credential *tokenCredential `json:"application_credential,omitempty"`
}

type tokenCredential struct {
	named
	Restricted bool `json:"restricted"`
}

func (c *call) tokenReply(status int, t token) (reply, error) {
	a, _ := c.credentials.get(t.CredentialID)
	view := tokenView{
		Methods:    []string{t.Method},
		User:       inDomain{named{t.UserID, c.users.at(t.UserID).Name}, defaultDomain},
		IssuedAt:   t.IssuedAt.Format(microseconds),
		ExpiresAt:  t.ExpiresAt.Format(microseconds),
		Roles:      mapSlice(t.Roles, roleView),
		Credential: only(t.CredentialID != "", tokenCredential{named{a.ID, a.Name}, !a.Unrestricted}),
	}
	if t.ProjectID != "" {
		view.Project = &inDomain{named{t.ProjectID, c.projects.at(t.ProjectID).Name}, defaultDomain}
		view.Catalog = c.catalog(t.ProjectID)
	}
	c.header.Set("X-Subject-Token", t.ID)
	return enveloped(status, "token", view)
}

func roleView(role string) named { return named{ID: role, Name: role} }

type catalogEntry struct {
	named
	Type      string     `json:"type"`
	Endpoints []endpoint `json:"endpoints"`
}

type endpoint struct {
	ID        string `json:"id"`
	Interface string `json:"interface"`
	Region    string `json:"region"`
	RegionID  string `json:"region_id"`
	URL       string `json:"url"`
}

// catalog points at the host that the client used, so it is right behind a
// proxy and after a move to another port.
func (c *call) catalog(projectID string) []catalogEntry {
	entry := func(name, kind, path string) catalogEntry {
		return catalogEntry{named{name, name}, kind, mapSlice([]string{"public", "internal"}, func(iface string) endpoint {
			return endpoint{name + "-" + iface, iface, region, region, c.origin + path}
		})}
	}
	return []catalogEntry{
		entry("keystone", "identity", "/identity/v3"),
		entry("neutron", "network", "/network"),
		entry("nova", "compute", "/compute/v2.1"),
		entry("cinderv3", "volumev3", "/volume/v3/"+projectID),
		entry("glance", "image", "/image"),
		entry("octavia", "load-balancer", octaviaPrefix),
	}
}
