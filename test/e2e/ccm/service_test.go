package ccm

import (
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestAnAnnotationThatCannotBeReadIsWarnedOfAndTheDefaultHolds(t *testing.T) {
	c := ccmtest.New(t)
	machine := c.AddNode("n1")
	c.Start()
	c.Create("Service/web", `{metadata: {annotations: {%[1]sconnection-limit: many, %[1]senable-health-monitor: "True", %[1]slb-method: FASTEST,
		%[1]stimeout-client-dta: "1"}}, spec: {type: LoadBalancer, ports: [{port: 80}]}}`, ccmtest.Prefix)
	l := c.AwaitServing("web", machine).Listeners["TCP 80"]
	equal(t, "the settings", []string{l.Text("connection_limit"), l.Monitor.ID(), l.Pool.Text("lb_algorithm"), l.Text("timeout_client_data")},
		[]string{"-1", "", "ROUND_ROBIN", "50000"})
	c.AwaitWarning("Service/web", "connection-limit", "whole number")
	c.AwaitWarning("Service/web", "enable-health-monitor", `exactly "true"`)
	c.AwaitEvent("Service/web", "LoadBalancerLbMethodUnknown", "FASTEST")
	c.AwaitWarning("Service/web", "did you mean "+ccmtest.Prefix+"timeout-client-data")

	// What has no safe default leaves the load balancer as it is, and the Service can still be deleted.
	c.Settle()
	c.Annotate("Service/web", ccmtest.Prefix+"class", "gold")
	c.AwaitWarning("Service/web", `no [LoadBalancerClass "gold"]`)
	equal(t, "the writes", ccmtest.Writes(c.Periods(2)), nil)
	equal(t, "the ingress", c.Get("Service/web").Ingress(), c.Balancer("web").FloatingIP.Text("floating_ip_address"))
	c.Remove("Service/web")
	equal(t, "what is left", leftBehind(c), nil)
}

func TestEachProtocolAffinityAndLocalTrafficArrive(t *testing.T) {
	c := ccmtest.New(t)
	c.AddNode("n1")
	configureBalancers(c, withMonitors, withGroups, "enable-ingress-hostname=true", "ingress-hostname-suffix=example.net")
	c.Start()
	c.Create("Service/dns", `{spec: {type: LoadBalancer, ports: [{name: t, port: 53}, {name: u, port: 53, protocol: UDP}, {name: s, port: 53, protocol: SCTP}]}}`)
	look := func() map[string]string {
		got := map[string]string{}
		for key, l := range c.Balancer("dns").Listeners {
			got[key] = strings.Join(strings.Fields(strings.Join([]string{
				l.Pool.Text("protocol"), l.Monitor.Text("type"), l.Monitor.Text("url_path"), l.Pool.Text("session_persistence.type"), ofMembers("monitor_port")(serviceView{listener: l}),
			}, " ")), " ")
		}
		return got
	}
	plain := map[string]string{"TCP 53": "TCP TCP", "UDP 53": "UDP UDP-CONNECT", "SCTP 53": "SCTP SCTP"}
	ccmtest.Becomes(c, "the listeners", look, plain)

	health := c.Patch("Service/dns", "{spec: {externalTrafficPolicy: Local, sessionAffinity: ClientIP}}").Text("spec.healthCheckNodePort")
	local := " HTTP /healthz SOURCE_IP " + health
	ccmtest.Becomes(c, "the listeners", look, map[string]string{"TCP 53": "TCP" + local, "UDP 53": "UDP" + local, "SCTP 53": "SCTP" + local})
	c.Patch("Service/dns", "{spec: {externalTrafficPolicy: Cluster, sessionAffinity: None, sessionAffinityConfig: null}}")
	ccmtest.Becomes(c, "the listeners", look, plain)

	c.Annotate("Service/dns", ccmtest.Prefix+"proxy-protocol", "v1")
	c.Await("Service/dns", ccmtest.Has("status.loadBalancer.ingress.hostname", c.Balancer("dns").FloatingIP.Text("floating_ip_address")+".example.net"))
}

func TestAnIPv6ServiceGetsIPv6MembersAndRulesAndNoFloatingIP(t *testing.T) {
	c := ccmtest.New(t)
	v6 := c.Cloud.Create(cloudtest.Subnet, `{network_id: %q, ip_version: 6, cidr: "fd00:40::/64"}`, c.Network.ID())
	c.BootOn("n1", c.Cloud.Create(cloudtest.Port, `{name: n1, network_id: %q, fixed_ips: [{subnet_id: %q}, {subnet_id: %q, ip_address: "fd00:40::11"}]}`,
		c.Network.ID(), c.Subnet.ID(), v6.ID()))
	c.Register("n1")
	c.Configure("[LoadBalancer]\n%s", withGroups)
	c.Start()
	nodePort := c.Create("Service/web", `{spec: {type: LoadBalancer, ipFamilies: [IPv6], ports: [{port: 80}]}}`).NodePort(80)
	service, b := c.Await("Service/web", ccmtest.Published), c.Balancer("web")
	equal(t, "the load balancer", []string{b.Text("vip_subnet_id"), b.Text("vip_address"), b.Listeners["TCP 80"].Members[0].Text("address")},
		[]string{v6.ID(), service.Ingress(), "fd00:40::11"})
	equal(t, "the floating IPs", c.Cloud.List(cloudtest.FloatingIP), nil)
	c.AwaitEvent("Service/web", "LoadBalancerForcedInternal")
	c.Settle()
	group := c.Cloud.Named(cloudtest.SecurityGroup, "lb-sg-"+service.Text("metadata.uid")+"-default-web")
	equal(t, "the rules", c.Rules(group), []string{"ingress IPv6 tcp " + nodePort + " fd00:40::/64"})
}

func TestBalancersThatVanishTogetherAreRecreatedOnlyWhenAsked(t *testing.T) {
	c := ccmtest.New(t)
	machine := c.AddNode("n1")
	first, names := c.Start(), strings.Fields("a b c d e")
	for _, name := range names {
		c.Expose(name, 80)
	}
	var balancers []cloudtest.Resource
	for _, name := range names {
		balancers = append(balancers, c.AwaitServing(name, machine).Resource)
	}
	first.Stop()
	c.Cloud.Delete(balancers...)

	c.Start()
	c.AwaitWarning("Service/a", "5 of 5", "plumb.dev/allow-disruption=true")
	c.Await("Service/b", ccmtest.Has("status.loadBalancer.ingress.ip", ""))
	equal(t, "the load balancers", c.Cloud.List(cloudtest.LoadBalancer), nil)
	c.Annotate("Service/a", "plumb.dev/allow-disruption", "true")
	c.AwaitServing("a", machine)
}

func TestAMistakeInASettingCutsNoTraffic(t *testing.T) {
	c := ccmtest.New(t)
	machine := c.AddNode("n1")
	other := c.Cloud.Create(cloudtest.Subnet, "{network_id: %q, ip_version: 4, cidr: 10.41.0.0/24}", c.Cloud.Create(cloudtest.Network, "{name: other}").ID())
	configureBalancers(c, withGroups)
	first := c.Start()
	c.Expose("web", 80)
	b := c.AwaitServing("web", machine)
	join(c, "api", b.ID(), 8080)
	address := c.Await("Service/api", ccmtest.Published).Ingress()
	c.Settle()
	groups := c.GroupsOn(machine)

	mine := c.Cloud.Create(cloudtest.SecurityGroup, "{name: mine}")
	rule := c.Cloud.Create(cloudtest.Rule, "{security_group_id: %q, direction: ingress, remote_group_id: %q}", mine.ID(), c.Cloud.Named(cloudtest.SecurityGroup, groups[0]).ID())
	c.Annotate("Service/web", ccmtest.Prefix+"node-selector", "teir=edge")
	c.AwaitWarning("Service/web", "no Node matches")
	c.Annotate("Service/api", ccmtest.Prefix+"load-balancer-id", "00000000-0000-4000-8000-000000000000")
	c.AwaitWarning("Service/api", b.ID()+" serves the Service")
	equal(t, "the writes", ccmtest.Writes(c.Periods(2)), nil)
	c.Unannotate("Service/web", ccmtest.Prefix+"node-selector")
	c.Annotate("Service/api", ccmtest.Prefix+"load-balancer-id", b.ID())

	c.Configure("[LoadBalancer]\nsubnet-id=%s\n%s", other.ID(), withGroups)
	c.AwaitWarning("Service/web", "subnet-id asks for")
	c.Settle()
	equal(t, "the Node's groups", c.GroupsOn(machine), groups)
	equal(t, "whether the user's rule that names the Service's group is there", c.Cloud.Exists(rule), true)

	c.Configure("[LoadBalancers]\nsubnet-id=%s\n%s", other.ID(), withGroups)
	first.AwaitLog("last good one stays", "no longer sets subnet-id")
	c.Configure("[LoadBalancer]\nsubnet-id=00000000-0000-4000-8000-000000000000\n%s", withGroups)
	first.AwaitLog("last good one stays", "subnet-id names no subnet")
	equal(t, "the writes", ccmtest.Writes(c.Periods(2)), nil)

	first.Stop()
	output, code := c.Run("--dry-run", "--once")
	equal(t, "the exit code of a dry run in which Services fail", code, 1)
	says(t, "the dry run", output, "Service/web: the project sees no subnet")
	c.Start("--owner=mistyped")
	c.AwaitWarning("Service/web", "--owner=")
	c.Periods(2)
	equal(t, "the address", c.Get("Service/web").Ingress(), address)
}

func TestAnInternalBalancerThatIsRecreatedKeepsItsAddress(t *testing.T) {
	c := ccmtest.New(t)
	machine := c.AddNode("n1")
	configureBalancers(c, "internal-lb=true")
	c.Start()
	c.Expose("first", 80)
	c.Await("Service/first", ccmtest.Published)
	c.Expose("web", 80)
	address := c.Await("Service/web", ccmtest.Published).Ingress()
	c.Remove("Service/first") // Its address is then the first that is free.
	old := c.Balancer("web")
	c.Cloud.Delete(old.Resource)
	c.Eventually("the Service names a new load balancer", func() bool { return c.Balancer("web").JSON != nil })
	equal(t, "the address", c.AwaitServing("web", machine).Text("vip_address"), address)
}
