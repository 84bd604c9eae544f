package manifest

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/text/yamldoc"
)

// The protocols for which a rule's portRange means ports, and type and code.
var (
	portProtocols = []string{"tcp", "udp", "dccp", "sctp", "udplite", "6", "17", "33", "132", "136"}
	icmpProtocols = []string{"icmp", "icmpv6", "ipv6-icmp", "1", "58"}
)

// addressOf returns the IP address under key, if there is a valid one.
func addressOf(n *yamldoc.Node, key string) (netip.Addr, bool) { return parseAddress(n.TextOf(key)) }

// prefixOf returns the CIDR under key, if there is a valid one.
func prefixOf(n *yamldoc.Node, key string) (netip.Prefix, bool) { return parsePrefix(n.TextOf(key)) }

func ipVersion(a netip.Addr) int {
	if a.Is4() {
		return 4
	}
	return 6
}

func hostBits(subnet *yamldoc.Node) []violation {
	if cidr, ok := prefixOf(subnet, "cidr"); ok && cidr != cidr.Masked() {
		return violationAt(subnet, "cidr", "write "+cidr.Masked().String())
	}
	return nil
}

func cidrVersion(subnet *yamldoc.Node) []violation {
	version, declared := subnet.Get("ipVersion").Int()
	if cidr, ok := prefixOf(subnet, "cidr"); ok && declared && ipVersion(cidr.Addr()) != version {
		return violationAt(subnet, "ipVersion", fmt.Sprintf("%s needs ipVersion: %d", cidr, ipVersion(cidr.Addr())))
	}
	return nil
}

// outside reports the address under key, if it is not in the subnet's range.
func outside(subnet, holder *yamldoc.Node, key string) []violation {
	cidr, ranged := prefixOf(subnet, "cidr")
	if a, ok := addressOf(holder, key); ok && ranged && !cidr.Contains(a) {
		return violationAt(holder, key, fmt.Sprintf("replace %s with an address in %s", a, cidr.Masked()))
	}
	return nil
}

func gatewayOutside(subnet *yamldoc.Node) []violation {
	return outside(subnet, subnet.Get("gateway"), "ip")
}

func poolOutside(subnet *yamldoc.Node) (found []violation) {
	for _, pool := range subnet.ItemsOf("allocationPools") {
		found = append(found, outside(subnet, pool, "start")...)
		found = append(found, outside(subnet, pool, "end")...)
	}
	return found
}

func hostRouteVersion(subnet *yamldoc.Node) (found []violation) {
	version, declared := subnet.Get("ipVersion").Int()
	for _, route := range subnet.ItemsOf("hostRoutes") {
		if to, ok := prefixOf(route, "destination"); ok && declared && ipVersion(to.Addr()) != version {
			found = append(found, violationAt(route, "destination", fmt.Sprintf("move it to an IPv%d subnet", ipVersion(to.Addr())))...)
		}
	}
	return found
}

func routeVersion(route *yamldoc.Node) []violation {
	to, routed := prefixOf(route, "destination")
	if hop, ok := addressOf(route, "nextHop"); ok && routed && hop.Is4() != to.Addr().Is4() {
		return violationAt(route, "nextHop", fmt.Sprintf("give an IPv%d next hop", ipVersion(to.Addr())))
	}
	return nil
}

func prefixEthertype(rule *yamldoc.Node) []violation {
	remote, ok := prefixOf(rule, "remoteIPPrefix")
	if !ok || !rule.Has("ethertype") {
		return nil
	}
	if want := fmt.Sprintf("IPv%d", ipVersion(remote.Addr())); rule.TextOf("ethertype") != want {
		return violationAt(rule, "remoteIPPrefix", fmt.Sprintf("%s needs ethertype: %s", remote, want))
	}
	return nil
}

func protocolEthertype(rule *yamldoc.Node) []violation {
	protocol := rule.TextOf("protocol")
	onlyIPv6 := protocol == "icmpv6" || strings.HasPrefix(protocol, "ipv6-")
	return violatedIf(rule, onlyIPv6 && rule.TextOf("ethertype") == "IPv4", "protocol")
}

// portRange reports a range that is bad for one of the protocols.
func portRange(protocols []string, bad func(low, high int) bool) ruleFunc {
	return func(rule *yamldoc.Node) []violation {
		low, hasLow := rule.Get("portRange").Get("min").Int()
		high, hasHigh := rule.Get("portRange").Get("max").Int()
		return violatedIf(rule, hasLow && hasHigh && slices.Contains(protocols, rule.TextOf("protocol")) && bad(low, high), "portRange")
	}
}

// checkPools finds what Neutron refuses but no CRD can, since CEL has no order
// on addresses.
func (c *checker) checkPools(subnet *yamldoc.Node) {
	type pool struct {
		start, end netip.Addr
		at         location
	}
	var pools []pool
	gateway, hasGateway := addressOf(subnet.Get("gateway"), "ip")
	for i, n := range subnet.ItemsOf("allocationPools") {
		at := location{path: "spec.resource.allocationPools"}.item(i, n)
		start, hasStart := addressOf(n, "start")
		end, hasEnd := addressOf(n, "end")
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

func balancerPlace(balancer *yamldoc.Node) []violation {
	return violatedIf(balancer, !slices.ContainsFunc([]string{"subnetRef", "networkRef", "portRef"}, balancer.Has), "")
}

func listenersClash(listeners *yamldoc.Node) (found []violation) {
	type socket struct {
		port      int
		udp, sctp bool
	}
	taken := map[socket]bool{}
	for _, listener := range listeners.Items {
		port, valid := listener.Get("port").Int()
		at := socket{port, listener.TextOf("protocol") == "UDP", listener.TextOf("protocol") == "SCTP"}
		if valid && taken[at] {
			found = append(found, violation{listener.Line, fmt.Sprintf("%d is taken", port)})
		}
		taken[at] = valid
	}
	return found
}

func headersProtocol(listener *yamldoc.Node) []violation {
	headers, protocol := listener.Get("insertHeaders"), listener.TextOf("protocol")
	inserts := slices.ContainsFunc(headers.Entries(), func(f yamldoc.Field) bool { return f.Value.Shape != yamldoc.Null })
	return violatedIf(listener, inserts && protocol != "HTTP" && protocol != "TERMINATED_HTTPS", "insertHeaders")
}

func memberPorts(pool *yamldoc.Node) []violation {
	for _, member := range pool.ItemsOf("members") {
		if !pool.Has("memberPort") && !member.Has("port") {
			return []violation{{line: member.Line}}
		}
	}
	return nil
}

func monitorHTTP(monitor *yamldoc.Node) []violation {
	for _, key := range []string{"httpMethod", "urlPath", "expectedCodes"} {
		if monitor.Has(key) {
			return violatedIf(monitor, monitor.TextOf("type") != "HTTP" && monitor.TextOf("type") != "HTTPS", key)
		}
	}
	return nil
}
