package ccm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const fallbackReason = "LoadBalancerSecurityGroupFallback"

// nodeGroup is a security group that the user keeps on the Nodes' ports.
type nodeGroup struct {
	cloudtest.Resource
	c *ccmtest.Cluster
	// own are the user's rules, in words.
	own []string
}

// newNodeGroup creates one named nodes, with the default egress rules, ICMP, and TCP 80 and 443 from anywhere.
func newNodeGroup(c *ccmtest.Cluster) nodeGroup {
	c.T.Helper()
	group := c.Cloud.Create(cloudtest.SecurityGroup, "{name: nodes, description: The user's own}")
	for _, rule := range []string{"icmp", "tcp, port_range_min: 80, port_range_max: 80", "tcp, port_range_min: 443, port_range_max: 443"} {
		c.Cloud.Create(cloudtest.Rule, "{security_group_id: %q, direction: ingress, remote_ip_prefix: 0.0.0.0/0, protocol: %s}", group.ID(), rule)
	}
	return nodeGroup{c.Cloud.Read(group), c, c.Rules(group)}
}

// awaitOpen waits until the group has the user's rules and just these besides.
func (g nodeGroup) awaitOpen(openings ...string) {
	g.c.T.Helper()
	awaitRules(g.c, g.Resource, slices.Concat(g.own, openings)...)
}

// checkAsItWas checks that the group has just the rules that it began with, and not ones that were recreated.
func (g nodeGroup) checkAsItWas() {
	g.c.T.Helper()
	now := g.c.Cloud.Read(g.Resource)
	for _, path := range []string{"name", "description", "tags", "security_group_rules.id"} {
		equal(g.c.T, path+" of the user's group", now.Texts(path), g.Texts(path))
	}
}

// opening is an ingress rule for one port, as [ccmtest.Cluster.Rules] words it.
func opening(protocol, port, from string) string {
	return fmt.Sprintf("ingress IPv4 %s %s %s", protocol, port, from)
}

func awaitRules(c *ccmtest.Cluster, group cloudtest.Resource, want ...string) {
	c.T.Helper()
	ccmtest.Becomes(c, "the rules of "+group.Name(), func() []string { return c.Rules(group) }, slices.Sorted(slices.Values(want)))
}

func awaitGroupsOn(c *ccmtest.Cluster, machine ccmtest.Machine, want ...string) {
	c.T.Helper()
	ccmtest.Becomes(c, "the groups on "+machine.Name, func() []string { return c.GroupsOn(machine) }, slices.Sorted(slices.Values(want)))
}

// awaitAddress is for tests that expect no warning, since a Service gets one while no Node has an address.
func awaitAddress(c *ccmtest.Cluster, machine ccmtest.Machine) {
	c.T.Helper()
	ccmtest.Becomes(c, "the addresses of "+machine.Name, func() []string { return c.Get("Node/" + machine.Name).Addresses() },
		[]string{"InternalIP " + machine.Address, "Hostname " + machine.Name})
	c.Periods(2)
}

func groupNames(c *ccmtest.Cluster) (names []string) {
	c.T.Helper()
	for _, group := range c.Cloud.List(cloudtest.SecurityGroup) {
		names = append(names, group.Name())
	}
	slices.Sort(names)
	return names
}

func ownGroupName(service ccmtest.Object) string {
	return "lb-sg-" + service.Text("metadata.uid") + "-default-" + service.Text("metadata.name")
}

// awaitOwnGroup waits until a Service has a group of its own, which opens just its NodePort for port 80 to the subnet.
func awaitOwnGroup(c *ccmtest.Cluster, service ccmtest.Object) cloudtest.Resource {
	c.T.Helper()
	name := ownGroupName(service)
	c.Eventually("there is a group "+name, func() bool { return slices.Contains(groupNames(c), name) })
	group := c.Cloud.Named(cloudtest.SecurityGroup, name)
	awaitRules(c, group, opening("tcp", service.NodePort(80), ccmtest.CIDR))
	return group
}

// configureBalancers writes a cloud.conf that names the subnet, and has these lines too under [LoadBalancer].
func configureBalancers(c *ccmtest.Cluster, lines ...string) {
	c.T.Helper()
	c.Configure("[LoadBalancer]\nsubnet-id=%s\n%s", c.Subnet.ID(), strings.Join(lines, "\n"))
}

// Lines for configureBalancers.
const (
	withGroups   = "manage-security-groups=true"
	withMonitors = "create-monitor=true"
	withOVN      = "lb-provider=ovn\nlb-method=SOURCE_IP_PORT"
)

// withQuickProvider is for tests to which the provider makes no difference. An amphora takes minutes on a busy lab.
var withQuickProvider = ccmtest.LabOrSandbox(withOVN, "")

func withNodeGroup(group cloudtest.Resource) string {
	return withGroups + "\nnode-security-group=" + group.ID()
}

