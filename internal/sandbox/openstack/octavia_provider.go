package openstack

import (
	"cmp"
	"net/http"
)

const (
	providerAmphora = "amphora"
	providerOVN     = "ovn"

	algorithmOfOVN = "SOURCE_IP_PORT"
)

func (c *call) listProviders() (reply, error) {
	type providerView struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	return enveloped(http.StatusOK, "providers", []providerView{{providerAmphora, "Amphora provider"}, {providerOVN, "OVN provider"}})
}

func (b balancer) unsupported(format string, args ...any) error {
	return fail(http.StatusNotImplemented, "", "Provider '"+b.Provider+"' does not support a requested option: "+format, args...)
}

func isDatagram(protocol string) bool { return protocol == "UDP" || protocol == "SCTP" }

func (b balancer) supportsProtocol(protocol string) error {
	if b.Provider == providerOVN && protocol != "TCP" && !isDatagram(protocol) {
		return b.unsupported("OVN provider does not support %s protocol", protocol)
	}
	return nil
}

func (b balancer) supportsListener(l listener) error {
	if b.Provider == providerOVN && len(l.AllowedCIDRs) > 0 {
		return b.unsupported("OVN provider does not support allowed_cidrs option")
	}
	return b.supportsProtocol(l.Protocol)
}

func (b balancer) supportsPool(p memberPool) error {
	switch {
	case b.Provider == providerOVN && p.Algorithm != algorithmOfOVN:
		return cmp.Or(b.supportsProtocol(p.Protocol), b.unsupported("OVN provider does not support %s algorithm", p.Algorithm))
	case b.Provider == providerAmphora && p.Algorithm == algorithmOfOVN:
		return b.unsupported("Amphora provider does not support %s algorithm.", p.Algorithm)
	}
	return b.supportsProtocol(p.Protocol)
}

func (b balancer) supportsMonitor(m monitor) error {
	if b.Provider == providerOVN && m.Type != "TCP" && m.Type != "UDP-CONNECT" {
		return b.unsupported("OVN provider does not support %s health monitor type. Supported types: UDP-CONNECT, TCP", m.Type)
	}
	return nil
}

func (s *state) supportsMember(b balancer, p memberPool, m member) error {
	mixed := m.Address.Is4() != b.VIPAddress.Is4()
	switch {
	case b.Provider != providerOVN:
		if mixed && isDatagram(p.Protocol) {
			return b.unsupported("This provider doesn't support mixing IPv4 and IPv6 addresses for its VIP and members in %s load balancers.", p.Protocol)
		}
	case m.MonitorPort != nil || m.MonitorAddress != nil:
		return b.unsupported("OVN Load Balancer does not support different member monitor address or port.")
	case mixed:
		return b.unsupported("OVN provider does not support mixing IPv4/IPv6 configuration within the same Load Balancer.")
	case m.SubnetID == "" && !s.subnets.at(b.VIPSubnetID).CIDR.Contains(m.Address):
		return b.unsupported("Subnet is required, or Loadbalancer associated with Pool must have a subnet, " +
			"for Member creation with OVN Provider Driver if it is not the same as LB VIP subnet")
	}
	return nil
}
