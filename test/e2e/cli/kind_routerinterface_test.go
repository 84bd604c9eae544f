package cli

func init() {
	register(kindCases{
		kind: "RouterInterface",
		stack: stackPart{
			create:      declares("RouterInterface/edge-shop: {type: Subnet, routerRef: edge, subnetRef: shop}"),
			deletedWith: []string{"FloatingIP/web"},
		},
		fields: []suite{{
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
		}},
	})
}
