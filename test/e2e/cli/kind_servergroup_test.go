package cli

func init() {
	register(kindCases{
		kind: "ServerGroup",
		stack: stackPart{
			create:  declares("ServerGroup/spread: {resource: {policy: soft-anti-affinity}}"),
			replace: edits("ServerGroup/spread", "policy: soft-affinity"),
		},
		fields: []suite{{
			base: "policy: anti-affinity",
			cases: []fieldCase{
				{field: "name", from: "$name old", to: "$name new", shows: attribute("name"), fixed: noUpdate},
				{field: "policy", on: "policy", from: "affinity", to: "soft-affinity", shows: attribute("policy"), fixed: noUpdate},
				{
					field: "rules.maxServerPerHost", from: "2", to: "3",
					shows: attribute("rules.max_server_per_host"), fixed: noUpdate,
				},
			},
		}},
	})
}
