package cluster

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/api/v1alpha1"
)

// expandGroup converts one of the Cluster's groups to a standalone InstanceGroup, and expands that.
func (c Cluster) expandGroup(g *stored.InstanceGroup, keyPair string, volumes []api.ServerVolume, membership Membership, inputs BootInputs) Recipe {
	plain := &v1alpha1.InstanceGroup{Spec: v1alpha1.InstanceGroupSpec{
		MachineType: g.Spec.MachineType, Image: g.Spec.Image, Zones: c.ZonesOf(g), KeypairRef: keyPair,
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
	if c.GetsFloatingIPs(g) {
		plain.Spec.AssociatePublicIP, plain.Spec.FloatingNetworkRef = true, externalName
	}
	if c.BootsFromVolume(g) {
		plain.Spec.BootFromVolume = true
		plain.Spec.RootVolumeSize, plain.Spec.RootVolumeType = RootVolumeSize(g), g.Spec.RootVolumeType
	}

	s := groupContext{numbers: membership.Numbers[g.Name], nameInCloud: c.nameInCloud, serverGroup: sharedServerGroup(g), volumes: volumes}
	s.noServerGroup = policyOf(g) == stored.NoServerGroup
	for _, subnet := range c.Spec.Subnets {
		if subnet.Type == stored.SubnetPrivate && g.Role() != stored.RoleBastion {
			s.private = append(s.private, subnetRef(subnet.Name))
		}
	}
	if c.openStack().Metadata.ConfigDrive {
		s.configDrive = new(true)
	}
	r := expandIn(s, plain)
	for i, part := range r.Parts {
		if _, isServer := part.Object.(*api.Server); isServer {
			r.Parts[i].Boot = notingImage(c.boot(g, part.Member, membership, inputs), g)
			part.Source["availabilityZone"] = ZonesPath(g)
		}
	}
	// A new server gets a new root volume too.
	r.Parts = slices.DeleteFunc(r.Parts, func(part Part) bool {
		_, isVolume := part.Object.(*api.Volume)
		return membership.WithoutServer[part.Member] && (isVolume || part.Boot != nil)
	})
	c.Facts.keepImages(&r, g)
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

// ServerName is what a member's server is called in the cloud.
func (c Cluster) ServerName(member string) string { return c.nameInCloud("Server", member) }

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

// ZonesPath returns the field of a group that decides its zones.
func ZonesPath(g *stored.InstanceGroup) string {
	if len(g.Spec.Zones) > 0 {
		return "spec.zones"
	}
	return "spec.subnets"
}

// ZoneOf returns the zone in which a subnet's servers run.
func ZoneOf(s stored.Subnet) string { return cmp.Or(s.Zone, strings.TrimPrefix(s.Name, "utility-")) }

// GetsFloatingIPs reports whether any of a group's servers gets one.
func (c Cluster) GetsFloatingIPs(g *stored.InstanceGroup) bool {
	reachable := g.Role() == stored.RoleBastion || slices.ContainsFunc(g.Spec.Subnets, func(name string) bool {
		return c.subnet(name).Type != stored.SubnetPrivate
	})
	return reachable && c.openStack().Router.ExternalNetwork != "" && *cmp.Or(g.Spec.AssociatePublicIP, new(true))
}

var notInNovaKeys = regexp.MustCompile(`[^a-z0-9_:. -]`)

// metadataOf converts the labels' keys to the form that Nova accepts.
func (c Cluster) metadataOf(g *stored.InstanceGroup) map[string]string {
	metadata := map[string]string{}
	for _, labels := range []map[string]string{c.Spec.CloudLabels, g.Spec.CloudLabels} {
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			metadata[notInNovaKeys.ReplaceAllString(strings.ToLower(key), "_")] = labels[key]
		}
	}
	return metadata
}

// BootsFromVolume reports whether a group's servers have root volumes. The annotation overrides what the flavor needs.
func (c Cluster) BootsFromVolume(g *stored.InstanceGroup) bool {
	if _, isSet := g.Annotations[stored.AnnotationVolumeBoot]; isSet {
		return asksForRootVolume(g)
	}
	return c.Facts.NeedsRootVolume[g.Name]
}

func asksForRootVolume(g *stored.InstanceGroup) bool {
	return slices.Contains([]string{"true", "enabled"}, g.Annotations[stored.AnnotationVolumeBoot])
}

// RootVolumeSize returns the size that a group gives its root volumes, or 0 if it gives none.
func RootVolumeSize(g *stored.InstanceGroup) int {
	annotated, _ := strconv.Atoi(g.Annotations[stored.AnnotationVolumeSize])
	return cmp.Or(annotated, g.Spec.RootVolumeSize)
}

func addressPair(annotation string) api.AllowedAddressPair {
	ip, mac, _ := strings.Cut(annotation, ",")
	return api.AllowedAddressPair{IP: strings.TrimSpace(ip), MAC: strings.TrimSpace(mac)}
}

func policyOf(g *stored.InstanceGroup) api.ServerGroupPolicy {
	return api.ServerGroupPolicy(g.ServerGroupPolicy())
}

// sharedServerGroup returns the name by which a group refers to the server group that it shares, or "".
func sharedServerGroup(g *stored.InstanceGroup) string {
	if name := g.Annotations[stored.AnnotationServerGroup]; name != "" && policyOf(g) != stored.NoServerGroup {
		return "shared_" + name
	}
	return ""
}

// SharesServerGroup reports whether two groups, which may be the same, put their servers in one server group.
func (c Cluster) SharesServerGroup(a, b *stored.InstanceGroup) bool {
	return a == b || (sharedServerGroup(a) != "" && sharedServerGroup(a) == sharedServerGroup(b))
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

// RolloutLimits returns how many of a group's servers a rolling update replaces at once: after their successors have joined, and before.
func (c Cluster) RolloutLimits(g *stored.InstanceGroup) (surge, unavailable int) {
	if g.Role() != stored.RoleNode {
		return 0, 1
	}
	size, _ := g.Sizes()
	own, common := g.Spec.RollingUpdate, c.Spec.RollingUpdate
	// The schema has refused what is neither a number nor a percentage. A share is never rounded down to none.
	scale := func(value *intstr.IntOrString, otherwise int, roundUp bool) int {
		if value == nil {
			return otherwise
		}
		parsed := intstr.Parse(value.String())
		n, _ := intstr.GetScaledValueFromIntOrPercent(&parsed, size, roundUp)
		share, _ := intstr.GetScaledValueFromIntOrPercent(&parsed, 100, true)
		return max(n, min(share, 1), 0)
	}
	surge = scale(cmp.Or(own.MaxSurge, common.MaxSurge), 1, true)
	return surge, scale(cmp.Or(own.MaxUnavailable, common.MaxUnavailable), 1-min(surge, 1), false)
}

// AllowsRollingUpdate reports whether a rolling update replaces a group's servers.
func (c Cluster) AllowsRollingUpdate(g *stored.InstanceGroup) bool {
	return *cmp.Or(g.Spec.RollingUpdate.DrainAndTerminate, c.Spec.RollingUpdate.DrainAndTerminate, new(true))
}
