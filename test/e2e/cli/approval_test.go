package cli

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const serverWithData = shopNetwork + flavorAndImage + webPort + `
Port/second: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}
Volume/data: {resource: {size: 1}}
Server/web: {resource: {flavorRef: small, imageRef: base, ports: [{portRef: web}, {portRef: second}], volumes: [{volumeRef: data}]}}
`

func TestSafetyUnpluggingNeedsApproval(t *testing.T) {
	u := newUser(t)
	u.declare(serverWithData)
	u.apply()
	server, data := u.cloud.Named(cloudtest.Server, "web"), u.cloud.Named(cloudtest.Volume, "data")
	port, second := u.cloud.Named(cloudtest.Port, "web"), u.cloud.Named(cloudtest.Port, "second")

	t.Log("A rename neither detaches the old disk nor attaches the empty one.")
	u.forget("Volume/data")
	u.declare("Volume/renamed: {resource: {size: 1}}")
	u.set("Server/web", "resource.volumes", "[{volumeRef: renamed}]")
	u.set("Server/web", "resource.ports", "[{portRef: web}]")
	u.set("Port/web", "resource.addresses", "[{subnetRef: shop, ip: 192.168.10.177}]")
	address := port.Text("fixed_ips.ip_address")
	u.applyLacksConsent().says("risk: detaches volume data, 1 GiB", "risk: detaches port second", "risk: releases the address "+address)
	equal(t, "the volumes", u.volumesOf(server), ids(data))
	equal(t, "the ports", u.portsOf(server), ids(port, second))
	equal(t, "the address", u.cloud.Read(port).Text("fixed_ips.ip_address"), address)

	t.Log("One object is approved without the rest.")
	u.applyLacksConsent("--allow-disruption=Port/web,Server/typo").says("held back (Server/web)", "Server/typo, which is not in this plan")
	equal(t, "the volumes", u.volumesOf(server), ids(data))
	equal(t, "the address", u.cloud.Read(port).Text("fixed_ips.ip_address"), "192.168.10.177")

	u.apply("--allow-disruption=server/web")
	equal(t, "the volumes", u.volumesOf(server), ids(u.cloud.Named(cloudtest.Volume, "renamed")))
	equal(t, "the ports", u.portsOf(server), ids(port))
	u.stillHas(data, second)
}

func TestTrafficStaysWithAPortWhoseExchangeIsHeld(t *testing.T) {
	for name, exists := range map[string]bool{"a new port": false, "an existing port": true} {
		t.Run(name, func(t *testing.T) {
			inMemory(t, func(u *user) {
				const next = "Port/next: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}"
				u.declareOneOfEach()
				if exists {
					u.declare(next)
				}
				u.apply()

				u.declare(next)
				u.set("Server/web", "resource.ports", "[{portRef: next}]")
				u.set("FloatingIP/web", "resource.portRef", "next")
				u.applyLacksConsent().writesNothing()

				u.apply("--allow-disruption=Server/web")
				equal(t, "the floating IP's port", u.cloud.Named(cloudtest.FloatingIP, "web").Text("port_id"), u.cloud.Named(cloudtest.Port, "next").ID())
			})
		})
	}
}

func TestARenamedServerIsNotCreatedWhileTheOldOneHasItsPort(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(shopNetwork + webServer)
		u.apply()

		u.forget("Server/web")
		u.declare("Server/renamed: {resource: {flavorRef: small, imageRef: base, ports: [{portRef: web}]}}")
		u.applyLacksConsent("--prune").writesNothing()
		u.apply("--prune", "--allow-disruption")
		equal(t, "servers", names(u.cloud.List(cloudtest.Server)), []string{"renamed"})
	})
}

func TestAFloatingIPIsNotMovedToAPortThatHasOne(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(routedNetwork + webPort + "FloatingIP/web: {resource: {description: web, floatingNetworkRef: public}}")
		u.apply()
		theirs := u.cloud.Create(cloudtest.FloatingIP, "{floating_network_id: %q, port_id: %q}",
			u.cloud.Stock(cloudtest.Network, "public").ID(), u.cloud.Named(cloudtest.Port, "web").ID())

		u.set("FloatingIP/web", "resource.portRef", "web")
		u.plumb("apply", "--yes").fails().says("blocked: port web already has the floating IP " + theirs.Text("floating_ip_address")).writesNothing()
	})
}

func TestThePlanShowsWhoCanReachANewListener(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declareBalancer("provider: amphora", "{protocol: TCP, port: 80, allowedCIDRs: [192.0.2.0/24]}")
		u.apply()
		u.listen("{protocol: TCP, port: 81}")
		u.planShowsChanges().says("TCP 80=TCP from 192.0.2.0/24", "TCP 81=TCP from anywhere")
	})
}

