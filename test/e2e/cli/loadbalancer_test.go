package cli

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

const (
	webBalancer = "LoadBalancer/web"
	tcpMonitor  = "monitor: {type: TCP, delay: 5, timeout: 3, maxRetries: 1}"
	twoMembers  = "memberPort: 8080, memberSubnetRef: shop, members: [{address: 192.168.10.5}, {address: 192.168.10.6}]"
	webListener = "{protocol: TCP, port: 80, pool: {" + twoMembers + ", " + tcpMonitor + "}}"
	webLayout   = "TCP 80 > TCP 192.168.10.5:8080 192.168.10.6:8080 checked by TCP"
)

func (u *user) declareBalancer(settings string, listeners ...string) {
	u.t.Helper()
	u.declare(shopNetwork+"%s: {resource: {subnetRef: shop, %s}}", webBalancer, settings)
	u.listen(listeners...)
}

// declareWeb declares a load balancer with webListener. For its monitor, ovn needs the members' ports and one of its own.
func (u *user) declareWeb(provider string) {
	u.t.Helper()
	u.declareBalancer("provider: "+provider, webListener)
	if provider == "ovn" {
		u.set("Subnet/shop", "resource.enableDHCP", "true")
		for _, n := range []int{5, 6} {
			u.declare("Port/member-%d: {resource: {networkRef: shop, addresses: [{subnetRef: shop, ip: 192.168.10.%[1]d}]}}", n)
		}
		u.set(webBalancer, "resource.vipAddress", "192.168.10.100")
	}
}

func (u *user) listen(listeners ...string) {
	u.t.Helper()
	u.set(webBalancer, "resource.listeners", "[%s]", strings.Join(listeners, ", "))
}

func (u *user) web() cloudtest.Resource { return u.cloud.Named(cloudtest.LoadBalancer, "web") }

// only returns the one listener, pool or monitor in the project.
func (u *user) only(kind cloudtest.Kind) cloudtest.Resource {
	u.t.Helper()
	all := u.cloud.List(kind)
	if len(all) != 1 {
		u.t.Fatalf("the project has %v, want one %s", all, kind.Name)
	}
	return all[0]
}

// layout words a load balancer's listeners and unused pools, as the cloud has them.
func (u *user) layout(balancer cloudtest.Resource) (lines []string) {
	u.t.Helper()
	pools := map[string]string{}
	monitors := u.cloud.PartsOf(balancer, cloudtest.Monitor)
	for _, pool := range u.cloud.PartsOf(balancer, cloudtest.Pool) {
		words := append([]string{pool.Text("protocol")}, sorted(u.cloud.Members(pool), func(m cloudtest.Resource) string {
			return m.Text("address") + ":" + m.Text("protocol_port")
		})...)
		for _, monitor := range where(monitors, func(m cloudtest.Resource) bool { return m.Text("pools.id") == pool.ID() }) {
			words = append(words, "checked by", monitor.Text("type"))
		}
		pools[pool.ID()] = " > " + strings.Join(words, " ")
	}
	for _, l := range u.cloud.PartsOf(balancer, cloudtest.Listener) {
		lines = append(lines, l.Text("protocol")+" "+l.Text("protocol_port")+pools[l.Text("default_pool_id")])
		delete(pools, l.Text("default_pool_id"))
	}
	for _, unused := range pools {
		lines = append(lines, "nothing"+unused)
	}
	slices.Sort(lines)
	return lines
}

func (u *user) webHas(layout ...string) {
	u.t.Helper()
	equal(u.t, "the load balancer", u.layout(u.web()), layout)
}

// octaviaWrites lists the writes that Octavia took, by their method and collection.
func (r *run) octaviaWrites() (writes []string) {
	for _, w := range r.writes() {
		if _, below, ok := strings.Cut(w.Path, "/lbaas/"); ok && w.Status < http.StatusBadRequest {
			if strings.Count(below, "/")%2 == 1 {
				below = path.Dir(below)
			}
			writes = append(writes, w.Method+" "+path.Base(below))
		}
	}
	return writes
}

func (r *run) sendsOctavia(writes ...string) *run {
	r.t.Helper()
	equal(r.t, "the writes to Octavia", r.octaviaWrites(), writes)
	return r
}

func forEachProvider(t *testing.T, test func(u *user, provider string)) {
	t.Parallel()
	for _, provider := range []string{"amphora", "ovn"} {
		t.Run(provider, func(t *testing.T) { test(newUser(t), provider) })
	}
}

