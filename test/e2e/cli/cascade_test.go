package cli

import (
	"net/http"
	"strings"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestSafetyAnAdoptedServersPortAndVolumesSurviveItsReplacementAndDeletion(t *testing.T) {
	u := newUser(t)
	built := u.buildByHand()
	theirs := u.attachVolumeDeletedOnTermination(built.server, "theirs")
	u.declare(handBuiltManifests)

	t.Log("The nameless port and boot volume are found through the server.")
	u.apply("--adopt")
	equal(t, "the server's ports", u.portsOf(built.server), ids(built.port))
	equal(t, "volumes", ids(u.cloud.List(cloudtest.Volume)...), ids(built.root, theirs))

	t.Log("Nova would delete the port if it were detached, so that is blocked with any flag.")
	u.declare("Port/other: {resource: {networkRef: shop}}")
	u.apply()
	u.set("Server/db", "resource.ports", "[{portRef: other}]")
	u.plumb("apply", "--yes", "--allow-disruption").fails().says("blocked", "deletes port db").writesNothing()
	u.set("Server/db", "resource.ports", "[{portRef: db}]")

	u.set("Server/db", "resource.configDrive", "true")
	u.applyLacksConsent().says("shuts down server db", "theirs is not declared, so it is not attached to the replacement", "detaches volume theirs, 1 GiB").writesNothing()
	u.apply("--allow-disruption")
	successor := u.cloud.Named(cloudtest.Server, "db")
	u.stillHas(built.port, built.root, theirs)
	equal(t, "the new server's ports", u.portsOf(successor), ids(built.port))
	equal(t, "the new server's volumes", u.volumesOf(successor), ids(built.root))
	equal(t, "the address", u.cloud.Read(built.port).Text("fixed_ips.ip_address"), built.port.Text("fixed_ips.ip_address"))

	u.plumb("delete", "--yes").succeeds().says("deletes volume db-root, 1 GiB")
	equal(t, "what is left", inventory(u.cloud.Everything()), inventory([]cloudtest.Resource{built.network, built.subnet, theirs}))
}

func TestAServerIsNotReplacedForAVolumeThatAnotherHas(t *testing.T) {
	inMemory(t, func(u *user) {
		theirs := u.buildByHand()
		u.declare(handBuiltManifests + "Port/web: {resource: {networkRef: shop}}")
		u.forget("Server/db", "Port/db", "Volume/db-root")
		u.declare("Server/web: {resource: {flavorRef: small, imageRef: base, ports: [{portRef: web}]}}")
		u.apply()

		u.declare("Volume/taken: {managementPolicy: unmanaged, import: {id: %q}}", theirs.root.ID())
		u.declare("Server/web: {resource: {flavorRef: small, bootVolume: {volumeRef: taken}, ports: [{portRef: web}]}}")
		u.plumb("apply", "--yes", "--allow-disruption").fails().says("blocked", "is attached to server db").writesNothing()
	})
}

func TestThePlanShowsADeleteAsBlockedByAServerThatOnlyChangesOtherwise(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(shopNetwork + webServer + "Volume/data: {resource: {size: 1}}")
		u.apply()
		data := u.cloud.Named(cloudtest.Volume, "data")
		u.cloud.Call(http.MethodPost, u.cloud.Named(cloudtest.Server, "web").URL+"/os-volume_attachments", "{volumeAttachment: {volumeId: %q}}", data.ID())
		u.cloud.Await(data, "status", "in-use")

		u.forget("Volume/data")
		u.set("Server/web", "resource.tags", "[edited]")
		u.planShowsChanges("--prune").says("blocked: still in use by Server web")
	})
}

func TestANovaPortStaysProtectedAfterAnInterruptedDelete(t *testing.T) {
	inMemory(t, func(u *user) {
		built := u.buildByHand()
		u.declare(handBuiltManifests)
		u.apply("--adopt")
		u.cloud.Update(built.port, `{device_id: ""}`)
		u.plumb("apply", "--yes")

		u.set("Server/db", "resource.configDrive", "true")
		u.apply("--allow-disruption")
		u.stillHas(built.port)
	})
}

