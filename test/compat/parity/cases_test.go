package parity

import (
	"cmp"
	"fmt"
	"strings"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/test/harness/spectest"
)

// sample is a manifest, given as a change to the least spec of its kind.
type sample struct {
	kind string
	// change is merged into that spec. A null removes a field that is there.
	change string
	// refusal is part of what the API server says, or accepted.
	refusal string
}

const (
	accepted = ""
	uuid     = "6f1c2a9e-0b7d-4c55-9a31-2d8e5f40c7b6"
	byID     = "managementPolicy: unmanaged, import: {id: " + uuid + "}"
	reserved = "the prefix plumb1 is reserved"
)

// least returns the least valid spec of a kind.
func least(kind string) string { return cmp.Or(leastByHand[kind], spectest.Least(kind)) }

// leastByHand holds the specs that cannot be derived from the schema, or whose values the samples depend on.
var leastByHand = map[string]string{
	"FloatingIP":      "resource: {floatingNetworkRef: a}",
	"Image":           "resource: {content: {diskFormat: raw, download: {url: 'https://example.com/a'}}}",
	"InstanceGroup":   "minSize: 1, machineType: a, image: a, subnetRefs: [a]",
	"KeyPair":         "resource: {publicKey: ssh-ed25519 AAAA}",
	"LoadBalancer":    "resource: {subnetRef: a}",
	"RouterInterface": "type: Subnet, routerRef: a, subnetRef: a",
	"Server":          "resource: {flavorRef: a, imageRef: a, ports: [{portRef: a}]}",
	"Subnet":          "resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/24}",

	"VSphereMachine":         leastMachine,
	"VSphereMachineTemplate": "template: {spec: {" + leastMachine + "}}",
	"VSphereCluster":         "server: a",
	"VSphereClusterTemplate": "template: {spec: {server: a}}",
	"VSphereClusterIdentity": "secretName: a",
	"VSphereDeploymentZone":  "failureDomain: a",
	"VSphereFailureDomain":   "region: {name: a, tagCategory: a, type: Datacenter}, zone: {name: b, tagCategory: b, type: Datacenter}, topology: {datacenter: a}",
}

// common returns the samples for what a kind shares with others.
func common(kind string) []sample {
	samples := []sample{{kind, "", accepted}, {kind, "colour: red", "unknown field"}}
	root, _ := schema.Of(kind)
	spec := root.Properties["spec"].Properties
	if spec["import"] == nil {
		return samples
	}
	const imported = "resource: null, " + byID
	samples = append(samples,
		sample{kind, imported, accepted},
		sample{kind, imported + ", managedOptions: {onDelete: detach}", "managedOptions is only for managed objects"},
		sample{kind, "resource: null, managementPolicy: managed, import: {id: " + uuid + "}", "go together"},
	)
	if spec["resource"] == nil {
		return append(samples, sample{kind, "import: null, managementPolicy: null", "only import is supported"})
	}
	samples = append(samples,
		sample{kind, byID, "set exactly one of resource and import"},
		sample{kind, "resource: null", "set exactly one of resource and import"},
		sample{kind, "managedOptions: {onDelete: detach, onDrift: Report}, resyncPeriod: 1m30s", accepted},
	)
	if tags := spec["resource"].Properties["tags"]; tags != nil && len(tags.Rules) > 0 {
		samples = append(samples,
			sample{kind, "resource: {tags: [a, b]}", accepted},
			sample{kind, "resource: {tags: [web, Web]}", "tags may not differ only by case"},
			sample{kind, "resource: {tags: [Plumb1-a]}", reserved},
		)
	}
	return samples
}

func rule(fields, refusal string) sample {
	return sample{"SecurityGroup", "resource: {rules: [{" + fields + "}]}", refusal}
}

func resource(kind, fields, refusal string) sample {
	return sample{kind, "resource: {" + fields + "}", refusal}
}

func digest(algorithm, value, refusal string) sample {
	return resource("Image", "content: {download: {hash: {algorithm: "+algorithm+", value: "+value+"}}}", refusal)
}

