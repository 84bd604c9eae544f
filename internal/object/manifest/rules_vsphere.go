package manifest

import "net/netip"

func openStackMembers(group *node) (found []breach) {
	for _, key := range []string{"machineType", "image", "subnetRefs"} {
		if !group.has("machineTemplateRef") && !group.has(key) {
			found = append(found, breach{cure: key + " is missing"})
		}
	}
	return found
}

// openStackOnly are the fields of an InstanceGroup that mean nothing on vSphere, less those that need one of these.
var openStackOnly = []string{
	"machineType", "image", "zones", "subnetRefs", "securityGroupRefs", "additionalSecurityGroups", "allowedAddressPairs",
	"associatePublicIp", "bootFromVolume", "keypairRef", "cloudLabels", "serverGroupPolicy", "foreign", "cloudCredentialsRef",
}

func templateMembers(group *node) (found []breach) {
	for _, key := range openStackOnly {
		if group.has("machineTemplateRef") && group.has(key) {
			found = append(found, group.blame(key, "remove "+key)...)
		}
	}
	return found
}

func pciDevice(device *node) []breach {
	byID := device.has("deviceId")
	return device.breaks(byID != device.has("vendorId") || byID == device.has("vGPUProfile"), "")
}

func addressOfFamily(belongs func(netip.Addr) bool) twin {
	return func(n *node) []breach {
		address, ok := parseAddress(n.text)
		return n.breaks(!ok || !belongs(address), "")
	}
}

func routeDestination(to *node) []breach {
	return to.breaks(to.text != "default" && explainIPOrCIDR(to.text) != "", "")
}
