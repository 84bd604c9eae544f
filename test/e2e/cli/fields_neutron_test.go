package cli

import (
	"net/http"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func publicID(u *user) map[string]string {
	return map[string]string{"public": u.cloud.Stock(cloudtest.Network, "public").ID()}
}

var neutronSuites = []suite{{
	kind: "Network",
	cases: []fieldCase{
		nameCase, descriptionCase, tagsCase, adminStateCase, zoneHintsCase,
		{field: "mtu", from: "1400", to: "1300", shows: attribute("mtu"), byHand: update("mtu: 1350")},
		{
			field: "portSecurityEnabled", from: "false", to: "true",
			shows: attribute("port_security_enabled"), byHand: update("port_security_enabled: false"),
		},
		{
			field: "dnsDomain", from: "old.example.", to: "new.example.",
			shows: attribute("dns_domain"), byHand: update("dns_domain: meddled.example."),
		},
	},
}, {
	kind:   "Subnet",
	around: "Network/a: {resource: {}}\nNetwork/b: {resource: {}}",
	base:   "networkRef: a, ipVersion: 4, cidr: 10.$n.0.0/24",
	cases: []fieldCase{
		nameCase, descriptionCase, tagsCase,
		{field: "networkRef", from: "a", to: "b", shows: attribute("network_id"), fixed: createOnly},
		{field: "cidr", from: "10.$n.0.0/24", to: "10.$n.0.0/25", shows: attribute("cidr"), fixed: createOnly},
		{
			field: "ipVersion", on: "version", from: "4", to: "6", along: `cidr: "2001:db8:$n::/64"`,
			shows: attribute("ip_version"), fixed: createOnly,
		},
		{
			field: "ipv6.addressMode", on: "six", with: `ipVersion: 6, cidr: "2001:db8:$n::/64"`, from: "slaac", to: "dhcpv6-stateful",
			shows: attribute("ipv6_address_mode"), fixed: createOnly,
		},
		{
			field: "ipv6.raMode", on: "six", with: `ipVersion: 6, cidr: "2001:db8:$n::/64"`, from: "slaac", to: "dhcpv6-stateful",
			shows: attribute("ipv6_ra_mode"), fixed: createOnly,
		},
		{
			field: "allocationPools",
			from:  "[{start: 10.$n.0.10, end: 10.$n.0.19}]", before: "10.$n.0.19",
			to: "[{start: 10.$n.0.10, end: 10.$n.0.29}, {start: 10.$n.0.40, end: 10.$n.0.49}]", after: "10.$n.0.29 10.$n.0.49",
			shows: attribute("allocation_pools.end"), byHand: update("allocation_pools: [{start: 10.$n.0.10, end: 10.$n.0.99}]"),
		},
		{
			field: "gateway", with: "allocationPools: [{start: 10.$n.0.10, end: 10.$n.0.19}]",
			from: "{type: IP, ip: 10.$n.0.254}", before: "10.$n.0.254", to: "{type: None}", after: "",
			shows: attribute("gateway_ip"), byHand: update("gateway_ip: 10.$n.0.1"),
		},
		{
			field: "enableDHCP", from: "false", to: "", before: "false", after: "true",
			shows: attribute("enable_dhcp"), byHand: update("enable_dhcp: false"),
		},
		{
			field: "dnsNameservers",
			from:  "[198.51.100.1, 198.51.100.2]", before: "[198.51.100.1 198.51.100.2]",
			to: "[198.51.100.2, 198.51.100.1]", after: "[198.51.100.2 198.51.100.1]",
			shows: inOrder("dns_nameservers"), byHand: update("dns_nameservers: []"),
		},
		{
			field: "hostRoutes", from: "[{destination: 172.16.0.0/16, nextHop: 10.$n.0.9}]", before: "10.$n.0.9", to: "", after: "",
			shows: attribute("host_routes.nexthop"), byHand: update("host_routes: [{destination: 172.17.0.0/16, nexthop: 10.$n.0.8}]"),
		},
		{
			field: "dnsPublishFixedIP", from: "true", to: "", before: "true", after: "false",
			shows: attribute("dns_publish_fixed_ip"), byHand: update("dns_publish_fixed_ip: true"),
		},
		{
			field: "routerRef", on: "routed", needs: "Router/edge: {resource: {}}", from: "", before: "", to: "edge", after: "10.$n.0.1",
			shows: func(r *row) string { return r.words(r.interfacesOf("edge")) },
			byHand: func(r *row) {
				r.cloud.Call(http.MethodPut, r.find(cloudtest.Router, "edge").URL+"/remove_router_interface", "{subnet_id: %q}", r.resource().ID())
			},
		},
	},
}, {
	kind: "Router", variables: publicID, around: publicNetwork,
	cases: []fieldCase{
		nameCase, descriptionCase, tagsCase, adminStateCase, zoneHintsCase,
		{
			field: "externalGateways", from: "[{networkRef: public}]", before: "public", to: "", after: "",
			shows: attribute("external_gateway_info.network_id"), byHand: update(`external_gateway_info: {network_id: "$public"}`),
		},
		{
			field: "routes", on: "joined", needs: shopNetwork + "RouterInterface/inside: {type: Subnet, routerRef: $name, subnetRef: shop}",
			from: "[{destination: 10.1.0.0/16, nextHop: 192.168.10.8}]", before: "192.168.10.8",
			to: "[{destination: 10.1.0.0/16, nextHop: 192.168.10.9}]", after: "192.168.10.9",
			shows: attribute("routes.nexthop"), byHand: update("routes: []"),
		},
		{field: "distributed", on: "refused", to: "true", refusedAs: "distributed"},
	},
}, {
	kind: "RouterInterface",
	around: `
Network/net: {resource: {}}
Subnet/a: {resource: {networkRef: net, ipVersion: 4, cidr: 10.1.0.0/24}}
Subnet/b: {resource: {networkRef: net, ipVersion: 4, cidr: 10.2.0.0/24}}
Subnet/c: {resource: {networkRef: net, ipVersion: 4, cidr: 10.3.0.0/24}}
Router/left: {resource: {}}
Router/right: {resource: {}}`,
	base: "type: Subnet, routerRef: left, subnetRef: a",
	cases: []fieldCase{
		{field: "routerRef", from: "left", to: "right", shows: attribute("device_id"), fixed: noUpdate},
		{field: "subnetRef", from: "b", to: "c", shows: attribute("fixed_ips.subnet_id"), fixed: noUpdate},
	},
}, {
	kind: "SecurityGroup",
	cases: []fieldCase{
		nameCase, descriptionCase, tagsCase,
		{field: "stateful", from: "false", to: "true", shows: attribute("stateful"), byHand: update("stateful: false")},
		{
			field: "rules",
			from:  "[{direction: ingress, ethertype: IPv4, protocol: tcp}, {direction: egress, ethertype: IPv4, protocol: udp}]", before: "tcp udp",
			to: "[{direction: ingress, ethertype: IPv4, protocol: tcp}, {direction: egress, ethertype: IPv4, protocol: icmp}]", after: "icmp tcp",
			shows: attribute("security_group_rules.protocol"),
			byHand: func(r *row) {
				group := r.resource()
				r.cloud.Call(http.MethodDelete, r.cloud.URL(cloudtest.Rule)+"/"+group.Texts("security_group_rules.id")[0], "")
				r.cloud.Create(cloudtest.Rule, "{security_group_id: %q, direction: ingress, protocol: sctp}", group.ID())
			},
		},
	},
}, {
	kind: "Port",
	around: shopNetwork + `
Network/other: {resource: {}}
SecurityGroup/a: {resource: {}}
SecurityGroup/b: {resource: {}}`,
	base: "networkRef: shop, addresses: [{subnetRef: shop, ip: 192.168.10.1$n}]",
	cases: []fieldCase{
		nameCase, descriptionCase, tagsCase, adminStateCase,
		{field: "networkRef", on: "bare", with: "addresses: null", from: "other", to: "shop", shows: attribute("network_id"), fixed: createOnly},
		{
			field: "addresses",
			from:  "[{subnetRef: shop, ip: 192.168.10.201}]", before: "192.168.10.201",
			to: "[{subnetRef: shop, ip: 192.168.10.202}, {subnetRef: shop, ip: 192.168.10.203}]", after: "192.168.10.202 192.168.10.203",
			shows: attribute("fixed_ips.ip_address"), byHand: update("fixed_ips: [{ip_address: 192.168.10.204}]"),
		},
		{
			field: "allowedAddressPairs", from: "[{ip: 10.1.0.1}]", before: "10.1.0.1", to: "[{ip: 10.2.0.0/24}]", after: "10.2.0.0/24",
			shows: attribute("allowed_address_pairs.ip_address"), byHand: update("allowed_address_pairs: []"),
		},
		{
			field: "securityGroupRefs", from: "[a]", before: "a", to: "[b]", after: "b",
			shows: attribute("security_groups"), byHand: update(`security_groups: ["${SecurityGroup/a}"]`),
		},
		{
			field: "portSecurity", on: "bare", from: "Disabled", before: "false", to: "Enabled", after: "true",
			shows: attribute("port_security_enabled"), byHand: update("port_security_enabled: false"),
		},
		{
			field: "vnicType", from: "direct", to: "normal",
			shows: attribute("binding:vnic_type"), byHand: update(`"binding:vnic_type": macvtap`),
		},
		{field: "propagateUplinkStatus", on: "refused", to: "true", refusedAs: "propagate_uplink_status"},
		{
			field: "valueSpecs", from: "[{key: device_owner, value: old}]", before: "old", to: "[{key: device_owner, value: new}]", after: "new",
			shows: attribute("device_owner"), fixed: "Plumb cannot know how an attribute of the user's choice reads back",
		},
	},
}, {
	kind: "FloatingIP", around: routedNetwork,
	base: "description: $name, floatingNetworkRef: public",
	cases: []fieldCase{
		descriptionCase, tagsCase,
		{
			field: "portRef", needs: "Port/a: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}\nPort/b: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}",
			from: "a", to: "b", shows: attribute("port_id"), byHand: update("port_id: null"),
		},
		{
			field: "fixedIP", on: "fixed", with: "portRef: two",
			needs: "Port/two: {resource: {networkRef: shop, addresses: [{subnetRef: shop, ip: 192.168.10.201}, {subnetRef: shop, ip: 192.168.10.202}]}}",
			from:  "192.168.10.201", to: "192.168.10.202",
			shows: attribute("fixed_ip_address"), byHand: update(`port_id: "${Port/two}", fixed_ip_address: 192.168.10.201`),
		},
	},
}}
