// Package loop tests the engine as a controller uses it: running for ever, while wants and the cloud change under it.
package loop

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/loop"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// test is a test, or one run of a property.
type test interface {
	cloudtest.T
	Context() context.Context
	Logf(format string, args ...any)
}

// controller is a running loop and the latest report of each of its roots.
type controller struct {
	*loop.Loop
	t          test
	cloud      *cloudtest.Cloud
	timing     engine.Timing
	newLoop    func() *loop.Loop
	stop       func()
	generation atomic.Int64

	mu      sync.Mutex
	roots   map[engine.Key]engine.Root
	reports map[engine.Key]engine.Report
}

func quick() engine.Timing {
	if cloudtest.OnLab() {
		return engine.Timing{PollInterval: 500 * time.Millisecond, ResyncPeriod: 3 * time.Second}
	}
	return engine.Timing{PollInterval: 20 * time.Millisecond, ResyncPeriod: 200 * time.Millisecond}
}

func start(t test, cloud *cloudtest.Cloud, owner string, timing engine.Timing) *controller {
	t.Helper()
	config, _, err := cloudconfig.ParseCloudsYAML("clouds.yaml", cloud.CloudsYAML(), "")
	if err != nil {
		t.Fatal(err)
	}
	session, err := client.Connect(t.Context(), config, client.Options{Network: cloud.Network})
	if err != nil {
		t.Fatal(err)
	}
	c := &controller{t: t, cloud: cloud, timing: timing, roots: map[engine.Key]engine.Root{}, reports: map[engine.Key]engine.Report{}}
	c.newLoop = func() *loop.Loop {
		return loop.New(openstack.Drivers(session), engine.Options{Owner: owner, Scope: session.ProjectID, Timing: timing})
	}
	c.Loop = c.newLoop()

	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		_ = c.Run(ctx, func(r engine.Report) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.reports[r.Root] = r
		})
	})
	c.stop = func() {
		cancel()
		running.Wait()
		session.Close()
	}
	t.Cleanup(c.stop)
	return c
}

func (c *controller) set(root engine.Root) {
	c.mu.Lock()
	defer c.mu.Unlock()
	root.Generation = c.generation.Add(1)
	c.roots[root.Key] = root
	c.Set(root)
}

// declare sets one object, given as its kind, its name and its spec in YAML's flow style.
func (c *controller) declare(kind, name, spec string, args ...any) engine.Key {
	c.t.Helper()
	group := "openstack.plumb.dev"
	if kind == "InstanceGroup" {
		group = "plumb.dev"
	}
	text := fmt.Sprintf("{apiVersion: %s/v1alpha1, kind: %s, metadata: {name: %s}, spec: %s}", group, kind, name, fmt.Sprintf(spec, args...))
	set, problems := manifest.Load([]string{"-"}, strings.NewReader(text))
	if len(problems) > 0 {
		c.t.Fatal(problems)
	}
	root := object.Expand(set.Objects[0].Value, object.Inputs{Secrets: set.Secret}).Root
	c.set(root)
	return root.Key
}

func (c *controller) declareNetwork() {
	c.declare("Network", "net", `{resource: {}}`)
	c.declare("Subnet", "net", `{resource: {networkRef: net, ipVersion: 4, cidr: 10.9.0.0/24}}`)
}

// amend sets a root again with a change.
func (c *controller) amend(key engine.Key, change func(*engine.Root)) {
	c.mu.Lock()
	root := c.roots[key]
	c.mu.Unlock()
	change(&root)
	c.set(root)
}

func (c *controller) drop(keys ...engine.Key) {
	for _, key := range keys {
		c.amend(key, func(root *engine.Root) { root.Intent = engine.Deleted })
	}
}

func (c *controller) forget(key engine.Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.roots, key)
	c.Forget(key)
}

func (c *controller) keys() (keys []engine.Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key := range c.roots {
		keys = append(keys, key)
	}
	return keys
}

// await waits until the report of a root's latest version passes a test, and returns it.
func (c *controller) await(key engine.Key, what string, holds func(engine.Report) bool) engine.Report {
	c.t.Helper()
	for deadline := time.Now().Add(600*quick().PollInterval + 20*time.Second); ; time.Sleep(5 * time.Millisecond) {
		c.mu.Lock()
		report, current := c.reports[key], c.reports[key].Generation == c.roots[key].Generation
		c.mu.Unlock()
		if current && holds(report) {
			return report
		}
		if time.Now().After(deadline) {
			for _, change := range report.Changes {
				c.t.Logf("%s: %s, %s: %s %+v", change.Key, change.Action, change.Status, change.Reason, change.Diffs)
			}
			c.t.Fatalf("%s never got to: %s", key, what)
		}
	}
}

func (c *controller) awaitSettled() {
	c.t.Helper()
	for _, key := range c.keys() {
		c.await(key, "settled", engine.Report.Settled)
	}
}

// awaitStatus waits until one of a root's changes has a status whose reason contains a phrase.
func (c *controller) awaitStatus(key engine.Key, status engine.Status, reason string) engine.Report {
	c.t.Helper()
	return c.await(key, string(status)+": "+reason, func(r engine.Report) bool {
		return slices.ContainsFunc(r.Changes, func(change *engine.Change) bool {
			return change.Status == status && strings.Contains(change.Reason, reason)
		})
	})
}

// writes returns the writes since the last call.
func (c *controller) writes() (writes []string) {
	for _, r := range c.cloud.Proxy.Drain() {
		if r.IsWrite() {
			writes = append(writes, r.Method+" "+r.Path)
		}
	}
	return writes
}

// awaitRounds waits until the loop has listed the cloud in each of n further periods. Sleeping alone would not show
// that it ran at all.
func (c *controller) awaitRounds(n int) {
	c.t.Helper()
	for range n {
		began := time.Now()
		time.Sleep(c.timing.ResyncPeriod)
		c.cloud.Eventually("the loop lists the cloud again", func() bool {
			return slices.ContainsFunc(slices.Collect(maps.Values(c.ListedAt())), began.Before)
		})
	}
}

// staysQuiet fails if anything is written during the next few rounds.
func (c *controller) staysQuiet() {
	c.t.Helper()
	c.writes()
	c.awaitRounds(3)
	if writes := c.writes(); len(writes) > 0 {
		c.t.Fatalf("a loop with nothing to do wrote %q", writes)
	}
}

func (c *controller) groupsOf(port string) []string {
	var names []string
	groups := c.cloud.List(cloudtest.SecurityGroup)
	for _, id := range c.cloud.Named(cloudtest.Port, port).Texts("security_groups") {
		if i := slices.IndexFunc(groups, func(g cloudtest.Resource) bool { return g.ID() == id }); i >= 0 {
			names = append(names, groups[i].Name())
		}
	}
	slices.Sort(names)
	return names
}

func (c *controller) awaitGroups(port string, want ...string) {
	c.t.Helper()
	c.cloud.Eventually(fmt.Sprintf("%s has the groups %q", port, want), func() bool { return slices.Equal(c.groupsOf(port), want) })
}
