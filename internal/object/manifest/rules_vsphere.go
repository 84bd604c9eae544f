package manifest

import (
	"net/netip"

	"plumb.dev/plumb/internal/text/yamldoc"
)

func openStackMembers(group *yamldoc.Node) (found []violation) {
	for _, key := range []string{"machineType", "image", "subnetRefs"} {
		if !group.Has("machineTemplateRef") && !group.Has(key) {
			found = append(found, violation{hint: key + " is missing"})
		}
	}
	return found
}

// openStackOnly are the fields of an InstanceGroup that mean nothing on vSphere, less those that need one of these.
var openStackOnly = []string{
	"machineType", "image", "zones", "subnetRefs", "securityGroupRefs", "additionalSecurityGroups", "allowedAddressPairs",
	"associatePublicIp", "bootFromVolume", "keypairRef", "cloudLabels", "serverGroupPolicy", "foreign", "cloudCredentialsRef",
}

func templateMembers(group *yamldoc.Node) (found []violation) {
	for _, key := range openStackOnly {
		if group.Has("machineTemplateRef") && group.Has(key) {
			found = append(found, violationAt(group, key, "remove "+key)...)
		}
	}
	return found
}

func pciDevice(device *yamldoc.Node) []violation {
	byID := device.Has("deviceId")
	return violatedIf(device, byID != device.Has("vendorId") || byID == device.Has("vGPUProfile"), "")
}

func addressOfFamily(belongs func(netip.Addr) bool) ruleFunc {
	return func(n *yamldoc.Node) []violation {
		address, ok := parseAddress(n.Text)
		return violatedIf(n, !ok || !belongs(address), "")
	}
}

func routeDestination(to *yamldoc.Node) []violation {
	return violatedIf(to, to.Text != "default" && explainIPOrCIDR(to.Text) != "", "")
}
