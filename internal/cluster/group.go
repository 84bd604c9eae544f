package cluster

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/api/v1alpha1"
)

// largestGroup is the schema's limit on minSize, and so the highest number that a member can have.
const largestGroup = 1000

// expandGroup spells one of the Cluster's groups as a group on its own, and expands that.
func (c Cluster) expandGroup(g *stored.InstanceGroup, keyPair string, volumes []api.ServerVolume, exists func(string) bool) Recipe {
	least, most := g.Sizes()
	plain := &v1alpha1.InstanceGroup{Spec: v1alpha1.InstanceGroupSpec{
		MinSize: least, MachineType: g.Spec.MachineType, Image: g.Spec.Image, Zones: c.ZonesOf(g), KeypairRef: keyPair,
		SecurityGroupRefs: []string{roleGroups[g.Role()]}, AdditionalSecurityGroups: g.Spec.AdditionalSecurityGroups,
		CloudLabels: c.metadataOf(g), ServerGroupPolicy: policyOf(g), Foreign: g.Spec.Foreign,
	}}
	plain.Name = g.Name
	for _, name := range g.Spec.Subnets {
		plain.Spec.SubnetRefs = append(plain.Spec.SubnetRefs, subnetRef(name))
	}
	for _, key := range slices.Sorted(maps.Keys(g.Annotations)) {
		if strings.HasPrefix(key, stored.AnnotationAddressPair) {
			plain.Spec.AllowedAddressPairs = append(plain.Spec.AllowedAddressPairs, addressPair(g.Annotations[key]))
		}
	}
	if c.getsFloatingIPs(g) {
		plain.Spec.AssociatePublicIP, plain.Spec.FloatingNetworkRef = true, externalName
	}
	if bootsFromVolume(g) {
		plain.Spec.BootFromVolume = true
		plain.Spec.RootVolumeSize, _ = strconv.Atoi(g.Annotations[stored.AnnotationVolumeSize])
	}

	s := setting{nameInCloud: c.nameInCloud, serverGroup: sharedServerGroup(g), volumes: volumes}
	for _, subnet := range c.Spec.Subnets {
		if subnet.Type == stored.SubnetPrivate && g.Role() != stored.RoleBastion {
			s.private = append(s.private, subnetRef(subnet.Name))
		}
	}
	if c.openStack().Metadata.ConfigDrive {
		s.configDrive = new(true)
	}
	// maxSize limits how many there are, and not their numbers, which have gaps where servers were lost.
	for n := least + 1; n <= largestGroup && least+len(s.surplus) < most; n++ {
		if exists(MemberName(g.Name, n)) {
			s.surplus = append(s.surplus, n)
		}
	}
	r := expandIn(s, plain)
	for i, part := range r.Parts {
		if _, isVolume := part.Object.(*api.Volume); isVolume {
			r.Parts[i].Source = map[string]string{"size": "metadata.annotations." + stored.AnnotationVolumeSize}
		}
	}
	return r
}

// nameInCloud names things as kOps does, but for a server, which keeps one name through its replacements.
func (c Cluster) nameInCloud(kind, name string) string {
	switch kind {
	case "ServerGroup":
		return c.Name + "-" + name
	case "Port":
		return dashed("port-" + name + "-" + c.Name)
	default:
		return dashed(name + "-" + c.Name)
	}
}

// ZonesOf returns the zones that a group's members run in, in turn.
func (c Cluster) ZonesOf(g *stored.InstanceGroup) (zones []string) {
	if len(g.Spec.Zones) > 0 {
		return g.Spec.Zones
	}
	for _, name := range g.Spec.Subnets {
		zones = append(zones, ZoneOf(c.subnet(name)))
	}
	return zones
}

// ZoneOf returns the zone in which a subnet's servers run.
func ZoneOf(s stored.Subnet) string { return cmp.Or(s.Zone, strings.TrimPrefix(s.Name, "utility-")) }

func (c Cluster) getsFloatingIPs(g *stored.InstanceGroup) bool {
	reachable := g.Role() == stored.RoleBastion || slices.ContainsFunc(g.Spec.Subnets, func(name string) bool {
		return c.subnet(name).Type != stored.SubnetPrivate
	})
	return reachable && c.openStack().Router.ExternalNetwork != "" && *cmp.Or(g.Spec.AssociatePublicIP, new(true))
}

var notInNovaKeys = regexp.MustCompile(`[^a-z0-9_:. -]`)

// metadataOf spells the labels' keys as Nova takes them.
func (c Cluster) metadataOf(g *stored.InstanceGroup) map[string]string {
	metadata := map[string]string{}
	for _, labels := range []map[string]string{c.Spec.CloudLabels, g.Spec.CloudLabels} {
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			metadata[notInNovaKeys.ReplaceAllString(strings.ToLower(key), "_")] = labels[key]
		}
	}
	return metadata
}

func bootsFromVolume(g *stored.InstanceGroup) bool {
	return slices.Contains([]string{"true", "enabled"}, g.Annotations[stored.AnnotationVolumeBoot])
}

func addressPair(annotation string) api.AllowedAddressPair {
	ip, mac, _ := strings.Cut(annotation, ",")
	return api.AllowedAddressPair{IP: strings.TrimSpace(ip), MAC: strings.TrimSpace(mac)}
}

func policyOf(g *stored.InstanceGroup) api.ServerGroupPolicy {
	return cmp.Or(api.ServerGroupPolicy(g.Annotations[stored.AnnotationAffinity]), api.AntiAffinity)
}

// sharedServerGroup returns the name by which a group refers to the server group that it shares, or "".
func sharedServerGroup(g *stored.InstanceGroup) string {
	if name := g.Annotations[stored.AnnotationServerGroup]; name != "" {
		return "shared_" + name
	}
	return ""
}

// firstToShare returns the first group that has the same shared server group as g, which may be g.
func (c Cluster) firstToShare(g *stored.InstanceGroup) *stored.InstanceGroup {
	return c.Groups[slices.IndexFunc(c.Groups, func(other *stored.InstanceGroup) bool { return sharedServerGroup(other) == sharedServerGroup(g) })]
}

func (c Cluster) addSharedServerGroups(r *Recipe) {
	for _, g := range c.Groups {
		if name := sharedServerGroup(g); name != "" && c.firstToShare(g) == g {
			r.addServerGroup(name, c.nameInCloud("ServerGroup", g.Annotations[stored.AnnotationServerGroup]), policyOf(g))
		}
	}
}
