package operator

import (
	"net/http"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const asDeclared = "True/Success False/Success True/Success"

func TestConditionsTellHowFarEachGenerationHasGot(t *testing.T) {
	u := newTenant(t)
	u.startOperator()

	u.apply(`Subnet/net: {resource: {networkRef: net, ipVersion: 4, cidr: 10.9.0.0/24}}`)
	waiting := u.await("Subnet/net", explains(`no Network named "net"`))
	equal(t, "conditions while it waits", waiting.conditions(), "False/Progressing True/Progressing False/Progressing")

	u.apply(network)
	made := u.await("Subnet/net", ready)
	equal(t, "conditions once it is made", made.conditions(), asDeclared)
	equal(t, "status.id", made.Text("status.id"), u.cloud.Named(cloudtest.Subnet, "net").ID())
	u.awaitEvent("Subnet/net", "Created")

	u.cloud.Proxy.Intercept(sandbox.Fail(cloudtest.Writes, http.StatusInternalServerError, 0))
	u.patch("Subnet/net", `{spec: {resource: {dnsNameservers: [192.0.2.53]}}}`)
	failing := u.await("Subnet/net", explains("500"))
	equal(t, "status.observedGeneration", failing.Text("status.observedGeneration"), "2")
	u.await("Subnet/net", state{"usable, but failing", func(o object) bool {
		return o.conditions() == "True/Success True/TransientError False/TransientError"
	}})
	u.awaitEvent("Subnet/net", "WriteFailed", "500")

	u.cloud.Proxy.Intercept(nil)
	updated := u.await("Subnet/net", ready)
	equal(t, "conditions once it is updated", updated.conditions(), asDeclared)
	equal(t, "since when it is available", updated.condition("Available").Text("lastTransitionTime"), made.condition("Available").Text("lastTransitionTime"))
	equal(t, "its name servers", u.cloud.Named(cloudtest.Subnet, "net").Text("dns_nameservers"), "192.0.2.53")
	u.awaitEvent("Subnet/net", "Updated", "192.0.2.53")
}

func TestStatusFollowsAServersPowerAndSaysWhenItIsOutOfDate(t *testing.T) {
	u := newTenant(t)
	u.startOperator()
	u.apply(flavorAndImage + `Server/db: {resource: {flavorRef: small, imageRef: os, ports: []}}`)
	u.settle()
	server := u.cloud.Named(cloudtest.Server, "db")

	u.cloud.Call(http.MethodPost, server.URL+"/action", `{os-stop: null}`)
	u.await("Server/db", shows("SHUTOFF").and(is("Available", "False")))
	u.cloud.Call(http.MethodPost, server.URL+"/action", `{os-start: null}`)
	u.await("Server/db", shows("ACTIVE").and(ready))

	u.cloud.Proxy.Intercept(sandbox.Fail(sandbox.Match("", ""), http.StatusBadGateway, 0))
	blind := u.await("Server/db", explains("out of date").and(is("Available", "Unknown")))
	equal(t, "what was last seen", blind.Text("status.id")+" "+blind.Text("status.resource.status"), server.ID()+" ACTIVE")

	u.cloud.Proxy.Intercept(nil)
	u.await("Server/db", ready)
}

func TestAnObjectsShorterPeriodQuickensItsProject(t *testing.T) {
	u := newTenant(t)
	u.startOperator(pollingOnly)
	u.apply(`
Network/watched: {resyncPeriod: %s, resource: {}}
Network/other: {resource: {}}`, quick.ResyncPeriod)
	u.settle()

	other := u.cloud.Named(cloudtest.Network, "other")
	u.cloud.Update(other, `{name: renamed}`)
	u.cloud.Await(other, "name", "other")
}

func TestNothingIsWrittenWhenIdleOrAfterARestart(t *testing.T) {
	u := newTenant(t)
	op := u.startOperator()
	u.apply(network + flavorAndImage + `
SecurityGroup/web: {resource: {rules: [{ethertype: IPv4, protocol: tcp, portRange: {min: 80, max: 80}}]}}
Port/web: {resource: {networkRef: net, securityGroupRefs: [web]}}
Port/waiting: {resource: {networkRef: missing}}
Volume/data: {resource: {size: 1}}`)
	u.await("Port/waiting", explains("missing"))
	delete(u.declared, "Port/waiting")
	u.settle()
	u.writesOverPeriods() // for the last Events to go out
	before := len(op.apiWrites.lines())

	equal(t, "writes to the cloud when idle", u.writesOverPeriods(), nil)
	op.restart()
	equal(t, "writes to the cloud after a restart", u.writesOverPeriods(), nil)
	equal(t, "writes to the API server", op.apiWrites.lines()[before:], nil)
}
