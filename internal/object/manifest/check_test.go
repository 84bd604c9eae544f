package manifest

import (
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"plumb.dev/plumb/internal/object/schema"
)

// specCase is a spec with one mistake, which must give exactly one problem.
type specCase struct{ kind, spec, want string }

func (tc specCase) run(t *testing.T) {
	t.Helper()
	set, problems := load(object(tc.kind, tc.spec))
	wantProblems(t, problems, "4: "+tc.kind+"/x: "+tc.want)
	if len(set.Objects) != 1 || !set.Objects[0].Invalid {
		t.Errorf("%s: no invalid object is returned", tc.spec)
	}
}

func TestFieldProblems(t *testing.T) {
	for _, tc := range []specCase{
		{
			"Network", `{resorce: {}}`,
			`spec: unknown field "resorce"; did you mean "resource"?`,
		},
		{
			"Network", `{name: a}`,
			`spec: name does not belong here; move it under spec.resource`,
		},
		{
			"Network", `{tags: [a]}`,
			`spec: tags does not belong here; move it under spec.resource`,
		},
		{
			"Network", `{resource: {managementPolicy: managed}}`,
			`spec.resource: managementPolicy does not belong here; move it under spec`,
		},
		{
			"Network", `{resource: {labels: {}}}`,
			`spec.resource: labels does not belong here; move it under metadata`,
		},
		{
			"Network", `{resource: {}, colour: red}`,
			`spec: unknown field "colour"; remove it, or use one of cloudCredentialsRef, foreign, import, managedOptions, managementPolicy, resource, resyncPeriod`,
		},
		{
			"Network", `{resource: {name: a, name: b}}`,
			`spec.resource: the key "name" is already on line 4; keep one of the two`,
		},
		{
			"Network", `{resource: {name: 0123}}`,
			`spec.resource.name: 0123 reads as a number, but text is needed; quote it: "0123"`,
		},
		{
			"Network", `{resource: {name: 1.10}}`,
			`spec.resource.name: 1.10 reads as a number, but text is needed; quote it: "1.10"`,
		},
		{
			"Network", `{resource: {name: no}}`,
			`spec.resource.name: no reads as true or false, but text is needed; quote it: "no"`,
		},
		{
			"Network", `{resource: {name: [a]}}`,
			`spec.resource.name: must be text, not a list; give one value, without brackets or a dash`,
		},
		{
			"Network", `{resource: {name: ""}}`,
			`spec.resource.name: is empty; give a value, or leave it out`,
		},
		{
			"Network", `{resource: {name: "a,b"}}`,
			`spec.resource.name: "a,b" holds a comma, which the cloud takes for a separator; remove it`,
		},
		{
			"Network", `{resource: {mtu: "1500"}}`,
			`spec.resource.mtu: must be a number, not text; remove the quotes`,
		},
		{
			"Network", `{resource: {mtu: 01500}}`,
			`spec.resource.mtu: 01500 could be octal or decimal; drop the leading zeros`,
		},
		{
			"Network", `{resource: {mtu: 1.500}}`,
			`spec.resource.mtu: 1.500 is not a whole number within range; write one in plain digits`,
		},
		{
			"Network", `{resource: {mtu: 9k}}`,
			`spec.resource.mtu: must be a number, not text; write a whole number in digits, without a unit`,
		},
		{
			"Network", `{resource: {mtu: 67}}`,
			`spec.resource.mtu: 67 is too small; use at least 68`,
		},
		{
			"Network", `{resource: {mtu: 9217}}`,
			`spec.resource.mtu: 9217 is too large; use at most 9216`,
		},
		{
			"Network", `{resource: {shared: "true"}}`,
			`spec.resource.shared: must be true or false, not text; remove the quotes`,
		},
		{
			"Network", `{resource: {shared: 1}}`,
			`spec.resource.shared: must be true or false, not a number; write true or false`,
		},
		{
			"Network", `{resource: {tags: a}}`,
			`spec.resource.tags: must be a list, not text; put the items in [brackets], or start each with a dash`,
		},
		{
			"Network", `{resource: {tags: [a, a]}}`,
			`spec.resource.tags[1]: "a" is already listed on line 4; keep one of the two`,
		},
		{
			"Network", `{resource: {tags: ["a,b"]}}`,
			`spec.resource.tags[0]: "a,b" holds a comma, which the cloud takes for a separator; remove it`,
		},
		{
			"Network", `{resource: {}, resyncPeriod: 1d}`,
			`spec.resyncPeriod: "1d" is not a length of time; write it like 30s, 10m or 1h30m`,
		},
		{
			"Network", `{resource: {}, foreign: {tags: keep}}`,
			`spec.foreign.tags: "keep" is not allowed; did you mean "Keep"?`,
		},
		{
			"Network", `{resource: {}, foreign: {keep: ["a["]}}`,
			`spec.foreign.keep[0]: "a[" is not a valid pattern; complete each [set], and put \ before a [ or \ that stands for itself`,
		},
		{
			"Network", `{managementPolicy: Unmanaged, import: {filter: {name: a}}}`,
			`spec.managementPolicy: "Unmanaged" is not allowed; did you mean "unmanaged"?`,
		},
		{
			"Network", `{managementPolicy: unmanaged, import: {}}`,
			`spec.import: set exactly one of filter and id`,
		},
		{
			"Network", `{managementPolicy: unmanaged, import: {id: public}}`,
			`spec.import.id: "public" is not a UUID; to find a resource by its name, use filter: {name: …}`,
		},
		{
			"Network", `{managementPolicy: unmanaged, import: {id: 6f1c2a9e0b7d4c559a312d8e5f40c7b6, filter: {name: a}}}`,
			`spec.import: set exactly one of filter and id`,
		},
		{
			"KeyPair", `{managementPolicy: unmanaged, import: {filter: {}}}`,
			`spec.import.filter: is empty; set at least one of name`,
		},
		{
			"KeyPair", `{resource: {publicKey: k, name: a/b}}`,
			`spec.resource.name: "a/b" holds a character that Nova refuses; use letters, digits, spaces and the signs @ . _ -`,
		},
		{
			"Project", `{resource: {name: a}}`,
			`spec: only import is supported for this kind; set import and managementPolicy: unmanaged`,
		},
		{
			"ServerGroup", `{resource: {}}`,
			`spec.resource: policy is missing; add it, as one of affinity, anti-affinity, soft-affinity, soft-anti-affinity`,
		},
		{
			"ServerGroup", `{resource: {policy: spread}}`,
			`spec.resource.policy: "spread" is not allowed; use one of affinity, anti-affinity, soft-affinity, soft-anti-affinity`,
		},
		{
			"Subnet", `{resource: {networkRef: a, ipVersion: 5, cidr: 10.0.0.0/24}}`,
			`spec.resource.ipVersion: "5" is not allowed; use one of 4, 6`,
		},
		{
			"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0}}`,
			`spec.resource.cidr: "10.0.0.0" has no prefix length; add one, such as /32 for this address alone`,
		},
		{
			"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/33}}`,
			`spec.resource.cidr: "10.0.0.0/33" has a bad prefix length; use a number from 0 to 32`,
		},
		{
			"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0/24}}`,
			`spec.resource.cidr: "10.0.0/24" is not a CIDR; write it like 192.0.2.0/24 or 2001:db8::/64`,
		},
		{
			"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/24, dnsNameservers: [10.0.0.256]}}`,
			`spec.resource.dnsNameservers[0]: "10.0.0.256" is not an IP address; write it like 192.0.2.10 or 2001:db8::10`,
		},
		{
			"Subnet", `{resource: {networkRef: a, ipVersion: 4, cidr: 10.0.0.0/24, dnsNameservers: [10.0.0.1/24]}}`,
			`spec.resource.dnsNameservers[0]: "10.0.0.1/24" is a range, not an IP address; write one address, such as 10.0.0.1`,
		},
		{
			"Router", `{resource: {externalGateways: [{networkRef: a}, {networkRef: b}]}}`,
			`spec.resource.externalGateways: has 2 items; keep at most 1`,
		},
		{
			"SecurityGroup", `{resource: {rules: [{ethertype: IPv4, protocol: 6}]}}`,
			`spec.resource.rules[0].protocol: 6 reads as a number, but text is needed; quote it: "6"`,
		},
		{
			"SecurityGroup", `{resource: {rules: [{ethertype: IPv4, protocol: TCP}]}}`,
			`spec.resource.rules[0].protocol: "TCP" is not a protocol; did you mean "tcp"?`,
		},
		{
			"SecurityGroup", `{resource: {rules: [{ethertype: IPv4, protocol: "256"}]}}`,
			`spec.resource.rules[0].protocol: "256" is not a protocol; use a name such as tcp, udp or icmp, or a number from "0" to "255", or omit it for any`,
		},
		{
			"SecurityGroup", `{resource: {rules: [{ethertype: IPv4, protocol: tcp, portRange: 22}]}}`,
			`spec.resource.rules[0].portRange: must be a mapping, not a number; write {max: …, min: …}`,
		},
		{
			"Port", `{resource: {network: a}}`,
			`spec.resource: unknown field "network"; did you mean "networkRef"?`,
		},
		{
			"Port", `{resource: {networkRef: a, securityGroups: [a]}}`,
			`spec.resource: unknown field "securityGroups"; did you mean "securityGroupRefs"?`,
		},
		{
			"Port", `{resource: {networkRef: a, subnetRef: a}}`,
			`spec.resource: subnetRef does not belong here; move it under spec.resource.addresses[]`,
		},
		{
			"Port", `{resource: {networkRef: a, macAddress: fa-16-3e-00-00-01}}`,
			`spec.resource.macAddress: "fa-16-3e-00-00-01" is not written with colons; write fa:16:3e:00:00:01`,
		},
		{
			"Port", `{resource: {networkRef: a, macAddress: fa:16}}`,
			`spec.resource.macAddress: "fa:16" is not a MAC address; write it like fa:16:3e:00:00:01`,
		},
		{
			"Port", `{resource: {networkRef: a, allowedAddressPairs: [{ip: pods}]}}`,
			`spec.resource.allowedAddressPairs[0].ip: "pods" is not an IP address; write it like 192.0.2.10 or 2001:db8::10`,
		},
		{
			"Server", `{resource: {flavorRef: f, imageRef: i, ports: [{portRef: p}], tags: [a/b]}}`,
			`spec.resource.tags[0]: "a/b" holds a comma or a slash, which Nova refuses; remove it`,
		},
		{
			"Server", `{resource: {flavorRef: f, imageRef: i, ports: [{portRef: p}], metadata: [{key: a/b, value: c}]}}`,
			`spec.resource.metadata[0].key: "a/b" holds a character that Nova refuses; use letters, digits, spaces and the signs - _ : .`,
		},
		{
			"Server", `{resource: {flavorRef: f, imageRef: i, ports: [{portRef: p}], metadata: [{key: a, value: b}, {key: a, value: c}]}}`,
			`spec.resource.metadata[1]: key "a" is already listed on line 4; keep one of the two`,
		},
		{
			"Server", `{resource: {flavorRef: f, imageRef: i, ports: [{portRef: p}], metadata: {a: b}}}`,
			`spec.resource.metadata: must be a list, not a mapping; start each item with a dash, and give it key and value`,
		},
		{
			"Server", `{resource: {flavorRef: f, imageRef: i, ports: [{portRef: p}], tags: [` + strings.Repeat("a", 61) + `]}}`,
			`spec.resource.tags[0]: has 61 characters; shorten it to 60`,
		},
		{
			"InstanceGroup", `{minSize: 1, machineType: m, image: i, subnetRefs: []}`,
			`spec.subnetRefs: has 0 items; give at least 1`,
		},
		{
			"InstanceGroup", `{minSize: 1, machineType: m, image: i, subnetRefs: [s], cloudLabels: {version: 1.10}}`,
			`spec.cloudLabels.version: 1.10 reads as a number, but text is needed; quote it: "1.10"`,
		},
	} {
		tc.run(t)
	}
}

