// Package vsphere is the cloud controller manager for vSphere. It tells Kubernetes about the VMs behind its Nodes,
// from one inventory for each vCenter, and writes nothing to any of them.
package vsphere

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	cloudprovider "k8s.io/cloud-provider"
	"k8s.io/cloud-provider/names"
	"k8s.io/component-base/metrics/legacyregistry"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/controller/ccm"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/host"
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
	_, neverDelete := os.LookupEnv("SKIP_NODE_DELETION")
	m.instances = newInstances(env, informer.Lister(), neverDelete)
	m.instances.LifecycleOnly = !m.Enabled(names.CloudNodeController)
	controller.OnChange(informer.Informer(), func(before, after *corev1.Node) bool {
		m.instances.Record(after)
		return before == nil
	}, func() { m.instances.current().Refresh() })
	return m.instances
}

// Run follows the config. A vCenter keeps its session for as long as its login stays the same.
func (m *manager) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	legacyregistry.Registerer().MustRegister(requestDuration, requestErrors)
	running.Go(func() { m.Supervise(ctx, "node addresses", m.instances.Run) })
	running.Go(func() { m.Supervise(ctx, "node reminders", m.afterEachRead) })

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
			id := idOf(entry)
			if followed[id] == nil {
				ctx, stop := context.WithCancel(ctx)
				v, needed := m.newVCenter(), m.instances.current().snapshots.byID(id).wanted
				followed[id], v.stop = v, stop
				running.Go(func() {
					defer host.TrackCacheAge(entry.Name, func() map[string]time.Time { return m.instances.listedAt(id) })()
					v.follow(ctx, needed)
				})
			}
			host.Replace(followed[id].configured, settings{entry, config.Labels})
		}
		if !first {
			m.AcceptConfig()
		}
	}
}

func (m *manager) afterEachRead(ctx context.Context) {
	log := host.DryRunLog{Log: m.Log}
	for {
		changed := m.instances.Changed()
		if m.DryRun {
			log.Kubernetes(m.instances.Pending())
		} else {
			m.instances.retriggerInitialization(ctx)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// Preview reads each vCenter twice, since it takes a second read to confirm that a VM is gone.
func (m *manager) Preview(ctx context.Context) (*host.Preview, error) {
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
	return &host.Preview{Kubernetes: m.instances.Pending(), Errors: faults}, ctx.Err()
}
