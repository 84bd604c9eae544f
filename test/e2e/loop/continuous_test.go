package loop

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const workers = `{minSize: %d, machineType: small, image: lab-image, subnetRefs: [net], securityGroupRefs: [base], additionalSecurityGroups: [%s]}`

func TestTheLoopConvergesWhileWantsAndTheCloudChangeUnderIt(t *testing.T) {
	t.Parallel()
	cloud := cloudtest.New(t, cloudtest.Member)
	extras := []string{"a", "b", "c"}
	for _, name := range extras {
		cloud.Create(cloudtest.SecurityGroup, `{name: %s}`, name)
	}
	stray := cloud.Create(cloudtest.SecurityGroup, `{name: stray}`)
	c := start(t, cloud, "test", quick())
	c.declare("InstanceGroup", "web", workers, 1, "")
	c.declare("SecurityGroup", "base", `{resource: {}}`)
	c.declareNetwork()
	c.awaitSettled()
	first, base := cloud.Named(cloudtest.Port, "web-1"), cloud.Named(cloudtest.SecurityGroup, "base")
	cloud.Proxy.Drain()

	var otherWriter sync.WaitGroup
	otherWriter.Go(func() {
		for i := range 12 {
			cloud.Update(first, []string{`{name: renamed, description: "%s %s"}`, `{security_groups: [%s, %s]}`}[i%2], base.ID(), stray.ID())
			time.Sleep(4 * c.timing.PollInterval)
		}
	})
	random := rand.New(rand.NewPCG(1, 2))
	for range 16 {
		c.declare("InstanceGroup", "web", workers, 1+random.IntN(3), strings.Join(extras[:random.IntN(4)], ", "))
		c.declare("SecurityGroup", "base", `{resource: {rules: [{ethertype: IPv4, protocol: tcp, portRange: {min: %[1]d, max: %[1]d}}]}}`, 1+random.IntN(3))
		time.Sleep(time.Duration(random.IntN(6)) * c.timing.PollInterval)
	}
	otherWriter.Wait()

	c.declare("InstanceGroup", "web", workers, 2, "b")
	c.declare("SecurityGroup", "base", `{resource: {rules: [{ethertype: IPv4, protocol: udp}]}}`)
	cloud.Eventually("the first port has its name back", func() bool { return cloud.Read(first).Name() == "web-1" })
	c.awaitSettled()
	c.awaitGroups("web-1", "b", "base")
	c.awaitGroups("web-2", "b", "base")
	c.awaitSettled()
	for _, r := range cloud.Proxy.Drain() {
		if body := fmt.Sprint(r.Body); strings.Contains(body, "security_groups:") && !strings.Contains(body, base.ID()) {
			t.Errorf("%s %s left out the group that was wanted throughout: %s", r.Method, r.Path, body)
		}
	}
	got := fmt.Sprint(len(cloud.List(cloudtest.Server)), len(cloud.List(cloudtest.Port)), cloud.Read(base).Texts("security_group_rules.protocol"))
	if want := "2 2 [udp]"; got != want {
		t.Errorf("servers, ports and rules are %s, want %s", got, want)
	}
	c.staysQuiet()

	c.drop(c.keys()...)
	c.awaitSettled()
	if left := cloud.Everything(); len(left) != len(extras)+1 {
		t.Errorf("left %v, want only the groups that were created by hand", left)
	}
}

func TestStatusFollowsALateTransitionWithoutWaitingForThePeriod(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", engine.Timing{PollInterval: quick().PollInterval, ResyncPeriod: time.Hour})
	c.declareNetwork()
	c.declare("Flavor", "small", `{managementPolicy: unmanaged, import: {filter: {name: small}}}`)
	c.declare("Image", "os", `{managementPolicy: unmanaged, import: {filter: {name: lab-image}}}`)
	port, volume := c.declare("Port", "extra", `{resource: {networkRef: net}}`), c.declare("Volume", "data", `{resource: {size: 1}}`)

	for _, step := range []struct{ attached, port, volume string }{
		{`ports: []`, "DOWN", "available"},
		{`ports: [{portRef: extra}], volumes: [{volumeRef: data}]`, "ACTIVE", "in-use"},
		{`ports: []`, "DOWN", "available"},
	} {
		c.amend(c.declare("Server", "db", `{resource: {flavorRef: small, imageRef: os, %s}}`, step.attached), approveAll)
		c.awaitSettled()
		c.await(port, step.port, func(r engine.Report) bool {
			return r.Changes[0].Observed.Status.(*api.PortResourceStatus).Status == step.port
		})
		c.await(volume, step.volume, func(r engine.Report) bool {
			return r.Changes[0].Observed.Status.(*api.VolumeResourceStatus).Status == step.volume
		})
	}
}

func TestAForgottenRootIsLeftAlone(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	gone := c.declare("Network", "gone", `{resource: {}}`)
	c.declare("Network", "kept", `{resource: {}}`)
	c.awaitSettled()
	c.forget(gone)
	c.staysQuiet()
	c.cloud.Named(cloudtest.Network, "gone")
}