func TestDocumentProblems(t *testing.T) {
	for _, tc := range []struct{ name, source, want string }{
		{
			"no manifests", "# nothing\n",
			`the input holds no manifests; to declare nothing on purpose, give a v1 List without items`,
		},
		{
			"not an object", "hello\n",
			`1: this is not an object; a manifest has apiVersion, kind, metadata and spec`,
		},
		{
			"no kind", "a: b\n",
			`1: kind is missing; add one, such as kind: Network`,
		},
		{
			"misspelled kind", "apiVersion: openstack.plumb.dev/v1alpha1\nkind: Ntework\nmetadata: {name: x}\nspec: {resource: {}}\n",
			`2: Ntework/x: unknown kind "Ntework"; did you mean "Network"?`,
		},
		{
			"unknown kind", "apiVersion: openstack.plumb.dev/v1alpha1\nkind: Deployment\nmetadata: {name: x}\nspec: {resource: {}}\n",
			`2: Deployment/x: unknown kind "Deployment"; use one of ` + strings.Join(schema.Kinds(), ", ") + `, Secret, List`,
		},
		{
			"kind of ORC", "apiVersion: openstack.plumb.dev/v1alpha1\nkind: Domain\nmetadata: {name: x}\nspec: {resource: {}}\n",
			`2: Domain/x: Domain is a kind of ORC that Plumb does not have; manage it with another tool, and remove it here`,
		},
		{
			"wrong apiVersion", "apiVersion: plumb.dev/v1alpha1\nkind: Network\nmetadata: {name: x}\nspec: {resource: {}}\n",
			`1: Network/x: apiVersion "plumb.dev/v1alpha1" has no Network that Plumb knows; write apiVersion: openstack.plumb.dev/v1alpha1`,
		},
		{
			"no apiVersion", "kind: Network\nmetadata: {name: x}\nspec: {resource: {}}\n",
			`1: Network/x: apiVersion is missing; add apiVersion: openstack.plumb.dev/v1alpha1`,
		},
		{
			"no name", "apiVersion: openstack.plumb.dev/v1alpha1\nkind: Network\nmetadata: {}\nspec: {resource: {}}\n",
			`3: Network: metadata: name is missing; add it`,
		},
		{
			"bad name", "apiVersion: openstack.plumb.dev/v1alpha1\nkind: Network\nmetadata: {name: My_Net}\nspec: {resource: {}}\n",
			`3: Network/My_Net: metadata.name: "My_Net" is not a valid object name; use at most 253 lower-case letters, digits and inner '-' or '.', as in "my-net"`,
		},
		{
			"bad namespace", "apiVersion: openstack.plumb.dev/v1alpha1\nkind: Network\nmetadata: {name: x, namespace: a.b}\nspec: {resource: {}}\n",
			`3: Network/x: metadata.namespace: "a.b" is not a valid namespace; use at most 63 lower-case letters, digits and inner '-'`,
		},
		{
			"no separator", "apiVersion: openstack.plumb.dev/v1alpha1\nkind: Network\nmetadata: {name: x}\nspec: {resource: {}}\napiVersion: openstack.plumb.dev/v1alpha1\nkind: Network\nmetadata: {name: x}\nspec: {resource: {}}\n",
			`5: Network/x: the key "apiVersion" is already on line 1; if another object starts here, put a line with --- before it
6: Network/x: the key "kind" is already on line 2; if another object starts here, put a line with --- before it
7: Network/x: the key "metadata" is already on line 3; keep one of the two
8: Network/x: the key "spec" is already on line 4; keep one of the two`,
		},
		{
			"tab", "a:\n\tb: c\n",
			`2: not valid YAML or JSON: a tab is used to indent; use spaces`,
		},
		{
			"unclosed", "a: [b\n---\napiVersion: openstack.plumb.dev/v1alpha1\nkind: Network\nmetadata: {name: x}\nspec: {resource: {mtu: 1}}\n---\nb: \"c\n",
			`1: not valid YAML or JSON: a comma or ] is missing; check the indentation, quotes and brackets here and on the line before
6: Network/x: spec.resource.mtu: 1 is too small; use at least 68
8: not valid YAML or JSON: a quote is not closed; check the indentation, quotes and brackets here and on the line before`,
		},
		{
			"template", "a: {{ .Values.a }}\n",
			`1: a key must be text; if this is a template, render it first; else quote it`,
		},
		{
			"alias", "a: *b\n",
			`1: the alias has no anchor earlier in this document; define one, or quote text that starts with *`,
		},
		{
			"merge", "<<: a\n",
			`1: << merges only mappings; give it an alias of one, or a list of such`,
		},
		{
			"tag", "a: !Ref b\n",
			`1: this YAML tag is not supported; remove it, or quote text that starts with !`,
		},
		{
			"json", "{\n\"a\": 1\n\"b\": 2\n}",
			`3: not valid YAML or JSON: a comma or } is missing; check the indentation, quotes and brackets here and on the line before`,
		},
		{
			"code fence", "```yaml\napiVersion: openstack.plumb.dev/v1alpha1\nkind: Network\nmetadata: {name: x}\nspec: {resource: {}}\n```\n",
			`1: a Markdown code fence is not YAML; remove the line`,
		},
		{
			"comment", "// c\n{\"a\": 1}",
			`1: // starts no comment in YAML or JSON; use #`,
		},
		{
			"no-break space", "a: b\nkind:\u00A0Network\nc: d\n",
			`2: a no-break space stands where a space is needed; type the spaces again`,
		},
		{
			"legacy encoding", "a: b\nc: caf\xE9\n",
			`2: neither UTF-8 nor UTF-16 with a byte order mark; save the file as UTF-8`,
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, problems := load(tc.source)
			wantProblems(t, problems, tc.want)
		})
	}
}

func TestGlobPatternAgreesWithPathMatch(t *testing.T) {
	network, _ := schema.Of("Network")
	glob := network.Properties["spec"].Properties["foreign"].Properties["keep"].Items
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringOfN(rapid.RuneFrom([]rune(`a*?[]^-\`)), 1, 8, -1).Draw(t, "pattern")
		if _, err := path.Match(pattern, ""); glob.Matches(pattern) != (err == nil) {
			t.Fatalf("%q: path.Match says %v", pattern, err)
		}
	})
}
