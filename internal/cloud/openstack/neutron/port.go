package neutron

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type port struct {
	common
	Network                      engine.Ref
	Addresses                    []address
	Pairs                        []pair
	Groups                       []engine.Ref
	Up                           bool
	Security, Trusted, Propagate *bool
	VNICType, MAC, Host          string
	ValueSpecs                   []api.ValueSpec

	binding binding
	// These are only observed.
	hasDevice, ofLoadBalancer, unlinked bool
	otherDevice                         string
	// subnetSize is that of the subnet of its last address. Only a create needs it.
	subnetSize int
}

// Unlinked reports whether the port was taken from its server with [SetDevice], and not by Nova, which clears the owner too.
func (p *port) Unlinked() bool { return p.unlinked }

// FirstAddress is empty until the cloud has chosen one.
func (p *port) FirstAddress() string {
	if len(p.Addresses) == 0 {
		return ""
	}
	return p.Addresses[0].IP
}

type address struct {
	Subnet engine.Ref
	IP     string
}

func (a address) Describe(names engine.Names) string {
	if a.IP == "" {
		return "any in " + names(a.Subnet)
	}
	return a.IP + " in " + names(a.Subnet)
}

// pair is an allowed address pair. Its MAC is empty if it is the port's own.
type pair struct {
	IP  string `json:"ip_address"`
	MAC string `json:"mac_address,omitempty"`
}

func (p pair) String() string { return strings.TrimSpace(canonical(p.IP) + " " + canonicalMAC(p.MAC)) }

// Port returns the driver of that kind.
func Port(s *client.Session) *engine.Driver {
	ports := ports(s)
	bulk := &bulkPorts{collection: ports, taken: map[engine.Ref]int{}, pending: map[engine.Ref]int{}}
	const whileBound = "the cloud refuses while the port is bound to a host"
	return engine.Kind[api.PortResource, api.PortFilter, port]{
		Traits: engine.Traits{Name: kind.Port, Uses: []string{kind.Network, kind.Subnet, kind.SecurityGroup}, DeleteAfter: []string{kind.FloatingIP}},
		Fields: commonFields(ports.common,
			engine.Scalar("networkRef", engine.Replacement, func(p *port) *engine.Ref { return &p.Network }),
			engine.Set("addresses", engine.InPlace, func(p *port) *[]address { return &p.Addresses }).Computed().WithImpacts(portAddressImpacts),
			engine.Shared("securityGroupRefs", "securityGroups", engine.Remove, func(p *port) *[]engine.Ref { return &p.Groups }, engine.RefEntry),
			engine.Shared("allowedAddressPairs", "allowedAddressPairs", engine.Keep, func(p *port) *[]pair { return &p.Pairs },
				func(p pair) engine.Entry { return engine.TextEntry(p.String()) }),
			engine.Switch("portSecurity", engine.InPlace, func(p *port) **bool { return &p.Security }).WithImpacts(portSecurityImpacts),
			engine.OnByDefault("adminStateUp", engine.InPlace, func(p *port) *bool { return &p.Up }).WithImpacts(portDownImpacts),
			engine.Scalar("vnicType", engine.InPlace, func(p *port) *string { return &p.VNICType }).Computed().WithNote(whileBound),
			engine.Switch("trustedVIF", engine.InPlace, func(p *port) **bool { return &p.Trusted }),
			engine.Scalar("macAddress", engine.InPlace, func(p *port) *string { return &p.MAC }).Computed().WithNote(whileBound),
			engine.Scalar("hostID", engine.InPlace, func(p *port) *string { return &p.Host }).Computed(),
			engine.Switch("propagateUplinkStatus", engine.Replacement, func(p *port) **bool { return &p.Propagate }),
			engine.WriteOnly("valueSpecs", func(p *port) string { return encodeValueSpecs(p.ValueSpecs) }),
		),
		Desired: desirePort, LateInitialize: lateInitPort, Identify: port.identify, Match: matchPort,
		Resembles: resemblesPort, DeleteImpacts: portDeleteImpacts,
		List: func(ctx context.Context, q engine.Query) ([]engine.Resource[port], error) {
			all, err := ports.list(ctx, q)
			if err == nil {
				bulk.countAddresses(all)
			}
			return slices.DeleteFunc(all, func(p engine.Resource[port]) bool { return markedAsInterface(p.Stamp) }), err
		},
		Get: ports.get, Create: ports.create, Batch: engine.Batch[port]{Accepts: bulk.eligible, Create: bulk.createAll}, Update: ports.update,
		// Neutron would delete a port from under a server that has only just taken it.
		Delete: func(ctx context.Context, p engine.Resource[port]) error {
			return s.Network.Delete(ctx, client.Path("ports", p.ID), client.IfRevision(p.Revision))
		},
	}.Driver()
}

// AddressOn returns the port's first address on a subnet, or with the zero Ref on any, and the subnet that it is on.
func (p *port) AddressOn(subnet engine.Ref) (string, engine.Ref) {
	for _, a := range p.Addresses {
		if kind.Is(subnet, a.Subnet) {
			return a.IP, a.Subnet
		}
	}
	return "", subnet
}

// Hosted is the state of something that runs on a compute host.
type Hosted interface{ Host() string }

