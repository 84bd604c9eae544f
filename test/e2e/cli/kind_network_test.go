package cli

func init() {
	register(kindCases{
		kind: "Network",
		stack: stackPart{
			create:  declares(publicNetwork + "Network/shop: {resource: {}}"),
			update:  edits("Network/shop", "description: edited"),
			replace: edits("Network/shop", "availabilityZoneHints: [az1]"),
		},
		fields: []suite{{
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
			admin: true, variables: otherProject,
			cases: []fieldCase{
				projectCase,
				{field: "shared", from: "true", to: "", before: "true", after: "false", shows: attribute("shared"), byHand: update("shared: true")},
				{field: "external", from: "true", to: "false", shows: attribute("router:external"), byHand: update(`"router:external": true`)},
			},
		}},
	})
}
