package openstack

import (
	"os"
	"slices"

	cloudprovider "k8s.io/cloud-provider"
	"k8s.io/cloud-provider/names"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/ccm/heartbeat"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
	"plumb.dev/plumb/internal/controller/ccm/routes"
	"plumb.dev/plumb/internal/controller/ccm/services"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/recovery"
)

// Prepare creates the controllers that the flags ask for. What the config turns off is left to each controller,
// since a reload may turn it on.
func (m *manager) Prepare() (instances cloudprovider.InstancesV2) {
	if setsAddresses := m.Enabled(names.CloudNodeController); setsAddresses || m.Enabled(names.CloudNodeLifecycleController) {
		servers := nodes.NewServers(m.Env(names.CloudNodeController, m.replan), os.Getenv("OS_CCM_REGIONAL") == "true")
		servers.LifecycleOnly = !setsAddresses
		instances, m.controllers = servers, append(m.controllers, servers)
	}
	if len(m.ClusterCIDRs) > 0 {
		m.controllers = append(m.controllers, routes.New(m.envWithHeartbeats(names.NodeRouteController)))
	}
	if m.Enabled(names.ServiceLBController) {
		m.services = services.New(m.envWithHeartbeats(names.ServiceLBController))
		m.controllers = append(m.controllers, m.services)
	}
	return instances
}

func (m *manager) envWithHeartbeats(name string) controller.Env {
	env := m.Env(name, m.replan)
	if m.heartbeats == nil {
		m.heartbeats = heartbeat.New(heartbeat.Options{
			Client: m.Client(), Nodes: env.Informers.Core().V1().Nodes(), Log: m.Log, DryRun: m.DryRun, Changed: m.replan,
		})
	}
	env.Reporting = m.heartbeats.Reporting
	return env
}

type controllers []controller.Interface

func (ds controllers) watch(config *cloudconfig.CloudConf) map[string]engine.Query {
	all := map[string]engine.Query{}
	for _, d := range ds {
		for kind, query := range d.Watch(config) {
			all[kind] = all[kind].Union(query)
		}
	}
	return all
}

// each calls f for every controller. A panic in one is logged, and stops neither the others nor the loop.
func (ds controllers) each(f func(controller.Interface)) {
	for _, d := range ds {
		_ = recovery.Do(func() { f(d) })
	}
}

func (ds controllers) report(r engine.Report) { ds.each(func(d controller.Interface) { d.Report(r) }) }

func (ds controllers) pending() (lines []string) {
	for _, d := range ds {
		lines = append(lines, d.Pending()...)
	}
	return lines
}

// writable leaves out the reads by id that the Node controller asks for.
func writable(changes []*engine.Change) []*engine.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c *engine.Change) bool { return c.Root == nodes.Root })
}
