package agent

import (
	"context"

	"github.com/google/uuid"
	"k8s.io/client-go/kubernetes"

	openstack "plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/cloudsecret"
	"plumb.dev/plumb/internal/engine"
)

// logIn uses the cluster's newest credential, since the one that this server was created with may have been revoked.
func logIn(ctx context.Context, client kubernetes.Interface) (*openstack.Session, error) {
	credential, err := cloudsecret.Credential(ctx, client)
	if err != nil {
		return nil, err
	}
	return logInWith(ctx, credential)
}

func logInWith(ctx context.Context, credential bootstrap.Credential) (*openstack.Session, error) {
	return openstack.Connect(ctx, credential.Login(), openstack.Options{UserAgent: "plumb-agent"})
}

// serverAddresses asks Nova. It returns none if there is no such server.
func serverAddresses(ctx context.Context, client kubernetes.Interface, serverID string) ([]string, error) {
	if uuid.Validate(serverID) != nil {
		return nil, refusal("the server's id is not a UUID")
	}
	session, err := logIn(ctx, client)
	if err != nil {
		return nil, err
	}
	defer session.Close()

	type address struct {
		Address string `json:"addr"`
	}
	server, err := openstack.Get[struct {
		Networks map[string][]address `json:"addresses"`
	}](ctx, session.Compute, openstack.Path("servers", serverID), "server")
	if engine.ClassOf(err) == engine.NotFound {
		return nil, nil
	}
	var addresses []string
	for _, network := range server.Networks {
		for _, a := range network {
			addresses = append(addresses, a.Address)
		}
	}
	return addresses, err
}
