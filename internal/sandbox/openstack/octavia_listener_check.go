package openstack

import (
	"net/netip"
	"slices"
	"strings"
)

// poolProtocols are those that a listener of each protocol can forward to.
var poolProtocols = map[string][]string{
	"TCP":           {"TCP", "HTTP", "HTTPS", "PROXY", "PROXYV2"},
	"HTTP":          {"HTTP", "PROXY", "PROXYV2"},
	"HTTPS":         {"TCP", "HTTPS", "PROXY", "PROXYV2"},
	terminatedHTTPS: {"HTTP", "PROXY", "PROXYV2"},
	"UDP":           {"UDP"},
	"SCTP":          {"SCTP"},
}

func (c *call) checkDefaultPool(l listener) error {
	if l.PoolID == "" {
		return nil
	}
	p := c.pools.at(string(l.PoolID))
	if p.BalancerID != l.BalancerID {
		return notFound("Pool %s not found.", l.PoolID)
	}
	if !slices.Contains(poolProtocols[l.Protocol], p.Protocol) {
		return validationFailure("The pool protocol '%s' is invalid while the listener protocol is '%s'.", p.Protocol, l.Protocol)
	}
	return nil
}

func (l listener) checkHeaders() error {
	for name := range l.Headers {
		switch {
		case l.Protocol != "HTTP" && l.Protocol != terminatedHTTPS:
			return invalidOption("insert-headers", "a "+l.Protocol+" protocol listener.")
		case slices.Contains([]string{"X-Forwarded-For", "X-Forwarded-Port", "X-Forwarded-Proto"}, name):
		case l.Protocol != terminatedHTTPS || !strings.HasPrefix(name, "X-SSL-"):
			return invalidOption("['"+name+"']", "insert_headers")
		}
	}
	return nil
}

func (c *call) checkCertificates(l listener) error {
	refs := without(append(cloned(l.SNICertificates), string(l.Certificate)), "")
	switch {
	case l.Protocol != terminatedHTTPS && len(refs) > 0:
		return validationFailure("Certificate container references are not allowed on %s protocol listeners.", l.Protocol)
	case l.Protocol == terminatedHTTPS && len(refs) == 0:
		return validationFailure("An SNI or default certificate container reference must be provided for %s protocol listeners.", l.Protocol)
	}
	if lost := filtered(refs, func(ref string) bool { return c.lostCertificates[ref] }); len(lost) > 0 {
		return badRequest("Could not retrieve certificate: ['%s']", strings.Join(lost, "', '"))
	}
	return nil
}

func (l listener) checkCIDRs(vip netip.Addr) error {
	for _, cidr := range l.AllowedCIDRs {
		if cidr.Addr().Is4() != vip.Is4() {
			return validationFailure("CIDR %s IP version incompatible with VIP %s IP version.", cidr, vip)
		}
	}
	return nil
}

func (c *call) checkPortIsFree(l listener) error {
	for _, other := range c.listenersByBalancer.find(l.BalancerID) {
		sameTransport := other.Protocol == l.Protocol || !isDatagram(other.Protocol) && !isDatagram(l.Protocol)
		if other.ID != l.ID && other.Port == l.Port && sameTransport {
			return conflict("Another Listener on this Load Balancer is already using protocol %s and protocol_port %d", other.Protocol, l.Port)
		}
	}
	return nil
}
