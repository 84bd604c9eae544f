package ccm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/controller/ccm/services/loadbalancer"
	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// live is a setting that changes a running load balancer, by an annotation, by a key of the config, or by either.
type live struct {
	annotation, key string
	// service names the Service that takes it: settings that exclude each other need one each.
	service string
	look    func(serviceView) string
	// unset is what look finds without the setting, and each step a value with what look then finds.
	unset string
	steps [2][2]string
	// unit follows a value in the config.
	unit string
}

// serviceView is a Service with one port, 80, as both sides have it.
type serviceView struct {
	ccmtest.Balancer
	ccmtest.Object
	listener ccmtest.Listener
}

func ofListener(path string) func(serviceView) string {
	return func(s serviceView) string { return s.listener.Text(path) }
}

func ofPool(path string) func(serviceView) string {
	return func(s serviceView) string { return s.listener.Pool.Text(path) }
}

func ofMonitor(path string) func(serviceView) string {
	return func(s serviceView) string { return s.listener.Monitor.Text(path) }
}

func ofMembers(path string) func(serviceView) string {
	return func(s serviceView) string {
		var values []string
		for _, member := range s.listener.Members {
			values = append(values, member.Text(path))
		}
		slices.Sort(values)
		return strings.Join(values, " ")
	}
}

// usersTags leaves out the tags that say whose a resource is.
func usersTags(of func(serviceView) cloudtest.Resource) func(serviceView) string {
	return func(s serviceView) string {
		tags := slices.DeleteFunc(of(s).Texts("tags"), func(tag string) bool {
			return strings.HasPrefix(tag, "plumb1") || strings.HasPrefix(tag, "kube_service_")
		})
		slices.Sort(tags)
		return strings.Join(tags, " ")
	}
}

func reachedThrough(s serviceView) string {
	switch s.Ingress() {
	case "":
		return "nothing"
	case s.FloatingIP.Text("floating_ip_address"):
		return "a floating IP"
	case s.Balancer.Text("vip_address"):
		if s.FloatingIP.JSON == nil {
			return "its own address"
		}
	}
	return s.Ingress()
}

func same(a, b string) [2][2]string { return [2][2]string{{a, a}, {b, b}} }

const internal = "service.beta.kubernetes.io/openstack-internal-load-balancer"

