package keystone

import (
	"context"
	"net/url"

	"plumb.dev/plumb/internal/cloud/openstack/client"
)

type credential struct {
	ID          string `json:"id,omitempty"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Secret      string `json:"secret,omitempty"`
}

func credentials(s *client.Session) string {
	return client.Path("users", s.UserID, "application_credentials")
}

// FindCredential returns the id of the user's application credential of that name, or "".
func FindCredential(ctx context.Context, s *client.Session, name string) (string, error) {
	found, err := client.List[credential](ctx, s.Identity, credentials(s), "application_credentials", url.Values{"name": {name}})
	if len(found) == 0 {
		return "", err
	}
	return found[0].ID, err
}

// CreateCredential creates an application credential with the user's roles, which cannot create others, and returns its id.
func CreateCredential(ctx context.Context, s *client.Session, name, description, secret string) (string, error) {
	made, err := client.Create[credential](ctx, s.Identity, credentials(s), "application_credential", credential{Name: name, Description: description, Secret: secret})
	return made.ID, err
}

// DeleteCredential revokes one of the user's application credentials.
func DeleteCredential(ctx context.Context, s *client.Session, id string) error {
	return s.Identity.Delete(ctx, credentials(s)+"/"+client.Path(id))
}