func TestANovaPortIsNotDetachedWhileItsOwnDeleteIsBlocked(t *testing.T) {
	inMemory(t, func(u *user) {
		built := u.buildByHand()
		u.declare(handBuiltManifests + publicNetwork + `
Router/edge: {resource: {externalGateways: [{networkRef: public}]}}
RouterInterface/edge-shop: {type: Subnet, routerRef: edge, subnetRef: shop}`)
		u.apply("--adopt")
		address := u.cloud.Create(cloudtest.FloatingIP, "{floating_network_id: %q}", u.cloud.Stock(cloudtest.Network, "public").ID())
		u.cloud.Call(http.MethodPost, address.URL+"/port_forwardings",
			"{port_forwarding: {protocol: tcp, external_port: 80, internal_port: 80, internal_port_id: %q, internal_ip_address: %q}}",
			built.port.ID(), built.port.Text("fixed_ips.ip_address"))

		u.forget("Port/db")
		u.declare("Port/other: {resource: {networkRef: shop}}")
		u.set("Server/db", "resource.ports", "[{portRef: other}]")
		u.plumb("apply", "--yes", "--prune", "--allow-disruption").fails().says("port forwarding")
		u.stillHas(built.port)
	})
}

func TestARuleThatIsToBeKeptKeepsItsGroup(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare("SecurityGroup/web: {foreign: {rules: Keep}, resource: {}}")
		u.apply()
		u.cloud.Create(cloudtest.Rule, "{security_group_id: %q, direction: ingress, protocol: udp}", u.cloud.Named(cloudtest.SecurityGroup, "web").ID())

		u.plumb("delete", "--yes").fails().says("ingress IPv4 udp", "told to keep").writesNothing()
	})
}

func TestARouterKeepsItsRoutesUntilAllOfItsReplacementIsApproved(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(routedNetwork)
		u.set("Router/edge", "resource.routes", "[{destination: 10.5.0.0/24, nextHop: 192.168.10.9}]")
		u.apply()

		u.set("Router/edge", "resource.availabilityZoneHints", "[az1]")
		u.applyLacksConsent("--allow-disruption=Router/edge").says("risk: deletes the route").writesNothing()
	})
}

func TestAnImportedVolumeIsNotAdoptedThroughItsServer(t *testing.T) {
	inMemory(t, func(u *user) {
		built := u.buildByHand()
		imported := u.attachVolumeDeletedOnTermination(built.server, `""`)
		u.declare(handBuiltManifests+"Volume/new: {resource: {size: 1}}\nVolume/theirs: {managementPolicy: unmanaged, import: {id: %q}}", imported.ID())
		u.set("Server/db", "resource.volumes", "[{volumeRef: new}, {volumeRef: theirs}]")

		u.apply("--adopt", "--allow-disruption").leavesAlone(imported)
		equal(t, "the server's volumes", len(u.volumesOf(built.server)), 3)
	})
}

func TestAReplacementNeverAdoptsWhatHasTheSameName(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare("Volume/data: {resource: {size: 2}}")
		u.apply()
		theirs := u.cloud.Create(cloudtest.Volume, "{name: data, size: 1}")

		u.set("Volume/data", "resource.size", "1")
		u.apply("--adopt", "--allow-disruption").leavesAlone(theirs)
		equal(t, "the volumes' sizes", sorted(u.cloud.List(cloudtest.Volume), func(v cloudtest.Resource) string { return v.Text("size") }), []string{"1", "1"})
	})
}

