package cli

import "plumb.dev/plumb/test/harness/cloudtest"

func init() {
	register(kindCases{
		kind:       "Flavor",
		collection: cloudtest.Flavor,
		stack: stackPart{
			create:  declares("Flavor/own: {resource: {vcpus: 1, ram: 64, disk: 1, extraSpecs: [{name: old, value: x}]}}"),
			update:  edits("Flavor/own", "description: edited, extraSpecs: [{name: new, value: x}]"),
			replace: edits("Flavor/own", "ram: 128"),
			unowned: "{name: theirs, vcpus: 1, ram: 64, disk: 1}",
		},
		fields: []suite{{
			admin: true, base: "vcpus: 1, ram: 64, disk: 1",
			cases: []fieldCase{
				markedDescriptionCase, extraSpecsCase("/os-extra_specs"),
				{field: "name", from: "$name old", to: "$name new", shows: attribute("name"), fixed: createOnly},
				{field: "id", on: "id", from: "$name-1", to: "$name-2", shows: func(r *row) string { return r.resource().ID() }, fixed: createOnly},
				{field: "vcpus", from: "1", to: "2", shows: attribute("vcpus"), fixed: createOnly},
				{field: "ram", from: "64", to: "128", shows: attribute("ram"), fixed: createOnly},
				{field: "disk", from: "0", to: "2", shows: attribute("disk"), fixed: createOnly},
				{field: "ephemeral", from: "1", to: "", before: "1", after: "0", shows: attribute("OS-FLV-EXT-DATA:ephemeral"), fixed: createOnly},
				{field: "swap", from: "", to: "64", before: "0", after: "64", shows: attribute("swap"), fixed: createOnly},
				{field: "isPublic", from: "false", to: "", before: "false", after: "true", shows: attribute("os-flavor-access:is_public"), fixed: createOnly},
			},
		}},
	})
}