func TestCuttingAServerOffNeedsApproval(t *testing.T) {
	for name, edit := range map[string]func(u *user){
		"stops all traffic through port web":    func(u *user) { u.set("Port/web", "resource.adminStateUp", "false") },
		"takes network shop down":               func(u *user) { u.set("Network/shop", "resource.adminStateUp", "false") },
		"stops all traffic through router edge": func(u *user) { u.set("Router/edge", "resource.adminStateUp", "false") },
		"deletes the router's external gateway": func(u *user) { u.set("Router/edge", "resource.externalGateways", "") },
		"disconnects subnet shop from router":   func(u *user) { u.forget("RouterInterface/edge-shop") },
		"disassociates floating IP":             func(u *user) { u.set("FloatingIP/web", "resource.portRef", "") },
	} {
		t.Run(name, func(t *testing.T) {
			inMemory(t, func(u *user) {
				u.declareOneOfEach()
				u.apply()
				edit(u)
				u.applyLacksConsent("--prune").says("risk: " + name).writesNothing()
			})
		})
	}
}

func TestSafetyAFloatingIPFollowsItsPortsNewAddress(t *testing.T) {
	u := newUser(t)
	u.declare(routedNetwork + webPort + "FloatingIP/web: {resource: {description: web, floatingNetworkRef: public, portRef: web}}")
	u.apply()

	u.set("Port/web", "resource.addresses", "[{subnetRef: shop, ip: 192.168.10.177}]")
	u.applyLacksConsent().writesNothing()
	u.apply("--allow-disruption")
	equal(t, "the floating IP's target", u.cloud.Named(cloudtest.FloatingIP, "web").Text("fixed_ip_address"), "192.168.10.177")
}

func TestSafetyPruningAnAddressNeedsApproval(t *testing.T) {
	u := newUser(t)
	u.declareBalancer("provider: amphora")
	u.declare(publicNetwork + "FloatingIP/spare: {resource: {description: spare, floatingNetworkRef: public}}")
	u.apply()
	address := u.cloud.Named(cloudtest.FloatingIP, "spare").Text("floating_ip_address")

	u.forget(webBalancer, "FloatingIP/spare")
	u.applyLacksConsent("--prune").says("risk: releases the address "+address, "risk: stops serving the address "+u.web().Text("vip_address")).writesNothing()
	u.apply("--prune", "--allow-disruption")
	equal(t, "resources", countByKind(u.cloud.Everything()), map[string]int{"Network": 1, "Subnet": 1})
}

func TestSafetyAdoptionWritesOnlyMarksUntilTheRestIsApproved(t *testing.T) {
	u := newUser(t)
	built := u.buildByHand()
	u.cloud.Update(built.subnet, "{dns_nameservers: [192.0.2.53]}")
	balancer := u.cloud.Create(cloudtest.LoadBalancer, "{name: web, provider: amphora, vip_subnet_id: %q}", built.subnet.ID())
	listener := u.cloud.Create(cloudtest.Listener, "{loadbalancer_id: %q, protocol: TCP, protocol_port: 80, allowed_cidrs: [192.0.2.0/24]}", balancer.ID())
	pool := u.cloud.Create(cloudtest.Pool, "{listener_id: %q, protocol: TCP, lb_algorithm: ROUND_ROBIN}", listener.ID())
	u.cloud.Create(cloudtest.MembersOf(pool), "{address: 192.168.10.9, protocol_port: 80}")
	u.declare(handBuiltManifests)
	u.declareBalancer("provider: amphora", "{protocol: TCP, port: 80, pool: {}}")
	u.declare("Port/extra: {resource: {networkRef: shop, addresses: [{subnetRef: shop, ip: 192.168.10.177}]}}")
	u.set("Server/db", "resource.ports", "[{portRef: db}, {portRef: extra}]")

	// The second run has no --adopt: the marks are written, and what was found must not pass for drift.
	for _, flags := range [][]string{{"--adopt"}, nil} {
		u.applyLacksConsent(flags...).says("192.0.2.53", "opens listener TCP 80 to every address", "removes member 192.168.10.9:80", "attaches extra")
		equal(t, "DNS servers", u.cloud.Read(built.subnet).Text("dns_nameservers"), "192.0.2.53")
		equal(t, "allowed ranges", u.cloud.Read(listener).Text("allowed_cidrs"), "192.0.2.0/24")
		equal(t, "members", len(u.cloud.Members(pool)), 1)
		equal(t, "the server's ports", u.portsOf(built.server), ids(built.port))
		equal(t, "the subnet is marked", strings.Contains(u.cloud.Read(built.subnet).Text("description"), u.owner()), true)
	}

	t.Log("Declaring what was found ends an adoption, and so does approval.")
	u.set("Subnet/shop", "resource.dnsNameservers", "[192.0.2.53]")
	u.apply("--allow-disruption=LoadBalancer/web,Server/db")
	equal(t, "allowed ranges", u.cloud.Read(listener).Text("allowed_cidrs"), "")
	equal(t, "the server's ports", len(u.portsOf(built.server)), 2)
	u.set("Subnet/shop", "resource.dnsNameservers", "")
	u.apply()
	equal(t, "DNS servers", u.cloud.Read(built.subnet).Text("dns_nameservers"), "")
}

