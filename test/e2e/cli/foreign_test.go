package cli

import (
	"net/http"
	"strings"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestAPortDeclaredWithNoGroupsHasNone(t *testing.T) {
	u := newUser(t)
	u.declare(shopNetwork + webPort)
	for _, write := range u.apply().writes() {
		equal(t, "the groups in the reply to "+write.String(), write.Reply.Text("port.security_groups")+write.Reply.Text("ports.security_groups"), "")
	}
	port := u.cloud.Named(cloudtest.Port, "web")
	equal(t, "the new port's groups", port.Texts("security_groups"), nil)

	u.cloud.Update(port, "{security_groups: [%q]}", u.cloud.DefaultGroup().ID())
	u.planShowsChanges().says("securityGroupRefs", "default")
	u.apply()
	equal(t, "the repaired port's groups", u.cloud.Read(port).Texts("security_groups"), nil)
}

func TestAnotherWritersEntriesSurviveAndAreShown(t *testing.T) {
	u := newUser(t)
	cloud := u.cloud
	u.declare(shopNetwork + webPort + `
SecurityGroup/blue: {resource: {}}
SecurityGroup/green: {resource: {}}`)
	own := func(colour, pair string) {
		u.set("Port/web", "resource.securityGroupRefs", "[%s]", colour)
		u.set("Port/web", "resource.tags", "[%s]", colour)
		u.set("Port/web", "resource.allowedAddressPairs", "[{ip: %s}]", pair)
	}
	own("blue", "10.1.0.1")
	u.apply()

	port := cloud.Named(cloudtest.Port, "web")
	blue, green := cloud.Named(cloudtest.SecurityGroup, "blue"), cloud.Named(cloudtest.SecurityGroup, "green")
	balancer := cloud.Create(cloudtest.SecurityGroup, "{name: lb-sg-1234}")
	cloud.Update(port, "{security_groups: [%q, %q], allowed_address_pairs: [{ip_address: 10.1.0.1}, {ip_address: 10.244.0.0/24}]}", blue.ID(), balancer.ID())
	cloud.Call(http.MethodPut, port.URL+"/tags/theirs", "")

	has := func(tags, pairs string, groups ...cloudtest.Resource) {
		t.Helper()
		now := cloud.Read(port)
		equal(t, "tags", unmarked(now.Texts("tags")...), strings.Fields(tags))
		equal(t, "address pairs", now.Text("allowed_address_pairs.ip_address"), pairs)
		equal(t, "groups", now.Texts("security_groups"), ids(groups...))
		u.planIsEmpty().says("theirs", "10.244.0.0/24", "lb-sg-1234")
	}
	has("blue theirs", "10.1.0.1 10.244.0.0/24", blue, balancer)

	own("green", "10.1.0.2")
	u.apply()
	has("green theirs", "10.1.0.2 10.244.0.0/24", green, balancer)

	u.declare(webPort)
	u.apply()
	has("theirs", "10.244.0.0/24", balancer)
}

func TestAnEditBetweenReadAndWriteIsNotLost(t *testing.T) {
	u := newUser(t)
	cloud := u.cloud
	u.declare(shopNetwork + webPort + "SecurityGroup/ours: {resource: {}}")
	u.set("Port/web", "foreign.securityGroups", "Keep")
	u.apply()
	port, ours := cloud.Named(cloudtest.Port, "web"), cloud.Named(cloudtest.SecurityGroup, "ours")
	theirs := cloud.Create(cloudtest.SecurityGroup, "{name: theirs}")

	cloud.Proxy.Intercept(cloudtest.Before(sandbox.Match(http.MethodPut, port.ID()).Times(1), func() {
		cloud.Update(port, "{security_groups: [%q]}", theirs.ID())
	}))
	u.set("Port/web", "resource.securityGroupRefs", "[ours]")
	var statuses []int
	for _, write := range u.apply().writesTo(port) {
		statuses = append(statuses, write.Status)
	}
	equal(t, "the answers to Plumb's writes", statuses, []int{http.StatusPreconditionFailed, http.StatusOK})
	equal(t, "the port's groups", cloud.Read(port).Texts("security_groups"), ids(ours, theirs))
}

func TestTheOrderOfListsInRepliesIsNotDrift(t *testing.T) {
	u := newUser(t)
	u.declare(`
Network/shop: {resource: {tags: [a, b, c]}}
Subnet/shop:
  resource:
    networkRef: shop
    ipVersion: 4
    cidr: 192.168.10.0/24
    dnsNameservers: [198.51.100.2, 198.51.100.1]
    allocationPools: [{start: 192.168.10.10, end: 192.168.10.19}, {start: 192.168.10.30, end: 192.168.10.39}]
    hostRoutes: [{destination: 10.1.0.0/16, nextHop: 192.168.10.2}, {destination: 10.2.0.0/16, nextHop: 192.168.10.3}]
SecurityGroup/a:
  resource:
    rules:
      - {direction: egress, ethertype: IPv4}
      - {direction: ingress, ethertype: IPv4, protocol: "6", portRange: {min: 1, max: 65535}, remoteIPPrefix: 0.0.0.0/0}
      - {direction: ingress, ethertype: IPv4, protocol: udp, portRange: {min: 53, max: 53}, remoteGroupRef: b}
      - {direction: ingress, ethertype: IPv6, protocol: icmpv6, remoteIPPrefix: "2001:DB8:0::/64"}
SecurityGroup/b: {resource: {}}
SecurityGroup/c: {resource: {}}
Port/web:
  resource:
    networkRef: shop
    tags: [c, a, b]
    securityGroupRefs: [c, a, b]
    addresses: [{subnetRef: shop, ip: 192.168.10.25}, {subnetRef: shop}, {subnetRef: shop, ip: 192.168.10.50}]
    allowedAddressPairs: [{ip: 10.1.0.3}, {ip: 10.1.0.0/24}, {ip: 10.1.0.2, mac: "FA:16:3E:00:00:01"}]
`)
	u.cloud.Proxy.Intercept(cloudtest.Shuffle)
	u.apply()
	for range 20 {
		u.planIsEmpty()
	}
}
