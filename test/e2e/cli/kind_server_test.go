package cli

import (
	"net/http"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func init() {
	register(kindCases{
		kind: "Server",
		stack: stackPart{
			create: declares(flavorAndImage + `
Server/web:
  resource:
    flavorRef: small
    imageRef: own
    ports: [{portRef: web}]
    volumes: [{volumeRef: data}]
    keypairRef: ops
    metadata: [{key: old, value: x}]
    schedulerHints: {serverGroupRef: spread}`),
			update: func(u *user) {
				u.declare("Flavor/medium: {managementPolicy: unmanaged, import: {filter: {name: medium}}}")
				edits("Server/web", "flavorRef: medium, ports: [{portRef: web}, {portRef: spare}], volumes: [], metadata: [{key: new, value: x}]")(u)
			},
			endanger: func(u *user) {
				volume := u.cloud.Await(u.cloud.Create(cloudtest.Volume, "{name: scratch, size: 1}"), "status", "available")
				u.cloud.AttachVolume(u.cloud.Named(cloudtest.Server, "web"), volume, true)
				u.cloud.Await(volume, "status", "in-use")
			},
		},
		fields: []suite{{
			variables: bootVariables,
			around:    shopNetwork + flavorAndImage + nextImage + bootData,
			each:      "Port/$name: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}",
			base:      "flavorRef: small, imageRef: base, ports: [{portRef: $name}]",
			cases: []fieldCase{
				{
					field: "flavorRef", on: "resized", followUp: "resize", needs: "Flavor/medium: {managementPolicy: unmanaged, import: {id: medium}}",
					from: "small", to: "medium", shows: confirmedFlavor, byHand: resizeTo("small"),
				},
				{field: "imageRef", from: "base", to: "next", shows: attribute("image.id"), fixed: onlyByRebuild},
				{
					field: "bootVolume.volumeRef", on: "volume", with: "imageRef: null",
					needs: "Volume/$name-a: {resource: {size: 1, imageRef: base}}\nVolume/$name-b: {resource: {size: 1, imageRef: base}}",
					from:  "$name-a", to: "$name-b",
					shows: attribute("os-extended-volumes:volumes_attached.id"), fixed: createOnly,
				},
				{
					field: "bootVolume.tag", on: "volume", with: "imageRef: null, bootVolume: {volumeRef: $name-a}",
					needs: "Volume/$name-a: {resource: {size: 1, imageRef: base}}", from: "old", to: "new", fixed: createOnly,
					shows: func(r *row) string {
						return r.cloud.Call(http.MethodGet, r.resource().URL+"/os-volume_attachments", "").Text("volumeAttachments.tag")
					},
				},
				userDataCase, keypairCase,
				{field: "availabilityZone", from: "az1", to: "az2", shows: attribute("OS-EXT-AZ:availability_zone"), fixed: createOnly},
				{field: "configDrive", from: "false", before: "", to: "true", after: "True", shows: attribute("config_drive"), fixed: createOnly},
				{
					field: "schedulerHints.serverGroupRef", needs: "ServerGroup/a: {resource: {policy: affinity}}\nServerGroup/b: {resource: {policy: affinity}}",
					from: "a", to: "b", shows: detail("server_groups"), fixed: createOnly,
				},
				{
					field: "schedulerHints.additionalProperties", from: "{rack: a}", before: "a", to: "{rack: b}", after: "b",
					shows: sentAtCreation("os:scheduler_hints.rack"), fixed: createOnly,
				},
				nameCase, tagsCase,
				{
					field: "metadata",
					from:  "[{key: a, value: old}, {key: b, value: old}]", before: "a=old b=old",
					to: "[{key: b, value: new}, {key: c, value: new}]", after: "b=new c=new",
					shows: metadata, byHand: send(http.MethodPost, "/metadata", "{metadata: {b: meddled}}"),
				},
				{
					field: "ports", unplugs: true,
					needs: "Port/a: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}\nPort/b: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}",
					from:  "[{portRef: $name}, {portRef: a}]", before: "a $name", to: "[{portRef: $name}, {portRef: b}]", after: "b $name",
					shows: func(r *row) string {
						server := r.resource().ID()
						return r.words(ids(where(r.now, func(port cloudtest.Resource) bool { return port.Text("device_id") == server })...))
					},
					byHand: send(http.MethodDelete, "/os-interface/${Port/b}", "").then(cloudtest.Port, "b", "device_id", ""),
				},
				{
					field: "volumes", unplugs: true, needs: "Volume/a: {resource: {size: 1}}\nVolume/b: {resource: {size: 1}}",
					from: "[{volumeRef: a}]", before: "a", to: "[{volumeRef: b}]", after: "b",
					shows:  attribute("os-extended-volumes:volumes_attached.id"),
					byHand: send(http.MethodDelete, "/os-volume_attachments/${Volume/b}", "").then(cloudtest.Server, "$name", "os-extended-volumes:volumes_attached.id", ""),
				},
			},
		}},
	})
}
