package cli

import (
	"strconv"
	"strings"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func init() {
	register(kindCases{
		kind: "LoadBalancer",
		stack: stackPart{
			create: declares("LoadBalancer/web: {resource: {subnetRef: shop, listeners: [" + webListener + "]}}"),
			update: edits("LoadBalancer/web", "listeners: [{protocol: TCP, port: 443, pool: {"+twoMembers+"}}]"),
			parts: func(balancer cloudtest.Resource) map[string]string {
				return map[string]string{balancer.Text("vip_port_id"): "releases the address " + balancer.Text("vip_address")}
			},
		},
		fields: []suite{{
			around: shopNetwork, base: "subnetRef: shop",
			variables: func(u *user) map[string]string {
				return map[string]string{
					"flavorA": u.cloud.BalancerFlavor(), "flavorB": u.cloud.BalancerFlavor(),
					"zoneA": u.cloud.BalancerZone(), "zoneB": u.cloud.BalancerZone(),
				}
			},
			cases: []fieldCase{
				nameCase, descriptionCase, adminStateCase,
				{
					field: "tags", from: "[a, b]", to: "[b, c]", before: "a b", after: "b c", shows: attribute("tags"),
					byHand: func(r *row) {
						kept := where(r.resource().Texts("tags"), func(tag string) bool { return tag != "c" })
						r.cloud.Update(r.resource(), `{tags: ["%s"]}`, strings.Join(kept, `", "`))
					},
				},
				{
					field: "listeners", from: "[{protocol: TCP, port: 80}]", to: "[{protocol: UDP, port: 53}]", before: "TCP 80", after: "UDP 53",
					shows:  func(r *row) string { return strings.Join(r.layout(r.resource()), ", ") },
					byHand: func(r *row) { r.cloud.Delete(r.cloud.PartsOf(r.resource(), cloudtest.Listener)...) },
				},
				{
					field: "cascadeDelete", from: "", to: "false", before: "true", after: "false", fixed: "the cloud has it only in the mark",
					shows: func(r *row) string {
						return strconv.FormatBool(!strings.Contains(r.resource().Text("description"), "cascade=no"))
					},
				},
				{
					field: "vipAddress", with: "subnetRef: own", from: "192.168.13.11", to: "192.168.13.12", shows: attribute("vip_address"), fixed: createOnly,
					needs: "Network/own: {resource: {}}\nSubnet/own: {resource: {networkRef: own, ipVersion: 4, cidr: 192.168.13.0/24, enableDHCP: false}}",
				},
				{field: "flavorID", from: "$flavorA", to: "$flavorB", before: "flavorA", after: "flavorB", shows: attribute("flavor_id"), fixed: createOnly},
				{field: "availabilityZone", from: "$zoneA", to: "$zoneB", before: "zoneA", after: "zoneB", shows: attribute("availability_zone"), fixed: createOnly},
				{field: "provider", on: "moved", from: "amphora", to: "ovn", shows: attribute("provider"), fixed: createOnly},
				{field: "subnetRef", on: "moved", needs: backNetwork, from: "shop", to: "back", shows: attribute("vip_subnet_id"), fixed: createOnly},
				{
					field: "networkRef", on: "moved", needs: backNetwork, from: "shop", to: "back", along: "subnetRef: back",
					shows: attribute("vip_network_id"), fixed: createOnly,
				},
			},
		}, {
			variables: func(u *user) map[string]string {
				network := u.cloud.Create(cloudtest.Network, "{name: theirs}")
				u.cloud.Create(cloudtest.Subnet, "{name: theirs, network_id: %q, ip_version: 4, cidr: 192.168.12.0/24, enable_dhcp: false}", network.ID())
				port := func(name string) string {
					return u.cloud.Create(cloudtest.Port, "{name: %s, network_id: %q}", name, network.ID()).ID()
				}
				return map[string]string{"a": port("a"), "b": port("b")}
			},
			around: "Port/a: {managementPolicy: unmanaged, import: {id: $a}}\nPort/b: {managementPolicy: unmanaged, import: {id: $b}}",
			cases:  []fieldCase{{field: "portRef", from: "a", to: "b", shows: attribute("vip_port_id"), fixed: createOnly}},
		}},
	})
}

const backNetwork = `
Network/back: {resource: {}}
Subnet/back: {resource: {networkRef: back, ipVersion: 4, cidr: 192.168.11.0/24, enableDHCP: false}}
`
