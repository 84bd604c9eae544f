package loop

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"plumb.dev/plumb/internal/engine"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// TestAnySequenceEndsAsDeclared runs a controller at its real pace through random edits, changes by hand, crashes and
// faults. -rapid.checks sets how many sequences there are, and a failure prints the seed and the shortest one that fails.
func TestAnySequenceEndsAsDeclared(t *testing.T) {
	t.Parallel()
	debug.SetGCPercent(400) // The heap is small, and collecting it took a quarter of the time.
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			transition := rapid.SampledFrom([]time.Duration{100 * time.Millisecond, 2 * time.Second, 20 * time.Second}).Draw(t, "transition")
			m := newModel(t, cloudtest.InMemory(t, cloudtest.Member, cloudtest.Transition(transition)))
			t.Repeat(m.moves())
			m.injectFault(nil)
			m.check()
		})
	})
}

var (
	modelGroups  = []string{"a", "b", "c"}
	modelPorts   = []string{"p", "q", "r"}
	modelVolumes = []string{"v", "w"}
)

// model is what has been declared and what others have done, kept apart from any of Plumb's own accounts.
type model struct {
	t     *rapid.T
	cloud *cloudtest.Cloud
	*controller
	stray, balancers cloudtest.Resource

	// mu guards what the proxy reads.
	mu    sync.Mutex
	fault sandbox.Interceptor
	// groups and tags are by port. A port that is not in groups is not declared.
	groups, tags map[string][]string
	// wantedSince holds, by port and group, when a group that the port already had came to be wanted.
	wantedSince map[[2]string]time.Time
	losses      []string

	rules map[string][]string
	// attached holds the server's ports and volumes.
	attached []string
	members  int
	// claimed is the port on which a Service has its group, if any.
	claimed string
	// theirs holds, by a port's id, the entries of others that have to stay.
	theirs map[string][]string
}

func newModel(t *rapid.T, cloud *cloudtest.Cloud) *model {
	m := &model{
		t: t, cloud: cloud, groups: map[string][]string{}, tags: map[string][]string{}, rules: map[string][]string{},
		wantedSince: map[[2]string]time.Time{}, theirs: map[string][]string{},
		stray: cloud.Create(cloudtest.SecurityGroup, "{name: stray}"), balancers: cloud.Create(cloudtest.SecurityGroup, "{name: lb-sg-theirs}"),
	}
	m.controller = start(t, cloud, "model", engine.Timing{}.WithDefaults())
	m.injectFault(nil)
	m.declareNetwork()
	m.declare("Flavor", "small", `{managementPolicy: unmanaged, import: {filter: {name: small}}}`)
	m.declare("Image", "os", `{managementPolicy: unmanaged, import: {filter: {name: lab-image}}}`)
	for _, name := range modelGroups {
		m.declareRules(name, nil)
	}
	for _, name := range modelVolumes {
		m.declare("Volume", name, `{resource: {size: 1}}`)
	}
	m.declarePort("p", []string{"a"}, nil)
	m.declareServer([]string{"p"})
	m.declareMembers(1, []string{"a"})
	return m
}

