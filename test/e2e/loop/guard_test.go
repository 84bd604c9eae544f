package loop

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"plumb.dev/plumb/internal/engine"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestAnObjectThatBecomesAnImportGivesUpAllItHadAndDeletesNothing(t *testing.T) {
	t.Parallel()
	for name, intent := range map[string]engine.Intent{"kept": engine.Wanted, "deleted at once": engine.Deleted} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
			c.declare("Network", "net", `{resource: {}}`)
			c.declare("Router", "edge", `{resource: {}}`)
			subnet := c.declare("Subnet", "net", `{resource: {networkRef: net, routerRef: edge, ipVersion: 4, cidr: 10.9.0.0/24}}`)
			c.awaitSettled()
			c.stop()
			before := len(c.cloud.Everything())

			c.declare("Subnet", "net", `{managementPolicy: unmanaged, import: {filter: {name: net}}}`)
			c.amend(subnet, func(root *engine.Root) { root.Intent = intent })
			if _, err := c.Settle(t.Context(), func(*engine.Plan) {}); err != nil {
				t.Fatal(err)
			}
			link := c.cloud.Named(cloudtest.Port, "net-subnet")
			if len(c.cloud.Everything()) != before || link.Text("device_id") == "" || link.Text("description") != "" {
				t.Errorf("left %v, with the interface %v; want it all, attached and unmarked", c.cloud.Everything(), link.JSON)
			}
		})
	}
}

func TestWhatHasChangedHandsSinceTheLastReadIsNotDeleted(t *testing.T) {
	t.Parallel()
	cloud := cloudtest.New(t, cloudtest.Member)
	seldom := engine.Timing{PollInterval: quick().PollInterval, ResyncPeriod: time.Hour}
	old := start(t, cloud, "old", seldom)
	volume := old.declare("Volume", "data", `{resource: {size: 1}}`)
	old.awaitSettled()

	heir := start(t, cloud, "heir", seldom)
	heir.stop()
	heir.declare("Volume", "data", `{resource: {size: 1}}`)
	heir.amend(volume, func(root *engine.Root) { root.AdoptFrom = "old" })
	if _, err := heir.Settle(t.Context(), func(*engine.Plan) {}); err != nil {
		t.Fatal(err)
	}

	old.writes()
	old.drop(volume)
	old.awaitSettled()
	if writes := old.writes(); len(writes) > 0 {
		t.Errorf("wrote %q", writes)
	}
}

func TestAFailingReadLiftsNoGuard(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	group := c.declare("SecurityGroup", "remote", `{resource: {}}`)
	network := c.declare("Network", "net", `{resource: {}}`)
	c.awaitSettled()
	c.cloud.Proxy.Intercept(sandbox.Fail(sandbox.Match("GET", "/routers"), http.StatusForbidden, 0))
	c.awaitStatus(c.declare("Router", "edge", `{resource: {externalGateways: [{networkRef: net}]}}`), engine.Unknown, "")

	c.drop(network, group)
	c.await(group, "gone", engine.Report.Settled)
	c.awaitStatus(network, engine.Blocked, "still needed by Router/edge")
	c.cloud.Named(cloudtest.Network, "net")
}

func TestAReplacementStartsOnlyWhenAllThatComesOfItIsAgreed(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	c.declareNetwork()
	const port = `{resource: {networkRef: net, addresses: [{subnetRef: net}]}}`
	a, b := c.declare("Port", "a", port), c.declare("Port", "b", port)
	c.awaitSettled()
	old := c.cloud.Named(cloudtest.Port, "a")

	subnet := c.declare("Subnet", "net", `{resource: {networkRef: net, ipVersion: 4, cidr: 10.8.0.0/24}}`)
	proposal := c.awaitStatus(subnet, engine.Held, "").Proposal
	var shown []string
	for _, change := range proposal {
		shown = append(shown, string(change.Action)+" "+change.Key.String())
	}
	if want := []string{"replace Subnet/net", "replace Port/a", "replace Port/b"}; !slices.Equal(shown, want) {
		t.Fatalf("proposed %q, want %q", shown, want)
	}

	agree := func(root *engine.Root) { root.Consent = engine.Reviewed(proposal, engine.Approval{All: true}) }
	c.amend(subnet, agree)
	c.amend(a, agree)
	c.awaitStatus(a, engine.Blocked, "Port/b")
	c.staysQuiet()
	if !c.cloud.Exists(old) {
		t.Fatal("a port was deleted for a replacement that could not be completed")
	}

	c.amend(b, agree)
	c.awaitSettled()
	if ip := c.cloud.Named(cloudtest.Port, "b").Text("fixed_ips.ip_address"); !strings.HasPrefix(ip, "10.8.") {
		t.Errorf("the port has %s", ip)
	}
}

