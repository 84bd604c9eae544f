package openstack

import (
	"os"
	"slices"

	cloudprovider "k8s.io/cloud-provider"
	"k8s.io/cloud-provider/names"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/controller/ccm/duty"
	"plumb.dev/plumb/internal/controller/ccm/heartbeat"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
	"plumb.dev/plumb/internal/controller/ccm/routes"
	"plumb.dev/plumb/internal/controller/ccm/services"
	"plumb.dev/plumb/internal/recovery"
	"plumb.dev/plumb/internal/engine"
)

// Prepare makes the duties that the flags ask for. What the config turns off is each duty's own affair,
// since a reload may turn it on.
func (m *manager) Prepare() (instances cloudprovider.InstancesV2) {
	if keepsNodes := m.Enabled(names.CloudNodeController); keepsNodes || m.Enabled(names.CloudNodeLifecycleController) {
		env := m.Env(names.CloudNodeController, m.replan)
		env.Regional = os.Getenv("OS_CCM_REGIONAL") == "true"
		d := nodes.New(env)
		d.LifecycleOnly = !keepsNodes
		instances, m.duties = d, append(m.duties, d)
	}
	if len(m.ClusterCIDRs) > 0 {
		m.duties = append(m.duties, routes.New(m.envWithHeartbeats(names.NodeRouteController)))
	}
	if m.Enabled(names.ServiceLBController) {
		m.duties = append(m.duties, services.New(m.envWithHeartbeats(names.ServiceLBController)))
	}
	return instances
}

func (m *manager) envWithHeartbeats(controller string) duty.Env {
	env := m.Env(controller, m.replan)
	if m.heartbeats == nil {
		m.heartbeats = heartbeat.New(heartbeat.Options{
			Client: m.Client(), Nodes: env.Informers.Core().V1().Nodes(), Log: m.Log, DryRun: m.DryRun, Changed: m.replan,
		})
	}
	env.Reporting = m.heartbeats.Reporting
	return env
}

type duties []duty.Duty

func (ds duties) watch(config *cloudconfig.CloudConf) map[string]engine.Query {
	all := map[string]engine.Query{}
	for _, d := range ds {
		for kind, query := range d.Watch(config) {
			all[kind] = all[kind].Union(query)
		}
	}
	return all
}

// each calls f for every duty. A panic in one is logged, and stops neither the others nor the loop.
func (ds duties) each(f func(duty.Duty)) {
	for _, d := range ds {
		_ = recovery.Do(func() { f(d) })
	}
}

func (ds duties) report(r engine.Report) { ds.each(func(d duty.Duty) { d.Report(r) }) }

func (ds duties) pending() (lines []string) {
	for _, d := range ds {
		lines = append(lines, d.Pending()...)
	}
	return lines
}

func (ds duties) faults() (faults []error) {
	for _, d := range ds {
		if f, ok := d.(duty.Faulting); ok {
			faults = append(faults, f.Faults()...)
		}
	}
	return faults
}

// writable leaves out the questions that the nodes duty puts to Nova.
func writable(changes []*engine.Change) []*engine.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c *engine.Change) bool { return c.Root == nodes.Root })
}
