package spec

import (
	"maps"
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/object/manifest"
)

// Propose returns what a cluster would be with the revised objects, or why it may not become that.
// A cluster that lacks groups can be stored, since they may come next; one that has them all may not lose any.
func Propose(was, stored *store.Cluster, revised ...manifest.Object) (_ *Spec, warnings manifest.Problems, _ error) {
	earlier, _ := Read(was) // nil for a new cluster, or one that this edit is to fix
	s, err := Read(stored, revised...)
	if err == nil {
		err = s.AssignRanges(earlier)
	}
	if err == nil {
		warnings, err = s.writeCloudDefaults(was, earlier)
	}
	if err == nil {
		err = s.pinDefaults(earlier, len(was.Documents) == 0)
	}
	if err != nil {
		return nil, nil, err
	}
	found := s.Check()
	found.Problems = append(found.Problems, s.newHazards(earlier)...)
	found.Problems = append(found.Problems, s.Locate(s.checkNewChoices(earlier))...)
	if earlier != nil {
		// A stored cluster can have faults that an earlier release allowed. They stop an update, but not the edits that
		// fix them one by one.
		known := earlier.Check().Problems
		found.Problems = slices.DeleteFunc(found.Problems, func(p manifest.Problem) bool {
			isKnown := slices.ContainsFunc(known, func(k manifest.Problem) bool { return k.Object == p.Object && k.Message == p.Message })
			if isKnown {
				found.Warnings = append(found.Warnings, p)
			}
			return isKnown
		})
	}
	if earlier != nil && len(earlier.Check().Gaps) == 0 {
		found.Problems = append(found.Problems, found.Gaps...)
	} else {
		found.Warnings = append(found.Warnings, found.Gaps...)
	}
	if earlier != nil && was.ProjectDigest != "" {
		found.Problems = append(found.Problems, s.Locate(s.CheckChange(earlier.Cluster))...)
		found.Problems = append(found.Problems, s.Locate(s.CheckVersionEdit(earlier.Cluster, was.KubernetesVersion))...)
	}
	if err := found.Problems.Err(); err != nil {
		return nil, nil, err
	}
	for _, warning := range found.Warnings {
		if slices.ContainsFunc(revised, func(o manifest.Object) bool { return o.String() == warning.Object }) {
			warnings = append(warnings, warning)
		}
	}
	return s, warnings, nil
}

// DraftGroup returns a new group that starts like another. With no subnets named, it has those that suit its role and zones.
func DraftGroup(c cluster.Cluster, name string, role api.Role, named, zones []string) *api.InstanceGroup {
	g := NewGroup(c.Name, name, api.InstanceGroupSpec{Role: role, Subnets: named, Zones: zones})
	least, most := g.Sizes()
	g.Spec.MinSize, g.Spec.MaxSize = &least, &most
	if len(c.Groups) > 0 {
		like := c.Groups[max(0, slices.IndexFunc(c.Groups, func(other *api.InstanceGroup) bool { return other.Role() == role }))]
		g.Spec.MachineType, g.Spec.Image = like.Spec.MachineType, like.Spec.Image
		g.Spec.RootVolumeSize, g.Spec.RootVolumeType = cluster.RootVolumeSize(like), like.Spec.RootVolumeType
		if boot, isSet := like.Annotations[api.AnnotationVolumeBoot]; isSet {
			g.Annotations[api.AnnotationVolumeBoot] = boot
		}
	}
	switch role {
	case api.RoleNode:
		g.Spec.AssociatePublicIP = new(false)
	case api.RoleControlPlane:
		maps.Copy(g.Annotations, controlPlanePlacement(c.Groups))
	}
	// Each filter is dropped if it leaves no subnet.
	subnets := c.Spec.Subnets
	for _, unsuited := range []func(api.Subnet) bool{
		func(s api.Subnet) bool { return (s.Type == api.SubnetUtility) != (role == api.RoleBastion) },
		func(s api.Subnet) bool { return !slices.Contains(zones, cluster.ZoneOf(s)) },
	} {
		if suited := slices.DeleteFunc(slices.Clone(subnets), unsuited); len(suited) > 0 {
			subnets = suited
		}
	}
	if len(named) == 0 {
		for _, s := range subnets {
			g.Spec.Subnets = append(g.Spec.Subnets, s.Name)
		}
	}
	return g
}
