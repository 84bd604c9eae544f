package neutron

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type floatingIP struct {
	common
	Network, Port    engine.Ref
	Address, FixedIP string
	// Neutron does not show the subnet, so the address is checked against its range.
	Subnet engine.Ref
	within netip.Prefix
	// portAddresses are the IPv4 addresses that a wanted floating IP's port is to have. One that is yet to be chosen is empty.
	portAddresses []string
	// forwardings are only observed.
	forwardings []forwarding
}

// FloatingIP returns the driver of that kind.
func FloatingIP(s *client.Session) *engine.Driver {
	addresses := floatingIPs(s)
	const lost = "the address is lost"
	return engine.Kind[api.FloatingIPResource, api.FloatingIPFilter, floatingIP]{
		Traits: engine.Traits{Name: kind.FloatingIP, Uses: []string{kind.Network}},
		Fields: commonFields(addresses.common,
			engine.Scalar("floatingNetworkRef", engine.Replacement, func(f *floatingIP) *engine.Ref { return &f.Network }).WithNote(lost),
			engine.Scalar("floatingSubnetRef", engine.Replacement, func(f *floatingIP) *engine.Ref { return &f.Subnet }).WithNote(lost),
			engine.Scalar("floatingIP", engine.Replacement, func(f *floatingIP) *string { return &f.Address }).Computed(),
			engine.Scalar("portRef", engine.InPlace, func(f *floatingIP) *engine.Ref { return &f.Port }).Covering("loadBalancerRef").
				WithImpacts(floatingIPPortImpacts),
			engine.Scalar("fixedIP", engine.InPlace, func(f *floatingIP) *string { return &f.FixedIP }).Computed(),
		)[1:], // It has no name.
		Desired: desireFloatingIP, LateInitialize: lateInitFloatingIP, Identify: identifyFloatingIP, Match: matchFloatingIP,
		List: addresses.list, Get: addresses.get, Create: addresses.create, Update: addresses.update, Delete: addresses.delete,
		DeleteImpacts: floatingIPDeleteImpacts, Preflight: engine.Preflight[floatingIP]{Plan: floatingIPObstacle},
	}.Driver()
}

// VIPHolder is the state of something that is reached through a port which the cloud made for it.
type VIPHolder interface{ VIPPort() engine.Ref }

func desireFloatingIP(spec api.FloatingIPResource, r *engine.Resolver) floatingIP {
	f := floatingIP{
		common:  desireCommon(r, "", spec.Description, spec.Tags, spec.ProjectRef),
		Network: r.Ref("floatingNetworkRef", kind.Network, spec.FloatingNetworkRef),
		Subnet:  r.Ref("floatingSubnetRef", kind.Subnet, spec.FloatingSubnetRef),
		Port:    r.Ref("portRef", kind.Port, spec.PortRef),
		Address: canonical(spec.FloatingIP), FixedIP: canonical(spec.FixedIP),
	}
	f.Name = ""
	if parent, known := engine.StateOf[*subnet](r, f.Subnet); known {
		f.Network = parent.Network
		f.within, _ = netip.ParsePrefix(parent.CIDR)
	}
	if target, known := engine.PlannedStateOf[*port](r, f.Port, "addresses"); known {
		for _, a := range target.Addresses {
			if !strings.Contains(a.IP, ":") {
				f.portAddresses = append(f.portAddresses, a.IP)
			}
		}
	}
	if balancer := r.Ref("loadBalancerRef", kind.LoadBalancer, spec.LoadBalancerRef); !balancer.IsZero() {
		f.Port = engine.Ref{Kind: kind.Port, Pending: "the port of " + spec.LoadBalancerRef}
		if fronted, known := engine.StateOf[VIPHolder](r, balancer); known && balancer.Pending == "" {
			f.Port = fronted.VIPPort()
		}
	}
	r.After(kind.Subnet)
	if !f.Port.IsZero() {
		// Neutron binds the address only once a router joins the port's subnet to the external network.
		r.After(kind.Router)
		r.After(kind.RouterInterface)
	}
	return f
}

func lateInitFloatingIP(want *floatingIP, have floatingIP) {
	// Neutron leaves a floating IP pointing at an address that its port has given up, and that another port may get.
	stranded := want.Port == have.Port && len(want.portAddresses) > 0 && !slices.Contains(want.portAddresses, have.FixedIP)
	if stranded && want.FixedIP == "" {
		want.FixedIP = cmp.Or(want.portAddresses[0], "the port's new address")
	}
	if addr, err := netip.ParseAddr(have.Address); err == nil && want.within.Contains(addr) && want.Subnet.Pending == "" {
		want.Subnet = engine.Ref{}
	}
}

