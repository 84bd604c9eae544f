package ccm

import (
	"os"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const cleanupFinalizer = "service.kubernetes.io/load-balancer-cleanup"

// TestALegacyConfigServesNodesAndServices starts from a cloud.conf that once kept a cluster from starting.
func TestALegacyConfigServesNodesAndServices(t *testing.T) {
	c := ccmtest.New(t)
	group := newNodeGroup(c)
	machine := c.Boot("node-1", group.Resource)
	template, err := os.ReadFile("testdata/legacy-cloud.conf")
	must(t, err)
	c.WriteConfig(strings.NewReplacer(
		"@USER@", c.Cloud.Credentials.Username, "@PASSWORD@", c.Cloud.Credentials.Password, "@AUTH_URL@", c.Cloud.AuthURL(),
		"@PROJECT_ID@", c.Cloud.ProjectID, "@SUBNET_ID@", c.Subnet.ID(), "@GROUP_ID@", group.ID(),
	).Replace(string(template)))

	// A real kubelet takes root, which only the lab's tests may ask for.
	ccmtest.LabOrSandbox(c.StartKubelet, c.Register)(machine.Name)
	c.Await("Node/node-1", ccmtest.State{Words: "registered with the taint", Holds: func(o ccmtest.Object) bool {
		return slices.Contains(o.Texts("spec.taints.key"), ccmtest.Uninitialized)
	}})
	c.Start()

	node := c.Await("Node/node-1", ccmtest.Initialized)
	equal(t, "the provider id", node.Text("spec.providerID"), "openstack:///"+machine.Server.ID())
	equal(t, "the instance type", node.Label("node.kubernetes.io/instance-type"), "small")
	equal(t, "the zone", node.Label("topology.kubernetes.io/zone"), "az1")
	awaitAddress(c, machine)

	c.Expose("web", 80, 443)
	balancer, web := c.AwaitServing("web", machine), c.Get("Service/web")
	equal(t, "the name", balancer.Name(), "kube_service_kubernetes_default_web")
	equal(t, "the subnet", balancer.Text("vip_subnet_id"), c.Subnet.ID())
	equal(t, "the floating IP's network", balancer.FloatingIP.Text("floating_network_id"), c.Public.ID())
	equal(t, "the ingress", web.Ingress(), balancer.FloatingIP.Text("floating_ip_address"))
	equal(t, "the ingress mode", web.Text("status.loadBalancer.ingress.ipMode"), "VIP")
	equal(t, "the finalizers", web.Text("metadata.finalizers"), cleanupFinalizer)
	for key, listener := range balancer.Listeners {
		for field, want := range map[string]string{"type": "TCP", "delay": "10", "timeout": "2000", "max_retries": "3"} {
			equal(t, "the "+field+" of the monitor of "+key, listener.Monitor.Text(field), want)
		}
	}
	group.awaitOpen(opening("tcp", web.NodePort(80), ccmtest.CIDR), opening("tcp", web.NodePort(443), ccmtest.CIDR))

	t.Log("The rules follow the Service's ports, and take in its health check port.")
	web = c.Patch("Service/web", `{spec: {externalTrafficPolicy: Local, ports: [{name: p80, port: 80}, {name: dns, port: 53, protocol: UDP}]}}`)
	c.AwaitServing("web", machine)
	group.awaitOpen(opening("tcp", web.NodePort(80), ccmtest.CIDR), opening("udp", web.NodePort(53), ccmtest.CIDR),
		opening("tcp", web.Text("spec.healthCheckNodePort"), ccmtest.CIDR))
	c.Settle()
	equal(t, "the project's groups", groupNames(c), []string{"nodes"})
	equal(t, "the groups on the Node's port", c.GroupsOn(machine), []string{"nodes"})
	equal(t, "the warnings", c.Warnings("Service/web"), nil)

	t.Log("All that was created for the Service is deleted with it.")
	c.Remove("Service/web")
	group.checkAsItWas()
	equal(t, "the load balancers", c.Cloud.List(cloudtest.LoadBalancer), nil)
	equal(t, "the floating IPs", c.Cloud.List(cloudtest.FloatingIP), nil)
	equal(t, "the groups on the Node's port", c.GroupsOn(machine), []string{"nodes"})
}
