package loop

import (
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const servingBalancer = `{resource: {subnetRef: net, provider: %s, listeners: [{protocol: TCP, port: 80, pool: {
  members: [{address: 10.9.0.5, port: 80, weight: 2, subnetRef: net}], monitor: {type: TCP, delay: 5, timeout: 3, maxRetries: 1}}}]}}`

func TestIdleLoadBalancersCostFourListsAndAMemberEditedByHandIsStillSeen(t *testing.T) {
	t.Parallel()
	cloud := cloudtest.New(t, cloudtest.Member)
	c := start(t, cloud, "idle", quick())
	c.declareNetwork()
	c.declare("LoadBalancer", "a", servingBalancer, "amphora")
	c.declare("LoadBalancer", "b", servingBalancer, "ovn")
	c.awaitSettled()

	cloud.Eventually("a period reads only the four lists", func() bool {
		cloud.Proxy.Drain()
		time.Sleep(2 * c.timing.ResyncPeriod)
		var read []string
		for _, r := range cloud.Proxy.Drain() {
			if strings.Contains(r.Path, "/lbaas/") {
				read = append(read, path.Base(r.Path))
			}
		}
		slices.Sort(read)
		return slices.Equal(slices.Compact(read), []string{"healthmonitors", "listeners", "loadbalancers", "pools"})
	})
	// The second edit tends to fall into the same second as the repair of the first.
	for _, pool := range cloud.List(cloudtest.Pool) {
		member := cloud.Members(pool)[0]
		for range 2 {
			cloud.Update(member, "{weight: 9}")
			cloud.Await(member, "weight", "2")
			c.awaitSettled()
		}
	}
}

func TestListenersThatAreClaimedSurviveTheHolderAndAreRemovedWithTheirRoot(t *testing.T) {
	t.Parallel()
	cloud := cloudtest.New(t, cloudtest.Member)
	holder := start(t, cloud, "holder", quick())
	holder.declareNetwork()
	// The description is so long that the claim's records have to go into tags.
	room := strings.Repeat("x", 255-len(" [plumb1:holder:default:LoadBalancer:web]")-22)
	holder.declare("LoadBalancer", "web", `{resource: {subnetRef: net, provider: amphora, description: %s, listeners: [{protocol: TCP, port: 80}]}}`, room)
	holder.awaitSettled()
	before := cloud.Named(cloudtest.LoadBalancer, "web")
	ports := func() (ports []string) {
		for _, listener := range cloud.List(cloudtest.Listener) {
			ports = append(ports, listener.Text("protocol_port"))
		}
		slices.Sort(ports)
		return ports
	}

	root := engine.Root{Key: engine.Key{Kind: "Service", Namespace: "default", Name: "guest"}, Kinds: []string{"LoadBalancer"}}
	root.Wants = []engine.Want{{
		Key: engine.Key{Kind: "LoadBalancer", Namespace: "default", Name: "guest"}, Mode: engine.Claim, Locator: engine.Locate(engine.Listed, before.ID()),
		Spec: api.LoadBalancerResource{Tags: []string{"guest"}, SerialAPICalls: true, Listeners: []api.Listener{
			{Protocol: "TCP", Port: 81, Pool: &api.Pool{MemberPort: 80, Members: []api.Member{{Address: "10.9.0.5"}}}},
		}},
	}}
	claimant := start(t, cloud, "guests", quick())
	claimant.set(root)
	claimant.awaitSettled()
	if writes := claimant.writes(); slices.ContainsFunc(writes, func(w string) bool { return strings.HasPrefix(w, "PUT") && strings.HasSuffix(w, "/members") }) {
		t.Errorf("a claim that asks for serial calls sent a batch: %q", writes)
	}
	holder.staysQuiet()
	if got := ports(); !slices.Equal(got, []string{"80", "81"}) || len(cloud.Members(cloud.List(cloudtest.Pool)[0])) != 1 {
		t.Fatalf("the listeners are on %q, want the holder's and the claimed one with its member", got)
	}

	claimant.stop()
	claimant = start(t, cloud, "guests", quick())
	root.Intent = engine.Deleted
	claimant.set(root)
	claimant.awaitSettled()
	after := cloud.Read(before)
	if got := ports(); !slices.Equal(got, []string{"80"}) || len(cloud.List(cloudtest.Pool)) > 0 {
		t.Errorf("the listeners are on %q, want only the holder's and no pool", got)
	}
	for _, attribute := range []string{"description", "tags"} {
		if got, want := after.Text(attribute), before.Text(attribute); got != want {
			t.Errorf("%s is %q, want %q again", attribute, got, want)
		}
	}
}
