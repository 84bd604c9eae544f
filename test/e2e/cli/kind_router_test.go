package cli

func init() {
	register(kindCases{
		kind: "Router",
		stack: stackPart{
			create:      declares("Router/edge: {resource: {externalGateways: [{networkRef: public}]}}"),
			update:      edits("Router/edge", "routes: [{destination: 10.244.0.0/24, nextHop: 192.168.10.9}]"),
			replace:     edits("Router/edge", "availabilityZoneHints: [az1]"),
			deletedWith: []string{"FloatingIP/web"},
		},
		fields: []suite{{
			variables: publicID, around: publicNetwork,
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
			admin: true, variables: otherProject,
			cases: []fieldCase{projectCase},
		}},
	})
}
