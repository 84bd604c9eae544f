package cli

import (
	"net/http"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func init() {
	register(kindCases{
		kind: "Subnet",
		stack: stackPart{
			create:      declares("Subnet/shop: {resource: {networkRef: shop, ipVersion: 4, cidr: 192.168.10.0/24, enableDHCP: false}}"),
			update:      edits("Subnet/shop", "dnsNameservers: [192.0.2.53]"),
			deletedWith: []string{"Port/spare", "Port/sub"},
		},
		fields: []suite{{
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
			admin: true, variables: otherProject,
			around: "Network/a: {resource: {}}", base: "networkRef: a, ipVersion: 4, cidr: 10.$n.0.0/24",
			cases: []fieldCase{projectCase},
		}},
	})
}
