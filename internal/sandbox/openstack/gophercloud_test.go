package openstack_test

import (
	"net/http"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// Gophercloud reads each service's version document, and works out its URL by
// cutting up the catalogue's, which a path prefix could easily upset.
func TestGophercloudFindsEveryService(t *testing.T) {
	server, _ := start(t, sandbox.Options{})
	provider, err := openstack.AuthenticatedClient(t.Context(), gophercloud.AuthOptions{
		IdentityEndpoint: server.URL + "/identity", Username: "demo", Password: "sandbox", DomainName: "Default", TenantName: "demo",
	})
	if err != nil {
		t.Fatal(err)
	}
	for path, connect := range map[string]func(*gophercloud.ProviderClient, gophercloud.EndpointOpts) (*gophercloud.ServiceClient, error){
		"auth/projects": openstack.NewIdentityV3,
		"networks":      openstack.NewNetworkV2,
		"servers":       openstack.NewComputeV2,
		"volumes":       openstack.NewBlockStorageV3,
		"images":        openstack.NewImageV2,
	} {
		service, err := connect(provider, gophercloud.EndpointOpts{Region: "RegionOne"})
		if err == nil {
			var reply *http.Response
			reply, err = service.Get(t.Context(), service.ServiceURL(path), nil, nil)
			if err == nil {
				err = reply.Body.Close()
			}
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