func desirePort(spec api.PortResource, r *engine.Resolver) port {
	p := port{
		common:  desireCommon(r, spec.Name, spec.Description, spec.Tags, spec.ProjectRef),
		Network: r.Ref("networkRef", kind.Network, spec.NetworkRef),
		Pairs:   kind.Map(spec.AllowedAddressPairs, func(p api.AllowedAddressPair) pair { return pair{p.IP, canonicalMAC(p.MAC)} }),
		Groups:  r.Refs("securityGroupRefs", kind.SecurityGroup, spec.SecurityGroupRefs),
		Up:      kind.OrTrue(spec.AdminStateUp), Trusted: spec.TrustedVIF, Propagate: spec.PropagateUplinkStatus,
		VNICType: spec.VNICType, MAC: canonicalMAC(spec.MACAddress), ValueSpecs: spec.ValueSpecs,
	}
	for i, a := range spec.Addresses {
		in := r.Ref(fmt.Sprintf("addresses[%d].subnetRef", i), kind.Subnet, a.SubnetRef)
		p.Addresses = append(p.Addresses, address{in, canonical(a.IP)})
		if parent, known := engine.StateOf[*subnet](r, in); known {
			// A recipe knows only the subnet.
			p.Network, p.subnetSize = cmp.Or(p.Network, parent.Network), parent.size()
		}
	}
	if parent, known := engine.StateOf[*network](r, p.Network); known && parent.Shared {
		p.subnetSize = 0 // Other projects' ports cannot be counted.
	}
	if len(spec.Addresses) == 0 {
		r.After(kind.Subnet)
	}
	if spec.PortSecurity == api.PortSecurityEnabled || spec.PortSecurity == api.PortSecurityDisabled {
		p.Security = new(spec.PortSecurity == api.PortSecurityEnabled)
	}
	if host := spec.HostID; host != nil {
		p.Host = host.ID
		server := r.Ref("hostID.serverRef", kind.Server, host.ServerRef)
		if hosted, known := engine.StateOf[Hosted](r, server); known {
			p.Host = cmp.Or(hosted.Host(), "the host of "+host.ServerRef)
		}
	}
	for i, extra := range spec.ValueSpecs {
		if slices.Contains(portAttributes, extra.Key) {
			r.Refuse(fmt.Sprintf("valueSpecs[%d].key", i), "Plumb sets "+extra.Key+" itself; use the field for it")
		}
	}
	return p
}

func lateInitPort(want *port, have port) {
	want.Pairs = ownMACOmitted(ownMACOmitted(want.Pairs, have.MAC), want.MAC)
	// Groups and pairs only work with port security, so turning it off by hand is drift.
	if want.Security == nil && have.Security != nil && len(want.Groups)+len(want.Pairs) > 0 {
		want.Security = new(true)
	}
	if len(want.Addresses) == 0 {
		return
	}
	spare := slices.DeleteFunc(kind.Sorted(have.Addresses, func(a address) string { return a.IP }), func(a address) bool {
		return slices.Contains(want.Addresses, a)
	})
	for i, a := range want.Addresses {
		if j := slices.IndexFunc(spare, func(s address) bool { return s.Subnet == a.Subnet }); a.IP == "" && j >= 0 {
			want.Addresses[i] = spare[j]
			spare = slices.Delete(spare, j, j+1)
		}
	}
	for _, a := range spare {
		if autoconfigured(a.IP) {
			want.Addresses = append(want.Addresses, a)
		}
	}
}

func resemblesPort(want, have port) bool {
	lacking := func(a address) bool {
		return !slices.ContainsFunc(have.Addresses, func(b address) bool { return a.Subnet == b.Subnet && kind.Is(a.IP, b.IP) })
	}
	return have.Name == "" && want.Network == have.Network && kind.Is(want.MAC, have.MAC) && !slices.ContainsFunc(want.Addresses, lacking)
}

// autoconfigured reports whether an address was derived from a MAC. Neutron adds those to every port of a network.
func autoconfigured(ip string) bool {
	addr, err := netip.ParseAddr(ip)
	return err == nil && addr.Is6() && addr.As16()[11] == 0xff && addr.As16()[12] == 0xfe
}

func ownMACOmitted(pairs []pair, own string) []pair {
	return kind.Map(pairs, func(p pair) pair {
		if canonicalMAC(p.MAC) == own {
			p.MAC = ""
		}
		return p
	})
}

func canonicalMAC(text string) string {
	if mac, err := net.ParseMAC(text); err == nil {
		return mac.String()
	}
	return text
}

func encodeValueSpecs(specs []api.ValueSpec) string {
	return strings.Join(kind.SortedText(kind.Map(specs, func(s api.ValueSpec) string { return s.Key + "\x00" + s.Value })), "\x00")
}

func matchPort(f api.PortFilter, r *engine.Resolver) func(engine.Resource[port]) bool {
	matches := commonFilter{f.Name, f.Description, f.ProjectRef, f.TagFilter}.resolve(r)
	network := r.Ref("networkRef", kind.Network, f.NetworkRef)
	return func(observed engine.Resource[port]) bool {
		p := observed.State
		return matches(p.common) && kind.Is(network, p.Network) && kind.IsSet(f.AdminStateUp, p.Up) && kind.Is(canonicalMAC(f.MACAddress), p.MAC)
	}
}
