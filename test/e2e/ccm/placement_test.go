package ccm

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// fixed is a setting that counts when a load balancer or its floating IP is created. Words in capitals stand for ids.
type fixed struct {
	annotation, value string
	// service names the Service that takes it.
	service string
	look    func(ccmtest.Balancer) string
	want    string
	// late is in the warning that a running load balancer gets.
	late string
}

func ofBalancer(path string) func(ccmtest.Balancer) string {
	return func(b ccmtest.Balancer) string { return b.Text(path) }
}

func floatingRange(b ccmtest.Balancer) string {
	address, _ := netip.ParseAddr(b.FloatingIP.Text("floating_ip_address"))
	return netip.PrefixFrom(address, 26).Masked().String()
}

var fixedSettings = []fixed{
	{"subnet-id", "FAR_SUBNET", "a", ofBalancer("vip_subnet_id"), "FAR_SUBNET", "subnet-id asks for"},
	{"flavor-id", "FLAVOR", "a", ofBalancer("flavor_id"), "FLAVOR", "flavor-id asks for"},
	{"availability-zone", "ZONE", "a", ofBalancer("availability_zone"), "ZONE", "availability-zone asks for"},
	{"floating-network-id", "OUTSIDE", "a", func(b ccmtest.Balancer) string { return b.FloatingIP.Text("floating_network_id") }, "OUTSIDE", "floating-network-id asks for"},
	{"floating-subnet-id", "BLUE", "a", floatingRange, "198.51.100.64/26", "floating subnet asks for"},
	{"network-id", "FAR_NETWORK", "b", ofBalancer("vip_network_id"), "FAR_NETWORK", "network-id asks for"},
	{"floating-subnet", "gre*", "b", floatingRange, "198.51.100.128/26", "floating subnet asks for"},
	{"port-id", "PORT", "c", ofBalancer("vip_port_id"), "PORT", "port-id asks for"},
	{"floating-subnet-tags", "&cheap,fast", "c", floatingRange, "198.51.100.64/26", "floating subnet asks for"},
	{"class", "far", "d", func(b ccmtest.Balancer) string { return b.Text("vip_subnet_id") + " " + floatingRange(b) }, "FAR_SUBNET 198.51.100.128/26", "subnet-id asks for"},
}

// elsewhere creates a second network behind a second external one. Of the subnets that gre* matches, the first is full.
func elsewhere(c *ccmtest.Cluster) *strings.Replacer {
	outside := c.Cloud.Admin.Create(cloudtest.Network, `{name: outside, "router:external": true, project_id: %q}`, c.Cloud.ProjectID)
	subnet := func(name, cidr string) cloudtest.Resource {
		return c.Cloud.Create(cloudtest.Subnet, "{name: %s, network_id: %q, ip_version: 4, cidr: %s, enable_dhcp: false}", name, outside.ID(), cidr)
	}
	grey := subnet("grey", "198.51.100.0/30")
	blue := subnet("blue", "198.51.100.64/26")
	subnet("green", "198.51.100.128/26")
	c.Cloud.Call(http.MethodPut, blue.URL+"/tags", "{tags: [cheap, fast]}")
	network := c.Cloud.Create(cloudtest.Network, "{name: far}")
	far := c.Cloud.Create(cloudtest.Subnet, "{network_id: %q, ip_version: 4, cidr: 10.42.0.0/24}", network.ID())
	c.Cloud.Create(cloudtest.FloatingIP, "{floating_network_id: %q, subnet_id: %q}", outside.ID(), grey.ID())
	router := c.Cloud.Create(cloudtest.Router, "{name: far, external_gateway_info: {network_id: %q}}", outside.ID())
	c.Cloud.Call(http.MethodPut, router.URL+"/add_router_interface", "{subnet_id: %q}", far.ID())
	return strings.NewReplacer("FAR_SUBNET", far.ID(), "FAR_NETWORK", network.ID(), "OUTSIDE", outside.ID(), "BLUE", blue.ID(),
		"PORT", c.Cloud.Create(cloudtest.Port, "{network_id: %q}", network.ID()).ID(), "FLAVOR", c.Cloud.BalancerFlavor(), "ZONE", c.Cloud.BalancerZone())
}