func TestALoadBalancerIsCreatedEditedAndDeleted(t *testing.T) {
	forEachProvider(t, func(u *user, provider string) {
		u.declareWeb(provider)
		u.apply().sendsOctavia(map[string][]string{
			"amphora": {"POST loadbalancers"}, "ovn": {"POST loadbalancers", "POST healthmonitors"},
		}[provider]...)
		u.webHas(webLayout)

		u.declare(webPort)
		u.set("Port/web", "resource.addresses", "[{subnetRef: shop, ip: 192.168.10.7}]")
		edited := strings.NewReplacer("address: 192.168.10.6", "portRef: web", "delay: 5", "delay: 10").Replace(webListener)
		u.listen(edited, "{protocol: UDP, port: 80, pool: {members: [{address: 192.168.10.5, port: 53}]}}")
		u.apply().says("members +192.168.10.7:8080 -192.168.10.6:8080", "monitor.delay 10").
			sendsOctavia("PUT loadbalancers", "POST listeners", "PUT members", "PUT healthmonitors", "POST pools", "PUT members")
		u.webHas("TCP 80 > TCP 192.168.10.5:8080 192.168.10.7:8080 checked by TCP", "UDP 80 > UDP 192.168.10.5:53")
		equal(u.t, "the delay", u.only(cloudtest.Monitor).Text("delay"), "10")

		u.listen("{protocol: TCP, port: 80, pool: {}}")
		u.apply()
		u.webHas("TCP 80 > TCP")
		u.t.Log("The port that Octavia created does not stand in the way of replacing the subnet.")
		u.forget("Port/web", "Port/member-5", "Port/member-6")
		u.set(webBalancer, "resource.vipAddress", "")
		u.set("Subnet/shop", "resource.cidr", "192.168.20.0/24")
		u.set("Subnet/shop", "resource.allocationPools", "")
		u.apply("--allow-disruption", "--prune")
		equal(u.t, "the address is on the new subnet", strings.HasPrefix(u.web().Text("vip_address"), "192.168.20."), true)
		u.deleteLeavesOnly()
	})
}

func TestPartsOfALoadBalancerThatAreRemovedOrEditedByHandComeBack(t *testing.T) {
	forEachProvider(t, func(u *user, provider string) {
		u.declareWeb(provider)
		u.apply()
		member := func() cloudtest.Resource { return u.cloud.Members(u.only(cloudtest.Pool))[0] }

		u.cloud.Delete(u.only(cloudtest.Listener))
		u.apply().sendsOctavia(map[string][]string{
			"amphora": {"POST listeners"}, "ovn": {"DELETE healthmonitors", "POST listeners", "POST healthmonitors"},
		}[provider]...)
		u.cloud.Delete(u.only(cloudtest.Monitor), member())
		u.apply().sendsOctavia("PUT members", "POST healthmonitors")
		u.cloud.Delete(u.only(cloudtest.Pool))
		u.apply().sendsOctavia("POST pools", "PUT members", "POST healthmonitors")
		u.webHas(webLayout)

		parts := []cloudtest.Resource{member(), u.only(cloudtest.Monitor), u.only(cloudtest.Pool), u.only(cloudtest.Listener)}
		for _, part := range parts {
			u.cloud.Update(part, "{admin_state_up: false}")
		}
		u.apply()
		for _, part := range parts {
			equal(u.t, part.Kind.Name+" is up", u.cloud.Read(part).Text("admin_state_up"), "true")
		}

		u.t.Log("The pool of a listener that is gone and no longer declared is deleted too.")
		u.cloud.Delete(u.only(cloudtest.Listener))
		u.listen()
		u.apply()
		u.webHas()
	})
}

func TestWithOVNMonitorsMakeWayForANewListenerAndComeBack(t *testing.T) {
	u := newUser(t)
	u.declareWeb("ovn")
	on := func(port string) string { return strings.Replace(webListener, "port: 80,", "port: "+port+",", 1) }
	u.listen(webListener, on("81"))
	u.apply()
	u.listen(webListener, on("82"))
	u.apply()
	u.listen(webListener, on("82"), "{protocol: TCP, port: 83}")
	writes := u.apply().octaviaWrites()
	equal(t, "the first writes", writes[:4], []string{"PUT loadbalancers", "DELETE healthmonitors", "DELETE healthmonitors", "POST listeners"})
	u.webHas(webLayout, strings.Replace(webLayout, "80 >", "82 >", 1), "TCP 83")
}

