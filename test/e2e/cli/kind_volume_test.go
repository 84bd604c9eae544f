package cli

import "net/http"

func init() {
	register(kindCases{
		kind: "Volume",
		stack: stackPart{
			create:  declares("Volume/data: {resource: {size: 1, metadata: [{name: old, value: x}]}}"),
			update:  edits("Volume/data", "size: 2, metadata: [{name: new, value: x}]"),
			replace: edits("Volume/data", "imageRef: base"),
		},
		fields: []suite{{
			variables: bootVariables, around: flavorAndImage + nextImage, base: "size: 1",
			cases: []fieldCase{
				nameCase, descriptionCase,
				{field: "size", on: "grown", from: "1", to: "2", shows: attribute("size"), byHand: growVolume((*row).resource), irreversible: true},
				{
					field: "volumeTypeRef",
					needs: "VolumeType/plain: {managementPolicy: unmanaged, import: {filter: {name: $plain}}}\nVolumeType/fast: {managementPolicy: unmanaged, import: {filter: {name: $fast}}}",
					from:  "plain", to: "fast", shows: attribute("volume_type"), byHand: retypeVolume((*row).resource),
				},
				{field: "imageRef", from: "base", to: "next", shows: attribute("volume_image_metadata.image_id"), fixed: createOnly},
				{field: "availabilityZone", from: "az1", to: "az2", shows: attribute("availability_zone"), fixed: createOnly},
				{
					field: "metadata",
					from:  "[{name: a, value: old}, {name: b, value: old}]", before: "a=old b=old",
					to: "[{name: b, value: new}, {name: c, value: new}]", after: "b=new c=new",
					shows: metadata, byHand: send(http.MethodDelete, "/metadata/c", ""),
				},
			},
		}},
	})
}
