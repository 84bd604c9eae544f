package manifest

import (
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/object/schema"
)

var ruleCases = []specCase{
	{
		"Network", `{resource: null}`,
		`spec: set exactly one of resource and import; resource: {} asks for all the defaults`,
	},
	{
		"Network", `{resource: {}, managementPolicy: unmanaged, import: {filter: {name: a}}}`,
		`spec: set exactly one of resource and import`,
	},
	{
		"Network", `{import: {filter: {name: a}}}`,
		`spec: import and managementPolicy: unmanaged go together; set both or neither`,
	},
	{
		"Network", `{managementPolicy: unmanaged, managedOptions: {}, import: {filter: {name: a}}}`,
		`spec: managedOptions is only for managed objects; remove it`,
	},
	{
		"Network", `{resource: {tags: [Plumb1-a]}}`,
		`spec.resource.tags[0]: the prefix plumb1 is reserved for ownership marks; choose another`,
	},
	{
		"Network", `{resource: {tags: [Web, web]}}`,
		`spec.resource.tags: tags may not differ only by case; keep one of "Web" and "web"`,
	},
	{
		"Image", `{resource: {content: {diskFormat: raw, download: {url: "ftp://me:secret@images.example/a"}}}}`,
		`spec.resource.content.download.url: must begin with http:// or https://`,
	},
	{
		"Image", `{resource: {content: {diskFormat: raw, download: {url: "https://images.example/a", hash: {algorithm: md5, value: abcd}}}}}`,
		`spec.resource.content.download.hash: value is not a digest of that algorithm; write its 32 hexadecimal digits`,
	},
	{
		"Project", `{}`,
		`spec: only import is supported for this kind; set import and managementPolicy: unmanaged`,
	},
	{
		"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.7/24}}`,
		`spec.resource: cidr has host bits set; write 10.0.0.0/24`,
	},
	{
		"Subnet", `{resource: {networkRef: a, ipVersion: 6, cidr: 10.0.0.0/24}}`,
		`spec.resource: cidr and ipVersion disagree; 10.0.0.0/24 needs ipVersion: 4`,
	},
	{
		"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/24, ipv6: {raMode: slaac}}}`,
		`spec.resource: ipv6 is only for ipVersion 6; remove it`,
	},
	{
		"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/24, gateway: {type: IP, ip: 10.0.1.1}}}`,
		`spec.resource: the gateway is outside cidr; replace 10.0.1.1 with an address in 10.0.0.0/24`,
	},
	{
		"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/24, gateway: {type: IP}}}`,
		`spec.resource.gateway: ip and type: IP go together; set both or neither`,
	},
	{
		"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/24, allocationPools: [{start: 10.0.0.2, end: 10.0.1.9}]}}`,
		`spec.resource: an allocation pool is outside cidr; replace 10.0.1.9 with an address in 10.0.0.0/24`,
	},
	{
		"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/24, allocationPools: [{start: 10.0.0.9, end: 10.0.0.2}]}}`,
		`spec.resource.allocationPools[0]: start is above end; swap them`,
	},
	{
		"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/24, allocationPools: [{start: 10.0.0.2, end: 10.0.0.9}, {start: 10.0.0.9, end: 10.0.0.20}]}}`,
		`spec.resource.allocationPools[1]: the pool overlaps the one on line 4; join them, or start after 10.0.0.9`,
	},
	{
		"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/24, gateway: {type: IP, ip: 10.0.0.2}, allocationPools: [{start: 10.0.0.2, end: 10.0.0.9}]}}`,
		`spec.resource.allocationPools[0]: the pool holds the gateway 10.0.0.2; leave that address out`,
	},
	{
		"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/24, hostRoutes: [{destination: "::/0", nextHop: "2001:db8::1"}]}}`,
		`spec.resource: a host route and ipVersion disagree; move it to an IPv6 subnet`,
	},
	{
		"Router", `{resource: {routes: [{destination: "::/0", nextHop: 10.0.0.1}]}}`,
		`spec.resource.routes[0]: destination and nextHop must be of one IP version; give an IPv6 next hop`,
	},
	{
		"RouterInterface", `{type: Subnet, routerRef: r}`,
		`spec: type: Subnet needs subnetRef; add it`,
	},
	{
		"SecurityGroup", `{resource: {rules: [{ethertype: IPv4, remoteIPPrefix: 10.0.0.0/8, remoteGroupRef: g}]}}`,
		`spec.resource.rules[0]: remoteIPPrefix and remoteGroupRef exclude each other; write a rule for each`,
	},
	{
		"SecurityGroup", `{resource: {rules: [{ethertype: IPv4, remoteIPPrefix: "::/0"}]}}`,
		`spec.resource.rules[0]: remoteIPPrefix and ethertype disagree; ::/0 needs ethertype: IPv6`,
	},
	{
		"SecurityGroup", `{resource: {rules: [{ethertype: IPv4, protocol: ipv6-icmp}]}}`,
		`spec.resource.rules[0]: this protocol needs ethertype: IPv6`,
	},
	{
		"SecurityGroup", `{resource: {rules: [{ethertype: IPv4, portRange: {min: 1, max: 2}}]}}`,
		`spec.resource.rules[0]: portRange needs a protocol; add one, such as tcp`,
	},
	{
		"SecurityGroup", `{resource: {rules: [{ethertype: IPv4, protocol: "17", portRange: {min: 2, max: 1}}]}}`,
		`spec.resource.rules[0]: portRange.min is above portRange.max; swap them`,
	},
	{
		"SecurityGroup", `{resource: {rules: [{ethertype: IPv4, protocol: tcp, portRange: {min: 0, max: 80}}]}}`,
		`spec.resource.rules[0]: ports start at 1; omit portRange to allow all ports`,
	},
	{
		"SecurityGroup", `{resource: {rules: [{ethertype: IPv4, protocol: icmp, portRange: {min: 8, max: 256}}]}}`,
		`spec.resource.rules[0]: for ICMP, min is the type and max the code; each is at most 255`,
	},
	{
		"Port", `{resource: {networkRef: a, portSecurity: Disabled, securityGroupRefs: [g]}}`,
		`spec.resource: portSecurity: Disabled excludes securityGroupRefs; remove one of them`,
	},
	{
		"Port", `{resource: {networkRef: a, portSecurity: Disabled, allowedAddressPairs: [{ip: 10.0.0.1}]}}`,
		`spec.resource: portSecurity: Disabled excludes allowedAddressPairs; remove one of them`,
	},
	{
		"LoadBalancer", `{resource: {}}`,
		`spec.resource: set at least one of subnetRef, networkRef and portRef`,
	},
	{
		"LoadBalancer", `{resource: {subnetRef: a, listeners: [{protocol: TCP, port: 80}, {protocol: HTTP, port: 80}]}}`,
		`spec.resource.listeners: two listeners may share a port only if they differ in being over TCP, UDP or SCTP; 80 is taken`,
	},
	{
		"LoadBalancer", `{resource: {subnetRef: a, listeners: [{protocol: TERMINATED_HTTPS, port: 443}]}}`,
		`spec.resource.listeners[0]: defaultTLSContainerRef and protocol: TERMINATED_HTTPS go together; set both or neither`,
	},
	{
		"LoadBalancer", `{resource: {subnetRef: a, listeners: [{protocol: TCP, port: 80, insertHeaders: {X-Forwarded-For: "true"}}]}}`,
		`spec.resource.listeners[0]: insertHeaders needs the protocol HTTP or TERMINATED_HTTPS`,
	},
	{
		"LoadBalancer", `{resource: {subnetRef: a, listeners: [{protocol: TCP, port: 80, pool: {members: [{address: 10.0.0.1}]}}]}}`,
		`spec.resource.listeners[0].pool: set memberPort, or a port on every member`,
	},
	{
		"LoadBalancer", `{resource: {subnetRef: a, listeners: [{protocol: TCP, port: 80, pool: {members: [{port: 80}]}}]}}`,
		`spec.resource.listeners[0].pool.members[0]: set exactly one of address and portRef`,
	},
	{
		"LoadBalancer", `{resource: {subnetRef: a, listeners: [{protocol: TCP, port: 80, pool: {monitor: {type: TCP, delay: 5, timeout: 3, maxRetries: 1, urlPath: /up}}}]}}`,
		`spec.resource.listeners[0].pool.monitor: httpMethod, urlPath and expectedCodes need the type HTTP or HTTPS`,
	},
	{
		"FloatingIP", `{resource: {floatingNetworkRef: a, portRef: a, loadBalancerRef: a}}`,
		`spec.resource: set at most one of portRef and loadBalancerRef`,
	},
	{
		"FloatingIP", `{resource: {}}`,
		`spec.resource: set exactly one of floatingNetworkRef and floatingSubnetRef`,
	},
	{
		"Server", `{resource: {flavorRef: f, imageRef: i, ports: [{portRef: p}], bootVolume: {volumeRef: v}}}`,
		`spec.resource: set exactly one of imageRef and bootVolume`,
	},
	{
		"Server", `{resource: {flavorRef: f, imageRef: i, ports: [{portRef: p}], metadata: [{key: plumb1, value: a}]}}`,
		`spec.resource.metadata[0].key: the prefix plumb1 is reserved for ownership marks; choose another`,
	},
	{
		"Volume", `{resource: {size: 1, metadata: [{name: plumb1, value: a}]}}`,
		`spec.resource.metadata[0].name: the prefix plumb1 is reserved for ownership marks; choose another`,
	},
	{
		"ServerGroup", `{resource: {policy: affinity, rules: {maxServerPerHost: 2}}}`,
		`spec.resource: maxServerPerHost needs policy: anti-affinity`,
	},
	{
		"InstanceGroup", `{minSize: 1, machineType: m, image: i, subnetRefs: [s], floatingNetworkRef: a}`,
		`spec: floatingNetworkRef needs associatePublicIp: true`,
	},
	{
		"InstanceGroup", `{minSize: 1, machineType: m, image: i, subnetRefs: [s], bootFromVolume: true}`,
		`spec: rootVolumeSize and bootFromVolume: true go together; set both or neither`,
	},
	{
		"InstanceGroup", `{minSize: 1, machineType: m, image: i, subnetRefs: [s], bootFromVolume: false, rootVolumeType: ssd}`,
		`spec: rootVolumeType needs bootFromVolume: true`,
	},
	{
		"InstanceGroup", `{minSize: 1, machineType: m, image: i, subnetRefs: [s], cloudLabels: {k8s.io/role: a}}`,
		`spec.cloudLabels: a key takes 1 to 255 letters, digits, spaces and the signs - _ : .; change the entry "k8s.io/role"`,
	},
	{
		"InstanceGroup", `{minSize: 1, machineType: m, image: i, subnetRefs: [s], cloudLabels: {plumb1.a: b}}`,
		`spec.cloudLabels: the prefix plumb1 is reserved for ownership marks; choose another`,
	},
	{
		"InstanceGroup", `{minSize: 1, machineType: m, image: i, subnetRefs: [s], cloudLabels: {a: ` + strings.Repeat("a", 256) + `}}`,
		`spec.cloudLabels: a value takes at most 255 characters; change the entry "a"`,
	},
	{
		"InstanceGroup", `{minSize: 1, machineType: m, subnetRefs: [s]}`,
		`spec: set machineType, image and subnetRefs, or for vSphere, machineTemplateRef; image is missing`,
	},
	{
		"InstanceGroup", `{minSize: 1, machineTemplateRef: t, zones: [a]}`,
		`spec: with machineTemplateRef, the template describes the members; keep only minSize, userData and managedOptions beside it; remove zones`,
	},
	{
		"VSphereMachineTemplate", `{template: {spec: {template: t, network: {devices: [{networkName: a}]}, providerID: "vsphere://6f1c2a9e-0b7d-4c55-9a31-2d8e5f40c7b6"}}}`,
		`spec.template.spec: providerID names one VM, so a template cannot have it; remove it`,
	},
	{
		"VSphereMachine", `{template: t, network: {devices: [{networkName: a}]}, identityRef: {kind: Secret, name: a}}`,
		`spec: identityRef needs server, which says where its credentials are sent`,
	},
	{
		"VSphereMachine", `{template: t, network: {devices: [{networkName: a}]}, pciDevices: [{deviceId: 1}]}`,
		`spec.pciDevices[0]: set either deviceId with vendorId, or vGPUProfile`,
	},
	{
		"VSphereMachine", `{template: t, network: {devices: [{networkName: a}]}, addressRules: {internalCIDRs: [10.0.0.0/33]}}`,
		`spec.addressRules.internalCIDRs[0]: "10.0.0.0/33" has a bad prefix length; use a number from 0 to 32`,
	},
	{
		"VSphereMachine", `{template: t, network: {devices: [{networkName: a}]}, resources: {limits: {cpu: 2000000000, memory: 4 GB}}}`,
		`spec.resources.limits.memory: "4 GB" is not a quantity; write a number and a unit with no space between, such as 2G or 512Mi`,
	},
	{
		"VSphereMachine", `{template: t, network: {devices: [{networkName: a, dhcp4Overrides: {useDomains: true}}]}}`,
		`spec.network.devices[0].dhcp4Overrides.useDomains: true reads as true or false, but text is needed; quote it: "true"`,
	},
	{
		"VSphereMachine", `{template: t, network: {devices: [{networkName: a}]}, providerID: a}`,
		`spec.providerID: "a" is not a provider id; write vsphere:// and the VM's BIOS UUID`,
	},
	{
		"VSphereMachine", `{template: t, network: {devices: [{networkName: a, gateway4: "2001:db8::1"}]}}`,
		`spec.network.devices[0].gateway4: must be an IPv4 address`,
	},
	{
		"VSphereMachine", `{template: t, network: {devices: [{networkName: a, gateway6: 192.0.2.1}]}}`,
		`spec.network.devices[0].gateway6: must be an IPv6 address`,
	},
	{
		"VSphereMachine", `{template: t, network: {devices: [{networkName: a, routes: [{to: all, via: 192.0.2.1}]}]}}`,
		`spec.network.devices[0].routes[0].to: must be an IP address, a CIDR or default`,
	},
}

