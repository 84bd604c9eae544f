// Package vsphere is the cloud controller manager for vSphere. It tells Kubernetes about the VMs behind its Nodes,
// from one inventory for each vCenter, and writes nothing to any of them.
package vsphere

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	cloudprovider "k8s.io/cloud-provider"
	"k8s.io/cloud-provider/names"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/controller/ccm"
	"plumb.dev/plumb/internal/recovery"
	"plumb.dev/plumb/internal/controller/viewage"
)

// Provider is --cloud-provider=vsphere.
var Provider = ccm.Provider{Name: "vsphere", NodesOnly: true, Open: open}

type manager struct {
	*ccm.Process
	configs   <-chan ccm.Config[*cloudconfig.VSphereConf]
	instances *instances
}

func open(ctx context.Context, p *ccm.Process) (ccm.Cloud, error) {
	if !p.Enabled(names.CloudNodeController) && !p.Enabled(names.CloudNodeLifecycleController) {
		return nil, errors.New("--controllers leaves nothing to do: vSphere has only cloud-node-controller and cloud-node-lifecycle-controller")
	}
	configs, err := ccm.WatchConfig(ctx, p, cloudconfig.OpenVSphereConf)
	if err != nil {
		return nil, err
	}
	return &manager{Process: p, configs: configs}, nil
}

func (m *manager) Prepare() cloudprovider.InstancesV2 {
	env := m.Env(names.CloudNodeController, nil)
	informer := env.Informers.Core().V1().Nodes()
	m.instances = newInstances(env, informer.Lister())
	m.instances.LifecycleOnly = !m.Enabled(names.CloudNodeController)
	_, m.instances.neverDelete = os.LookupEnv("SKIP_NODE_DELETION")
	// Adding a handler only fails once the informer has stopped.
	_, _ = informer.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(node any) { _ = recovery.Do(func() { m.instances.look(node.(*corev1.Node)) }) },
		DeleteFunc: func(any) { m.instances.hurry() },
	})
	return m.instances
}

// Run follows the config. A vCenter keeps its session for as long as its login stays the same.
func (m *manager) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	registry.MustRegister(requestDuration, requestErrors, viewage.Collector(m.instances.lists))
	running.Go(func() { m.Supervise(ctx, "node addresses", m.instances.Run) })
	running.Go(func() { m.Supervise(ctx, "node reminders", m.onNews) })

	followed := map[string]*vcenter{}
	for first := true; ; first = false {
		var config *cloudconfig.VSphereConf
		select {
		case <-ctx.Done():
			return
		case latest := <-m.configs:
			config = latest.Value
		}
		m.instances.configure(config)
		for id, v := range followed {
			if !slices.ContainsFunc(config.VCenters, func(e cloudconfig.VSphereEntry) bool { return idOf(e) == id }) {
				v.stop()
				delete(followed, id)
			}
		}
		for _, entry := range config.VCenters {
			v, known := followed[idOf(entry)]
			if !known {
				v = m.newVCenter()
				followed[idOf(entry)] = v
			}
			v.configure(settings{entry, config.Labels})
			if !known {
				ctx, stop := context.WithCancel(ctx)
				v.stop = stop
				running.Go(func() { v.follow(ctx) })
			}
		}
		if !first {
			m.Tell(corev1.EventTypeNormal, "ConfigReloaded", m.ConfigPath()+" has changed, and is now in effect")
		}
	}
}

func (m *manager) onNews(ctx context.Context) {
	for log := ccm.NewDryRunLog(m.Log); ; {
		news := m.instances.News()
		if m.DryRun {
			log.Kubernetes(m.instances.Pending())
		} else {
			m.instances.remind(ctx)
		}
		select {
		case <-news:
		case <-ctx.Done():
			return
		}
	}
}

// Preview reads each vCenter twice, since it takes a second look to call a VM gone.
func (m *manager) Preview(ctx context.Context) (*ccm.Preview, error) {
	config := (<-m.configs).Value
	m.instances.configure(config)
	vcenters, faults := make([]*vcenter, len(config.VCenters)), make([]error, len(config.VCenters))
	for i, entry := range config.VCenters {
		vcenters[i] = m.newVCenter()
		vcenters[i].settings = settings{entry, config.Labels}
		defer vcenters[i].logOut()
	}
	for range 2 {
		var reading sync.WaitGroup
		for i, v := range vcenters {
			if faults[i] == nil {
				reading.Go(func() { faults[i] = v.refresh(ctx) })
			}
		}
		reading.Wait()
	}
	for _, v := range vcenters {
		faults = append(faults, v.last.partial)
	}
	return &ccm.Preview{Kubernetes: m.instances.Pending(), Faults: errors.Join(faults...)}, ctx.Err()
}
