package operator

import (
	"context"
	"strconv"
	"time"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/cloud/openstack"
	osclient "plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/vsphere"
	vcclient "plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
)

const userAgent = "plumb-operator"

// account is somewhere to log in, and as whom. Accounts that are deeply equal share a scope.
type account interface {
	connect(ctx context.Context, network dial.Network, qps float64) (*session, error)
}

// session is all that a scope knows of its cloud.
type session struct {
	// name is what a status remembers. It stays the same when the credentials are replaced.
	name string
	// noun says what name is the name of.
	noun string
	// version is a vCenter's.
	version string
	// planHeader says where a plan applies.
	planHeader display.Plan
	drivers    []*engine.Driver
	close      func()
}

// tenantAccount is an account whose address a tenant has chosen. Were it to reach the metadata service of the operator's
// machine, the answer would come back in a status.
type tenantAccount struct{ account }

func (t tenantAccount) connect(ctx context.Context, network dial.Network, qps float64) (*session, error) {
	return t.account.connect(ctx, network.Guarded(), qps)
}

type projectAccount cloudconfig.OpenStack

func (a projectAccount) connect(ctx context.Context, network dial.Network, qps float64) (*session, error) {
	s, err := osclient.Connect(ctx, cloudconfig.OpenStack(a), osclient.Options{Network: network, QPS: qps, UserAgent: userAgent, Observe: func(r osclient.Request) {
		countRequest(r.Service, r.Method, strconv.Itoa(r.Status), r.Took)
	}})
	if err != nil {
		return nil, err
	}
	return &session{
		name: s.Region + "/" + s.ProjectID, noun: "region or project", drivers: openstack.Drivers(s), close: s.Close,
		planHeader: display.Plan{ProjectID: s.ProjectID, ProjectName: s.ProjectName, Region: s.Region},
	}, nil
}

type vcenterAccount cloudconfig.VCenter

func (a vcenterAccount) connect(ctx context.Context, network dial.Network, qps float64) (*session, error) {
	s, err := vcclient.Connect(ctx, cloudconfig.VCenter(a), vcclient.Options{Network: network, QPS: qps, UserAgent: userAgent, Observe: func(method string, took time.Duration, failed bool) {
		code := "ok"
		if failed {
			code = "failed"
		}
		countRequest("vcenter", method, code, took)
	}})
	if err != nil {
		return nil, err
	}
	return &session{
		name: s.InstanceUUID, noun: "vCenter", version: s.Vim.ServiceContent.About.Version, drivers: vsphere.Drivers(s), planHeader: display.Plan{VCenter: s.Server},
		close: func() { _ = s.Close() }, // If the logout fails, vCenter ends the session once it is idle.
	}, nil
}
