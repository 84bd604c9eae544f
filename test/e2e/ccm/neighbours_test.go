package ccm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestTwoClustersOfOneNameKeepTheirServicesApart(t *testing.T) {
	first := ccmtest.New(t)
	second := first.Neighbour()
	start := func(c *ccmtest.Cluster, node string) (ccmtest.Machine, ccmtest.Balancer) {
		machine := c.AddNode(node)
		configureBalancers(c, withGroups)
		c.Start()
		web := c.Expose("web", 80)
		awaitGroupsOn(c, machine, awaitOwnGroup(c, web).Name())
		return machine, c.AwaitServing("web", machine)
	}
	machine, ours := start(first, "first")
	first.Settle()
	whole := servedBy(first, "web", machine)

	_, theirs := start(second, "second")
	equal(t, "the second load balancer's name", theirs.Name(), ours.Name())
	equal(t, "the number of load balancers", len(first.Cloud.List(cloudtest.LoadBalancer)), 2)
	second.Remove("Service/web")

	listener := ours.Listeners["TCP 80"]
	ids := []string{
		ours.ID(), ours.FloatingIP.ID(), listener.ID(), listener.Pool.ID(), machine.Port.ID(),
		first.Cloud.Read(machine.Port).Text("security_groups"),
	}
	for _, r := range first.Periods(3) {
		if text := fmt.Sprint(r, r.Body); r.IsWrite() && slices.ContainsFunc(ids, func(id string) bool { return strings.Contains(text, id) }) {
			t.Errorf("a write touches what is the first cluster's: %s", text)
		}
	}
	equal(t, "the first cluster's Service", servedBy(first, "web", machine), whole)
	equal(t, "the second load balancer is there", first.Cloud.Exists(theirs.Resource), false)
}

func TestTheOperatorAndTheCloudControllerManagerNeverUndoEachOther(t *testing.T) {
	c := ccmtest.New(t)
	namespace := c.StartOperator()
	key := func(kind, name string) string { return kind + "/" + namespace + "/" + name }
	var declared []string
	declare := func(kind, name, spec string, args ...any) {
		declared = append(declared, key(kind, name))
		c.Create(key(kind, name), "{spec: {cloudCredentialsRef: {secretName: cloud, cloudName: test}, "+spec+"}}", args...)
	}
	awaitOperator := func() {
		for _, key := range declared {
			c.Await(key, ccmtest.State{Words: "ready", Holds: func(o ccmtest.Object) bool {
				return slices.ContainsFunc(o.Objects("status.conditions"), func(condition cloudtest.JSON) bool {
					return condition.Text("type") == "Ready" && condition.Text("status") == "True" &&
						condition.Text("observedGeneration") == o.Text("metadata.generation")
				})
			}})
		}
	}
	const rule = "{direction: ingress, ethertype: IPv4, protocol: tcp, portRange: {min: %d, max: %[1]d}, remoteIPPrefix: 192.0.2.0/24}"
	c.Create(key("Secret", "cloud"), "{stringData: {clouds.yaml: %q}}", c.Cloud.CloudsYAML())
	declare("Network", "nodes", "managementPolicy: unmanaged, import: {id: %q}", c.Network.ID())
	declare("SecurityGroup", "nodes", "resource: {rules: ["+rule+"]}", 22)
	declare("SecurityGroup", "extra", "resource: {}")
	declare("Port", "with", "resource: {networkRef: nodes, securityGroupRefs: [nodes]}")
	declare("Port", "without", "resource: {networkRef: nodes, securityGroupRefs: [extra]}")
	awaitOperator()

	group := c.Cloud.Named(cloudtest.SecurityGroup, "nodes")
	with, without := c.BootOn("with", c.Cloud.Named(cloudtest.Port, "with")), c.BootOn("without", c.Cloud.Named(cloudtest.Port, "without"))
	c.Register("with")
	c.Register("without")
	configureBalancers(c, withNodeGroup(group))
	c.Start()

	// agree waits for a state of the cloud, and checks that both controllers leave it so.
	agree := func(rules, onWith, onWithout []string) {
		t.Helper()
		awaitRules(c, group, rules...)
		awaitGroupsOn(c, with, onWith...)
		awaitGroupsOn(c, without, onWithout...)
		awaitOperator()
		c.Settle()
		equal(t, "the writes once all is done", ccmtest.Writes(c.Periods(8)), nil)
		equal(t, "the Events of repair", slices.Concat(c.Events("", "Repaired"), c.Events("", "DriftRepaired")), nil)
	}
	web := c.Expose("web", 80)
	c.AwaitServing("web", with, without)
	own, nodePort := ownGroupName(web), opening("tcp", web.NodePort(80), ccmtest.CIDR)
	agree([]string{opening("tcp", "22", "192.0.2.0/24"), nodePort}, []string{"nodes"}, []string{"extra", own})

	t.Log("Both change the same group and the same ports at once.")
	c.Patch(key("SecurityGroup", "nodes"), "{spec: {resource: {rules: ["+rule+"]}}}", 2222)
	c.Patch(key("Port", "with"), "{spec: {resource: {securityGroupRefs: [nodes, extra]}}}")
	c.Patch(key("Port", "without"), "{spec: {resource: {securityGroupRefs: [], description: changed}}}")
	web = c.Patch("Service/web", "{spec: {ports: %s}}", ccmtest.Ports(80, 443))
	c.AwaitServing("web", with, without)
	ssh := opening("tcp", "2222", "192.0.2.0/24")
	agree([]string{ssh, nodePort, opening("tcp", web.NodePort(443), ccmtest.CIDR)}, []string{"nodes", "extra"}, []string{own})

	c.Remove("Service/web")
	agree([]string{ssh}, []string{"nodes", "extra"}, nil)
}