func (m *model) moves() map[string]func(*rapid.T) {
	one := func(t *rapid.T, label string, among []string) string { return rapid.SampledFrom(among).Draw(t, label) }
	some := func(t *rapid.T, label string, among ...string) []string {
		return rapid.SliceOfNDistinct(rapid.SampledFrom(among), 0, len(among), rapid.ID).Draw(t, label)
	}
	// onPort makes a change by hand to a port, if that exists just now.
	onPort := func(change func(*rapid.T, cloudtest.Resource)) func(*rapid.T) {
		return func(t *rapid.T) {
			if port, exists := m.port(one(t, "port", modelPorts)); exists {
				change(t, port)
			}
		}
	}
	setGroups := func(port cloudtest.Resource, ids ...string) {
		slices.Sort(ids)
		m.cloud.Update(port, "{security_groups: [%s]}", strings.Join(slices.Compact(ids), ", "))
	}
	return map[string]func(*rapid.T){
		"edit a port": func(t *rapid.T) {
			m.declarePort(one(t, "port", modelPorts), some(t, "groups", modelGroups...), some(t, "tags", "x", "y"))
		},
		"drop a port": func(t *rapid.T) { m.dropPort(one(t, "port", modelPorts)) },
		"edit rules": func(t *rapid.T) {
			m.declareRules(one(t, "group", modelGroups), some(t, "protocols", "tcp", "udp", "icmp"))
		},
		"edit the server": func(t *rapid.T) {
			m.declareServer(slices.DeleteFunc(some(t, "attached", slices.Concat(modelPorts, modelVolumes)...), func(name string) bool {
				return slices.Contains(modelPorts, name) && m.groups[name] == nil
			}))
		},
		"edit the instance group": func(t *rapid.T) {
			m.declareMembers(rapid.IntRange(0, 2).Draw(t, "size"), some(t, "groups", modelGroups...))
		},
		"claim a port": onPort(func(_ *rapid.T, port cloudtest.Resource) {
			m.claimed = port.ID()
			m.set(service("claimant", port))
		}),

		"clear a port's groups": onPort(func(_ *rapid.T, port cloudtest.Resource) {
			m.theirs[port.ID()] = slices.DeleteFunc(m.theirs[port.ID()], func(entry string) bool { return entry == m.balancers.Name() })
			setGroups(port)
		}),
		"add a stray group": onPort(func(_ *rapid.T, port cloudtest.Resource) {
			setGroups(port, append(port.Texts("security_groups"), m.stray.ID())...)
		}),
		"add a load balancer's group": onPort(func(_ *rapid.T, port cloudtest.Resource) {
			m.theirs[port.ID()] = append(m.theirs[port.ID()], m.balancers.Name())
			setGroups(port, append(port.Texts("security_groups"), m.balancers.ID())...)
		}),
		"add a tag": onPort(func(_ *rapid.T, port cloudtest.Resource) {
			m.theirs[port.ID()] = append(m.theirs[port.ID()], "theirs")
			m.cloud.Call(http.MethodPut, port.URL+"/tags/theirs", "")
		}),
		"take a port down": onPort(func(_ *rapid.T, port cloudtest.Resource) { m.cloud.Update(port, "{admin_state_up: false}") }),
		"delete a port":    onPort(func(_ *rapid.T, port cloudtest.Resource) { m.cloud.Delete(port) }),
		"delete a rule": func(t *rapid.T) {
			for _, group := range m.named(cloudtest.SecurityGroup, one(t, "group", modelGroups)) {
				if rules := group.Texts("security_group_rules.id"); len(rules) > 0 {
					m.cloud.Call(http.MethodDelete, m.cloud.URL(cloudtest.Rule)+"/"+rules[0], "")
				}
			}
		},

		"wait": func(t *rapid.T) {
			time.Sleep(rapid.SampledFrom([]time.Duration{time.Millisecond, time.Second, 5 * time.Second, 40 * time.Second}).Draw(t, "time"))
		},
		"restart": func(*rapid.T) { m.restart() },
		"crash": func(t *rapid.T) {
			m.crash(cloudtest.Instant{Nth: rapid.IntRange(1, 6).Draw(t, "write"), After: rapid.Bool().Draw(t, "after")})
		},
		"faults": func(t *rapid.T) {
			m.injectFault(cloudtest.OneIn(3, rapid.Uint64().Draw(t, "seed"), cloudtest.TransientFaultNames()...))
		},
		"stale lists": func(*rapid.T) { m.injectFault(cloudtest.Lagging(5 * time.Second)) },
		"calm":        func(*rapid.T) { m.injectFault(nil) },
	}
}

func (m *model) named(kind cloudtest.Kind, name string) []cloudtest.Resource {
	return slices.DeleteFunc(m.cloud.List(kind), func(r cloudtest.Resource) bool { return r.Name() != name })
}

// port lets the controller come to a wait first, so that what is read here still holds when it is changed.
func (m *model) port(name string) (cloudtest.Resource, bool) {
	synctest.Wait()
	if found := m.named(cloudtest.Port, name); len(found) > 0 {
		return found[0], true
	}
	return cloudtest.Resource{}, false
}

func (m *model) declareRules(group string, protocols []string) {
	m.rules[group] = protocols
	m.declare("SecurityGroup", group, `{resource: {rules: [%s]}}`, each("{ethertype: IPv4, protocol: %s}", protocols))
}

func (m *model) declarePort(name string, groups, tags []string) {
	m.want(name, groups)
	m.tags[name] = tags
	m.declare("Port", name, `{resource: {networkRef: net, securityGroupRefs: [%s], tags: [%s]}}`, each("%s", groups), each("%q", tags))
}

