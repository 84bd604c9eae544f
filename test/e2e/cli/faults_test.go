package cli

import (
	"net/http"
	"strings"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestCreatesWhoseRepliesAreLostLeaveNoDuplicates(t *testing.T) {
	u := newUser(t)
	u.declareOneOfEach()
	u.cloud.Proxy.Intercept(sandbox.DropReply(func(r *http.Request) bool {
		return cloudtest.Writes(r) && (r.Method == http.MethodPost || strings.HasSuffix(r.URL.Path, "/add_router_interface"))
	}))
	first := u.plumb("apply", "--yes")
	if lost := where(first.writes(), func(w cloudtest.Request) bool { return w.Status == 0 }); len(lost) < len(oneOfEach) {
		t.Errorf("want a lost reply for every kind, got %v", lost)
	}

	u.cloud.Proxy.Intercept(nil)
	u.apply()
	equal(t, "resources", countByKind(u.cloud.Everything()), oneOfEach)
	equal(t, "the number of rules", len(u.cloud.Named(cloudtest.SecurityGroup, "web").Objects("security_group_rules")), 1)
	u.deleteLeavesOnly()
}

func TestFailedBootsShowTheReasonAndLeakNothing(t *testing.T) {
	u := newUser(t)
	tooLarge := u.cloud.Admin.Create(cloudtest.Flavor, "{name: %q, vcpus: 1000000, ram: 1024, disk: 1}", cloudtest.Unique("too-large"))
	u.load("workers.yaml")
	u.set(workers, "minSize", "2")
	u.set(workers, "machineType", "%s", tooLarge.Name())

	members := []string{"workers-1", "workers-2"}
	for range 5 {
		u.plumb("apply", "--yes").fails().says("No valid host was found")
		equal(t, "ports", names(u.cloud.List(cloudtest.Port)), members)
		if servers := u.cloud.List(cloudtest.Server); len(servers) > len(members) {
			t.Errorf("want a server for each member at most, got %v", servers)
		}
	}
	u.deleteLeavesOnly()
}

func TestAFailureHoldsUpOnlyWhatDependsOnIt(t *testing.T) {
	u := newUser(t)
	u.declare(shopNetwork + webPort + `
Subnet/overlap: {resource: {networkRef: other, ipVersion: 4, cidr: 10.0.0.0/24}}
Network/other: {resource: {}}`)
	u.apply()
	u.cloud.Delete(u.cloud.Named(cloudtest.Port, "web"), u.cloud.Named(cloudtest.Subnet, "overlap"))
	u.cloud.Create(cloudtest.Subnet, "{name: overlapping, network_id: %q, ip_version: 4, cidr: 10.0.0.0/16}", u.cloud.Named(cloudtest.Network, "other").ID())
	u.declare("Port/stuck: {resource: {networkRef: other, addresses: [{subnetRef: overlap}]}}")

	u.plumb("apply", "--yes").fails().says("overlaps with another subnet")
	equal(t, "ports", names(u.cloud.List(cloudtest.Port)), []string{"web"})
}

func TestPortsAreCreatedInBulkOnlyWhereThatIsSafe(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(shopNetwork + "SecurityGroup/web: {resource: {}}")
		u.set("Subnet/shop", "resource.allocationPools", "")
		const plain = "networkRef: shop, securityGroupRefs: [web], addresses: [{subnetRef: shop}]"
		for i := range 260 {
			u.declare("Port/p%d: {resource: {%s}}", i, plain)
		}
		u.declare("Port/paired: {resource: {%s, allowedAddressPairs: [{ip: 10.0.0.1}]}}", plain)
		first := u.plumb("apply", "--yes", "--concurrency", "64").fails().says("No more IP addresses")
		bulk := where(first.writes(), func(w cloudtest.Request) bool { return w.Body["ports"] != nil })
		if len(bulk) == 0 || len(where(bulk, func(w cloudtest.Request) bool {
			return w.Status != http.StatusCreated || w.Body.Text("ports.allowed_address_pairs.ip_address") != ""
		})) > 0 {
			t.Errorf("want bulk creates, each a success and with no address pair, got %v", bulk)
		}
		equal(t, "ports, which take every address", len(u.cloud.List(cloudtest.Port)), 253)
	})
}

func TestABulkCreateThatFailsCostsNoPortAndLeavesNoDuplicate(t *testing.T) {
	t.Parallel()
	for _, faultName := range []string{"409", "500 after the work", "no answer"} {
		inMemoryNow(t, func(u *user) {
			u.declare(shopNetwork)
			for i := range 20 {
				u.declare("Port/p%d: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}", i)
			}
			u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
				if strings.HasPrefix(cloudtest.BodyOf(r), `{"ports"`) {
					cloudtest.TransientFaults[faultName](w, r, cloud)
				} else {
					cloud.ServeHTTP(w, r)
				}
			})
			u.apply()
			equal(u.t, "ports after "+faultName, len(u.cloud.List(cloudtest.Port)), 20)
		})
	}
}

func TestAPlanWithNoChangesTakesTwelveRequestsAndStillFindsLeftovers(t *testing.T) {
	u := newUser(t)
	u.declare(shopNetwork + webServer)
	u.apply()
	if requests := u.planIsEmpty().requests; len(requests) > 12 {
		t.Errorf("it took %d: %v", len(requests), requests)
	}
	u.declare("Router/spare: {resource: {}}\nLoadBalancer/unused: {resource: {subnetRef: shop}}")
	u.apply()
	u.forget("Router/spare", "LoadBalancer/unused")
	u.planIsEmpty().says("Router/spare", "LoadBalancer/unused")
}