func TestEverySettingOfAListenerArrivesAndLeaves(t *testing.T) {
	u := newUser(t)
	const template = `{protocol: HTTP, port: 80, %s pool: {%s members: [{address: 192.168.10.5, port: 80, %s}],
  monitor: {type: HTTP, delay: 5, timeout: 3, %s}}}`
	plain := fmt.Sprintf(template, "", "", "", "maxRetries: 1")
	u.declareBalancer("provider: amphora", plain)
	u.apply()
	shown := func() (values []string) {
		pool := u.only(cloudtest.Pool)
		for _, part := range []struct {
			cloudtest.Resource
			paths string
		}{
			{u.only(cloudtest.Listener), "name connection_limit timeout_client_data timeout_member_data timeout_member_connect timeout_tcp_inspect " +
				"allowed_cidrs insert_headers.X-Forwarded-For tags"},
			{pool, "name lb_algorithm session_persistence.type tags"},
			{u.cloud.Members(pool)[0], "weight monitor_port backup"},
			{u.only(cloudtest.Monitor), "name max_retries max_retries_down http_method url_path expected_codes"},
		} {
			var texts []string
			for path := range strings.FieldsSeq(part.paths) {
				texts = append(texts, part.Texts(path)...)
			}
			values = append(values, strings.Join(texts, " "))
		}
		return values
	}

	u.cloud.Update(u.cloud.Members(u.only(cloudtest.Pool))[0], "{backup: true}")
	u.listen(fmt.Sprintf(template,
		`name: l, connectionLimit: 9, timeoutClientData: 1, timeoutMemberData: 2, timeoutMemberConnect: 3, timeoutTCPInspect: 4,
  allowedCIDRs: [10.1.2.3/16], insertHeaders: {X-Forwarded-For: "true"}, tags: [a],`,
		"name: p, method: SOURCE_IP, sessionPersistence: HTTP_COOKIE, tags: [b], monitorPort: 81,", "weight: 0",
		"name: m, maxRetries: 2, maxRetriesDown: 4, httpMethod: HEAD, urlPath: /up, expectedCodes: 200-204"))
	u.apply()
	equal(t, "the settings", shown(), []string{"l 9 1 2 3 4 10.1.0.0/16 true a", "p SOURCE_IP HTTP_COOKIE b", "0 81 true", "m 2 4 HEAD /up 200-204"})

	u.listen(plain)
	u.applyLacksConsent().says("opens listener TCP 80 to every address").writesNothing()
	u.apply("--allow-disruption")
	equal(t, "what is left of them", shown(), []string{"l 9 1 2 3 4", "p ROUND_ROBIN", "0 true", "m 1 4 GET / 200"})
}

func TestChangingAProtocolNeedsConsentAndKeepsTheOldListenerUntilTheNewOneIsAccepted(t *testing.T) {
	u := newUser(t)
	u.declareBalancer("provider: amphora", webListener)
	u.apply()
	listener := u.only(cloudtest.Listener)

	u.listen("{protocol: TCP, port: 80, pool: {protocol: PROXY, " + twoMembers + "}}")
	u.applyLacksConsent().says("pool.protocol TCP").writesNothing()
	u.apply("--allow-disruption").sendsOctavia("POST pools", "PUT members", "PUT listeners", "DELETE pools")
	u.webHas("TCP 80 > PROXY 192.168.10.5:8080 192.168.10.6:8080")

	const secure = "{protocol: TERMINATED_HTTPS, port: 80, defaultTLSContainerRef: %s, pool: {members: [{address: 192.168.10.5, port: 8080}]}}"
	if u.cloud.Sandbox != nil {
		u.cloud.Sandbox.LoseCertificate("mistyped")
	}
	u.listen(fmt.Sprintf(secure, "mistyped"))
	u.plumb("apply", "--yes", "--allow-disruption").fails().says("listener TCP 80", "mistyped").leavesAlone(listener)
	u.webHas("TCP 80 > PROXY 192.168.10.5:8080")

	u.listen(fmt.Sprintf(secure, u.cloud.Certificate()))
	u.apply("--allow-disruption")
	u.webHas("TERMINATED_HTTPS 80 > HTTP 192.168.10.5:8080")
}

func TestAListenerThatOctaviaRefusesHoldsUpNoOtherAndLeavesNoPort(t *testing.T) {
	u := newUser(t)
	u.declareBalancer("provider: ovn", "{protocol: HTTP, port: 79}", "{protocol: TCP, port: 80, pool: {"+twoMembers+"}}", "{protocol: TCP, port: 81}")
	u.plumb("apply", "--yes").fails().says("listener TCP 79")
	u.listen("{protocol: HTTP, port: 79}", "{protocol: TCP, port: 80, allowedCIDRs: [10.0.0.0/8], pool: {members: [{address: 192.168.10.9, port: 80}]}}")
	u.plumb("apply", "--yes").fails()
	u.webHas("TCP 80 > TCP 192.168.10.9:80")
	u.deleteLeavesOnly()
}

