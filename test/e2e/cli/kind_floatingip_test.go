package cli

import (
	"strings"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func init() {
	register(kindCases{
		kind: "FloatingIP",
		stack: stackPart{
			create:      declares("FloatingIP/web: {resource: {description: web, floatingNetworkRef: public, portRef: web}}"),
			update:      edits("FloatingIP/web", "portRef: spare"),
			notReplaced: "an ordinary member has one external network, and cannot choose an address",
		},
		fields: []suite{{
			around: routedNetwork,
			base:   "description: $name, floatingNetworkRef: public",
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
		}, {
			base:   "description: $name, floatingNetworkRef: public",
			around: routedNetwork + "LoadBalancer/a: {resource: {subnetRef: shop, provider: amphora}}\nLoadBalancer/b: {resource: {subnetRef: shop, provider: ovn}}",
			cases: []fieldCase{{
				field: "loadBalancerRef", from: "a", to: "b", byHand: update("port_id: null"),
				shows: func(r *row) string {
					return strings.Join(names(where(ofKind(r.now, cloudtest.LoadBalancer), func(balancer cloudtest.Resource) bool {
						return balancer.Text("vip_port_id") == r.resource().Text("port_id")
					})), " ")
				},
			}},
		}, {
			admin: true, variables: otherProject,
			around: `
Network/a: {resource: {external: true}}
Network/b: {resource: {external: true}}
Subnet/a1: {resource: {networkRef: a, ipVersion: 4, cidr: 10.1.0.0/24, enableDHCP: false}}
Subnet/a2: {resource: {networkRef: a, ipVersion: 4, cidr: 10.2.0.0/24, enableDHCP: false}}
Subnet/a3: {resource: {networkRef: a, ipVersion: 4, cidr: 10.3.0.0/24, enableDHCP: false, allocationPools: [{start: 10.3.0.2, end: 10.3.0.99}]}}
Subnet/b1: {resource: {networkRef: b, ipVersion: 4, cidr: 10.4.0.0/24, enableDHCP: false}}`,
			base: "description: $name, floatingNetworkRef: a",
			cases: []fieldCase{
				projectCase,
				{field: "floatingNetworkRef", from: "a", to: "b", shows: attribute("floating_network_id"), fixed: createOnly},
				{field: "floatingIP", on: "address", from: "10.3.0.201", to: "10.3.0.202", shows: attribute("floating_ip_address"), fixed: createOnly},
				{
					field: "floatingSubnetRef", on: "subnet", with: "floatingNetworkRef: null", from: "a1", before: "10.1.0", to: "a2", after: "10.2.0", fixed: createOnly,
					shows: func(r *row) string {
						address := r.resource().Text("floating_ip_address")
						return address[:strings.LastIndex(address, ".")]
					},
				},
			},
		}},
	})
}