var (
	tagSteps     = [2][2]string{{"a, b", "a b"}, {"b,c", "b c"}}
	liveSettings = []live{
		{annotation: "connection-limit", look: ofListener("connection_limit"), unset: "-1", steps: same("100", "200")},
		{annotation: "timeout-client-data", look: ofListener("timeout_client_data"), unset: "50000", steps: same("1001", "1002")},
		{annotation: "timeout-member-data", look: ofListener("timeout_member_data"), unset: "50000", steps: same("2001", "2002")},
		{annotation: "timeout-member-connect", look: ofListener("timeout_member_connect"), unset: "5000", steps: same("3001", "3002")},
		{annotation: "timeout-tcp-inspect", look: ofListener("timeout_tcp_inspect"), unset: "0", steps: same("4001", "4002")},
		{
			annotation: "service.beta.kubernetes.io/load-balancer-source-ranges", look: ofListener("allowed_cidrs"),
			steps: [2][2]string{{"192.0.2.9/24, 2001:db8::/32", "192.0.2.0/24"}, {"198.51.100.0/24", "198.51.100.0/24"}},
		},
		{annotation: "lb-method", key: "lb-method", look: ofPool("lb_algorithm"), unset: "ROUND_ROBIN", steps: same("LEAST_CONNECTIONS", "SOURCE_IP")},
		{annotation: "health-monitor-delay", key: "monitor-delay", unit: "s", look: ofMonitor("delay"), unset: "5", steps: same("20", "30")},
		{annotation: "health-monitor-timeout", key: "monitor-timeout", unit: "s", look: ofMonitor("timeout"), unset: "3", steps: same("4", "2")},
		{annotation: "health-monitor-max-retries", key: "monitor-max-retries", look: ofMonitor("max_retries"), unset: "1", steps: same("2", "4")},
		{annotation: "health-monitor-max-retries-down", key: "monitor-max-retries-down", look: ofMonitor("max_retries_down"), unset: "3", steps: same("5", "6")},
		{annotation: "node-selector", key: "node-selector", look: ofMembers("name"), unset: "n1 n2", steps: [2][2]string{{"tier=edge", "n1"}, {"tier,disk=ssd", "n2"}}},
		{
			annotation: "member-subnet-id", key: "member-subnet-id", service: "http", look: func(s serviceView) string { return s.listener.Members[0].Text("subnet_id") },
			unset: "SUBNET", steps: same("SECOND", "SUBNET"),
		},
		{annotation: "load-balancer-tags", look: usersTags(func(s serviceView) cloudtest.Resource { return s.Balancer.Resource }), steps: tagSteps},
		{annotation: "listener-tags", look: usersTags(func(s serviceView) cloudtest.Resource { return s.listener.Resource }), steps: tagSteps},
		{annotation: "pool-tags", look: usersTags(func(s serviceView) cloudtest.Resource { return s.listener.Pool }), steps: tagSteps},
		{annotation: "hostname", look: reachedThrough, unset: "a floating IP", steps: same("a.example", "b.example")},

		{annotation: "proxy-protocol", service: "proxy", look: func(s serviceView) string {
			return s.listener.Pool.Text("protocol") + " " + s.Object.Text("status.loadBalancer.ingress.ipMode")
		}, unset: "TCP VIP", steps: [2][2]string{{"true", "PROXY Proxy"}, {"v2", "PROXYV2 Proxy"}}},
		{annotation: "enable-health-monitor", service: "proxy", look: ofMonitor("type"), unset: "TCP", steps: [2][2]string{{"true", "TCP"}, {"false", ""}}},
		{annotation: "keep-floatingip", service: "proxy", look: func(s serviceView) string {
			return fmt.Sprint(strings.HasSuffix(s.FloatingIP.Text("description"), ":keep]"))
		}, unset: "false", steps: same("false", "true")},

		{annotation: "x-forwarded-for", service: "http", look: func(s serviceView) string {
			return strings.TrimSpace(s.listener.Text("protocol") + " " + s.listener.Pool.Text("protocol") + " " + s.listener.Text("insert_headers.X-Forwarded-For"))
		}, unset: "TCP TCP", steps: [2][2]string{{"false", "TCP TCP"}, {"true", "HTTP HTTP true"}}},
		{
			annotation: internal, key: "internal-lb", service: "http", look: reachedThrough, unset: "a floating IP",
			steps: [2][2]string{{"false", "a floating IP"}, {"true", "its own address"}},
		},
		{annotation: "default-tls-container-ref", key: "default-tls-container-ref", service: "tls", look: func(s serviceView) string {
			return strings.TrimSpace(s.listener.Text("protocol") + " " + s.listener.Pool.Text("protocol") + " " + s.listener.Text("default_tls_container_ref"))
		}, unset: "TCP TCP", steps: [2][2]string{{"CERT_A", "TERMINATED_HTTPS HTTP CERT_A"}, {"CERT_B", "TERMINATED_HTTPS HTTP CERT_B"}}},
	}
)

func fullAnnotation(name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	return ccmtest.Prefix + name
}

func lookAt(c *ccmtest.Cluster, service string) serviceView {
	s := serviceView{Balancer: c.Balancer(service), Object: c.Get("Service/" + service)}
	for _, s.listener = range s.Listeners {
		break
	}
	if len(s.listener.Members) == 0 {
		s.listener.Members = []cloudtest.Resource{{}}
	}
	return s
}

