package parity

import "strings"

const leastMachine = "template: a, network: {devices: [{networkName: a}]}"

// machines returns each sample of a machine's spec twice: as a machine, and inside a template.
func machines() (samples []sample) {
	device := func(fields string) string { return "network: {devices: [{networkName: a, " + fields + "}]}" }
	thumbprint := func(pairs int) string { return "thumbprint: '" + strings.Repeat("aB:", pairs-1) + "00'" }
	for change, refusal := range map[string]string{
		"providerID: a":                        "should match",
		"identityRef: {kind: Secret, name: a}": "identityRef needs server",
		"identityRef: {kind: Secret, name: a}, server: '[2001:db8::1]:8443'": accepted,
		"server: 'https://vcenter.example/sdk'":                              "should match",
		thumbprint(20):                                                       accepted,
		thumbprint(32):                                                       accepted,
		thumbprint(21):                                                       "should match",
		"hardwareVersion: '19'":                                              "should match",
		"numCPUs: 2147483648":                                                "less than or equal to",

		"resources: {requests: {cpu: 2000000000, memory: 1.5Gi}}": accepted,
		"resources: {requests: {cpu: 2GHz}}":                      "should match",
		"resources: {requests: {cpu: '1e1.5'}}":                   "should match",
		"resources: {requests: {cpu: 1.5}}":                       "must be of type integer,string",

		"pciDevices: [{deviceId: 0, vendorId: 1}, {vGPUProfile: a}]": accepted,
		"pciDevices: [{}]": "set either deviceId",
		"pciDevices: [{vendorId: 1, vGPUProfile: a}]":              "set either deviceId",
		"pciDevices: [{deviceId: 1, vendorId: 1, vGPUProfile: a}]": "set either deviceId",

		"addressRules: {internalCIDRs: [203.0.113.0/24, '2001:db8::/32'], externalCIDRs: [], unmatched: Omit}": accepted,
		"addressRules: {internalCIDRs: [10.0.0.0/33]}":                                                         "must be of type cidr",
		"addressRules: {externalCIDRs: [010.0.0.0/8]}":                                                         "must be a CIDR",
		"addressRules: {excludeCIDRs: [10.0.0.1]}":                                                             "must be of type cidr",

		device("ipAddrs: [192.0.2.9/24], gateway4: 192.0.2.1, gateway6: 'fe80::1', addressesFromPools: []"): accepted,
		device("addressesFromPools: [{apiGroup: a, kind: b, name: c}]"):                                     accepted,
		device("gateway4: '2001:db8::1'"):                                                                   "must be an IPv4 address",
		device("gateway6: 192.0.2.1"):                                                                       "must be an IPv6 address",
		device("gateway6: '::ffff:192.0.2.1'"):                                                              "must be an IPv6 address",
		device("deviceName: a b"):                                                                           "should match",
		device("dhcp4Overrides: {useDomains: true}"):                                                        "must be of type string",
		device("routes: [{to: default, via: 192.0.2.1}, {to: 10.0.0.1, via: 192.0.2.1}]"):                   accepted,
		device("routes: [{to: all, via: 192.0.2.1}]"):                                                       "must be an IP address, a CIDR or default",
	} {
		samples = append(samples,
			sample{"VSphereMachine", change, refusal},
			sample{"VSphereMachineTemplate", "template: {spec: {" + change + "}}", refusal})
	}
	const bound = "providerID: 'vsphere://" + uuid + "'"
	const badRules = "addressRules: {internalCIDRs: [010.0.0.0/8]}"
	return append(samples,
		sample{"VSphereCluster", badRules, "must be a CIDR"},
		sample{"VSphereClusterTemplate", "template: {spec: {" + badRules + "}}", "must be a CIDR"},
		sample{"VSphereMachine", bound, accepted},
		sample{"VSphereMachineTemplate", "template: {spec: {" + bound + "}}", "providerID names one VM"},
		sample{"VSphereFailureDomain", "topology: {networkConfigurations: [{networkName: a, nameservers: [010.0.0.1]}]}", "must be an IP"})
}

func fromTemplate(fields, refusal string) sample {
	return sample{"InstanceGroup", "machineType: null, image: null, subnetRefs: null, machineTemplateRef: a, " + fields, refusal}
}

const templateDescribes = "the template describes the members"

var groups = []sample{
	{"InstanceGroup", "image: null", "set machineType, image and subnetRefs"},
	{"InstanceGroup", "machineTemplateRef: a", templateDescribes},
	fromTemplate("userData: {secretRef: a}, managedOptions: {onDrift: Report}", accepted),
	fromTemplate("zones: [a]", templateDescribes),
	fromTemplate("securityGroupRefs: []", templateDescribes),
	fromTemplate("additionalSecurityGroups: [a]", templateDescribes),
	fromTemplate("allowedAddressPairs: [{ip: 10.0.0.1}]", templateDescribes),
	fromTemplate("associatePublicIp: false", templateDescribes),
	fromTemplate("bootFromVolume: false", templateDescribes),
	fromTemplate("keypairRef: a", templateDescribes),
	fromTemplate("cloudLabels: {a: b}", templateDescribes),
	fromTemplate("serverGroupPolicy: affinity", templateDescribes),
	fromTemplate("foreign: {}", templateDescribes),
	fromTemplate("cloudCredentialsRef: {secretName: a, cloudName: a}", templateDescribes),
}
