package cli

import (
	"net/http"
	"strings"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func init() {
	register(kindCases{
		kind: "InstanceGroup",
		fields: []suite{{
			variables: func(u *user) map[string]string {
				variables := bootVariables(u)
				variables["public"] = publicID(u)["public"]
				for _, name := range []string{"monitoring", "backup"} {
					u.cloud.Create(cloudtest.SecurityGroup, "{name: %s}", name)
				}
				return variables
			},
			around: routedNetwork + bootData, base: oneMember,
			cases: []fieldCase{
				{field: "machineType", on: "resized", from: "small", to: "medium", shows: confirmedFlavor, byHand: resizeTo("small")},
				{field: "image", from: "lab-image", before: "base", to: "next", after: "next", shows: attribute("image.id"), fixed: onlyByRebuild},
				{field: "zones", from: "[az1]", before: "az1", to: "[az2]", after: "az2", shows: attribute("OS-EXT-AZ:availability_zone"), fixed: createOnly},
				{
					field: "bootFromVolume", on: "disk", from: "", before: "", to: "true", along: "rootVolumeSize: 1", after: "true",
					shows: ofRootVolume("bootable"), fixed: createOnly,
				},
				{
					field: "rootVolumeType", on: "volume", with: "bootFromVolume: true, rootVolumeSize: 1", from: "$plain", before: "plain", to: "$fast", after: "fast",
					shows: ofRootVolume("volume_type"), byHand: retypeVolume(rootVolume),
				},
				{
					field: "rootVolumeSize", on: "volume", with: "bootFromVolume: true", from: "1", to: "2",
					shows: ofRootVolume("size"), byHand: growVolume(rootVolume), irreversible: true,
				},
				userDataCase, keypairCase,
				{
					field: "serverGroupPolicy", from: "", before: "soft-anti-affinity", to: "affinity", after: "affinity", fixed: noUpdate,
					shows: func(r *row) string {
						server := r.resource().ID()
						groups := where(r.now, func(g cloudtest.Resource) bool { return g.Text("members") == server })
						return r.cloud.Pick(groups, r.name).Text("policy")
					},
				},
				{
					field: "minSize", on: "grown", from: "1", before: "$name-1", to: "2", after: "$name-1 $name-2",
					shows: func(r *row) string {
						return r.words(where(names(ofKind(r.now, cloudtest.Server)), func(name string) bool { return strings.HasPrefix(name, r.name+"-") }))
					},
					byHand: func(r *row) { r.cloud.Delete(r.find(cloudtest.Server, r.name+"-2")) },
				},
				{
					field: "subnetRefs", unplugs: true, on: "volume",
					needs: "Subnet/other: {resource: {networkRef: shop, ipVersion: 4, cidr: 192.168.20.0/24}}",
					from:  "[shop]", before: "shop", to: "[other]", after: "other",
					shows: ofFirstPort("fixed_ips.subnet_id"), byHand: updateFirstPort("fixed_ips: [{ip_address: 192.168.10.200}]"),
				},
				{
					field: "securityGroupRefs", needs: "SecurityGroup/a: {resource: {}}\nSecurityGroup/b: {resource: {}}",
					from: "[a]", before: "a", to: "[b]", after: "b",
					shows: ofFirstPort("security_groups"), byHand: updateFirstPort("security_groups: []"),
				},
				{
					field: "additionalSecurityGroups", on: "resized", from: "[monitoring]", before: "monitoring", to: "[backup]", after: "backup",
					shows: ofFirstPort("security_groups"), byHand: updateFirstPort(`security_groups: ["${SecurityGroup/monitoring}"]`),
				},
				{
					field: "allowedAddressPairs", from: "[{ip: 10.1.0.1}]", before: "10.1.0.1", to: "[{ip: 10.244.0.0/16}]", after: "10.244.0.0/16",
					shows: ofFirstPort("allowed_address_pairs.ip_address"), byHand: updateFirstPort("allowed_address_pairs: []"),
				},
				{
					field: "associatePublicIp", from: "", before: "", to: "true", along: "floatingNetworkRef: public", after: "public",
					shows: floatingNetwork, byHand: func(r *row) { r.cloud.Update(firstFloatingIP(r)[0], "{port_id: null}") },
				},
				{
					field: "cloudLabels", from: "{a: old, b: old}", before: "a=old b=old", to: "{b: new, c: new}", after: "b=new c=new",
					shows: metadata, byHand: send(http.MethodDelete, "/metadata/c", ""),
				},
			},
		}, {
			admin: true, variables: twoWaysOut, base: oneMember,
			around: publicNetwork + `
Network/second: {managementPolicy: unmanaged, import: {id: "$second"}}
Subnet/shop: {managementPolicy: unmanaged, import: {id: "$shop"}}`,
			cases: []fieldCase{
				{field: "floatingNetworkRef", with: "associatePublicIp: true", from: "public", to: "second", shows: floatingNetwork, fixed: createOnly},
			},
		}},
	})
}

// ofFirstPort shows what is at a path in the port of the group's first member.
func ofFirstPort(path string) probe { return attributeOf(cloudtest.Port, "$name-1", path) }

func updateFirstPort(attributes string) meddler {
	return updateOf(cloudtest.Port, "$name-1", attributes)
}

// rootVolumes returns the volumes of the group's first member.
func rootVolumes(r *row) []cloudtest.Resource {
	id := r.resource().Text("os-extended-volumes:volumes_attached.id")
	return where(r.now, func(volume cloudtest.Resource) bool { return volume.ID() == id })
}

func rootVolume(r *row) cloudtest.Resource { return rootVolumes(r)[0] }

func ofRootVolume(path string) probe {
	return func(r *row) string {
		return r.words(sorted(rootVolumes(r), func(volume cloudtest.Resource) string { return volume.Text(path) }))
	}
}

func firstFloatingIP(r *row) []cloudtest.Resource {
	port := r.find(cloudtest.Port, r.name+"-1")
	return where(r.now, func(ip cloudtest.Resource) bool { return ip.Text("port_id") == port.ID() })
}

func floatingNetwork(r *row) string {
	return r.words(sorted(firstFloatingIP(r), func(ip cloudtest.Resource) string { return ip.Text("floating_network_id") }))
}

const oneMember = "minSize: 1, machineType: small, image: lab-image, subnetRefs: [shop]"

// twoWaysOut creates a second external network, and a subnet with a router to each of the two.
func twoWaysOut(u *user) map[string]string {
	cloud, variables := u.cloud, publicID(u)
	subnetOn := func(network cloudtest.Resource, cidr string) cloudtest.Resource {
		return cloud.Create(cloudtest.Subnet, "{name: %s, network_id: %q, ip_version: 4, cidr: %s}", network.Name(), network.ID(), cidr)
	}
	inside, second := cloud.Create(cloudtest.Network, "{name: shop}"), cloud.Create(cloudtest.Network, `{name: second, "router:external": true}`)
	subnetOn(second, "198.51.100.0/24")
	variables["shop"], variables["second"] = subnetOn(inside, "192.168.10.0/24").ID(), second.ID()
	for _, outside := range []string{"public", "second"} {
		router := cloud.Create(cloudtest.Router, "{name: %s, external_gateway_info: {network_id: %q}}", outside, variables[outside])
		port := cloud.Create(cloudtest.Port, "{name: %s, network_id: %q}", outside, inside.ID())
		cloud.Call(http.MethodPut, router.URL+"/add_router_interface", "{port_id: %q}", port.ID())
	}
	return variables
}