func TestWithOVNTheNodeGroupOpensNodePortsToTheSourceRanges(t *testing.T) {
	c := ccmtest.New(t)
	group := newNodeGroup(c)
	machine := c.AddNode("n1", group.Resource)
	configureBalancers(c, withOVN, withMonitors, withNodeGroup(group.Resource))
	c.Start()
	awaitAddress(c, machine)

	web := c.Create("Service/web", `{spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}],
  loadBalancerSourceRanges: [192.0.2.0/24, 198.51.100.0/24]}}`)
	port, health := web.NodePort(80), opening("tcp", web.Text("spec.healthCheckNodePort"), ccmtest.CIDR)
	equal(t, "the provider", c.AwaitServing("web", machine).Text("provider"), "ovn")
	group.awaitOpen(health, opening("tcp", port, "192.0.2.0/24"), opening("tcp", port, "198.51.100.0/24"))
	ccmtest.Becomes(c, "the monitor", func() string {
		return c.Balancer("web").Listeners["TCP 80"].Monitor.Text("provisioning_status")
	}, "ACTIVE")

	c.Patch("Service/web", `{spec: {loadBalancerSourceRanges: null}}`)
	group.awaitOpen(health, opening("tcp", port, "any"))
	c.Settle()
	equal(t, "the project's groups", groupNames(c), []string{"nodes"})
	equal(t, "the warnings", c.Warnings("Service/web"), nil)

	c.Remove("Service/web")
	group.checkAsItWas()
}

func TestServicesShareTheNodeGroupAndLeaveAUsersRuleForTheirPort(t *testing.T) {
	c := ccmtest.New(t)
	group := newNodeGroup(c)
	c.AddNode("n1", group.Resource)
	first, second := c.Expose("first", 80, 443), c.Expose("second", 80)
	theirs := c.Cloud.Create(cloudtest.Rule, "{security_group_id: %q, direction: ingress, protocol: tcp, port_range_min: %s, port_range_max: %[2]s, remote_ip_prefix: %s}",
		group.ID(), first.NodePort(443), ccmtest.CIDR)
	group.own = c.Rules(group.Resource)
	configureBalancers(c, withNodeGroup(group.Resource))
	c.Start()
	group.awaitOpen(opening("tcp", first.NodePort(80), ccmtest.CIDR), opening("tcp", second.NodePort(80), ccmtest.CIDR))

	c.Remove("Service/first")
	c.Settle()
	group.awaitOpen(opening("tcp", second.NodePort(80), ccmtest.CIDR))
	equal(t, "the user's rule is there", c.Cloud.Exists(theirs), true)
}

func TestWithoutANodeGroupEachServiceHasItsOwnOnItsMembersPorts(t *testing.T) {
	c := ccmtest.New(t)
	group := newNodeGroup(c)
	machines := []ccmtest.Machine{c.AddNode("n1", group.Resource), c.AddNode("n2", group.Resource)}
	bystander := c.Boot("not-a-node", group.Resource)
	configureBalancers(c, withGroups)
	c.Start()

	web, shop := c.Expose("web", 80), c.Expose("shop", 80)
	webs, shops := awaitOwnGroup(c, web), awaitOwnGroup(c, shop)
	says(t, "the description", webs.Text("description"), "Security Group for default/web Service LoadBalancer in cluster kubernetes")
	for _, machine := range machines {
		awaitGroupsOn(c, machine, "nodes", webs.Name(), shops.Name())
	}
	equal(t, "the groups on another server's port", c.GroupsOn(bystander), []string{"nodes"})

	c.Remove("Service/web")
	equal(t, "the project's groups", groupNames(c), []string{shops.Name(), "nodes"})
	for _, machine := range machines {
		equal(t, "the groups on "+machine.Name, c.GroupsOn(machine), []string{shops.Name(), "nodes"})
	}
	group.checkAsItWas()
}

func TestAMemberThatLacksTheNodeGroupGetsTheServicesOwn(t *testing.T) {
	c := ccmtest.New(t)
	group := newNodeGroup(c)
	with, without := c.AddNode("with", group.Resource), c.AddNode("without")
	configureBalancers(c, withNodeGroup(group.Resource))
	c.Start()

	web := c.Expose("web", 80)
	c.AwaitServing("web", with, without)
	awaitGroupsOn(c, without, awaitOwnGroup(c, web).Name())
	group.awaitOpen(opening("tcp", web.NodePort(80), ccmtest.CIDR))
	equal(t, "the Event's type", c.AwaitEvent("Service/web", fallbackReason, without.Port.ID()).Type, "Warning")
	c.Settle()
	equal(t, "the groups on the port that has the node group", c.GroupsOn(with), []string{"nodes"})

	c.Remove("Service/web")
	equal(t, "the project's groups", groupNames(c), []string{"nodes"})
	group.checkAsItWas()
}

