package openstack

import (
	"context"
	"fmt"
	"maps"
	"slices"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/nova"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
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
