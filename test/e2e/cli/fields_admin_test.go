package cli

import "strings"

// The fields that Neutron's default policy keeps for administrators.

func otherProject(u *user) map[string]string {
	return map[string]string{"other-project": u.cloud.OtherProject().ID()}
}

var projectCase = fieldCase{
	field: "projectRef", needs: `Project/other: {managementPolicy: unmanaged, import: {id: "${other-project}"}}`,
	from: "", before: "own-project", to: "other", after: "other-project",
	shows: attribute("project_id"), fixed: createOnly,
}

var adminSuites = []suite{{
	kind: "Network", admin: true, variables: otherProject,
	cases: []fieldCase{
		projectCase,
		{field: "shared", from: "true", to: "", before: "true", after: "false", shows: attribute("shared"), byHand: update("shared: true")},
		{field: "external", from: "true", to: "false", shows: attribute("router:external"), byHand: update(`"router:external": true`)},
	},
}, {
	kind: "Subnet", admin: true, variables: otherProject,
	around: "Network/a: {resource: {}}", base: "networkRef: a, ipVersion: 4, cidr: 10.$n.0.0/24",
	cases: []fieldCase{projectCase},
}, {
	kind: "Router", admin: true, variables: otherProject,
	cases: []fieldCase{projectCase},
}, {
	kind: "SecurityGroup", admin: true, variables: otherProject,
	base:  "rules: [{direction: egress, ethertype: IPv4, protocol: tcp}]",
	cases: []fieldCase{projectCase},
}, {
	kind: "Port", admin: true, variables: otherProject,
	around: shopNetwork, base: "networkRef: shop, addresses: [{subnetRef: shop}]",
	cases: []fieldCase{
		projectCase,
		{
			field: "macAddress", from: `"fa:16:3e:00:00:01"`, before: "fa:16:3e:00:00:01", to: `"FA:16:3E:00:00:02"`, after: "fa:16:3e:00:00:02",
			shows: attribute("mac_address"), byHand: update(`mac_address: "fa:16:3e:00:00:03"`),
		},
		{
			field: "hostID", on: "bound", from: "{id: compute-1}", before: "compute-1", to: "{id: compute-2}", after: "compute-2",
			shows: attribute("binding:host_id"), byHand: update(`"binding:host_id": compute-1`),
		},
		{
			field: "trustedVIF", with: "vnicType: direct", from: "true", to: "false",
			shows: attribute("binding:profile.trusted"), byHand: update(`"binding:profile": {trusted: true}`),
		},
	},
}, {
	kind: "FloatingIP", admin: true, variables: otherProject,
	around: `
Network/a: {resource: {external: true}}
Network/b: {resource: {external: true}}
Subnet/a1: {resource: {networkRef: a, ipVersion: 4, cidr: 10.1.0.0/24, enableDHCP: false}}
Subnet/a2: {resource: {networkRef: a, ipVersion: 4, cidr: 10.2.0.0/24, enableDHCP: false}}
Subnet/a3: {resource: {networkRef: a, ipVersion: 4, cidr: 10.3.0.0/24, enableDHCP: false, allocationPools: [{start: 10.3.0.2, end: 10.3.0.99}]}}
Subnet/b1: {resource: {networkRef: b, ipVersion: 4, cidr: 10.4.0.0/24, enableDHCP: false}}`,
	base: "description: $name, floatingNetworkRef: a",
	cases: []fieldCase{
		projectCase,
		{field: "floatingNetworkRef", from: "a", to: "b", shows: attribute("floating_network_id"), fixed: createOnly},
		{field: "floatingIP", on: "address", from: "10.3.0.201", to: "10.3.0.202", shows: attribute("floating_ip_address"), fixed: createOnly},
		{
			field: "floatingSubnetRef", on: "subnet", with: "floatingNetworkRef: null", from: "a1", before: "10.1.0", to: "a2", after: "10.2.0", fixed: createOnly,
			shows: func(r *row) string {
				address := r.resource().Text("floating_ip_address")
				return address[:strings.LastIndex(address, ".")]
			},
		},
	},
}}