func TestWhenTheNodeGroupIsDeletedServicesFallBackOnTheirOwn(t *testing.T) {
	c := ccmtest.New(t)
	group := newNodeGroup(c)
	machine := c.AddNode("n1", group.Resource)
	configureBalancers(c, withNodeGroup(group.Resource))
	controller := c.Start()
	web := c.Expose("web", 80)
	group.awaitOpen(opening("tcp", web.NodePort(80), ccmtest.CIDR))

	c.Cloud.Update(machine.Port, "{security_groups: []}")
	c.Cloud.Delete(group.Resource)
	awaitGroupsOn(c, machine, awaitOwnGroup(c, web).Name())
	equal(t, "the Event's type", c.AwaitEvent("Service/web", fallbackReason, group.ID()).Type, "Warning")

	t.Log("A controller starts on a file that names the group which is gone.")
	controller.Stop()
	c.Start()
	shop := c.Expose("shop", 80)
	c.AwaitServing("shop", machine)
	awaitGroupsOn(c, machine, ownGroupName(web), awaitOwnGroup(c, shop).Name())
	c.AwaitEvent("Service/shop", fallbackReason, group.ID())
	c.Remove("Service/web", "Service/shop")
	equal(t, "the project's groups", groupNames(c), nil)
}

func TestAServiceKeepsItsOwnGroupWhenANodeGroupIsNamed(t *testing.T) {
	c := ccmtest.New(t)
	group := newNodeGroup(c)
	machine := c.AddNode("n1", group.Resource)
	configureBalancers(c, withGroups)
	controller := c.Start()
	old := c.Expose("old", 80)
	own := awaitOwnGroup(c, old)
	awaitGroupsOn(c, machine, "nodes", own.Name())
	controller.Stop()

	configureBalancers(c, withNodeGroup(group.Resource))
	c.Start()
	recent := c.Expose("recent", 80)
	c.AwaitServing("recent", machine)
	c.Settle()
	group.awaitOpen(opening("tcp", recent.NodePort(80), ccmtest.CIDR))
	equal(t, "the old Service's group", awaitOwnGroup(c, old).ID(), own.ID())
	equal(t, "the groups on the port", c.GroupsOn(machine), []string{own.Name(), "nodes"})
}

func TestWithOVNANodeComesAndGoesWithNoRuleMissing(t *testing.T) {
	c := ccmtest.New(t)
	stays := c.AddNode("stays")
	configureBalancers(c, withOVN, withGroups)
	c.Start()
	web := c.Create("Service/web", `{spec: {type: LoadBalancer, ports: [{port: 80}], loadBalancerSourceRanges: [192.0.2.0/24]}}`)
	c.AwaitServing("web", stays)
	awaitGroupsOn(c, stays, ownGroupName(web))
	awaitRules(c, c.Cloud.Named(cloudtest.SecurityGroup, ownGroupName(web)), opening("tcp", web.NodePort(80), "192.0.2.0/24"))
	c.Settle()

	visitor := c.AddNode("visitor")
	c.AwaitServing("web", stays, visitor)
	awaitGroupsOn(c, visitor, ownGroupName(web))
	c.Remove("Node/visitor")
	c.AwaitServing("web", stays)
	awaitGroupsOn(c, visitor)

	for _, write := range ccmtest.Writes(c.Periods(3)) {
		if !strings.Contains(write, "/members") && !strings.Contains(write, "/ports/"+visitor.Port.ID()) {
			t.Errorf("%s is about neither the pool's members nor the visitor's port", write)
		}
	}
}

func TestWithAnEmptyProviderTheCloudChooses(t *testing.T) {
	for _, provider := range []string{"amphora", "ovn"} {
		t.Run(provider, func(t *testing.T) {
			if ccmtest.LabOrSandbox(provider == "ovn", false) {
				t.Skip("the lab's default provider is amphora")
			}
			c := ccmtest.New(t, func(o *sandbox.Options) { o.DefaultProvider = provider })
			group := newNodeGroup(c)
			machine := c.AddNode("n1", group.Resource)
			configureBalancers(c, `lb-provider=""`, withMonitors, withNodeGroup(group.Resource))
			c.Start()
			awaitAddress(c, machine)

			web := c.Create("Service/web", `{spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}], loadBalancerSourceRanges: [192.0.2.0/24]}}`)
			equal(t, "the provider", c.AwaitServing("web", machine).Text("provider"), provider)
			source := map[string]string{"amphora": ccmtest.CIDR, "ovn": "192.0.2.0/24"}[provider]
			group.awaitOpen(opening("tcp", web.Text("spec.healthCheckNodePort"), ccmtest.CIDR), opening("tcp", web.NodePort(80), source))
			c.Settle()
			equal(t, "the monitor", c.Balancer("web").Listeners["TCP 80"].Monitor.Text("type"), map[string]string{"amphora": "HTTP", "ovn": "TCP"}[provider])
			equal(t, "the warnings", c.Warnings("Service/web"), nil)
		})
	}
}
