package spec

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/bits"
	"net/netip"
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

const defaultNetworkCIDR = "10.0.0.0/16"

// AssignRanges writes a range into each subnet that is to be created and has none: the one that it had in the earlier
// spec, which may be nil, or else a free part of the network. Were they worked out on each run, removing one
// subnet would move the others.
func (s *Spec) AssignRanges(earlier *Spec) error {
	for _, choose := range []func(api.Subnet) string{earlier.rangeOf, s.freeRange} {
		for i, subnet := range s.Spec.Subnets {
			if subnet.CIDR != "" || subnet.ID != "" {
				continue
			}
			cidr := choose(subnet)
			if cidr == "" {
				continue
			}
			if err := s.rewrite(0, []string{fmt.Sprintf("spec.subnets[%d].cidr=%s", i, cidr)}, nil); err != nil {
				return fmt.Errorf("the subnet %s has no cidr; give it one, such as %s", subnet.Name, cidr)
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
func (s *Spec) freeRange(subnet api.Subnet) string {
	const longestPrefix = 28
	network, _ := netip.ParsePrefix(cmp.Or(s.Spec.NetworkCIDR, defaultNetworkCIDR))
	rangeIsUnknown := s.Spec.NetworkID != "" && s.Spec.NetworkCIDR == ""
	if !network.Addr().Is4() || network.Bits() > longestPrefix || rangeIsUnknown {
		return ""
	}
	start := binary.BigEndian.Uint32(network.Masked().Addr().AsSlice())
	for length := min(s.prefixLength(subnet, network.Bits()), longestPrefix); length <= longestPrefix; length++ {
		for i := range uint32(1) << (length - network.Bits()) {
			first, _ := netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, start+i<<(32-length)))
			part := netip.PrefixFrom(first, length)
			if !slices.ContainsFunc(s.Spec.Subnets, func(other api.Subnet) bool {
				taken, _ := netip.ParsePrefix(other.CIDR)
				return taken.Overlaps(part)
			}) {
				return part.String()
			}
		}
	}
	return ""
}

// prefixLength gives a subnet a sixteenth of the network. Where that is less than a /24, a subnet for the cluster's
// servers gets an equal share instead, up to a /24. The Utility subnets hold only bastions, and count as one share.
func (s *Spec) prefixLength(subnet api.Subnet, networkLength int) int {
	const sixteenth, roomy = 4, 24
	if subnet.Type == api.SubnetUtility {
		return networkLength + sixteenth
	}
	var shares, utilityShare uint
	for _, other := range s.Spec.Subnets {
		if other.Type == api.SubnetUtility {
			utilityShare = 1
		} else {
			shares++
		}
	}
	return min(networkLength+sixteenth, max(roomy, networkLength+bits.Len(shares+utilityShare-1)))
}