func TestAStoppedMemberIsReplacedBeforeARunningOne(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	c.declareNetwork()
	const group = `{minSize: 2, machineType: small, image: %s, subnetRefs: [net]}`
	web := c.declare("InstanceGroup", "web", group, "lab-image")
	c.awaitSettled()
	stopped := c.cloud.Named(cloudtest.Server, "web-2")
	c.cloud.Call("POST", stopped.URL+"/action", `{os-stop: null}`)
	c.await(web, "seeing it stopped", func(r engine.Report) bool {
		return slices.ContainsFunc(r.Changes, func(change *engine.Change) bool { return change.Observed != nil && change.Observed.Stopped })
	})

	c.cloud.CreateImage("next")
	c.declare("InstanceGroup", "web", group, "next")
	c.writes()
	c.amend(web, func(root *engine.Root) { root.Consent = func(engine.Act) bool { return true } })
	c.awaitSettled()
	var order []string
	for _, r := range c.cloud.Proxy.Drain() {
		switch _, isDelete := r.Body["forceDelete"]; {
		case isDelete && strings.Contains(r.Path, stopped.ID()):
			order = append(order, "delete stopped")
		case isDelete:
			order = append(order, "delete")
		case r.IsWrite() && strings.HasSuffix(r.Path, "/servers"):
			order = append(order, "create")
		case r.IsWrite():
			order = append(order, r.String())
		}
	}
	if want := []string{"delete stopped", "create", "delete", "create"}; !slices.Equal(order, want) {
		t.Errorf("wrote %q, want %q", order, want)
	}
}

func TestARootIsNotGoneUntilTheServiceSaysSoOfWhatItRemembers(t *testing.T) {
	t.Parallel()
	cloud := cloudtest.New(t, cloudtest.Member)
	first := start(t, cloud, "test", quick())
	key := first.declare("Network", "net", `{resource: {}}`)
	first.awaitSettled()
	first.stop()

	cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodGet || !strings.HasSuffix(r.URL.Path, "/networks") {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"networks": []}`))
	})
	root := first.roots[key]
	root.Intent, root.Wants[0].LastID = engine.Deleted, cloud.Named(cloudtest.Network, "net").ID()
	second := start(t, cloud, "test", quick())
	second.set(root)
	second.awaitSettled()
	if left := cloud.Everything(); len(left) > 0 {
		t.Errorf("a list that lacked it was believed, which left %v", left)
	}
}

func TestAWantThatReturnsDuringAReleaseGetsANewResource(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.NewSandbox(t, cloudtest.Member), "test", quick())
	c.declare("Network", "public", `{managementPolicy: unmanaged, import: {filter: {name: public}}}`)
	const kept = `{managedOptions: {onDelete: detach}, resource: {floatingNetworkRef: public}}`
	address := c.declare("FloatingIP", "web", kept)
	c.awaitSettled()

	releasing, planned := make(chan struct{}), make(chan struct{})
	tell := sync.OnceFunc(func() { close(releasing) })
	c.cloud.Sandbox.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPut {
			tell()
			<-planned
		}
		next.ServeHTTP(w, r)
	})
	c.amend(address, func(root *engine.Root) { root.Wants, root.Kinds = nil, []string{"FloatingIP"} })
	<-releasing
	c.declare("FloatingIP", "web", kept)
	c.await(address, "planned", func(engine.Report) bool { return true })
	close(planned)
	c.cloud.Eventually("there is a second floating IP", func() bool { return len(c.cloud.List(cloudtest.FloatingIP)) == 2 })
}