// walk sets, changes and removes settings, and waits for each step to show on the same load balancers.
func walk(t *testing.T, settings []live, apply func(c *ccmtest.Cluster, values map[*live]string)) {
	c := ccmtest.New(t)
	second := c.Cloud.Create(cloudtest.Subnet, "{network_id: %q, ip_version: 4, cidr: 10.41.0.0/24}", c.Cloud.Create(cloudtest.Network, "{name: second}").ID())
	ids := strings.NewReplacer("SUBNET", c.Subnet.ID(), "SECOND", second.ID(), "CERT_A", c.Cloud.Certificate(), "CERT_B", c.Cloud.Certificate())
	n1, n2 := c.AddNode("n1"), c.AddNode("n2")
	c.Patch("Node/n1", "{metadata: {labels: {tier: edge}}}")
	c.Patch("Node/n2", "{metadata: {labels: {tier: core, disk: ssd}}}")
	configureBalancers(c, withMonitors)
	c.Start()
	balancers := map[string]string{}
	for i := range settings {
		settings[i].service = cmp.Or(settings[i].service, "web")
		if balancers[settings[i].service] == "" {
			c.Expose(settings[i].service, 80)
			balancers[settings[i].service] = c.AwaitServing(settings[i].service, n1, n2).ID()
		}
	}

	for step := -1; step < 3; step++ {
		values, want := map[*live]string{}, map[string]string{}
		for i := range settings {
			s := &settings[i]
			want[s.annotation] = ids.Replace(s.unset)
			if step == 0 || step == 1 {
				values[s], want[s.annotation] = ids.Replace(s.steps[step][0]), ids.Replace(s.steps[step][1])
			} else {
				values[s] = ""
			}
		}
		apply(c, values)
		ccmtest.Becomes(c, fmt.Sprint("the settings at step ", step+1), func() map[string]string {
			got, now := map[string]string{}, map[string]serviceView{}
			for name := range balancers {
				now[name] = lookAt(c, name)
			}
			for _, s := range settings {
				got[s.annotation] = s.look(now[s.service])
			}
			return got
		}, want)
	}
	c.Settle()
	for name, id := range balancers {
		equal(t, "the load balancer of "+name, c.Balancer(name).ID(), id)
		equal(t, "the warnings of "+name, c.Warnings("Service/"+name), nil)
	}
	equal(t, "the number of pools", len(c.Cloud.List(cloudtest.Pool)), len(balancers))
}

func byAnnotations(c *ccmtest.Cluster, values map[*live]string) {
	patches := map[string][]string{}
	for s, value := range values {
		value = fmt.Sprintf("%q", value)
		if value == `""` {
			value = "null"
		}
		patches[s.service] = append(patches[s.service], fmt.Sprintf("%q: %s", fullAnnotation(s.annotation), value))
	}
	for service, pairs := range patches {
		c.Patch("Service/"+service, "{metadata: {annotations: {%s}}}", strings.Join(pairs, ", "))
	}
}

func byKeys(c *ccmtest.Cluster, values map[*live]string) {
	lines := []string{withMonitors}
	for s, value := range values {
		if value != "" {
			lines = append(lines, s.key+"="+value+s.unit)
		}
	}
	configureBalancers(c, lines...)
}

func TestSettingChangingAndRemovingEachAnnotationReachesALiveBalancer(t *testing.T) {
	walk(t, slices.Clone(liveSettings), byAnnotations)
}

func TestSettingChangingAndRemovingEachKeyReachesALiveBalancer(t *testing.T) {
	settings := slices.DeleteFunc(slices.Clone(liveSettings), func(s live) bool { return s.key == "" })
	for i := range settings {
		settings[i].service = ""
	}
	walk(t, settings, byKeys)
}

func TestEveryAnnotationHasACase(t *testing.T) {
	covered := []string{loadbalancer.AnnotationID, loadbalancer.AnnotationAddress} // Every test finds its load balancer by these.
	for _, s := range liveSettings {
		covered = append(covered, fullAnnotation(s.annotation))
	}
	for _, s := range fixedSettings {
		covered = append(covered, fullAnnotation(s.annotation))
	}
	for _, a := range loadbalancer.Annotations {
		if !slices.Contains(covered, a.Name) {
			t.Errorf("%s has no case", a.Name)
		}
	}
}