// floatingIPObstacle finds another floating IP on the wanted address. Neutron allows only one.
func floatingIPObstacle(want floatingIP, id string, cloud engine.Inventory) string {
	if want.Port.ID == "" {
		return ""
	}
	for _, other := range referrers[floatingIP](cloud, kind.FloatingIP, want.Port) {
		sameAddress := other.State.Port == want.Port && kind.Is(want.FixedIP, other.State.FixedIP)
		if other.ID != id && sameAddress && !cloud.LetsGo(engine.RefTo(kind.FloatingIP, other.ID), want.Port) {
			return "port " + cloud.Name(want.Port) + " already has the floating IP " + other.Name + "; disassociate that first"
		}
	}
	return ""
}

// identifyFloatingIP has no name to use, so it takes the address, or else the port.
func identifyFloatingIP(f floatingIP) []string {
	var identities []string
	if f.Address != "" {
		identities = append(identities, f.Address)
	}
	if !f.Port.IsZero() {
		identities = append(identities, f.Port.String()+" at "+f.FixedIP, f.Port.String()+" at ")
	}
	return slices.Compact(identities)
}

func matchFloatingIP(f api.FloatingIPFilter, r *engine.Resolver) func(engine.Resource[floatingIP]) bool {
	matches := commonFilter{"", f.Description, f.ProjectRef, f.TagFilter}.resolve(r)
	network, port := r.Ref("floatingNetworkRef", kind.Network, f.FloatingNetworkRef), r.Ref("portRef", kind.Port, f.PortRef)
	return func(observed engine.Resource[floatingIP]) bool {
		s := observed.State
		return matches(s.common) && kind.Is(network, s.Network) && kind.Is(port, s.Port) &&
			kind.Is(canonical(f.FloatingIP), s.Address) && kind.Is(f.Status, observed.CloudStatus)
	}
}

type floatingIPWire struct {
	attributes
	NetworkID   string       `json:"floating_network_id"`
	Address     string       `json:"floating_ip_address"`
	PortID      string       `json:"port_id"`
	FixedIP     string       `json:"fixed_ip_address"`
	RouterID    string       `json:"router_id"`
	Forwardings []forwarding `json:"port_forwardings"`
}

// forwarding sends one port of a floating IP to a fixed address. Plumb never creates them.
type forwarding struct {
	Protocol string `json:"protocol"`
	External int    `json:"external_port"`
	PortID   string `json:"internal_port_id"`
	Address  string `json:"internal_ip_address"`
}

type floatingIPBody struct {
	commonBody
	NetworkID *string                `json:"floating_network_id,omitempty"`
	SubnetID  *string                `json:"subnet_id,omitempty"`
	Address   *string                `json:"floating_ip_address,omitempty"`
	PortID    *kind.Nullable[string] `json:"port_id,omitempty"`
	FixedIP   *string                `json:"fixed_ip_address,omitempty"`
}

func floatingIPs(s *client.Session) collection[floatingIPWire, floatingIP, floatingIPBody] {
	return collection[floatingIPWire, floatingIP, floatingIPBody]{
		session: s, path: "floatingips", key: "floatingip", extension: "router", optional: true,
		common:  func(f *floatingIP) *common { return &f.common },
		observe: func(w floatingIPWire) engine.Resource[floatingIP] { return observeFloatingIP(s, w) },
		body: func(f floatingIP, w request) floatingIPBody {
			body := floatingIPBody{
				commonBody: w.commonBody, NetworkID: value(w, "floatingNetworkRef", f.Network.ID),
				SubnetID: value(w, "floatingSubnetRef", f.Subnet.ID), Address: value(w, "floatingIP", f.Address),
				FixedIP: value(w, "fixedIP", f.FixedIP),
			}
			// A fixed address means nothing without its port.
			body.PortID = pointerIf(w.sends("portRef", !f.Port.IsZero()) || body.FixedIP != nil, kind.Nullable[string]{Value: f.Port.ID})
			return body
		},
	}
}

func observeFloatingIP(s *client.Session, w floatingIPWire) engine.Resource[floatingIP] {
	o, c := w.observe(s)
	f := floatingIP{
		common: c, Network: engine.RefTo(kind.Network, w.NetworkID), Port: engine.RefTo(kind.Port, w.PortID),
		Address: w.Address, FixedIP: w.FixedIP, forwardings: w.Forwardings,
	}
	o.Name, o.Detail, o.Uses, o.Phase = w.Address, w.Address, []engine.Ref{f.Network}, phaseOf(w.Status)
	o.Mentions = append(kind.Map(w.Forwardings, func(f forwarding) engine.Ref { return engine.RefTo(kind.Port, f.PortID) }), f.Port)
	o.Transitional = (w.PortID != "") == (w.Status == "DOWN")
	o.Status = &api.FloatingIPResourceStatus{
		Description: c.Description, FloatingNetworkID: w.NetworkID, FloatingIP: w.Address, PortID: w.PortID, FixedIP: w.FixedIP,
		TenantID: w.ProjectID, ProjectID: w.ProjectID, Status: w.Status, RouterID: w.RouterID, Tags: c.Tags, NeutronTimes: w.times(),
	}
	return engine.Resource[floatingIP]{Observed: o, State: f}
}