func TestRules(t *testing.T) {
	for _, tc := range ruleCases {
		tc.run(t)
	}
}

// A rule, format or pattern that is added to the types must be known here.
func TestSchemasAreCovered(t *testing.T) {
	used := map[string]bool{}
	for _, kind := range schema.Kinds() {
		root, _ := schema.Of(kind)
		root.Properties["spec"].Walk(func(path string, s *schema.Node) {
			for _, rule := range s.Rules {
				used[rule.Message] = true
				if ruleFuncs[rule.Message] == nil {
					t.Errorf("%s %s: the rule %q has no Go equivalent", kind, path, rule.Message)
				}
			}
			if s.Type == schema.String && s.Format != "" && formats[s.Format] == nil {
				t.Errorf("%s %s: the format %q is not checked", kind, path, s.Format)
			}
			if s.Pattern != "" && s.Format != "mac" && strings.Contains(explainPattern("", s), s.Pattern) {
				t.Errorf("%s %s: the pattern %q is not put into words", kind, path, s.Pattern)
			}
		})
	}
	for message := range ruleFuncs {
		if !used[message] {
			t.Errorf("no CRD has the rule %q", message)
		}
		if !slices.ContainsFunc(ruleCases, func(tc specCase) bool { return strings.Contains(tc.want, message) }) {
			t.Errorf("no case breaks the rule %q", message)
		}
	}
}
