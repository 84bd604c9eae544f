package spec

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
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
	if err != nil {
		return nil, nil, err
	}
	found := s.Check()
	if earlier != nil && len(earlier.Check().Gaps) == 0 {
		found.Problems = append(found.Problems, found.Gaps...)
	} else {
		found.Warnings = append(found.Warnings, found.Gaps...)
	}
	if earlier != nil && was.ProjectDigest != "" {
		found.Problems = append(found.Problems, s.Locate(s.CheckChange(earlier.Cluster))...)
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

const defaultNetworkCIDR = "10.0.0.0/16"

// AssignRanges writes a range into each subnet that is to be created and has none: the one that it had in the earlier
// spec, which may be nil, or else a free sixteenth of the network. Were they worked out on each run, removing one
// subnet would move the others.
func (s *Spec) AssignRanges(earlier *Spec) (err error) {
	subnets := s.Spec.Subnets
	for _, choose := range []func(api.Subnet) string{earlier.rangeOf, func(api.Subnet) string { return s.freeRange() }} {
		for i, subnet := range subnets {
			if subnet.CIDR != "" || subnet.ID != "" {
				continue
			}
			subnets[i].CIDR = choose(subnet)
			if subnets[i].CIDR == "" {
				continue
			}
			set := fmt.Sprintf("spec.subnets[%d].cidr=%s", i, subnets[i].CIDR)
			if s.Objects[0].Text, err = Edit(api.KindCluster, s.Objects[0].Text, []string{set}, nil); err != nil {
				return fmt.Errorf("the subnet %s has no cidr; give it one, such as %s", subnet.Name, subnets[i].CIDR)
			}
		}
	}
	return nil
}

func (s *Spec) rangeOf(subnet api.Subnet) string {
	if s != nil {
		for _, had := range s.Spec.Subnets {
			if had.Name == subnet.Name && had.ID == "" {
				return had.CIDR
			}
		}
	}
	return ""
}

// freeRange returns "" if there is none, or if nothing says what an existing network uses.
func (s *Spec) freeRange() string {
	const parts, smallest = 4, 28
	network, _ := netip.ParsePrefix(cmp.Or(s.Spec.NetworkCIDR, defaultNetworkCIDR))
	if !network.Addr().Is4() || network.Bits() > smallest || (s.Spec.NetworkID != "" && s.Spec.NetworkCIDR == "") {
		return ""
	}
	bits, start := min(network.Bits()+parts, smallest), binary.BigEndian.Uint32(network.Masked().Addr().AsSlice())
	for i := range uint32(1) << (bits - network.Bits()) {
		first, _ := netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, start+i<<(32-bits)))
		part := netip.PrefixFrom(first, bits)
		if !slices.ContainsFunc(s.Spec.Subnets, func(other api.Subnet) bool {
			taken, _ := netip.ParsePrefix(other.CIDR)
			return taken.Overlaps(part)
		}) {
			return part.String()
		}
	}
	return ""
}
