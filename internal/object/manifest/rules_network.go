package manifest

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// The protocols for which a rule's portRange means ports, and type and code.
var (
	portProtocols = []string{"tcp", "udp", "dccp", "sctp", "udplite", "6", "17", "33", "132", "136"}
	icmpProtocols = []string{"icmp", "icmpv6", "ipv6-icmp", "1", "58"}
)

func ipVersion(a netip.Addr) int {
	if a.Is4() {
		return 4
	}
	return 6
}

func hostBits(subnet *node) []breach {
	if cidr, ok := subnet.prefix("cidr"); ok && cidr != cidr.Masked() {
		return subnet.blame("cidr", "write "+cidr.Masked().String())
	}
	return nil
}

func cidrVersion(subnet *node) []breach {
	version, declared := subnet.get("ipVersion").integer()
	if cidr, ok := subnet.prefix("cidr"); ok && declared && ipVersion(cidr.Addr()) != version {
		return subnet.blame("ipVersion", fmt.Sprintf("%s needs ipVersion: %d", cidr, ipVersion(cidr.Addr())))
	}
	return nil
}

// outside blames the address under key, if it is not in the subnet's range.
func outside(subnet, holder *node, key string) []breach {
	cidr, ranged := subnet.prefix("cidr")
	if a, ok := holder.address(key); ok && ranged && !cidr.Contains(a) {
		return holder.blame(key, fmt.Sprintf("replace %s with an address in %s", a, cidr.Masked()))
	}
	return nil
}

func gatewayOutside(subnet *node) []breach { return outside(subnet, subnet.get("gateway"), "ip") }

func poolOutside(subnet *node) (found []breach) {
	for _, pool := range subnet.elements("allocationPools") {
		found = append(found, outside(subnet, pool, "start")...)
		found = append(found, outside(subnet, pool, "end")...)
	}
	return found
}

func hostRouteVersion(subnet *node) (found []breach) {
	version, declared := subnet.get("ipVersion").integer()
	for _, route := range subnet.elements("hostRoutes") {
		if to, ok := route.prefix("destination"); ok && declared && ipVersion(to.Addr()) != version {
			found = append(found, route.blame("destination", fmt.Sprintf("move it to an IPv%d subnet", ipVersion(to.Addr())))...)
		}
	}
	return found
}

func routeVersion(route *node) []breach {
	to, routed := route.prefix("destination")
	if hop, ok := route.address("nextHop"); ok && routed && hop.Is4() != to.Addr().Is4() {
		return route.blame("nextHop", fmt.Sprintf("give an IPv%d next hop", ipVersion(to.Addr())))
	}
	return nil
}

func prefixEthertype(rule *node) []breach {
	remote, ok := rule.prefix("remoteIPPrefix")
	if !ok || !rule.has("ethertype") {
		return nil
	}
	if want := fmt.Sprintf("IPv%d", ipVersion(remote.Addr())); rule.spelled("ethertype") != want {
		return rule.blame("remoteIPPrefix", fmt.Sprintf("%s needs ethertype: %s", remote, want))
	}
	return nil
}

func protocolEthertype(rule *node) []breach {
	protocol := rule.spelled("protocol")
	onlyIPv6 := protocol == "icmpv6" || strings.HasPrefix(protocol, "ipv6-")
	return rule.breaks(onlyIPv6 && rule.spelled("ethertype") == "IPv4", "protocol")
}

// portRange blames a range that is bad for one of the protocols.
func portRange(protocols []string, bad func(low, high int) bool) twin {
	return func(rule *node) []breach {
		low, hasLow := rule.get("portRange").get("min").integer()
		high, hasHigh := rule.get("portRange").get("max").integer()
		return rule.breaks(hasLow && hasHigh && slices.Contains(protocols, rule.spelled("protocol")) && bad(low, high), "portRange")
	}
}

// checkPools finds what Neutron refuses but no CRD can, since CEL has no order
// on addresses.
func (c *checker) checkPools(subnet *node) {
	type pool struct {
		start, end netip.Addr
		at         place
	}
	var pools []pool
	gateway, hasGateway := subnet.get("gateway").address("ip")
	for i, n := range subnet.elements("allocationPools") {
		at := place{path: "spec.resource.allocationPools"}.item(i, n)
		start, hasStart := n.address("start")
		end, hasEnd := n.address("end")
		switch {
		case !hasStart || !hasEnd || start.Is4() != end.Is4():
			continue
		case end.Less(start):
			c.report(at, "start is above end; swap them")
			continue
		case hasGateway && !gateway.Less(start) && !end.Less(gateway):
			c.report(at, "the pool holds the gateway %s; leave that address out", gateway)
		}
		pools = append(pools, pool{start, end, at})
	}
	slices.SortStableFunc(pools, func(a, b pool) int { return a.start.Compare(b.start) })
	for i := 1; i < len(pools); i++ {
		if lower := pools[i-1]; !lower.end.Less(pools[i].start) {
			c.report(pools[i].at, "the pool overlaps the one on line %d; join them, or start after %s", lower.at.line, lower.end)
		}
	}
}
