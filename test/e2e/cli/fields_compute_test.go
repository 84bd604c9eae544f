package cli

import (
	"net/http"
	"strconv"
	"strings"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// bootVariables are two of everything that a server or a volume is made from.
func bootVariables(u *user) map[string]string {
	return map[string]string{
		"base":  u.cloud.Stock(cloudtest.Image, "lab-image").ID(),
		"next":  u.cloud.CreateImage("next").ID(),
		"plain": u.cloud.Admin.Create(cloudtest.VolumeType, "{name: %q}", cloudtest.Unique("plain")).Name(),
		"fast":  u.cloud.Admin.Create(cloudtest.VolumeType, "{name: %q}", cloudtest.Unique("fast")).Name(),
		"key":   sshKey(u.t),
	}
}

const (
	nextImage = `
Image/next: {managementPolicy: unmanaged, import: {filter: {name: next}}}
`
	bootData = `
Secret/old: {value: "#cloud-config old"}
Secret/new: {value: "#cloud-config new"}
KeyPair/old: {resource: {publicKey: "$key"}}
KeyPair/new: {resource: {publicKey: "$key"}}
`
	onlyByRebuild = "only a rebuild changes it, which the sandbox does not offer"
)

var (
	userDataCase = fieldCase{
		field: "userData", from: "{secretRef: old}", before: "#cloud-config old", to: "{secretRef: new}", after: "#cloud-config new",
		shows: userData, fixed: "the cloud does not show it to its user",
	}
	keypairCase = fieldCase{field: "keypairRef", from: "old", to: "new", shows: attribute("key_name"), fixed: onlyByRebuild}
)

var computeSuites = []suite{{
	kind: "Server", variables: bootVariables,
	around: shopNetwork + flavorAndImage + nextImage + bootData,
	each:   "Port/$name: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}",
	base:   "flavorRef: small, imageRef: base, ports: [{portRef: $name}]",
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
}, {
	kind: "Volume", variables: bootVariables, around: flavorAndImage + nextImage, base: "size: 1",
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
}, {
	kind: "ServerGroup", base: "policy: anti-affinity",
	cases: []fieldCase{
		{field: "name", from: "$name old", to: "$name new", shows: attribute("name"), fixed: noUpdate},
		{field: "policy", on: "policy", from: "affinity", to: "soft-affinity", shows: attribute("policy"), fixed: noUpdate},
		{
			field: "rules.maxServerPerHost", from: "2", to: "3",
			shows: attribute("rules.max_server_per_host"), fixed: noUpdate,
		},
	},
}, {
	kind: "KeyPair", base: `publicKey: "$old"`,
	variables: func(u *user) map[string]string {
		return map[string]string{"old": sshKey(u.t), "new": sshKey(u.t), "certificate": strconv.Quote(certificate(u.t))}
	},
	cases: []fieldCase{
		{field: "name", from: "$name old", to: "$name new", shows: attribute("name"), fixed: noUpdate},
		{
			field: "publicKey", from: "$old", to: "$new", fixed: noUpdate,
			shows: func(r *row) string { return strings.Join(strings.Fields(r.resource().Text("public_key"))[:2], " ") },
		},
		{field: "type", on: "type", from: "ssh", to: "x509", along: "publicKey: $certificate", shows: attribute("type"), fixed: noUpdate},
	},
}}
