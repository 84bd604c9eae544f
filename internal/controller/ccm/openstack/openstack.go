// Package openstack is the cloud controller manager for OpenStack: one session and one loop, which follow the
// config, and the controllers that share them.
package openstack

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/cloud-provider/names"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/cloud/config/verify"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/controller/ccm"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/ccm/heartbeat"
	"plumb.dev/plumb/internal/controller/ccm/services"
	"plumb.dev/plumb/internal/controller/host"
)

// Provider is --cloud-provider=openstack.
var Provider = ccm.Provider{Name: "openstack", Open: open}

type manager struct {
	*ccm.Process
	configs     <-chan ccm.Config[*cloudconfig.CloudConf]
	controllers controllers
	// services is nil if that controller is off.
	services *services.Controller
	// heartbeats is nil if no controller writes to the cloud.
	heartbeats *heartbeat.Monitor
	// cloud is nil until the first login.
	cloud atomic.Pointer[controller.Cloud]

	// The rest belongs to the goroutine of the loop.
	listErrors map[string]error
	reconciles reconciles
	dryRunLog  host.DryRunLog
}

func open(ctx context.Context, p *ccm.Process) (ccm.Cloud, error) {
	if os.Getenv("OCCM_WAIT_LB_ACTIVE_STEPS") != "" {
		p.Log.Warn("OCCM_WAIT_LB_ACTIVE_STEPS has no effect: a load balancer is followed for as long as it takes, and holds up no other")
	}
	configs, err := ccm.WatchConfig(ctx, p, cloudconfig.OpenCloudConf)
	if err != nil {
		return nil, err
	}
	return &manager{Process: p, configs: configs, listErrors: map[string]error{}, reconciles: reconciles{}, dryRunLog: host.DryRunLog{Log: p.Log}}, nil
}

// Run follows the config. A login that fails is tried again until it works or the config changes.
func (m *manager) Run(ctx context.Context) {
	var writers sync.WaitGroup
	defer writers.Wait()
	defer func() {
		if cloud := m.cloud.Load(); cloud != nil {
			cloud.Loop.Wait()
		}
	}()
	if !m.DryRun {
		for _, d := range m.controllers {
			writers.Go(func() { m.Supervise(ctx, fmt.Sprintf("%T", d), d.Run) })
		}
		if m.heartbeats != nil {
			writers.Go(func() { m.heartbeats.Run(ctx) })
		}
	}

	var (
		config  ccm.Config[*cloudconfig.CloudConf]
		retry   <-chan time.Time
		backoff = host.LoginBackoff{Timing: m.Timing}
	)
	for {
		select {
		case <-ctx.Done():
			return
		case config = <-m.configs:
			retry = nil
			backoff.Reset()
			if config.Rejected != nil {
				config.Value = withUnreadable(config.Value, config.Rejected.Restrictions)
			}
			m.restrict(config.Value.Unreadable)
		case <-retry:
		}
		session, err := m.sessionFor(ctx, config.Value)
		if last := m.cloud.Load(); err == nil && last != nil {
			err = checkNames(ctx, session, config)
			if err != nil && session != last.Session {
				session.Close()
			}
		}
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			reloaded := m.cloud.Load() != nil && config.Rejected == nil
			m.use(ctx, config.Value, session)
			if reloaded {
				m.AcceptConfig()
			}
			continue
		}
		retry = time.After(backoff.Next(err))
		if m.cloud.Load() == nil {
			m.RecordEvent(corev1.EventTypeWarning, "LoginFailed", "The login failed, and will be tried again: "+err.Error())
		} else {
			m.RejectConfig(err)
		}
	}
}

// restrict applies a changed file's unreadable restrictions at once, whether or not the rest of it comes to be used.
func (m *manager) restrict(unreadable []ini.Setting) {
	if last := m.cloud.Load(); last != nil && len(unreadable) > 0 {
		m.reconfigure(*last, withUnreadable(last.Config, unreadable))
	}
}

// reconfigure gives the running loop another config.
func (m *manager) reconfigure(cloud controller.Cloud, config *cloudconfig.CloudConf) {
	cloud.Config = config
	m.cloud.Store(&cloud)
	cloud.Loop.Replan()
}

func withUnreadable(config *cloudconfig.CloudConf, unreadable []ini.Setting) *cloudconfig.CloudConf {
	restricted := *config
	restricted.Unreadable = slices.Concat(unreadable, config.Unreadable)
	return &restricted
}

// sessionFor logs in, unless the present session was made with the same settings.
func (m *manager) sessionFor(ctx context.Context, config *cloudconfig.CloudConf) (*client.Session, error) {
	last := m.cloud.Load()
	if last != nil && reflect.DeepEqual(last.Config.Credentials(), config.Credentials()) {
		return last.Session, nil
	}
	session, err := client.Connect(ctx, config.Credentials(), client.Options{QPS: m.QPS, UserAgent: m.UserAgent(), Observe: countRequest, Network: m.Network})
	if err != nil {
		return nil, err
	}
	// Anywhere else every server would look gone, and Nodes would be deleted.
	if last != nil && scopeOf(session) != scopeOf(last.Session) {
		session.Close()
		return nil, fmt.Errorf("its credentials are for another project or region, %s and not %s; restart the process if that is intended",
			scopeOf(session), scopeOf(last.Session))
	}
	return session, nil
}

// checkNames finds the ids in a config that the cloud does not have. At the start there is no better config to keep,
// so each Service then fails by itself.
func checkNames(ctx context.Context, session *client.Session, config ccm.Config[*cloudconfig.CloudConf]) error {
	checked := &ini.Reading{File: config.Reading.File, Settings: config.Reading.Settings}
	verify.Names(ctx, session, config.Value, checked)
	return checked.Findings.Err()
}

func scopeOf(s *client.Session) string { return s.Region + "/" + s.ProjectID }

// use puts a config into effect. The loop, with its cache and its memory, is kept wherever it can be.
func (m *manager) use(ctx context.Context, config *cloudconfig.CloudConf, session *client.Session) {
	last := m.cloud.Load()
	switch {
	case last == nil:
		m.startLoop(ctx, m.newCloud(config, session))
		m.Log.Info("The loop is running", "owner", m.Owner, "project", session.ProjectID, "region", session.Region, "dryRun", m.DryRun)
	case session == last.Session && reflect.DeepEqual(m.controllers.watch(config), m.controllers.watch(last.Config)):
		m.reconfigure(*last, config)
	default:
		next := m.newCloud(config, session)
		next.Loop.Succeed(last.Loop)
		if session != last.Session {
			last.Session.Close()
		}
		m.startLoop(ctx, next)
	}
	m.checkRoutes(config)
}

func (m *manager) checkRoutes(config *cloudconfig.CloudConf) {
	if config.Route.RouterID != "" && m.Enabled(names.NodeRouteController) && len(m.ClusterCIDRs) == 0 {
		m.RecordEvent(corev1.EventTypeWarning, "ConfigWarning", "router-id is set, but no routes are created without --cluster-cidr; give it the range of the pods' addresses")
	}
}