func TestEachFixedAnnotationPlacesANewBalancerAndWarnsOfALiveOne(t *testing.T) {
	c := ccmtest.New(t)
	ids := elsewhere(c)
	machine := c.AddNode("n1")
	// Which of two external networks is the first is left to chance when both are created within a second.
	c.Configure("[LoadBalancer]\nfloating-network-id=%s\n%s", c.Public.ID(), ids.Replace("[LoadBalancerClass \"far\"]\nsubnet-id=FAR_SUBNET\nfloating-network-id=OUTSIDE\nfloating-subnet=green"))
	c.Start()

	annotations := map[string]map[string]string{}
	for _, s := range fixedSettings {
		if annotations[s.service] == nil {
			annotations[s.service] = map[string]string{"floating-network-id": "OUTSIDE"}
		}
		annotations[s.service][s.annotation] = s.value
	}
	for service, given := range annotations {
		var pairs []string
		for name, value := range given {
			pairs = append(pairs, fmt.Sprintf("%s: %q", fullAnnotation(name), ids.Replace(value)))
		}
		c.Create("Service/"+service, "{metadata: {annotations: {%s}}, spec: {type: LoadBalancer, ports: [{port: 80}]}}", strings.Join(pairs, ", "))
	}
	c.Expose("live", 80)
	for _, s := range fixedSettings {
		equal(t, s.annotation, s.look(c.AwaitServing(s.service, machine)), ids.Replace(s.want))
		equal(t, "the warnings with "+s.annotation, c.Warnings("Service/"+s.service), nil)
	}

	c.AwaitServing("live", machine)
	c.Settle()
	count := func(phrase string) (n int32) {
		for _, event := range c.Events("Service/live", "LoadBalancerSettingIgnored") {
			if strings.Contains(event.Message, phrase) {
				n += event.Count
			}
		}
		return n
	}
	for _, s := range fixedSettings {
		before := count(s.late)
		c.Annotate("Service/live", fullAnnotation(s.annotation), ids.Replace(s.value))
		c.Eventually("a warning for "+s.annotation, func() bool { return count(s.late) > before })
		c.Unannotate("Service/live", fullAnnotation(s.annotation))
		equal(t, "the writes after "+s.annotation, ccmtest.Writes(c.Periods(1)), nil)
	}
}

func TestTheConfigPlacesABalancerAndChoosesHowItIsWritten(t *testing.T) {
	c := ccmtest.New(t)
	ids := elsewhere(c)
	machine := c.AddNode("n1")
	c.Configure("%s", ids.Replace("[LoadBalancer]\nnetwork-id=FAR_NETWORK\nflavor-id=FLAVOR\navailability-zone=ZONE\nfloating-network-id=OUTSIDE\n"+
		"floating-subnet-tags=fast\nprovider-requires-serial-api-calls=true\ncascade-delete=false"))
	c.Start()
	c.Expose("web", 80)
	b := c.AwaitServing("web", machine)
	equal(t, "the load balancer", []string{b.Text("vip_network_id"), b.Text("flavor_id"), b.Text("availability_zone"), floatingRange(b)},
		strings.Fields(ids.Replace("FAR_NETWORK FLAVOR ZONE 198.51.100.64/26")))
	c.Remove("Service/web")

	var writes []string
	for _, request := range c.Cloud.Proxy.Drain() {
		if request.IsWrite() {
			writes = append(writes, request.String())
		}
	}
	all := strings.Join(writes, "\n")
	says(t, "the writes", all, "/lbaas/listeners", "/lbaas/pools")
	for _, write := range writes {
		if strings.Contains(write, "cascade=true") || strings.HasPrefix(write, "PUT") && strings.Contains(write, "/members") {
			t.Errorf("the config rules out %s", write)
		}
	}
	equal(t, "the load balancers", c.Cloud.List(cloudtest.LoadBalancer), nil)
}
