package cli

import "net/http"

func init() {
	register(kindCases{
		kind: "Trunk",
		stack: stackPart{
			create: declares("Trunk/uplink: {resource: {portRef: web, subports: [{portRef: sub, segmentationType: vlan, segmentationID: 10}]}}"),
			update: edits("Trunk/uplink", "subports: [{portRef: sub, segmentationType: vlan, segmentationID: 20}]"),
		},
		fields: []suite{{
			around: "Network/net: {resource: {}}",
			each:   "Port/$name-a: {resource: {networkRef: net}}", base: "portRef: $name-a",
			cases: []fieldCase{
				nameCase, descriptionCase, tagsCase,
				{
					field: "subports", needs: "Port/$name-sub: {resource: {networkRef: net}}",
					from: "[{portRef: $name-sub, segmentationType: vlan, segmentationID: 10}]", before: "10",
					to: "[{portRef: $name-sub, segmentationType: vlan, segmentationID: 20}]", after: "20",
					shows:  attribute("sub_ports.segmentation_id"),
					byHand: send(http.MethodPut, "/remove_subports", `{sub_ports: [{port_id: "${Port/$name-sub}"}]}`),
				},
				adminStateCase,
				{
					field: "portRef", needs: "Port/$name-b: {resource: {networkRef: net}}", from: "$name-a", to: "$name-b",
					shows: attribute("port_id"), fixed: createOnly,
				},
			},
		}, {
			admin: true, variables: otherProject,
			around: "Network/net: {resource: {}}\nPort/parent: {resource: {networkRef: net}}", base: "portRef: parent",
			cases: []fieldCase{projectCase},
		}},
	})
}