func TestSafetyThePlanSaysThatAVanishedVolumesDataIsGone(t *testing.T) {
	u := newUser(t)
	u.declare(serverWithData)
	u.apply()
	server, data := u.cloud.Named(cloudtest.Server, "web"), u.cloud.Named(cloudtest.Volume, "data")
	u.cloud.Call(http.MethodDelete, server.URL+"/os-volume_attachments/"+data.ID(), "")
	u.cloud.Delete(u.cloud.Await(data, "status", "available"))

	for range 2 {
		u.applyLacksConsent().says("its data is gone").writesNothing()
	}
	u.declare("Port/third: {resource: {networkRef: shop}}")
	u.set("Server/web", "resource.ports", "[{portRef: web}, {portRef: second}, {portRef: third}]")
	u.applyLacksConsent().says("data on it is gone")
	u.apply("--allow-disruption=Volume/data")
	equal(t, "the volumes", u.volumesOf(server), ids(u.cloud.Named(cloudtest.Volume, "data")))
}

func TestAVolumeThatVanishesDuringARunIsReportedAsLost(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare("Volume/data: {resource: {size: 1}}")
		u.apply()
		data := u.cloud.Named(cloudtest.Volume, "data")
		u.cloud.Proxy.Intercept(cloudtest.Before(sandbox.Matcher(cloudtest.Writes).Times(1), func() { u.cloud.Delete(data) }))

		u.set("Volume/data", "resource.description", "edited")
		u.plumb("apply", "--yes", "--allow-disruption").fails().says("vanished from the cloud during this run: Volume/data; the data is gone")
		equal(t, "volumes", len(u.cloud.List(cloudtest.Volume)), 0)
	})
}

func TestSafetyThePlanShowsAnImportsSwitchByID(t *testing.T) {
	u := newUser(t)
	first := u.cloud.Create(cloudtest.SecurityGroup, "{name: web}")
	u.declare(shopNetwork + `
SecurityGroup/web: {managementPolicy: unmanaged, import: {filter: {name: web}}}
Port/web: {resource: {networkRef: shop, securityGroupRefs: [web]}}`)
	u.apply()

	u.cloud.Update(first, "{name: retired}")
	second := u.cloud.Create(cloudtest.SecurityGroup, "{name: web}")
	u.planShowsChanges().says(fmt.Sprintf("switches from retired (%s) to web (%s)", first.ID(), second.ID()))
}

func TestSafetyRulesAreExchangedInSlicesUnderTheDefaultQuota(t *testing.T) {
	u := newUser(t)
	if u.cloud.Sandbox != nil {
		u.cloud.Sandbox.SetQuota("security_group_rule", 100)
	} else {
		quota := strings.TrimSuffix(u.cloud.URL(cloudtest.Network), "networks") + "quotas/" + u.cloud.ProjectID
		u.cloud.Admin.Call(http.MethodPut, quota, "{quota: {security_group_rule: 100}}")
	}
	declare := func(group string, from, count int) (ports []string) {
		var rules []string
		for port := from; port < from+count; port++ {
			ports = append(ports, fmt.Sprint(port))
			rules = append(rules, fmt.Sprintf("{ethertype: IPv4, protocol: tcp, portRange: {min: %d, max: %[1]d}}", port))
		}
		u.declare("SecurityGroup/%s: {resource: {rules: [%s]}}", group, strings.Join(rules, ", "))
		return ports
	}
	open := func(group string) []string {
		return u.cloud.Named(cloudtest.SecurityGroup, group).Texts("security_group_rules.port_range_min")
	}
	declare("web", 1000, 60)
	declare("db", 1000, 0)
	u.apply()

	ports := declare("web", 2000, 60)
	u.apply()
	equal(t, "open ports", open("web"), ports)

	t.Log("One group makes room for another.")
	declare("web", 2000, 0)
	ports = declare("db", 3000, 60)
	u.apply()
	equal(t, "open ports", open("db"), ports)
}

func TestANewGroupJoinsAPortOnlyWithoutNeutronsOwnRules(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(shopNetwork + webPort)
		u.apply()
		var rules []string
		u.cloud.Proxy.Intercept(cloudtest.Before(sandbox.Match(http.MethodPut, "/ports/"), func() {
			rules = append(rules, u.cloud.Named(cloudtest.SecurityGroup, "closed").Texts("security_group_rules.direction")...)
		}))

		u.declare("SecurityGroup/closed: {resource: {rules: [{ethertype: IPv4, protocol: tcp}]}}")
		u.set("Port/web", "resource.securityGroupRefs", "[closed]")
		u.apply()
		equal(t, "the group's rules when it joined the port", rules, []string{"ingress"})
	})
}

func TestAHeldReplacementNamesWhatApprovalWouldAlsoAllow(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(serverWithData)
		u.apply()
		u.set("Network/shop", "resource.availabilityZoneHints", "[az1]")
		u.applyLacksConsent().says("held back (Network/shop)", "which also approves what follows: Port/second, Port/web, Server/web").writesNothing()
	})
}
