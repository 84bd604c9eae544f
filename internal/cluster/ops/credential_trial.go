package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/engine"
)

var (
	errRevoked     = errors.New("the application credential does not log in")
	errNotAdmitted = errors.New("the application credential's access rules are refused")
)

// logInWith reaches the cloud as the user does, which may be through other endpoints than the servers'.
func (c *Cluster) logInWith(ctx context.Context, a credential) (*client.Session, error) {
	login, user := c.cloudConfig(a), c.project.Config
	login.EndpointOverrides, login.ClientCert, login.ClientKey, login.Timeout = user.EndpointOverrides, user.ClientCert, user.ClientKey, user.Timeout
	session, err := c.project.Session.ConnectAs(ctx, login)
	if err != nil && engine.ClassOf(err) == engine.Refused {
		err = fmt.Errorf("%w: %w", errRevoked, err)
	}
	return session, err
}

// tryCredential logs in, and makes one of the control plane's calls to each service.
func (c *Cluster) tryCredential(ctx context.Context, a credential) error {
	session, err := c.logInWith(ctx, a)
	if err != nil {
		return err
	}
	defer session.Close()
	type call struct {
		name, path string
		service    *client.Service
	}
	calls := []call{{"Nova", "servers/detail", session.Compute}, {"Neutron", "ports", session.Network}, {"Octavia", "lbaas/loadbalancers", session.LoadBalancer}}
	if c.usesGlance() {
		calls = append(calls, call{"Glance", client.Path("images", uuid.NewString(), "file"), session.Image})
	}
	if c.backupConfig().Enabled && c.backupLocation().Store == "" {
		calls = append(calls, call{"Glance", "images", session.Image})
	}
	if *cmp.Or(c.spec.Spec.CloudConfig.OpenStack.BlockStorage.Enabled, new(false)) {
		calls = append(calls, call{"Cinder", "volumes/detail", session.Volume})
	}
	for _, call := range calls {
		admitted, err := call.service.Admits(ctx, call.path, url.Values{"limit": {"1"}})
		switch {
		case engine.ClassOf(err) == engine.NoService:
		case err != nil && call.service == session.LoadBalancer:
			c.env.Warn(fmt.Sprintf("the control plane's credential cannot list load balancers, which Services of that type need: %v", err))
		case err != nil:
			return fmt.Errorf("trying the control plane's credential on %s: %w", call.name, err)
		case !admitted:
			return fmt.Errorf("%w by %s", errNotAdmitted, call.name)
		}
	}
	if location := c.backupLocation(); strings.HasPrefix(location.Store, "swift://") {
		if _, err := location.Open(ctx, session, c.env.backupVariable); err != nil {
			// The rules are not to blame if the user cannot open it either.
			return cmp.Or(c.checkBackupStore(ctx), fmt.Errorf("%w by Swift: %w", errNotAdmitted, err))
		}
	}
	return nil
}