func TestSerialCallsAndADeleteWithoutCascadeProceedPartByPart(t *testing.T) {
	u := newUser(t)
	u.declareBalancer("provider: amphora, serialAPICalls: true, cascadeDelete: false", webListener, "{protocol: TCP, port: 81}", "{protocol: TCP, port: 82}")
	u.apply().sendsOctavia("POST loadbalancers", "POST listeners", "POST listeners", "POST listeners",
		"POST pools", "POST members", "POST members", "POST healthmonitors")
	u.webHas(webLayout, "TCP 81", "TCP 82")
	u.listen(strings.NewReplacer(".10.5}", ".10.5, weight: 3}", ".10.6", ".10.7").Replace(webListener), "{protocol: TCP, port: 81}", "{protocol: TCP, port: 82}")
	u.apply().sendsOctavia("POST members", "PUT members", "DELETE members")

	deleted := u.plumb("delete", "--yes").succeeds().
		sendsOctavia("DELETE listeners", "DELETE listeners", "DELETE listeners", "DELETE pools", "DELETE loadbalancers")
	equal(t, "deletes that cascade", where(deleted.writes(), func(r cloudtest.Request) bool { return r.Query != "" }), nil)
	equal(t, "what is left", inventory(u.cloud.Everything()), inventory(nil))
}

func TestMembersMoveToAnotherSubnetWithoutEmptyingTheirPool(t *testing.T) {
	u := newUser(t)
	u.declareBalancer("provider: amphora", webListener)
	u.declare(backNetwork)
	u.apply()
	u.listen(strings.Replace(webListener, "shop", "back", 1))
	for _, batch := range u.apply().sendsOctavia("PUT members", "PUT members", "PUT members").writes() {
		if len(batch.Body.Objects("members")) == 0 {
			t.Errorf("%v empties the pool", batch)
		}
	}
	back := u.cloud.Named(cloudtest.Subnet, "back").ID()
	subnets := sorted(u.cloud.Members(u.only(cloudtest.Pool)), func(m cloudtest.Resource) string { return m.Text("subnet_id") })
	equal(t, "the members' subnets", subnets, []string{back, back})
	u.deleteLeavesOnly()
}

func TestAdoptingALoadBalancerWritesOnlyItsMark(t *testing.T) {
	u := newUser(t)
	u.declare(shopNetwork)
	u.apply()
	subnet := u.cloud.Named(cloudtest.Subnet, "shop").ID()
	theirs := u.cloud.Create(cloudtest.LoadBalancer, `{name: web, tags: [kube], provider: amphora, vip_subnet_id: %q,
  listeners: [{name: listener_0, protocol: TCP, protocol_port: 80, allowed_cidrs: [0.0.0.0/0], default_pool: {
    name: pool_0, protocol: TCP, lb_algorithm: ROUND_ROBIN, healthmonitor: {name: monitor_0, type: TCP, delay: 5, timeout: 3, max_retries: 1},
    members: [{name: n2, address: 192.168.10.6, protocol_port: 8080, subnet_id: %[1]q}, {name: n1, address: 192.168.10.5, protocol_port: 8080}]}}]}`, subnet)
	u.cloud.Create(cloudtest.Pool, "{name: extra, protocol: TCP, lb_algorithm: ROUND_ROBIN, loadbalancer_id: %q}", theirs.ID())

	u.declareBalancer("provider: octavia", webListener)
	u.cloud.Proxy.Intercept(cloudtest.Before(func(r *http.Request) bool {
		return r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, theirs.ID()) && len(u.cloud.Read(theirs).Texts("tags")) == 1
	}, func() { u.cloud.Update(theirs, "{tags: [kube, late]}") }))
	u.apply("--adopt").sendsOctavia("PUT loadbalancers")
	u.webHas(webLayout, "nothing > TCP")
	equal(t, "the tags", slices.Sorted(slices.Values(unmarked(u.web().Texts("tags")...))), []string{"kube", "late"})

	u.declare("LoadBalancer/found: {managementPolicy: unmanaged, import: {filter: {subnetRef: shop, provider: amphora, tags: [kube]}}}")
	u.plumb("get", "-o", "json").succeeds().says(`"found"`, `"memberCount": 2`)
}