func (m *model) dropPort(name string) {
	if m.groups[name] != nil {
		m.declareServer(slices.DeleteFunc(m.attached, func(other string) bool { return other == name }))
		m.unwant(name)
		m.drop(engine.Key{Kind: "Port", Namespace: "default", Name: name})
	}
}

func (m *model) declareServer(attached []string) {
	m.attached = attached
	among := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(attached), func(name string) bool { return !slices.Contains(names, name) })
	}
	key := m.declare("Server", "db", `{resource: {flavorRef: small, imageRef: os, ports: [%s], volumes: [%s]}}`,
		each("{portRef: %s}", among(modelPorts)), each("{volumeRef: %s}", among(modelVolumes)))
	m.amend(key, func(root *engine.Root) { root.Consent = approvesDetaching })
}

// approvesDetaching approves nothing else that is risky, so the server is never replaced.
func approvesDetaching(act engine.Act) bool {
	detaches := act.Action == engine.Update && (act.Field == "ports" || act.Field == "volumes")
	return detaches || engine.Harmless(act)
}

func (m *model) declareMembers(size int, groups []string) {
	for i := 1; i <= 2; i++ {
		if name := fmt.Sprint("web-", i); i <= size {
			m.want(name, groups)
		} else {
			m.unwant(name)
		}
	}
	m.members = size
	m.declare("InstanceGroup", "web", `{minSize: %d, machineType: small, image: lab-image, subnetRefs: [net], securityGroupRefs: [%s]}`, size, each("%s", groups))
}

func each(format string, items []string) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, fmt.Sprintf(format, item))
	}
	return strings.Join(texts, ", ")
}

func (m *model) want(port string, groups []string) {
	var had []string
	if r, exists := m.port(port); exists {
		had = m.groupNames(r)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, group := range groups {
		if !slices.Contains(m.groups[port], group) && slices.Contains(had, group) {
			m.wantedSince[[2]string{port, group}] = time.Now()
		}
	}
	m.groups[port] = append([]string{}, groups...)
}

func (m *model) unwant(port string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.groups, port)
}

func (m *model) groupNames(port cloudtest.Resource) (names []string) {
	for _, group := range m.cloud.List(cloudtest.SecurityGroup) {
		if slices.Contains(port.Texts("security_groups"), group.ID()) {
			names = append(names, group.Name())
		}
	}
	return names
}

// injectFault replaces the fault that requests meet on their way. Behind it, watch sees what reaches the cloud.
func (m *model) injectFault(fault sandbox.Interceptor) {
	m.fault = fault
	m.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		watched := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { m.watch(w, r, cloud) })
		if fault == nil {
			watched(w, r)
		} else {
			fault(w, r, watched)
		}
	})
}

// inFlight is the longest that a write can still be tried after it was planned.
const inFlight = 2 * time.Minute

// watch notes each write that takes from a port a group that is wanted, and was when the write was planned.
func (m *model) watch(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
	if r.Method != http.MethodPut || path.Base(path.Dir(r.URL.Path)) != "ports" {
		cloud.ServeHTTP(w, r)
		return
	}
	groups := func() (name string, groups []string) {
		for _, port := range m.cloud.Query(cloudtest.Port, "id="+path.Base(r.URL.Path)) {
			return port.Name(), m.groupNames(port)
		}
		return "", nil
	}
	port, before := groups()
	cloud.ServeHTTP(w, r)
	still, after := groups()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, group := range before {
		if still != "" && !slices.Contains(after, group) && slices.Contains(m.groups[port], group) && time.Since(m.wantedSince[[2]string{port, group}]) > inFlight {
			m.losses = append(m.losses, port+" lost "+group)
		}
	}
}

// crash gives the controller a minute to get to the instant.
func (m *model) crash(at cloudtest.Instant) {
	dead := make(chan struct{})
	m.cloud.Proxy.CrashAt(at, func() { close(dead) })
	select {
	case <-dead:
	case <-time.After(time.Minute):
	}
	m.restart()
}

// restart hands the next controller nothing but what an API server would.
func (m *model) restart() {
	m.stop()
	fault, roots := m.fault, slices.Collect(maps.Values(m.roots))
	m.injectFault(nil)
	m.controller = start(m.t, m.cloud, "model", m.timing)
	m.injectFault(fault)
	for _, root := range roots {
		root.CreatePendingUntil = time.Now().Add(m.timing.CreationGracePeriod())
		m.set(root)
	}
}