func TestSafetyImportedAndKeptResourcesSurviveTheirServer(t *testing.T) {
	u := newUser(t)
	built := u.buildByHand()
	u.declare(handBuiltManifests)
	u.declare("Port/db: {managementPolicy: unmanaged, import: {id: %q}}", built.port.ID())
	u.set("Volume/db-root", "managedOptions.onDelete", "detach")
	u.apply("--adopt")

	u.plumb("delete", "--yes").succeeds()
	equal(t, "servers", len(u.cloud.List(cloudtest.Server)), 0)
	u.stillHas(built.port, built.root)
}

func TestSafetyAStrangersVolumeSurvivesScalingDown(t *testing.T) {
	u := newUser(t)
	u.declare(shopNetwork + soleWorker)
	u.apply()
	theirs := u.attachVolumeDeletedOnTermination(u.cloud.Named(cloudtest.Server, "workers-1"), "theirs")

	u.set(workers, "minSize", "0")
	u.apply().says("deletes the root disk of server workers-1, 10 GiB", "detaches volume theirs, 1 GiB")
	equal(t, "servers", len(u.cloud.List(cloudtest.Server)), 0)
	u.stillHas(theirs)
}

func TestAVolumeAttachedAfterThePlanHoldsItsServersDeletion(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(shopNetwork + webServer)
		u.apply()
		server := u.cloud.Named(cloudtest.Server, "web")
		var theirs cloudtest.Resource
		u.cloud.Proxy.Intercept(cloudtest.Before(sandbox.Match(http.MethodGet, "/servers/"+server.ID()).Times(1), func() {
			theirs = u.attachVolumeDeletedOnTermination(server, "theirs")
		}))

		u.plumb("delete", "--yes").fails().says("appeared after the plan was shown")
		equal(t, "the server's volumes", u.volumesOf(server), ids(theirs))
	})
}

func TestWhereNovaCannotClearTheFlagTheVolumeBlocksTheDelete(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(shopNetwork + webServer)
		u.apply()
		server := u.cloud.Named(cloudtest.Server, "web")
		u.attachVolumeDeletedOnTermination(server, "theirs")
		u.cloud.Proxy.Intercept(versionsUpTo(map[string]int{"compute 2.": 79}))

		u.plumb("delete", "--yes").fails().says("blocked", "deletes volume theirs, 1 GiB", "delete_on_termination").writesNothing()
	})
}

func TestAServerWhoseDeleteIsRefusedKeepsItsPorts(t *testing.T) {
	inMemory(t, func(u *user) {
		built := u.buildByHand()
		u.declare(handBuiltManifests)
		u.apply("--adopt")

		u.cloud.Call(http.MethodPost, built.server.URL+"/action", "{lock: null}")
		u.plumb("delete", "--yes").fails().says("locked").writesNothing()
		u.cloud.Call(http.MethodPost, built.server.URL+"/action", "{unlock: null}")

		deletes := func(r *http.Request) bool {
			return sandbox.Match(http.MethodDelete, "/servers/")(r) || sandbox.Match(http.MethodPost, "/action")(r)
		}
		u.cloud.Proxy.Intercept(sandbox.Fail(deletes, http.StatusForbidden, 0))
		u.plumb("delete", "--yes").fails()
		equal(t, "the server's ports", u.portsOf(built.server), ids(built.port))
	})
}

