package ccm

import (
	"context"

	cloudprovider "k8s.io/cloud-provider"
	"k8s.io/cloud-provider/app"
	"k8s.io/cloud-provider/names"
	"k8s.io/component-base/metrics/legacyregistry"
	generic "k8s.io/controller-manager/app"
	"k8s.io/controller-manager/controller"

	"plumb.dev/plumb/internal/controller/host"
)

// serve leaves the Lease, the HTTP server and the node controllers to the framework, and runs the cloud's own
// controllers once this process leads. The framework goes on renewing the Lease while their last writes end.
func (p *Process) serve(ctx context.Context, provider Provider, cloud Cloud) error {
	legacyregistry.Registerer().MustRegister(host.CacheAges)
	a := &adapter{name: provider.Name, cloud: cloud, leading: make(chan struct{})}
	controllers := app.ConstructControllerInitializers(app.DefaultInitFuncConstructors, p.framework, a)
	controllers[names.ServiceLBController] = placeholder(!provider.NodesOnly)
	controllers[names.NodeRouteController] = placeholder(!provider.NodesOnly && len(p.ClusterCIDRs) > 0)
	if p.DryRun {
		controllers = nil
	}

	stop, failed := make(chan struct{}), make(chan error, 1)
	defer close(stop)
	go func() { failed <- app.Run(p.framework, a, controllers, nil, stop) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	case <-a.leading:
		if p.syncInformers(ctx) {
			cloud.Run(ctx)
		}
	}
	return nil
}

// placeholder takes the place in --controllers and /healthz of a controller whose work Cloud.Run does.
func placeholder(running bool) app.InitFunc {
	return func(context.Context, generic.ControllerContext) (controller.Interface, bool, error) {
		return nil, running, nil
	}
}

// adapter shows the framework a cloud that has nothing but instances.
type adapter struct {
	name      string
	cloud     Cloud
	instances cloudprovider.InstancesV2
	leading   chan struct{}
}

// Initialize is called once the Lease is held, before any of the framework's controllers starts.
func (a *adapter) Initialize(cloudprovider.ControllerClientBuilder, <-chan struct{}) {
	a.instances = a.cloud.Prepare()
	close(a.leading)
}

func (a *adapter) InstancesV2() (cloudprovider.InstancesV2, bool) {
	return a.instances, a.instances != nil
}

func (a *adapter) ProviderName() string                           { return a.name }
func (*adapter) HasClusterID() bool                               { return true }
func (*adapter) LoadBalancer() (cloudprovider.LoadBalancer, bool) { return nil, false }
func (*adapter) Instances() (cloudprovider.Instances, bool)       { return nil, false }
func (*adapter) Zones() (cloudprovider.Zones, bool)               { return nil, false }
func (*adapter) Clusters() (cloudprovider.Clusters, bool)         { return nil, false }
func (*adapter) Routes() (cloudprovider.Routes, bool)             { return nil, false }
