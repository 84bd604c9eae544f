package rig

import (
	"context"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// Client logs the sandbox's user in to a service, such as openstack.NewNetworkV2, to work behind the program's back.
func (r *Rig) Client(
	ctx context.Context, service func(*gophercloud.ProviderClient, gophercloud.EndpointOpts) (*gophercloud.ServiceClient, error),
) (*gophercloud.ServiceClient, error) {
	var file struct {
		Clouds map[string]struct{ Auth cloudtest.Credentials }
	}
	if err := yaml.Unmarshal(r.Cloud.CloudsYAML(), &file); err != nil {
		return nil, err
	}
	user := file.Clouds["sandbox"].Auth
	provider, err := openstack.AuthenticatedClient(ctx, gophercloud.AuthOptions{
		IdentityEndpoint: user.AuthURL, Username: user.Username, Password: user.Password,
		DomainName: user.UserDomain, TenantName: user.ProjectName, AllowReauth: true,
	})
	if err != nil {
		return nil, err
	}
	return service(provider, gophercloud.EndpointOpts{})
}
