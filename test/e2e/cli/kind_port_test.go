package cli

func init() {
	register(kindCases{
		kind: "Port",
		stack: stackPart{
			create: declares(`
Port/web: {resource: {networkRef: shop, addresses: [{subnetRef: shop}], securityGroupRefs: [web], tags: [old]}}
Port/sub: {resource: {networkRef: shop}}
Port/spare: {resource: {networkRef: shop}}`),
			update: edits("Port/web", "securityGroupRefs: [admin], tags: [new]"),
		},
		fields: []suite{{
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
			admin: true, variables: otherProject,
			around: shopNetwork, base: "networkRef: shop, addresses: [{subnetRef: shop}]",
			cases: []fieldCase{
				projectCase,
				{
					field: "macAddress", from: `"fa:16:3e:00:00:01"`, before: "fa:16:3e:00:00:01", to: `"FA:16:3E:00:00:02"`, after: "fa:16:3e:00:00:02",
					shows: attribute("mac_address"), byHand: update(`mac_address: "fa:16:3e:00:00:03"`),
				},
				{
					field: "hostID", on: "bound", from: "{id: compute-1}", before: "compute-1", to: "{id: compute-2}", after: "compute-2",
					shows: attribute("binding:host_id"), byHand: update(`"binding:host_id": compute-1`),
				},
				{
					field: "trustedVIF", with: "vnicType: direct", from: "true", to: "false",
					shows: attribute("binding:profile.trusted"), byHand: update(`"binding:profile": {trusted: true}`),
				},
			},
		}},
	})
}
