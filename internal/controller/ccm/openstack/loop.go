package openstack

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	cloudprovider "k8s.io/cloud-provider"
	"k8s.io/cloud-provider/names"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/nova"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/ccm/heartbeat"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
	"plumb.dev/plumb/internal/controller/ccm/routes"
	"plumb.dev/plumb/internal/controller/ccm/services"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/recovery"
	"plumb.dev/plumb/internal/text/advice"
)

func (m *manager) newCloud(config *cloudconfig.CloudConf, session *client.Session) *controller.Cloud {
	drivers := append(openstack.Drivers(session), nova.Instance(session))
	return &controller.Cloud{Config: config, Session: session, Loop: m.NewLoop(scopeOf(session), drivers, engine.Options{
		Scope: session.ProjectID, Watch: m.controllers.watch(config), Observe: m.observe, OnWrite: m.wrote,
		Advisor: advice.For("the annotation loadbalancer.openstack.org/load-balancer-id"),
	})}
}

func (m *manager) startLoop(ctx context.Context, cloud *controller.Cloud) {
	m.cloud.Store(cloud)
	cloud.Loop.Start(ctx, m.report, func() {})
}

func (m *manager) replan() {
	if cloud := m.cloud.Load(); cloud != nil {
		cloud.Loop.Replan()
	}
}

func (m *manager) observe(snapshot engine.Snapshot) {
	m.logListErrors(snapshot)
	cloud := m.cloud.Load()
	m.controllers.each(func(d controller.Interface) { d.Observe(cloud, snapshot) })
	if m.DryRun && !m.Once {
		m.dryRunLog.Kubernetes(m.controllers.pending())
	}
}

// logListErrors logs when a kind can no longer be listed, and when it can again.
func (m *manager) logListErrors(snapshot engine.Snapshot) {
	for kind, listing := range snapshot {
		switch failed := m.listErrors[kind] != nil; {
		case listing.Err != nil:
			m.listErrors[kind] = listing.Err
			if !failed {
				m.Log.Warn("The cloud cannot be read", "kind", kind, "error", listing.Err)
			}
		case failed && !listing.ListedAt.IsZero():
			delete(m.listErrors, kind)
			m.Log.Info("The cloud can be read again", "kind", kind)
		}
	}
}

func (m *manager) report(r engine.Report) {
	m.controllers.report(r)
	if m.DryRun {
		m.dryRunLog.Cloud(r.Root, writable(r.Changes))
	} else {
		m.reconciles.report(r)
	}
}

func (m *manager) wrote(w engine.Write) {
	m.controllers.each(func(d controller.Interface) { d.Wrote(w) })
	m.reconciles.wrote(w)
}

// maxPreviews bounds the rounds of a preview, in case someone keeps changing the cloud.
const maxPreviews = 5

// Preview plans until the controllers, given the last plan's reports, ask for nothing else.
func (m *manager) Preview(ctx context.Context) (*host.Preview, error) {
	config := (<-m.configs).Value
	m.checkRoutes(config)
	session, err := m.sessionFor(ctx, config)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	cloud := m.newCloud(config, session)
	m.cloud.Store(cloud)

	shown := &display.Plan{Owner: m.Owner, ProjectID: session.ProjectID, ProjectName: session.ProjectName, Region: session.Region, Approval: engine.Approval{All: true}}
	for range maxPreviews {
		plan, err := cloud.Loop.Preview(ctx)
		if err != nil {
			return nil, err
		}
		for _, r := range cloud.Loop.Reports() {
			m.controllers.report(r)
		}
		last := shown.Digest
		shown.Changes = writable(plan.Changes)
		shown.Digest = engine.Digest(m.Owner, session.ProjectID, shown.Changes)
		if shown.Digest == last {
			break
		}
	}

	preview := &host.Preview{Plans: []*display.Plan{shown}, Kubernetes: m.controllers.pending()}
	if m.services != nil {
		preview.Errors = m.services.Errors()
	}
	for _, kind := range slices.Sorted(maps.Keys(m.listErrors)) {
		// A cloud without Octavia still has Nodes to plan for.
		if err := m.listErrors[kind]; engine.ClassOf(err) != engine.NoService {
			preview.Errors = append(preview.Errors, fmt.Errorf("listing each %s: %w", kind, err))
		}
	}
	return preview, nil
}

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
