package ccm

import (
	"testing"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const rangedService = `{spec: {type: LoadBalancer, ports: [{port: 80}], loadBalancerSourceRanges: [192.0.2.0/24]}}`

func TestAnUnreadableRestrictionExposesNothingAndRemovesNoProtection(t *testing.T) {
	c := ccmtest.New(t)
	n1 := c.AddNode("n1")
	configureBalancers(c, "internal-lb=true", withGroups)
	controller := c.Start()
	group := awaitOwnGroup(c, c.Expose("web", 80))
	address := c.AwaitServing("web", n1).Text("vip_address")
	c.Settle()
	controller.Stop()

	configureBalancers(c, "internal-lb=ture", "manage-securty-groups=true")
	c.Start()
	c.AwaitEvent(processSelf, "ConfigError", "internal-lb")
	c.AwaitEvent(processSelf, "ConfigError", "manage-security-groups")
	c.Expose("new", 80)
	c.AwaitWarning("Service/new", "not published", "internal-lb")

	t.Log("The Service that was there still follows the Nodes.")
	n2 := c.AddNode("n2")
	c.AwaitServing("web", n1, n2)
	awaitGroupsOn(c, n2, group.Name())
	c.Settle()
	equal(t, "the groups on the first Node", c.GroupsOn(n1), []string{group.Name()})
	equal(t, "the floating IPs", len(c.Cloud.List(cloudtest.FloatingIP)), 0)
	equal(t, "the load balancers", len(c.Cloud.List(cloudtest.LoadBalancer)), 1)
	equal(t, "the address", c.Get("Service/web").Ingress(), address)

	t.Log("With the file corrected, an unrelated unknown key stops nothing.")
	configureBalancers(c, "internal-lb=true", withGroups, "colour=red")
	c.AwaitServing("new", n1, n2)
	equal(t, "the floating IPs", len(c.Cloud.List(cloudtest.FloatingIP)), 0)
}

func TestAnUnreadableRestrictionInAReloadExposesNothing(t *testing.T) {
	c := ccmtest.New(t)
	n1 := c.AddNode("n1")
	configureBalancers(c, withQuickProvider)
	c.Start()
	c.Expose("web", 80)
	address := c.AwaitServing("web", n1).FloatingIP.Text("floating_ip_address")
	c.Settle()

	configureBalancers(c, withQuickProvider, "internal-lb=ture")
	c.AwaitEvent(processSelf, "ConfigRejected", "internal-lb")
	c.AwaitWarning("Service/web", "keeps serving")
	c.Expose("new", 80)
	c.Patch("Service/web", "{spec: {ports: %s}}", ccmtest.Ports(80, 443))
	c.AwaitWarning("Service/new", "not published")
	c.AwaitWarning("Service/web", "443 would be newly exposed")
	equal(t, "the writes", ccmtest.Writes(c.Periods(2)), nil)
	equal(t, "the address", c.Get("Service/web").Ingress(), address)
	equal(t, "the reloads", len(c.Events(processSelf, "ConfigReloaded")), 0)

	configureBalancers(c, withQuickProvider)
	c.AwaitServing("new", n1)
	c.AwaitServing("web", n1)
}

func TestSourceRangesAreEnforcedOrTheServiceIsNotPublished(t *testing.T) {
	c := ccmtest.New(t)
	n1 := c.AddNode("n1")
	configureBalancers(c, withOVN)
	c.Start()
	c.Create("Service/guarded", rangedService)
	c.Expose("serving", 80)
	c.AwaitWarning("Service/guarded", "not published", "manage-security-groups=true")
	address := c.AwaitServing("serving", n1).FloatingIP.Text("floating_ip_address")

	t.Log("One that is serving stays, and follows the Nodes.")
	c.Patch("Service/serving", "{spec: {loadBalancerSourceRanges: [192.0.2.0/24]}}")
	c.AwaitEvent("Service/serving", "LoadBalancerSourceRangesIgnored", "open to all")
	wide := c.Cloud.Create(cloudtest.SecurityGroup, "{name: wide}")
	rule := c.Cloud.Create(cloudtest.Rule,
		"{security_group_id: %q, direction: ingress, protocol: tcp, port_range_min: 30000, port_range_max: 32767, remote_ip_prefix: 0.0.0.0/0}", wide.ID())
	n2 := c.AddNode("n2", wide)
	c.AwaitServing("serving", n1, n2)
	equal(t, "the address", c.Get("Service/serving").Ingress(), address)
	equal(t, "the load balancers", len(c.Cloud.List(cloudtest.LoadBalancer)), 1)

	t.Log("With managed groups, a Node whose other group opens the NodePort to all is no member.")
	configureBalancers(c, withOVN, withGroups)
	c.AwaitWarning("Service/guarded", rule.ID())
	c.AwaitServing("guarded", n1)
	guarded := c.Get("Service/guarded")
	awaitRules(c, c.Cloud.Named(cloudtest.SecurityGroup, ownGroupName(guarded)), opening("tcp", guarded.NodePort(80), "192.0.2.0/24"))
	c.Cloud.Delete(rule)
	c.AwaitServing("guarded", n1, n2)
}

func TestAFloatingIPThatWasKeptAndThenBroughtIsNotDeleted(t *testing.T) {
	c := ccmtest.New(t)
	n1 := c.AddNode("n1")
	kept := c.Cloud.Create(cloudtest.FloatingIP,
		"{floating_network_id: %q, description: Floating IP for Kubernetes external service default/old from cluster kubernetes}", c.Public.ID())
	configureBalancers(c, withQuickProvider)
	c.Start()
	c.Create("Service/web", "{spec: {type: LoadBalancer, ports: [{port: 80}], loadBalancerIP: %s}}", kept.Text("floating_ip_address"))
	equal(t, "the floating IP", c.AwaitServing("web", n1).FloatingIP.ID(), kept.ID())
	c.Settle()
	c.Remove("Service/web")
	equal(t, "whether the floating IP exists", c.Cloud.Exists(kept), true)
}
