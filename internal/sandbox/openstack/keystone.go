package openstack

import (
	"encoding/json"
	"net/http"
	"strings"
)

const (
	roleAdmin  = "admin"
	roleMember = "member"
	roleReader = "reader"
)

var (
	adminRoles  = []string{roleAdmin, roleMember, roleReader}
	memberRoles = []string{roleMember, roleReader}

	// defaultDomain is the only domain.
	defaultDomain = named{ID: "default", Name: "Default"}
)

type keystoneTables struct {
	projects    *table[project]
	users       *table[user]
	credentials *table[credential]
	trusts      *table[trust]
	tokens      *table[token]
}

func newKeystoneTables(db *database) keystoneTables {
	return keystoneTables{
		projects:    newTable[project](db, "projects"),
		users:       newTable[user](db, "users"),
		credentials: newTable[credential](db, "application_credentials"),
		trusts:      newTable[trust](db, "trusts"),
		tokens:      newTable[token](db, "tokens"),
	}
}

// A user has roles on one project. All have the same password.
type user struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	ProjectID string   `json:"project_id"`
	Roles     []string `json:"roles"`
}

func (u user) key() string { return u.ID }

// named refers to something by its id, its name or both.
type named struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func (n named) refersTo(id, name string) bool {
	if n.ID != "" {
		return n.ID == id
	}
	return strings.EqualFold(n.Name, name)
}

// inDomain refers to a user or a project, whose name needs a domain.
type inDomain struct {
	named
	Domain named `json:"domain"`
}

func (n inDomain) refersTo(id, name string) bool {
	return n.named.refersTo(id, name) && (n.ID != "" || n.Domain.refersTo(defaultDomain.ID, defaultDomain.Name))
}

func keystone() service {
	return service{
		prefix: "/identity",
		open: routes{
			"GET /": func(c *call) (reply, error) {
				return enveloped(http.StatusMultipleChoices, "versions", map[string][]apiVersion{"values": {c.keystoneVersion()}})
			},
			"GET /v3":              func(c *call) (reply, error) { return enveloped(http.StatusOK, "version", c.keystoneVersion()) },
			"POST /v3/auth/tokens": withBody(decodeKeystone, "auth", (*call).issueToken),
		},
		routes: routes{
			"GET /v3/auth/tokens":    (*call).showToken,
			"DELETE /v3/auth/tokens": (*call).revokeToken,
			"GET /v3/auth/projects":  (*call).listOwnProjects,

			"GET /v3/projects":         forAdmins(notAuthorizedTo("list_projects"), (*call).listProjects),
			"POST /v3/projects":        forAdmins(notAuthorizedTo("create_project"), withBody(decodeKeystone, "project", (*call).createProject)),
			"GET /v3/projects/{id}":    (*call).showProject,
			"DELETE /v3/projects/{id}": forAdmins(notAuthorizedTo("delete_project"), on((*call).project, (*call).deleteProject)),

			"GET /v3/users/{user}/application_credentials":         (*call).listCredentials,
			"POST /v3/users/{user}/application_credentials":        (*call).createCredential,
			"DELETE /v3/users/{user}/application_credentials/{id}": (*call).deleteCredential,

			"POST /v3/OS-TRUST/trusts": withBody(decodeKeystone, "trust", (*call).createTrust),
		},
		errorBody: keystoneErrorBody,
	}
}

// apiVersion is an entry of a version document, in any service.
type apiVersion struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Min    string `json:"min_version,omitempty"`
	Max    string `json:"version,omitempty"`
	Links  []link `json:"links"`
}

func (c *call) keystoneVersion() apiVersion {
	return apiVersion{ID: "v3.14", Status: "stable", Links: []link{{"self", c.origin + "/identity/v3/"}}}
}

func keystoneErrorBody(e *apiError) any {
	type detail struct {
		Code    int    `json:"code"`
		Title   string `json:"title"`
		Message string `json:"message"`
	}
	return map[string]detail{"error": {e.status, http.StatusText(e.status), e.message}}
}

func notAuthorizedTo(action string) error {
	return forbidden("You are not authorized to perform the requested action: identity:%s.", action)
}

// decodeKeystone reads a body of the form {"name": T}.
func decodeKeystone[T any](c *call, name string) (T, error) {
	var body map[string]T
	err := json.Unmarshal(c.body, &body)
	in, ok := body[name]
	if err != nil || !ok {
		return in, badRequest("Expecting to find %s in request body. The server could not comply with the request since it is either malformed or otherwise incorrect.", name)
	}
	return in, nil
}