func TestSafetyAGroupThatAStrangersRuleNamesIsNotDeleted(t *testing.T) {
	u := newUser(t)
	u.declare(`
SecurityGroup/web: {resource: {rules: [{ethertype: IPv4, remoteGroupRef: db}, {ethertype: IPv4, remoteGroupRef: web}]}}
SecurityGroup/db: {resource: {rules: [{ethertype: IPv4, remoteGroupRef: web}]}}`)
	u.apply()
	web := u.cloud.Named(cloudtest.SecurityGroup, "web")
	theirs := u.cloud.Create(cloudtest.SecurityGroup, "{name: theirs}")
	const remote = "{security_group_id: %q, direction: ingress, protocol: tcp, remote_group_id: %q}"
	rule := u.cloud.Create(cloudtest.Rule, remote, theirs.ID(), web.ID())

	u.plumb("delete", "--yes", "--allow-disruption").fails().says("blocked", rule.ID(), "security group theirs")
	u.stillHas(rule, web)

	t.Log("A rule that is added after the plan is found too.")
	u.cloud.Delete(rule)
	lastLook := sandbox.Matcher(func(r *http.Request) bool { return r.URL.Query().Get("remote_group_id") == web.ID() })
	u.cloud.Proxy.Intercept(cloudtest.Before(lastLook.Times(1), func() {
		rule = u.cloud.Create(cloudtest.Rule, remote, theirs.ID(), web.ID())
	}))
	u.plumb("delete", "--yes").fails()
	u.stillHas(rule, web)

	t.Log("Groups that only name each other are deleted.")
	u.cloud.Delete(rule)
	u.apply()
	u.deleteLeavesOnly(theirs)
}

func TestSafetyASharedGroupIsNotDeleted(t *testing.T) {
	u := newUser(t)
	u.declare("SecurityGroup/web: {resource: {}}")
	u.apply()
	web := u.cloud.Named(cloudtest.SecurityGroup, "web")
	policies := strings.TrimSuffix(u.cloud.URL(cloudtest.Network), "networks") + "rbac-policies"
	policy := u.cloud.Call(http.MethodPost, policies, "{rbac_policy: {object_type: security_group, object_id: %q, action: access_as_shared, target_tenant: %q}}",
		web.ID(), u.cloud.Admin.ProjectID)

	u.plumb("delete", "--yes").fails().says(policy.Text("rbac_policy.id")).writesNothing()
}

func TestSafetyAnotherProjectsSubnetKeepsItsNetwork(t *testing.T) {
	u := newUser(t)
	u.declare("Network/shop: {resource: {}}")
	u.apply()
	theirs := u.cloud.Admin.Create(cloudtest.Subnet, "{network_id: %q, ip_version: 4, cidr: 10.1.0.0/24, enable_dhcp: false}", u.cloud.Named(cloudtest.Network, "shop").ID())
	defer u.cloud.Admin.Delete(theirs)

	u.plumb("delete", "--yes").fails().says(theirs.ID()).writesNothing()
}

func TestAPortForwardingKeepsItsPortAndAddress(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(routedNetwork + webPort)
		u.apply()
		port := u.cloud.Named(cloudtest.Port, "web")
		address := u.cloud.Create(cloudtest.FloatingIP, "{floating_network_id: %q}", u.cloud.Stock(cloudtest.Network, "public").ID())
		u.cloud.Call(http.MethodPost, address.URL+"/port_forwardings",
			"{port_forwarding: {protocol: tcp, external_port: 80, internal_port: 80, internal_port_id: %q, internal_ip_address: %q}}",
			port.ID(), port.Text("fixed_ips.ip_address"))

		u.set("Port/web", "resource.addresses", "[{subnetRef: shop, ip: 192.168.10.177}]")
		u.plumb("apply", "--yes", "--allow-disruption").fails().says("deletes the port forwarding").writesNothing()
		u.forget("Port/web")
		u.plumb("apply", "--yes", "--prune", "--allow-disruption").fails().says("deletes the port forwarding").writesNothing()
	})
}

func TestSafetyAListenerThatIsToBeKeptKeepsItsLoadBalancer(t *testing.T) {
	u := newUser(t)
	u.declareBalancer("provider: amphora", "{protocol: TCP, port: 80}")
	u.set(webBalancer, "foreign.listeners", "Keep")
	u.apply()
	theirs := u.cloud.Create(cloudtest.Listener, "{loadbalancer_id: %q, protocol: TCP, protocol_port: 81}", u.web().ID())

	u.plumb("delete", "--yes").fails().says("TCP 81", "told to keep")
	u.stillHas(theirs)
}
