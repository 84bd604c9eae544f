package cli

import "plumb.dev/plumb/test/harness/cloudtest"

func init() {
	register(kindCases{
		kind:       "AddressScope",
		collection: cloudtest.NewKind("AddressScope", "network", "/v2.0/address-scopes", "address_scope", "address_scopes"),
		stack: stackPart{
			create:  declares("AddressScope/inside: {resource: {ipVersion: 4}}"),
			update:  edits("AddressScope/inside", "name: renamed, shared: true"),
			replace: edits("AddressScope/inside", "ipVersion: 6"),
			unowned: "{name: theirs, ip_version: 4}",
		},
		fields: []suite{{
			admin: true, variables: otherProject, base: "ipVersion: 4",
			cases: []fieldCase{
				{field: "name", from: "$name old", to: "$name new", shows: attribute("name"), byHand: updateKeepingMark("name")},
				{field: "ipVersion", from: "4", to: "6", shows: attribute("ip_version"), fixed: createOnly},
				{field: "shared", on: "shared", from: "false", to: "true", shows: attribute("shared"), fixed: "the cloud never ends the sharing"},
				projectCase,
			},
		}},
	})
}
