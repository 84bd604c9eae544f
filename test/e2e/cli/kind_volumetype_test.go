package cli

import "plumb.dev/plumb/test/harness/cloudtest"

func init() {
	register(kindCases{
		kind:       "VolumeType",
		collection: cloudtest.VolumeType,
		stack: stackPart{
			create: declares(`
VolumeType/unused: {resource: {extraSpecs: [{name: old, value: x}]}}
VolumeType/used: {resource: {}}
Volume/typed: {resource: {size: 1, volumeTypeRef: used}}`),
			update:  edits("VolumeType/unused", "name: renamed, isPublic: false, extraSpecs: [{name: new, value: x}]"),
			unowned: "{name: theirs}",
		},
		fields: []suite{{
			admin: true, cases: []fieldCase{
				nameCase, markedDescriptionCase, extraSpecsCase("/extra_specs"),
				{field: "isPublic", from: "false", to: "", before: "false", after: "true", shows: attribute("is_public"), byHand: update("is_public: false")},
			},
		}},
	})
}