// numbered repeats a format with a %d in it.
func numbered(count int, format string) string {
	entries := make([]string, count)
	for i := range entries {
		entries[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(entries, ", ")
}

// rules holds each rule across fields, with its nearest neighbour that is allowed.
var rules = []sample{
	resource("Subnet", "cidr: 10.0.0.1/24", "cidr has host bits set"),
	resource("Subnet", "ipVersion: 6", "cidr and ipVersion disagree"),
	resource("Subnet", "ipVersion: 6, cidr: '2001:db8::/64', ipv6: {raMode: slaac}", accepted),
	resource("Subnet", "ipv6: {raMode: slaac}", "ipv6 is only for ipVersion 6"),
	resource("Subnet", "gateway: {type: IP, ip: 10.0.0.254}", accepted),
	resource("Subnet", "gateway: {type: IP, ip: 10.0.1.1}", "the gateway is outside cidr"),
	resource("Subnet", "gateway: {type: IP}", "ip and type: IP go together"),
	resource("Subnet", "gateway: {type: None, ip: 10.0.0.1}", "ip and type: IP go together"),
	resource("Subnet", "allocationPools: [{start: 10.0.0.9, end: 10.0.0.9}]", accepted),
	resource("Subnet", "allocationPools: [{start: 10.0.0.9, end: 10.0.1.9}]", "an allocation pool is outside cidr"),
	resource("Subnet", "hostRoutes: [{destination: 10.1.0.0/16, nextHop: 10.0.0.2}]", accepted),
	resource("Subnet", "hostRoutes: [{destination: '::/0', nextHop: '2001:db8::1'}]", "a host route and ipVersion disagree"),
	resource("Subnet", "hostRoutes: [{destination: 10.1.0.0/16, nextHop: '2001:db8::1'}]", "must be of one IP version"),
	resource("Router", "routes: [{destination: '::/0', nextHop: '2001:db8::1'}]", accepted),
	resource("Router", "routes: [{destination: '::/0', nextHop: 10.0.0.1}]", "must be of one IP version"),
	{"RouterInterface", "subnetRef: null", "type: Subnet needs subnetRef"},

	rule("ethertype: IPv4, remoteGroupRef: a", accepted),
	rule("ethertype: IPv4, remoteGroupRef: a, remoteIPPrefix: 10.0.0.0/8", "exclude each other"),
	rule("ethertype: IPv6, remoteIPPrefix: 10.0.0.0/8", "remoteIPPrefix and ethertype disagree"),
	rule("ethertype: IPv6, protocol: ipv6-icmp", accepted),
	rule("ethertype: IPv4, protocol: ipv6-icmp", "this protocol needs ethertype: IPv6"),
	rule("ethertype: IPv4, portRange: {min: 1, max: 2}", "portRange needs a protocol"),
	rule("ethertype: IPv4, protocol: tcp, portRange: {min: 1, max: 65535}", accepted),
	rule("ethertype: IPv4, protocol: '6', portRange: {min: 2, max: 1}", "swap them"),
	rule("ethertype: IPv4, protocol: udp, portRange: {min: 0, max: 1}", "ports start at 1"),
	rule("ethertype: IPv4, protocol: icmp, portRange: {min: 255, max: 0}", accepted),
	rule("ethertype: IPv4, protocol: icmp, portRange: {min: 8, max: 256}", "each is at most 255"),

	resource("Port", "portSecurity: Disabled, securityGroupRefs: [], allowedAddressPairs: []", accepted),
	resource("Port", "portSecurity: Disabled, securityGroupRefs: [a]", "excludes securityGroupRefs"),
	resource("Port", "portSecurity: Disabled, allowedAddressPairs: [{ip: 10.0.0.1}]", "excludes allowedAddressPairs"),
	resource("FloatingIP", "floatingNetworkRef: null, floatingSubnetRef: a", accepted),
	resource("FloatingIP", "floatingSubnetRef: a", "set exactly one of floatingNetworkRef"),
	resource("FloatingIP", "portRef: a, loadBalancerRef: a", "set at most one of portRef"),
	resource("FloatingIP", "floatingNetworkRef: null", "set exactly one of floatingNetworkRef"),
	resource("Server", "imageRef: null, bootVolume: {volumeRef: a}", accepted),
	resource("Server", "bootVolume: {volumeRef: a}", "set exactly one of imageRef"),
	resource("Server", "imageRef: null", "set exactly one of imageRef"),
	resource("Server", "tags: [plumb1]", reserved),
	resource("Server", "metadata: [{key: PLUMB1, value: a}]", reserved),
	resource("Volume", "metadata: [{name: plumb1-1, value: a}]", reserved),
	resource("Image", "content: null", "Required value"),
	resource("Image", "content: {download: {url: 'ftp://example.com/a'}}", "must begin with http"),
	digest("md5", strings.Repeat("A", 32), accepted),
	digest("sha1", strings.Repeat("a", 40), accepted),
	digest("sha256", strings.Repeat("a", 64), accepted),
	digest("sha512", strings.Repeat("a", 128), accepted),
	digest("sha256", strings.Repeat("a", 40), "not a digest"),
	digest("md5", strings.Repeat("g", 32), "not a digest"),
	resource("ServerGroup", "rules: {maxServerPerHost: 0}", accepted),
	resource("ServerGroup", "policy: anti-affinity, rules: {maxServerPerHost: 2}", accepted),
	resource("ServerGroup", "rules: {maxServerPerHost: 2}", "maxServerPerHost needs"),

	{"InstanceGroup", "associatePublicIp: true, floatingNetworkRef: a", accepted},
	{"InstanceGroup", "associatePublicIp: false, floatingNetworkRef: a", "needs associatePublicIp"},
	{"InstanceGroup", "bootFromVolume: true, rootVolumeSize: 1, rootVolumeType: a", accepted},
	{"InstanceGroup", "bootFromVolume: true", "go together"},
	{"InstanceGroup", "rootVolumeSize: 1", "go together"},
	{"InstanceGroup", "rootVolumeType: a", "rootVolumeType needs"},
	{"InstanceGroup", "cloudLabels: {a b: " + strings.Repeat("é", 255) + "}", accepted},
	{"InstanceGroup", "cloudLabels: {a: " + strings.Repeat("é", 256) + "}", "a value takes at most 255"},
	{"InstanceGroup", "cloudLabels: {a/b: c}", "a key takes 1 to 255"},
	{"InstanceGroup", "cloudLabels: {Plumb1: c}", reserved},
}

// bounds holds each sort of bound on one value, from both sides.
var bounds = []sample{
	resource("Network", "mtu: 68", accepted),
	resource("Network", "mtu: 67", "greater than or equal to"),
	resource("Network", "mtu: 9216", accepted),
	resource("Network", "mtu: 9217", "less than or equal to"),
	resource("Network", "mtu: '1400'", "must be of type integer"),
	resource("Network", "mtu: 1400.5", "must be of type integer"),
	resource("Network", "shared: 'true'", "must be of type boolean"),
	resource("Network", "name: 7", "must be of type string"),
	resource("Network", "tags: a", "must be of type array"),
	{"Network", "resource: []", "must be of type object"},
	resource("Network", "name: null, tags: null", accepted),
	resource("Network", "name: ''", "at least 1 chars long"),
	resource("Network", "name: "+strings.Repeat("é", 255), accepted),
	resource("Network", "name: "+strings.Repeat("é", 256), "Too long"),
	resource("Network", "name: 'a,b'", "should match"),
	resource("Network", "tags: ["+numbered(64, "t%d")+"]", accepted),
	resource("Network", "tags: ["+numbered(65, "t%d")+"]", "Too many"),
	resource("Network", "availabilityZoneHints: [a, a]", "Duplicate value"),
	{"Network", "managementPolicy: Managed", "Unsupported value"},
	{"Network", "cloudCredentialsRef: {secretName: a}", "Required value"},
	{"Network", "resyncPeriod: '0'", accepted},
	// The operator could not decode this one, nor so any list that held it.
	{"Network", "resyncPeriod: 99999999999h", "should match"},
	{"RouterInterface", "resyncPeriod: 99999999999h", "should match"},
	{"Network", "resyncPeriod: 1d", "should match"},
	{"Network", "resyncPeriod: soon", "resyncPeriod"},
	{"Network", "foreign: {keep: ['a-*', '[a-c]?']}", accepted},
	{"Network", "foreign: {keep: ['[a']}", "should match"},
	{"Project", "import: {id: null}", "at least 1 properties"},
	{"Project", "import: {filter: {name: a}}", "Too many"},
	{"Project", "import: {id: " + strings.ReplaceAll(uuid, "-", "") + "}", accepted},
	{"Project", "import: {id: demo}", "must be of type uuid"},
	{"InstanceGroup", "subnetRefs: []", "at least 1 items"},
	{"InstanceGroup", "cloudLabels: {" + numbered(128, "k%d: v") + "}", accepted},
	{"InstanceGroup", "cloudLabels: {" + numbered(129, "k%d: v") + "}", "Too many"},
	{"InstanceGroup", "allowedAddressPairs: [{ip: a}]", "must be an IP address or a CIDR"},
	resource("Subnet", "ipVersion: 5", "Unsupported value"),
	resource("Subnet", "cidr: 10.0.0.0", "must be of type cidr"),
	resource("Subnet", "cidr: 10.0.0.0/33", "must be of type cidr"),
	resource("Subnet", "cidr: 010.0.0.0/24", "must be a CIDR"),
	resource("Subnet", "cidr: 10.0.0.0/024", "must be a CIDR"),
	rule("ethertype: IPv6, remoteIPPrefix: '::ffff:10.0.0.0/104'", "must be a CIDR"),
	resource("Subnet", "dnsNameservers: [192.0.2.1, '2001:db8::1']", accepted),
	resource("Subnet", "dnsNameservers: [192.0.2.01]", "must be an IP address"),
	resource("Subnet", "dnsNameservers: ['::ffff:192.0.2.1']", "must be an IP address"),
	resource("Subnet", "dnsNameservers: ['fe80::1%eth0']", "must be an IP address"),
	resource("Port", "allowedAddressPairs: [{ip: 10.0.0.0/8, mac: 'FA:16:3e:00:00:01'}]", accepted),
	resource("Port", "allowedAddressPairs: [{ip: 10.0.0}]", "must be an IP address or a CIDR"),
	resource("Port", "macAddress: fa-16-3e-00-00-01", "should match"),
	resource("Port", "macAddress: 'fa:16'", "must be of type mac"),
	rule("ethertype: IPv4, protocol: '255'", accepted),
	rule("ethertype: IPv4, protocol: '256'", "should match"),
	resource("Server", "tags: [a/b]", "should match"),
	resource("Server", "metadata: [{key: a/b, value: c}]", "should match"),
	resource("Server", "metadata: [{key: a, value: b}, {key: a, value: c}]", "Duplicate value"),
	resource("KeyPair", "name: a/b", "should match"),
	resource("LoadBalancer", "subnetRef: null", "set at least one of subnetRef"),
	resource("LoadBalancer", "subnetRef: null, portRef: a", accepted),
	resource("LoadBalancer", "vipAddress: a", "must be an IP address"),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 53}, {protocol: UDP, port: 53}, {protocol: SCTP, port: 53}]", accepted),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80}, {protocol: HTTP, port: 80}]", "two listeners may share a port only"),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 65536}]", "less than or equal to"),
	resource("LoadBalancer", "listeners: [{protocol: TERMINATED_HTTPS, port: 443, defaultTLSContainerRef: a}]", accepted),
	resource("LoadBalancer", "listeners: [{protocol: TERMINATED_HTTPS, port: 443}]", "go together"),
	resource("LoadBalancer", "listeners: [{protocol: HTTPS, port: 443, defaultTLSContainerRef: a}]", "go together"),
	resource("LoadBalancer", "listeners: [{protocol: HTTP, port: 80, insertHeaders: {X-Forwarded-For: 'true'}}]", accepted),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80, insertHeaders: {}}]", accepted),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80, insertHeaders: {X-Forwarded-For: 'true'}}]", "insertHeaders needs the protocol"),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80, pool: {memberPort: 80, members: [{address: 10.0.0.1}, {portRef: a, port: 81}]}}]", accepted),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80, pool: {members: [{address: 10.0.0.1, port: 80}, {address: 10.0.0.2}]}}]", "set memberPort, or a port on every member"),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80, pool: {memberPort: 80, members: [{address: 10.0.0.1, portRef: a}]}}]", "set exactly one of address and portRef"),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80, pool: {members: [{port: 80}]}}]", "set exactly one of address and portRef"),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80, pool: {monitor: {type: HTTP, delay: 5, timeout: 3, maxRetries: 1, urlPath: /up, expectedCodes: 200-204}}}]", accepted),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80, pool: {monitor: {type: TCP, delay: 5, timeout: 3, maxRetries: 1, urlPath: /up}}}]", "need the type HTTP or HTTPS"),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80, pool: {monitor: {type: HTTP, delay: 5, timeout: 3, maxRetries: 1, urlPath: up}}}]", "should match"),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80, pool: {monitor: {type: HTTP, delay: 5, timeout: 3, maxRetries: 1, expectedCodes: 2xx}}}]", "should match"),
	resource("LoadBalancer", "listeners: [{protocol: TCP, port: 80, pool: {monitor: {type: TCP, delay: 5, timeout: 3, maxRetries: 11}}}]", "less than or equal to"),

	resource("Flavor", "id: 'a b', extraSpecs: [{name: 'hw:a', value: ''}]", accepted),
	resource("Flavor", "id: ' a'", "should match '^[a-zA-Z0-9._-]([a-zA-Z0-9. _-]*[a-zA-Z0-9._-])?$'"),
	resource("Trunk", "subports: [{portRef: b, segmentationID: 4094, segmentationType: vlan}]", accepted),
	resource("Trunk", "subports: [{portRef: b, segmentationID: 4095, segmentationType: vlan}]", "less than or equal to"),
}

// serverOnly holds what only the API server refuses.
var serverOnly = []sample{
	// To the loader a null is omitted, in a list too.
	resource("Network", "tags: [null]", "must be of type string"),
}

// loaderOnly holds what only the command line refuses, and in what words. In a cluster it is left to the cloud.
var loaderOnly = []sample{
	// CEL knows the case of ASCII letters alone.
	resource("Network", "tags: [é, É]", "tags may not differ only by case"),
	// Kubernetes' CEL has no order on addresses.
	resource("Subnet", "allocationPools: [{start: 10.0.0.9, end: 10.0.0.8}]", "start is above end"),
	resource("Subnet", "allocationPools: [{start: 10.0.0.2, end: 10.0.0.9}, {start: 10.0.0.9, end: 10.0.0.20}]", "the pool overlaps"),
	resource("Subnet", "gateway: {type: IP, ip: 10.0.0.5}, allocationPools: [{start: 10.0.0.2, end: 10.0.0.9}]", "the pool holds the gateway"),
}
