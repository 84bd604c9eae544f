package loop

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// service returns a root like a load balancer's: a group of its own, and claims that put it on ports.
func service(name string, ports ...cloudtest.Resource) engine.Root {
	key := func(kind, name string) engine.Key { return engine.Key{Kind: kind, Namespace: "default", Name: name} }
	root := engine.Root{Key: key("Service", name), Kinds: []string{"Port"}, Claims: engine.RecordedEntries}
	root.Wants = []engine.Want{{Key: key("SecurityGroup", name), Spec: api.SecurityGroupResource{}}}
	for _, port := range ports {
		root.Wants = append(root.Wants, engine.Want{
			Key: key("Port", name+":"+port.ID()), Mode: engine.Claim, Locator: engine.Locate(engine.Listed, port.ID()), Spec: api.PortResource{SecurityGroupRefs: []string{name}},
		})
	}
	return root
}

// opening returns a root that claims TCP rules in someone else's group.
func opening(name string, group cloudtest.Resource, ports ...int) engine.Root {
	var spec api.SecurityGroupResource
	for _, port := range ports {
		spec.Rules = append(spec.Rules, api.SecurityGroupRule{Ethertype: api.IPv4, Protocol: "tcp", PortRange: &api.PortRange{Min: port, Max: port}})
	}
	return engine.Root{Key: engine.Key{Kind: "Service", Namespace: "default", Name: name}, Claims: engine.RecordedEntries, Wants: []engine.Want{
		{Key: engine.Key{Kind: "SecurityGroup", Namespace: "default", Name: name + ":nodes"}, Mode: engine.Claim, Locator: engine.Locate(engine.Listed, group.ID()), Spec: spec},
	}}
}

func TestClaimsOnAPortSurviveItsHolderAndAreRemovedWithTheirRoot(t *testing.T) {
	t.Parallel()
	cloud := cloudtest.New(t, cloudtest.Member)
	holder := start(t, cloud, "nodes", quick())
	holder.declareNetwork()
	holder.declare("SecurityGroup", "base", `{resource: {}}`)
	holder.declare("Port", "node", `{resource: {networkRef: net, securityGroupRefs: [base]}}`)
	holder.awaitSettled()
	port := cloud.Named(cloudtest.Port, "node")

	claimant := start(t, cloud, "services", quick())
	claimant.set(service("web", port))
	claimant.set(service("api", port))
	holder.awaitGroups("node", "api", "base", "web")
	claimant.awaitSettled()
	holder.awaitSettled()
	holder.staysQuiet()

	// After a restart only the records say whose the groups are.
	claimant.stop()
	claimant = start(t, cloud, "services", quick())
	claimant.set(service("web"))
	holder.awaitGroups("node", "api", "base")
	claimant.set(service("api", port))
	claimant.drop(claimant.keys()...)
	claimant.awaitSettled()
	holder.awaitGroups("node", "base")
	if groups := cloud.List(cloudtest.SecurityGroup); len(groups) != 1 {
		t.Errorf("the groups are %v, want only the holder's", groups)
	}
	if got, want := cloud.Read(port).Text("description"), port.Text("description"); got != want {
		t.Errorf("the description is %q, want %q again", got, want)
	}
}

func TestClaimsMergeIntoOneWriteAndLeaveNoTrace(t *testing.T) {
	t.Parallel()
	cloud := cloudtest.New(t, cloudtest.Member)
	own := cloud.Create(cloudtest.SecurityGroup, `{name: own}`)
	network := cloud.Create(cloudtest.Network, `{name: net}`)
	port := cloud.Create(cloudtest.Port, `{name: node, network_id: %s, description: mine, security_groups: [%s]}`, network.ID(), own.ID())

	// Enough of them that their records overflow the description.
	c := start(t, cloud, "services", quick())
	want := []string{"own"}
	for i := range 18 {
		want = append(want, fmt.Sprintf("s%02d", i))
		c.set(service(want[i+1]))
	}
	c.awaitSettled()
	c.stop()
	for _, name := range want[1:] {
		c.set(service(name, port))
	}
	c.writes()
	if _, err := c.Settle(t.Context(), func(*engine.Plan) {}); err != nil {
		t.Fatal(err)
	}
	writes := c.writes()
	if len(writes) != 2 || !strings.HasSuffix(writes[1], port.ID()) || !slices.Equal(c.groupsOf("node"), want) {
		t.Errorf("wrote %q and got %q; want a tag of records, then one write to the port", writes, c.groupsOf("node"))
	}

	c.drop(c.keys()...)
	if _, err := c.Settle(t.Context(), func(*engine.Plan) {}); err != nil {
		t.Fatal(err)
	}
	if after := cloud.Read(port); after.Text("description") != "mine" || after.Text("tags") != "" || after.Text("security_groups") != own.ID() {
		t.Errorf("the port is left as %v", after)
	}
}

func TestClaimedRulesNeverTouchTheGroupsOwn(t *testing.T) {
	t.Parallel()
	cloud := cloudtest.New(t, cloudtest.Member)
	group := cloud.Create(cloudtest.SecurityGroup, `{name: nodes}`)
	http := cloud.Create(cloudtest.Rule, `{security_group_id: %s, direction: ingress, protocol: tcp, port_range_min: 80, port_range_max: 80}`, group.ID())
	before := cloud.Read(group).Text("security_group_rules.id")
	c := start(t, cloud, "services", quick())
	opens := func(want string) {
		t.Helper()
		c.awaitSettled()
		if got := cloud.Read(group).Text("security_group_rules.port_range_min"); got != want {
			t.Fatalf("the open ports are %q, want %q", got, want)
		}
	}

	web, api := opening("web", group, 80, 30001, 30002), opening("api", group, 30002)
	c.set(web)
	opens("30001 30002 80")
	c.set(api)
	c.awaitSettled()
	shared := cloud.Read(group).Texts("security_group_rules.id")
	c.drop(web.Key)
	opens("30002 80")
	for _, id := range cloud.Read(group).Texts("security_group_rules.id") {
		if !slices.Contains(shared, id) {
			t.Errorf("the rule that both wanted was recreated as %s, which interrupts traffic", id)
		}
	}
	c.forget(web.Key)
	c.drop(api.Key)
	opens("80")
	if after := cloud.Read(group); after.Text("security_group_rules.id") != before || after.Text("description") != "" {
		t.Errorf("the group is left as %v, want the rules %s", after.JSON, before)
	}

	// A claimant whose rule is refused holds up no other.
	c.set(opening("bad", group, 0))
	c.set(web)
	cloud.Await(group, "security_group_rules.port_range_min", "30001 30002 80")
	cloud.Delete(http)
	cloud.Await(group, "security_group_rules.port_range_min", "30001 30002 80")
}
