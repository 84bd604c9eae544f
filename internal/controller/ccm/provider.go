// Package ccm is the part of the cloud controller manager that knows no cloud: the command, the wiring into
// k8s.io/cloud-provider, the reloading of the config, and the dry run. Each cloud is a Provider in a package of its own.
package ccm

import (
	"context"

	cloudprovider "k8s.io/cloud-provider"

	"plumb.dev/plumb/internal/controller/host"
)

// Provider is a value of --cloud-provider.
type Provider struct {
	Name string
	// NodesOnly says that it creates nothing in the cloud, and so needs no owner.
	NodesOnly bool
	// Open reads the config, and fails only if that cannot work. It runs before the Lease is held,
	// so it must leave the cloud alone.
	Open func(context.Context, *Process) (Cloud, error)
}

// Cloud is the controllers of one cloud.
type Cloud interface {
	// Prepare creates the controllers that are enabled, which ask for their informers. It is called once, when the
	// Lease is held, and returns what answers the framework's node controllers.
	Prepare() cloudprovider.InstancesV2
	// Run works until ctx ends and the writes under way have ended too. The informers have synced.
	Run(ctx context.Context)
	// Preview is called instead of Run, for --once.
	Preview(ctx context.Context) (*host.Preview, error)
}
