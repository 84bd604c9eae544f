package spec

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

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
