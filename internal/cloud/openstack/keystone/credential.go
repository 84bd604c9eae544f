package keystone

import (
	"context"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/client"
)

// Credential is an application credential. It cannot create others.
type Credential struct {
	ID          string `json:"id,omitempty"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Secret      string `json:"secret,omitempty"`
	Roles       []Role `json:"roles,omitempty"`
	// AccessRules, unless there are none, are the only calls that its tokens may make.
	AccessRules []AccessRule `json:"access_rules,omitempty"`
}

// Role names a role.
type Role struct {
	Name string `json:"name"`
}

// AccessRule allows one kind of call. In its path, * stands for one segment and ** for any text.
type AccessRule struct {
	Service string `json:"service"`
	Method  string `json:"method"`
	Path    string `json:"path"`
}

func credentials(s *client.Session) string {
	return client.Path("users", s.UserID, "application_credentials")
}

// ListCredentials returns the user's application credentials, without their secrets.
func ListCredentials(ctx context.Context, s *client.Session) ([]Credential, error) {
	return client.List[Credential](ctx, s.Identity, credentials(s), "application_credentials", nil)
}

// CreateCredential creates an application credential in the session's project. Without roles, it gets all the user's.
func CreateCredential(ctx context.Context, s *client.Session, c Credential) (Credential, error) {
	return client.Create[Credential](ctx, s.Identity, credentials(s), "application_credential", c)
}

// DeleteCredential revokes one of a user's application credentials. Only an administrator can revoke another user's.
func DeleteCredential(ctx context.Context, s *client.Session, userID, id string) error {
	return s.Identity.Delete(ctx, client.Path("users", userID, "application_credentials", id))
}

// MemberRoles returns, of the roles that a user holds, those of an ordinary member of a project, or none if the user
// can only read or administer. standard is false on a cloud whose roles have other names. All that are not for
// administration are then returned, since nothing says what they allow.
func MemberRoles(held []string) (roles []Role, standard bool) {
	isMember := func(name string) bool { return strings.EqualFold(strings.Trim(name, "_"), "member") }
	standard = slices.ContainsFunc(held, isMember)
	writes := false
	for _, name := range held {
		// Older Keystones do not give a credential the roles that its own imply, and member implies reader.
		supporting := name == "reader" || name == "load-balancer_member"
		main := isMember(name) || (!standard && !supporting && !IsPrivileged(name))
		if main || supporting {
			roles = append(roles, Role{name})
		}
		writes = writes || main
	}
	if !writes {
		return nil, false
	}
	return roles, standard
}

// IsPrivileged reports whether a role's name suggests rights beyond a project's own resources.
func IsPrivileged(role string) bool {
	role = strings.ToLower(role)
	return strings.Contains(role, "admin") || role == "manager" || role == "service"
}