func TestARootThatIsDroppedInMidCreateLeavesNothing(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	key, dropped := engine.Key{Kind: "Network", Namespace: "default", Name: "net"}, make(chan struct{})
	c.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost {
			c.drop(key)
			close(dropped)
			time.Sleep(3 * c.timing.PollInterval)
		}
		sandbox.DropReply(sandbox.Match("POST", "/networks"))(w, r, next)
	})
	c.declare("Network", "net", `{resource: {}}`)
	<-dropped
	c.awaitSettled()
	c.cloud.Proxy.Drain()
	if left := c.cloud.Everything(); len(left) > 0 {
		t.Errorf("the root was reported gone, and left %v", left)
	}
}

func TestWhatIsStillNeededOutlivesItsRoot(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	c.declareNetwork()
	group := c.declare("SecurityGroup", "base", `{resource: {}}`)
	port := c.declare("Port", "p", `{resource: {networkRef: net, securityGroupRefs: [base]}}`)
	c.awaitSettled()

	c.drop(group)
	c.awaitStatus(group, engine.Blocked, "still needed by Port/p")
	c.cloud.Update(c.cloud.Named(cloudtest.Port, "p"), `{security_groups: []}`)
	c.awaitGroups("p", "base")

	c.drop(port)
	c.awaitSettled()
	if left := c.cloud.List(cloudtest.SecurityGroup); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestAReplacementWaitsForConsentAndHoldsUpNoRepair(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	c.declareNetwork()
	c.awaitSettled()
	old := c.cloud.Named(cloudtest.Subnet, "net")

	subnet := c.declare("Subnet", "net", `{resource: {networkRef: net, ipVersion: 4, cidr: 10.8.0.0/24, tags: [urgent]}}`)
	c.cloud.Await(old, "tags", old.Text("tags")+" urgent")
	held := c.awaitStatus(subnet, engine.Held, "")
	c.staysQuiet()

	c.amend(subnet, func(root *engine.Root) { root.Consent = engine.Reviewed(held.Changes, engine.Approval{All: true}) })
	c.awaitSettled()
	if now := c.cloud.Named(cloudtest.Subnet, "net"); now.ID() == old.ID() || now.Text("cidr") != "10.8.0.0/24" {
		t.Errorf("the subnet is %v", now)
	}
}

func TestWhatVanishesIsRecreatedOnlyIfNothingIsLostOrOdd(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	volume := c.declare("Volume", "data", `{resource: {size: 1}}`)
	var networks []engine.Key
	for i := range 6 {
		networks = append(networks, c.declare("Network", fmt.Sprint("n", i), `{resource: {}}`))
	}
	c.awaitSettled()

	c.cloud.Delete(c.cloud.Named(cloudtest.Network, "n0"), c.cloud.Named(cloudtest.Volume, "data"))
	c.cloud.Eventually("the network is back", func() bool { return len(c.cloud.List(cloudtest.Network)) == 6 })
	c.awaitStatus(volume, engine.Held, "vanished")
	c.await(networks[0], "settled", engine.Report.Settled)

	// The loop must see them all vanish at once.
	var blind atomic.Bool
	blind.Store(true)
	c.cloud.Proxy.Intercept(sandbox.Fail(func(*http.Request) bool { return blind.Load() }, http.StatusBadGateway, 0))
	c.cloud.Proxy.Drain()
	c.cloud.Delete(c.cloud.List(cloudtest.Network)...)
	blind.Store(false)
	c.awaitStatus(networks[0], engine.Held, "6 of 6")
	c.staysQuiet()
	if made := c.cloud.Everything(); len(made) > 0 {
		t.Errorf("created %v", made)
	}
}

func TestUnknownNeverLeadsToACreateAndIsReported(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	network := c.declare("Network", "net", `{resource: {}}`)
	c.awaitSettled()
	c.writes()

	// A list that has lost it, and a proxy's page in place of Neutron's answer.
	c.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case r.Method != http.MethodGet:
			next.ServeHTTP(w, r)
		case strings.HasSuffix(r.URL.Path, "/networks"):
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(`{"networks": []}`))
		default:
			http.Error(w, "<html>Not Found</html>", http.StatusNotFound)
		}
	})
	c.await(network, "out of date", func(r engine.Report) bool { return r.Changes[0].OutOfDate && r.Changes[0].Observed != nil })
	c.cloud.Proxy.Intercept(nil)
	c.awaitSettled()
	if writes := c.writes(); len(writes) > 0 {
		t.Errorf("wrote %q", writes)
	}
}

func TestOfDuplicatesTheOneInUseStays(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	network := c.declare("Network", "net", `{resource: {}}`)
	c.awaitSettled()
	older := c.cloud.Named(cloudtest.Network, "net")

	c.amend(network, func(root *engine.Root) { root.Consent = func(engine.Act) bool { return false } })
	c.awaitSettled()
	duplicate := c.cloud.Create(cloudtest.Network, `{name: net, description: %q}`, older.Text("description"))
	c.cloud.Create(cloudtest.Subnet, `{network_id: %s, ip_version: 4, cidr: 10.7.0.0/24}`, duplicate.ID())
	c.await(network, "seeing the subnet", func(r engine.Report) bool {
		return slices.ContainsFunc(r.Changes, func(change *engine.Change) bool {
			return change.Action == engine.Delete && change.Observed.ID == older.ID()
		})
	})

	c.amend(network, func(root *engine.Root) { root.Consent = nil })
	c.awaitSettled()
	if kept := c.cloud.Named(cloudtest.Network, "net"); kept.ID() != duplicate.ID() {
		t.Errorf("kept %s, want %s", kept.ID(), duplicate.ID())
	}
}
